"""Chooses the part of the include graph that tells a change's story: what it adds, and how it spreads.

Each box holds the units that it counts. Its figure is their number and choosing it lists them, so the two agree.
"""

from msgspec import structs
from pyroaring import BitMap, FrozenBitMap

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import new_names
from impact_check.analysis.routes import Router, Steps
from impact_check.model import words
from impact_check.model.change import Change
from impact_check.model.graph import Reading
from impact_check.model.paths import is_external
from impact_check.model.report import Report
from impact_check.reports.html.edits import dearest_edits, edited_box
from impact_check.reports.html.includers import find_includers, includer_box, rest_boxes
from impact_check.reports.html.layout import Box, Diagram, Link, place

_CHANGED = 5  # the most that are drawn


def draw(report: Report, impact: ChangeImpact, router: Router, usual: Steps) -> Diagram | None:
    """Returns the picture, or None if the change rebuilds nothing. `usual` has each unit's shortest chain."""
    if not (changes := _widest(report, impact)):
        return None
    boxes: dict[str, Box] = {}
    links: dict[tuple[str, str], Link] = {}
    routes = {change.path: router.routes(_units(impact, change), change.paths) for change in changes}

    def weight(box: Box) -> float:
        return len(box.units) / len(report.rebuild.units)

    for change in changes:
        units = FrozenBitMap(impact.rebuilt([change]))
        note = f"{change.status}, {words.count(len(units), 'unit')}"
        boxes[change.path] = Box(change.path, "changed", note, units=units, steps=routes[change.path].steps)

    renamed = new_names(changes)
    named = {carrier.include.path for finding in report.findings for carrier in finding.carriers}
    for includer in find_includers(impact, changes, named):
        hop = includer.hops[0]
        hop = structs.replace(hop, target=renamed.get(hop.target, hop.target))
        box = boxes[hop.path] = includer_box(impact, router, usual, includer)
        links[hop.path, hop.target] = Link.of(hop, "kept", weight(box))

    for path in routes:
        drawn = (boxes[source].units for source, target in links if target == path)
        rest = BitMap(boxes[path].units).difference(BitMap(), *drawn)
        # Any other include of this file is drawn if it is a changed file's, or accounts for more units.
        for source, box in boxes.items():
            if source != path and (source in routes or rest.intersect(box.units)) and box.kind != "rest":
                for hop in impact.head.hops(source, Reading.LIKELY, path)[:1]:
                    links.setdefault((source, path), Link.of(hop, "kept", weight(box)))
                    rest -= box.units
        for box in rest_boxes(impact, boxes[path], routes[path].unlikely(), rest):
            key = f"{path}/{box.note}"  # A file is no folder, so this is no file's path.
            boxes[key], links[key, path] = box, Link(path, path, None, "", "kept", weight(box))

    for link in dearest_edits(report, impact, changes):
        links[link.path, link.target] = link
        if link.target not in boxes:
            boxes[link.target] = edited_box(report, impact, link)
    return place(_labelled(boxes), links)


def _widest(report: Report, impact: ChangeImpact) -> list[Change]:
    """Returns the changed files to draw: those that are to blame, and then those that rebuild most."""
    blamed = {finding.path for finding in report.findings} | {line.include.path for line in report.growth.includes[:3]}
    units = {change: len(impact.rebuilt([change])) for change in impact.changes}
    reaching = [change for change in units if units[change]]
    return sorted(reaching, key=lambda change: (change.path not in blamed, -units[change]))[:_CHANGED]


def _units(impact: ChangeImpact, change: Change) -> list[str]:
    return [impact.units[number] for number in impact.rebuilt([change])]


def _labelled(boxes: dict[str, Box]) -> dict[str, Box]:
    """Labels each file with its name, and namesakes with as many of their folders as it takes."""
    paths = {box.path for box in boxes.values()}

    def ending(path: str) -> str:
        parts = path.split("/")
        for start in reversed(range(len(parts))):
            end = "/".join(parts[start:])
            if not any(f"/{other}".endswith(f"/{end}") for other in paths - {path}):
                return end
        return path

    labels = {path: words.printable(path if is_external(path) else ending(path)) for path in paths}
    return {key: structs.replace(box, label=box.label or labels[box.path]) for key, box in boxes.items()}
