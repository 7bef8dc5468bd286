"""The cost of compiling some units: starting the compiler, and parsing each file that it reads once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from math import sqrt

from pyroaring import BitMap

from impact_check.model.graph import Files, Graph, Reach, Reading

MICROSECONDS = 1_000_000
MANY_UNITS = 2_000  # With more, the denominator of a percentage is an estimate.
_FOLLOWED = 3_000  # units in its sample
_WEIGHED = 1_100  # of their files


class Tally:
    """A sum over files, each counted once for every reader. It can be taken for any set of compilations."""

    def __init__(self, terms: Iterable[tuple[BitMap, int]]) -> None:
        """Many files have the same readers, so each set of readers is kept once."""
        amounts, readers = defaultdict[bytes, int](int), dict[bytes, BitMap]()
        for some, amount in terms:
            if amount:
                amounts[key := some.serialize()] += amount
                readers[key] = some
        self._terms = [(readers[key], amount) for key, amount in amounts.items()]

    def of(self, compilations: BitMap) -> int:
        return sum(amount * compilations.intersection_cardinality(some) for some, amount in self._terms)

    def each(self) -> Counter[int]:
        """The sum for each compilation by itself."""
        sums = Counter[int]()
        for some, amount in self._terms:
            for compilation in some:
                sums[compilation] += amount
        return sums


def alternatives(graph: Graph) -> list[tuple[str | None, BitMap]]:
    """Each platform with its compilations; or for a build, all its compilations together."""
    if not graph.platforms:
        return [(None, graph.numbering.all)]
    return [(platform, graph.numbering.layer(layer)) for layer, platform in enumerate(graph.platforms)]


def text_readers(reach: Reach, files: Files, path: str) -> BitMap:
    """The compilations that parse a file's text, under any name. A link has no text of its own."""
    if files.is_link(path):
        return BitMap()
    links = files.links().get(path)
    return reach.readers[path].union(*map(reach.readers.__getitem__, links)) if links else reach.readers[path]


def tally(graph: Graph, reach: Reach, measure: Callable[[Collection[str]], Sequence[int]]) -> Tally:
    """The sum of a measure, such as `graph.weights`, over all that is read."""
    texts = list(dict.fromkeys(map(graph.files.holder, reach.files)))
    return Tally(zip((text_readers(reach, graph.files, path) for path in texts), measure(texts), strict=True))


class Costs:
    """The cost of any of some units' compilations, in microseconds."""

    def __init__(self, graph: Graph, units: BitMap) -> None:
        reach = graph.reach(units, Reading.PRICED)
        self._graph, self._among, self._parsing = graph, reach.among, tally(graph, reach, graph.weights)

    def of(self, compilations: BitMap) -> int:
        return self._parsing.of(compilations) + self._graph.startup(compilations & self._among)

    def each(self) -> dict[int, int]:
        """The cost of each compilation."""
        parsing = self._parsing.each()
        return {number: parsing[number] + self._graph.startup(BitMap([number])) for number in self._among}


class Estimate:
    """The cost of very many units' compilations, in microseconds, from a sample that is always the same.

    It follows evenly spaced units. Of their files, it weighs each with a chance that grows with its size and readers.
    """

    def __init__(self, graph: Graph, units: BitMap) -> None:
        size = min(_FOLLOWED, len(units))
        sample = BitMap(units[(2 * step + 1) * len(units) // (2 * size)] for step in range(size))
        reach = graph.reach(sample, Reading.PRICED)
        texts = sorted({*map(graph.files.holder, reach.files)})
        readers = [text_readers(reach, graph.files, path) for path in texts]
        # Large files say more of the total, but take longer to weigh.
        claims = [len(some) * sqrt(length) for some, length in zip(readers, graph.files.sizes(texts), strict=True)]
        spacing, passed, chosen = _spacing(claims), 0.5, {}
        for path, some, claim in zip(texts, readers, claims, strict=True):
            chance = min(claim / spacing, 1.0) if claim else 1.0  # What has no size is a library's, and quick to weigh.
            if int(passed + chance) > int(passed):
                chosen[path] = some, chance
            passed += chance
        weighed = zip(chosen.values(), graph.weights(chosen), strict=True)
        self._parsing = Tally((some, round(weight / chance)) for (some, chance), weight in weighed)
        self._graph, self._among, self._scale = graph, reach.among, len(units) / size

    def of(self, compilations: BitMap) -> float:
        """The cost on a platform, or of a whole build."""
        return (self._parsing.of(compilations) + self._graph.startup(compilations & self._among)) * self._scale


def _spacing(claims: list[float]) -> float:
    """The claim at which a file is sure to be weighed, such that about `_WEIGHED` files are."""
    ranked = sorted(filter(None, claims), reverse=True)
    rest = sum(ranked)
    for sure, claim in enumerate(ranked[:_WEIGHED]):
        if claim < (spacing := rest / (_WEIGHED - sure)):
            return spacing
        rest -= claim
    return min(ranked, default=1.0)
