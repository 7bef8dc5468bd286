"""The include graph of one snapshot. It is made from the other side's graph, and shares what it can."""

import copy
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import pairwise

from impact_check.cache import digest
from impact_check.includes import generated
from impact_check.includes.computed import definitions_in
from impact_check.includes.edit import Edit, compare_trees
from impact_check.includes.expansion import Expansions, expand
from impact_check.includes.lexer import PROBE
from impact_check.includes.lines import Lines
from impact_check.includes.memory import Memory
from impact_check.includes.parallel import beside
from impact_check.includes.scanner import Scanner
from impact_check.includes.scope import Scope, computed_includes
from impact_check.includes.tree import COMPUTED, SourceTree
from impact_check.includes.view import Implied
from impact_check.includes.views import Views
from impact_check.model.change import BlindSpot, Snapshot, no_progress
from impact_check.model.graph import Chain, Dependents, Hop, Reach
from impact_check.model.sources import Build, Layout
from impact_check.model.walk import trail, walk

_FILES_WORTH_A_FORK = 20_000
_EXPORTS_MODULE = re.compile(rb"^[ \t]*export\s+module\s", re.MULTILINE)


def build_graph(snapshot: Snapshot, scanner: Scanner, layout: Layout, build: Build | None) -> "IncludeGraph":
    built = {compilation.unit for compilation in build.compilations} if build else set()
    return IncludeGraph(Views(SourceTree(scanner, layout, built).updated(snapshot), build, ()), None, ())


class IncludeGraph:
    def __init__(self, views: Views, twin: "IncludeGraph | None", touched: Collection[str]) -> None:
        """The twin's snapshot differs from this one's only in the touched paths."""
        self._views, self.tree, self.units = views, views.tree, views.units
        self._lines = Lines(self.tree)
        self._memory = Memory(views)
        self._held_sizes: dict[str, int] | None = None  # set if some edits are held back
        self._twin = twin if twin and twin.tree.snapshot.links == self.tree.snapshot.links else None
        self._expansions = self._expand(touched) if computed_includes(self.tree) else Expansions()
        self._differing: set[str] = set()
        # What only this side includes has not changed for that, so the twin must be able to answer for it.
        if twin and (len(self.tree.records) != len(twin.tree.records) or self.tree.users is not twin.tree.users):
            twin._views.learn(self.tree.records.keys() - twin.tree.records.keys())
        if self._twin:
            self._borrow_from(self._twin, touched)

    def updated(self, snapshot: Snapshot, touched: Collection[str]) -> "IncludeGraph":
        """The graph of a snapshot that differs from this one's only in the touched paths."""
        self._twin = None  # A long line of graphs must not keep all the earlier ones alive.
        for view in self._views.by_search.values():
            view.borrow(None, ())
        touched = {*touched, *(snapshot.fresh ^ self.tree.snapshot.fresh)}
        newcomers = touched.difference(self.tree.snapshot.files)
        return IncludeGraph(
            Views(self.tree.updated(snapshot, touched), self._views.build, newcomers, self._views), self, touched
        )

    def holding_back(
        self, paths: Mapping[str, str], base: "IncludeGraph", renamed: Mapping[str, str]
    ) -> "IncludeGraph":
        graph = copy.copy(self)
        graph._held_sizes = dict(zip(paths, base.sizes(paths.values()), strict=True))
        graph._views = views = copy.copy(self._views)
        views.by_search = {}
        for search, view in self._views.by_search.items():
            old = base._views.by_search.get(search, base._views.guessing)
            held = {path: [renamed.get(target, target) for target in old.likely(was)] for path, was in paths.items()}
            views.by_search[search] = view.overridden(held)
        return graph

    def extended(self, edges: Mapping[str, Iterable[str]]) -> "IncludeGraph":
        """A copy whose possible reading also has these edges."""
        graph = IncludeGraph(Views(self.tree.updated(self.tree.snapshot, ()), self._views.build, self.units), None, ())
        graph._views.imply({path: [Implied("", f'?"{to}"', False) for to in some] for path, some in edges.items()})
        return graph

    @property
    def files(self) -> Collection[str]:
        return self.tree.records.keys()

    @property
    def implied(self) -> list[Implied]:
        return [edge for edges in self._views.implied.values() for edge in edges]

    def size(self, path: str) -> int:
        return self.sizes([path])[0]

    def sizes(self, paths: Collection[str]) -> list[int]:
        sizes = self.tree.sizes(paths)
        return list(map(self._held_sizes.get, paths, sizes)) if self._held_sizes else sizes

    def targets(self, path: str) -> set[str]:
        return {target for view in self._views.seeing(path) for target in view.likely(path)}

    def contents(self, path: str) -> bytes:
        return self.tree.contents(path)

    def dependents(self, paths: Iterable[str], roots: Mapping[str, int]) -> Dependents:
        return self._views.dependents(paths, roots)

    def reach(self, roots: Mapping[str, int]) -> Reach:
        return self._views.reach(roots)

    def chain(self, start: str, goal: str, *, likely: bool) -> Chain:
        for view in self._views.of(start):
            parents = walk([start], view.likely if likely else view.possible)
            for end in (goal, *self.aliases(goal)):
                if files := trail(parents, end):
                    return tuple(self._lines.hop(view, path, target, likely) for path, target in pairwise(files))
        return ()

    def hops(self, path: str, *, likely: bool, naming: str = "") -> list[Hop]:
        views = self._views.seeing(path)
        hops = {hop: None for view in views for hop in self._lines.hops(view, path, likely, naming)}
        return sorted(hops, key=lambda hop: hop.line or 0)

    def read_ahead(self, paths: Iterable[str]) -> None:
        self._lines.read_ahead(paths)

    def rewired(self, other: "IncludeGraph") -> Collection[str]:
        return self._differing if self._twin is other else other._differing if other._twin is self else self.files

    def aliases(self, path: str) -> list[str]:
        return self.tree.links.aliases.get(path, [])

    def linked(self) -> list[list[str]]:
        return [[path, *links] for path, links in self.tree.links.aliases.items() if not self.is_link(path)]

    def covers(self, other: "IncludeGraph") -> bool:
        if self._twin is not other and other._twin is not self:
            return self is other
        if self.tree.links.aliases != other.tree.links.aliases:  # A link has lost or found its file.
            return False
        mine = self._views.by_search
        return all(
            search in mine
            and set(view.likely(path)) <= set(mine[search].likely(path))
            and set(view.possible(path)) <= set(mine[search].possible(path))
            for path in self.rewired(other)
            for search, view in other._views.by_search.items()
        )

    def unevaluated(self) -> list[BlindSpot]:
        message = "#include {} has no known value, so what it reads is not counted."
        return [BlindSpot(path, message.format(include[1:]), "macro") for path, include in self._expansions.unevaluated]

    def undecided(self, path: str) -> list[Hop]:
        return self._lines.undecided(self._views.seeing(path)[0], path)

    def is_made(self, path: str) -> bool:
        return path in self.tree.snapshot.ambient

    def bundled(self, unit: str) -> list[str]:
        return self._views.bundled(unit)

    def is_link(self, path: str) -> bool:
        return path in self.tree.snapshot.links

    def is_probed(self, path: str) -> bool:
        names = (*self.tree.names([path]), COMPUTED)
        return any(include[0] == PROBE for name in names for include in self.tree.spellings.get(name, ()))

    def products(self, path: str) -> set[str]:
        return {name.lower() for name in generated.products(path, self.tree.layout)}

    def state(self, unit: str) -> str:
        """Changes whenever a file that the unit may read does."""
        paths = sorted({path for view in self._views.of(unit) for path in view.closure([unit])})
        return digest(*paths, *self.tree.blobs(paths).values())

    def exports_module(self, path: str) -> bool:
        contents = self.tree.contents(path)
        return b"export" in contents and bool(_EXPORTS_MODULE.search(contents))

    def remembered(self, name: str, compute: Callable[[], int]) -> int:
        return self._memory.figure(name, compute) if self._held_sizes is None else compute()

    def expands_like(self, other: "IncludeGraph") -> bool:
        return self._expansions.implied == other._expansions.implied

    def _expand(self, touched: Collection[str]) -> Expansions:
        known = self._memory.expansions()
        if found := known or self._inherited_expansions(touched) or self._expanded_aside(touched):
            self._views.imply(found.implied)
        else:
            found = expand(self._views)
        if not known:
            self._memory.keep(found)
        return found

    def _expanded_aside(self, touched: Collection[str]) -> Expansions | None:
        """In a large tree, macros are expanded on one core while names are resolved on another."""

        def quietly() -> Expansions:
            self.tree.scanner.progress = no_progress
            found = expand(self._views)
            self.tree.scanner.save_macros(self.tree.files.values())
            return found

        def resolve() -> None:
            (self._twin or self)._views.guessing.written_includers()
            self._views.incoming().above(touched)

        if self._views.build or len(self.tree.records) < _FILES_WORTH_A_FORK:
            return None
        return beside(quietly, resolve)

    def _inherited_expansions(self, touched: Collection[str]) -> Expansions | None:
        """The twin's, if nothing that they rest on has changed."""
        if not self._twin:
            return None
        known, edit = self._twin._expansions, self._edit_from(self._twin, touched)
        if known.files & edit.rewired or known.names & edit.names:
            return None
        edited = known.files & edit.paths
        if definitions_in(self.tree, edited, known.macros) != definitions_in(self._twin.tree, edited, known.macros):
            return None
        return known if not (edit.rewired or edit.names) or Scope(self._views).identity == known.scope else None

    def _edit_from(self, twin: "IncludeGraph", touched: Collection[str]) -> Edit:
        return compare_trees(twin.tree, self.tree, touched, built=bool(self._views.build))

    def _borrow_from(self, twin: "IncludeGraph", touched: Collection[str]) -> None:
        same_files = self.tree.by_name is twin.tree.by_name
        mine, theirs = self._views.implied, twin._views.implied
        # Compared afresh, since both trees may have scanned more files for the values of macros.
        self._differing = self._edit_from(twin, touched).rewired.union(
            path
            for path in mine.keys() | theirs.keys()
            if not same_files or set(mine.get(path, ())) != set(theirs.get(path, ()))
        )
        for search, view in self._views.by_search.items():
            view.borrow(twin._views.by_search.get(search), self._differing)
