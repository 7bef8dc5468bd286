"""The findings of the budgets that a change breaks. Pure."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from impact_check.model import words
from impact_check.model.budget import Cost, Readership, milliseconds, share, units_of
from impact_check.model.impact import Blame, Impact, Loads, OwnText
from impact_check.model.report import Finding
from impact_check.policy import advice
from impact_check.policy.limits import Limit
from impact_check.policy.schema import Budget, Policy

_EXPLAINED = 20  # files of one budget. One line in a core header may break it for thousands.
_MINOR = 0.01  # A line that costs less than this share of the dearest one is not why a budget broke.


def over_budget(policy: Policy, impact: Impact) -> dict[str, list[Finding]]:
    """Returns the findings for each limit of each budget, by its place in the policy."""
    found = {}
    for at, budget in enumerate(policy.rules.budgets):
        for key, rule in (("cost", _too_dear), ("reach", _too_wide)):
            line = policy.line(place := f"budgets[{at}].{key}")
            blank = Finding(rule="budget", level=budget.level, summary="", policy_line=line, path="", fix="")
            found[place] = _one_for_each_line(rule(policy, budget, impact.loads, blank))
    return found


def _too_dear(policy: Policy, budget: Budget, loads: Loads, blank: Finding) -> Iterator[Finding]:
    if not budget.cost:
        return
    limit = round(budget.cost.seconds, 6)
    broken = [cost for cost in loads.costs(budget.paths) if cost.after > max(cost.before, limit)]
    if not broken:
        return
    broken.sort(key=lambda cost: -cost.after)
    common = replace(blank, summary=f"budget: {_rise(broken[0], limit)}, limit {budget.cost.text}{_others(broken)}")
    for cost in broken[:_EXPLAINED]:
        causes = _main_causes(loads, budget, cost)
        if not causes:  # It is new, and includes nothing.
            yield replace(common, path=cost.path, detail="its own code is too much", fix=f"Split {cost.path}")
        for cause in causes:
            adds = f"adds {milliseconds(cause.seconds)} to {cost.path}"
            if isinstance(cause, Blame):
                hop, mostly = cause.include, f", mostly {cause.mostly}" if cause.mostly else ""
                detail, fix = f"{hop.text or hop.target} {adds}{mostly}", advice.for_include(cause, policy)
                yield replace(common, path=hop.path, line=hop.line, detail=detail, chain=cause.chain, fix=fix)
            else:
                chain, fix = loads.chain(budget.paths, cost.path, cause.path), advice.for_text(cause, policy)
                yield replace(common, path=cause.path, detail=f"its own code {adds}", chain=chain, fix=fix)


def _main_causes(loads: Loads, budget: Budget, cost: Cost) -> list[Blame | OwnText]:
    """Returns the lines and files that made a file dearer, the dearest first."""
    growth = loads.why_dearer(budget.paths, cost.path)
    causes: list[Blame | OwnText] = [*growth.includes, *growth.text]
    least = _MINOR * max([0, *(cause.seconds for cause in causes)])
    return sorted((cause for cause in causes if cause.seconds > least), key=lambda cause: -cause.seconds)


def _too_wide(policy: Policy, budget: Budget, loads: Loads, blank: Finding) -> Iterator[Finding]:
    if not budget.reach:
        return
    readerships = sorted(loads.readerships(budget.paths), key=lambda readership: -readership.after)
    broken = [(one, limit) for one in readerships if (limit := _broken_limit(one, budget.reach.each))]
    if not broken:
        return
    worst, limit = broken[0]
    measured = f"{worst.path} reaches {units_of(worst.after, worst.total_after)}, up from {worst.before:,}"
    summary = f"budget: {measured}, limit {limit.text}{_others(broken)}"
    for path in (readership.path for readership, _ in broken[:_EXPLAINED]):
        common = replace(blank, summary=summary, fix=f"Keep {path} out of the units that do not need it")
        if not (lines := loads.why_wider(path)):
            yield replace(common, path=policy.name or "", line=blank.policy_line)
        for line in lines:
            hop = line.include
            detail = f"{hop.text or hop.target} brings {path} to {words.count(line.units, 'more unit')}"
            yield replace(common, path=hop.path, line=hop.line, detail=detail, chain=line.chain)


def _broken_limit(one: Readership, limits: Iterable[Limit]) -> Limit | None:
    """Returns a limit whose value rose to above it. A share that rose only because other units went does not count."""
    if one.after <= one.before:
        return None
    shares = share(one.before, one.total_before), share(one.after, one.total_after)
    for limit in limits:
        before, after = shares if limit.measure == "percent" else (one.before, one.after)
        if after > max(before, limit.value):
            return limit
    return None


def _one_for_each_line(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[tuple[str, int | None], Finding] = {}
    for finding in findings:
        first.setdefault((finding.path, finding.line), finding)
    return list(first.values())


def _rise(cost: Cost, limit: float) -> str:
    """Returns the rise in words, with as many decimals as it takes to see it."""

    def shows(digits: int) -> bool:
        return milliseconds(cost.after, digits) not in (milliseconds(cost.before, digits), milliseconds(limit, digits))

    digits = next(filter(shows, range(3)), 3)
    was = f", up from {milliseconds(cost.before, digits)}" if cost.before else ""
    return f"{cost.path} costs {milliseconds(cost.after, digits)} alone{was}"


def _others(broken: Sequence[object]) -> str:
    return f" (and {words.count(len(broken) - 1, 'more file')})" if broken[1:] else ""
