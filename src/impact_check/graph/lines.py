"""Finds the line behind an edge. Only what a report shows needs one, so records do not keep them."""

from collections.abc import Iterator, Sequence

from pyroaring import BitMap

from impact_check.graph.edges import Edges
from impact_check.graph.extras import Kind
from impact_check.graph.tree import Tree
from impact_check.model.graph import Edge, Hop
from impact_check.model.paths import is_internal
from impact_check.scan import facts
from impact_check.scan.facts import Include, Located


class Lines:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._located: dict[str, list[Located[Include]]] = {}

    def includes(self, path: str) -> list[Located[Include]]:
        if path not in self._located:
            self._located[path] = facts.located_includes(self._tree.contents(path)) if self._tree.lines(path) else []
        return self._located[path]

    def hops(self, path: str, edges: Edges, among: BitMap | None, to: str | None) -> list[Hop]:
        """The file's includes that some of the compilations follow, once for each target or only to one."""
        names = self._tree.listing.names([to]) if to else None
        hops = [hop for hop in self._hops(path, edges, among, names) if to in (None, hop.target)]
        if to and not hops:  # A module, for one, is named unlike its file.
            hops = [hop for hop in self._hops(path, edges, among, None) if hop.target == to]
        return sorted(dict.fromkeys(hops), key=lambda hop: hop.line or 0)

    def _hops(self, path: str, edges: Edges, among: BitMap | None, names: set[str] | None) -> Iterator[Hop]:
        found: list[tuple[Sequence[Edge], int | None, str, bool]] = [
            (edges.of_line(path, one.fact), one.line, one.fact.text, bool(one.fact.condition))
            for one in self.includes(path)
            if names is None or one.fact.name in names
        ]
        for extra in edges.extras(path):
            macro_lines = (one.line for one in self.includes(path) if one.fact.operand == extra.macro)
            is_computed = extra.kind is Kind.COMPUTED
            found.append(
                (edges.of_extra(path, extra), next(macro_lines, None) if is_computed else None, extra.text, is_computed)
            )
        for leading, line, text, is_conditional in found:
            for edge in edges.through_junctions(leading):
                is_followed = among is None or edge.holds_for is None or edge.holds_for.intersect(among)
                if is_followed and not is_internal(edge.target):
                    yield Hop(path, edge.target, line, text, is_conditional)
