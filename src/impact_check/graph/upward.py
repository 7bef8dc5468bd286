"""Walks from some files up to all that may read them. Only the names that the walk meets are resolved."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from pyroaring import BitMap

from impact_check.graph.extras import Extra, Extras, Kind
from impact_check.graph.index import IncludeIndex
from impact_check.graph.readers import propagate
from impact_check.graph.solve import Solution
from impact_check.graph.tree import Tree
from impact_check.model.graph import Edge, Readers
from impact_check.resolve.listing import Index
from impact_check.resolve.resolution import AMBIGUOUS, SURE, Choice, Resolution, Resolver
from impact_check.resolve.search import Searcher
from impact_check.scan.facts import Directive, Include, include_at, lines_of

_READ_FOR_SURE = (Directive.INCLUDE, Directive.IMPORT, Directive.HEADER_UNIT)


class Incoming:
    """The edges into each file, in the possible reading.

    The includers of an ambiguous name reach its candidates through one node for the group, so that a thousand
    includers of a thousand namesakes make two thousand edges and not a million.
    """

    def __init__(
        self,
        tree: Tree,
        index: IncludeIndex,
        resolver: Resolver,
        extras: Extras,
        interfaces: Callable[[Include], Resolution],
        solution: Solution | None = None,
    ) -> None:
        """With a build's `solution`, an edge counts only if some compilation that reads its file follows it."""
        self._tree, self._index, self._resolver = tree, index, resolver
        self._interfaces, self._solution = interfaces, solution
        self.all: Index = defaultdict(list)
        self.sure: Index = defaultdict(list)
        self.groups: dict[str, tuple[str, tuple[str, ...]]] = {}  # node: the name as written, and its candidates
        self._resolved: set[str] = set()
        self._modules = _modules_by_file(index)
        self._extras: dict[str, dict[Extra, list[str]]] = defaultdict(lambda: defaultdict(list))
        for path, some in extras.items():
            for extra in some:
                self._extras[extra.include.name][extra].append(path)

    def above(self, paths: Iterable[str], limit: int | None = None) -> set[str]:
        """The paths and all that leads to them, groups too. It stops early once that is more than the limit."""
        found = set(level := set(paths))
        while level and (limit is None or len(found) <= limit):
            self._resolve(self._names(level) - self._resolved)
            level = set().union(*map(self.all.__getitem__, self.all.keys() & level)) - found
            found |= level
        return found

    def includers(self, path: str) -> set[str]:
        """Of a file that a walk has been to."""
        sources = set(self.all.get(path, ()))
        groups = self.groups.keys() & sources
        return (sources - groups).union(*map(self.all.__getitem__, groups))

    def surely_above(self, paths: Iterable[str]) -> set[str]:
        return _spread(paths, self.sure, set())

    def ambiguity(self, paths: Collection[str], above: set[str]) -> tuple[set[str], Counter[str]]:
        """The files that get to the paths through no ambiguous name, and the names at which the doubt begins."""
        groups = self.groups.keys() & above
        settled, uses = _spread(paths, self.all, groups) if groups else above, Counter[str]()
        for group in groups:
            written, candidates = self.groups[group]
            # Every doubtful way to the paths passes a name that has a candidate among the settled files.
            if not settled.isdisjoint(candidates) and not settled.issuperset(self.all[group]):
                uses[written] += len(self.all[group])
        return settled, uses

    def readers(self, above: set[str], numbers: Mapping[str, int]) -> Readers:
        """The units that read each file that a walk has been to, when every edge holds for all of them."""
        readers = Readers(lambda path: BitMap([numbers[path]] if path in numbers else []))
        included = self.all.keys() & above
        adjacency: dict[str, list[Edge]] = {node: [] for node in included}
        for node in included:
            includers, edge = self.all[node], Edge(node, None)
            readers[node] = BitMap(list(map(numbers.__getitem__, numbers.keys() & [node, *includers])))
            for includer in included.intersection(includers):
                adjacency[includer].append(edge)
        propagate(readers, included, adjacency)
        return readers

    def is_reached_by_any_name(self, nodes: set[str]) -> bool:
        """Whether an include of an unlike name can lead to one of the nodes.

        A link to a folder stands in the middle of a spelling, and a build's system headers read standard names.
        """
        if any(not nodes.isdisjoint(links) for links in self._tree.listing.links.to_folder.values()):
            return True
        return isinstance(self._resolver, Searcher) and not nodes.isdisjoint(self._resolver.shadowing)

    def _names(self, nodes: set[str]) -> set[str]:
        """The names of the includes that could lead to any of the nodes."""
        if self.is_reached_by_any_name(nodes):
            return {*self._index.lines_naming, *self._extras}
        return self._tree.listing.names(nodes).union(*map(self._modules.__getitem__, self._modules.keys() & nodes))

    def _resolve(self, names: set[str]) -> None:
        self._resolved |= names
        for line, paths in self._index.naming(self._index.lines_naming.keys() & names):
            include = include_at(line)
            if include.directive is Directive.IMPORT:
                self._link(include, self._interfaces(include), paths)
            elif include.directive is not Directive.MODULE:
                for resolution, some in self._resolver.resolve_all(paths, include):
                    self._link(include, resolution, some)
        for name in self._extras.keys() & names:
            for extra, paths in self._extras[name].items():
                self._link(extra.include, self._resolver.resolve(extra.origin, extra.include), paths, extra)

    def _link(self, include: Include, resolution: Resolution, paths: list[str], extra: Extra | None = None) -> None:
        is_plain = include.directive in _READ_FOR_SURE and (not extra or extra.kind is Kind.FORCED)
        for choice in resolution.choices:
            includers, sure = self._followers(include, choice, paths, extra)
            if choice.doubt == AMBIGUOUS and includers:
                # Guesses that differ only in their likely file share their targets, and so their group.
                group = f"\0{id(choice.targets)}"
                self.all[group] += includers
                includers = [] if group in self.groups else [group]
                self.groups.setdefault(group, (include.operand, choice.targets))
            for target in choice.targets if includers else ():
                self.all[target] += includers
                if choice.doubt == SURE and is_plain:
                    self.sure[target] += sure

    def _followers(
        self, include: Include, choice: Choice, paths: list[str], extra: Extra | None
    ) -> tuple[list[str], list[str]]:
        """The files from which some reader may take the choice, and those from which every reader does."""
        limits = [some for some in (choice.holds_for, extra.holds_for if extra else None) if some is not None]
        if not self._solution or not (limits or include.condition):
            return paths, [] if include.condition else paths
        solution, nobody, maybe, sure = self._solution, BitMap(), [], []
        for path in paths:
            readers = solution.readers.get(path, nobody)
            following = BitMap.intersection(readers, *limits) if limits else readers
            if not following <= solution.never.get((path, include.line), nobody):
                maybe.append(path)
                is_true = not include.condition or readers <= solution.always.get((path, include.line), nobody)
                if is_true and len(following) == len(readers):
                    sure.append(path)
        return maybe, sure


def _modules_by_file(index: IncludeIndex) -> Index:
    """The module that each interface or partition provides."""
    provided = defaultdict(list)
    for line in lines_of(Directive.MODULE, index.files_with):
        for path in index.files_with[line]:
            provided[path].append(include_at(line).name)
    return provided


def _spread(starts: Iterable[str], sources: Index, barred: set[str]) -> set[str]:
    """All that leads to the starts. It goes a whole level at a time, which keeps the work inside `set`."""
    found = set(level := set(starts))
    while level := set().union(*map(sources.__getitem__, sources.keys() & level)) - found - barred:
        found |= level
    return found
