"""Keeps a solution with the inputs that it was worked out from, as ccache keeps an object.

When some inputs differ, only the compilations that read those are solved again.
"""

import os
import zlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from msgspec import Struct, structs
from pyroaring import BitMap

from impact_check.cache import Cache
from impact_check.graph.index import files_by_line
from impact_check.graph.solve import Grounds, Line, Problem, Solution, solve
from impact_check.graph.tree import Tree
from impact_check.model.paths import is_external, is_internal, name_of
from impact_check.resolve.search import Searcher
from impact_check.resolve.standard import STANDARD_HEADERS
from impact_check.scan import facts, scanner

SLOTS = ("head", "base")  # Today's head is tomorrow's base, so it is tried first.
_MOST = 0.9  # With more of the compilations stale, solving the rest too is quicker than merging.
_FEW_FILES = 100  # Lexing so many is quicker than loading the names of every file's macros.


class Inputs(Struct, frozen=True):
    blobs: dict[str, str] = {}  # of each file that was read
    includes: dict[str, int] = {}  # a checksum of its includes
    definitions: dict[str, dict[str, str]] = {}  # and its definitions of each macro, if any; "" has its guard
    macros: frozenset[str] = frozenset()  # all that were looked up
    names: dict[str, int] = {}  # each name that a file's include asks for, and a checksum of the files that bear it
    other_names: dict[str, int] = {}  # the same for names that flags, macros and system headers ask for
    probes: dict[str, bool] = {}  # places outside the repository, and whether a file was there


class Solved(Struct, frozen=True):
    key: str  # stands for the compilations and their numbers
    among: BitMap
    solution: Solution
    inputs: Inputs


class _Stored(Struct, frozen=True):
    bitmaps: list[bytes]  # The first is `among`, and the tables refer to them by position.
    tables: list[dict[Any, int]]
    inputs: Inputs


def solved(problem: Problem, key: str, like: Solved | None, slot: str | None) -> Solved:
    """The solution, made from the nearest known one: `like`, or a cached one. `slot` is where to keep it."""
    cache, everyone = problem.tree.scanner.cache, problem.numbering.all
    nearest, stale = Solved(key, BitMap(), Solution(), Inputs()), everyone
    for known in _known(cache, key, like):
        if len(differing := _stale(known, problem)) < len(stale) or not nearest.among:
            nearest, stale = known, differing
        if not stale:
            break
    if not stale and nearest.among == everyone:
        return nearest
    if len(stale) > _MOST * len(everyone):
        stale = everyone
    solution, grounds = solve(problem, stale)
    inputs = _inputs(problem, solution, grounds)
    if kept := everyone - stale:
        solution = _merged(nearest.solution, kept, solution)
        inputs = _merged_inputs(nearest.inputs, inputs, solution.readers.keys(), problem.tree)
    result = Solved(key, everyone, solution, inputs)
    if slot:
        cache.put(f"macros-{key}-{slot}", _stored(result))
    return result


def _known(cache: Cache, key: str, like: Solved | None) -> Iterator[Solved]:
    if like and like.key == key:
        yield like
    for slot in SLOTS:
        if stored := cache.get(f"macros-{key}-{slot}", _Stored):
            bitmaps = list(map(BitMap.deserialize, stored.bitmaps))
            tables = (
                dict(zip(table, map(bitmaps.__getitem__, table.values()), strict=True)) for table in stored.tables
            )
            yield Solved(key, bitmaps[0], Solution(*tables), stored.inputs)


def _stored(result: Solved) -> _Stored:
    positions = {result.among.serialize(): 0}
    tables = [
        {key: positions.setdefault(some.serialize(), len(positions)) for key, some in table.items()}
        for table in structs.astuple(result.solution)
    ]
    return _Stored(list(positions), tables, result.inputs)


def _stale(known: Solved, problem: Problem) -> BitMap:
    """The compilations that the known solution does not answer for."""
    tree, inputs, everyone = problem.tree, known.inputs, problem.numbering.all
    if _bearers(tree, inputs.other_names) != inputs.other_names:
        return everyone
    if any(os.path.isfile(place) != was_file for place, was_file in inputs.probes.items()):
        return everyone
    edited = [path for path, blob in inputs.blobs.items() if tree.blob(tree.holder(path)) != blob]
    includes, definitions = _includes(tree, edited), _definitions(tree, edited, inputs.macros)
    changed = {
        path
        for path in edited
        if not tree.blob(path)
        or includes[path] != inputs.includes[path]
        or definitions.get(path) != inputs.definitions.get(path)
    }
    if names := {name for name, _ in _bearers(tree, inputs.names).items() - inputs.names.items()}:
        for line, paths in files_by_line(tree.records(inputs.blobs)).items():
            changed.update(paths if facts.name_in(line) in names else ())
    return (everyone - known.among).union(BitMap(), *(known.solution.readers[path] for path in changed)) & everyone


def _inputs(problem: Problem, solution: Solution, grounds: Grounds) -> Inputs:
    tree, resolver = problem.tree, problem.resolver
    files = [node for node in solution.readers if not (is_internal(node) or is_external(node))]
    lines = {line for record in tree.records(files).values() for line in facts.lines_in(record)}
    others = set(grounds.sought)
    others.update(extra.include.name for extras in problem.extras.values() for extra in extras)
    if isinstance(resolver, Searcher):
        others.update(map(name_of, STANDARD_HEADERS))
    return Inputs(
        {path: tree.blob(tree.holder(path)) for path in files},
        _includes(tree, files),
        _definitions(tree, grounds.definers, frozenset(grounds.macros)),
        frozenset(grounds.macros),
        _bearers(tree, set(map(facts.name_in, lines))),
        _bearers(tree, others),
        dict(resolver.probes) if isinstance(resolver, Searcher) else {},
    )


def _includes(tree: Tree, paths: Iterable[str]) -> dict[str, int]:
    return {path: _checksum(facts.lines_in(record)) for path, record in tree.records(paths).items()}


def _definitions(tree: Tree, paths: Collection[str], macros: frozenset[str]) -> dict[str, dict[str, str]]:
    """For each of the files that defines any of the macros, those definitions."""
    if len(paths) > _FEW_FILES and macros:
        names = tree.facts(scanner.macro_names, paths)
        paths = [path for path in names if not macros.isdisjoint(names[path].split())]
    return {
        path: {"": facts.guard_in(record)} | {name: facts.text_of_definitions(record, name) for name in defined}
        for path, record in tree.facts(scanner.definitions, paths if macros else ()).items()
        if (defined := macros & facts.defined_in(record))
    }


def _bearers(tree: Tree, names: Iterable[str]) -> dict[str, int]:
    by_name, made_from = tree.listing.by_name, tree.listing.made_from
    return {name: _checksum(sorted([*by_name.get(name, ()), *made_from.get(name, ())])) for name in names}


def _checksum(lines: list[str]) -> int:
    return zlib.crc32("\n".join(lines).encode(errors="surrogateescape"))


def _merged(old: Solution, kept: BitMap, new: Solution) -> Solution:
    """The old solution for the kept compilations, and the new one for the rest."""

    def narrowed[K](table: dict[K, BitMap]) -> dict[K, BitMap]:
        return {key: part for key, some in table.items() if (part := some & kept)}

    readers = narrowed(old.readers)

    def narrowed_lines(table: dict[Line, BitMap]) -> dict[Line, BitMap]:
        """A line stays while its file is read. An empty entry differs from a line that the file does not have."""
        return {line: some & kept for line, some in table.items() if line[0] in readers}

    return Solution(
        _united(readers, new.readers),
        _united(narrowed_lines(old.never), new.never),
        _united(narrowed_lines(old.always), new.always),
        _united(narrowed(old.values), new.values),
        _united(narrowed(old.lacking), new.lacking),
    )


def _united[K](first: dict[K, BitMap], second: dict[K, BitMap]) -> dict[K, BitMap]:
    return first | {key: first[key] | some if key in first else some for key, some in second.items()}


def _merged_inputs(old: Inputs, new: Inputs, files: Collection[str], tree: Tree) -> Inputs:
    """Whatever differed from the old inputs was read by no compilation that is kept."""
    blobs = {path: blob for path, blob in old.blobs.items() if path in files} | new.blobs
    macros = old.macros | new.macros
    only_old = {path: old.definitions[path] for path in old.definitions.keys() & blobs.keys() - new.blobs.keys()}
    return Inputs(
        blobs,
        {path: new.includes[path] if path in new.includes else old.includes[path] for path in blobs},
        only_old | _definitions(tree, new.blobs.keys(), macros),
        macros,
        _bearers(tree, old.names) | new.names,
        _bearers(tree, old.other_names) | new.other_names,
        old.probes | new.probes,
    )
