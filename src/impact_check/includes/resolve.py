"""From an include to the files that it names. Subclasses say what happens beyond the includer's folder."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse
from operator import methodcaller
from posixpath import normpath

from msgspec import Struct

from impact_check.includes.generated import declared_products, is_template
from impact_check.includes.lexer import ALWAYS, NEXT, PROBE
from impact_check.includes.links import follow
from impact_check.includes.originals import original_of
from impact_check.includes.standard import STANDARD_HEADERS
from impact_check.includes.tree import SourceTree
from impact_check.model.paths import folder_of, name_of

SURE, DOUBTFUL, AMBIGUOUS = 0, 1, 2


class Reading(Struct, frozen=True, eq=False, gc=False):
    """Every file that an include could read. Includes that read the same share one of these."""

    targets: tuple[str, ...]
    doubt: int = SURE
    likely: str | None = None


class Name(Struct, gc=False):
    """An include's operand, and what it reads when the includer has no such neighbour."""

    spelling: str
    quoted: bool
    plain: bool  # it can be joined to a folder as text
    reading: Reading | None = None  # found when first needed
    scopes: tuple[str, ...] = ()  # the folders whose files may find another candidate likely
    in_scope: Callable[[str], str | None] | None = None  # which one, for an includer there


Groups = list[tuple[Reading, list[str]]]
_NOTHING = Name("", False, True, Reading(()))
_NOT_PLAIN = re.compile(r"(?:^|/)\.{0,2}(?:/|$)|:")


class Resolver(ABC):
    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self._names: dict[str, Name] = {}
        self._hits: dict[tuple[str, ...], Reading] = {}
        self._groups: dict[str, tuple[list[str], Groups]] = {}
        self._link_names = {name_of(link) for links in tree.links.to_folder.values() for link in links}
        self._ignore_case = tree.scanner.blobs.ignore_case

    @abstractmethod
    def _search(self, name: Name) -> Reading: ...

    @abstractmethod
    def _search_next(self, includer: str, name: Name) -> Reading: ...

    def learn_from(self, other: "Resolver") -> None:
        """Shares the answers of a resolver whose tree has the same paths."""
        self._names, self._hits, self._groups = other._names, other._hits, other._groups

    def possible(self, includer: str, include: str) -> Reading:
        name = self._names.get(include) or self.name(include)
        if include[0] == NEXT and name.spelling:
            return self._search_next(includer, name)
        if name.quoted and (found := self._locate(folder_of(includer), name)):
            return self._hits.get(found) or self._hit(found, name)
        if not name.reading:
            name.reading = self._search(name)
        return name.reading

    def readings(self, include: str, includers: list[str]) -> Groups:
        """The files that hold one include, grouped by what it reads for them."""
        if len(includers) == 1 or (include[1] != '"' and include[0] != NEXT):
            return [(self.possible(includers[0], include), includers)]
        if (known := self._groups.get(include)) and known[0] is includers:
            return known[1]
        groups: dict[Reading, list[str]] = defaultdict(list)
        folder = some = None
        for includer in includers:
            # Files come nearly in order, and those of one folder read the same.
            if (beside := includer.rpartition("/")[0]) != folder or some is None or include[0] == NEXT:
                folder, some = beside, groups[self.possible(includer, include)]
            some.append(includer)
        self._groups[include] = includers, (result := list(groups.items()))
        return result

    def likely(self, includer: str, includes: Iterable[str]) -> list[str]:
        """The likely target of each include that has one."""
        targets = []
        for include in includes:
            reading, name = self.possible(includer, include), self._names[include]
            scoped = name.in_scope and reading is name.reading and includer.startswith(name.scopes)
            target = name.in_scope(includer) if name.in_scope and scoped else reading.likely
            if target and include[0] != PROBE:
                targets.append(target)
        return targets

    def likely_by_target(self, include: str, includers: list[str]) -> Iterator[tuple[str, list[str]]]:
        """The same for all the files that hold one include."""
        for reading, some in self.readings(include, includers) if include[0] != PROBE else ():
            name = self._names[include]
            if name.in_scope and reading is name.reading:
                in_scope = methodcaller("startswith", name.scopes)
                for includer in filter(in_scope, some):
                    if target := name.in_scope(includer):
                        yield target, [includer]
                some = list(filterfalse(in_scope, some))
            if reading.likely and some:
                yield reading.likely, some

    def name(self, include: str) -> Name:
        if known := self._names.get(include):
            return known
        if include[0] != ALWAYS:
            name = self.name(ALWAYS + include[1:])
        elif include[1] in '<"' and len(include) > 3:
            spelling = include[2:-1].replace("\\", "/")
            linked = self._link_names and not self._link_names.isdisjoint(spelling.split("/"))
            name = Name(spelling, include[1] == '"', not linked and not _NOT_PLAIN.search(spelling))
        else:
            name = _NOTHING
        self._names[include] = name
        return name

    def _locate(self, folder: str, name: Name) -> tuple[str, ...] | None:
        """The file that the name leads to from a folder, then the links to folders that it passes."""
        tree, passed = self.tree, list[str]()
        path = folder + name.spelling
        if not name.plain or folder.endswith("../"):  # A folder above the checkout may lead back into it.
            start = name.spelling if is_absolute(name) else path
            path, passed = follow(start, tree.snapshot.links, tree.scanner.blobs.root, last=False) or ("", [])
        if path in tree.files:
            return (path, *passed)
        if self._ignore_case:
            for other in tree.by_name.get(name_of(path).lower(), ()):
                if other.lower() == path.lower():
                    return (other, *passed)
        return None

    def _hit(self, found: tuple[str, ...], name: Name) -> Reading:
        """A file that was found for certain. If the build made it, its inputs are read as well."""
        if not (reading := self._hits.get(found)):
            inputs = self._inputs(name)
            if inputs and found[0] in self.tree.snapshot.files:
                inputs = [path for path in inputs if any(declared_products(path, self.tree.layout))]
            likely = original_of(self.tree, found[0]) or found[0]
            reading = self._hits[found] = Reading((*dict.fromkeys([*found, *inputs, likely]),), SURE, likely)
        return reading

    def _template(self, name: Name) -> str | None:
        """The one template of a header. It is nearly that header, so it can be priced in its place."""
        templates = list(filter(is_template, self._inputs(name)))
        return templates[0] if len(templates) == 1 and name.spelling not in STANDARD_HEADERS else None

    def _inputs(self, name: Name) -> list[str]:
        """The files from which a header of this name is generated."""
        inputs = self.tree.made_from.get(name.spelling.rpartition("/")[2].lower(), [])
        if len(inputs) > 1:
            folder = "/" + folder_of(tidy(name.spelling))
            return [path for path in inputs if ("/" + folder_of(path)).endswith(folder)] or inputs
        return inputs


def tidy(spelling: str) -> str:
    """With no `.`, `..` or doubled slash."""
    return normpath("/" + spelling).lstrip("/")


def external(name: Name) -> str:
    return f"<{name.spelling}>"


def is_absolute(name: Name) -> bool:
    return not name.plain and (name.spelling.startswith("/") or name.spelling[1:2] == ":")
