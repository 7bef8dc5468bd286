"""The second half of the pipeline: impact > findings > report."""

from collections.abc import Collection
from datetime import date

from msgspec import structs

from impact_check.analysis.unpriced import find_unpriced
from impact_check.check import Measurement, measure
from impact_check.git.trailers import after_waivers, waivers_in
from impact_check.model.report import ChangedFile, Finding, Rebuild, Report, WaiverKind
from impact_check.policy.judge import idle_rules, judge, summarise_components, waive
from impact_check.policy.load import without_rules
from impact_check.policy.proposals import tightening
from impact_check.policy.schema import Policy
from impact_check.request import Request
lazy from impact_check.advice import advise

_NO_REASON = "The waiver in commit {} gives no reason, so it does not count. Write one after the colon."


def check(request: Request) -> Report:
    """Returns the report on the change that the request names."""
    return conclude(measure(request), request)


def conclude(measurement: Measurement, request: Request) -> Report:
    """Returns the report on a measured change, judged by the policy and then by the waivers."""
    policy, impact, today = measurement.policy, measurement.impact, date.today()
    findings = judge(policy, impact, today)
    trailers: dict[str, list[str]] = {}
    offers: list[tuple[WaiverKind, str]] = []
    warnings = [*measurement.warnings, *without_rules(policy)]
    if findings and not request.selection.files:
        given = waivers_in(measurement.repository, measurement.range)
        trailers = {commit: list(filter(None, reasons)) for commit, reasons in given.items() if any(reasons)}
        warnings += [_NO_REASON.format(commit[:7]) for commit in given if commit not in trailers]
        offers = [("trailer", reason) for reason in dict.fromkeys(*given for given in trailers.values())]
        offers += request.waivers
    warnings += idle_rules(policy, impact, today, offers)

    standing: list[Finding] = []
    if trailers and "trailer" in policy.rules.waive_by:
        unexcused = [finding for finding in waive(policy, findings, request.waivers) if not finding.waived]
        standing = _not_covered(unexcused, trailers, measurement, request, today)
    places = set(map(_place, standing))
    waived = waive(policy, [finding for finding in findings if _place(finding) not in places], offers)
    report = _report(measurement, request, _advised([*standing, *waived], measurement, request), warnings)
    measurement.save()
    return report


def _advised(findings: list[Finding], measurement: Measurement, request: Request) -> list[Finding]:
    """Returns the findings, with advice from the names in the files if an include fails a limit on growth."""
    if not any(one.rule in ("growth", "budget") and one.level == "fail" and not one.waived for one in findings):
        return findings
    return advise(findings, measurement, request)


def _not_covered(
    findings: list[Finding], waived: Collection[str], measurement: Measurement, request: Request, today: date
) -> list[Finding]:
    """Returns the findings of whatever came after the waived commits, judged as a change of its own."""
    selection = after_waivers(measurement.repository, measurement.range, waived) if findings else None
    if not selection:
        return []
    later = measure(structs.replace(request, selection=selection, policy=measurement.policy))
    # A waiver must not make things worse, as it would if later commits only put back what earlier ones took out.
    broken = {(finding.rule, level) for finding in findings for level in (finding.level, "warn")}
    return [
        structs.replace(finding, summary=f"{finding.summary} (since the waiver in {next(iter(waived))[:7]})")
        for finding in judge(later.policy, later.impact, today)
        if not finding.waived and (finding.rule, finding.level) in broken
    ]


def _place(finding: Finding) -> tuple[object, ...]:
    return finding.policy_line, finding.rule, finding.level, finding.path, finding.line


def _report(measurement: Measurement, request: Request, findings: list[Finding], warnings: list[str]) -> Report:
    impact, policy, rebuilt = measurement.impact, measurement.policy, measurement.impact.rebuild
    units = measurement.affected
    return Report(
        range=measurement.range.label,
        units_total=len(impact.units),
        rebuild=Rebuild(
            units,
            100 * len(units) / max(len(impact.units), 1),
            len(rebuilt.certain),
            len(rebuilt.ambiguous),
            rebuilt.ambiguous_names if rebuilt.ambiguous else [],
            impact.seconds(rebuilt.units),
            measurement.recorded,
        ),
        growth=impact.growth(),
        changes=[ChangedFile(c.path, c.status, len(some), c.old_path) for c, some in rebuilt.by_change.items()],
        components=list(summarise_components(policy, impact)),
        findings=findings,
        blind_spots=sorted([*measurement.blind_spots, *find_unpriced(impact)]),
        hints=list(tightening(policy, impact)),
        warnings=warnings,
        policy=policy.name,
        waive_by=policy.rules.waive_by,
        has_growth=not request.selection.files,
        limits_bytes=_limits_bytes(policy),
    )


def _limits_bytes(policy: Policy) -> bool:
    rules = policy.rules
    gates = [rules.growth, *(one.growth for one in rules.overrides), *(one.growth for one in rules.components)]
    levels = [level for gate in gates if gate for level in (gate.warn, gate.fail) if level]
    return any(limit.measure == "bytes" for level in levels for limit in level.each)
