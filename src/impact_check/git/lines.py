"""Gives a line to findings about a whole file, since reviews show only those that are on a changed line."""

import re

from msgspec import structs

from impact_check.git.ranges import Range, diff_command
from impact_check.git.repository import Repository
from impact_check.model.report import Report

_PATCH = ("-p", "-U0", "-M", "--text", "--no-ext-diff", "--no-textconv")
_HUNK = re.compile(rb"^@@ \S+ \+(\d+)", re.MULTILINE)


def with_lines(report: Report, repository: Repository, ends: Range) -> Report:
    whole = {finding.path for finding in report.findings if not finding.line}
    lines = {
        change.path: _first_changed_line(repository, ends, change.path, change.old_path or change.path)
        for change in report.changes
        if change.path in whole and change.status != "deleted"
    }
    findings = [structs.replace(finding, line=finding.line or lines.get(finding.path)) for finding in report.findings]
    return structs.replace(report, findings=findings)


def _first_changed_line(repository: Repository, ends: Range, *names: str) -> int:
    paths = (f":(literal){name}" for name in names)
    hunk = _HUNK.search(repository.run(*diff_command(ends.base, ends.head), *_PATCH, "--", *paths))
    return max(int(hunk[1]), 1) if hunk else 1
