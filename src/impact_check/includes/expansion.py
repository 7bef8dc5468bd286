"""Turns the values of computed includes into edges, until no new file comes into reach."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, partial

from msgspec import Struct, structs
from pyroaring import BitMap, FrozenBitMap

from impact_check.includes.computed import Definitions, Value
from impact_check.includes.lexer import ALWAYS, CONDITIONAL
from impact_check.includes.scope import Scope, computed_includes
from impact_check.includes.tree import named_by
from impact_check.includes.view import Implied
from impact_check.includes.views import Views
from impact_check.model.graph import Readers


class Expansions(Struct, frozen=True):
    implied: dict[str, list[Implied]] = {}
    unevaluated: list[tuple[str, str]] = []  # file, include
    # All this holds for any graph with the same scope, in which the rest is unchanged:
    scope: str = ""
    files: frozenset[str] = frozenset()  # the includes of these files,
    macros: frozenset[str] = frozenset()  # their definitions of these macros,
    names: frozenset[str] = frozenset()  # and which files bear these names.


def expand(views: Views) -> Expansions:
    """Adds the edges to the views, and returns them."""
    tree, scope = views.tree, Scope(views)
    roots, definitions = scope.roots, Definitions(tree, _flags(views, scope.numbers))
    sought = {edge.include for edges in views.implied.values() for edge in edges}
    known: dict[str, set[Implied]] = defaultdict(set)
    lacking: dict[tuple[str, str], BitMap] = defaultdict(BitMap)
    valued: set[tuple[str, str]] = set()
    pending, first_round = BitMap(range(len(roots))), True
    while pending:
        numbers = {roots[number]: number for number in pending}
        readers = scope.readers(numbers)
        likely_reach = cache(partial(views.reach, numbers))  # Only edges from roots need it.
        definitions.read(readers)
        again, new = BitMap(), defaultdict[str, list[Implied]](list)
        for path, include in computed_includes(tree):
            if not (some := readers[path]):
                continue
            values = definitions.values(include[1:], FrozenBitMap(some))
            sought.update(ALWAYS + value.header for value in values)
            having = BitMap.union(BitMap(), *(value.roots for value in values if value.likely))
            lacking[path, include] = (lacking[path, include] - pending) | (some - having)
            valued.update([(path, include)] if having else [])
            for implied, part, targets in _edges(views, readers, path, include, values):
                # A value that all the file's readers share is an edge from the file; any other, from each root.
                if first_round and part == some:
                    placed = [(path, implied)]
                else:
                    sure, doubtful = likely_reach().readers[path], structs.replace(implied, likely=False)
                    placed = [(roots[number], implied if number in sure else doubtful) for number in part]
                for holder, edge in placed:
                    if edge not in known[holder] and implied not in known[path]:
                        known[holder].add(edge)
                        new[holder].append(edge)
                        again.update(*(part - readers[target] for target in targets), [])
        views.imply(new)
        pending, first_round = again, False
    return Expansions(
        {holder: sorted(edges) for holder, edges in known.items() if edges},
        # A conditional include is usually skipped by the units that give its macro no value.
        sorted(
            key for key, some in lacking.items() if some and (key[1][0] == ALWAYS or not (views.build or key in valued))
        ),
        scope.identity,
        frozenset(definitions.files),
        frozenset(definitions.consulted),
        frozenset(map(named_by, sought)),
    )


def _flags(views: Views, numbers: Mapping[str, int]) -> dict[str, BitMap]:
    flags: dict[str, BitMap] = defaultdict(BitMap)
    for compilation in views.build.compilations if views.build else ():
        for definition in compilation.defines if compilation.unit in numbers else ():
            flags[definition].add(numbers[compilation.unit])
    return flags


def _edges(
    views: Views, readers: Readers, path: str, include: str, values: list[Value]
) -> Iterator[tuple[Implied, BitMap, set[str]]]:
    """Each header that the include names, the roots for which it does, and the files that it may be."""
    mark = CONDITIONAL if include[0] == ALWAYS else include[0]
    possible: dict[str, BitMap] = defaultdict(BitMap)
    likely: dict[str, BitMap] = defaultdict(BitMap)
    files: dict[str, set[str]] = {}
    for value in values:
        if value.header not in files:
            readings = (view.resolver.possible(path, mark + value.header) for view in views.seeing(path))
            files[value.header] = views.tree.files.keys() & {t for reading in readings for t in reading.targets}
        # A header that names itself, as Linux's trace headers do, has been read already.
        roots = value.roots.difference(*(readers[file] for file in files[value.header] & value.definers), BitMap())
        if files[value.header] or (value.likely and value.header.startswith("<")):
            possible[value.header] |= roots
            if value.likely:
                likely[value.header] |= roots
    once, twice = BitMap(), BitMap()
    for some in likely.values():
        twice |= once & some
        once |= some
    for header, some in possible.items():
        sole = likely[header] - twice
        for is_likely, part in ((True, sole), (False, some - sole)):
            if part:
                yield Implied(path, mark + header, is_likely, include[1:]), part, files[header]
