"""What every build would stop reading if one include were gone.

An include saves a unit the files that it dominates in that unit's graph. A dominator tree for each unit
would take minutes on Linux, so a loss is followed for all units at once, as bitmaps, and only for the
includes whose upper bound could still beat the best that are known.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from itertools import chain
from operator import mul

from pyroaring import BitMap
lazy import networkx

from impact_check.model.graph import Graph, Reach, Reading
from impact_check.model.paths import Matcher
from impact_check.model.walk import components

type Losses = dict[str, BitMap]  # file: the compilations that no longer read it
_WIDE = 32  # includers of one file, which are always looked at one by one
_FEW = 200  # includes in a cycle. Pricing this many takes less time than loading networkx.


class Savings:
    def __init__(self, graph: Graph, reach: Reach) -> None:
        self._graph, self._reach, readers = graph, reach, reach.readers
        self._weights = dict(zip(readers, graph.weights(list(map(graph.files.holder, readers))), strict=True))
        self._flows = {path: _flows(reach, path) for path in readers}
        self._includers: dict[str, list[str]] = defaultdict(list)
        for path in sorted(readers, key=lambda path: -len(readers[path])):  # The widest settles a doubt soonest.
            for target in self._flows[path]:
                self._includers[target].append(path)
        # Most edges start at a unit that nothing includes. They become one bitmap for each header.
        self._direct = {path: readers.otherwise(path) for path in readers}
        self._unit_flows = {unit: _flows(reach, unit) for unit in reach.roots if unit not in readers}
        for flows in self._unit_flows.values():
            for target, flow in flows.items():
                self._direct[target] |= flow

        # Each file is in one cycle, if only with itself. Includers come before what they include.
        self._cycles = [set(members) for members in components(self._flows, self._flows.__getitem__)][::-1]
        self._rank = {path: rank for rank, members in enumerate(self._cycles) for path in members}
        self._redundant = {edge for members in self._cycles if len(members) > 2 for edge in self._spare_in(members)}
        self._ranks_below, self._ranks_surely_below = self._reached(sure=False), self._reached(sure=True)
        self._own = [sum(map(self._weights.__getitem__, members)) for members in self._cycles]
        self._feeders = cache(self._find_feeders)

    def largest_first(
        self, is_editable: Matcher, may_be_spare: Callable[[str, str], bool], limit: int
    ) -> Iterator[tuple[str, str, Losses]]:
        """Every include in an editable file whose removal saves something, as includer, target and losses.

        Just before pricing one, it asks whether it `may_be_spare`. It asks that at most `limit` times.
        """
        readers, below = self._reach.readers, self._weight_below()
        # An entry holds an upper bound until it is priced. Among equals, those nearest the units go first.
        headers = ((path, self._flows[path]) for members in self._cycles for path in sorted(members))
        edges = [
            (path, target, len(flow))
            for path, flows in (*self._unit_flows.items(), *headers)
            if is_editable(path)
            for target, flow in flows.items()
            if path != target and (path, target) not in self._redundant
        ]
        queue = [(-below[self._rank[target]] * count, True, number) for number, (_, target, count) in enumerate(edges)]
        heapq.heapify(queue)
        narrowed: set[int] = set()
        # No line of a file with one includer saves more than that includer's line. This settles long chains.
        ceilings: dict[str, int] = {}
        priced: dict[int, Losses] = {}
        while queue and queue[0][0]:
            negated, is_bound, number = heapq.heappop(queue)
            path, target, count = edges[number]
            if not is_bound:
                yield path, target, priced.pop(number)
                continue
            if number not in narrowed:
                narrowed.add(number)
                only_here = self._ranks_below[self._rank[target]] - self._kept(path, [target])
                heapq.heappush(queue, (-sum(map(self._own.__getitem__, only_here)) * count, True, number))
                continue
            is_bound = ceilings.get(path, -negated) < -negated
            if not is_bound:
                limit -= 1
                if limit < 0:
                    break
                if not may_be_spare(path, target):
                    continue
                priced[number] = self.losses(path, [target])
            saving = ceilings[path] if is_bound else self.weigh(priced[number])
            heapq.heappush(queue, (-saving, is_bound, number))
            if not self._direct[target] and len(self._includers[target]) == 1:
                ceilings[target] = max(saving - self._weights[target] * len(readers[target]), 0)
        for negated, is_bound, number in sorted(queue):  # what was priced before the limit was reached
            if negated and not is_bound:
                yield edges[number][0], edges[number][1], priced[number]

    def weigh(self, losses: Losses) -> int:
        """In microseconds."""
        return sum(self._weights[path] * len(some) for path, some in losses.items())

    def losses(self, includer: str, targets: Collection[str]) -> Losses:
        """What is no longer read once the includer drops the targets.

        It goes down from the cut, so that the fate of a file's includers is known before its own.
        """
        lost: Losses = {}
        at_risk = {self._rank[target]: self._reach.readers[includer] for target in targets}
        queue, kept = sorted(at_risk), self._kept(includer, targets)
        while queue:
            rank = heapq.heappop(queue)
            cycle, some = self._cycles[rank], at_risk.pop(rank)
            unfed = {path: self._unfed(path, some, lost, includer if path in targets else None) for path in cycle}
            if len(cycle) > 1 and any(unfed.values()):
                self._feed_within(unfed, some, includer, targets)
            for path, losing in unfed.items():
                if losing:
                    lost[path] = losing
                    for target in self._flows[path]:
                        if (lower := self._rank[target]) in at_risk:
                            at_risk[lower] = at_risk[lower] | losing
                        elif lower != rank and lower not in kept:
                            at_risk[lower] = losing
                            heapq.heappush(queue, lower)
        return lost

    def after_adding(self, losses: Losses, added: Mapping[str, list[str]], among: BitMap) -> tuple[Losses, int]:
        """What is still lost once some files include more, and the weight of what nothing had read before."""
        readers, losses, gains = self._reach.readers, dict(losses), defaultdict[str, BitMap](BitMap)
        ahead = [(header, readers[path] & among) for path, headers in added.items() for header in headers]
        while ahead:
            node, some = ahead.pop()
            regained, gained = some & losses.get(node, BitMap()), some - readers[node] - gains[node]
            if regained:
                losses[node] = losses[node] - regained
            gains[node] |= gained
            if new := regained | gained:
                edges = self._graph.edges(node, Reading.PRICED)
                ahead += [(edge.target, new if edge.holds_for is None else new & edge.holds_for) for edge in edges]
        gained_weight = sum(map(mul, self._graph.weights(gains), map(len, gains.values()), strict=True))
        return {path: some for path, some in losses.items() if some}, gained_weight

    def _unfed(self, path: str, some: BitMap, lost: Losses, cut: str | None) -> BitMap:
        """Those of the compilations that no include from outside its cycle still brings the file to."""
        readers = self._reach.readers
        some = some & readers[path]
        if cut is None or cut in readers:
            some -= self._direct[path]
        wide, narrow, through_narrow = self._feeders(path)
        if cut not in narrow and narrow.keys().isdisjoint(lost.keys()):
            some, narrow = some - through_narrow, {}
        for source, flow in chain(wide.items(), narrow.items()):
            if not some:
                break
            if source != cut:
                some -= flow - lost[source] if source in lost else flow
        return some

    def _find_feeders(self, path: str) -> tuple[dict[str, BitMap], dict[str, BitMap], BitMap]:
        """Returns the flows into a file from outside its cycle: the widest, the others, and the union of those others.

        A header may have thousands of includers, and a cut seldom touches any but the widest.
        """
        rank = self._rank[path]
        flows = [(source, self._flows[source][path]) for source in self._includers[path] if self._rank[source] != rank]
        narrow = dict(flows[_WIDE:])
        return dict(flows[:_WIDE]), narrow, BitMap.union(BitMap(), *narrow.values())

    def _feed_within(self, unfed: Losses, at_risk: BitMap, includer: str, targets: Collection[str]) -> None:
        """Inside a cycle, a file keeps the compilations of those that still include it."""
        fed = [
            path
            for path, some in unfed.items()
            if len(some) < at_risk.intersection_cardinality(self._reach.readers[path])
        ]
        waiting = set(fed)
        for path in fed:
            waiting.remove(path)
            for target, flow in self._flows[path].items():
                is_cut = path == includer and target in targets
                if not is_cut and unfed.get(target) and (feeding := (unfed[target] & flow) - unfed[path]):
                    unfed[target] = unfed[target] - feeding
                    if target not in waiting:
                        waiting.add(target)
                        fed.append(target)

    def _kept(self, includer: str, targets: Collection[str]) -> BitMap:
        """The cycles that every reader of the includer gets from it by its other includes."""
        flows, readers = self._flows.get(includer) or self._unit_flows[includer], len(self._reach.readers[includer])
        others = {self._rank[other] for other, flow in flows.items() if other not in targets and len(flow) == readers}
        others.discard(self._rank.get(includer, -1))
        return BitMap.union(BitMap(), *(self._ranks_surely_below[rank] for rank in others))

    def _spare_in(self, members: set[str]) -> Iterator[tuple[str, str]]:
        """The includes in a cycle that do not hold it together: they dominate no way from one of its files, or back."""
        inner = [(path, target) for path in members for target in self._flows[path] if target in members]
        if len(inner) > _FEW and all(self._flows[a][b] == self._reach.readers[a] for a, b in inner):
            cycle: networkx.DiGraph[str] = networkx.DiGraph(inner)
            start = min(members)
            down, up = (networkx.immediate_dominators(way, start) for way in (cycle, cycle.reverse()))
            yield from ((a, b) for a, b in inner if down.get(b) != a and up.get(a) != b)

    def _reached(self, *, sure: bool) -> dict[int, BitMap]:
        """For each cycle, those that it leads to. If `sure`, only those that each of its readers gets to."""
        readers, reached = self._reach.readers, dict[int, BitMap]()
        for rank, members in reversed(list(enumerate(self._cycles))):
            flows = [
                (target, len(flow) == len(readers[path]))
                for path in members
                for target, flow in self._flows[path].items()
            ]
            if sure and not all(is_whole for target, is_whole in flows if target in members):
                reached[rank] = BitMap()  # What a reader gets depends on where it enters.
                continue
            lower = {self._rank[target] for target, is_whole in flows if is_whole or not sure} - {rank}
            reached[rank] = BitMap.union(BitMap([rank]), *(reached[other] for other in lower))
        return reached

    def _weight_below(self) -> Mapping[int, int]:
        """For each cycle, the weight of all that it reads."""
        total: dict[int, int] = {}
        for rank in reversed(range(len(self._cycles))):
            lower = {self._rank[target] for path in self._cycles[rank] for target in self._flows[path]} - {rank}
            total[rank], rest = 0, self._ranks_below[rank]
            if lower:  # Adding only what the heaviest lacks keeps a long chain from costing its square.
                heaviest = max(lower, key=total.__getitem__)
                total[rank], rest = total[heaviest], rest - self._ranks_below[heaviest]
            total[rank] += sum(map(self._own.__getitem__, rest))
        return total


def _flows(reach: Reach, path: str) -> dict[str, BitMap]:
    """The file's flows, without one that only leads a unit back to itself."""
    return {target: flow for target, flow in reach.flows(path).items() if target in reach.readers}
