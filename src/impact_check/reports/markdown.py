"""The report for a pull request's comment or a job summary."""

from collections.abc import Iterator, Sequence

from impact_check.model import words
from impact_check.model.graph import Chain
from impact_check.model.ledger import Row
from impact_check.model.report import Finding, Report
from impact_check.reports import phrases, spread
from impact_check.reports.markup import code, prose

_COMMENT_BYTES = 65_000  # GitHub's 65,536, less room for a marker
_ROWS = (10, 3, 1)  # in each list: the first that fits
_MARKS = {"pass": "✅", "warn": "⚠️", "fail": "❌", "waived": "☑️"}


def render(report: Report, *, labels: bool = True, enforced: bool = True, limit: int = _COMMENT_BYTES) -> str:
    """A report that is over `limit` bytes gets shorter lists, so that no table or fold is left open."""
    for rows in _ROWS:
        page = _page(*_opening(report, enforced), *_body(report, rows, labels))
        if len(page.encode()) <= limit:
            return page
    return _page(*_opening(report, enforced), "The rest is too long to show here. It is in the JSON report.")


def resolved(report: Report) -> str:
    return _page(f"### {_MARKS['pass']} Build impact: resolved", "Nothing is over a limit any more.", _numbers(report))


def could_not_check(message: str) -> str:
    reason = " ".join(map(prose, message.split("\n")[:20]))
    return _page(f"### {_MARKS['fail']} Build impact: could not check", f"**Error:** {reason}")


def _page(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _opening(report: Report, enforced: bool) -> Iterator[str]:
    verdict = "waived" if report.findings and report.verdict == "pass" else report.verdict
    yield f"### {_MARKS[verdict]} Build impact: {verdict}" + " (report only)" * (verdict == "fail" and not enforced)
    yield _numbers(report)


def _numbers(report: Report) -> str:
    if not report.changes:
        return f"No change to judge in {code(report.range)}."
    rebuild = f"- **Rebuild:** {prose(phrases.rebuild(report))}"
    if certainty := phrases.certainty(report):
        rebuild += f". {prose(certainty)}"
    return f"{rebuild}\n- **Growth:** {prose(phrases.growth(report))}" if report.has_growth else rebuild


def _body(report: Report, rows: int, labels: bool) -> Iterator[str]:
    rules = phrases.by_rule(report.findings)
    for findings in rules[:rows]:
        yield from _rule(report, findings, rows)
    yield _rest(rules, rows)
    failures = (finding for finding in report.findings if finding.level == "fail" and not finding.waived)
    if fixes := list(dict.fromkeys(finding.fix for finding in failures)):
        yield " ".join(
            [*(prose(f"{fix}.") for fix in fixes[:-1]), prose(phrases.way_out(report, fixes[-1], labels=labels))]
        )
    yield _bullets(list(_notes(report)), rows)
    yield from _tables(report, rows)
    if picture := spread.mermaid(report):
        is_brief = all(finding.is_brief for finding in report.findings)
        yield f"<details><summary>How it spreads</summary>\n\n{picture}\n\n</details>" if is_brief else picture
    yield f"<sub>impact-check, {code(report.range)}</sub>"


def _rule(report: Report, findings: list[Finding], rows: int) -> Iterator[str]:
    first = findings[0]
    state = "waived" if first.waived else first.level
    yield f"**{state.upper()}** {prose(first.summary)} ({code(f'{report.policy}:{first.policy_line}')})"
    if first.waiver:
        yield f"> Reason: {prose(first.waiver)}"
    elif command := phrases.why_command(report, first):
        yield f"To see why, run {code(command)}."
    causes = [(phrases.place(finding), finding.detail) for finding in findings if finding.detail]
    yield _bullets([f"{code(place)}: {prose(part)}" for place, part in (*causes, *phrases.carriers(first))], rows)
    if chains := [_chain(finding.chain, rows) for finding in findings if phrases.example(finding)]:
        yield f"<details><summary>Include chains</summary>\n\n{_bullets(chains, rows)}\n\n</details>"


def _chain(hops: Chain, rows: int) -> str:
    places = [code(hop.place) for hop in hops[:rows]] + ["…"] * (len(hops) > rows)
    return " → ".join([*places, code(hops[-1].target)])


def _notes(report: Report) -> Iterator[str]:
    for warning in report.warnings:
        yield f"**Warning:** {prose(warning)}"
    if report.policy is None:
        yield "**No policy**, so nothing was judged. Write one with `impact-check init`."
    for note in phrases.notes(report):
        yield f"**Note:** {prose(note)}"
    for spot in phrases.blind_spots(report.blind_spots):
        yield f"**Blind spot:** {prose(spot.removeprefix('blind spot: '))}"


def _tables(report: Report, rows: int) -> Iterator[str]:
    causes = [f"{_cause(row)} | {prose(row.figure)}" for row in phrases.causes(report, rows)]
    yield _table(["Cause of the growth", "Parsing"], causes, len(causes))
    files = [
        f"{code(change.path)}{f' ({change.status})' * (change.status != 'modified')} | {change.units:,}"
        for change in sorted(report.changes, key=lambda change: -change.units)
        if change.units
    ]
    yield _table(["Changed file", "Units"], files, rows)
    components = [
        f"{prose(part.name)} | {part.rebuild:,} of {part.units_total:,}"
        + (f" | {words.signed_duration(part.growth_seconds)}" if report.has_growth else "")
        for part in sorted(report.components, key=lambda part: -part.rebuild)
        if part.rebuild
    ]
    yield _table(["Component", "Units", "Growth"] if report.has_growth else ["Component", "Units"], components, rows)


def _cause(row: Row) -> str:
    return " ".join([*(code(text) for text in (row.place, row.text) if text), prose(row.note)])


def _table(headings: list[str], lines: list[str], rows: int) -> str:
    if not lines:
        return ""
    ruler = ":--" + " | --:" * (len(headings) - 1)
    return "\n".join(f"| {line} |" for line in [" | ".join(headings), ruler, *lines[:rows], _rest(lines, rows)] if line)


def _bullets(lines: list[str], rows: int) -> str:
    return "\n".join(f"- {line}" for line in [*lines[:rows], _rest(lines, rows)] if line)


def _rest(items: Sequence[object], rows: int) -> str:
    return f"and {len(items) - rows:,} more, all in the JSON report" if len(items) > rows else ""
