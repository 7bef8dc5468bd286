"""Walks from changed files up to the units that may read them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from pyroaring import BitMap

from impact_check.includes.lexer import ALWAYS
from impact_check.includes.readers import find_readers
from impact_check.includes.resolve import AMBIGUOUS, SURE, Reading
from impact_check.includes.tree import Index
from impact_check.includes.view import Implied, View
from impact_check.model.graph import Dependents, Readers


def find_dependents(edges: "Incoming", paths: Collection[str], roots: Mapping[str, int]) -> Dependents:
    above = edges.above(paths)
    groups = edges.groups.keys() & above
    settled = _spread(paths, edges.all, groups) if groups else above
    uses = Counter[str]()
    for group in groups:
        written, candidates = edges.groups[group]
        # Every doubtful way to the paths passes a name that has a candidate among the settled files.
        if not settled.isdisjoint(candidates) and not settled.issuperset(edges.all[group]):
            uses[written] += len(edges.all[group])

    def numbers(files: set[str]) -> BitMap:
        return BitMap(list(map(roots.__getitem__, roots.keys() & files)))

    def readers() -> Readers:
        return find_readers({node: edges.all[node] for node in edges.all.keys() & above}, roots)

    result = Dependents(readers, above, numbers(_spread(paths, edges.sure, set())), numbers(settled), uses)
    result.includers = {path: edges.files_including(path) for path in paths}
    # With one included file among the paths, whatever else is above them reads that file.
    included = edges.all.keys() & paths
    if len(included) == 1 and (len(paths) == 1 or roots.keys().isdisjoint(set(paths) - included)):
        result.reading = {path: numbers(above if path in included else {path}) for path in paths}
    else:
        result.reading = {path: result.readers[path] for path in paths}
    return result


def _spread(starts: Iterable[str], sources: Index, barred: set[str]) -> set[str]:
    """Breadth first, a whole level at a time, which keeps the work inside `set`."""
    found = set(level := set(starts))
    while level := set().union(*map(sources.__getitem__, sources.keys() & level)) - found - barred:
        found |= level
    return found


class Incoming:
    """The edges into each file.

    The users of an ambiguous name reach its candidates through one node for the group, so that a thousand
    users of a thousand namesakes make two thousand edges and not a million.
    """

    def __init__(self, view: View, within: Collection[str] | None) -> None:
        """Only those from the files `within`. With none given, names are resolved as a walk meets them."""
        self._resolver, self._tree = view.resolver, view.tree
        self.all: Index = defaultdict(list)
        self.sure: Index = defaultdict(list)
        self.groups: dict[str, tuple[str, tuple[str, ...]]] = {}  # node: the name as written, and its candidates
        self._unresolved = self._tree.spellings.copy() if within is None else {}
        users: Index = defaultdict(list)
        for path in within or ():
            for include in self._tree.includes(path):
                users[include].append(path)
        for include, includers in users.items():
            self._add(include, includers)
        self.imply(
            view.implied if within is None else {path: view.implied[path] for path in view.implied.keys() & within}
        )

    def imply(self, implied: Mapping[str, list[Implied]]) -> None:
        for path, edges in implied.items():
            for edge in edges:
                self._link(edge.include, self._resolver.possible(edge.origin, edge.include), [path])

    def above(self, paths: Iterable[str], limit: int | None = None) -> set[str]:
        """The paths and all that leads to them. It stops early once that is more than the limit."""
        found, users = set(level := set(paths)), self._tree.users
        while level and (limit is None or len(found) <= limit):
            for name in self._unresolved.keys() & self._tree.names(level) if self._unresolved else ():
                for include in users.keys() & self._unresolved.pop(name):
                    self._add(include, users[include])
            level = set().union(*map(self.all.__getitem__, self.all.keys() & level)) - found
            found |= level
        return found

    def files_including(self, path: str) -> set[str]:
        sources = set(self.all.get(path, ()))
        groups = self.groups.keys() & sources
        return (sources - groups).union(*map(self.all.__getitem__, groups))

    def _add(self, include: str, includers: list[str]) -> None:
        for reading, some in self._resolver.readings(include, includers):
            self._link(include, reading, some)

    def _link(self, include: str, reading: Reading, includers: list[str]) -> None:
        if reading.doubt == AMBIGUOUS:
            group = f"\0{len(self.groups)}"
            self.groups[group], self.all[group], includers = (include[1:], reading.targets), includers, [group]
        for target in reading.targets:
            self.all[target] += includers
            if reading.doubt == SURE and include[0] == ALWAYS:
                self.sure[target] += includers
