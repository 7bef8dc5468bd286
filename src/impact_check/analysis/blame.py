"""The price of each added include. A line bears all that it brings, even if another line brings it too."""

from collections import Counter
from functools import cache

from pyroaring import BitMap, FrozenBitMap

from impact_check.analysis.gains import CHAINS, Gains
from impact_check.model.graph import Graph
from impact_check.model.impact import Blame

# The lines inside a newly read library are all new to its units. Pricing each would cost their square,
# and the line that brings the library in already bears the whole.
_INNER_LINES = 100


def blame(gains: Gains, head: Graph, units: BitMap) -> list[Blame]:
    frozen = cache(lambda file: FrozenBitMap(gains.new_text[file]))

    @cache
    def load(target: str) -> Counter[FrozenBitMap]:
        """The bytes below a header, by the units that they are new to."""
        files, sizes = gains.below(target, gains.gained), Counter[FrozenBitMap]()
        for file, size in zip(files, head.sizes(files), strict=True):
            sizes[frozen(file)] += size
        return sizes

    edges = list(gains.gaining_edges(units))
    claims = Counter[str]()
    outer, inner = list[tuple[str, str, BitMap]](), list[tuple[str, str, BitMap]]()
    for path, target, readers in edges:
        claims[target] += len(readers)
        (outer if gains.readers_before(path).intersect(readers) else inner).append((path, target, readers))
    inner.sort(key=lambda edge: -head.size(edge[1]) * len(edge[2]))

    priced = [
        (
            sum(size * readers.intersection_cardinality(some) for some, size in load(target).items()),
            path,
            target,
            readers,
        )
        for path, target, readers in outer + inner[:_INNER_LINES]
    ]
    priced.sort(key=lambda line: (-line[0], -len(line[3]), line[1:3]))
    blames = []
    for rank, (cost, path, target, readers) in enumerate(priced):
        hop = gains.hop(path, target)
        chain = (*head.chain(head.units[readers.min()], path, likely=True), hop) if rank < CHAINS else ()
        shared = claims[target] > gains.gained[target].intersection_cardinality(units)
        blames.append(Blame(hop, cost, len(readers), shared, chain))
    return blames
