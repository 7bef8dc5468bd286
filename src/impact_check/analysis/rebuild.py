"""The units that a change recompiles: those that read a changed path on either side of it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from pyroaring import BitMap

from impact_check.model.change import Change
from impact_check.model.graph import Dependents, Graph, Sides
from impact_check.model.paths import Matcher, nothing


class Rebuilt(Struct, frozen=True):
    by_change: dict[Change, BitMap]
    scanned: BitMap  # the units as the scan found them, before any other tool had its say
    certain: BitMap
    ambiguous: BitMap
    ambiguous_names: list[str]
    walks: list[tuple[Graph, Dependents]]  # the head's first
    flagged: dict[Change, BitMap]  # the units that a change rebuilds whether or not they include it

    @property
    def units(self) -> BitMap:
        return BitMap.union(BitMap(), *self.by_change.values())


def all_units(graph: Graph) -> BitMap:
    return graph.numbering.units_of(graph.numbering.all)


def new_names(changes: Sequence[Change]) -> dict[str, str]:
    """The new name of each renamed file."""
    return {change.old_path: change.path for change in changes if change.old_path}


def find_rebuilt(
    sides: Sides, rebuilds_all: Matcher = nothing, flag_files: Mapping[str, Sequence[str]] | None = None
) -> Rebuilt:
    """The rebuilt units. `flag_files` has the files that hold flags, each with the units that they are for."""
    paths = [path for change in sides.changes for path in change.paths]
    graphs = [sides.head] if sides.only_adds_edges else [sides.head, sides.base]
    walks = [(graph, graph.dependents(paths)) for graph in graphs]
    existing, numbers, holding = all_units(sides.head), sides.head.numbering.numbers, flag_files or {}
    certain, settled, by_change, by_flags = BitMap(), BitMap(), {}, {}
    for change in sides.changes:
        flagged = BitMap(numbers[unit] for path in change.paths for unit in holding.get(path, ()) if unit in numbers)
        if any(map(rebuilds_all, change.paths)):
            flagged = existing
        by_change[change] = flagged.union(*(walk.units(path) for _, walk in walks for path in change.paths)) & existing
        by_flags[change] = flagged
        certain |= flagged
    names = Counter[str]()
    for _, walk in walks:
        certain, settled, names = certain | walk.certain, settled | walk.settled, names | walk.ambiguous
    units = BitMap.union(BitMap(), *by_change.values())
    by_use = sorted(names, key=lambda name: (-names[name], name))
    ambiguous = units - settled - certain if names else BitMap()
    return Rebuilt(by_change, units, certain & units, ambiguous, by_use, walks, by_flags)
