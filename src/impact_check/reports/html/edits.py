"""The right of the report's picture: the includes that a change adds and removes."""

from collections.abc import Iterator, Sequence

from msgspec import structs
from pyroaring import BitMap, FrozenBitMap

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import new_names
from impact_check.model import words
from impact_check.model.change import Change
from impact_check.model.graph import Reading
from impact_check.model.impact import Blame
from impact_check.model.ledger import figure
from impact_check.model.paths import is_external
from impact_check.model.report import Report
from impact_check.reports.html.layout import Box, Link

_EDITS = 8  # the most that are drawn


def dearest_edits(report: Report, impact: ChangeImpact, changes: Sequence[Change]) -> list[Link]:
    """Returns the added and removed includes to draw: those that break a rule, and then the dearest."""
    faulted = {(finding.path, finding.line) for finding in report.findings}

    def importance(link: Link) -> tuple[bool, float, int]:
        is_faulted = link.kind == "added" and (link.path, link.line) in faulted
        line = _priced(report, impact, link)
        return (is_faulted, abs(line.seconds), line.units) if line else (is_faulted, 0, 0)

    edits = [link for change in changes for link in _edits(impact, change)]
    return sorted(edits, key=importance, reverse=True)[:_EDITS]


def edited_box(report: Report, impact: ChangeImpact, link: Link) -> Box:
    """Returns the box of an include's target, with the line's price and the units that gain or lose the target."""
    kind = f"{link.kind} external" if is_external(link.target) else link.kind
    if not (line := _priced(report, impact, link)):
        return Box(link.target, kind, "no unit gains it" if link.kind == "added" else "no unit loses it")
    gains = impact.meter.gains if link.kind == "added" else impact.meter.gains.reversed()
    ends = line.include.path, line.include.target
    compilations = BitMap.union(BitMap(), *(edge[2] for edge in gains.gaining_edges if edge[:2] == ends))
    _, priced = impact.meter.totals(None, lambda platform: impact.shares.seconds_at_base(None, platform))
    units = FrozenBitMap(impact.head.numbering.units_of(compilations & priced))
    price = "unpriced" if link.target in report.growth.unpriced else figure(line.seconds)
    return Box(link.target, kind, f"{price} in {words.count(len(units), 'unit')}", units=units)


def _priced(report: Report, impact: ChangeImpact, link: Link) -> Blame | None:
    lines = report.growth.includes if link.kind == "added" else report.growth.removed
    renamed = new_names(impact.changes) if link.kind == "removed" else {}  # A removed line bears the base's names.
    for line in lines:
        path, target = line.include.path, line.include.target
        if (renamed.get(path, path), renamed.get(target, target)) == (link.path, link.target):
            return line
    return None


def _edits(impact: ChangeImpact, change: Change) -> Iterator[Link]:
    """Yields the includes that a file gains and loses. A new or deleted unit is no part of the growth."""
    is_unit = any(change.path in graph.numbering.numbers for graph in (impact.head, impact.base))
    if is_unit and change.status in ("added", "deleted"):
        return
    renamed = new_names(impact.changes)
    old = impact.base.hops(change.old_path or change.path, Reading.LIKELY)
    before = {renamed.get(hop.target, hop.target): hop for hop in old}
    after = {hop.target: hop for hop in impact.head.hops(change.path, Reading.LIKELY)}
    for target, hop in after.items():
        if target not in before:
            yield Link.of(hop, "added")
    for target, hop in before.items():
        if target not in after:
            yield structs.replace(Link.of(hop, "removed"), path=change.path, target=target)
