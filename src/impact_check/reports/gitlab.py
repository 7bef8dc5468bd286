"""The report as GitLab's Code Quality artifact."""

import json

from impact_check.model.report import Report
from impact_check.model.words import printable
from impact_check.reports import remarks

_SEVERITIES = {"fail": "major", "warn": "minor"}


def render(report: Report) -> str:
    issues = [
        {
            "check_name": f"impact-check/{finding.rule}",
            "description": printable(finding.message + (f" (waived: {finding.waiver})" if finding.waived else "")),
            "fingerprint": fingerprint,
            "severity": "info" if finding.waived else _SEVERITIES[finding.level],
            "location": {"path": finding.path, "lines": {"begin": finding.line or 1}},
        }
        for finding, fingerprint in zip(report.findings, remarks.fingerprints(report.findings), strict=True)
    ]
    return json.dumps(issues, indent=2) + "\n"
