"""Runs one command of the build on a scratch copy, to preprocess or to parse."""

import os
import subprocess
from functools import cache

from msgspec import structs

from impact_check.builds import dry_run
from impact_check.builds.commands import Command
from impact_check.builds.compiler import compiler_environment
from impact_check.builds.options import Option
from impact_check.builds.syntaxes import GCC, MSVC
from impact_check.mending.scratch import Scratch

TIMEOUT = 600  # seconds, for one unit
# C lets these pass, at least before C23, and then assumes that the function returns an int.
_ALWAYS_WARN = ["-Wimplicit-function-declaration", "-Wimplicit-int"]


class CompilerError(Exception):
    """The compiler could not be run at all."""


def obstacle(command: Command) -> str:
    """Returns why the command cannot prove anything; an empty string if it can."""
    if command.syntax not in (GCC, MSVC):
        return f"{command.program} cannot check a file without compiling it"
    return dry_run.obstacle(command)


def preprocess(command: Command, scratch: Scratch) -> tuple[int, str]:
    """Returns the exit code, and the preprocessed text with its #define and #include lines."""
    done = _run(command, scratch, ["/E", "/w"] if command.msvc else ["-E", "-dD", "-dI", "-w"])
    return done.returncode, os.fsdecode(done.stdout).replace("\r\n", "\n")


def parse(command: Command, scratch: Scratch) -> tuple[int, str]:
    """Returns the exit code, and the errors and the warnings that the build asks for."""
    warnings = [word for option in command.options if _is_a_warning(option) for word in option.words]
    if command.msvc:
        action = ["/Zs", *warnings]
    else:
        action = ["-fsyntax-only", "-fno-diagnostics-color", "-fmessage-length=0", *warnings]
        action += _ALWAYS_WARN if command.source.endswith(".c") else []
    done = _run(command, scratch, action)
    return done.returncode, os.fsdecode(done.stdout + done.stderr)


def _is_a_warning(option: Option) -> bool:
    """-Werror is left out, since any new warning counts. -Wl, and its kin are for other programs."""
    word = option.flag + option.value
    if option.wrapper or option.is_apart or "," in word or word[1:] in ("Werror", "WX", "Wfatal-errors"):
        return False
    return option.kind == "ignored" and (word[1:2] == "W" or word == "-pedantic")


def _run(command: Command, scratch: Scratch, action: list[str]) -> subprocess.CompletedProcess[bytes]:
    options = [_moved(option, scratch) for option in command.options if option.flag != "-w"]
    directory = scratch.enter(command.directory)
    moved = structs.replace(command, directory=directory, options=options, source=scratch.path(command.source))
    program = os.path.join(command.directory, command.program) if os.sep in command.program else command.program
    try:
        return subprocess.run(
            [program, *dry_run.parsing_flags(moved), *action, dry_run.source_word(moved)],
            cwd=directory,
            env=compiler_environment() | {"LC_ALL": "C", "LANGUAGE": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise CompilerError(f"{command.program} did not run: {getattr(error, 'strerror', None) or error}") from error


@cache
def _moved(option: Option, scratch: Scratch) -> Option:
    is_a_path = option.kind != "define" and os.path.isabs(option.value)
    return structs.replace(option, value=scratch.path(option.value)) if is_a_path else option
