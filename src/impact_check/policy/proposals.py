"""The values to write into a budget: for a new one, and for one that a change has left loose. Pure."""

import math
from collections.abc import Iterator, Sequence

from msgspec import Struct

from impact_check.model.budget import Standing, milliseconds, share, units_of
from impact_check.model.impact import Impact, Loads
from impact_check.policy.draft import scalar
from impact_check.policy.globs import escaped
from impact_check.policy.schema import Budget, Policy

_ROOM = 1.05  # A proposal is today's value times this, rounded up.
_LOOSE = 0.9  # A budget is worth tightening once the proposal is at most this share of it.


class _Loose(Struct, frozen=True):
    key: str
    value: str  # today's, in words
    limit: str
    tighter: str


def propose(standings: Sequence[Standing]) -> str:
    """Returns a `budgets:` block that holds each file at today's values, with a little room."""
    lines = ["budgets:"]
    for one in standings:
        # Without a slash, a glob would match the name in every folder.
        anchor = "" if "/" in one.path or one.seconds is None else "/"
        lines.append(f"  - paths: [{scalar(anchor + escaped(one.path))}]")
        if one.seconds is not None:
            cost = f"cost: {_with_room(1000 * one.seconds):.10g}ms"
            lines.append(f"    {cost:<15} # now {milliseconds(one.seconds)}")
        reach = f"reach: {min(_with_room(share(one.units, one.units_total)), 100):g}%"
        lines.append(f"    {reach:<15} # now {units_of(one.units, one.units_total)}")
    return "\n".join(lines) + "\n"


def tightening(policy: Policy, impact: Impact) -> Iterator[str]:
    """Yields a hint for each budget whose value the change lowers to well under it."""
    for at, budget in enumerate(policy.rules.budgets):
        for loose in (*_loose_cost(budget, impact.loads), *_loose_reach(budget, impact.loads)):
            line = policy.line(f"budgets[{at}].{loose.key}")
            yield (
                f"{loose.value}, well under its budget of {loose.limit}. "
                f"To hold the gain, tighten {policy.name}:{line} to {loose.key}: {loose.tighter}"
            )


def _loose_cost(budget: Budget, loads: Loads) -> Iterator[_Loose]:
    if not budget.cost or not (costs := loads.costs(budget.paths)):
        return
    dearest = max(costs, key=lambda cost: cost.after)
    tighter = _with_room(1000 * dearest.after)
    if dearest.after < max(cost.before for cost in costs) and tighter <= _LOOSE * 1000 * budget.cost.seconds:
        value = f"{dearest.path} now costs {milliseconds(dearest.after)}"
        yield _Loose("cost", value, budget.cost.text, f"{tighter:.10g}ms")


def _loose_reach(budget: Budget, loads: Loads) -> Iterator[_Loose]:
    if not budget.reach or not (readerships := loads.readerships(budget.paths)):
        return
    widest = max(readerships, key=lambda readership: readership.after)
    if widest.after >= max(readership.before for readership in readerships):
        return
    value = f"{widest.path} now reaches {units_of(widest.after, widest.total_after)}"
    for limit in budget.reach.each:
        is_share = limit.measure == "percent"
        tighter = _with_room(share(widest.after, widest.total_after)) if is_share else int(_ROOM * widest.after)
        if tighter <= _LOOSE * limit.value and limit.value:
            yield _Loose("reach", value, limit.text, f"{tighter:g}%" if is_share else str(tighter))


def _with_room(value: float) -> float:
    """Returns a little more than the value, with two significant digits."""
    if not value:
        return 0
    digits = 1 - math.floor(math.log10(value * _ROOM))
    return round(math.ceil(round(value * _ROOM * 10.0**digits, 6)) / 10.0**digits, digits)
