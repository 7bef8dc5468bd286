"""The headers that cost the most rebuilds, and the include lines most worth cutting. Both use the priced reading."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from operator import mul

from msgspec import Struct, structs
from pyroaring import BitMap

from impact_check.analysis.cost import MICROSECONDS, Costs, alternatives
from impact_check.analysis.rebuild import all_units
from impact_check.analysis.savings import Losses, Savings
from impact_check.model.exploration import Cut, HotHeader, Usage
from impact_check.model.graph import Graph, Hop, Reach, Reading
from impact_check.model.paths import Matcher

SAMPLE = 100  # compilations. The files of this many are parsed to see how much of a saving remains.


def dearest_reach(graph: Graph) -> Reach:
    """Returns what every unit parses: on the dearest platform, or in the build."""
    return _dearest(graph)[0]


def _dearest(graph: Graph) -> tuple[Reach, int]:
    """Returns the dearest reach, and its cost in microseconds."""
    costs, reach = Costs(graph, all_units(graph)), graph.reach(all_units(graph), Reading.PRICED)
    among = max((among for _, among in alternatives(graph)), key=costs.of)
    return reach.within(among), costs.of(among)


def rank_headers(graph: Graph, reach: Reach, edits: Mapping[str, int]) -> list[HotHeader]:
    """The repository's headers, by the units that read each times its edits."""
    own = filter(graph.files.is_tracked, reach.readers)
    headers = [HotHeader(path, len(reach.units[path]), edits.get(path, 0)) for path in own]
    return sorted(headers, key=lambda header: (-header.rebuilds, -header.units, header.path))


class Candidate(Struct, frozen=True):
    """An include, and what cutting it saves."""

    include: Hop
    targets: list[str]  # the files that it leads to, under any search path
    losses: Losses
    cost: int  # the microseconds that are saved if nothing takes its place
    saved: int  # and if the files that need its headers include them
    sampled: Losses = {}  # the losses of the compilations whose files were parsed
    scale: float = 0.0  # the whole cost over that of those compilations


class Pricer:
    """Prices cuts for the dearest reach."""

    def __init__(self, graph: Graph) -> None:
        self.reach, self.total = _dearest(graph)
        self._graph, self._savings = graph, Savings(graph, self.reach)
        # One order for all samples, so that they share their files.
        self._shuffled = sorted(self.reach.among, key=lambda number: zlib.crc32(number.to_bytes(4)))

    def candidates(
        self, is_editable: Matcher, may_be_spare: Callable[[str, str], bool], limit: int
    ) -> Iterator[Candidate]:
        """Yields the include lines whose removal saves something, dearest first. `Savings` explains the options."""
        graph, reach, seen = self._graph, self.reach, set[str]()
        # A line of a file that is read under several names, through links, is more than one include.
        names = (
            [name for name in (path, *links) if reach.readers[name]] for path, links in graph.files.links().items()
        )
        linked = {path for some in names if len(some) > 1 for path in some}
        found = self._savings.largest_first(lambda path: is_editable(path) and path not in linked, may_be_spare, limit)
        for path, target, losses in found:
            flows = reach.flows(path)
            hops = [hop for hop in graph.hops(path, Reading.PRICED) if hop.target in flows]
            hop = next((hop for hop in hops if hop.target == target), None)
            if not hop or not _is_written_out(hop) or hop.place in seen:
                continue
            seen.add(hop.place)
            # With a compile database, one line may lead to another file for each search path.
            lines = Counter(other.target for other in hops)
            targets = [other.target for other in hops if other.line == hop.line and lines[other.target] == 1]
            if target in targets:
                losses = self._savings.losses(path, targets) if targets[1:] else losses
                cost = self._savings.weigh(losses)
                yield Candidate(hop, targets, losses, cost, cost)

    def sample(self, candidate: Candidate) -> dict[str, BitMap]:
        """Returns the units that read the line, with their compilations; only some of them if they are many."""
        readers, numbering = self.reach.readers[candidate.include.path], self._graph.numbering
        some = islice(filter(readers.__contains__, self._shuffled), SAMPLE) if len(readers) > SAMPLE else readers
        units = defaultdict[str, BitMap](BitMap)
        for number in some:
            units[numbering.unit_of(number)].add(number)
        return units

    def mended(self, candidate: Candidate, sample: Mapping[str, BitMap], added: Mapping[str, list[str]]) -> Candidate:
        """Returns the candidate once the sample's files have the added includes."""
        among = BitMap.union(BitMap(), *sample.values())
        if not (before := self._savings.weigh(_within(candidate.losses, among))):
            return self.unsaved(candidate)
        losses, gained = self._savings.after_adding(candidate.losses, added, among)
        sampled, scale = _within(losses, among), candidate.cost / before
        saved = round((self._savings.weigh(sampled) - gained) * scale)
        return structs.replace(candidate, losses=losses, saved=saved, sampled=sampled, scale=scale)

    def unsaved(self, candidate: Candidate) -> Candidate:
        """Returns the candidate as one that has to stay."""
        return structs.replace(candidate, losses={}, saved=0)

    def repeats(self, candidate: Candidate, others: Sequence[Candidate]) -> bool:
        """Tells whether other cuts already save most of what this one does, as those along one chain do."""
        return 2 * self.shared(candidate.sampled, others) > self._savings.weigh(candidate.sampled)

    def shared(self, losses: Losses, others: Sequence[Candidate]) -> int:
        """Returns the microseconds of some losses that other cuts save too."""
        shared: Losses = defaultdict(BitMap)
        for other in others:
            for path in losses.keys() & other.losses.keys():
                shared[path] |= losses[path] & other.losses[path]
        return self._savings.weigh(shared)

    def row(self, candidate: Candidate, usage: Usage) -> Cut:
        graph, hop, losses = self._graph, candidate.include, candidate.sampled
        readers = self.reach.readers[hop.path]
        freed = graph.numbering.units_of(BitMap.union(*(losses.get(one, BitMap()) for one in candidate.targets)))
        size = candidate.scale * sum(map(mul, graph.files.sizes(losses), map(len, losses.values()), strict=True))
        example = (losses.get(hop.target) or self.reach.flows(hop.path)[hop.target]).min()
        return Cut(
            include=hop,
            usage=usage,
            units=min(round(len(freed) * candidate.scale), len(self.reach.units[hop.path])),
            seconds=candidate.saved / MICROSECONDS,
            bytes=round(size) + _line_bytes(graph, hop) * len(readers) if losses else 0,
            percent=100 * candidate.saved / self.total,
            cost=candidate.cost / MICROSECONDS,
            chain=(*graph.chain(graph.numbering.unit_of(example), hop.path, Reading.PRICED, example), hop),
        )


def _within(losses: Losses, among: BitMap) -> Losses:
    return {path: part for path, some in losses.items() if (part := some & among)}


def _line_bytes(graph: Graph, hop: Hop) -> int:
    line = hop.line or 0
    return sum(map(len, graph.files.contents(hop.path).splitlines(keepends=True)[line - 1 : line]))


def _is_written_out(hop: Hop) -> bool:
    """Neither forced by a flag nor computed by a macro."""
    return hop.line is not None and hop.text.endswith(('"', ">"))
