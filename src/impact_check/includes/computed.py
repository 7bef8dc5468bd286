"""Gives each `#include MACRO` the values that the macro has in the files that its units read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from msgspec import Struct
from pyroaring import BitMap, FrozenBitMap

from impact_check.includes import lexer, macros
from impact_check.includes.macros import Macro
from impact_check.includes.tree import SourceTree
from impact_check.model.graph import Readers

MAX_COMBINATIONS = 20_000  # of definitions, tried for one include
MAX_TOTAL_COMBINATIONS = 100_000


class Value(Struct, frozen=True):
    header: str  # with its quotes or angles
    roots: BitMap
    definers: frozenset[str]
    likely: bool  # no name was left undefined for a root that defines it


class _Choice(Struct):
    """One definition of a macro, with the roots that see it and the files that give it."""

    macro: Macro
    roots: BitMap
    files: set[str]


class _Undecided(Exception):
    """Carries the name of a macro for which no definition is chosen yet."""


class Definitions:
    """The definitions of each macro. A file is lexed for them only once a name leads to it."""

    def __init__(self, tree: SourceTree, flags: Mapping[str, BitMap]) -> None:
        self._tree, self._readers = tree, Readers({})
        self._definers: dict[str, list[str]] = defaultdict(list)
        self._in_file: dict[str, list[str]] = {}
        self._choices: dict[str, list[_Choice]] = {}
        self._flags: dict[str, list[tuple[Macro, BitMap]]] = defaultdict(list)
        self._values: dict[tuple[str, FrozenBitMap], list[Value]] = {}
        self._budget = MAX_TOTAL_COMBINATIONS
        for definition, roots in flags.items():
            if macro := macros.parse(definition):
                self._flags[macro.name].append((macro, roots))
        self.files: set[str] = set()  # all that were searched
        self.consulted: set[str] = set()

    def read(self, readers: Readers) -> None:
        tree = self._tree
        self._readers, self._choices, self._values = readers, {}, {}
        unread = (readers.keys() | readers.roots.keys()) - self.files
        self.files |= unread
        found = tree.scanner.macro_names(tree.blobs(sorted(unread)))
        for path in sorted(unread):
            for name in found.get(tree.links.contents.get(path) or path, "").split():
                self._definers[name].append(path)

    def values(self, operand: str, roots: FrozenBitMap) -> list[Value]:
        """None at all if there are too many to find."""
        if (operand, roots) not in self._values:
            try:
                self._values[operand, roots] = self._try_all(operand, BitMap(roots))
            except macros.TooComplex:
                self._values[operand, roots] = []
        return self._values[operand, roots]

    def _try_all(self, operand: str, roots: BitMap) -> list[Value]:
        """Each combination of definitions that some root sees all of."""
        values = []
        pending: list[tuple[dict[str, _Choice | None], BitMap, bool]] = [({}, roots, True)]
        for _ in range(min(MAX_COMBINATIONS, self._budget)):
            self._budget -= 1
            chosen, roots, likely = pending.pop()
            try:
                if header := macros.header_name(operand, partial(self._lookup, chosen, roots)):
                    definers = frozenset().union(*(choice.files for choice in chosen.values() if choice))
                    values.append(Value(header, roots, definers, likely))
            except _Undecided as undecided:
                name = undecided.args[0]
                seen = [choice for choice in self._of(name) if choice.roots.intersect(roots)]
                pending += [({**chosen, name: choice}, roots & choice.roots, likely) for choice in seen]
                if unseeing := roots.difference(*(choice.roots for choice in seen)):
                    pending.append(({**chosen, name: None}, unseeing, likely))
                # A definition may be conditional, or come too late, so a word may also stand for itself.
                if likely and not name.isupper() and seen[0].macro.parameters is None:
                    pending.append(({**chosen, name: None}, roots - unseeing, False))
            if not pending:
                return values
        raise macros.TooComplex

    def _lookup(self, chosen: dict[str, _Choice | None], roots: BitMap, name: str) -> Macro | None:
        if name not in chosen:
            seen = [choice for choice in self._of(name) if choice.roots.intersect(roots)]
            if not seen:
                return None
            if len(seen) > 1 or not roots <= seen[0].roots or not (seen[0].macro.parameters or name.isupper()):
                raise _Undecided(name)
            chosen[name] = seen[0]
        return choice.macro if (choice := chosen[name]) else None

    def _of(self, name: str) -> list[_Choice]:
        if name not in self._choices:
            self.consulted.add(name)
            choices = {macro: _Choice(macro, roots, set()) for macro, roots in self._flags.get(name, ())}
            for path in dict.fromkeys(self._definers.get(name, ())):
                for macro in self._defined_in(path, name):
                    choice = choices.setdefault(macro, _Choice(macro, BitMap(), set()))
                    choice.roots = choice.roots | self._readers[path]
                    choice.files.add(path)
            self._choices[name] = list(choices.values())
        return self._choices[name]

    def _defined_in(self, path: str, name: str) -> Iterator[Macro]:
        if path not in self._in_file:
            self._in_file[path] = lexer.definitions(self._tree.contents(path))
        for definition in self._in_file[path]:
            if definition.startswith(name) and (macro := macros.parse(definition)) and macro.name == name:
                yield macro


def definitions_in(tree: SourceTree, paths: Iterable[str], names: frozenset[str]) -> set[tuple[str, str]]:
    """Each definition of one of the macros in one of the files, after the file that holds it."""
    return {
        (path, text)
        for path, contents in tree.scanner.blobs.read(tree.blobs(paths))
        if not names.isdisjoint(lexer.macro_names(contents).split())
        for text in lexer.definitions(contents)
        if re.split(r"\W", text, maxsplit=1)[0] in names
    }
