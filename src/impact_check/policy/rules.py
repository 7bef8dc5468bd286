"""Each rule of a policy, applied to some of a change's files. Pure."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyroaring import BitMap

from impact_check.model import words
from impact_check.model.change import Change
from impact_check.model.impact import Blame, Detail, Growth, Impact, OwnText
from impact_check.model.paths import Selector
from impact_check.model.report import Finding, Level
from impact_check.policy import advice
from impact_check.policy.budgets import over_budget
from impact_check.policy.limits import Limit, Measure
from impact_check.policy.overrides import by_override, with_joint_cost
from impact_check.policy.schema import Gate, Policy

_MINOR = 0.01  # A line that costs less than this share of the dearest one is not why a limit broke.
_LEVELS: tuple[Level, ...] = ("fail", "warn")

# What tells one application of a rule from another, such as `components[1].rebuild`, and its findings.
type Findings = dict[str, list[Finding]]


def apply_rules(policy: Policy, impact: Impact, changes: Sequence[Change]) -> Findings:
    rules = policy.rules
    found: Findings = {}
    narrowed = impact.only(changes)

    general, overrides = by_override(policy, "rebuild", changes)
    if rules.rebuild and general:
        found["rebuild"] = _rebuild(policy, "rebuild", rules.rebuild, "", impact, general, None)
    for place, gate, scope, some in overrides:
        found[place] = _rebuild(policy, place, gate, scope, impact, some, None)

    general, overrides = by_override(policy, "growth", changes)
    apart = [impact.only(some).spreading() for *_, some in overrides]
    if rules.growth and changes:
        growth = impact.only(general).spreading() if general else Growth()
        growth = with_joint_cost(growth, narrowed.spreading(), apart, general) if apart else growth
        found["growth"] = _growth(policy, "growth", rules.growth, "", growth)
    for (place, gate, scope, _), growth in zip(overrides, apart, strict=True):
        found[place] = _growth(policy, place, gate, scope, growth)

    for at, component in enumerate(rules.components):
        place, scope = f"components[{at}]", f" in {component.name}"
        if component.rebuild:
            found[f"{place}.rebuild"] = _rebuild(
                policy, f"{place}.rebuild", component.rebuild, scope, impact, changes, component.units
            )
        if component.growth:
            found[f"{place}.growth"] = _in_component(policy, at, narrowed)
    for at in range(len(rules.forbid)):
        found[f"forbid[{at}]"] = list(_forbidden(policy, at, narrowed))
    if changes:
        found |= over_budget(policy, narrowed)
    if rules.new_cycles != "allow":
        found["new_cycles"] = list(_cycles(policy, rules.new_cycles, narrowed))
    return found


def _broken(gate: Gate[Any], values: dict[Measure, float]) -> tuple[Level, list[Limit]] | None:
    for level in _LEVELS:
        limits = getattr(gate, level)
        # Rounding keeps a value that equals its limit from passing it by a binary fraction.
        if above := [one for one in limits.each if round(values[one.measure], 9) > one.value] if limits else []:
            return level, above
    return None


def _share(percent: float, broken: Limit) -> str:
    return words.percent_above(percent, broken.value if broken.measure == "percent" else 0)


def _rebuild(
    policy: Policy,
    place: str,
    gate: Gate[Any],
    scope: str,
    impact: Impact,
    changes: Sequence[Change],
    part: Selector | None,
) -> list[Finding]:
    pool = impact.units_in(part) if part else BitMap(range(len(impact.units)))
    units = impact.rebuilt(changes) & pool
    share, seconds = 100 * len(units) / max(len(pool), 1), impact.seconds(units)
    if not (broken := _broken(gate, {"units": len(units), "percent": share, "seconds": seconds or 0})):
        return []
    level, limits = broken
    widest = max(changes, key=lambda change: impact.rebuilt([change]).intersection_cardinality(units))
    spread = impact.spread(widest, units)
    time = f", {words.about(seconds)} of CPU" if seconds is not None else ""
    measured = f"{len(units):,} of {words.count(len(pool), 'unit')} ({_share(share, limits[0])}){time}"
    return [
        Finding(
            rule="rebuild",
            level=level,
            summary=f"rebuild{scope}: {measured}, limit {limits[0].text}",
            policy_line=policy.line(f"{place}.{level}"),
            path=widest.path,
            chain=spread.chain,
            carriers=spread.carriers,
            fix=advice.for_rebuild(widest, spread),
        )
    ]


def _in_component(policy: Policy, at: int, impact: Impact) -> list[Finding]:
    """Most components are within their limits, so lines are blamed only for one that is not."""
    component = policy.rules.components[at]
    if not (gate := component.growth) or not impact.units_in(component.units).intersect(impact.rebuilt(impact.changes)):
        return []
    has_percent = any(limit.measure == "percent" for level in (gate.warn, gate.fail) if level for limit in level.each)
    if not _broken(
        gate, _values(impact.spreading(component.units, detail=Detail.PERCENT if has_percent else Detail.TOTALS))
    ):
        return []
    return _growth(policy, f"components[{at}].growth", gate, f" in {component.name}", impact.spreading(component.units))


def _values(growth: Growth) -> dict[Measure, float]:
    return {"units": growth.limited_units, "percent": growth.percent, "seconds": growth.seconds, "bytes": growth.bytes}


def _growth(policy: Policy, place: str, gate: Gate[Any], scope: str, growth: Growth) -> list[Finding]:
    if not (broken := _broken(gate, _values(growth))):
        return []
    level, limits = broken
    limit = min(limits, key=lambda one: ("percent", "seconds", "bytes", "units").index(one.measure))
    in_bytes, by_units = limit.measure == "bytes", any(one.measure == "units" for one in limits)
    if limit.measure == "units":
        measured = f"{words.count(growth.units, 'unit')} now read{'s' * (growth.units == 1)} more headers"
    elif in_bytes:
        measured = f"{words.size(growth.bytes)} in every build"
    else:
        measured = f"+{_share(growth.percent, limit)} ({words.about(growth.seconds)} more parsing in every build)"
        if growth.local_seconds > growth.seconds * _MINOR:
            measured += " without what sources add to themselves"
    platform = f" on {growth.platform}" if growth.platform else ""
    common: dict[str, Any] = {"rule": "growth", "level": level, "policy_line": policy.line(f"{place}.{level}")}
    common["summary"] = f"growth{scope}{platform}: {measured}, limit {limit.text}"

    def amount(cause: Blame | OwnText) -> float:
        return cause.units if limit.measure == "units" else cause.bytes if in_bytes else cause.seconds

    causes: list[Blame | OwnText] = [*growth.includes, *(growth.text if limit.measure != "units" else ())]
    least = max(map(amount, causes), default=0) * _MINOR
    widest = max([line.units for line in growth.includes], default=0)
    findings = []
    for cause in sorted(causes, key=lambda cause: -amount(cause)):
        is_wide = by_units and isinstance(cause, Blame) and cause.units >= widest * _MINOR
        if not is_wide and (amount(cause) <= 0 or amount(cause) < least):
            continue
        if isinstance(cause, Blame):
            hop, detail, fix = cause.include, cause.price(in_bytes=in_bytes), advice.for_include(cause, policy)
            findings.append(Finding(**common, path=hop.path, line=hop.line, detail=detail, chain=cause.chain, fix=fix))
        else:
            added = words.size(cause.bytes, "") if in_bytes else words.duration(cause.seconds)
            detail = f"its own {'text' if in_bytes else 'code'} adds {added} in {words.count(cause.units, 'unit')}"
            findings.append(Finding(**common, path=cause.path, detail=detail, fix=advice.for_text(cause, policy)))
    return findings or [Finding(**common, path=policy.name or "", line=common["policy_line"], fix=advice.GROWTH)]


def _forbidden(policy: Policy, at: int, impact: Impact) -> Iterator[Finding]:
    rule = policy.rules.forbid[at]
    ban = f"{', '.join(rule.source.patterns)} must not depend on {', '.join(rule.target.patterns)}"
    for dependency in impact.new_dependencies(rule.source, rule.target):
        sources, targets = _some(dependency.sources), _some(dependency.targets)
        yield Finding(
            rule="forbid",
            level=rule.level,
            summary=f"forbid: {ban}" + (f" ({' '.join(rule.reason.split())})" if rule.reason else ""),
            policy_line=policy.line(f"forbid[{at}]"),
            path=dependency.include.path,
            line=dependency.include.line,
            detail=f"{dependency.include.text} makes {sources} depend on {targets}",
            chain=dependency.chain,
            fix=advice.FORBID,
        )


def _some(paths: list[str]) -> str:
    return paths[0] + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")


def _cycles(policy: Policy, level: Level, impact: Impact) -> Iterator[Finding]:
    for chain in impact.new_cycles():
        yield Finding(
            rule="cycle",
            level=level,
            summary="cycle: new include cycles are not allowed",
            policy_line=policy.line("new_cycles"),
            path=chain[0].path,
            line=chain[0].line,
            detail=f"{chain[0].text} closes a cycle of {words.count(len(chain), 'file')}",
            chain=chain,
            fix=advice.CYCLE,
        )
