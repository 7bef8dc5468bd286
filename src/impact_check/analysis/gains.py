"""What some compilations read on one side of a change and not on the other, and which includes bring it."""

from collections.abc import Collection, Container, Iterator, Mapping
from functools import cached_property

from msgspec import Struct
from pyroaring import BitMap

from impact_check.analysis.cost import text_readers
from impact_check.analysis.rebuild import new_names
from impact_check.model.graph import Graph, Hop, Reach, Reading, Sides
from impact_check.model.walk import walk

CHAINS = 100  # Only the first lines of a list get an example chain, since each costs a search.


class Side(Struct, frozen=True):
    graph: Graph
    reach: Reach


class Gains:
    """What the new side reads and the old one does not. Files bear the new side's names."""

    def __init__(
        self,
        old: Side,
        new: Side,
        renamed: Mapping[str, str],
        rewired: Collection[str],
        reading: Reading,
        real: Side | None = None,
    ) -> None:
        """If the new side is only supposed, what the `real` one does not read is no gain."""
        self.old, self.new, self.reading, self._real = old, new, reading, real
        self._renamed, self._rewired = renamed, rewired
        self._old_names = {new_name: old_name for old_name, new_name in renamed.items()}

    @classmethod
    def of(cls, sides: Sides, units: BitMap, reading: Reading, real: Side | None = None) -> Gains:
        before, after = sides.reach(units, reading)
        old, new = Side(sides.base, before), Side(sides.head, after)
        return cls(old, new, new_names(sides.changes), sides.rewired, reading, real)

    def reversed(self) -> Gains:
        """What is lost."""
        return Gains(self.new, self.old, self._old_names, self._rewired, self.reading)

    def old_name(self, path: str) -> str:
        return self._old_names.get(path, path)

    def readers_before(self, path: str) -> BitMap:
        return self.old.reach.readers[self.old_name(path)]

    def really(self, path: str, readers: BitMap) -> BitMap:
        """Those of a file's readers that read it on the real side too."""
        if not self._real or not readers:
            return readers
        files = self._real.graph.files
        return readers & text_readers(self._real.reach, files, files.holder(path))

    @cached_property
    def nodes(self) -> dict[str, BitMap]:
        """Each included node that has new readers, and those readers."""
        before, after = self.old.reach.readers, self.new.reach.readers
        unlike = [node for node, some in after.items() if before.get(node) is not some]
        nodes = sorted({*unlike, *(after.keys() & self._old_names.keys())})
        gained = {node: readers for node in nodes if (readers := after[node] - self.readers_before(node))}
        is_real = all(len(self.really(node, readers)) == len(readers) for node, readers in gained.items())
        return gained if is_real else self._through_real_files(gained)

    def _through_real_files(self, gained: Mapping[str, BitMap]) -> dict[str, BitMap]:
        """The gains that the added edges bring by way of files that the real side reads too."""
        found: dict[str, BitMap] = {}
        waiting = [(target, self.really(path, flow)) for path, target, flow in self.added_edges()]
        while waiting:
            node, flow = waiting.pop()
            if node in gained and (more := self.really(node, flow & gained[node]) - found.get(node, BitMap())):
                found[node] = more | found.get(node, BitMap())
                waiting += [(target, more & some) for target, some in self.new.reach.flows(node).items()]
        return dict(sorted(found.items()))

    @cached_property
    def texts(self) -> dict[str, BitMap]:
        """The same for the text of each file, under whichever name it is read."""
        old, new = self.old, self.new
        if not new.graph.files.links() and not old.graph.files.links():
            return self.nodes
        linked = new.graph.files.links().keys() | old.graph.files.links().keys()
        gained = {
            path: text_readers(new.reach, new.graph.files, path)
            - text_readers(old.reach, old.graph.files, self.old_name(path))
            for path in sorted({*self.nodes, *linked, *self._rewired})
        }
        for path in gained if self._real else ():
            names = (path, *new.graph.files.links().get(path, ()))
            gained[path] &= BitMap.union(BitMap(), *(self.nodes.get(name, BitMap()) for name in names))
        return {path: readers for path, readers in gained.items() if readers}

    def added_edges(self) -> Iterator[tuple[str, str, BitMap]]:
        """Each includer and target, with the compilations that go that way now and for which there was no such edge."""
        for path in sorted(self._rewired):
            if flows := self.new.reach.flows(path):
                for edge in self.old.graph.edges(self.old_name(path), self.reading):
                    if (target := self._renamed.get(edge.target, edge.target)) in flows:
                        flows[target] = BitMap() if edge.holds_for is None else flows[target] - edge.holds_for
                yield from ((path, target, flow) for target, flow in flows.items() if flow)

    @cached_property
    def gaining_edges(self) -> list[tuple[str, str, BitMap]]:
        """The added edges whose target is new to some of their compilations, and those compilations."""
        edges = self.added_edges() if self.nodes else ()
        return [(p, t, some) for p, t, flow in edges if t in self.nodes and (some := flow & self.nodes[t])]

    def below(self, target: str, within: Container[str]) -> list[str]:
        """The node, and what it brings with it."""
        return list(walk([target], lambda node: filter(within.__contains__, self.new.reach.flows(node))))

    def hop(self, path: str, target: str) -> Hop:
        """The line of an edge."""
        return next(iter(self.new.graph.hops(path, self.reading, target)), Hop(path, target))

    def unit(self, compilation: int) -> str:
        """The new side's name for a compilation's unit."""
        unit = self.new.reach.numbering.unit_of(compilation)
        return unit if unit in self.new.reach.numbering.numbers else self._renamed.get(unit, unit)
