"""The units that a change recompiles: those that read a changed path on either side of it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from pyroaring import BitMap

from impact_check.model.change import Change
from impact_check.model.graph import Dependents, Graph
from impact_check.model.impact import Carrier, Spread
from impact_check.model.paths import Matcher

_CARRIERS = 3


class Side(Struct, frozen=True):
    """A graph, and a number for each of its units. A unit has the same number on both sides."""

    graph: Graph
    numbers: Mapping[str, int]


class Rebuilt(Struct, frozen=True):
    by_change: dict[Change, BitMap]
    certain: BitMap
    ambiguous: BitMap
    ambiguous_names: list[str]
    walks: list[tuple[Side, Dependents]]  # the head's first


def number_units(base: Graph, head: Graph, changes: Sequence[Change]) -> tuple[Side, Side]:
    """The head's units by position; a renamed one keeps its number, and deleted ones come after."""
    numbers = {unit: number for number, unit in enumerate(head.units)}
    if base.units == head.units:
        return Side(base, numbers), Side(head, numbers)
    renamed = new_names(changes)
    spare = iter(range(len(numbers), len(numbers) + len(base.units)))
    old = {unit: numbers[name] if (name := renamed.get(unit, unit)) in numbers else next(spare) for unit in base.units}
    return Side(base, old), Side(head, numbers)


def new_names(changes: Sequence[Change]) -> dict[str, str]:
    return {change.old_path: change.path for change in changes if change.old_path}


def find_rebuilt(base: Side, head: Side, changes: Sequence[Change], rebuilds_all: Matcher) -> Rebuilt:
    paths = [path for change in changes for path in change.paths]
    sides = [head] if head.graph.covers(base.graph) else [head, base]
    walks = [(side, side.graph.dependents(paths, side.numbers)) for side in sides]
    everything = BitMap(range(len(head.numbers)))
    certain, settled, by_change = BitMap(), BitMap(), {}
    for change in changes:
        readers = (walk.readers[path] for _, walk in walks for path in change.paths)
        by_change[change] = BitMap.union(BitMap(), *readers) & everything
        if any(map(rebuilds_all, change.paths)):
            by_change[change] = certain = settled = everything
    names = Counter[str]()
    for side, walk in walks:
        certain = certain | BitMap(map(side.numbers.__getitem__, side.numbers.keys() & walk.certain))
        settled = settled | BitMap(map(side.numbers.__getitem__, side.numbers.keys() & walk.settled))
        names |= Counter(walk.ambiguous)
    units = BitMap.union(BitMap(), *by_change.values())
    by_use = sorted(names, key=lambda name: (-names[name], name))
    return Rebuilt(by_change, certain & units, units - settled, by_use, walks)


def trace_spread(rebuilt: Rebuilt, change: Change, units: BitMap) -> Spread:
    """One chain from a unit to the changed file, and the includes of it that bring the most units."""
    for side, walk in rebuilt.walks:
        for path in reversed(change.paths):
            if reached := walk.readers[path] & units:
                carriers = _carriers(side.graph, walk, path, reached)
                examples = (walk.readers[carriers[0].include.path] & reached) if carriers else reached
                example = (examples & rebuilt.certain or examples).min()
                unit = next(name for name, number in side.numbers.items() if number == example)
                return Spread(side.graph.chain(unit, path, likely=False), carriers)
    return Spread((), [])


def _carriers(graph: Graph, walk: Dependents, path: str, units: BitMap) -> list[Carrier]:
    includers = sorted(walk.includers[path] - {path})
    carriers = []
    while includers and len(carriers) < _CARRIERS:
        best = max(includers, key=lambda includer: walk.readers[includer].intersection_cardinality(units))
        brought = walk.readers[best] & units
        if len(brought) < 2:
            break
        includers.remove(best)
        if hop := next((hop for hop in graph.hops(best, likely=False) if hop.target == path), None):
            carriers.append(Carrier(hop, len(brought)))
            units = units - brought
    return carriers
