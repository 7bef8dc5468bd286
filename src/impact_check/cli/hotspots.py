"""`impact-check hotspots`: the costliest headers, and the includes most worth cutting."""

from impact_check.cli import terminal
from impact_check.cli.options import add_build, add_format, format_from, new_parser, positive, request_from
from impact_check.hotspots import Query, hotspots
from impact_check.model.change import Selection
from impact_check.reports.hotspots import as_json, as_text
from impact_check.reports.text import Page
lazy from impact_check.reports.html import render_hotspots


def main(arguments: list[str]) -> int:
    parser = new_parser("hotspots")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="list only what is in these files or folders")
    parser.add_argument("--all", action="store_true", help="also list the includes that must stay, with the reason")
    parser.add_argument("--top", type=positive, default=10, metavar="N", help="rows in each list (default: 10)")
    parser.add_argument(
        "--commits", type=positive, default=500, metavar="N", help="count edits in the last N commits (default: 500)"
    )
    add_format(parser, "text", "json", "html")
    add_build(parser)
    options = parser.parse_intermixed_args(arguments)
    format = format_from(parser, options)
    query = Query(options.top, options.commits, tuple(options.paths), options.all)

    with terminal.progress_bar() as progress:
        found = hotspots(request_from(options, Selection(), progress), query)
    if format == "html":
        terminal.write(render_hotspots(found), options)
    elif format == "json":
        terminal.write(as_json(found), options)
    else:
        terminal.write(as_text(found, Page(*terminal.style(options))), options)
    terminal.warn(f"warning: {warning}" for warning in found.warnings)
    return 0
