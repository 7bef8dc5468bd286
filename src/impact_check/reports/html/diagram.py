"""Chooses the part of the include graph that tells a change's story: what it adds, and how it spreads."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import structs

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import new_names
from impact_check.analysis.routes import Routes
from impact_check.model import words
from impact_check.model.impact import Blame
from impact_check.model.paths import is_external
from impact_check.model.report import ChangedFile, Report
from impact_check.reports.html.layout import Box, Diagram, Link, place

_CHANGED, _EDITS, _INCLUDERS, _UNITS = 5, 8, 12, 5  # the most of each that are drawn
_Links = dict[tuple[str, str], Link]


def draw(report: Report, impact: ChangeImpact, routes: Routes) -> Diagram | None:
    blamed = {finding.path for finding in report.findings} | {line.include.path for line in report.growth.includes[:3]}
    reaching = sorted((c for c in report.changes if c.units), key=lambda c: (c.path not in blamed, -c.units))
    changes = {change.path: change for change in reaching[:_CHANGED]}
    if not changes:
        return None
    prices = {(line.include.path, line.include.target): line for line in report.growth.includes}
    faulted = {(finding.path, finding.line) for finding in report.findings}

    def importance(edit: tuple[tuple[str, str], Link]) -> tuple[bool, int]:
        ends, link = edit
        price = prices.get(ends)
        return (ends[0], link.line) in faulted, price.bytes + price.units if price else 0

    edits = (edit for change in changes.values() for edit in _edits(impact, change))
    links = dict(sorted(edits, key=importance, reverse=True)[:_EDITS])
    boxes = {target: _edited_box(target, links, prices) for _, target in links}
    spread_boxes, spread_links = _spread(impact, routes, changes, len(report.rebuild.units))
    boxes, links = spread_boxes | boxes, spread_links | links
    for path, change in changes.items():
        boxes[path] = Box(path, "changed", f"{change.status}, {words.count(change.units, 'unit')}")
        for hop in impact.head.graph.hops(path, likely=True):
            if hop.target in changes:
                links.setdefault((path, hop.target), Link.of(hop, "kept"))
    return place(_labelled(boxes), links)


def _edits(impact: ChangeImpact, change: ChangedFile) -> Iterator[tuple[tuple[str, str], Link]]:
    new_name = new_names(impact.changes)
    old = impact.base.graph.hops(change.old_path or change.path, likely=True)
    before = {new_name.get(hop.target, hop.target): hop for hop in old}
    after = {hop.target: hop for hop in impact.head.graph.hops(change.path, likely=True)}
    yield from (((change.path, to), Link.of(hop, "added")) for to, hop in after.items() if to not in before)
    yield from (((change.path, to), Link.of(hop, "removed")) for to, hop in before.items() if to not in after)


def _edited_box(target: str, edits: _Links, prices: Mapping[tuple[str, str], Blame]) -> Box:
    added = [ends for ends, link in edits.items() if ends[1] == target and link.kind == "added"]
    note = "already read" if added else "no longer included"
    if dearest := max((prices[ends] for ends in added if ends in prices), key=lambda p: p.bytes, default=None):
        units = words.count(dearest.units, "unit")
        note = f"{words.size(dearest.bytes)} in {units}" if dearest.bytes else f"new to {units}"
        note += " from one line" * (len(added) > 1)
    kind = ("added" if added else "removed") + " external" * is_external(target)
    return Box(target, kind, note)


def _spread(
    impact: ChangeImpact, routes: Routes, changes: Mapping[str, ChangedFile], rebuilt: int
) -> tuple[dict[str, Box], _Links]:
    """The files that most chains pass through, and for each changed file one box for the chains that are left."""
    now = {name: path for path, change in changes.items() for name in (path, change.old_path) if name}
    boxes, links = dict[str, Box](), _Links()
    left = Counter[str]()
    for name, path in now.items():
        left[path] += routes.likely_traffic[name] - (name in impact.head.numbers)
    for hop in routes.busiest(now):
        kind, traffic = "unit" if hop.path in impact.head.numbers else "header", routes.likely_traffic[hop.path]
        # Single units say little, so they only fill a picture that is nearly empty.
        if len(boxes) < (_INCLUDERS if kind == "header" else _UNITS) and (hop.target in now or hop.target in boxes):
            note = "unit" if kind == "unit" else f"passes it to {words.count(traffic, 'unit')}"
            note += " or more" * (routes.traffic[hop.path] > traffic)
            boxes[hop.path] = Box(hop.path, kind, note)
            target = now.get(hop.target, hop.target)
            links[hop.path, target] = Link.of(hop, "kept", traffic / rebuilt)
            left[target] -= traffic
    for path, units in (+left).items():
        # No file's path ends in a slash.
        boxes[f"{path}/"] = Box(path, "rest", "by other includes", words.count(units, "other unit"))
        links[f"{path}/", path] = Link(path, path, None, "", "kept", units / rebuilt)
    return boxes, links


def _labelled(boxes: dict[str, Box]) -> dict[str, Box]:
    """Labels each file with its name, and namesakes with as many of their folders as it takes."""
    paths = {box.path for box in boxes.values()}

    def ending(path: str) -> str:
        parts = path.split("/")
        endings = ("/".join(parts[start:]) for start in reversed(range(len(parts))))
        return next((end for end in endings if not any(f"/{p}".endswith(f"/{end}") for p in paths - {path})), path)

    labels = {path: words.printable(path if is_external(path) else ending(path)) for path in paths}
    return {key: structs.replace(box, label=box.label or labels[box.path]) for key, box in boxes.items()}
