"""Picks the command, and turns every error into a short message and exit code 2."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from impact_check.model.errors import CheckError
from impact_check.model.words import printable
from impact_check.reports import logs

COMMANDS = {
    "check": "judge a change against the policy (the default)",
    "affected": "print the units that a change recompiles, and judge nothing",
    "init": "write a policy fitted to the repository's history",
    "why": "show the shortest include chains from units to a header",
    "hotspots": "rank the costliest headers, and the includes most worth cutting",
    "graph": "draw the include graph of a file",
}
COULD_NOT_CHECK = 2
DEBUG_VARIABLE = "IMPACT_CHECK_DEBUG"


def main(arguments: Sequence[str]) -> int:
    """Runs a command, and returns its exit code. Only that command's module is loaded."""
    try:
        from impact_check.cli.options import split_command

        command, rest = split_command(list(arguments))
        code: int = import_module(f"impact_check.cli.{command}").main(rest)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE):
            import traceback

            traceback.print_exc()
        message = str(error)
        if not isinstance(error, CheckError):
            message = f"Unexpected {type(error).__name__}: {error}\nRun with {DEBUG_VARIABLE}=1 for the traceback."
        lines = "\n  ".join(map(printable, message.split("\n")))
        print("impact-check: error:", logs.inert(lines), file=sys.stderr)
        return COULD_NOT_CHECK
    return code


def run() -> NoReturn:
    # A check makes millions of small objects and no garbage. Neither collecting nor freeing them pays.
    gc.disable()
    code = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)
