"""`impact-check budget`: entries for the policy that hold headers at today's cost and reach."""

from impact_check import explore
from impact_check.cli import terminal
from impact_check.cli.options import add_build, add_output, new_parser, positive, request_from
from impact_check.model.change import Selection
from impact_check.policy.proposals import propose


def main(arguments: list[str]) -> int:
    parser = new_parser("budget", "Paste the result into the policy. Nothing is written to it.")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a header, or <name>. Default: the hottest headers")
    parser.add_argument("--top", type=positive, default=5, metavar="N", help="how many of the hottest (default: 5)")
    add_output(parser)
    add_build(parser)
    options = parser.parse_intermixed_args(arguments)

    with terminal.progress_bar() as progress:
        standings, warnings = explore.standings(
            request_from(options, Selection(), progress), options.paths, options.top
        )
    terminal.write(propose(standings), options)
    terminal.warn(f"warning: {warning}" for warning in warnings)
    return 0
