"""The impact of a change: the answers that a policy asks for, each worked out when it is first needed."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial

from msgspec import structs
from pyroaring import BitMap

from impact_check.analysis.cost import MANY_UNITS, MICROSECONDS, Costs, Estimate, alternatives
from impact_check.analysis.cycles import find_cycles
from impact_check.analysis.dependencies import find_dependencies
from impact_check.analysis.growth import GrowthMeter
from impact_check.analysis.loads import ChangeLoads
from impact_check.analysis.rebuild import Rebuilt, all_units
from impact_check.analysis.spread import trace_spread
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Graph, Sides
from impact_check.model.impact import Dependency, Detail, Growth, Spread
from impact_check.model.paths import Matcher, Selector, is_source


class Shares:
    """The parts of the units, and what each cost at the base. A change and its variants have the same."""

    def __init__(self, sides: Sides) -> None:
        self._base, self._head = sides.base, sides.head
        self._totals: dict[str | None, float] = {}
        self._members: dict[Selector, BitMap] = {}

    def units_in(self, part: Selector) -> BitMap:
        """The units of either side that match, or that compile a source which does."""
        if part not in self._members:
            bundles = (number for number, sources in self._bundles.items() if any(map(part, sources)))
            self._members[part] = BitMap([*part.select(self._head.numbering.units), *bundles])
        return self._members[part]

    def seconds_at_base(self, part: Selector | None, platform: str | None) -> float:
        """What a part of the units cost, or all of them. For very many it is an estimate."""
        base = self._base
        among = next(some for name, some in alternatives(base) if platform in (None, name))
        if part:
            return self._of_all.of(base.numbering.compilations_of(self.units_in(part)) & among) / MICROSECONDS
        if platform not in self._totals:
            self._totals[platform] = self._of_whole.of(among) / MICROSECONDS
        return self._totals[platform]

    @cached_property
    def _of_whole(self) -> Costs | Estimate:
        units = all_units(self._base)
        return Estimate(self._base, units) if len(units) > MANY_UNITS else self._of_all

    @cached_property
    def _of_all(self) -> Costs:
        return Costs(self._base, all_units(self._base))

    @cached_property
    def _bundles(self) -> dict[int, list[str]]:
        numbers = () if self._head.platforms else self._head.numbering.numbers.items()
        return {number: sources for unit, number in numbers if (sources := self._head.bundled(unit))}


class ChangeImpact:
    """It implements `model.impact.Impact`, which says what each method returns."""

    def __init__(
        self,
        sides: Sides,
        rebuild: Rebuilt,
        times: Mapping[str, float] | None = None,
        held: frozenset[Change] = frozenset(),
        shares: Shares | None = None,
        whole: ChangeImpact | None = None,
    ) -> None:
        """`times` gives each unit's compile time, where a build has recorded it.

        The `held` changes count as undone, and `whole` is then the impact in which none is held.
        """
        self.sides, self.rebuild, self._times, self._held = sides, rebuild, times, held
        self.shares, self._whole = shares or Shares(sides), whole
        self._growth: dict[tuple[Selector | None, Detail], Growth] = {}
        self._variants: dict[frozenset[Change], ChangeImpact] = {}

    @property
    def base(self) -> Graph:
        return self.sides.base

    @property
    def head(self) -> Graph:
        return self.sides.head

    @cached_property
    def units(self) -> Sequence[str]:
        return self.head.numbering.units[: len(self.head.numbering.numbers)]

    @property
    def changes(self) -> Sequence[Change]:
        return self.sides.changes

    def only(self, changes: Collection[Change]) -> ChangeImpact:
        held = self._held.union(set(self.changes).difference(changes))
        if held == self._held:
            return self
        if held not in self._variants:
            whole = self._whole or self
            self._variants[held] = ChangeImpact(self.sides, self.rebuild, self._times, held, self.shares, whole)
        return self._variants[held]

    def brought_in_by(self, changes: Collection[Change]) -> dict[Change, Change]:
        _, found = self.rebuild.walks[0]
        causes = {change.path: change for change in changes}
        added = (one.path for one in self.changes if one.status == "added" and one.path not in causes)
        waiting = {path: found.includers(path) for path in added if path not in self.head.numbering.numbers}
        # New files may include each other, so those that anything else includes are dropped first.
        while shared := [path for path, includers in waiting.items() if includers - causes.keys() - waiting.keys()]:
            waiting = {path: waiting[path] for path in waiting.keys() - set(shared)}
        while ready := {path: min(known) for path, some in waiting.items() if (known := causes.keys() & some)}:
            causes |= {path: causes[includer] for path, includer in ready.items()}
            waiting = {path: waiting[path] for path in waiting.keys() - ready.keys()}
        return {change: causes[change.path] for change in self.changes if change.path in causes}

    def units_in(self, part: Selector) -> BitMap:
        return self.shares.units_in(part) & self._existing

    def rebuilt(self, changes: Collection[Change]) -> BitMap:
        return BitMap.union(BitMap(), *(self.rebuild.by_change[change] for change in changes))

    def seconds(self, units: BitMap) -> float | None:
        if not self._times:
            return None
        return sum(self._times.get(self.units[number], self._usual_time) for number in units)

    def spread(self, change: Change, units: BitMap) -> Spread:
        self.meter  # noqa: B018  # It follows the same units, and is quickest if it goes first.
        return trace_spread(self.rebuild, change, units)

    def growth(self, part: Selector | None = None, *, detail: Detail = Detail.LINES) -> Growth:
        growth = self._measured(part, detail)
        if part or not growth.seconds:
            return growth
        spreading, build = self.spreading(detail=Detail.TOTALS), self.seconds(self._existing)
        return structs.replace(
            growth,
            local_seconds=round(max(growth.seconds - max(spreading.seconds, 0), 0), 6),
            build_percent=100 * growth.seconds / build if build else None,
        )

    def spreading(self, part: Selector | None = None, *, detail: Detail = Detail.LINES) -> Growth:
        """It is never more than the whole, so that a change which makes the build lighter always passes."""
        if (shared := self.without_local) is None:
            return Growth()
        growth = shared._measured(part, detail)
        if shared is self:
            return growth
        whole = self._measured(part, Detail.TOTALS)
        seconds = min(growth.seconds, whole.seconds)
        return structs.replace(
            growth,
            seconds=seconds,
            local_seconds=whole.seconds - seconds,
            percent=growth.percent * seconds / growth.seconds if growth.seconds else 0.0,
            bytes=min(growth.bytes, whole.bytes),
            units=min(growth.units, whole.units),
            limited_units=min(growth.limited_units, whole.limited_units),
        )

    @cached_property
    def loads(self) -> ChangeLoads:
        return ChangeLoads(self.sides, self._held, lambda: self.meter.gains)

    def new_dependencies(self, source: Matcher, target: Matcher) -> list[Dependency]:
        return find_dependencies(self.sides, self._held, source, target)

    def new_cycles(self) -> list[Chain]:
        return find_cycles(self.sides, self._held)

    @cached_property
    def meter(self) -> GrowthMeter:
        lasting = self.rebuild.scanned & all_units(self.base)
        real = self._whole.meter.gains.new if self._whole else None
        return GrowthMeter(self.sides.comparable(lasting, self._held), lasting, real)

    def _measured(self, part: Selector | None, detail: Detail) -> Growth:
        if self.base is self.head or not self.rebuild.scanned:
            return Growth()
        if (part, detail) not in self._growth:
            # A component's total is spared unless it is asked for. The report gives the whole's in any case.
            total_of = partial(self.shares.seconds_at_base, part) if not part or detail >= Detail.PERCENT else None
            growth, among = self.meter.totals(self.units_in(part) if part else None, total_of)
            self._growth[part, detail] = self.meter.explained(growth, among) if detail is Detail.LINES else growth
        return self._growth[part, detail]

    @cached_property
    def without_local(self) -> ChangeImpact | None:
        """The impact without the edits to sources that only one unit reads. None if that leaves nothing."""
        numbers = self.head.numbering.numbers

        def is_local(change: Change) -> bool:
            is_edited_source = change.status in ("modified", "renamed") and (
                change.path in numbers or is_source(change.path)
            )
            return is_edited_source and len(self.meter.gains.new.reach.units[change.path]) <= 1

        if self.base is self.head or not self.rebuild.scanned:
            return None
        shared = [change for change in self.changes if change in self._held or not is_local(change)]
        if not any(self.rebuild.by_change[change] for change in shared if change not in self._held):
            return None
        return self.only(shared)

    @cached_property
    def _existing(self) -> BitMap:
        return all_units(self.head)

    @cached_property
    def _usual_time(self) -> float:
        """For units that were never built."""
        return sum(self._times.values()) / len(self._times) if self._times else 0.0
