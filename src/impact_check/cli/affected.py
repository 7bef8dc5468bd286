"""`impact-check affected`: the units that a change recompiles, for other tools to read."""

import os
import sys
from argparse import Namespace

from impact_check.check import Measurement, measure
from impact_check.cli import terminal
from impact_check.cli.hosts import host_of, plan_for
from impact_check.cli.options import (
    add_evidence,
    add_format,
    add_selection,
    format_from,
    new_parser,
    request_from,
    selection_from,
)
from impact_check.git.repository import NoRepository
from impact_check.model.errors import CheckError
from impact_check.model.words import printable
from impact_check.reports import phrases
lazy from impact_check.corroborate import affected_in_recording


def main(arguments: list[str]) -> int:
    parser = new_parser("affected")
    add_selection(parser)
    parser.add_argument("-z", action="store_true", help="end each path with NUL, for xargs -0")
    add_format(parser, "text", "compile-commands")
    add_evidence(parser)
    options = parser.parse_args(arguments)
    options.format = format_from(parser, options, json="compile-commands")
    lists_paths = options.format == "text"
    if lists_paths and (options.z or not os.environ.get("GITHUB_ACTIONS")):
        options.format = "paths"  # Other tools read them, so they are exact unless a GitHub log may be the reader.

    try:
        with terminal.progress_bar() as progress:
            request = request_from(options, selection_from(parser, options), progress)
            found = measure(plan_for(host, request).request if (host := host_of(request)) else request)
    except NoRepository:
        if not (options.graph and options.files and lists_paths):
            raise
        locations = [os.path.normpath(os.path.join(options.directory, path)) for path in options.graph]
        units, notes = affected_in_recording(locations, options.files)
        terminal.write(_listed(units, options), options)
        terminal.warn(f"note: {note}" for note in notes)
        return 0

    terminal.keep(found)
    terminal.write(_listed(found.affected, options) if lists_paths else _database(found, options), options)
    terminal.warn(phrases.blind_spots(found.blind_spots))
    terminal.warn([f"note: {phrases.recorded(found.recorded)}"] if found.recorded else [])
    terminal.warn(f"warning: {warning}" for warning in found.warnings)
    return 0


def _listed(units: list[str], options: Namespace) -> str:
    if options.z:
        return "".join(f"{unit}\0" for unit in units)
    on_screen = sys.stdout.isatty() and not options.output
    return "".join(f"{printable(unit) if on_screen or chr(10) in unit else unit}\n" for unit in units)


def _database(found: Measurement, options: Namespace) -> str:
    if not found.database:
        raise CheckError("--format compile-commands needs a database to filter. Add --compile-commands PATH.")
    if options.output and os.path.realpath(os.path.join(options.directory, options.output)) == found.database.location:
        raise CheckError(f"{options.output} is the build's own database. Give --output another folder.")
    return found.database.filtered(set(found.affected))
