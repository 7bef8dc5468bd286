"""`impact-check why`: the include chains that lead to a header."""

from impact_check import explore
from impact_check.cli import terminal
from impact_check.cli.options import add_build, add_format, format_from, new_parser, positive, request_from
from impact_check.model.change import Selection
from impact_check.reports.text import Page
from impact_check.reports.why import as_json, as_text


def main(arguments: list[str]) -> int:
    parser = new_parser("why")
    parser.add_argument("header", metavar="HEADER", help="a path, a file's name, or an external one such as '<regex>'")
    parser.add_argument("unit", nargs="?", metavar="UNIT", help="default: rank the header's direct includers")
    parser.add_argument("--top", type=positive, metavar="N", help="default: 10 includers, or 3 chains from a unit")
    add_format(parser, "text", "json")
    add_build(parser)
    options = parser.parse_intermixed_args(arguments)
    options.format = format_from(parser, options)

    with terminal.progress_bar() as progress:
        top = options.top or (3 if options.unit else 10)
        why = explore.why(request_from(options, Selection(), progress), options.header, options.unit, top)
    terminal.write(as_json(why) if options.format == "json" else as_text(why, Page(*terminal.style(options))), options)
    terminal.warn(f"warning: {warning}" for warning in why.warnings)
    return 0
