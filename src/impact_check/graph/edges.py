"""The edges from each node of a graph, in one reading. Every walk gets its edges here."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from operator import attrgetter

from msgspec import Struct
from pyroaring import BitMap

from impact_check.graph.extras import Extra
from impact_check.graph.tree import Tree
from impact_check.libraries import table
from impact_check.model.graph import Edge
from impact_check.model.paths import is_external, is_internal
from impact_check.resolve.resolution import UNREADABLE, Choice, Resolution, Resolver, library_name
from impact_check.scan.facts import Directive, Include, include_at, is_conditional

# An include with more targets than this leads to them through a node of its own, so that a thousand includers of a
# thousand namesakes make two thousand edges and not a million.
_JUNCTION_SIZE = 8
_JUNCTION = "\0junction "
TEXTUAL = (Directive.INCLUDE, Directive.INCLUDE_NEXT, Directive.EMBED)  # They put their target's text into the unit.
IMPORTS = (Directive.HEADER_UNIT, Directive.IMPORT)  # They cost no parsing, and the compiler does not list them.

type Gate = Callable[[str, Include], BitMap | None]  # the compilations that may read a file's line; None for all


class Follow(Struct, frozen=True):
    """Which edges a walk takes."""

    directives: tuple[Directive, ...]
    targets: Callable[[Choice], Iterable[Edge]]
    unlikely_extras: BitMap | bool = False  # whether it takes them; or for which compilations
    libraries: Mapping[str, BitMap] | None = None  # by dialect, if it goes on into library headers
    platforms: Mapping[str, BitMap] = {}  # the compilations for each, where no build says what they read


def every_target(choice: Choice) -> Iterable[Edge]:
    return (Edge(target, choice.holds_for) for target in choice.targets)


def likely_target(choice: Choice) -> Iterable[Edge]:
    return [Edge(choice.likely, choice.holds_for)] if choice.likely else []


def restricted(edges: Sequence[Edge], to: BitMap | None) -> Sequence[Edge]:
    """The edges for some compilations alone."""
    if to is None:
        return edges
    narrowed = (Edge(edge.target, to if edge.holds_for is None else to & edge.holds_for) for edge in edges)
    return [edge for edge in narrowed if edge.holds_for]


class Edges:
    def __init__(
        self,
        tree: Tree,
        resolver: Resolver,
        follow: Follow,
        extras: Callable[[str], Sequence[Extra]],
        gate: Gate | None = None,
        interfaces: Callable[[Include], Resolution] | None = None,
    ) -> None:
        """With no `gate`, every branch is followed. `interfaces` resolves the imports of modules."""
        self.tree, self.extras = tree, extras
        self._resolver, self._follow, self._gate, self._interfaces = resolver, follow, gate, interfaces
        self._from: dict[str, Sequence[Edge]] = {}
        self._of_resolution: dict[Resolution, Sequence[Edge]] = {}
        self._has_junctions = False

    def from_all(self, nodes: Iterable[str]) -> dict[str, Sequence[Edge]]:
        """The edges from each node, scanning all the files at once that need it. They may lead to junctions."""
        known, nodes = self._from, list(nodes)
        new = [node for node in nodes if node not in known]
        self.tree.records(node for node in new if node[0] not in "<\0")
        for node in new:
            known[node] = self._from_library(node) if is_internal(node) or is_external(node) else self._from_file(node)
        return {node: known[node] for node in nodes}

    def from_node(self, node: str) -> list[Edge]:
        """A node's edges, each to a real target. They are sorted, so that no answer depends on an earlier walk."""
        edges = self._from[node] if node in self._from else self.from_all([node])[node]
        return sorted(self.through_junctions(edges), key=attrgetter("target"))

    def through_junctions(self, edges: Iterable[Edge]) -> list[Edge]:
        edges, direct = list(edges), list[Edge]()
        if not self._has_junctions:
            return edges
        for edge in edges:
            direct += restricted(self._from[edge.target], edge.holds_for) if is_junction(edge.target) else [edge]
        return direct

    def of_line(self, path: str, include: Include, origin: str | None = None) -> Sequence[Edge]:
        """The edges of one include in a file."""
        if include.directive not in self._follow.directives:
            return ()
        gate = self._gate(path, include) if include.condition and self._gate else None
        if gate is not None and not gate:
            return ()
        if include.directive is Directive.IMPORT and self._interfaces:
            return restricted(self._leading(self._interfaces(include)), gate)
        edges = self._leading(self._resolver.resolve(path if origin is None else origin, include))
        if len(edges) > 1 and _may_be_absent(self.tree, path, include):
            edges = [edge for edge in edges if edge.target != UNREADABLE]
        return edges if gate is None else restricted(edges, gate)

    def of_extra(self, path: str, extra: Extra) -> Sequence[Edge]:
        taken = extra.is_likely or self._follow.unlikely_extras
        edges = restricted(self.of_line(path, extra.include, extra.origin), extra.holds_for) if taken else ()
        return restricted(edges, taken) if isinstance(taken, BitMap) else edges

    def of_all(self, paths: list[str], include: Include) -> Iterable[tuple[Sequence[Edge], list[str]]]:
        """The edges of one include that many files have, and the files for which they hold."""
        if include.directive is not Directive.INCLUDE or "__has_include" in include.line:
            return [(self.of_line(path, include), [path]) for path in paths]
        gate = None
        if include.condition and self._gate:
            gate, *others = (self._gate(path, include) for path in paths)
            if any(other is not gate for other in others):
                return [(self.of_line(path, include), [path]) for path in paths]
        found = self._resolver.resolve_all(paths, include) if gate is None or gate else ()
        return [(restricted(self._leading(resolution), gate), some) for resolution, some in found]

    def borrow(self, other: Edges, but: Collection[str], *, is_numbered_alike: bool) -> None:
        """Takes over the edges that another graph has worked out, but for some files. Its targets must be the same."""
        known = other._from.copy()
        for path in but:
            known.pop(path, None)
        if not is_numbered_alike:
            files = self.tree.records(node for node in known if node[0] not in "<\0" and not self.extras(node))
            known = {path: known[path] for path, record in files.items() if not is_conditional(record)}
        self._from, self._has_junctions = known | self._from, self._has_junctions or other._has_junctions

    def learn(self, edges: Mapping[str, Sequence[Edge]]) -> None:
        """Takes the edges of many files that were found line by line, which is quicker than file by file."""
        self._from.update(edges)

    def forget(self, path: str) -> None:
        """For the solver, whose gates open as it goes."""
        self._from.pop(path, None)

    def _from_file(self, path: str) -> list[Edge]:
        edges: list[Edge] = []
        for line in self.tree.lines(path):
            edges += self.of_line(path, include_at(line))
        for extra in self.extras(path):
            edges += self.of_extra(path, extra)
        return edges

    def _leading(self, resolution: Resolution) -> Sequence[Edge]:
        if (edges := self._of_resolution.get(resolution)) is None:
            edges = [edge for choice in resolution.choices for edge in self._follow.targets(choice)]
            if len(edges) > _JUNCTION_SIZE:
                self._from[junction := f"{_JUNCTION}{len(self._of_resolution)}"] = edges
                edges, self._has_junctions = [Edge(junction, None)], True
            self._of_resolution[resolution] = edges
        return edges

    def _from_library(self, node: str) -> Sequence[Edge]:
        dialects = self._follow.libraries
        if dialects is None:
            return ()
        if is_internal(node):
            return [Edge(part, None) for part in table.part(node).includes]
        if not (name := library_name(node[1:-1])):
            return [edge for choice in self._resolver.installed(node) for edge in likely_target(choice)]
        parts = ((table.first_part(name, dialect), some) for dialect, some in dialects.items())
        edges = [Edge(part, some if len(dialects) > 1 else None) for part, some in parts if part]
        # However unsure the #if around it, a build for Linux does not read <windows.h>.
        platforms = self._follow.platforms
        having = [some for platform, some in platforms.items() if table.exists_on(name, platform)]
        return edges if len(having) == len(platforms) else restricted(edges, BitMap.union(BitMap(), BitMap(), *having))


def is_junction(node: str) -> bool:
    return node.startswith(_JUNCTION)


def _may_be_absent(tree: Tree, path: str, include: Include) -> bool:
    """Whether finding no file means that none is read, rather than that the build has yet to make it."""
    is_installed = path.startswith("../") and path not in tree
    return is_installed or include.directive in (Directive.PROBE, Directive.EMBED) or "__has_include" in include.line
