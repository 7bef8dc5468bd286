"""A snapshot's files with their includes, still unresolved, indexed by base name.

One tree is made from another by the paths that differ, so the second side costs only the diff. Lists in
the indexes are shared between trees, and never altered.
"""

import copy
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, filterfalse
from typing import Self

from impact_check.includes import generated
from impact_check.includes.links import Links, index_links
from impact_check.includes.scanner import Scanner
from impact_check.model.change import Snapshot
from impact_check.model.paths import is_header, nothing
from impact_check.model.sources import Layout

Index = dict[str, list[str]]
COMPUTED = ""  # the name under which includes through a macro are indexed


def named_by(include: str) -> str:
    """The lower-case base name that an include asks for."""
    if include[1] not in '<"':
        return COMPUTED
    return include[2:-1].replace("\\", "/").rpartition("/")[2].lower() or "/"


def _patched(index: Index, removed: Mapping[str, Collection[str]], added: Index) -> Index:
    if not index:
        return dict(added)
    patched = index.copy() if removed or added else index
    for key in removed.keys() | added.keys():
        gone = set(removed.get(key, ()))
        if values := [*filterfalse(gone.__contains__, patched.pop(key, ())), *added.get(key, ())]:
            patched[key] = values
    return patched


def _by_name(paths: Iterable[str]) -> Index:
    index = defaultdict(list)
    for path in paths:
        index[path.rpartition("/")[2].lower()].append(path)
    return index


def _by_include(records: Mapping[str, str]) -> Index:
    index = defaultdict(list)
    for path, record in records.items():
        for include in record.split("\n")[1:]:
            index[include].append(path)
    return index


class SourceTree:
    def __init__(self, scanner: Scanner, layout: Layout, built: Collection[str]) -> None:
        """An empty tree. `built` are the units that a compile database lists."""
        self.scanner, self.layout, self._built = scanner, layout, built
        self.snapshot = Snapshot({})
        self.links = Links({}, {}, {})
        self.files: dict[str, str] = {}  # with their blob ids; an untracked one gets its id when it is scanned
        self.sources: list[str] = []  # the tracked files that the policy calls units
        self.records: dict[str, str] = {}  # of the scanned files
        self.by_name: Index = {}  # name: files
        self.made_from: Index = {}  # name: the files that such a header is generated from
        self.users: Index = {}  # include: files
        self.spellings: Index = {}  # name: includes

    def updated(self, snapshot: Snapshot, touched: Iterable[str] | None = None) -> Self:
        """The tree of a snapshot that differs from this one's only in the touched paths."""
        tree = copy.copy(self)
        tree.snapshot, tree.files, tree.records = snapshot, snapshot.files, self.records.copy()
        if untracked := snapshot.fresh | snapshot.ambient:
            known = {path: self.files[path] for path in self.snapshot.ambient & snapshot.ambient}
            tree.files = dict.fromkeys(untracked, "") | known | snapshot.files
        tree.links = index_links(snapshot.links, tree.files, self.scanner.blobs.root)

        removed: list[str] = []
        forgotten: dict[str, str] = {}
        present = added = list(tree.files)
        if touched is not None:
            stale = {*touched, *self._relinked(tree, touched)}
            present, removed = (
                sorted(tree.files.keys() & stale),
                sorted(p for p in self.files.keys() & stale if p not in tree.files),
            )
            added = [path for path in present if path not in self.files]
            forgotten = {path: tree.records.pop(path) for path in self.records.keys() & stale}
        tree.by_name = _patched(self.by_name, _by_name(removed), _by_name(added))
        tree.made_from = _patched(self.made_from, self._by_product(removed), self._by_product(added))

        own = list(filterfalse(untracked.__contains__, present)) if untracked else present
        if self.layout.is_excluded is not nothing:
            own = list(filterfalse(self.layout.is_excluded, own))
        sources = list(filter(self.layout.is_unit, own))
        if touched is None or added or removed or snapshot.fresh != self.snapshot.fresh:
            tree.sources = sorted([*filterfalse({*removed, *present}.__contains__, self.sources), *sources])
        named = filter(self._is_wanted, present) if self.records else tree.files.keys() & self._built
        tree._scan([*sources, *filter(is_header, own), *named], forgotten)
        return tree

    def require(self, includes: Iterable[str]) -> None:
        """Scans what includes that stand in no file may name: forced ones, and the values of macros."""
        self.scan_named({named_by(include) for include in includes})

    def scan_named(self, names: Collection[str]) -> None:
        self.scan(self._namesakes(names))

    def scan(self, paths: list[str]) -> None:
        self._scan(paths, {})

    def includes(self, path: str) -> list[str]:
        return self.records.get(path, "").split("\n")[1:]

    def sizes(self, paths: Iterable[str]) -> list[int]:
        records, ambient = self.records, self.snapshot.ambient
        return [0 if path in ambient else int(records.get(path, "0").partition("\n")[0]) for path in paths]

    def names(self, paths: Collection[str]) -> set[str]:
        """The names under which an include could reach any of the files."""
        names = {path.rpartition("/")[2].lower() for path in paths}
        names.update([name[:-1].removeprefix("<") for name in names if name.endswith(">")])  # external headers
        return names.union(self._by_product(paths)) if self.made_from else names

    def blobs(self, paths: Iterable[str]) -> dict[str, str]:
        """The files that hold the text of those paths that are scanned, with their ids."""
        holders = (self.links.contents.get(path, path) for path in paths if path in self.records)
        return {path: self.files[path] for path in holders if path}

    def contents(self, path: str) -> bytes:
        return b"".join(contents for _, contents in self.scanner.blobs.read(self.blobs([path])))

    def _relinked(self, tree: Self, touched: Iterable[str]) -> list[str]:
        """The links whose text may be another in the new tree."""
        if self.snapshot.links != tree.snapshot.links:
            return [*self.snapshot.links, *tree.snapshot.links]
        return [link for side in (self, tree) for path in touched for link in side.links.aliases.get(path, ())]

    def _is_wanted(self, path: str) -> bool:
        names = self.names([path]).union(self._by_product([path]))
        return path in self._built or path in self.records or bool(self.spellings.keys() & names)

    def _by_product(self, paths: Iterable[str]) -> Index:
        index = defaultdict(list)
        for path in paths if self.layout.generated else filter(generated.is_input, paths):
            for product in set(generated.products(path, self.layout)):
                index[product.lower()].append(path)
        return index

    def _namesakes(self, names: Collection[str]) -> list[str]:
        indexes = self.by_name, self.made_from
        return [*chain.from_iterable(filter(None, (paths for index in indexes for paths in map(index.get, names))))]

    def _scan(self, paths: list[str], forgotten: dict[str, str]) -> None:
        """Scans the files, then whatever bears a name that they include, whatever its suffix, and so on."""
        while (paths := list(filterfalse(self.records.__contains__, paths))) or forgotten:
            records = self._read(paths)
            self.records.update(records)
            # Most edits leave a file's includes alone, and then the indexes stay as they are.
            for path in records.keys() & forgotten.keys():
                if records[path].partition("\n")[2] == forgotten[path].partition("\n")[2]:
                    del records[path], forgotten[path]
            used, spelled = _by_include(records), defaultdict(list)
            for include in filterfalse(self.users.__contains__, used):
                spelled[named_by(include)].append(include)
            self.users = _patched(self.users, _by_include(forgotten), used)
            self.spellings = _patched(self.spellings, spelled, spelled)
            paths, forgotten = self._namesakes(spelled.keys()), {}

    def _read(self, paths: list[str]) -> dict[str, str]:
        # A linked header has its target's text, but looks for its includes beside the link.
        linked = {path: self.links.contents[path] for path in self.links.contents.keys() & paths}
        holders = [*filterfalse(linked.__contains__, paths), *filter(None, linked.values())] if linked else paths
        if self.files is not self.snapshot.files:
            self.files.update({path: self.scanner.blobs.identify(path) for path in holders if not self.files[path]})
        records = self.scanner.scan(holders, self.files)
        records.update({link: records[target] if target else "0" for link, target in linked.items()})
        for target in set(filter(None, linked.values())).intersection(self.records):
            del records[target]
        inputs = generated.may_import(records, self.layout).difference(linked)
        for path, contents in self.scanner.blobs.read({path: self.files[path] for path in inputs}):
            records[path] = "\n".join([records[path], *generated.imports(contents)])
        return records
