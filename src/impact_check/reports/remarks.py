"""A finding as a remark that stands alone beside a line of code."""

from collections import Counter
from collections.abc import Iterator

from impact_check.cache import digest
from impact_check.model.report import Finding, Report
from impact_check.reports import phrases


def sentences(finding: Finding, report: Report, *, labels: bool = True) -> Iterator[str]:
    yield finding.message
    for place, share in phrases.carriers(finding):
        yield f"{place}: {share}"
    if hops := phrases.example(finding):
        yield f"For example: {phrases.chain(hops)}"
    if finding.waived:
        yield f"Waived: {finding.waiver}"
    else:
        yield phrases.way_out(report, finding.fix, labels=labels) if finding.level == "fail" else f"{finding.fix}."


def fingerprints(findings: list[Finding]) -> Iterator[str]:
    """Distinct, and the same from push to push while lines and figures move."""
    seen = Counter[tuple[str, ...]]()
    for finding in findings:
        identity = (finding.rule, finding.path)
        seen[identity] += 1
        yield digest(*identity, str(seen[identity]))
