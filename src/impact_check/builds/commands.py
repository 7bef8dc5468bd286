"""An entry of the database as a compiler and its options."""

import re
from functools import cache

from msgspec import Struct, structs

from impact_check.builds.entries import Entry
from impact_check.builds.options import Option, OptionReader
from impact_check.builds.relocation import Relocation
from impact_check.builds.syntaxes import GCC, MSVC, Kind, Syntax
from impact_check.builds.toolchains import (
    LAUNCHERS,
    Toolchain,
    is_interpreter,
    is_other_tool,
    program_name,
    toolchain_of,
)
from impact_check.builds.words import is_for_windows, split

_PATHS: set[Kind] = {"quote", "include", "system", "after", "embed", "framework", "sysroot", "prefix", "tools", "force"}
_PATHS |= {"force macros", "pch", "pch file", "make pch", "use pch", "module output", "module mapper", "data", "specs"}
_PATHS |= {"input", "output"}
_ASSIGNMENT = re.compile(r"\w+=")
_SEARCH_VARIABLE = re.compile(r"(CPATH|_?CL_?|\w*INCLUDE\w*|\w*C_DIR|ARM\w*INC)=")
_SEPARATORS = {"&&", ";", "||", "|"}


class Command(Struct, frozen=True):
    """One step of a build. Its absolute paths are this machine's."""

    directory: str
    source: str  # absolute
    program: str
    toolchain: Toolchain | None  # None if the program is not known; its options are then read as gcc's
    options: list[Option]
    flag_files: list[str]  # the response and configuration files that it names
    hidden: str  # what holds more flags but cannot be read: a missing file, or an environment variable

    @property
    def syntax(self) -> Syntax:
        return self.toolchain.syntax if self.toolchain else GCC

    @property
    def msvc(self) -> bool:
        return self.syntax is MSVC


def read_command(entry: Entry, relocation: Relocation, skipped: tuple[Kind, ...] = ("ignored",)) -> Command | None:
    """Returns the entry's command, or None if it runs nothing that could be a compiler.

    Options of the `skipped` kinds are left out. Raises ValueError if it cannot be split into words.
    """
    line = entry.command or ""
    windows = relocation.windows or is_for_windows(line)
    words = entry.arguments or split(line, windows)
    directory = relocation.move(entry.directory)
    source = relocation.locate(directory, relocation.move(entry.file, entry.directory))
    if words[2:] and words[1].lower() in ("-c", "/c") and is_interpreter(words[0]):  # sh -c 'cc -c a.c'
        words = split(line := " ".join(words[2:]), windows)
    steps = _steps(words) if "&&" in line or ";" in line or "|" in line else [words]
    for step in steps:
        if step[:1] == ["cd"] and step[1:]:
            directory = relocation.locate(directory, step[-1])
        elif (start := _find_compiler(step)) is not None:
            break
    else:
        return None

    program, arguments = ("cc", step[start:]) if step[start][:1] == "-" else (step[start], step[start + 1 :])
    toolchain = toolchain_of("clang-cl" if "--driver-mode=cl" in arguments else program)
    syntax = toolchain.syntax if toolchain else GCC
    reader = OptionReader(directory, relocation, windows or syntax is MSVC, skipped)
    options = reader.read(arguments, syntax)
    if windows or relocation.moves or syntax is not GCC:
        options = [_moved(option, entry.directory, relocation) for option in options]
    variables = [found[1] for word in step[:start] if (found := _SEARCH_VARIABLE.match(word))]
    hidden = [*reader.missing, *variables]
    return Command(directory, source, program, toolchain, options, reader.files, hidden[0] if hidden else "")


def _steps(words: list[str]) -> list[list[str]]:
    """Returns the commands of a line such as `cd sub && cc -c a.c`."""
    steps: list[list[str]] = [[]]
    for word in words:
        if word in _SEPARATORS:
            steps.append([])
        else:
            steps[-1].append(word)
    return steps


def _find_compiler(words: list[str]) -> int | None:
    """Returns the position of the compiler, behind any launchers. After distcc alone, it is that of the first flag."""
    if not words:
        return None
    if toolchain_of(words[0]):
        return 0
    is_launched = any(program_name(word) in LAUNCHERS for word in words[:3]) or "__run_co_compile" in words[:3]
    for position, word in enumerate(words):
        if word.startswith("-"):
            if not is_launched or word.startswith(("-I", "-D", "-c")):
                break
        elif not _ASSIGNMENT.match(word) and toolchain_of(word):
            return position
    start = next((at for at, word in enumerate(words) if not _is_prelude(word)), None)
    if start is not None and is_interpreter(words[start]):  # The script may stand in for a compiler.
        return start + 1 if "-c" in words[start + 2 :] and "-o" in words else None
    return None if start is None or is_other_tool(words[start]) else start


@cache
def _is_prelude(word: str) -> bool:
    return program_name(word) in LAUNCHERS or bool(_ASSIGNMENT.match(word))


def _moved(option: Option, old_directory: str, relocation: Relocation) -> Option:
    if option.kind not in _PATHS:
        return option
    return structs.replace(option, value=relocation.move(option.value.strip('"'), old_directory))
