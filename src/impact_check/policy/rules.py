"""Each rule of a policy, applied to some of a change's files. Pure."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyroaring import BitMap

from impact_check.model import words
from impact_check.model.change import Change
from impact_check.model.impact import Blame, Growth, Impact
from impact_check.model.paths import Matcher
from impact_check.model.report import Finding, Level
from impact_check.policy.limits import Limit, Measure
from impact_check.policy.overrides import by_override, with_joint_cost
from impact_check.policy.schema import Gate, Policy

_MINOR = 0.01  # A line that costs less than this share of the dearest one is not why a limit broke.
_LEVELS: tuple[Level, ...] = ("fail", "warn")
_FIX_REBUILD = "Split the header, or replace its widest includes with forward declarations"
_FIX_GROWTH = "Move the include into the source files that need it"
_FIX_TEXT = "Move the new code into a source file, or into a header that fewer units read"
_FIX_FORBID = "Remove the forbidden include"
_FIX_CYCLE = "Break the cycle with a forward declaration"

# What tells one application of a rule from another, such as `components[1].rebuild`, and its findings.
Findings = dict[str, list[Finding]]


def apply_rules(policy: Policy, impact: Impact, changes: Sequence[Change]) -> Findings:
    rules, found = policy.rules, Findings()
    narrowed = impact.only(changes)

    general, overrides = by_override(policy, "rebuild", changes)
    if rules.rebuild and general:
        found["rebuild"] = _rebuild(policy, "rebuild", rules.rebuild, "", impact, general, None)
    for place, gate, scope, some in overrides:
        found[place] = _rebuild(policy, place, gate, scope, impact, some, None)

    general, overrides = by_override(policy, "growth", changes)
    apart = [impact.only(some).growth() for *_, some in overrides]
    if rules.growth and changes:
        growth = impact.only(general).growth() if general else Growth()
        growth = with_joint_cost(growth, narrowed.growth(), apart, general) if apart else growth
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
            growth = narrowed.growth(component.units)
            found[f"{place}.growth"] = _growth(policy, f"{place}.growth", component.growth, scope, growth)
    for at in range(len(rules.forbid)):
        found[f"forbid[{at}]"] = list(_forbidden(policy, at, narrowed))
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


def _rebuild(
    policy: Policy,
    place: str,
    gate: Gate[Any],
    scope: str,
    impact: Impact,
    changes: Sequence[Change],
    part: Matcher | None,
) -> list[Finding]:
    pool = impact.units_in(part) if part else BitMap(range(len(impact.units)))
    units = impact.rebuilt(changes) & pool
    share, seconds = 100 * len(units) / max(len(pool), 1), impact.seconds(units)
    if not (broken := _broken(gate, {"units": len(units), "percent": share, "seconds": seconds or 0})):
        return []
    level, limits = broken
    widest = max(changes, key=lambda change: impact.rebuilt([change]).intersection_cardinality(units))
    spread = impact.spread(widest, units)
    time = f", about {words.duration(seconds)} of CPU" if seconds is not None else ""
    measured = f"{len(units):,} of {words.count(len(pool), 'unit')} ({words.percent(share)}){time}"
    return [
        Finding(
            rule="rebuild",
            level=level,
            summary=f"rebuild{scope}: {measured}, limit {limits[0].text}",
            policy_line=policy.line(f"{place}.{level}"),
            path=widest.path,
            chain=spread.chain,
            carriers=spread.carriers,
            fix=_FIX_REBUILD if spread.chain else "Split the change into smaller ones",
        )
    ]


def _growth(policy: Policy, place: str, gate: Gate[Any], scope: str, growth: Growth) -> list[Finding]:
    if not (broken := _broken(gate, {"units": growth.limited_units, "percent": growth.percent, "bytes": growth.bytes})):
        return []
    level, limits = broken
    by_units = any(limit.measure == "units" for limit in limits)
    by_size = next((limit for limit in limits if limit.measure != "units"), None)
    if by_size:
        measured = f"{words.size(growth.bytes)} ({words.percent(growth.percent)}) in every build"
    else:
        measured = f"{words.count(growth.units, 'unit')} now read{'s' * (growth.units == 1)} more headers"
    summary = f"growth{scope}: {measured}, limit {(by_size or limits[0]).text}"
    common: dict[str, Any] = {"rule": "growth", "level": level, "summary": summary}
    common["policy_line"] = policy.line(f"{place}.{level}")

    dearest = max([line.bytes for line in growth.includes] + [file.bytes for file in growth.text] + [1])
    widest = max([line.units for line in growth.includes], default=0)

    def counts(line: Blame) -> bool:
        return bool(by_size and line.bytes >= dearest * _MINOR) or (by_units and line.units >= widest * _MINOR)

    lines = [
        (
            line.bytes if by_size else line.units,
            Finding(
                **common,
                path=line.include.path,
                line=line.include.line,
                detail=line.price,
                chain=line.chain,
                fix=_FIX_GROWTH,
            ),
        )
        for line in filter(counts, growth.includes)
    ]
    for file in growth.text if by_size else ():
        if file.bytes >= dearest * _MINOR:
            detail = f"its own text adds {words.size(file.bytes, '')} in {words.count(file.units, 'unit')}"
            lines.append((file.bytes, Finding(**common, path=file.path, detail=detail, fix=_FIX_TEXT)))
    ordered = [finding for _, finding in sorted(lines, key=lambda line: -line[0])]
    return ordered or [Finding(**common, path=policy.name or "", line=common["policy_line"], fix=_FIX_GROWTH)]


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
            fix=_FIX_FORBID,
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
            fix=_FIX_CYCLE,
        )
