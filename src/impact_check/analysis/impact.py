"""The impact of a change: the answers that a policy asks for, each worked out when it is first needed."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from msgspec import structs
from pyroaring import BitMap

from impact_check.analysis.dependencies import find_cycles, find_dependencies
from impact_check.analysis.growth import GrowthMeter
from impact_check.analysis.rebuild import Rebuilt, Side, new_names, number_units
from impact_check.analysis.spread import trace_spread
from impact_check.model.change import Change
from impact_check.model.graph import Chain
from impact_check.model.impact import Dependency, Growth, Spread
from impact_check.model.paths import Matcher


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
        if len(changes) == len(self.rebuild.by_change):
            return self
        graph = self.base.graph
        if graph is not self.head.graph:
            graph = graph.taking({path for change in changes for path in change.paths}, self.head.graph)
        base, head = number_units(self.base.graph, graph, list(changes))
        by_change = {change: self.rebuild.by_change[change] for change in changes}
        if graph.units != self.units:
            # Here a unit has its old name if its rename is among the changes left out.
            old_name = {new: old for old, new in new_names(self.changes).items()}
            names = [unit if unit in head.numbers else old_name.get(unit, unit) for unit in self.units]
            by_change = {
                change: BitMap(head.numbers[names[n]] for n in units if names[n] in head.numbers)
                for change, units in by_change.items()
            }
        return ChangeImpact(base, head, structs.replace(self.rebuild, by_change=by_change), self._times)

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

    def new_dependencies(self, source: Matcher, target: Matcher) -> list[Dependency]:
        return find_dependencies(self.base.graph, self.head.graph, self.changes, source, target)

    def new_cycles(self) -> list[Chain]:
        return find_cycles(self.base.graph, self.head.graph, self.changes)

    @cached_property
    def _meter(self) -> GrowthMeter:
        return GrowthMeter(self.base, self.head, self.rebuilt(self.changes), self.changes)
