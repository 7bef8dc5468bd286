"""The units that a change recompiles: those that read a changed path on either side of it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from pyroaring import BitMap

from impact_check.model.change import Change
from impact_check.model.graph import Dependents, Graph
from impact_check.model.paths import Matcher


class Side(Struct, frozen=True):
    """A graph, and a number for each of its units. A unit has the same number on both sides."""

    graph: Graph
    numbers: Mapping[str, int]

    def matching(self, part: Matcher | None) -> Mapping[str, int]:
        """The units that match, or that compile a source which does. With no matcher, all."""
        if part is None:
            return self.numbers
        return {unit: n for unit, n in self.numbers.items() if part(unit) or any(map(part, self.graph.bundled(unit)))}


class Rebuilt(Struct, frozen=True):
    by_change: dict[Change, BitMap]
    scanned: BitMap  # the units as the scan found them, before any other tool had its say
    certain: BitMap
    ambiguous: BitMap
    ambiguous_names: list[str]
    walks: list[tuple[Side, Dependents]]  # the head's first

    @property
    def units(self) -> BitMap:
        return BitMap.union(BitMap(), *self.by_change.values())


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
        readers = (walk.reading[path] for _, walk in walks for path in change.paths)
        by_change[change] = BitMap.union(BitMap(), *readers) & everything
        if any(map(rebuilds_all, change.paths)):
            by_change[change] = certain = settled = everything
    names = Counter[str]()
    for _, walk in walks:
        certain, settled, names = certain | walk.certain, settled | walk.settled, names | walk.ambiguous
    units = BitMap.union(BitMap(), *by_change.values())
    by_use = sorted(names, key=lambda name: (-names[name], name))
    return Rebuilt(by_change, units, certain & units, units - settled, by_use, walks)
