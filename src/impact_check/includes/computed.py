"""Gives each `#include MACRO` the values that the macro has in the files that its units read."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct
from pyroaring import BitMap

from impact_check.includes import lexer, macros
from impact_check.includes.macros import Macro
from impact_check.includes.parallel import map_files
from impact_check.includes.tree import SourceTree
from impact_check.model.graph import Readers

MAX_COMBINATIONS = 20_000  # of definitions, tried for one include
MAX_TOTAL_COMBINATIONS = 100_000

_DEFINED = re.compile(rb"define(?:[\s\\]|/\*.*?\*/)++(\w+)")
_FLAG = ""  # stands for the command line where a definition's file is asked for


class Value(Struct, frozen=True):
    header: str  # with its quotes or angles
    units: BitMap
    definers: frozenset[str]
    likely: bool  # no name was left undefined for a unit that defines it


class _Undecided(Exception):
    """Carries the name of a macro for which no definition is chosen yet."""


def _defined_names(contents: bytes) -> bytes:
    return b" ".join(_DEFINED.findall(lexer.as_utf8(contents)))


class Definitions:
    """The definitions of each macro, with the units that see each. A file is lexed when a name leads to it."""

    def __init__(self, tree: SourceTree, readers: Readers, flags: Mapping[str, BitMap]) -> None:
        self._tree, self._readers = tree, readers
        self._files: dict[bytes, list[str]] = defaultdict(list)
        self._indexed: set[str] = set()
        self._in_file: dict[str, list[str]] = {}
        self._choices: dict[str, list[tuple[Macro, BitMap, str]]] = {}
        self._flags: dict[str, list[tuple[Macro, BitMap, str]]] = defaultdict(list)
        self._budget = MAX_TOTAL_COMBINATIONS
        for definition, units in flags.items():
            if macro := macros.parse(definition):
                self._flags[macro.name].append((macro, units, _FLAG))
        self.consulted: set[str] = set()

    def read(self, paths: list[str], readers: Readers) -> None:
        tree, self._readers, self._choices = self._tree, readers, {}
        files = {path: tree.blobs[path] for path in paths if tree.blobs.get(path) and path not in self._indexed}
        self._indexed.update(files)
        scanner = tree.scanner
        for path, names in map_files(_defined_names, files, scanner.blobs, scanner.progress, "Macros").items():
            for name in set(names.split()):
                self._files[name].append(path)

    def values(self, operand: str, units: BitMap) -> list[Value]:
        """Tries each combination of definitions that some unit sees all of. Raises TooComplex."""
        values = []
        pending: list[tuple[dict[str, Macro | None], BitMap, frozenset[str], bool]]
        pending = [({}, units, frozenset(), True)]
        for _ in range(min(MAX_COMBINATIONS, self._budget)):
            self._budget -= 1
            chosen, units, definers, likely = pending.pop()
            try:
                if header := macros.header_name(operand, self._lookup(chosen)):
                    values.append(Value(header, units, definers, likely))
            except _Undecided as undecided:
                name, seeing = undecided.args[0], BitMap()
                for macro, readers, path in self._of(name):
                    if both := units & readers:
                        seeing |= both
                        pending.append(({**chosen, name: macro}, both, definers | {path}, likely))
                # A definition may be conditional, or come too late, so the name may also stand for itself.
                for some, sound in ((units - seeing, likely), (seeing, False)):
                    if some:
                        pending.append(({**chosen, name: None}, some, definers, sound))
            if not pending:
                return values
        raise macros.TooComplex

    def _lookup(self, chosen: dict[str, Macro | None]) -> Callable[[str], Macro | None]:
        def lookup(name: str) -> Macro | None:
            if name not in chosen and self._of(name):
                raise _Undecided(name)
            return chosen.get(name)

        return lookup

    def _of(self, name: str) -> list[tuple[Macro, BitMap, str]]:
        if name not in self._choices:
            self.consulted.add(name)
            self._choices[name] = self._flags.get(name, []) + [
                (macro, self._readers[path], path)
                for path in self._files.get(name.encode(errors="surrogateescape"), ())
                for macro in self._defined_in(path, name)
            ]
        return self._choices[name]

    def _defined_in(self, path: str, name: str) -> Iterator[Macro]:
        if path not in self._in_file:
            self._in_file[path] = lexer.definitions(self._tree.contents(path))
        for definition in dict.fromkeys(self._in_file[path]):
            if definition.startswith(name) and (macro := macros.parse(definition)) and macro.name == name:
                yield macro


def definitions_of(names: set[str], contents: bytes) -> list[str]:
    if names.isdisjoint(_defined_names(contents).decode().split()):
        return []
    return [text for text in lexer.definitions(contents) if re.split(r"\W", text, maxsplit=1)[0] in names]
