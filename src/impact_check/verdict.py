"""The second half of the pipeline: impact > findings > report."""

from datetime import date

from impact_check.check import Measurement, measure
from impact_check.git.trailers import waiver_reasons
from impact_check.model.report import ChangedFile, Finding, Rebuild, Report, WaiverKind
from impact_check.policy.judge import idle_rules, judge, summarise_components, waive
from impact_check.request import Request


def check(request: Request) -> Report:
    return conclude(measure(request), request)


def conclude(measurement: Measurement, request: Request) -> Report:
    policy, impact, today = measurement.policy, measurement.impact, date.today()
    findings = judge(policy, impact, today)
    offers: list[tuple[WaiverKind, str]] = []
    if findings and not request.selection.files:
        trailers = waiver_reasons(measurement.repository, measurement.range)
        offers = [*(("trailer", reason) for reason in trailers), *request.waivers]
    warnings = [*measurement.warnings, *idle_rules(policy, impact, today, offers)]
    return _report(measurement, waive(policy, findings, offers), warnings)


def _report(measurement: Measurement, findings: list[Finding], warnings: list[str]) -> Report:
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
        blind_spots=sorted([*measurement.blind_spots, *impact.unpriced()]),
        warnings=warnings,
        policy=policy.name,
        waive_by=policy.rules.waive_by,
    )
