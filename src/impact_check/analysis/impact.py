"""The impact of a change: the answers that a policy asks for, each worked out when it is first needed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from pyroaring import BitMap

from impact_check.analysis.dependencies import find_cycles, find_dependencies
from impact_check.analysis.growth import GrowthMeter
from impact_check.analysis.rebuild import Rebuilt, Side, new_names
from impact_check.analysis.spread import trace_spread
from impact_check.model import words
from impact_check.model.change import BlindSpot, Change
from impact_check.model.graph import Chain
from impact_check.model.impact import Dependency, Growth, Spread
from impact_check.model.paths import Matcher

_NEGLIGIBLE = 0.1


def with_made_files_unchanged(base: Side, head: Side, changes: Sequence[Change]) -> Side:
    """A unity file or a precompiled header lists the sources of one side only. The other has not lost them."""
    old, new = base.graph, head.graph
    made = filter(new.is_made, new.rewired(old)) if new is not old else ()
    held = {path: path for path in made if new.targets(path) != old.targets(path)}
    return Side(new.holding_back(held, old, new_names(changes)), head.numbers) if held else head


class ChangeImpact:
    def __init__(self, base: Side, head: Side, rebuild: Rebuilt, times: Mapping[str, float] | None = None) -> None:
        """`times` gives each unit's compile time in seconds, where a build has recorded it."""
        self.base, self.head, self.rebuild, self._times = base, head, rebuild, times
        self._growth: dict[Matcher | None, Growth] = {}

    @property
    def units(self) -> Sequence[str]:
        return self.head.graph.units

    @property
    def changes(self) -> Sequence[Change]:
        return list(self.rebuild.by_change)

    def only(self, changes: Collection[Change]) -> "ChangeImpact":
        """The other files keep their old text. No path comes or goes with them, so no include is left dangling."""
        if len(changes) == len(self.rebuild.by_change):
            return self
        base, head, renamed = self.base.graph, self.head.graph, new_names(self.changes)
        others = set(self.changes).difference(changes)
        if base is not head:
            edited = [change for change in others if change.status != "added"]
            held = {change.path: change.old_path or change.path for change in edited}
            held |= {alias: alias for change in edited for alias in head.aliases(change.path)}
            # An untouched file reads another header once one of the others shadows it, or stops doing so.
            moved = {path for change in others if change.status != "modified" for path in change.paths}
            for path in set(head.rewired(base)).difference(path for change in self.changes for path in change.paths):
                if not moved.isdisjoint(head.targets(path) ^ base.targets(path)):
                    held[path] = path
            head = head.holding_back(held, base, renamed)
        return ChangeImpact(self.base, Side(head, self.head.numbers), self.rebuild, self._times)

    def brought_in_by(self, changes: Collection[Change]) -> dict[Change, Change]:
        _, found = self.rebuild.walks[0]
        causes = {change.path: change for change in changes}
        waiting = [
            c for c in self.changes if c.status == "added" and c.path not in causes and c.path not in self.head.numbers
        ]
        while ready := [c for c in waiting if found.includers[c.path] and found.includers[c.path] <= causes.keys()]:
            causes |= {change.path: causes[min(found.includers[change.path])] for change in ready}
            waiting = [change for change in waiting if change.path not in causes]
        return {change: causes[change.path] for change in self.changes if change.path in causes}

    def units_in(self, part: Matcher) -> BitMap:
        return BitMap(self.head.matching(part).values())

    def rebuilt(self, changes: Collection[Change]) -> BitMap:
        return BitMap.union(BitMap(), *(self.rebuild.by_change[change] for change in changes))

    def seconds(self, units: BitMap) -> float | None:
        if not self._times:
            return None
        usual = sum(self._times.values()) / len(self._times)  # for units that were never built
        return sum(self._times.get(self.units[number], usual) for number in units)

    def spread(self, change: Change, units: BitMap) -> Spread:
        return trace_spread(self.rebuild, self._meter.reach, change, units)

    def growth(self, part: Matcher | None = None) -> Growth:
        if self.base.graph is self.head.graph:
            return Growth()
        if part not in self._growth:
            self._growth[part] = self._meter.measure(part)
        return self._growth[part]

    def unpriced(self) -> Iterator[BlindSpot]:
        """The files that gain an include, and that many units may read without being likely to."""
        for change in self.changes if self.rebuild.ambiguous and self.base.graph is not self.head.graph else ():
            if not (doubtful := self.rebuild.by_change[change] & self.rebuild.ambiguous):
                continue
            priced, old = self._meter.reach.readers[change.path], change.old_path or change.path
            gains = change.status != "added" and self.head.graph.targets(change.path) - self.base.graph.targets(old)
            if gains and (left_out := len(doubtful - priced)) > len(priced) * _NEGLIGIBLE:
                message = (
                    f"Growth leaves out {words.count(left_out, 'unit')} that may read it through an ambiguous name."
                )
                yield BlindSpot(change.path, f"{message} A compile database would tell.", "unpriced")

    def new_dependencies(self, source: Matcher, target: Matcher) -> list[Dependency]:
        return find_dependencies(self.base.graph, self.head.graph, self.changes, source, target)

    def new_cycles(self) -> list[Chain]:
        return find_cycles(self.base.graph, self.head.graph, self.changes)

    @cached_property
    def _meter(self) -> GrowthMeter:
        return GrowthMeter(self.base, self.head, self.rebuild.scanned, self.changes)
