"""Picks the command, and turns every error into a short message and exit code 2."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn
lazy import traceback

from impact_check.model.errors import CheckError
lazy from impact_check.cli import terminal
lazy from impact_check.cli.early import asking_git
lazy from impact_check.cli.options import split_command

COMMANDS = {
    "check": "judge a change against the policy (the default)",
    "affected": "print the units that a change recompiles, and judge nothing",
    "init": "write a policy fitted to the repository's history",
    "why": "show the shortest include chains from units to a header",
    "hotspots": "rank the costliest headers, and the includes most worth cutting",
    "history": "show how the build's cost changed, and which commits did it",
    "budget": "print budgets that hold headers at today's cost and reach",
    "fix": "cut costly includes, and prove with the compiler that the patch builds",
    "graph": "draw the include graph of a file",
}
COULD_NOT_CHECK = 2
DEBUG_VARIABLE = "IMPACT_CHECK_DEBUG"


def main(arguments: Sequence[str]) -> int:
    """Runs a command, and returns its exit code. Only that command's module is loaded."""
    try:
        command, rest = split_command(list(arguments))
        with asking_git(command, rest):
            code: int = import_module(f"impact_check.cli.{command}").main(rest)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        _complain(error)
        return COULD_NOT_CHECK
    return code


def run(command: Callable[[], int] = lambda: main(sys.argv[1:])) -> NoReturn:
    """Ends the process with the command's exit code. Python's own code for a crash is 1, which is a verdict here."""
    # A check makes millions of small objects and no garbage. Neither collecting nor freeing them pays.
    gc.disable()
    _replace_closed_streams()
    code = COULD_NOT_CHECK
    # Registered first, this runs last: after libraries have removed their temporary files, but before any freeing.
    atexit.register(lambda: _leave(code))
    try:
        code = command()
    except SystemExit as stop:
        code = COULD_NOT_CHECK if stop.code else 0
    except Exception as error:  # Even the usual message could not be made.
        with suppress(OSError):
            print(f"impact-check: error: {error!a}", file=sys.stderr)
    sys.exit(code)


def _leave(code: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)


def _complain(error: Exception) -> None:
    message = str(error)
    if not isinstance(error, CheckError):
        message = f"Unexpected {type(error).__name__}: {error}\nRun with {DEBUG_VARIABLE}=1 for the traceback."
    if os.environ.get(DEBUG_VARIABLE):
        terminal.warn(traceback.format_exc().splitlines())
    first, *others = message.split("\n")
    terminal.warn([f"impact-check: error: {first}", *(f"  {line}" for line in others)])


def _replace_closed_streams() -> None:
    """Messages for a closed stream are dropped. Results must not be, so that stream is opened to refuse them."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="replace")
