"""Turns the values of computed includes into edges, until no new file comes into reach."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Protocol

from msgspec import Struct
from pyroaring import BitMap

from impact_check.includes.computed import Definitions, Value
from impact_check.includes.lexer import ALWAYS, CONDITIONAL
from impact_check.includes.macros import TooComplex
from impact_check.includes.tree import COMPUTED, SourceTree
from impact_check.includes.view import Implied
from impact_check.model.graph import Readers

# Headers above this are tables of registers, and searching them would double the time of a cold run.
# They are searched all the same if they lead to the computed include.
MAX_BYSTANDER_BYTES = 256_000


class Expansions(Struct, frozen=True):
    implied: dict[str, list[Implied]] = {}
    unevaluated: list[tuple[str, str]] = []  # file, include
    consulted: list[str] = []  # the macros whose definitions decided all this


class Surroundings(Protocol):
    """What expansion needs from the graph that it completes."""

    tree: SourceTree
    units: list[str]

    def flag_definitions(self) -> dict[str, BitMap]: ...

    def units_reading(self, paths: list[str]) -> set[str]: ...

    def all_readers(self, units: set[str]) -> Readers: ...

    def targets(self, includer: str, include: str) -> set[str]: ...

    def imply(self, implied: dict[str, list[Implied]]) -> None: ...


def computed_includes(tree: SourceTree) -> list[tuple[str, str]]:
    includes = tree.spellings.get(COMPUTED, ())
    return sorted({(path, include) for include in includes for path in tree.users.get(include, ())})


def expand(graph: Surroundings) -> Expansions:
    tree = graph.tree
    definitions = Definitions(tree, Readers({}), graph.flag_definitions())
    known: dict[str, set[Implied]] = defaultdict(set)
    while True:
        computed = computed_includes(tree)
        holders = [path for path, _ in computed]
        readers = graph.all_readers(graph.units_reading(holders))
        leading = graph.units_reading(holders) | set(holders)
        scope = [*readers.roots, *readers]
        definitions.read([p for p in scope if p in leading or tree.sizes.get(p, 0) <= MAX_BYSTANDER_BYTES], readers)

        new: dict[str, list[Implied]] = defaultdict(list)
        unevaluated = []
        for path, include in computed:
            if not (units := readers[path]):
                continue
            try:
                values = definitions.values(include[1:], units)
            except TooComplex:
                values = []
            valued = BitMap().union(*(value.units for value in values if value.likely), BitMap())
            if not valued or (include[0] == ALWAYS and valued != units):
                unevaluated.append((path, include))
            for holder, implied in _edges(graph, path, include, values, units):
                if implied not in known[holder]:
                    known[holder].add(implied)
                    new[holder].append(implied)
        reached = {
            target for edges in new.values() for edge in edges for target in graph.targets(edge.origin, edge.include)
        }
        graph.imply(new)
        if not any(tree.sizes.get(target) for target in reached):
            everything = {holder: sorted(edges, key=repr) for holder, edges in known.items() if edges}
            return Expansions(everything, unevaluated, sorted(definitions.consulted))


def _edges(
    graph: Surroundings, path: str, include: str, values: list[Value], units: BitMap
) -> Iterator[tuple[str, Implied]]:
    """A value that all the file's units share is an edge from the file; any other, from each unit."""
    mark = CONDITIONAL if include[0] == ALWAYS else include[0]
    possible: dict[str, BitMap] = defaultdict(BitMap)
    likely: dict[str, BitMap] = defaultdict(BitMap)
    for value in values:
        targets = graph.targets(path, mark + value.header)
        # A header that names itself, as Linux's trace headers do, has been read already.
        if targets.isdisjoint(value.definers) and (value.likely or targets & graph.tree.files.keys()):
            possible[value.header] |= value.units
            if value.likely:
                likely[value.header] |= value.units
    once, twice = BitMap(), BitMap()
    for some in likely.values():
        twice |= once & some
        once |= some
    for header, some in possible.items():
        sole = likely[header] - twice
        for is_likely, part in ((True, sole), (False, some - sole)):
            holders = [path] if part == units else [graph.units[number] for number in part]
            for holder in holders:
                yield holder, Implied(path, mark + header, is_likely, include[1:])
