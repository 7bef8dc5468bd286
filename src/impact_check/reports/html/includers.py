"""The left of the report's picture: the files that bring a change to its units."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from msgspec import Struct, structs
from pyroaring import BitMap, FrozenBitMap

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.routes import Router, Steps, step
from impact_check.analysis.spread import Ways, find_ways
from impact_check.model import words
from impact_check.model.change import Change
from impact_check.model.graph import Hop
from impact_check.reports.html.layout import Box

_HEADERS, _BRANCHES = 12, 6  # the most that are drawn in all, and as includers of one file
_DEPTH = 3  # More columns than these would not fit on a desktop.
_FEW = 5  # Single units say little, so they only fill a picture that has fewer boxes than this.


class Includer(Struct, frozen=True):
    """A file that may be drawn, and its way to a changed file."""

    ways: Ways
    hops: tuple[Hop, ...]
    units: BitMap  # all that it brings
    gain: int  # those of them that the includers before it do not


def find_includers(impact: ChangeImpact, changes: Sequence[Change], named: Collection[str]) -> list[Includer]:
    """Returns the includers that add most to those before them. The named ones come first."""
    found = (find_ways(impact.rebuild, change, impact.rebuilt([change])) for change in changes)
    all_ways = [ways for ways in found if ways]
    taken = {path for change in changes for path in change.paths}
    waiting = [includer for ways in all_ways for includer in _above(ways, (), ways.units, named)]
    chosen: list[Includer] = []
    while waiting and len(chosen) < _HEADERS:
        # Further from the change, an includer must bring more to earn its place.
        best = max(waiting, key=lambda one: (one.hops[0].path in named, one.gain / len(one.hops) ** 2))
        waiting = [one for one in waiting if one is not best]
        if best.hops[0].path not in taken:
            taken.add(best.hops[0].path)
            chosen.append(best)
            if len(best.hops) < _DEPTH:
                waiting += _above(best.ways, best.hops, best.units, ())
    units = (unit for ways in all_ways for unit in _direct_units(impact, ways) if unit.hops[0].path not in taken)
    for unit in islice(units, max(_FEW - len(chosen), 0)):
        taken.add(unit.hops[0].path)
        chosen.append(unit)
    return chosen


def _above(ways: Ways, hops: tuple[Hop, ...], units: BitMap, named: Collection[str]) -> Iterator[Includer]:
    header = hops[0].path if hops else ways.path
    brought = ways.brought(header)
    for carrier in islice(ways.carriers(header, brought, units), _BRANCHES):
        yield Includer(ways, (carrier.include, *hops), brought[carrier.include.path] & units, carrier.units)
    # A component's limit names the includers that matter to it, which may matter little to the whole.
    for path in sorted(brought.keys() & set(named)):
        for hop in ways.graph.hops(path, ways.reading, header)[:1]:
            yield Includer(ways, (hop, *hops), brought[path] & units, 0)


def _direct_units(impact: ChangeImpact, ways: Ways) -> Iterator[Includer]:
    for number in ways.direct(ways.path) & ways.units:
        for hop in ways.graph.hops(impact.units[number], ways.reading, ways.path)[:1]:
            yield Includer(ways, (hop,), BitMap([number]), 1)


def includer_box(impact: ChangeImpact, router: Router, usual: Steps, includer: Includer) -> Box:
    """Returns its box, with chains that lead to it and then along the links that are drawn."""
    path, units = includer.hops[0].path, includer.units
    steps = router.routes([impact.units[number] for number in units], [path], usual).steps
    steps |= {hop.path: step(includer.ways.graph, hop.path, hop.target) for hop in includer.hops}
    steps[includer.ways.path] = None
    if len(units) == 1 and path in impact.head.numbering.numbers:
        return Box(path, "unit", "1 unit", units=FrozenBitMap(units), steps=steps)
    return Box(path, "header", f"brings {words.count(len(units), 'unit')}", units=FrozenBitMap(units), steps=steps)


def rest_boxes(impact: ChangeImpact, changed: Box, unlikely: Collection[str], units: BitMap) -> Iterator[Box]:
    """Yields boxes for the units of a changed file that come through no file that is drawn."""
    groups: dict[tuple[str, str], BitMap] = {}
    for number in units:
        unit = impact.units[number]
        if unit == changed.path:
            continue
        if unit not in changed.steps:
            wording = "unit", "with no include chain"
        elif unit in unlikely:
            wording = "possible unit", "by ambiguous names"
        else:
            wording = "other unit", "by other includes"
        groups.setdefault(wording, BitMap()).add(number)
    for (noun, note), some in groups.items():
        label = words.count(len(some), noun)
        yield structs.replace(changed, kind="rest", note=note, label=label, units=FrozenBitMap(some))
