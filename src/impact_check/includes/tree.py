"""A snapshot's files with their includes, still unresolved, indexed by base name.

One tree is made from another by the paths that differ, so the second side costs only the diff. Lists in
the indexes are shared between trees, and never altered.
"""

import copy
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Self

from impact_check.includes import generated
from impact_check.includes.links import follow
from impact_check.includes.scanner import Scanner
from impact_check.model.change import Snapshot
from impact_check.model.paths import HEADER_SUFFIXES, nothing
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
    index = index.copy()
    for key in removed.keys() | added.keys():
        gone = set(removed.get(key, ()))
        if values := [value for value in index.pop(key, ()) if value not in gone] + added.get(key, []):
            index[key] = values
    return index


def _by_name(paths: Iterable[str]) -> Index:
    index = defaultdict(list)
    for path in paths:
        index[path.rpartition("/")[2].lower()].append(path)
    return index


class SourceTree:
    def __init__(self, scanner: Scanner, layout: Layout, built: Collection[str]) -> None:
        """An empty tree. `built` are the units that a compile database lists."""
        self.scanner, self.layout, self._built = scanner, layout, built
        self.snapshot = Snapshot({})
        self.files: dict[str, str] = {}  # untracked ones too, with no blob id
        self.sources: list[str] = []  # the tracked files that the policy calls units
        self.blobs: dict[str, str] = {}  # of the scanned files
        self.sizes: dict[str, int] = {}
        self.includes: Index = {}
        self.by_name: Index = {}  # name: files
        self.made_from: Index = {}  # name: the files that such a header is generated from
        self.users: Index = {}  # include: files
        self.spellings: Index = {}  # name: includes
        self.aliases: Index = {}  # file or link: the links to files that lead through it
        self.linked_folders: Index = {}  # folder: the links to it

    def updated(self, snapshot: Snapshot, touched: Iterable[str] | None = None) -> Self:
        """The tree of a snapshot that differs from this one's only in the touched paths."""
        tree = copy.copy(self)
        untracked = snapshot.fresh | snapshot.ambient
        tree.snapshot = snapshot
        tree.files = dict.fromkeys(untracked, "") | snapshot.files if untracked else snapshot.files
        stale = list(tree.files if touched is None else {*touched, *self.snapshot.links, *snapshot.links})
        added = [path for path in stale if path in tree.files and path not in self.files]
        removed = [path for path in stale if path not in tree.files]
        if added or removed:
            tree.by_name = _patched(self.by_name, _by_name(removed), _by_name(added))
            tree.made_from = _patched(self.made_from, self._by_product(removed), self._by_product(added))

        present = [path for path in stale if path in tree.files] if removed else stale
        if self.layout.is_excluded is not nothing:
            included = [path for path in present if not self.layout.is_excluded(path)]
        else:
            included = present
        sources = [path for path in filter(self.layout.is_unit, included) if path in snapshot.files]
        unchanged = set(self.sources).difference(stale)
        tree.sources = sorted([path for path in self.sources if path in unchanged] + sources)

        tree._forget(stale)
        headers = [path for path in included if path.endswith(HEADER_SUFFIXES) and path in snapshot.files]
        named = [path for path in present if self._is_wanted(path)] if self.spellings or self._built else []
        tree._scan([*sources, *headers, *named], tree._follow_links())
        return tree

    def require(self, includes: Iterable[str]) -> None:
        """Scans what includes that stand in no file may name: forced ones, and the values of macros."""
        self._scan(self._namesakes({named_by(include) for include in includes}), self._follow_links())

    def names(self, paths: Collection[str]) -> set[str]:
        """The names under which an include could reach any of the files."""
        return {path.rpartition("/")[2].lower() for path in paths}.union(self._by_product(paths))

    def contents(self, path: str) -> bytes:
        source = self._follow_links().get(path, path) if path in self.snapshot.links else path
        if path not in self.blobs or source is None:
            return b""
        return next(self.scanner.blobs.read({source: self.blobs[path]}))[1]

    def _is_wanted(self, path: str) -> bool:
        if path in self._built or path in self.includes:
            return True
        return bool(self.spellings and self.spellings.keys() & self.names([path]))

    def _by_product(self, paths: Collection[str]) -> Index:
        index = defaultdict(list)
        if not self.layout.generated:
            paths = [path for path in paths if path.endswith(generated.TEMPLATE_SUFFIXES)]
        for path in paths:
            for product in generated.products(path, self.layout):
                index[product.lower()].append(path)
        return index

    def _namesakes(self, names: Collection[str]) -> list[str]:
        return [path for index in (self.by_name, self.made_from) for name in names for path in index.get(name, ())]

    def _follow_links(self) -> dict[str, str | None]:
        """Indexes the links, and gives the file that holds each one's contents."""
        links = self.snapshot.links
        targets: dict[str, str | None] = dict.fromkeys(links)
        self.aliases, self.linked_folders = {}, {}
        for link in links:
            end, passed = follow(link, links, self.scanner.blobs.root, last=True) or (None, [])
            if end in self.files:
                targets[link] = end
                for step in (*passed[1:], end):
                    self.aliases.setdefault(step, []).append(link)
            elif end is not None:
                self.linked_folders.setdefault(f"{end}/".lstrip("/"), []).extend(passed)
        return targets

    def _forget(self, paths: list[str]) -> None:
        self.blobs, self.sizes, self.includes = self.blobs.copy(), self.sizes.copy(), self.includes.copy()
        used = defaultdict(list)
        for path in self.includes.keys() & paths if self.includes else ():
            del self.blobs[path], self.sizes[path]
            for include in self.includes.pop(path):
                used[include].append(path)
        self.users = _patched(self.users, used, {})

    def _scan(self, paths: list[str], link_targets: dict[str, str | None]) -> None:
        """Scans the files, then whatever bears a name that they include, whatever its suffix, and so on."""
        sizes, includes, identify = self.sizes, self.includes, self.scanner.blobs.identify
        while paths := [path for path in dict.fromkeys(paths) if path not in includes]:
            # A linked header has its target's text, but looks for its includes beside the link.
            linked = {path: link_targets[path] for path in link_targets.keys() & paths}
            wanted = [linked.get(path, path) for path in paths] if linked else paths
            blobs = {path: self.files[path] or identify(path) for path in wanted if path}
            records = self.scanner.scan(blobs)
            for link, target in linked.items():
                records[link], blobs[link] = (records[target], blobs[target]) if target else ("0", "")
            used = defaultdict(list)
            for path in paths:
                size, *found = records[path].split("\n")
                sizes[path], includes[path] = int(size), found
                for include in found:
                    used[include].append(path)
            sizes.update(dict.fromkeys(self.snapshot.ambient.intersection(paths), 0))  # not the repository's
            self.blobs.update(zip(paths, map(blobs.__getitem__, paths), strict=True))
            for path in self._generator_inputs(paths):
                for include in generated.imports(self.contents(path)):
                    includes[path].append(include)
                    used[include].append(path)

            spelled = defaultdict(list)
            for include in used.keys() - self.users.keys():
                spelled[named_by(include)].append(include)
            self.users = _patched(self.users, {}, used)
            self.spellings = _patched(self.spellings, spelled, spelled)
            paths = self._namesakes(spelled)

    def _generator_inputs(self, paths: list[str]) -> list[str]:
        return list(dict.fromkeys(path for matches, _ in self.layout.generated for path in filter(matches, paths)))
