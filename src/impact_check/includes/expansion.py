"""Turns the values of computed includes into edges, until no new file comes into reach.

Each include is evaluated for the units that read it, with the definitions in the files that they may read.
In a tree like Linux that would mean searching every header, so each of the two steps has a bound.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from msgspec import Struct
from pyroaring import BitMap, FrozenBitMap

from impact_check.includes.computed import Definitions, Value
from impact_check.includes.lexer import ALWAYS, CONDITIONAL
from impact_check.includes.tree import COMPUTED, SourceTree
from impact_check.includes.upward import Incoming
from impact_check.includes.view import Implied, View
from impact_check.includes.views import Views
from impact_check.model.graph import Readers

# With more files than this above an include, it is evaluated for its direct includers instead of its units.
# With more than this in reach, definitions are taken from the likely reading instead of the possible one.
MAX_FILES = 4_000


class Expansions(Struct, frozen=True):
    implied: dict[str, list[Implied]] = {}
    unevaluated: list[tuple[str, str]] = []  # file, include
    consulted: list[str] = []  # the macros whose definitions decided all this


def computed_includes(tree: SourceTree) -> list[tuple[str, str]]:
    includes = [include for include in tree.spellings.get(COMPUTED, ()) if not include.startswith("__FILE__", 1)]
    return sorted({(path, include) for include in includes for path in tree.users.get(include, ())})


def expand(views: Views) -> Expansions:
    """Adds the edges to the views, and returns them."""
    tree, (roots, leading) = views.tree, _roots(views)
    numbers = {root: number for number, root in enumerate(roots)}
    definitions = Definitions(tree, _flags(views, numbers))
    known: dict[str, set[Implied]] = defaultdict(set)
    lacking: dict[tuple[str, str], BitMap] = defaultdict(BitMap)
    valued: set[tuple[str, str]] = set()
    pending, first_round = BitMap(numbers.values()), True
    wide = {
        view for view, some in views.split(numbers, every_search=True) if len(view.closure(some, MAX_FILES)) > MAX_FILES
    }
    while pending:
        readers = _readers(views, {roots[number]: number for number in pending}, leading, wide)
        definitions.read(readers)
        again, new = BitMap(), defaultdict[str, list[Implied]](list)
        for path, include in computed_includes(tree):
            if not (some := readers[path]):
                continue
            values = definitions.values(include[1:], FrozenBitMap(some))
            having = BitMap.union(BitMap(), *(value.roots for value in values if value.likely))
            lacking[path, include] = (lacking[path, include] - pending) | (some - having)
            valued.update([(path, include)] if having else [])
            for implied, part, targets in _edges(views, readers, path, include, values):
                # A value that all the file's readers share is an edge from the file; any other, from each root.
                for holder in [path] if first_round and part == some else map(roots.__getitem__, part):
                    if implied not in known[holder] and implied not in known[path]:
                        known[holder].add(implied)
                        new[holder].append(implied)
                        again.update(*(part - readers[target] for target in targets), [])
        views.imply(new)
        pending, first_round = again, False
    return Expansions(
        {holder: sorted(edges) for holder, edges in known.items() if edges},
        # A conditional include is usually skipped by the units that give its macro no value.
        sorted(
            key for key, some in lacking.items() if some and (key[1][0] == ALWAYS or not (views.build or key in valued))
        ),
        sorted(definitions.consulted),
    )


def _roots(views: Views) -> tuple[list[str], set[str]]:
    """The files to evaluate for, and those on the way from them to a computed include."""
    edges, units = Incoming(views.guessing, None), set(views.units)
    limit = None if views.build else MAX_FILES
    holders = {path for path, _ in computed_includes(views.tree)}
    roots, leading = set[str](), set(holders)
    for some in [holders] if limit is None or len(edges.above(holders, limit)) <= limit else [{h} for h in holders]:
        above = edges.above(some, limit)
        if limit is None or len(above) <= limit:
            roots |= units & above
            leading |= above
        else:
            roots.update(units & some, *map(edges.files_including, some))
            leading |= roots
    return sorted(roots), leading


def _flags(views: Views, numbers: Mapping[str, int]) -> dict[str, BitMap]:
    flags: dict[str, BitMap] = defaultdict(BitMap)
    for compilation in views.build.compilations if views.build else ():
        for definition in compilation.defines if compilation.unit in numbers else ():
            flags[definition].add(numbers[compilation.unit])
    return flags


def _readers(views: Views, roots: Mapping[str, int], leading: set[str], wide: set[View]) -> Readers:
    readers = Readers(roots)
    for view, some in views.split(roots, every_search=True):
        readers.absorb(view.reach(some, partial(_narrowly, view, leading) if view in wide else view.possible).readers)
    return readers


def _narrowly(view: View, leading: set[str], path: str) -> list[str]:
    """The likely reading, with whatever else it takes to miss no computed include."""
    if path in view.implied:
        return view.possible(path)
    return [*view.likely(path), *leading.intersection(view.possible(path))] if path in leading else view.likely(path)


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
