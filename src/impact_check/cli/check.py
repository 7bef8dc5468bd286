"""`impact-check`: judges a change."""

import os
from argparse import Namespace

from impact_check import reports
from impact_check.check import Measurement
from impact_check.ci.plan import Plan
from impact_check.cli import terminal
from impact_check.cli.hosts import host_of, plan_for
from impact_check.cli.main import COMMANDS
from impact_check.cli.options import (
    add_evidence,
    add_format,
    add_selection,
    format_from,
    new_parser,
    request_from,
    selection_from,
)
from impact_check.model.report import Report
from impact_check.reports import logs, text
lazy from impact_check.ci import hook
lazy from impact_check.git.lines import with_lines
lazy from impact_check.reports import html

_EPILOG = "commands:\n{}\n\nexit code: 0 pass or warn, 1 the policy failed, 2 could not check".format(
    "\n".join(f"  {name:10}{purpose}" for name, purpose in COMMANDS.items())
)


def main(arguments: list[str]) -> int:
    parser = new_parser("check", _EPILOG)
    add_selection(parser)
    add_format(parser, *reports.FORMATS)
    add_evidence(parser)
    options = parser.parse_args(arguments)
    options.format = format_from(parser, options)

    with terminal.progress_bar() as progress:
        request = request_from(options, selection_from(parser, options), progress)
        host = host_of(request)
        plan = plan_for(host, request) if host else Plan(request)
        measurement, report = plan.carry_out()
    terminal.keep(measurement)
    if options.format == "text":
        terminal.write(_text(report, options, host), options)
    else:
        terminal.write(_formatted(report, measurement, plan, options.format), options)
    return 1 if report.verdict == "fail" else 0


def _text(report: Report, options: Namespace, host: str | None) -> str:
    page = text.render(report, *terminal.style(options))
    if host == "hook" and not options.output:
        page = hook.message(report, page, os.environ)
    return logs.inert(page)


def _formatted(report: Report, measurement: Measurement, plan: Plan, format: str) -> str:
    if format == "html":
        page = html.render(report, measurement.impact)
        measurement.save()
        return page
    if format == "github":
        report = plan.placed(report, measurement)
    elif format in reports.BY_LINE:  # These are filed under the commit that was judged.
        report = with_lines(report, measurement.repository, measurement.range)
    return reports.render(report, format)
