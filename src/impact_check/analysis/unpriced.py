"""What a change adds that its growth leaves out. Each is named, so that none passes as free."""

from collections.abc import Iterator

from impact_check.analysis.impact import ChangeImpact
from impact_check.model import words
from impact_check.model.change import BlindSpot, Change
from impact_check.model.graph import Hop, Reading
from impact_check.model.impact import Detail

_NEGLIGIBLE = 0.1


def find_unpriced(impact: ChangeImpact) -> Iterator[BlindSpot]:
    """A blind spot for each added include that has no price or only part of one, and each that has lost its file."""
    if impact.base is impact.head or not impact.sides.rewired:
        return
    for hop in impact.sides.dangling():
        message = f"Line {hop.line}: {hop.text} now leads nowhere, since this change removes {hop.target}."
        yield BlindSpot(hop.path, f"{message} Remove the line, or correct it.", "dangling")
    yield from _without_weight(impact)
    for change in impact.changes:
        if change.status in ("modified", "renamed") and change.path in impact.sides.rewired:
            yield from _of_added_lines(impact, change)


def _without_weight(impact: ChangeImpact) -> Iterator[BlindSpot]:
    """The headers that spread, and that neither the table, the disk nor the policy weighs."""
    if not impact.spreading(detail=Detail.TOTALS).units:
        return
    growth = impact.spreading()
    widest = growth.includes[0].include.path if growth.includes else impact.changes[0].path
    for header in growth.unpriced:
        path = next((line.include.path for line in growth.includes if line.include.target == header), widest)
        advice = "Give it a weight under sources.weights" + (
            ", or use a compile database" * bool(impact.head.platforms)
        )
        yield BlindSpot(
            path, f"{header} is unpriced: its cost is not known, so growth leaves it out. {advice}.", "weight"
        )


def _of_added_lines(impact: ChangeImpact, change: Change) -> Iterator[BlindSpot]:
    path, old_path, base, head = change.path, change.old_path or change.path, impact.base, impact.head
    undecided = {operand for operand, files in impact.meter.sides.head.doubts(path).undecided if len(files) > 1}
    undecided -= {operand for operand, _ in base.doubts(old_path).undecided}
    for hop in {hop.line: hop for hop in head.hops(path, Reading.POSSIBLE)}.values() if undecided else ():
        if hop.text.endswith(tuple(undecided)):
            advice = "its growth is not priced. Set sources.include_dirs."
            yield BlindSpot(path, f"Line {hop.line}: {hop.text} could be several files, so {advice}", "ambiguous")

    had = {edge.target for edge in base.edges(old_path, Reading.EVERY_BRANCH)}
    if not (added := {edge.target for edge in head.edges(path, Reading.EVERY_BRANCH)} - had):
        return
    reach = impact.meter.gains.new.reach
    if unread := added - reach.flows(path).keys():
        written = {hop.text for hop in base.hops(old_path, Reading.EVERY_BRANCH)}
        hops = head.hops(path, Reading.EVERY_BRANCH)
        priced = {hop.line for hop in hops if hop.target in reach.flows(path)}
        lines = {hop.line: hop for hop in hops if hop.target in unread and hop.text not in written}
        yield from (
            _unread(hop, head.platforms) for line, hop in lines.items() if line not in priced and hop.text[0] == "#"
        )
    doubtful, priced_units = impact.rebuild.by_change[change] & impact.rebuild.ambiguous, reach.units[path]
    if (left_out := len(doubtful - priced_units)) > len(priced_units) * _NEGLIGIBLE:
        message = f"Growth leaves out {words.count(left_out, 'unit')} that may read it through an ambiguous name."
        yield BlindSpot(path, f"{message} A compile database would tell.", "unpriced")


def _unread(hop: Hop, platforms: object) -> BlindSpot:
    who = (
        "no unit is likely to read it on the platforms that are priced" if platforms else "this build does not read it"
    )
    return BlindSpot(hop.path, f"Line {hop.line}: {hop.text} is unpriced, since {who}.", "unread include")
