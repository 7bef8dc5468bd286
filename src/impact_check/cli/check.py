"""`impact-check`: judges a change."""

from impact_check import reports
from impact_check.check import conclude, measure
from impact_check.cli import terminal
from impact_check.cli.main import COMMANDS
from impact_check.cli.options import add_evidence, add_output, add_selection, new_parser, request_from, selection_from
from impact_check.reports import text

_EPILOG = "commands:\n{}\n\nexit code: 0 pass or warn, 1 the policy failed, 2 could not check".format(
    "\n".join(f"  {name:10}{purpose}" for name, purpose in COMMANDS.items())
)


def main(arguments: list[str]) -> int:
    parser = new_parser("check", _EPILOG)
    add_selection(parser)
    parser.add_argument("--format", choices=reports.FORMATS, default="text")
    add_output(parser)
    add_evidence(parser)
    options = parser.parse_args(arguments)

    with terminal.progress_bar() as progress:
        request = request_from(options, selection_from(parser, options), progress)
        measurement = measure(request)
        report = conclude(measurement, request)
    if options.format == "text":
        terminal.write(text.render(report, *terminal.style(options)), options)
    elif options.format == "html":
        from impact_check.reports import html

        terminal.write(html.render(report, measurement.impact), options)
    else:
        terminal.write(reports.render(report, options.format), options)
    return 1 if report.verdict == "fail" else 0
