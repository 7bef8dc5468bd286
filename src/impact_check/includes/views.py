"""All the views of one snapshot: one for each search path in a compile database, and one that guesses."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from pyroaring import BitMap

from impact_check.includes.guess import GuessingResolver
from impact_check.includes.search import SearchingResolver
from impact_check.includes.standard import STANDARD_HEADERS
from impact_check.includes.tree import Index, SourceTree
from impact_check.includes.upward import Incoming, find_dependents
from impact_check.includes.view import Implied, View
from impact_check.model.graph import Dependents, Reach, Readers
from impact_check.model.paths import is_source, name_of
from impact_check.model.sources import Build, SearchPath


class Views:
    def __init__(
        self, tree: SourceTree, build: Build | None, newcomers: Collection[str], kin: "Views | None" = None
    ) -> None:
        """A compile database may be too old to list the `newcomers`. `kin` has resolved some names already."""
        self.tree, self.build = tree, build
        self.implied: dict[str, list[Implied]] = defaultdict(list)
        searches = {one.search for one in build.compilations if one.search} if build else ()
        searched = {folder for search in searches for folder in search.quoted + search.before_system}
        self._guesser = GuessingResolver(tree, searched)
        self.by_search: dict[SearchPath | None, View] = {None: View(self._guesser, self.implied)}
        self._incoming: tuple[Index, Incoming] | None = None  # with the tree's index that it was made from
        self._of_unit: dict[str, list[SearchPath | None]] = {}
        self.units = self._from_build(build, newcomers) if build else tree.sources
        if kin and kin.tree.by_name is tree.by_name and kin.tree.snapshot.links == tree.snapshot.links:
            for search, view in self.by_search.items():
                if search in kin.by_search:
                    view.resolver.learn_from(kin.by_search[search].resolver)
        self._sides = [self]
        if kin and build:
            self._sides = kin._sides = [self, kin]
        if forced := [Implied("", f' "{header}"') for header in tree.layout.force_includes]:
            self.imply(dict.fromkeys(self.units, forced))

    @property
    def guessing(self) -> View:
        return self.by_search[None]

    def of(self, root: str) -> list[View]:
        """The views of a unit, in the order of the database. A header has that of a unit which reads it."""
        return [self.by_search[search] for search in self._of_unit.get(root) or [self._host(root)]]

    def bundled(self, unit: str) -> list[str]:
        """The repository's sources that a made unit compiles, as in a unity build."""
        if unit not in self.tree.snapshot.ambient:
            return []
        targets = self.guessing.resolver.likely(unit, self.tree.includes(unit))
        return [path for path in targets if is_source(path) and path in self.tree.snapshot.files]

    def seeing(self, path: str) -> list[View]:
        """The views in which a file of any kind may be read."""
        return (
            self.of(path)
            if path in self._of_unit or not self.build
            else [*self.by_search.values()][1:] or self.of(path)
        )

    def split(self, roots: Mapping[str, int], *, every_search: bool) -> Iterable[tuple[View, Mapping[str, int]]]:
        """The roots by view. A unit that is compiled in several ways is weighed by the first."""
        if not self.build:
            return [(self.guessing, roots)]
        parts: dict[View, dict[str, int]] = defaultdict(dict)
        for root, number in roots.items():
            for view in self.of(root)[: None if every_search else 1]:
                parts[view][root] = number
        return parts.items()

    def incoming(self) -> Incoming:
        """The edges of the view that guesses. Each walk leaves more of them resolved for the next."""
        if self._incoming is None or self._incoming[0] is not self.tree.users:
            self._incoming = self.tree.users, Incoming(self.guessing, None)
        return self._incoming[1]

    def imply(self, implied: Mapping[str, list[Implied]]) -> None:
        for path, edges in implied.items():
            self.implied[path] += edges
        if includes := {edge.include for edges in implied.values() for edge in edges}:
            self.tree.require(includes)
        for view in self.by_search.values():
            view.forget(implied)
        if self._incoming:
            self._incoming[1].imply(implied)

    def learn(self, paths: Collection[str]) -> None:
        """Scans those of the files that exist here."""
        if present := sorted(self.tree.files.keys() & paths):
            self.tree.scan(present)
            for view in self.by_search.values():
                view.forget(present)

    def dependents(self, paths: Iterable[str], roots: Mapping[str, int]) -> Dependents:
        links = self.tree.links
        aliases = {path: [path, *links.aliases.get(path, ())] for path in paths}
        starts = {name for names in aliases.values() for name in names}
        # A link to a folder stands in the middle of a spelling, where the index by name does not see it.
        by_name = all(starts.isdisjoint(some) for some in links.to_folder.values())
        parts = [
            find_dependents(
                self.incoming() if by_name and view is self.guessing else Incoming(view, view.closure(some)),
                starts,
                some,
            )
            for view, some in self.split(roots, every_search=True)
        ]
        if len(parts) == 1 and not any(names[1:] for names in aliases.values()):
            return parts[0]

        def readers() -> Readers:
            merged = Readers(roots)
            for part in parts:
                merged.absorb(part.readers)
            merged.update({path: whole.reading[path] for path, names in aliases.items() if names[1:]})
            return merged

        whole = Dependents(readers, set(), BitMap(), BitMap(), Counter())
        whole.reading, whole.includers = {path: BitMap() for path in aliases}, {path: set() for path in aliases}
        for part in parts:
            whole.files |= part.files
            whole.certain |= part.certain
            whole.settled |= part.settled
            whole.ambiguous += part.ambiguous
            for path, names in aliases.items():
                for name in names:
                    whole.reading[path] |= part.reading[name]
                    whole.includers[path] |= part.includers[name]
        return whole

    def reach(self, roots: Mapping[str, int]) -> Reach:
        parts = [view.reach(some) for view, some in self.split(roots, every_search=False)]
        if len(parts) == 1:
            return parts[0]
        readers, includes, includers = Readers(roots), dict[str, Sequence[str]](), defaultdict[str, list[str]](list)
        for part in parts:
            readers.absorb(part.readers)
            for path, targets in part.includes.items():
                if (known := includes.setdefault(path, targets)) != targets:
                    includes[path] = list(dict.fromkeys([*known, *targets]))
            for target, sources in part.includers.items():
                includers[target] += sources
        return Reach(readers, includes, includers)

    def _host(self, header: str) -> SearchPath | None:
        """It is the same on both sides, or its includes would seem to change."""
        if not self.build or header in self._guessed_units:
            return None
        return next((side._hosts[header] for side in self._sides if header in side._hosts), None)

    @cached_property
    def _guessed_units(self) -> set[str]:
        return set(self.units).difference(self._of_unit)

    @cached_property
    def _hosts(self) -> dict[str, SearchPath]:
        hosts: dict[str, SearchPath] = {}
        units = dict(self.split(dict.fromkeys(self._of_unit, 0), every_search=True))
        for search, view in reversed(self.by_search.items()):
            if search and all(search in side.by_search for side in self._sides):
                hosts |= dict.fromkeys(view.closure(units.get(view, ())), search)
        return hosts

    def _from_build(self, build: Build, newcomers: Collection[str]) -> list[str]:
        tree, forced = self.tree, defaultdict[str, list[Implied]](list)
        for compilation in build.compilations:
            unit, search = compilation.unit, compilation.search
            if unit in tree.files and not tree.layout.is_excluded(unit):
                if search and search not in self.by_search:
                    self.by_search[search] = View(SearchingResolver(tree, search, self._guesser), self.implied)
                if search not in (searches := self._of_unit.setdefault(unit, [])):
                    searches.append(search)
                if unit not in tree.snapshot.files:
                    inputs = tree.made_from.get(name_of(unit).lower(), ())
                    forced[unit] += [Implied("", f' "{path}"', likely=False) for path in inputs]
                for header in compilation.forced:
                    forced[unit].append(Implied(compilation.folder, f' "{header}"'))
        self.imply(forced)
        tree.require(f" <{name}>" for name in STANDARD_HEADERS)
        unlisted = set(newcomers).intersection(tree.sources).difference(self._of_unit)
        made = tree.snapshot.ambient.intersection(self._of_unit)
        for unit in made:
            if (parts := self.bundled(unit)) and all(map(tree.layout.is_excluded, parts)):
                del self._of_unit[unit]
        if unlisted and made:
            # A unity build lists no source: it compiles generated files that include them.
            edges = Incoming(self.guessing, made)
            unlisted = {unit for unit in unlisted if unit not in edges.sure}
        return sorted(self._of_unit.keys() | unlisted)
