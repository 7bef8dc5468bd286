"""An impact becomes findings: the rules are applied, and then the waivers. Pure."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import structs

from impact_check.model.impact import Detail, Growth, Impact
from impact_check.model.report import Component, Finding, WaiverKind
from impact_check.policy.rules import apply_rules
from impact_check.policy.schema import Policy, Waiver


def judge(policy: Policy, impact: Impact, today: date) -> list[Finding]:
    waivers = [waiver for waiver in policy.rules.waivers if not _has_expired(waiver, today)]
    covered = {c: waiver.reason for waiver in waivers for c in impact.changes if all(map(waiver.paths, c.paths))}
    excused = {change: covered[cause] for change, cause in impact.brought_in_by(covered).items()} if covered else {}
    everything = apply_rules(policy, impact, impact.changes)
    if not excused:
        return _worst_first([finding for some in everything.values() for finding in some])

    standing = apply_rules(policy, impact, [change for change in impact.changes if change not in excused])
    by_path = {change.path: reason for change, reason in excused.items()}
    standing = {place: [finding for finding in some if finding.path not in by_path] for place, some in standing.items()}
    findings = [finding for some in standing.values() for finding in some]
    for place, some in everything.items():
        stands = {_identity(finding) for finding in standing.get(place, ())}
        findings += [
            structs.replace(finding, waiver=by_path.get(finding.path) or "; ".join(sorted(set(by_path.values()))))
            for finding in some
            if _identity(finding) not in stands
        ]
    return _worst_first(findings)


def waive(policy: Policy, findings: list[Finding], offers: Sequence[tuple[WaiverKind, str]]) -> list[Finding]:
    """Applies the trailers and labels that the policy accepts."""
    reason = "; ".join(reason for kind, reason in offers if kind in policy.rules.waive_by)
    if not reason:
        return findings
    return _worst_first([structs.replace(finding, waiver=finding.waiver or reason) for finding in findings])


def idle_rules(policy: Policy, impact: Impact, today: date, offers: Sequence[tuple[WaiverKind, str]]) -> Iterator[str]:
    """A warning for each waiver or limit that someone may be counting on, and that does nothing."""
    rules = policy.rules
    for at, waiver in enumerate(rules.waivers):
        if _has_expired(waiver, today):
            place = f"{policy.name}:{policy.line(f'waivers[{at}].until')}"
            paths = ", ".join(waiver.paths.patterns)
            yield f"{place}: The waiver for {paths} expired on {waiver.until} and no longer applies."
    for kind in sorted({kind for kind, _ in offers}.difference(rules.waive_by)):
        yield f"{policy.name}:{policy.line('waive_by')}: This policy does not accept a {kind} as a waiver."
    gates = [rules.rebuild, *(one.rebuild for one in rules.overrides), *(one.rebuild for one in rules.components)]
    limits = [limit for gate in gates if gate for level in (gate.warn, gate.fail) if level for limit in level.each]
    if any(limit.measure == "seconds" for limit in limits) and impact.seconds(impact.rebuilt([])) is None:
        yield "Limits on compile time were not checked: they need a build's times in a .ninja_log beside the database."


def summarise_components(policy: Policy, impact: Impact) -> Iterator[Component]:
    rebuilt = impact.rebuilt(impact.changes)
    for component in policy.rules.components:
        units = impact.units_in(component.units)
        grown = impact.growth(component.units, detail=Detail.TOTALS) if units & rebuilt else Growth()
        yield Component(component.name, len(units), len(units & rebuilt), grown.bytes, grown.seconds)


def _has_expired(waiver: Waiver, today: date) -> bool:
    return waiver.until is not None and waiver.until < today


def _identity(finding: Finding) -> tuple[object, ...]:
    """A broken rebuild limit is one finding, whichever file it names."""
    return (finding.level,) if finding.rule == "rebuild" else (finding.level, finding.path, finding.line)


def _worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.waived, finding.level != "fail"))
