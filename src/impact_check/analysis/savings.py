"""What every build would stop reading if one include were gone.

An include saves a unit the files that it dominates in that unit's graph. A dominator tree for each unit
would take minutes on Linux, so a loss is followed for all units at once, as bitmaps, and only for the
includes whose upper bound could still beat the best that are known.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from pyroaring import BitMap

from impact_check.model.graph import Graph, Reach
from impact_check.model.walk import walk

Losses = dict[str, BitMap]  # file: the units that no longer read it


class Savings:
    def __init__(self, graph: Graph, reach: Reach) -> None:
        import networkx

        self._size, self._reach = graph.size, reach
        readers = reach.readers
        # Most edges start at a unit that nothing includes. They become one bitmap for each header.
        direct: dict[str, list[int]] = defaultdict(list)
        self._includers: dict[str, list[str]] = defaultdict(list)
        costly = {path for path in readers if graph.size(path) or reach.includes[path]}
        self._includes = {path: [t for t in dict.fromkeys(reach.includes[path]) if t in costly] for path in readers}
        for path, number in readers.roots.items():
            for target in [path] if path in readers else reach.includes[path]:
                direct[target].append(number)
        self._direct = {path: BitMap(direct[path]) for path in readers}
        for path in sorted(readers, key=lambda path: -len(readers[path])):  # The widest settles a doubt soonest.
            for target in self._includes[path]:
                self._includers[target].append(path)

        headers: networkx.DiGraph[str] = networkx.DiGraph(self._includes)
        cycles = networkx.condensation(headers)
        order = list(networkx.topological_sort(cycles))
        self._cycles: list[set[str]] = [cycles.nodes[node]["members"] for node in order]
        self._rank = {path: rank for rank, members in enumerate(self._cycles) for path in members}
        self._redundant: set[tuple[str, str]] = set()
        for members in filter(lambda members: len(members) > 1, self._cycles):
            # A cycle can only break at an include that dominates the way from one of its files, or back to it.
            cycle, start = headers.subgraph(members).copy(), min(members)
            down, up = (networkx.immediate_dominators(way, start) for way in (cycle, cycle.reverse()))
            self._redundant.update((a, b) for a, b in cycle.edges if down.get(b) != a and up.get(a) != b)

    def largest_first(self) -> Iterator[tuple[str, str]]:
        """Every include whose removal frees a file, as includer and target."""
        readers, includes, below = self._reach.readers, self._reach.includes, self._bytes_below()
        # An entry holds an upper bound until it is priced. Among equals, those nearest the units go first.
        files = walk(readers.roots, includes.__getitem__)
        edges = [(path, target) for path in files for target in dict.fromkeys(includes[path])]
        queue = [
            (-below[self._rank[target]] * (len(readers[path]) if path in readers else 1), True, number)
            for number, (path, target) in enumerate(edges)
            if path != target and (path, target) not in self._redundant
        ]
        heapq.heapify(queue)
        # No line of a file with one includer saves more than that includer's line. This settles long chains.
        ceilings: dict[str, int] = {}
        while queue and queue[0][0]:
            negated, is_bound, number = heapq.heappop(queue)
            path, target = edges[number]
            if not is_bound:
                yield path, target
                continue
            is_bound = ceilings.get(path, -negated) < -negated
            saving = ceilings[path] if is_bound else self.weigh(self.losses(path, [target]))
            heapq.heappush(queue, (-saving, is_bound, number))
            if not self._direct[target] and len(self._includers[target]) == 1:
                ceilings[target] = max(saving - self._size(target) * len(readers[target]), 0)

    def weigh(self, losses: Losses) -> int:
        return sum(self._size(path) * len(units) for path, units in losses.items())

    def losses(self, includer: str, targets: Collection[str]) -> Losses:
        """Goes down from the cut, so that the fate of a file's includers is known before its own."""
        readers = self._reach.readers
        lost: Losses = {}
        at_risk = {self._rank[target]: readers[includer] for target in targets}
        queue = sorted(at_risk)
        while queue:
            rank = heapq.heappop(queue)
            cycle, units = self._cycles[rank], at_risk.pop(rank)
            unfed = {path: self._unfed(path, units, lost, includer if path in targets else None) for path in cycle}
            if includer in cycle:
                self._feed_within(unfed, includer, targets)
            elif len(cycle) > 1:  # It is intact, so a unit that enters it anywhere reads all of it.
                unfed = dict.fromkeys(cycle, BitMap.intersection(*unfed.values()))
            for path, some in unfed.items():
                if some:
                    lost[path] = some
                    for target in self._includes[path]:
                        if (lower := self._rank[target]) in at_risk:
                            at_risk[lower] = at_risk[lower] | some
                        elif lower != rank:
                            at_risk[lower] = some
                            heapq.heappush(queue, lower)
        return lost

    def _unfed(self, path: str, units: BitMap, lost: Losses, cut: str | None) -> BitMap:
        """Those of the units that no include from outside its cycle still brings the file to."""
        readers, rank = self._reach.readers, self._rank[path]
        units = units & readers[path]
        if cut is None or cut in readers:
            units -= self._direct[path]
        for source in self._includers[path]:
            if not units:
                break
            if source != cut and self._rank[source] != rank:
                units -= readers[source] - lost[source] if source in lost else readers[source]
        return units

    def _feed_within(self, unfed: Losses, includer: str, targets: Collection[str]) -> None:
        """In the cycle that is cut, a file keeps the units of those that still include it."""

        def onward(path: str) -> list[str]:
            return [t for t in self._includes[path] if t in unfed and (path != includer or t not in targets)]

        order = list(walk([target for target in targets if target in unfed], onward))
        settled = False
        while not settled:
            settled = True
            for path in order:
                for target in onward(path):
                    if not unfed[target] <= unfed[path]:
                        unfed[target], settled = unfed[target] & unfed[path], False
            order.reverse()  # Sweeping both ways settles long runs in either direction at once.

    def _bytes_below(self) -> Mapping[int, int]:
        """For each cycle, the bytes of all that it reads."""
        own = [sum(map(self._size, members)) for members in self._cycles]
        reached: dict[int, BitMap] = {}
        total: dict[int, int] = {}
        for rank in reversed(range(len(own))):
            lower = {self._rank[target] for path in self._cycles[rank] for target in self._includes[path]} - {rank}
            reached[rank] = rest = BitMap.union(BitMap([rank]), *(reached[other] for other in lower))
            total[rank] = 0
            if lower:  # Adding only what the heaviest lacks keeps a long chain from costing its square.
                heaviest = max(lower, key=total.__getitem__)
                total[rank], rest = total[heaviest], rest - reached[heaviest]
            total[rank] += sum(map(own.__getitem__, rest))
        return total
