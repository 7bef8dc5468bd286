"""The whole build's cost, carried from each commit to the next so that no step has to add it all up again."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from pyroaring import BitMap

from impact_check.analysis.cost import MICROSECONDS, Costs, alternatives
from impact_check.analysis.growth import GrowthMeter
from impact_check.analysis.impact import ChangeImpact, Shares
from impact_check.analysis.rebuild import Rebuilt, all_units
from impact_check.model.graph import Graph, Sides
from impact_check.model.history import Cause, Commit, Parts, Step, Total
from impact_check.model.impact import Detail, Growth
from impact_check.model.paths import Selector


class Accounts:
    """What a ledger keeps a sum for: the build on each platform, and each component on the one that is shown."""

    def __init__(self, shown: int, components: Sequence[Selector]) -> None:
        """`shown` is the position of a platform."""
        self.shown, self._components = shown, components
        self._numbers: Mapping[str, int] = {}
        self._members = [BitMap() for _ in components]

    def compilations(self, graph: Graph) -> list[BitMap]:
        """Returns the compilations of each account, the platforms' first."""
        numbering = graph.numbering
        if numbering.numbers != self._numbers:  # Most commits add no unit, and matching them all is slow.
            self._numbers, names = numbering.numbers, list(numbering.numbers)
            chosen = (component.select(names) for component in self._components)
            self._members = [BitMap(numbering.numbers[names[at]] for at in positions) for positions in chosen]
        platforms = [among for _, among in alternatives(graph)]
        return [*platforms, *(numbering.compilations_of(units) & platforms[self.shown] for units in self._members)]


class Ledger(Struct, frozen=True):
    """The sums at one commit."""

    accounts: Accounts
    platforms: Sequence[str | None]
    units: int
    microseconds: list[int]  # for each account

    @property
    def total(self) -> Total:
        seconds = [amount / MICROSECONDS for amount in self.microseconds]
        return Total(self.units, seconds[self.accounts.shown], tuple(seconds[len(self.platforms) :]))


def open_ledger(graph: Graph, accounts: Accounts) -> Ledger:
    """Returns the ledger of a graph, by adding up every unit."""
    costs, platforms = Costs(graph, all_units(graph)), [platform for platform, _ in alternatives(graph)]
    return Ledger(accounts, platforms, len(all_units(graph)), list(map(costs.of, accounts.compilations(graph))))


def enter(ledger: Ledger, commit: Commit, sides: Sides, rebuilt: Rebuilt) -> tuple[Ledger, Step]:
    """Returns the ledger after a commit whose base it describes, and that commit's step."""
    impact = ChangeImpact(sides, rebuilt, shares=_KnownShares(sides, ledger))
    movement = _Movement(impact, ledger.accounts)
    sums = [amount + change for amount, change in zip(ledger.microseconds, movement.changes(), strict=True)]
    after = Ledger(ledger.accounts, ledger.platforms, len(impact.units), sums)
    growth = impact.growth()
    return after, Step(
        commit=commit,
        total=after.total,
        parts=movement.parts(sums[ledger.accounts.shown] - ledger.microseconds[ledger.accounts.shown]),
        growth_seconds=growth.seconds,
        growth_percent=growth.percent,
        platform=growth.platform,
        spread_percent=impact.spreading(detail=Detail.PERCENT).percent,
        rebuild_percent=100 * len(rebuilt.units) / max(len(impact.units), 1),
        include=next((line.include for line in growth.includes), None),
        cause=_main_cause(growth),
    )


class _KnownShares(Shares):
    """Takes the denominator of a percentage from the ledger."""

    def __init__(self, sides: Sides, ledger: Ledger) -> None:
        super().__init__(sides)
        self._by_platform: Mapping[str | None, int] = dict(zip(ledger.platforms, ledger.microseconds, strict=False))
        self._first = ledger.microseconds[0]

    def seconds_at_base(self, part: Selector | None, platform: str | None) -> float:
        if part:
            return super().seconds_at_base(part, platform)
        return self._by_platform.get(platform, self._first) / MICROSECONDS


class _Movement:
    """What one commit does to the sums. Only the units that it rebuilds, adds or removes are followed."""

    def __init__(self, impact: ChangeImpact, accounts: Accounts) -> None:
        self._impact, self._accounts = impact, accounts
        base, head = impact.base, impact.head
        self._old, self._new = all_units(base), all_units(head)
        # A renamed unit may change its component or its language, so it leaves and comes back.
        names = (change.path for change in impact.changes if change.old_path)
        renamed = BitMap(head.numbering.numbers[name] for name in names if name in head.numbering.numbers)
        self._staying = (self._old & self._new) - renamed
        self._leaving, self._coming = Costs(base, self._old - self._staying), Costs(head, self._new - self._staying)

    def changes(self) -> list[int]:
        """Returns the change in each account, in microseconds."""
        base, head, accounts = self._impact.base, self._impact.head, self._accounts
        staying = head.numbering.compilations_of(self._staying)
        before = accounts.compilations(base)
        return [
            self._coming.of(new)
            - self._leaving.of(old)
            + (self._meter.microseconds(new & staying) if self._meter else 0)
            for old, new in zip(before, accounts.compilations(head), strict=True)
        ]

    def parts(self, change: int) -> Parts:
        """Returns the causes of the whole change on the platform that is shown."""
        base, head = self._impact.base, self._impact.head
        old, new = (alternatives(side)[self._accounts.shown][1] for side in (base, head))
        added = self._coming.of(head.numbering.compilations_of(self._new - self._old) & new)
        removed = self._leaving.of(base.numbering.compilations_of(self._old - self._new) & old)
        growth = self._impact.meter.microseconds(new) if self._meter else 0
        shared = self._impact.without_local
        spread = shared.meter.microseconds(new) if shared else 0
        amounts = (added, -removed, spread, growth - spread, change - added + removed - growth)
        return Parts(*(amount / MICROSECONDS for amount in amounts))

    @cached_property
    def _meter(self) -> GrowthMeter | None:
        """Growth leaves out changes of guess, but the sums must follow them."""
        impact = self._impact
        if not (lasting := impact.rebuild.scanned & self._old):
            return None
        return impact.meter if impact.meter.sides is impact.sides else GrowthMeter(impact.sides, lasting)


def _main_cause(growth: Growth) -> Cause | None:
    """Returns the line or file that did most, in the direction of the growth."""
    lines = growth.includes if growth.seconds > 0 else growth.removed
    causes = [Cause(file.path, file.seconds, file.units) for file in growth.text]
    for line in lines[:1]:
        alike = sum(other.include.target == line.include.target for other in lines[1:])
        causes.append(Cause(line.include.path, line.seconds, line.units, line.include, line.mostly, alike))
    agreeing = [cause for cause in causes if cause.seconds * growth.seconds > 0]
    return max(agreeing, key=lambda cause: abs(cause.seconds), default=None)
