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

    def below(target: str) -> dict[str, int]:
        files = gains.below(target, gains.gained)
        return dict(zip(files, head.sizes(files), strict=True))

    def mostly(target: str, readers: BitMap, cost: int) -> str | None:
        costs = {file: size * readers.intersection_cardinality(frozen(file)) for file, size in below(target).items()}
        return next((file for file in costs if 2 * costs[file] > cost and file != target), None)

    @cache
    def load(target: str) -> Counter[FrozenBitMap]:
        """The bytes below a header, by the units that they are new to."""
        sizes = Counter[FrozenBitMap]()
        for file, size in below(target).items():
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
        heaviest = mostly(target, readers, cost) if rank < CHAINS else None
        blames.append(Blame(hop, cost, len(readers), shared, chain, heaviest))
    return blames
