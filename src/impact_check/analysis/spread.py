"""Why a rebuild is wide: the includes of the changed file that bring the most units, and one chain."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice

from pyroaring import BitMap

from impact_check.analysis.examples import example_of
from impact_check.analysis.rebuild import Rebuilt
from impact_check.model.change import Change
from impact_check.model.graph import Dependents, Graph, Reach, Reading
from impact_check.model.impact import Carrier, Spread
from impact_check.model.walk import walk

_CARRIERS = 3


class Ways:
    """The includes by which a changed file gets to some units, in the likely reading if that has any of them."""

    def __init__(self, graph: Graph, found: Dependents, reach: Reach, path: str, units: BitMap) -> None:
        self.graph, self.path, self._found, self._reach = graph, path, found, reach
        self._is_likely = reach.units[path].intersect(units)
        self.reading = Reading.PRICED if self._is_likely else Reading.POSSIBLE
        self.units = (reach.units[path] if self._is_likely else found.units(path)) & units

    def brought(self, header: str) -> dict[str, BitMap]:
        """Returns the units that each includer brings to the file, or to a header that leads to it."""
        if self._is_likely:
            return brought_by(self._reach, self._found, header)
        includers = self._found.includers(header) - {header}
        return {file: self._found.units(file) for file in includers if self._found.includers(file)}

    def direct(self, header: str) -> BitMap:
        """Returns the units that include a header themselves."""
        numbers = self.graph.numbering.numbers
        return BitMap(map(numbers.__getitem__, numbers.keys() & self._found.includers(header) - {header}))

    def carriers(self, header: str, brought: Mapping[str, BitMap], units: BitMap) -> Iterator[Carrier]:
        """Yields includes of the header: each time the one that brings most of the units that are left."""
        headers = sorted(brought)
        while headers:
            headers.remove(best := max(headers, key=lambda file: brought[file].intersection_cardinality(units)))
            if (count := brought[best].intersection_cardinality(units)) < 2:
                return
            if hops := self.graph.hops(best, self.reading, header):
                yield Carrier(hops[0], count)
                units = units - brought[best]


def find_ways(rebuilt: Rebuilt, change: Change, units: BitMap) -> Ways | None:
    """Returns how a changed file gets to some units, at the head or else at the base. None if no include does."""
    for graph, found in rebuilt.walks:
        for path in reversed(change.paths):
            if found.units(path).intersect(units):
                # Growth has usually followed these very units already.
                return Ways(graph, found, graph.reach(rebuilt.scanned, Reading.PRICED), path, units)
    return None


def trace_spread(rebuilt: Rebuilt, change: Change, units: BitMap) -> Spread:
    """Returns the includes of a changed file that bring most of the units, and a chain through the first."""
    if not (ways := find_ways(rebuilt, change, units)):
        return Spread((), [])
    brought, reached = ways.brought(ways.path), ways.units
    carriers = list(islice(ways.carriers(ways.path, brought, reached), _CARRIERS))
    if carriers:
        through = brought[carriers[0].include.path] & reached
        reached = through - ways.direct(ways.path) or through
    names = {number: name for name, number in ways.graph.numbering.numbers.items()}
    unit = names[example_of(reached & rebuilt.certain or reached, names.__getitem__)]
    last = [carrier.include for carrier in carriers[:1]]
    return Spread((*ways.graph.chain(unit, last[0].path if last else ways.path, ways.reading), *last), carriers)


def brought_by(reach: Reach, found: Dependents, header: str) -> dict[str, BitMap]:
    """The units that each includer likely brings to a header. Units that nothing includes are left out.

    An includer that the header itself leads to does not bring the units that get to it only that way.
    """
    numbering, flows_from = reach.numbering, cache(reach.flows)
    includers = sorted(reach.readers.keys() & found.includers(header) - {header})
    brought = {path: flow for path in includers if (flow := flows_from(path).get(header))}
    cycle = set(walk([header], lambda path: found.files.intersection(flows_from(path)))) - {header}
    if circular := cycle.intersection(brought):
        within, entering = {}, {}
        for path in cycle:
            sources = found.includers(path) - {header}
            flows = {source: flows_from(source).get(path) for source in reach.readers.keys() & sources}
            within[path] = [source for source, flow in flows.items() if flow and source in cycle]
            direct = BitMap(map(numbering.numbers.__getitem__, numbering.numbers.keys() & {path, *sources}))
            outside = (flow for source, flow in flows.items() if flow and source not in cycle)
            entering[path] = numbering.compilations_of(direct).union(BitMap(), *outside)
        for path in circular:
            brought[path] = brought[path] & BitMap.union(
                BitMap(), *map(entering.__getitem__, walk([path], within.__getitem__))
            )
    return {path: numbering.units_of(some) for path, some in brought.items()}
