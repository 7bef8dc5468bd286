"""What each node of a graph costs to parse, in microseconds."""

from collections.abc import Collection

from impact_check.graph.tree import Tree
from impact_check.libraries import table
from impact_check.model.paths import is_external, is_internal
from impact_check.resolve.resolution import Resolver, library_name
from impact_check.scan import scanner


class Weights:
    """An external header weighs nothing itself: it leads to the table's parts, or to a file on disk."""

    def __init__(self, tree: Tree, resolver: Resolver, *, has_build: bool) -> None:
        self._tree, self._resolver, self._has_build = tree, resolver, has_build

    def of(self, nodes: Collection[str]) -> list[int]:
        files = [node for node in nodes if node[0] not in "<\0" and self._is_weighed(node)]
        weighed = self._tree.facts(scanner.weight, files)
        return [int(weighed[node]) if node in weighed else self._of_other(node) or 0 for node in nodes]

    def is_unpriced(self, node: str) -> bool:
        if is_internal(node) or self._tree.is_link(node) or (not is_external(node) and self._is_weighed(node)):
            return False
        return self._of_other(node) is None

    def _is_weighed(self, path: str) -> bool:
        """Without a build, untracked files are left out, so that a commit has one price on every machine."""
        return not self._tree.is_link(path) and (self._has_build or not self._tree.is_untracked(path))

    def _of_other(self, node: str) -> int | None:
        if is_internal(node):
            return table.part(node).microseconds
        if is_external(node) and (
            table.is_library_header(library_name(node[1:-1]) or "") or self._resolver.installed(node)
        ):
            return 0
        return next((weight for matches, weight in reversed(self._tree.layout.weights) if matches(node)), None)
