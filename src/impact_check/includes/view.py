"""The graph as the units that share one search path see it. Edges are resolved when they are asked for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from msgspec import Struct

from impact_check.includes.lexer import ALWAYS
from impact_check.includes.readers import find_readers
from impact_check.includes.resolve import AMBIGUOUS, DOUBTFUL, SURE, Reading, Resolver
from impact_check.includes.tree import Index
from impact_check.model.graph import Dependents, Reach
from impact_check.model.walk import walk


class Implied(Struct, frozen=True, array_like=True):
    """An include that is not written out in the file that makes it: a forced one, or a macro's value."""

    origin: str  # it is resolved as if it stood here
    include: str
    likely: bool = True
    operand: str = ""  # the macro, as written


class View:
    def __init__(self, resolver: Resolver, implied: Mapping[str, list[Implied]]) -> None:
        self.resolver, self.tree, self._implied = resolver, resolver.tree, implied
        self._likely: dict[str, list[str]] = {}
        self.twin: View | None = None  # a view that has the same edges, except from the differing files
        self.differing: Collection[str] = ()

    def likely(self, path: str) -> list[str]:
        if self.twin and path not in self.differing:
            return self.twin.likely(path)
        if (targets := self._likely.get(path)) is None:
            targets = self._likely[path] = self.resolver.likely(path, self.tree.includes.get(path, ()))
            for implied in self._implied.get(path, ()):
                targets += self.resolver.likely(implied.origin, [implied.include] * implied.likely)
        return targets

    def possible(self, path: str) -> Iterable[str]:
        return chain.from_iterable(reading.targets for reading in self.readings(path))

    def readings(self, path: str) -> Iterator[Reading]:
        for include in self.tree.includes.get(path, ()):
            yield self.resolver.possible(path, include)
        for implied in self._implied.get(path, ()):
            yield self.resolver.possible(implied.origin, implied.include)

    def forget(self) -> None:
        self._likely = {}

    def reach(self, roots: Mapping[str, int]) -> Reach:
        includes = {path: self.likely(path) for path in roots}
        includers: Index = defaultdict(list)
        queue = list(includes.items())
        for path, targets in queue:
            for target in targets:
                includers[target].append(path)
                if target not in includes:
                    includes[target] = onward = self.likely(target)
                    queue.append((target, onward))
        return Reach(find_readers(includers, roots), dict(includes))

    def closure(self, roots: Iterable[str]) -> list[str]:
        """Every file that the roots may read. A reading that many includes share is followed once."""
        followed: set[Reading] = set()

        def onward(path: str) -> Iterator[str]:
            for reading in self.readings(path):
                if reading not in followed:
                    followed.add(reading)
                    yield from reading.targets

        return list(walk(roots, onward))

    def dependents(self, paths: Collection[str], roots: Mapping[str, int], *, by_name: bool) -> Dependents:
        """Walks up from the paths. By name, it resolves only what it meets; otherwise all that the roots read."""
        edges = _Incoming(self, None if by_name else self.closure(roots))
        above = walk(paths, edges.nodes_above)
        includers = {node: sources for node in above if (sources := edges.all.get(node))}
        settled = set(walk(paths, lambda node: edges.settled(node))) if edges.groups else set(above)
        uses = Counter[str]()
        for group in edges.groups.keys() & above.keys():
            uses[edges.groups[group]] += len(set(edges.all[group]) - settled)
        return Dependents(
            find_readers(includers, roots),
            {path: edges.files_including(path) for path in paths},
            _spread(paths, edges.sure),
            settled,
            dict(+uses),
        )


def _spread(starts: Iterable[str], sources: Index) -> set[str]:
    found = set(frontier := set(starts))
    while frontier := set().union(*map(sources.__getitem__, sources.keys() & frontier)) - found:
        found |= frontier
    return found


class _Incoming:
    """The edges into each file.

    The users of an ambiguous name reach its candidates through one node for the group, so that a thousand
    users of a thousand namesakes make two thousand edges and not a million.
    """

    def __init__(self, view: View, within: list[str] | None) -> None:
        self._view, self._tree = view, view.tree
        self.all: Index = defaultdict(list)
        self.sure: Index = defaultdict(list)
        self.groups: dict[str, str] = {}  # node: the name as written
        self._expanded: set[str] | None = set() if within is None else None
        users: Index = defaultdict(list)
        for path in within or ():
            for include in self._tree.includes.get(path, ()):
                users[include].append(path)
        for include, includers in users.items():
            self._add(include, includers)
        for path in view._implied if within is None else view._implied.keys() & within:
            for implied in view._implied[path]:
                self._link(implied.include, view.resolver.possible(implied.origin, implied.include), [path])

    def nodes_above(self, node: str) -> list[str]:
        if self._expanded is not None and node not in self.groups:
            for name in self._tree.names(node):
                if name not in self._expanded:
                    self._expanded.add(name)
                    for include in self._tree.spellings.get(name, ()):
                        self._add(include, self._tree.users.get(include, []))
        return self.all.get(node, [])

    def settled(self, node: str) -> Iterable[str]:
        return set(self.all.get(node, ())).difference(self.groups.keys() & self.all.get(node, ()))

    def files_including(self, path: str) -> set[str]:
        sources = self.all.get(path, [])
        return {file for node in sources for file in (self.all[node] if node in self.groups else [node])}

    def _add(self, include: str, includers: list[str]) -> None:
        for reading, some in self._view.resolver.readings(include, includers):
            self._link(include, reading, some)

    def _link(self, include: str, reading: Reading, includers: list[str]) -> None:
        doubt = max(reading.doubt, SURE if include[0] == ALWAYS else DOUBTFUL)
        if doubt == AMBIGUOUS:
            group = f"\0{len(self.groups)}"
            self.groups[group], self.all[group], includers = include[1:], includers, [group]
        for target in reading.targets:
            self.all[target] += includers
            if doubt == SURE:
                self.sure[target] += includers
