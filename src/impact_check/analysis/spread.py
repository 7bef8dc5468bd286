"""Why a rebuild is wide: the includes of the changed file that bring the most units, and one chain."""

from collections.abc import Iterator

from pyroaring import BitMap

from impact_check.analysis.rebuild import Rebuilt
from impact_check.model.change import Change
from impact_check.model.graph import Dependents, Graph, Reach, Reading
from impact_check.model.impact import Carrier, Spread
from impact_check.model.walk import walk

_CARRIERS = 3


def trace_spread(rebuilt: Rebuilt, change: Change, units: BitMap) -> Spread:
    """How a changed file gets to some units. The likely reading tells the truer story, so it is tried first."""
    for graph, found in rebuilt.walks:
        for path in reversed(change.paths):
            if not (reached := found.units(path) & units):
                continue
            numbers, includers = graph.numbering.numbers, found.includers(path) - {path}
            # Growth has usually followed these very units already.
            reach = graph.reach(rebuilt.scanned, Reading.PRICED)
            if is_likely := reach.units[path].intersect(units):
                reached, brought = reach.units[path] & units, brought_by(reach, found, path)
            else:
                brought = {file: found.units(file) for file in includers if found.includers(file)}
            reading = Reading.PRICED if is_likely else Reading.POSSIBLE
            if carriers := list(_carriers(graph, path, brought, reached, reading)):
                direct = BitMap(map(numbers.__getitem__, numbers.keys() & includers))
                through = brought[carriers[0].include.path] & reached
                reached = through - direct or through
            example = (reached & rebuilt.certain or reached).min()
            unit = next(name for name, number in numbers.items() if number == example)
            last = (carriers[0].include,) if carriers else ()
            return Spread((*graph.chain(unit, last[0].path if last else path, reading), *last), carriers)
    return Spread((), [])


def _carriers(
    graph: Graph, path: str, brought: dict[str, BitMap], units: BitMap, reading: Reading
) -> Iterator[Carrier]:
    headers = sorted(brought)
    for _ in range(min(_CARRIERS, len(headers))):
        headers.remove(best := max(headers, key=lambda header: brought[header].intersection_cardinality(units)))
        count = brought[best].intersection_cardinality(units)
        if count > 1 and (hops := graph.hops(best, reading, path)):
            yield Carrier(hops[0], count)
            units = units - brought[best]


def brought_by(reach: Reach, found: Dependents, header: str) -> dict[str, BitMap]:
    """The units that each includer likely brings to a header. Units that nothing includes are left out.

    An includer that the header itself leads to does not bring the units that get to it only that way.
    """
    numbering = reach.numbering
    includers = sorted(reach.readers.keys() & found.includers(header) - {header})
    brought = {path: flow for path in includers if (flow := reach.flows(path).get(header))}
    cycle = set(walk([header], lambda path: found.files.intersection(reach.flows(path)))) - {header}
    if circular := cycle.intersection(brought):
        within, entering = {}, {}
        for path in cycle:
            sources = found.includers(path) - {header}
            flows = {source: reach.flows(source).get(path) for source in reach.readers.keys() & sources}
            within[path] = [source for source, flow in flows.items() if flow and source in cycle]
            direct = BitMap(map(numbering.numbers.__getitem__, numbering.numbers.keys() & {path, *sources}))
            outside = (flow for source, flow in flows.items() if flow and source not in cycle)
            entering[path] = numbering.compilations_of(direct).union(BitMap(), *outside)
        for path in circular:
            brought[path] = brought[path] & BitMap.union(
                BitMap(), *map(entering.__getitem__, walk([path], within.__getitem__))
            )
    return {path: numbering.units_of(some) for path, some in brought.items()}
