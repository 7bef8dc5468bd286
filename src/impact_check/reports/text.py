"""The report for a terminal: a line or two when all is well, and the lines to fix when it is not."""

import textwrap
from collections.abc import Iterator

from impact_check.model import words
from impact_check.model.ledger import Row, ledger
from impact_check.model.report import ChangedFile, Finding, Report
from impact_check.model.words import printable
from impact_check.reports import phrases

_ROWS = 10
_CAUSES, _FEW_CAUSES = 5, 2  # of the growth, in the long summary and in the short one
_COLOURS = {"PASS": "1;32", "WARN": "1;33", "FAIL": "1;31", "WAIVED": "1;36", "dim": "2"}


class Page:
    """Lays out lines. Text wraps at spaces only, so that a path can always be clicked or copied."""

    def __init__(self, width: int | None, colour: bool) -> None:
        self._width, self._colour = width, colour

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if self._colour else text

    def line(self, text: str, indent: int = 0, hang: int = 2) -> str:
        text, margin = printable(text), " " * indent
        if self._width is None or indent + len(text) <= self._width:
            return margin + text
        return textwrap.fill(
            text,
            self._width,
            initial_indent=margin,
            subsequent_indent=margin + " " * hang,
            break_long_words=False,
            break_on_hyphens=False,
        )

    def headline(self, label: str, text: str, aside: str = "") -> str:
        lines = self.line(f"{label}  {text}", hang=len(label) + 2)
        if aside := printable(aside):
            gap = min(self._width or 100, 100) - len(lines.rpartition("\n")[2]) - len(aside)
            start = " " * max(gap, 2) if gap >= 2 or not self._width else "\n" + " " * (len(label) + 2)
            lines += start + self.paint(aside, "dim")
        return self.paint(label, label) + lines[len(label) :]


def render(report: Report, width: int | None = None, colour: bool = False) -> str:
    page = Page(width, colour)
    rules = phrases.by_rule(report.findings)
    is_brief = all(finding.is_brief for finding in report.findings)
    summary = _short_summary if is_brief and report.policy else _long_summary
    blocks = [[_headline(report, page), *summary(report, page)]]
    blocks += [list(_rule(report, findings, page)) for findings in rules]
    blocks.append(list(_notes(report, page)))
    if fixes := list(dict.fromkeys(first.fix for first, *_ in rules if first.level == "fail" and not first.waived)):
        advice = [*(f"{fix}." for fix in fixes[:-1]), phrases.way_out(report, fixes[-1])]
        blocks.append([page.line(line, hang=0) for line in advice])
    return ("\n" if is_brief and report.policy else "\n\n").join("\n".join(block) for block in blocks if block) + "\n"


def _headline(report: Report, page: Page) -> str:
    if not report.changes:
        return page.headline("PASS", f"no change to judge ({report.range})")
    numbers = f"rebuild {phrases.rebuild(report)}"
    if report.has_growth:
        numbers += f"; growth {phrases.growth(report)}"
    is_waived = report.verdict == "pass" and bool(report.findings)
    return page.headline("WAIVED" if is_waived else report.verdict.upper(), numbers)


def _reaching(report: Report) -> list[ChangedFile]:
    """Returns the changed files that rebuild something, widest first."""
    return sorted((change for change in report.changes if change.units), key=lambda change: -change.units)


def _short_summary(report: Report, page: Page) -> Iterator[str]:
    if reaching := _reaching(report):
        shown = ", ".join(f"{change.path} ({change.units:,})" for change in reaching[:3])
        yield page.line(shown + (f" and {len(reaching) - 3:,} more" if reaching[3:] else ""), 6, 0)
    if abs(report.growth.percent) >= phrases.NOTABLE_PERCENT:
        yield from (page.line(f"{row.figure}  {_cause(row)}", 6) for row in ledger(report.growth, _FEW_CAUSES))


def _long_summary(report: Report, page: Page) -> Iterator[str]:
    if certainty := phrases.certainty(report):
        yield page.paint(page.line(certainty, 6, 0), "dim")
    files = [(f"{change.units:,}", change.path + _status(change)) for change in _reaching(report)]
    if len(files) > _ROWS:
        files[_ROWS:] = [("", f"and {len(files) - _ROWS:,} more, all in --format json")]
    yield from _table(page, ("units", "changed file"), files)

    components = []
    for part in report.components:
        grown = f", {words.signed_duration(part.growth_seconds)}" if part.growth_seconds else ""
        if part.rebuild:
            components.append((f"{part.rebuild:,}", f"{part.name} (of {part.units_total:,}{grown})"))
    yield from _table(page, ("units", "component"), components)

    causes = [(row.figure, _cause(row)) for row in phrases.causes(report, _CAUSES)]
    yield from _table(page, ("growth", "cause"), causes)


def _status(change: ChangedFile) -> str:
    return {"modified": "", "renamed": f" (was {change.old_path})"}.get(change.status, f" ({change.status})")


def _cause(row: Row) -> str:
    return "  ".join(filter(None, [row.place, row.text, row.note]))


def _table(page: Page, heading: tuple[str, str], rows: list[tuple[str, str]]) -> Iterator[str]:
    """Yields a blank line, and then a figure and a text on each line. A table with no rows is left out."""
    if rows:
        yield ""
        for figure, text in (heading, *rows):
            yield f"{figure:>9}" + page.line(text, 11)[9:]


def _rule(report: Report, findings: list[Finding], page: Page) -> Iterator[str]:
    first = findings[0]
    label = "WAIVED" if first.waived else first.level.upper()
    yield page.headline(label, first.summary, f"{report.policy}:{first.policy_line}")
    if first.waived:
        yield page.line(f"reason: {first.waiver}", 2)
    elif command := phrases.why_command(report, first):
        yield page.paint(page.line(f"To see why, run: {command}", 6), "dim")
    for finding in findings[:_ROWS]:
        if finding.detail:
            yield page.line(f"{phrases.place(finding)}  {finding.detail}", 2, 4)
        yield from (page.line(f"{place}  {share}", 2, 4) for place, share in phrases.carriers(finding))
        if hops := phrases.example(finding):
            yield page.paint(page.line(f"e.g. {phrases.chain(hops)}", 4, 5), "dim")
    if rest := findings[_ROWS:]:
        yield page.line(f"and {len(rest):,} more, all in --format json", 2)


def _notes(report: Report, page: Page) -> Iterator[str]:
    yield from (page.line(f"note: {note}") for note in phrases.notes(report))
    yield from map(page.line, phrases.blind_spots(report.blind_spots))
    for warning in report.warnings:
        yield page.line(f"warning: {warning}")
    if report.policy is None:
        yield page.line("No policy, so nothing was judged. Write one with: impact-check init")
