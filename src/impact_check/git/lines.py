"""Puts findings on the lines where a review shows them."""

import re
from contextlib import suppress

from msgspec import structs

from impact_check.git.clone import Clone
from impact_check.git.listing import RAW_DIFF, RENAMES, parse_diff
from impact_check.git.ranges import Range, Uncommitted, diff_command
from impact_check.git.repository import Repository
from impact_check.model.errors import CheckError
from impact_check.model.report import Finding, Report

# -a is --text, which GitPython would take for a short form of --textconv.
_PATCH = ("-p", "-U0", "-M", "-a", "--no-ext-diff", "--no-textconv")
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def with_lines(report: Report, repository: Repository, ends: Range) -> Report:
    """Returns the report with a line for each finding about a whole file: reviews show only changed lines."""
    whole = {finding.path for finding in report.findings if not finding.line}
    lines = {
        change.path: _first_changed_line(repository, ends, change.path, change.old_path or change.path)
        for change in report.changes
        if change.path in whole and change.status != "deleted"
    }
    findings = [structs.replace(finding, line=finding.line or lines.get(finding.path)) for finding in report.findings]
    return structs.replace(report, findings=findings)


def as_in(report: Report, repository: Repository, ends: Range, commit: str) -> Report:
    """Returns the report with its findings moved from the range's head to the same lines in another commit."""
    if not report.findings or isinstance(head := ends.head, Uncommitted):
        return report
    with suppress(CheckError):  # A line that is a little off is better than no report.
        commit = Clone(repository).commit(commit)
        differences = parse_diff(repository.run(*diff_command(head, commit), *RAW_DIFF, *RENAMES, "--"))
        wanted = {finding.path for finding in report.findings}
        names = {one.old_path or one.path: one.path for one in differences}
        hunks = {path: _hunks(repository, head, commit, path, names[path]) for path in wanted & names.keys()}

        def moved(finding: Finding) -> Finding:
            line = finding.line and _line_after(finding.line, hunks.get(finding.path, []))
            return structs.replace(finding, path=names.get(finding.path, finding.path), line=line)

        return structs.replace(report, findings=list(map(moved, report.findings)))
    return report


def _first_changed_line(repository: Repository, ends: Range, *names: str) -> int:
    hunks = _hunks(repository, ends.base, ends.head, *names)
    if not hunks:
        return 1
    _, added = hunks[0]
    return added.start if added else max(added.start - 1, 1)


def _line_after(line: int, hunks: list[tuple[range, range]]) -> int:
    """Returns where a line is once the hunks are applied. One that they remove gives the place of its hunk."""
    shift = 0
    for removed, added in hunks:
        if line in removed:
            return added.start
        if line >= removed.stop:
            shift = added.stop - removed.stop
    return line + shift


def _hunks(repository: Repository, base: str, head: str | Uncommitted, *names: str) -> list[tuple[range, range]]:
    """Returns the lines that each hunk of a file's diff removes, and those that it adds."""

    def lines(first: bytes, count: bytes) -> range:
        start = int(first) + (count == b"0")  # With no lines, git names the one before.
        return range(start, start + int(count or 1))

    patch = repository.run(*diff_command(base, head), *_PATCH, "--", *(f":(literal){name}" for name in names))
    return [(lines(*numbers[:2]), lines(*numbers[2:])) for numbers in _HUNK.findall(patch)]
