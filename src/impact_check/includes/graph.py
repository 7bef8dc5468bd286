"""The include graph of one snapshot: a view for each search path, behind one interface."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise

from pyroaring import BitMap

from impact_check.cache import digest
from impact_check.includes import lexer
from impact_check.includes.computed import definitions_of
from impact_check.includes.expansion import Expansions, computed_includes, expand
from impact_check.includes.guess import GuessingResolver
from impact_check.includes.readers import find_readers
from impact_check.includes.resolve import AMBIGUOUS
from impact_check.includes.scanner import Scanner
from impact_check.includes.search import SearchingResolver
from impact_check.includes.standard import STANDARD_HEADERS
from impact_check.includes.tree import SourceTree
from impact_check.includes.view import Implied, View
from impact_check.model.change import BlindSpot, Snapshot
from impact_check.model.graph import Chain, Dependents, Hop, Reach, Readers
from impact_check.model.sources import Build, Layout, SearchPath
from impact_check.model.walk import trail, walk

_EXPORTS_MODULE = re.compile(rb"^[ \t]*export\s+module\s", re.MULTILINE)


def build_graph(snapshot: Snapshot, scanner: Scanner, layout: Layout, build: Build | None) -> "IncludeGraph":
    built = {compilation.unit for compilation in build.compilations} if build else set()
    tree = SourceTree(scanner, layout, built).updated(snapshot)
    return IncludeGraph(tree, build, frozenset(), None, ())


class IncludeGraph:
    def __init__(
        self,
        tree: SourceTree,
        build: Build | None,
        newcomers: frozenset[str],
        twin: "IncludeGraph | None",
        touched: Collection[str],
    ) -> None:
        """`newcomers` are files that a compile database may be too old to list."""
        self.tree, self._build, self._newcomers = tree, build, newcomers
        self._implied: dict[str, list[Implied]] = defaultdict(list)
        self._guesser = GuessingResolver(tree)
        self._views: dict[SearchPath | None, View] = {None: View(self._guesser, self._implied)}
        self._searches: dict[str, list[SearchPath | None]] = {}
        self._located: dict[str, list[tuple[str, int]]] = {}
        self._twin: IncludeGraph | None = None
        self._differing: set[str] = set()
        self.units = self._from_build(build) if build else tree.sources
        forced = [Implied("", f' "{header}"') for header in tree.layout.force_includes]
        self.imply(dict.fromkeys(self.units, forced) if forced else {})

        if twin and twin.tree.snapshot.links == tree.snapshot.links:
            self._twin, self._differing = twin, self._files_differing(twin, touched)
        self._expansions = self._expand(touched) if computed_includes(tree) else Expansions()
        if self._twin:
            self._borrow_from(self._twin)

    def updated(self, snapshot: Snapshot, touched: Collection[str]) -> "IncludeGraph":
        """The graph of a snapshot that differs from this one's only in the touched paths."""
        self._twin = None  # A long line of graphs must not keep all the earlier ones alive.
        for view in self._views.values():
            view.twin = None
        touched = {*touched, *(snapshot.fresh ^ self.tree.snapshot.fresh)}
        newcomers = frozenset(path for path in touched if path not in self.tree.snapshot.files)
        return IncludeGraph(self.tree.updated(snapshot, touched), self._build, newcomers, self, touched)

    def taking(self, paths: Collection[str], other: "IncludeGraph") -> "IncludeGraph":
        mine, theirs = self.tree.snapshot, other.tree.snapshot

        def mixed(own: dict[str, str], taken: dict[str, str]) -> dict[str, str]:
            return {p: v for p, v in own.items() if p not in paths} | {p: taken[p] for p in paths if p in taken}

        files, links = mixed(mine.files, theirs.files), mixed(mine.links, theirs.links)
        return self.updated(Snapshot(files, links, theirs.fresh.intersection(paths), mine.ambient), paths)

    # Questions

    @property
    def files(self) -> Collection[str]:
        return self.tree.includes.keys()

    def size(self, path: str) -> int:
        return 0 if path in self.tree.snapshot.ambient else self.tree.sizes.get(path, 0)

    def dependents(self, paths: Iterable[str], roots: Mapping[str, int]) -> Dependents:
        aliases = {path: [path, *self.tree.aliases.get(path, ())] for path in paths}
        starts = {name for names in aliases.values() for name in names}
        # A link to a folder stands in the middle of a spelling, where the index by name does not see it.
        by_name = all(starts.isdisjoint(links) for links in self.tree.linked_folders.values())
        result = Dependents(Readers(roots), defaultdict(set), set(), set(), Counter())
        for view, some in self._split(roots, every_search=True):
            part = view.dependents(starts, some, by_name=by_name and view is self._views[None])
            result.readers.absorb(part.readers)
            # A view speaks only for its own units.
            others = roots.keys() - some.keys() if self._build else set()
            result.certain.update(part.certain - others)
            result.settled.update(part.settled - others)
            result.ambiguous.update(part.ambiguous)
            for path, names in aliases.items():
                result.includers[path].update(*(part.includers[name] for name in names))
        for path, names in aliases.items():
            if len(names) > 1:
                result.readers[path] = BitMap.union(*(result.readers[name] for name in names))
        return result

    def reach(self, roots: Mapping[str, int]) -> Reach:
        parts = [view.reach(some) for view, some in self._split(roots, every_search=False)]
        if len(parts) == 1:
            return parts[0]
        whole = Reach(Readers(roots), {})
        for part in parts:
            whole.readers.absorb(part.readers)
            for path, targets in part.includes.items():
                known = whole.includes.setdefault(path, targets)
                if known != targets:
                    whole.includes[path] = list(dict.fromkeys([*known, *targets]))
        return whole

    def chain(self, start: str, goal: str, *, likely: bool) -> Chain:
        for search in self._searches.get(start, [None]):
            view = self._views[search]
            parents = walk([start], view.likely if likely else view.possible)
            for end in (goal, *self.tree.aliases.get(goal, ())):
                if files := trail(parents, end):
                    return tuple(self._hop(view, *pair, likely) for pair in pairwise(files))
        return ()

    def hops(self, path: str, *, likely: bool) -> list[Hop]:
        searches = self._searches.get(path) or [*filter(None, self._views)] or [None]
        hops = {hop: None for search in searches for hop in self._hops(self._views[search], path, likely)}
        return sorted(hops, key=lambda hop: hop.line or 0)

    def covers(self, other: "IncludeGraph") -> bool:
        if self is other:
            return True
        if self._twin is not other and other._twin is not self:
            return False
        return all(
            search in self._views
            and set(view.likely(path)) <= set(self._views[search].likely(path))
            and set(view.possible(path)) <= set(self._views[search].possible(path))
            for path in (self if self._twin is other else other)._differing
            for search, view in other._views.items()
        )

    def unevaluated(self) -> list[BlindSpot]:
        message = "#include {} has no known value, so what it reads is not counted."
        return [BlindSpot(path, message.format(include[1:])) for path, include in self._expansions.unevaluated]

    def undecided(self, path: str) -> list[Hop]:
        resolver = self._views[None].resolver
        unsure = {
            include
            for include in self.tree.includes.get(path, ())
            if not self._build
            and include[0] != lexer.PROBE
            and resolver.possible(path, include).doubt == AMBIGUOUS
            and not resolver.likely(path, [include])
        }
        located = self._lines(path) if unsure else []
        return [Hop(path, include[2:-1], line, _written(include)) for include, line in located if include in unsure]

    def exports_module(self, path: str) -> bool:
        return bool(_EXPORTS_MODULE.search(self.tree.contents(path)))

    def remembered(self, name: str, compute: Callable[[], int]) -> int:
        cache, key = self.tree.scanner.cache, self._key(f"figure-{digest(name)[:12]}")
        if (figure := cache.get(key, int)) is None:
            cache.put(key, figure := compute())
        return figure

    # What the expansion of computed includes asks

    def flag_definitions(self) -> dict[str, BitMap]:
        flags: dict[str, BitMap] = defaultdict(BitMap)
        for compilation in self._build.compilations if self._build else ():
            for definition in compilation.defines if compilation.unit in self._numbers else ():
                flags[definition].add(self._numbers[compilation.unit])
        return flags

    def units_reading(self, paths: list[str]) -> set[str]:
        readers = self.dependents(paths, self._numbers).readers
        return {self.units[number] for number in BitMap.union(BitMap(), *(readers[path] for path in paths))}

    def all_readers(self, units: set[str]) -> Readers:
        roots = {unit: self._numbers[unit] for unit in units}
        readers = Readers(roots)
        for view, some in self._split(roots, every_search=True):
            includers = defaultdict(list)
            for path in view.closure(some):
                for target in view.possible(path):
                    includers[target].append(path)
            readers.absorb(find_readers(includers, some))
        return readers

    def targets(self, includer: str, include: str) -> set[str]:
        return {path for view in self._views.values() for path in view.resolver.possible(includer, include).targets}

    def imply(self, implied: Mapping[str, list[Implied]]) -> None:
        for path, edges in implied.items():
            self._implied[path] += edges
        if includes := {edge.include for edges in implied.values() for edge in edges}:
            self.tree.require(includes)
        for view in self._views.values():
            view.forget()

    # Construction

    def _from_build(self, build: Build) -> list[str]:
        tree, forced = self.tree, defaultdict[str, list[Implied]](list)
        for compilation in build.compilations:
            unit, search = compilation.unit, compilation.search
            if unit in tree.files and not tree.layout.is_excluded(unit):
                if search not in self._views:
                    self._views[search] = View(SearchingResolver(tree, search, self._guesser), self._implied)
                if search not in (searches := self._searches.setdefault(unit, [])):
                    searches.append(search)
                forced[unit] += [Implied(compilation.folder, f' "{header}"') for header in compilation.forced]
        self.imply({unit: edges for unit, edges in forced.items() if edges})
        tree.require(f" <{name}>" for name in STANDARD_HEADERS)
        return sorted(self._searches.keys() | self._newcomers.intersection(tree.sources))

    def _files_differing(self, twin: "IncludeGraph", touched: Collection[str]) -> set[str]:
        """The files whose written includes may lead elsewhere in the twin."""
        tree, other = self.tree, twin.tree
        linked = {alias for path in touched for alias in tree.aliases.get(path, ())}
        differing = {p for p in {*touched, *linked} if tree.includes.get(p) != other.includes.get(p)}
        for path in touched:
            if (path in tree.files) != (path in other.files):
                for name in tree.names(path):
                    for include in tree.spellings.get(name, ()):
                        differing.update(tree.users.get(include, ()))
                    if self._build and name in {header.rpartition("/")[2] for header in STANDARD_HEADERS}:
                        differing.update(tree.includes)
        return differing

    def _expand(self, touched: Collection[str]) -> Expansions:
        cache, key = self.tree.scanner.cache, self._key("macros")
        known = cache.get(key, Expansions)
        found = known or self._inherited_expansions(touched)
        if found:
            self.imply(found.implied)
        else:
            found = expand(self)
        if not known:
            cache.put(key, found)
        return found

    def _inherited_expansions(self, touched: Collection[str]) -> Expansions | None:
        """The twin's, if no include changed and nor did any macro that they rest on."""
        twin = self._twin
        if not twin or self._differing:
            return None
        names = set(twin._expansions.consulted)
        for path in touched:
            if len({tuple(definitions_of(names, graph.tree.contents(path))) for graph in (self, twin)}) > 1:
                return None
        return twin._expansions

    def _borrow_from(self, twin: "IncludeGraph") -> None:
        same_files = self.tree.by_name is twin.tree.by_name
        self._differing.update(
            path
            for path in self._implied.keys() | twin._implied.keys()
            if not same_files or self._implied.get(path) != twin._implied.get(path)
        )
        for search, view in self._views.items():
            view.twin, view.differing = twin._views.get(search), self._differing

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {unit: number for number, unit in enumerate(self.units)}

    @cached_property
    def _tracked_digest(self) -> str:
        files = self.tree.snapshot.files
        paths = sorted(files)
        build = repr(self._build.compilations) + repr(self.units) if self._build else ""
        settings = (self.tree.layout.identity, str(self.tree.scanner.blobs.ignore_case), build)
        return digest(*settings, repr(sorted(self.tree.snapshot.links.items())), *paths, *map(files.__getitem__, paths))

    def _key(self, kind: str) -> str:
        """A cache key that stands for everything the graph is made from."""
        snapshot, blobs = self.tree.snapshot, self.tree.blobs
        untracked = [
            sorted((p, blobs[p]) for p in blobs.keys() & paths) for paths in (snapshot.fresh, snapshot.ambient)
        ]
        return f"{kind}-{digest(self._tracked_digest, repr(untracked))}"

    def _split(self, roots: Mapping[str, int], *, every_search: bool) -> list[tuple[View, Mapping[str, int]]]:
        """The roots by view. A unit that is compiled in several ways is weighed by the first."""
        if not self._build:
            return [(self._views[None], roots)]
        parts: dict[SearchPath | None, dict[str, int]] = defaultdict(dict)
        for root, number in roots.items():
            for search in self._searches.get(root, [None])[: None if every_search else 1]:
                parts[search][root] = number
        return [(self._views[search], some) for search, some in parts.items()]

    # Lines, which are looked up only for what a report shows

    def _lines(self, path: str) -> list[tuple[str, int]]:
        if path not in self._located:
            self._located[path] = lexer.located_includes(self.tree.contents(path))
        return self._located[path]

    def _hop(self, view: View, path: str, target: str, likely: bool) -> Hop:
        hops = [hop for hop in self._hops(view, path, likely) if hop.target == target]
        return min(hops, key=lambda hop: hop.conditional, default=Hop(path, target))

    def _hops(self, view: View, path: str, likely: bool) -> Iterator[Hop]:
        def targets(origin: str, include: str) -> Iterable[str]:
            resolver = view.resolver
            return resolver.likely(origin, [include]) if likely else resolver.possible(origin, include).targets

        for include, line in self._lines(path):
            for target in targets(path, include):
                yield Hop(path, target, line, _written(include), include[0] == lexer.CONDITIONAL)
        for implied in self._implied.get(path, ()):
            lines = [line for include, line in self._lines(path) if include[1:] == implied.operand]
            text = f"#include {implied.operand}" if implied.operand else f"-include {implied.include[2:-1]}"
            for target in targets(implied.origin, implied.include) if implied.likely or not likely else ():
                yield Hop(path, target, lines[0] if lines else None, text, bool(implied.operand))


def _written(include: str) -> str:
    forms = {lexer.NEXT: "#include_next {}", lexer.PROBE: "__has_include({})"}
    return forms.get(include[0], "#include {}").format(include[1:])
