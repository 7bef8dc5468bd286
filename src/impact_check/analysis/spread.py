"""Why a rebuild is wide: the includes of the changed file that bring the most units, and one chain."""

from collections.abc import Iterator

from pyroaring import BitMap

from impact_check.analysis.rebuild import Rebuilt
from impact_check.model.change import Change
from impact_check.model.graph import Graph, Reach
from impact_check.model.impact import Carrier, Spread
from impact_check.model.walk import walk

_CARRIERS = 3


def trace_spread(rebuilt: Rebuilt, reach: Reach, change: Change, units: BitMap) -> Spread:
    """The likely reading tells the truer story, so it is used wherever it has one."""
    for side, found in rebuilt.walks:
        for path in reversed(change.paths):
            if not (reached := found.reading[path] & units):
                continue
            includers = found.includers[path] - {path}
            likely = side is rebuilt.walks[0][0] and reach.readers[path].intersect(units)
            # A file that nothing includes brings only itself.
            if likely:
                headers = [file for file in reach.readers.keys() & includers if path in reach.includes[file]]
                reached, brought = reach.readers[path] & units, brought_by(reach, path, headers)
            else:
                brought = {file: found.readers[file] for file in found.readers.keys() & includers}
            carriers = list(_carriers(side.graph, path, brought, reached, likely))
            if carriers:
                direct = BitMap(map(side.numbers.__getitem__, side.numbers.keys() & includers))
                through = brought[carriers[0].include.path] & reached
                reached = through - direct or through
            example = (reached & rebuilt.certain or reached).min()
            unit = next(name for name, number in side.numbers.items() if number == example)
            last = (carriers[0].include,) if carriers else ()
            return Spread((*side.graph.chain(unit, last[0].path if last else path, likely=likely), *last), carriers)
    return Spread((), [])


def _carriers(graph: Graph, path: str, brought: dict[str, BitMap], units: BitMap, likely: bool) -> Iterator[Carrier]:
    headers = sorted(brought)
    for _ in range(min(_CARRIERS, len(headers))):
        headers.remove(best := max(headers, key=lambda header: brought[header].intersection_cardinality(units)))
        count = brought[best].intersection_cardinality(units)
        if count > 1 and (hop := next((hop for hop in graph.hops(best, likely=likely) if hop.target == path), None)):
            yield Carrier(hop, count)
            units = units - brought[best]


def brought_by(reach: Reach, header: str, includers: list[str]) -> dict[str, BitMap]:
    """An includer that the header itself leads to does not bring the units that get to it only that way."""
    readers = reach.readers
    brought = {path: readers[path] for path in includers}
    below = walk([header], lambda path: reach.includes.get(path, ()))
    if not (circular := below.keys() & includers):
        return brought
    cycle = {path for path in below if readers[path] == readers[header]} - {header}
    entering, within = {}, {}
    for path in cycle:
        sources = set(reach.includers[path]) - {header}
        outside, within[path] = sources - cycle, sources & cycle
        entering[path] = readers.of_any([path, *outside], readers.keys() & outside)
    for path in circular & cycle:
        brought[path] = BitMap.union(BitMap(), *(entering[above] for above in walk([path], within.__getitem__)))
    return brought
