"""Works out which compilations read each file: `readers[target] |= readers[includer] & edge.holds_for`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pyroaring import BitMap

from impact_check.graph.edges import Edges
from impact_check.graph.extras import Extra
from impact_check.graph.index import IncludeIndex, files_by_line
from impact_check.model.graph import Edge, Readers
from impact_check.model.numbering import Numbering
from impact_check.model.walk import components
from impact_check.scan import facts

type Adjacency = Mapping[str, Sequence[Edge]]


def no_readers(numbering: Numbering, among: BitMap) -> Readers:
    """Readers in which each unit has only read itself."""
    return Readers(lambda path: numbering.compilations_of_file(path) & among)


def kept(known: Mapping[str, BitMap], some: BitMap, numbering: Numbering, among: BitMap) -> Readers:
    """Readers to go on from: the known ones, for some compilations. One that loses nothing keeps its bitmap."""
    readers = no_readers(numbering, among)
    for node, all_known in known.items():
        if part := all_known if all_known <= some else all_known & some:
            readers[node] = part | readers.otherwise(node) if node in numbering.numbers else part
    return readers


def start(
    readers: Readers, edges: Edges, numbering: Numbering, among: BitMap, index: IncludeIndex | None = None
) -> set[str]:
    """Takes the first step from the units of some compilations, and returns the nodes to go on from.

    Most edges start at a unit, and there are ten times fewer lines than edges, so this step goes line by line. Given
    an index of every file that the units may read, it finds the edges of those files on the way.
    """
    units = numbering.units_of(among)
    roots = {unit: number for unit, number in numbering.numbers.items() if number in units}
    by_extra: dict[Extra, list[str]] = defaultdict(list)
    for path in index.records if index else roots:
        for extra in edges.extras(path):
            by_extra[extra].append(path)
    steps = [(edges.of_extra(paths[0], extra), paths) for extra, paths in by_extra.items()]
    for line, paths in (index.files_with if index else files_by_line(edges.tree.records(roots))).items():
        steps += edges.of_all(paths, facts.include_at(line))

    includers: dict[str, list[str]] = defaultdict(list)
    partial_steps = []
    for leading, paths in steps:
        for edge in leading:
            if edge.holds_for is None:
                includers[edge.target] += paths
            else:
                partial_steps.append((edge, paths))
    by_edge = [*((Edge(target, None), paths) for target, paths in includers.items()), *partial_steps]
    reached = set()
    for edge, paths in by_edge:
        if numbers := list(map(roots.__getitem__, roots.keys() & paths)):
            flow = numbering.in_every_layer(BitMap(numbers, optimize=False)) & among
            if _add(readers, edge.target, flow if edge.holds_for is None else flow & edge.holds_for):
                reached.add(edge.target)
    if index:
        headers: dict[str, list[Edge]] = {path: [] for path in index.records.keys() - roots.keys()}
        for edge, paths in by_edge:
            for path in headers.keys() & paths:
                headers[path].append(edge)
        edges.learn(headers)
    return reached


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
    """Passes the readers of the changed nodes on to all that they lead to. No bitmap that it is given is altered."""
    dirty, unshared = set(changed), set[str]()

    def push(node: str) -> None:
        dirty.remove(node)
        unshared.discard(node)
        mine = readers[node]
        for edge in adjacency[node]:
            target, flow = edge.target, mine if edge.holds_for is None else mine & edge.holds_for
            if target in unshared:
                readers[target] |= flow
            elif (known := readers.get(target)) is None:
                if _add(readers, target, flow):
                    dirty.add(target)
            elif not flow <= known:
                readers[target] = known | flow
                dirty.add(target)
                unshared.add(target)

    for cycle in reversed(list(components(adjacency, lambda node: [edge.target for edge in adjacency[node]]))):
        if len(cycle) > 1 and not dirty.isdisjoint(cycle) and _is_for_all(set(cycle), adjacency):
            readers.update(dict.fromkeys(cycle, BitMap.union(*map(readers.__getitem__, cycle))))
            dirty.update(cycle)
            unshared.difference_update(cycle)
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


def _is_for_all(cycle: set[str], adjacency: Adjacency) -> bool:
    """Whether every edge inside the cycle holds for all compilations, so that its files have the same readers."""
    return all(edge.holds_for is None or edge.target not in cycle for node in cycle for edge in adjacency[node])
