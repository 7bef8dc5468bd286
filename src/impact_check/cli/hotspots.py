"""`impact-check hotspots`: the costliest headers, and the includes most worth cutting."""

from impact_check import explore
from impact_check.cli import terminal
from impact_check.cli.options import add_build, add_output, new_parser, positive, request_from
from impact_check.model.change import Selection
from impact_check.reports.hotspots import as_json, as_text
from impact_check.reports.text import Page


def main(arguments: list[str]) -> int:
    parser = new_parser("hotspots")
    parser.add_argument("--top", type=positive, default=10, metavar="N", help="rows in each list (default: 10)")
    parser.add_argument(
        "--commits", type=positive, default=500, metavar="N", help="count edits in the last N commits (default: 500)"
    )
    parser.add_argument("--format", choices=("text", "json", "html"), default="text")
    add_output(parser)
    add_build(parser)
    options = parser.parse_args(arguments)

    with terminal.progress_bar() as progress:
        found = explore.hotspots(request_from(options, Selection(), progress), options.commits, options.top)
    if options.format == "html":
        from impact_check.reports.html import render_hotspots

        terminal.write(render_hotspots(found), options)
    elif options.format == "json":
        terminal.write(as_json(found), options)
    else:
        terminal.write(as_text(found, Page(*terminal.style(options))), options)
    terminal.warn(f"warning: {warning}" for warning in found.warnings)
    return 0
