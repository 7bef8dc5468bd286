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
        self, old: Side, new: Side, renamed: Mapping[str, str], rewired: Collection[str], reading: Reading
    ) -> None:
        self.old, self.new, self.reading = old, new, reading
        self._renamed, self._rewired = renamed, rewired
        self._old_names = {new_name: old_name for old_name, new_name in renamed.items()}

    @classmethod
    def of(cls, sides: Sides, units: BitMap, reading: Reading) -> "Gains":
        before, after = sides.reach(units, reading)
        return cls(Side(sides.base, before), Side(sides.head, after), new_names(sides.changes), sides.rewired, reading)

    def reversed(self) -> "Gains":
        """What is lost."""
        return Gains(self.new, self.old, self._old_names, self._rewired, self.reading)

    def old_name(self, path: str) -> str:
        return self._old_names.get(path, path)

    def readers_before(self, path: str) -> BitMap:
        return self.old.reach.readers[self.old_name(path)]

    @cached_property
    def nodes(self) -> dict[str, BitMap]:
        """Each included node that has new readers, and those readers."""
        before, after = self.old.reach.readers, self.new.reach.readers
        unlike = [node for node, some in after.items() if before.get(node) is not some]
        nodes = sorted({*unlike, *(after.keys() & self._old_names.keys())})
        return {node: readers for node in nodes if (readers := after[node] - self.readers_before(node))}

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
