"""Rewrites a build's command so that it can only read.

A flag is kept only if the table of its compiler gives it a kind that is listed here. So one that nobody thought of
is never passed on, and cannot overwrite the user's objects or dependency files.
"""

import os

from impact_check.builds.commands import Command
from impact_check.builds.flags import unknown_flag, values_of
from impact_check.builds.syntaxes import GCC, MSVC, NVCC, Kind

_KEPT: set[Kind] = {
    "quote", "include", "system", "after", "embed", "framework",
    "sysroot", "in sysroot", "prefix", "in prefix", "in prefix before", "tools", "no stdinc", "ms includes",
    "force", "force macros", "define", "undefine", "module",
    "language", "standard", "c++", "triple", "apple arch", "machine", "host compiler", "parsing", "specs",
}  # fmt: skip


def obstacle(command: Command) -> str:
    """Returns why `parsing_flags` would not parse the unit as the build does; an empty string if they would."""
    values = values_of(command)
    if command.hidden:
        return f"the flags in {command.hidden} cannot be read"
    if command.syntax not in (GCC, MSVC, NVCC):
        return f"{command.program} is not a compiler that this tool runs"
    if flag := unknown_flag(command, values):
        return f"its flag {flag} is not understood"
    if values["module cache"]:
        return "its compiler would write to a module cache"
    return ""


def parsing_flags(command: Command) -> list[str]:
    """Returns the flags that bear on preprocessing and parsing. See `obstacle` first.

    To run them in `command.directory`, put `command.program` and an action that writes nothing, such as -fsyntax-only,
    before them, and `source_word(command)` after.
    """
    flags = []
    if command.syntax is GCC:
        # Only the first include may be precompiled. A stale x.h.gch would otherwise stand in for x.h.
        flags += ["-include", os.devnull]
    for option in command.options:
        if command.msvc and option.kind in ("c", "c++"):  # /Tp names the source as well.
            flags.append("/TC" if option.kind == "c" else "/TP")
        elif option.kind in _KEPT and not (option.kind == "language" and option.value == "none"):
            flags += option.words
    return flags


def source_word(command: Command) -> str:
    """Returns the word that names the source, at the end of a command."""
    if command.msvc and command.source.startswith("/"):  # /Users/a.c would be taken for /U.
        return os.path.relpath(os.path.realpath(command.source), os.path.realpath(command.directory))
    return command.source
