"""`impact-check history`: how the build's cost changed, and which commits did it."""

import re
from argparse import ArgumentTypeError
from datetime import date

from dateutil.relativedelta import relativedelta

from impact_check import replay
from impact_check.cli import terminal
from impact_check.cli.options import add_format, format_from, new_parser, positive, request_from
from impact_check.model.change import Selection
from impact_check.model.history import Period
from impact_check.policy.days import Day
from impact_check.reports.history import as_json, as_text
from impact_check.reports.text import Page
lazy from impact_check.reports.html import render_history

_AGO = re.compile(r"(\d{1,3})[ .]?(day|week|month|year)s?(?:[ .]ago)?")


def main(arguments: list[str]) -> int:
    parser = new_parser(
        "history", "With no bounds, it covers the year before HEAD or 1,000 commits, whichever is less."
    )
    parser.add_argument("revision", nargs="?", metavar="A..B", help="the commits after A, up to B or HEAD")
    parser.add_argument("--since", type=_first_day, metavar="DATE", help='such as 2027-01-31 or "6 months ago"')
    parser.add_argument("--commits", type=positive, metavar="N", help="only the last N commits")
    parser.add_argument("--top", type=positive, default=5, metavar="N", help="commits in each list (default: 5)")
    add_format(parser, "text", "json", "html")
    options = parser.parse_args(arguments)
    chosen = format_from(parser, options)

    period = Period(options.revision, options.since, options.commits)
    with terminal.progress_bar() as progress:
        found = replay.history(request_from(options, Selection(), progress), period)
    if chosen == "html":
        terminal.write(render_history(found, options.top), options)
    elif chosen == "json":
        terminal.write(as_json(found), options)
    else:
        terminal.write(as_text(found, Page(*terminal.style(options)), options.top), options)
    terminal.warn(f"warning: {warning}" for warning in found.warnings)
    return 0


def _first_day(text: str) -> date:
    if ago := _AGO.fullmatch(text.strip()):
        return date.today() - relativedelta(**{f"{ago[2]}s": int(ago[1])})  # type: ignore[arg-type]
    try:
        return Day.parse(text)
    except ValueError as error:
        raise ArgumentTypeError(f'{text!r} is not a day. {error} Or count back, as in "6 months ago".') from error
