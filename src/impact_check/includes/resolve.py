"""From an include to the files that it names. Subclasses say what happens beyond the includer's folder."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from posixpath import normpath

from msgspec import Struct

from impact_check.includes.generated import declared_products
from impact_check.includes.lexer import NEXT, PROBE
from impact_check.includes.links import follow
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
    reading: Reading
    scopes: tuple[str, ...] = ()  # the folders whose files may find another candidate likely


_UNKNOWN = Name("", False, True, Reading(()))


class Resolver(ABC):
    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self._names: dict[str, Name] = {}
        self._hits: dict[tuple[str, ...], Reading] = {}
        self._link_names = {name_of(link) for links in tree.linked_folders.values() for link in links}
        self._ignore_case = tree.scanner.blobs.ignore_case

    @abstractmethod
    def _search(self, name: Name) -> None:
        """Fills in the name's reading."""

    @abstractmethod
    def _search_next(self, includer: str, name: Name) -> Reading: ...

    def _likely_in_scope(self, includer: str, name: Name) -> str | None:
        return name.reading.likely

    def possible(self, includer: str, include: str) -> Reading:
        name = self._name(include)
        if include[0] == NEXT and name.spelling:
            return self._search_next(includer, name)
        return (name.quoted and self._neighbour(folder_of(includer), name)) or name.reading

    def readings(self, include: str, includers: list[str]) -> Iterable[tuple[Reading, list[str]]]:
        """The files that hold one include, grouped by what it reads for them."""
        name = self._name(include)
        if not name.quoted and include[0] != NEXT:
            return [(name.reading, includers)]
        groups = defaultdict(list)
        for includer in includers:
            groups[self.possible(includer, include)].append(includer)
        return groups.items()

    def likely(self, includer: str, includes: Iterable[str]) -> list[str]:
        """The likely target of each include that has one. This is the inner loop of every price."""
        names, targets = self._names, []
        for include in includes:
            name = names.get(include) or self._name(include)
            if include[0] in (NEXT, PROBE):
                target = self.possible(includer, include).likely if include[0] == NEXT else None
            elif name.quoted and (neighbour := self._neighbour(folder_of(includer), name)):
                target = neighbour.likely
            elif name.scopes and includer.startswith(name.scopes):
                target = self._likely_in_scope(includer, name)
            else:
                target = name.reading.likely
            if target:
                targets.append(target)
        return targets

    def _name(self, include: str) -> Name:
        if name := self._names.get(include):
            return name
        if include[0] != " ":
            name = self._name(" " + include[1:])
        elif include[1] in '<"' and len(include) > 3:
            spelling = include[2:-1].replace("\\", "/")
            parts = spelling.split("/")
            plain = {"", ".", ".."}.isdisjoint(parts) and self._link_names.isdisjoint(parts) and ":" not in spelling
            name = Name(spelling, include[1] == '"', plain, _UNKNOWN.reading)
            self._search(name)
        else:
            name = _UNKNOWN
        self._names[include] = name
        return name

    def _neighbour(self, folder: str, name: Name) -> Reading | None:
        return self._hit(found, name) if (found := self._locate(folder, name)) else None

    def _locate(self, folder: str, name: Name) -> tuple[str, ...] | None:
        """The file that the name leads to from a folder, then the links to folders that it passes."""
        tree, passed = self.tree, list[str]()
        path = folder + name.spelling
        if not name.plain:
            start = name.spelling if name.spelling.startswith("/") or name.spelling[1:2] == ":" else path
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
            reading = self._hits[found] = Reading((*found, *inputs), SURE, found[0])
        return reading

    def _inputs(self, name: Name) -> list[str]:
        """The files from which a header of this name is generated."""
        inputs = self.tree.made_from.get(name_of(name.spelling).lower(), [])
        if len(inputs) > 1:
            folder = "/" + folder_of(tidy(name.spelling))
            return [path for path in inputs if ("/" + folder_of(path)).endswith(folder)] or inputs
        return inputs


def tidy(spelling: str) -> str:
    """With no `.`, `..` or doubled slash."""
    return normpath("/" + spelling).lstrip("/")


def external(name: Name) -> str:
    return f"<{name.spelling}>"
