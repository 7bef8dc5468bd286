"""The price of each added include. A line bears all that it brings, even if another line brings it too."""

from collections import Counter
from collections.abc import Container
from functools import cache

from pyroaring import BitMap

from impact_check.analysis.cost import MICROSECONDS, Tally
from impact_check.analysis.examples import example_of
from impact_check.analysis.gains import CHAINS, Gains
from impact_check.model.graph import Chain, Reading
from impact_check.model.impact import Blame
from impact_check.model.paths import is_external, is_internal

# The lines inside a newly read library are all new to its units. Pricing each would cost their square,
# and the line that brings the library in already bears the whole.
_INNER_LINES = 100
_DETAILED = 20  # lines that name what most of their price is, and that are compared with each other file by file


def blame(gains: Gains, among: BitMap, changed: Container[str], *, chains: bool = True) -> list[Blame]:
    """The added includes that bring something to the compilations, dearest first."""
    graph = gains.new.graph

    @cache
    def below(target: str) -> list[str]:
        """The texts that a header brings to any new reader."""
        files = dict.fromkeys(map(graph.files.holder, gains.below(target, gains.nodes)))
        return [file for file in files if file in gains.texts]

    @cache
    def load(target: str) -> tuple[Tally, Tally]:
        files = below(target)
        readers = [gains.texts[file] for file in files]
        return Tally(zip(readers, graph.weights(files), strict=True)), Tally(
            zip(readers, graph.files.sizes(files), strict=True)
        )

    def mostly(target: str, readers: BitMap, cost: int) -> str | None:
        files = [file for file in below(target) if file != target and not is_internal(file)]
        for file, weight in zip(files, graph.weights(files), strict=True) if not is_external(target) else ():
            own = load(file)[0].of(readers) if is_external(file) else weight * len(readers & gains.texts[file])
            if 2 * own > cost:
                return file
        return None

    def overlap(target: str, other: str, readers: BitMap) -> bool:
        """Whether two headers bring one text to some of the readers."""
        common = set(below(target)).intersection(below(other)) if readers else ()
        return any(gains.texts[file].intersect(readers) for file in common)

    claims = Counter[str]()
    outer, inner = list[tuple[str, str, BitMap]](), list[tuple[str, str, BitMap]]()
    for path, target, gaining in gains.gaining_edges:
        readers = gaining & among
        if gains.readers_before(path).intersect(readers):
            outer.append((path, target, readers))
        elif readers and path in changed:
            inner.append((path, target, readers))
        else:
            continue
        claims[target] += len(readers)
    sizes = graph.files.sizes([target for _, target, _ in inner])
    largest = sorted(range(len(inner)), key=lambda at: -sizes[at] * len(inner[at][2]))[:_INNER_LINES]

    priced = [
        (load(target)[0].of(readers), load(target)[1].of(readers), path, target, readers)
        for path, target, readers in [*outer, *(inner[at] for at in largest)]
    ]
    priced.sort(key=lambda line: (-line[0], -line[1], -len(line[4]), line[2:4]))
    blames = []
    for rank, (cost, size, path, target, readers) in enumerate(priced):
        hop = gains.hop(path, target)
        chain: Chain = ()
        if chains and rank < CHAINS:
            example = example_of(readers, gains.unit)
            chain = (*graph.chain(gains.unit(example), path, Reading.PRICED, example), hop)
        others = [line for line in priced[:_DETAILED] if line is not priced[rank]] if rank < _DETAILED else []
        shared = claims[target] > gains.nodes[target].intersection_cardinality(among) or any(
            overlap(target, other, readers & theirs) for *_, other, theirs in others
        )
        heaviest = mostly(target, readers, cost) if rank < _DETAILED and cost else None
        hops = graph.chain(target, heaviest, Reading.PRICED, readers.min()) if heaviest else ()
        condition = next((hop.place for hop in hops if hop.conditional), None)
        units = len(graph.numbering.units_of(readers))
        blames.append(Blame(hop, cost / MICROSECONDS, size, units, shared, chain, heaviest, condition))
    return blames
