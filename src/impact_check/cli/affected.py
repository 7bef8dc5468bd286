"""`impact-check affected`: the units that a change recompiles, for other tools to read."""

import sys

from impact_check.check import measure
from impact_check.cli import terminal
from impact_check.cli.options import add_evidence, add_output, add_selection, new_parser, request_from, selection_from
from impact_check.model.words import printable


def main(arguments: list[str]) -> int:
    parser = new_parser("affected")
    add_selection(parser)
    parser.add_argument("-z", action="store_true", help="end each path with NUL, for xargs -0")
    add_output(parser)
    add_evidence(parser)
    options = parser.parse_args(arguments)

    with terminal.progress_bar() as progress:
        found = measure(request_from(options, selection_from(parser, options), progress))
    impact = found.impact
    units = [impact.units[number] for number in impact.rebuilt(impact.changes)]
    if not options.z:
        on_screen = sys.stdout.isatty() and not options.output
        units = [printable(unit) if on_screen or "\n" in unit else unit for unit in units]
    terminal.write("".join(unit + ("\0" if options.z else "\n") for unit in units), options)
    terminal.warn(f"blind spot: {spot.path}: {spot.message}" for spot in found.blind_spots)
    terminal.warn(f"warning: {warning}" for warning in found.warnings)
    return 0
