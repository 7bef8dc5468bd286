"""`impact-check fix`: cuts costly includes, mends what relied on them, and proves that it compiles."""

import gc
import os
import signal
import sys
import threading
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager

from impact_check.cli import terminal
from impact_check.cli.options import (
    add_build,
    add_format,
    add_selection,
    format_from,
    new_parser,
    positive,
    request_from,
    selection_from,
)
from impact_check.fix import Order, fix
from impact_check.reports.fix import as_json, as_text
from impact_check.reports.text import Page

_EPILOG = """\
It runs the compiler that the database names, on a scratch copy.

exit code: 0 a patch, or nothing to mend; 1 no patch was found; 2 could not run"""


def main(arguments: list[str]) -> int:
    parser = new_parser("fix", _EPILOG)
    add_selection(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--cut", type=_place, action="append", metavar="FILE:LINE", help="this include. Repeatable")
    which.add_argument("--top", type=positive, metavar="N", help="the N best includes of `hotspots`")
    parser.add_argument("--apply", action="store_true", help="edit the files instead of printing a patch")
    parser.add_argument("--jobs", type=positive, metavar="N", help="compilers to run at once (default: one for a core)")
    add_format(parser, "patch", "json")
    add_build(parser)
    options = parser.parse_args(arguments)
    format = format_from(parser, options)
    if options.files:
        parser.error("--files supposes an edit, so it leaves no line to mend. Name one with --cut FILE:LINE")

    jobs = options.jobs or os.process_cpu_count() or 1
    order = Order(tuple(options.cut or ()), options.top or 0, options.apply, jobs)
    gc.enable()  # Unlike a check, this may run for an hour.
    with _cleaning_up_when_killed(), terminal.progress_bar() as progress:
        result = fix(request_from(options, selection_from(parser, options), progress), order)
    if format == "json":
        terminal.write(as_json(result), options)
    else:
        if options.output or not options.apply:
            terminal.write(result.patch.decode(errors="surrogateescape"), options)
        width = os.get_terminal_size(sys.stderr.fileno()).columns if sys.stderr.isatty() else None
        terminal.warn(as_text(result, Page(width or None, colour=False)).splitlines())
    terminal.warn(f"warning: {warning}" for warning in result.warnings)
    return int(result.has_failed)


def _place(text: str) -> tuple[str, int]:
    name, _, line = text.rpartition(":")
    if not name or not line.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a file and a line, such as src/car.h:7")
    return name, int(line)


@contextmanager
def _cleaning_up_when_killed() -> Iterator[None]:
    """Treats `kill` and a closed terminal like Ctrl-C, so that the scratch copy is removed."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if is_main and hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
