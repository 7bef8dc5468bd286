"""The paths of a snapshot, indexed by base name. Resolving needs nothing else."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import filterfalse

from impact_check.model.change import Snapshot
from impact_check.model.paths import ends_in, name_of
from impact_check.model.sources import Layout
from impact_check.resolve import generated
from impact_check.resolve.links import follow, index_links

type Index = dict[str, list[str]]
_MANY_NAMESAKES = 16
PRECOMPILED_STEMS = ("pch", "precompiled", "precomp", "stdafx")
_is_precompiled = ends_in(".pch", *(stem + suffix for stem in PRECOMPILED_STEMS for suffix in (".h", ".hpp", ".hxx")))


def patched(index: Index, removed: Mapping[str, Collection[str]], added: Mapping[str, list[str]]) -> Index:
    """A copy of the index with other values under some keys. The lists that stay are shared, and never altered."""
    if not index:
        return dict(added)
    result = index.copy() if removed or added else index
    for key in removed.keys() | added.keys():
        gone = set(removed.get(key, ()))
        if values := [*filterfalse(gone.__contains__, result.pop(key, ())), *added.get(key, ())]:
            result[key] = values
    return result


class Listing:
    """Snapshots that have the same paths and links share one listing."""

    def __init__(
        self,
        snapshot: Snapshot,
        layout: Layout,
        root: str,
        ignore_case: bool,
        earlier: tuple[Listing, Collection[str]] | None = None,
    ) -> None:
        """`earlier` is a listing to patch, and the paths that have come or gone since."""
        self.layout, self.root, self.ignore_case = layout, root, ignore_case
        self.tracked, self.untracked, self.link_texts = snapshot.files.keys(), snapshot.ambient, snapshot.links
        self.paths: Collection[str] = self.tracked
        if snapshot.fresh or snapshot.ambient:
            self.paths = {*self.tracked, *snapshot.fresh, *snapshot.ambient}
        self.links = index_links(snapshot.links, self.paths, root)
        self._endings: dict[str, Index] = {}
        self.by_name: Index  # lower-case base name: files
        self.made_from: Index  # lower-case base name: the files that such a one is generated from
        if earlier is None:
            paths = [*self.tracked, *sorted(snapshot.fresh | snapshot.ambient)]
            self.by_name, self.made_from = _by_name(paths), self._by_product(paths)
        else:
            old, moved = earlier
            added = sorted(path for path in moved if path in self.paths and path not in old.paths)
            removed = [path for path in moved if path not in self.paths]
            self.by_name = patched(old.by_name, _by_name(removed), _by_name(added))
            self.made_from = patched(old.made_from, self._by_product(removed), self._by_product(added))

    def names(self, paths: Collection[str]) -> set[str]:
        """The lower-case names under which an include could reach any of the files or external headers."""
        names = {path.rpartition("/")[2].lower() for path in paths}
        names.update([name[:-1].removeprefix("<") for name in names if name.endswith(">")])
        return names.union(self._by_product(paths)) if self.made_from else names

    def namesakes(self, names: Iterable[str]) -> list[str]:
        """The files that bear one of the names, or that such a file is generated from."""
        return [path for name in names for index in (self.by_name, self.made_from) for path in index.get(name, ())]

    def ending_in(self, spelling: str) -> list[str]:
        """The files whose path ends in the spelling, in any letter case."""
        lower = spelling.lower()
        name = lower.rpartition("/")[2]
        namesakes = self.by_name.get(name, [])
        if name == lower:
            return namesakes
        if len(namesakes) > _MANY_NAMESAKES:  # An index keeps thousands of them from costing their square.
            return self._by_ending(name).get(lower, [])
        return [path for path in namesakes if f"/{path.lower()}".endswith(f"/{lower}")]

    def locate(self, path: str, *, is_plain: bool, ignore_case: bool) -> tuple[str, ...] | None:
        """The file at a path, and then the links to folders that lead there. A plain path needs no tidying."""
        passed: list[str] = []
        if not is_plain:
            path, passed = follow(path, self.link_texts, self.root, last=False) or ("", [])
        if path not in self.paths:
            namesakes = self.by_name.get(name_of(path).lower(), ()) if ignore_case else ()
            path = next((other for other in namesakes if other.lower() == path.lower()), "")
        return (path, *passed) if path and path not in self.links.dangling else None

    @cached_property
    def named_as_precompiled(self) -> list[str]:
        """The files with a name such as `pch.h`, sorted."""
        return sorted(path for name in filter(_is_precompiled, self.by_name) for path in self.by_name[name])

    @cached_property
    def folder_link_names(self) -> set[str]:
        return {name_of(link) for links in self.links.to_folder.values() for link in links}

    def _by_ending(self, name: str) -> Index:
        if name not in self._endings:
            index = self._endings[name] = defaultdict(list)
            for path in self.by_name[name]:
                parts = path.lower().split("/")
                for first in range(len(parts)):
                    index["/".join(parts[first:])].append(path)
        return self._endings[name]

    def _by_product(self, paths: Iterable[str]) -> Index:
        index = defaultdict(list)
        for path in paths if self.layout.generated else generated.inputs_among(paths):
            for product in set(generated.products(path, self.layout)):
                index[product.lower()].append(path)
        return index


def _by_name(paths: Iterable[str]) -> Index:
    index = defaultdict(list)
    for path in paths:
        index[path.rpartition("/")[2].lower()].append(path)
    return index
