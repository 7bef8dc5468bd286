"""Finds the line behind an edge. Only what a report shows needs one, so records do not keep them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse

from pyroaring import BitMap

from impact_check.graph.edges import Edges
from impact_check.graph.extras import Kind
from impact_check.graph.tree import Tree
from impact_check.model.graph import Edge, Hop
from impact_check.model.paths import is_internal
from impact_check.scan import facts, scanner
from impact_check.scan.facts import Include, Located

_MANY = 500  # files. Lexing fewer is quicker than loading the cache of line numbers.


class Lines:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._located: dict[str, list[Located[Include]]] = {}
        self._numbered: dict[str, str] = {}

    def prepare(self, paths: Collection[str]) -> None:
        """Numbers the lines of many files at once, on all cores and through the cache."""
        if len(paths) >= _MANY:
            self._numbered |= self._tree.facts(scanner.line_numbers, filterfalse(self._numbered.__contains__, paths))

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

    def targets(self, hop: Hop, edges: Edges, among: BitMap | None) -> set[str]:
        """All that the line of a hop leads to."""
        named = self._hops(hop.path, edges, among, self._tree.listing.names([hop.target]))
        return {other.target for other in named if other.line == hop.line}

    def _hops(self, path: str, edges: Edges, among: BitMap | None, names: set[str] | None) -> Iterator[Hop]:
        if path in self._numbered:
            numbered = facts.numbered_in(self._numbered[path])
        else:
            numbered = [(one.line, one.fact) for one in self.includes(path)]
        found: list[tuple[Sequence[Edge], int | None, str, bool]] = [
            (edges.of_line(path, include), line, include.text, bool(include.condition))
            for line, include in numbered
            if names is None or include.name in names
        ]
        for extra in edges.extras(path):
            macro_lines = (line for line, include in numbered if include.operand == extra.macro)
            line = next(macro_lines, None) if extra.kind is Kind.COMPUTED else None
            is_conditional = extra.kind in (Kind.COMPUTED, Kind.PRECOMPILED)
            found.append((edges.of_extra(path, extra), line, extra.text, is_conditional))
        for leading, line, text, is_conditional in found:
            for edge in edges.through_junctions(leading):
                is_followed = among is None or edge.holds_for is None or edge.holds_for.intersect(among)
                if is_followed and not is_internal(edge.target):
                    yield Hop(path, edge.target, line, text, is_conditional)
