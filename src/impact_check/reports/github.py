"""The report for a GitHub Actions log: annotations, worst first, and then the text report."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from impact_check.model import words
from impact_check.model.report import Report
from impact_check.reports import logs, remarks, text

# GitHub keeps ten of each level from a step. Two notices are spare: for the count of the rest, and for the Action.
_CAPS = {"error": 10, "warning": 10, "notice": 8}
_MESSAGE_LENGTH = 4000  # GitHub cuts at 4,096.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class _Annotation(NamedTuple):
    level: str
    title: str
    lines: list[str]
    file: str | None = None
    line: int | None = None


def render(report: Report, *, labels: bool = True, enforced: bool = True) -> str:
    commands, seen = [], Counter[str]()
    for level, title, lines, file, line in _annotations(report, labels, enforced):
        seen[level] += 1
        if seen[level] <= _CAPS[level]:
            message = "\n".join(map(words.printable, lines))
            commands.append(command(level, message, file=file, line=line, title=f"impact-check {title}"))
    if rest := seen.total() - len(commands):
        message = f"{rest:,} more did not fit in GitHub's limit on annotations. The JSON report has them all."
        commands.append(command("notice", message, title="impact-check"))
    excuse = "This run only reports, so the job passes.\n" if report.verdict == "fail" and not enforced else ""
    return "".join(commands) + logs.inert(text.render(report)) + excuse


def command(level: str, message: str, **properties: str | int | None) -> str:
    def escaped(text: str, table: dict[int, str]) -> str:
        return logs.inert(words.printable(text.translate(table)))

    if len(message) > _MESSAGE_LENGTH:
        message = message[:_MESSAGE_LENGTH] + "..."
    listed = ",".join(f"{name}={escaped(str(value), _IN_PROPERTY)}" for name, value in properties.items() if value)
    return f"::{level} {listed}::{escaped(logs.inert(message), _IN_MESSAGE)}\n"


def _annotations(report: Report, labels: bool, enforced: bool) -> Iterator[_Annotation]:
    for finding in report.findings:
        level = "notice" if finding.waived else "error" if finding.level == "fail" and enforced else "warning"
        lines = list(remarks.sentences(finding, report, labels=labels))
        yield _Annotation(level, finding.rule, lines, finding.path, finding.line)
    for warning in report.warnings:
        yield _Annotation("notice", "set-up", [warning])
    for spot in report.blind_spots:
        yield _Annotation("notice", "blind spot", [spot.message], spot.path)
