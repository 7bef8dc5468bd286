"""Finds the definitions of macros in a tree's files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pyroaring import BitMap

from impact_check.graph.tree import Tree
from impact_check.libraries.table import family_of
from impact_check.model.paths import is_external
from impact_check.resolve.generated import is_template
from impact_check.resolve.resolution import SURE, Resolver, library_name
from impact_check.scan import facts, scanner
from impact_check.scan.facts import Definition, Directive, Include


class Setting(NamedTuple):
    """A definition that an include brings."""

    include: Include
    holds_for: BitMap | None
    header: str
    definition: Definition


def library_readers(readers: Mapping[str, BitMap]) -> dict[str, BitMap]:
    """The readers of each family of library headers. A standard header that the table lacks is of C's family."""
    families: dict[str, BitMap] = defaultdict(BitMap)
    for node in filter(is_external, readers):
        if name := library_name(node[1:-1]):
            families[family_of(name) or family_of("stdio.h") or ""] |= readers[node]
    return families


class Definitions:
    """The definitions of each macro in some files. A file is lexed for them only once a name leads to it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: set[str] = set()
        self._found: dict[str, list[tuple[str, Definition]]] = {}
        # Nearly every name has one definer, and a list for each would take most of the time.
        self._first: dict[str, str] = {}
        self._others: dict[str, list[str]] = defaultdict(list)

    def add(self, nodes: Iterable[str]) -> None:
        new = sorted(node for node in nodes if node not in self._files and node[0] not in "<\0")
        self._files.update(new)
        for path, names in self._tree.facts(scanner.macro_names, new).items():
            defined = dict.fromkeys(names.split(), path)
            for name in self._found.keys() & defined.keys():
                del self._found[name]
            for name in self._first.keys() & defined.keys():
                self._others[name].append(defined.pop(name))
            self._first.update(defined)

    def definers(self, name: str) -> list[str]:
        """At least the files that define or undefine a macro."""
        return [self._first[name], *self._others.get(name, ())] if name in self._first else []

    def __call__(self, name: str) -> list[tuple[str, Definition]]:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def _find(self, name: str) -> list[tuple[str, Definition]]:
        records = self._tree.facts(scanner.definitions, self.definers(name)) if name in self._first else {}
        found = ((path, one) for path in sorted(records) for one in facts.definitions_in(records[path], name))
        # In a template, #undef only marks the place where the build writes a definition.
        return [(path, one) for path, one in found if one.text or not is_template(path)]


class Settings:
    """The definitions that a file gets from configuration headers, as `config.h` gives them.

    Such a header includes nothing, so it cannot be half read: once it is included, its definitions have been made.
    """

    def __init__(self, tree: Tree, resolver: Resolver) -> None:
        self._tree, self._resolver = tree, resolver
        self._before: dict[tuple[str, Include], list[Setting]] = {}
        self._names: dict[str, frozenset[str]] = {}
        self.consulted: set[str] = set()

    def before(self, path: str, include: Include) -> list[Setting]:
        """The unconditional definitions of the macros in an include's condition that earlier includes bring."""
        if (path, include) not in self._before:
            self._find_in(path)
        return self._before.get((path, include), [])

    def _find_in(self, path: str) -> None:
        includes = list(map(facts.include_at, self._tree.lines(path)))
        headers: list[tuple[Include, str, BitMap | None]] = []
        last = max((position for position, include in enumerate(includes) if include.condition), default=0)
        for position, include in enumerate(includes[: last + 1]):
            if include.condition and (path, include) not in self._before:
                tested = facts.names_in(include.condition)
                self.consulted |= tested
                self._before[path, include] = [
                    Setting(earlier, holds_for, header, definition)
                    for earlier, header, holds_for in headers
                    for name in sorted(tested & self._defined_in(header))
                    for definition in self._unconditional(header, name)
                ]
            if include.directive is Directive.INCLUDE and position < last:
                sure = (one for one in self._resolver.resolve(path, include).choices if one.doubt == SURE)
                headers += [(include, one.targets[0], one.holds_for) for one in sure if one.targets[0][0] != "<"]

    def _defined_in(self, header: str) -> frozenset[str]:
        if header not in self._names:
            names = {} if self._tree.lines(header) else self._tree.facts(scanner.macro_names, [header])
            self._names[header] = frozenset(names.get(header, "").split())
        return self._names[header]

    def _unconditional(self, header: str, name: str) -> list[Definition]:
        definitions = facts.definitions_in(self._tree.facts(scanner.definitions, [header])[header], name)
        return [one for one in definitions[-1:] if one.text and not one.condition]
