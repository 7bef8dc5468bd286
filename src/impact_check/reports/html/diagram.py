"""Chooses the part of the include graph that tells a change's story: what it adds, and how it spreads.

Each box holds the units that it counts. Its figure is their number and choosing it lists them, so the two agree.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import structs
from pyroaring import BitMap, FrozenBitMap

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import new_names
from impact_check.model import words
from impact_check.model.change import Change
from impact_check.model.graph import Hop, Reading
from impact_check.model.impact import Blame
from impact_check.model.paths import is_external
from impact_check.model.report import Report
from impact_check.reports.html.chains import Chains
from impact_check.reports.html.layout import Box, Diagram, Link, place

_CHANGED, _EDITS, _INCLUDERS, _UNITS = 5, 8, 12, 5  # the most of each that are drawn
_Links = dict[tuple[str, str], Link]


def draw(report: Report, impact: ChangeImpact, chains: Chains) -> Diagram | None:
    """Returns the picture, or None if the change rebuilds nothing."""
    changes = _widest(report, impact)
    if not changes:
        return None
    boxes = {change.path: _changed_box(impact, chains, change) for change in changes}
    links = _Links()
    for hop, box in _includers(report, impact, chains, changes):
        boxes[hop.path] = box
        links[hop.path, hop.target] = Link.of(hop, "kept", len(box.units) / len(report.rebuild.units))
    drawn = {change.path for change in changes}
    for path, box in boxes.items():
        for hop in impact.head.hops(path, Reading.LIKELY):
            if hop.target in drawn:
                links.setdefault((path, hop.target), Link.of(hop, "kept", len(box.units) / len(report.rebuild.units)))

    for change in changes:
        through_boxes = (boxes[source].units for source, target in links if target == change.path != source)
        rest = BitMap(boxes[change.path].units).difference(BitMap(), *through_boxes)
        for box in _rest(impact, chains, change, rest):
            key = f"{change.path}/{box.note}"  # A file is no folder, so this is no file's path.
            boxes[key] = box
            weight = len(box.units) / len(report.rebuild.units)
            links[key, change.path] = Link(change.path, change.path, None, "", "kept", weight)

    edits = _dearest_edits(report, impact, changes)
    for _, target in edits:
        boxes.setdefault(target, _edited_box(report, impact, target, edits))
    return place(_labelled(boxes), links | edits)


def _widest(report: Report, impact: ChangeImpact) -> list[Change]:
    """Returns the changed files to draw: those that are to blame, and then those that rebuild most."""
    blamed = {finding.path for finding in report.findings} | {line.include.path for line in report.growth.includes[:3]}
    units = {change: len(impact.rebuilt([change])) for change in impact.changes}
    reaching = [change for change in units if units[change]]
    return sorted(reaching, key=lambda change: (change.path not in blamed, -units[change]))[:_CHANGED]


def _changed_box(impact: ChangeImpact, chains: Chains, change: Change) -> Box:
    units = FrozenBitMap(impact.rebuilt([change]))
    note = f"{change.status}, {words.count(len(units), 'unit')}"
    return Box(change.path, "changed", note, units=units, steps=chains.to(*change.paths).steps)


def _includers(
    report: Report, impact: ChangeImpact, chains: Chains, changes: Sequence[Change]
) -> Iterator[tuple[Hop, Box]]:
    """Yields the files that bring the change to most units, each after the one that it includes."""
    now = {name: change.path for change in changes for name in change.paths}
    carriers = {carrier.include.path for finding in report.findings for carrier in finding.carriers}
    routes = chains.to(*now)
    drawn = dict(now)
    for hop in sorted(routes.busiest(now), key=lambda hop: hop.path not in carriers):
        is_unit = hop.path in impact.head.numbering.numbers
        # Single units say little, so they only fill a picture that is nearly empty.
        has_room = len(drawn) - len(now) < (_UNITS if is_unit else _INCLUDERS)
        if has_room and hop.target in drawn and hop.path not in drawn:
            drawn[hop.path] = hop.path
            units = chains.readers(hop.path)
            note = "1 unit" if is_unit and len(units) == 1 else f"brings {words.count(len(units), 'unit')}"
            box = Box(
                hop.path, "unit" if is_unit else "header", note, units=units, steps=chains.through(hop.path, routes)
            )
            yield structs.replace(hop, target=drawn[hop.target]), box


def _rest(impact: ChangeImpact, chains: Chains, change: Change, units: BitMap) -> Iterator[Box]:
    """Yields boxes for the units of a changed file that come through no file that is drawn."""
    routes = chains.to(*change.paths)
    groups: dict[tuple[str, str], BitMap] = {}
    for number in units:
        unit = impact.units[number]
        if unit == change.path:
            continue
        if unit not in routes.steps:
            wording = "unit", "with no include chain"
        elif unit in routes.unlikely:
            wording = "possible unit", "by ambiguous names"
        else:
            wording = "other unit", "by other includes"
        groups.setdefault(wording, BitMap()).add(number)
    for (noun, note), some in groups.items():
        yield Box(change.path, "rest", note, words.count(len(some), noun), FrozenBitMap(some), routes.steps)


def _dearest_edits(report: Report, impact: ChangeImpact, changes: Sequence[Change]) -> _Links:
    """Returns the added and removed includes to draw: those that break a rule, and then the dearest."""
    prices = _prices(report)
    faulted = {(finding.path, finding.line) for finding in report.findings}
    edits = {(change.path, link.target): link for change in changes for link in _edits(impact, change)}

    def importance(ends: tuple[str, str]) -> tuple[bool, int]:
        price = prices.get(ends)
        return (ends[0], edits[ends].line) in faulted, price.bytes + price.units if price else 0

    return {ends: edits[ends] for ends in sorted(edits, key=importance, reverse=True)[:_EDITS]}


def _prices(report: Report) -> Mapping[tuple[str, str], Blame]:
    return {(line.include.path, line.include.target): line for line in report.growth.includes}


def _edits(impact: ChangeImpact, change: Change) -> Iterator[Link]:
    """Yields the includes that a file gains and loses. A new or deleted unit does neither to a later build."""
    if change.status in ("added", "deleted") and change.path in {
        *impact.head.numbering.numbers,
        *impact.base.numbering.numbers,
    }:
        return
    new_name = new_names(impact.changes)
    old = impact.base.hops(change.old_path or change.path, Reading.LIKELY)
    before = {new_name.get(hop.target, hop.target): hop for hop in old}
    after = {hop.target: hop for hop in impact.head.hops(change.path, Reading.LIKELY)}
    for target, hop in after.items():
        if target not in before:
            yield Link.of(hop, "added")
    for target, hop in before.items():
        if target not in after:
            yield Link.of(structs.replace(hop, target=target), "removed")


def _edited_box(report: Report, impact: ChangeImpact, target: str, edits: _Links) -> Box:
    prices = _prices(report)
    added = [ends for ends, link in edits.items() if ends[1] == target and link.kind == "added"]
    dearest = max((prices[ends] for ends in added if ends in prices), key=lambda line: line.bytes, default=None)
    if dearest:
        note = words.size(dearest.bytes) if dearest.bytes else "newly read"
    else:
        note = "adds nothing" if added else "no longer included"
    kind = "added" if added else "removed"
    return Box(target, f"{kind} external" if is_external(target) else kind, note)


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
