"""The report as SARIF 2.1.0, with what GitHub's code scanning requires."""

import json
import re
from importlib.metadata import version
from urllib.parse import quote

from impact_check.model.report import Finding, Report, Rule
from impact_check.model.words import printable
from impact_check.reports import remarks

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_HOME = "https://github.com/YOUR-ORG/impact-check"
_MAX_RESULTS = 25_000  # GitHub refuses a file with more.
_LEVELS = {"fail": "error", "warn": "warning"}
_RULES: dict[Rule, tuple[str, str]] = {
    "rebuild": ("Wide rebuild", "The change recompiles more translation units than the policy allows."),
    "growth": ("Include growth", "The change adds more to every later build than the policy allows."),
    "forbid": ("Forbidden dependency", "The change adds a dependency, direct or not, that the policy forbids."),
    "cycle": ("Include cycle", "The change closes a cycle of includes."),
    "budget": ("Header over budget", "The change raises a header's cost or reach, and leaves it above its budget."),
}


def render(report: Report) -> str:
    findings = report.findings[:_MAX_RESULTS]
    notes = [
        *report.hints,
        *report.warnings,
        *(f"blind spot: {spot.path}: {spot.message}" for spot in report.blind_spots),
    ]
    rules = [
        {
            "id": rule,
            "shortDescription": {"text": name},
            "fullDescription": {"text": meaning},
            "help": {"text": f"{meaning} Each result says how to fix or waive it."},
        }
        for rule, (name, meaning) in _RULES.items()
    ]
    driver = {"name": "impact-check", "version": version("impact-check"), "informationUri": _HOME, "rules": rules}
    notifications = [{"level": "note", "message": _message(note)} for note in notes]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(report, *pair) for pair in zip(findings, remarks.fingerprints(findings), strict=True)],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(report: Report, finding: Finding, fingerprint: str) -> dict[str, object]:
    line = finding.line or 1
    location = {
        "artifactLocation": {"uri": quote(finding.path, errors="surrogateescape")},
        "region": {"startLine": line, "endLine": line},
    }
    return {
        "ruleId": finding.rule,
        # GitHub does not read suppressions, and would fail its own check on a waived error.
        "level": "note" if finding.waived else _LEVELS[finding.level],
        "message": _message(*remarks.sentences(finding, report)),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"impactCheck/v1": fingerprint},
        "suppressions": [{"kind": "external", "justification": finding.waiver}] if finding.waived else [],
    }


def _message(*lines: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `[a](b)` as a link and `{0}` as a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(printable, lines)))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}
