"""What a change adds to every later build."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import mul

from pyroaring import BitMap

from impact_check.analysis.blame import blame
from impact_check.analysis.gains import Gains
from impact_check.analysis.rebuild import Side, new_names
from impact_check.model.change import Change
from impact_check.model.graph import Graph, Reach, Readers
from impact_check.model.impact import Growth, OwnText
from impact_check.model.paths import Matcher


class GrowthMeter:
    """Only units that are rebuilt can grow, so only they are followed."""

    def __init__(self, base: Side, head: Side, rebuilt: BitMap, changes: Sequence[Change]) -> None:
        self._base, self._head, renamed = base, head, new_names(changes)
        self._edited = {path for change in changes for path in (change.path, *head.graph.aliases(change.path))}
        self._touched = {path for change in changes for path in change.paths}
        self._touched.update(
            [link for side in (base, head) for path in self._touched for link in side.graph.aliases(path)]
        )
        count = len(head.numbers)
        self._old_roots = {unit: n for unit, n in base.numbers.items() if n >= count or n in rebuilt}
        self._roots = {head.graph.units[number]: number for number in rebuilt}
        self._lasting = rebuilt & BitMap(self._old_roots.values())
        self._gains = Gains(base.graph, head.graph, self._old_roots, self._roots, renamed)
        self.reach = self._gains.after

    def measure(self, part: Matcher | None) -> Growth:
        members = self._head.matching(part)
        units = self._lasting & BitMap(members.values()) if part else self._lasting
        gains, base, head = self._gains, self._base.graph, self._head.graph
        text = self._own_text(units)
        if gains.before is gains.after:
            grown = sum(file.bytes for file in text)
        else:
            files = gains.unlike | self._touched
            grown = weigh(head, gains.after, units, files) - weigh(base, gains.before, units, files)
        gainers = BitMap.union(BitMap(), *gains.new_text.values()) & units
        spared = BitMap()
        if grown <= 0:  # Splitting a header gives its readers one more, and may well leave them better off.
            older = (some for path, some in gains.new_text.items() if path in base.files or path not in head.files)
            spared = gainers.difference(BitMap(), *older)
        total = self._base_weight(part, members, grown) if grown else 0
        share = 100 * grown / total if total else 100.0 * bool(grown)
        return Growth(
            grown, share, len(gainers), blame(gains, head, units) if gainers else [], text, len(gainers - spared)
        )

    def _own_text(self, units: BitMap) -> list[OwnText]:
        gains, base, head = self._gains, self._base.graph, self._head.graph
        found, counted = [], defaultdict[str, BitMap](BitMap)
        for path in sorted(self._edited, key=lambda path: (head.is_link(path), path)):
            longer, file = head.size(path) - base.size(gains.old_name(path)), gains.names(path)[0]
            if longer and (readers := gains.after.readers[path] & gains.readers_before(path) & units - counted[file]):
                counted[file] |= readers
                found.append(OwnText(path, longer * len(readers), len(readers)))
        return sorted(found, key=lambda file: (-abs(file.bytes), file.path))

    def _base_weight(self, part: Matcher | None, members: Mapping[str, int], grown: int) -> int:
        """The bytes that all units read at the base. It is the one figure that needs the whole graph."""
        base, head, gains = self._base, self._head, self._gains
        old_members = base.matching(part)

        def name(chosen: Mapping[str, int]) -> str:
            return "\0".join(["weight of", *chosen] if part else ["weight"])

        def followed(side: Side, reach: Reach, chosen: Mapping[str, int]) -> int:
            roots = reach.readers.roots
            return weigh(side.graph, reach, BitMap(map(roots.__getitem__, roots.keys() & chosen.keys())))

        def from_scratch() -> int:
            rest = {unit: n for unit, n in old_members.items() if unit not in self._old_roots}
            return followed(base, gains.before, old_members) + followed(base, base.graph.reach(rest), rest)

        def carried() -> int:
            if self._old_roots == self._roots:
                return total + grown
            return total - followed(base, gains.before, old_members) + followed(head, gains.after, members)

        total = base.graph.remembered(name(old_members), from_scratch)
        if head.graph.expands_like(base.graph):
            head.graph.remembered(name(members), carried)  # Today's head is tomorrow's base.
        return total


def weigh(graph: Graph, reach: Reach, units: BitMap, only: set[str] | None = None) -> int:
    """The bytes of the repository's files that the units read, each file once for each unit."""
    readers = reach.readers
    included, roots = (some.keys() if only is None else some.keys() & only for some in (readers, readers.roots))
    counts = map(units.intersection_cardinality, map(readers.__getitem__, included))
    alone = [path for path in roots if path not in readers and readers.roots[path] in units]
    return sum(map(mul, graph.sizes(included), counts)) + sum(graph.sizes(alone)) - _read_twice(graph, readers, units)


def _read_twice(graph: Graph, readers: Readers, units: BitMap) -> int:
    """The bytes of the files that a unit reads again under another name."""
    total = 0
    for names in graph.linked():
        if len(some := [readers[name] & units for name in names if name in readers or name in readers.roots]) > 1:
            total += max(graph.sizes(names)) * (sum(map(len, some)) - len(BitMap.union(*some)))
    return total
