"""Works out which compilations read each file: `readers[target] |= readers[includer] & edge.holds_for`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pyroaring import BitMap

from impact_check.graph.edges import Edges
from impact_check.graph.extras import Extra
from impact_check.graph.index import files_by_line
from impact_check.model.graph import Edge, Readers
from impact_check.model.numbering import Numbering
from impact_check.model.walk import components
from impact_check.scan import facts

Adjacency = Mapping[str, Sequence[Edge]]


def no_readers(numbering: Numbering, among: BitMap) -> Readers:
    """Readers in which each unit has only read itself."""
    return Readers(lambda path: numbering.compilations_of_file(path) & among)


def start(readers: Readers, edges: Edges, numbering: Numbering, among: BitMap) -> set[str]:
    """Takes the first step from the units of some compilations, and returns the nodes to go on from.

    Most edges start at a unit, and there are ten times fewer names than edges, so this step goes name by name.
    """
    units, numbers = numbering.units_of(among), numbering.numbers
    records = edges.tree.records(unit for unit, number in numbers.items() if number in units)
    one_by_one = {unit for unit, record in records.items() if facts.is_conditional(record)}
    plain = {unit: record for unit, record in records.items() if unit not in one_by_one} if one_by_one else records
    steps: list[tuple[Sequence[Edge], list[str]]] = []
    for line, paths in files_by_line(plain).items():
        if (include := facts.include_at(line)).is_computed:
            one_by_one.update(paths)
        else:
            steps += edges.of_all(paths, include)
    by_extra: dict[Extra, list[str]] = defaultdict(list)
    for unit in plain:
        for extra in edges.extras(unit):
            by_extra[extra].append(unit)
    steps += [(edges.of_extra(paths[0], extra), paths) for extra, paths in by_extra.items()]

    includers: dict[str, list[str]] = defaultdict(list)
    reached = set(one_by_one)
    for leading, paths in steps:
        for edge in leading:
            if edge.holds_for is None:
                includers[edge.target] += paths
            elif _add(readers, edge.target, _of_units(paths, numbering) & among & edge.holds_for):
                reached.add(edge.target)
    for target, paths in includers.items():
        _add(readers, target, _of_units(paths, numbering) & among)
    return reached.union(includers)


def discover(starts: Iterable[str], edges: Edges, among: BitMap) -> Adjacency:
    """The edges from every node that the compilations may get to. It goes a level at a time, to scan in bulk."""
    found: dict[str, Sequence[Edge]] = {}
    level = set(starts)
    while level:
        following = set()
        for node, leading in edges.from_all(level).items():
            found[node] = live = [edge for edge in leading if edge.holds_for is None or edge.holds_for.intersect(among)]
            following.update([edge.target for edge in live])
        level = following - found.keys()
    return found


def propagate(readers: Readers, changed: Iterable[str], adjacency: Adjacency) -> None:
    """Passes the readers of the changed nodes on to all that they lead to. Bitmaps are replaced, never altered."""
    dirty = set(changed)

    def push(node: str) -> None:
        dirty.remove(node)
        mine = readers[node]
        for edge in adjacency[node]:
            flow = mine if edge.holds_for is None else mine & edge.holds_for
            if (known := readers.get(edge.target)) is None:
                if _add(readers, edge.target, flow):
                    dirty.add(edge.target)
            elif not flow <= known:
                readers[edge.target] = known | flow
                dirty.add(edge.target)

    for cycle in reversed(list(components(adjacency, lambda node: [edge.target for edge in adjacency[node]]))):
        if len(cycle) > 1 and not dirty.isdisjoint(cycle) and _is_for_all(set(cycle), adjacency):
            readers.update(dict.fromkeys(cycle, BitMap.union(*map(readers.__getitem__, cycle))))
            dirty.update(cycle)
        while not dirty.isdisjoint(cycle):
            for node in filter(dirty.__contains__, cycle):
                push(node)
            cycle.reverse()  # Sweeping both ways settles a long run in either direction at once.


def _add(readers: Readers, node: str, flow: BitMap) -> bool:
    """Adds readers to a node, and returns whether there were any."""
    if flow:
        known = readers[node]
        readers[node] = known | flow if known else flow
    return bool(flow)


def _of_units(paths: list[str], numbering: Numbering) -> BitMap:
    return numbering.compilations_of(BitMap(list(map(numbering.numbers.__getitem__, paths)), optimize=False))


def _is_for_all(cycle: set[str], adjacency: Adjacency) -> bool:
    """Whether every edge inside the cycle holds for all compilations, so that its files have the same readers."""
    return all(edge.holds_for is None or edge.target not in cycle for node in cycle for edge in adjacency[node])
