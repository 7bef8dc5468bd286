"""Finds the text behind each precompiled header, from the step that makes it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct, structs

from impact_check.builds.commands import Command
from impact_check.builds.flags import Values
from impact_check.builds.options import Option
from impact_check.builds.relocation import Relocation
from impact_check.builds.steps import Folders
from impact_check.model.paths import is_header, name_of

SUFFIXES = (".gch", ".pch")
_START_BYTES = 200_000
_RECORDED = re.compile(rb"[^ -~]([ -~]{1,4096}?\.(?:hpp|hxx|hh|h))(?![\w./])")


class Prelude(Struct, frozen=True):
    """What a command reads before its source, as it spells them."""

    directory: str
    forced: tuple[str, ...]
    compiled: tuple[str, ...]  # files of precompiled headers
    through: tuple[str, ...]  # the header that MSVC's /Yu names


def prelude_of(directory: str, values: Values) -> Prelude:
    """Returns what a command with these options reads first."""
    compiled = values["pch"] + (values["pch file"] if values["use pch"] else [])
    forced = values["force macros"] + values["force"]
    return Prelude(directory, tuple(forced), tuple(compiled), tuple(filter(None, values["use pch"])))


def products_of(directory: str, output: str | None, values: Values) -> list[str]:
    """Returns the names by which other commands may know the precompiled header that this one makes."""
    if values["make pch"]:
        return [_key(directory, name) for name in values["pch file"]] + values["make pch"]
    if output and (output.endswith(SUFFIXES) or ".gch/" in output):  # gcc takes any file in a folder named x.h.gch.
        return [_key(directory, output.partition(".gch/")[0])]
    return []


class Precompiled:
    """The precompiled headers that a database makes."""

    def __init__(self, makers: Iterable[tuple[str, str, Prelude]], relocation: Relocation) -> None:
        """Each maker is a name from `products_of`, and the source and prelude of the step that makes it."""
        self._relocation = relocation
        self._texts: dict[str, list[str]] = {}
        self.opened: list[str] = []  # the compiled headers that no step makes, so that they had to be read
        self.guessed: list[str] = []  # those of them that did not tell their source
        for name, source, prelude in makers:
            # CMake forces the header into an empty source that is named after it.
            is_stub = bool(prelude.forced) and name_of(source).startswith("cmake_pch.")
            self._texts.setdefault(name, []).extend(prelude.forced if is_stub else (*prelude.forced, source))

    def forced(self, prelude: Prelude, folders: Folders | None) -> tuple[str, ...]:
        """Returns the files that are in effect included first, with each precompiled header replaced by its text."""
        directory, forced = prelude.directory, []
        made = [self._texts.get(_key(directory, name)) for name in prelude.compiled]
        if prelude.through and not any(made):
            forced += [path for name in prelude.through for path in self._texts.get(name, [name])]
        else:
            for name, texts in zip(prelude.compiled, made, strict=True):
                forced += texts or [self._header_behind(directory, name)]
        searched = (directory, *folders.quoted, *folders.include) if folders else (directory,)
        for name in prelude.forced:
            found = (self._texts.get(_key(folder, name)) for folder in searched if self._texts)
            forced += next(filter(None, found), [name])
        return tuple(dict.fromkeys(forced))

    def _header_behind(self, directory: str, name: str) -> str:
        """Returns the source of a precompiled header that no step makes."""
        stem = _without_suffix(name)
        if os.path.isfile(os.path.join(directory, stem)):
            return stem
        self.opened.append(compiled := os.path.join(directory, name))
        if recorded := _recorded_source(compiled):
            return self._relocation.move(recorded)
        if is_header(stem):
            return stem
        self.guessed.append(name)
        return stem + ".h"


def with_forced(command: Command, forced: tuple[str, ...]) -> Command:
    """Returns the command with these forced includes in place of its own and of its precompiled headers."""
    only_macros = {option.value for option in command.options if option.kind == "force macros"}
    kept = [option for option in command.options if option.kind not in ("force", "pch", "use pch", "pch file")]
    flag = "/FI" if command.msvc else "-include"
    added = [Option("force", flag, name, is_apart=True) for name in forced if name not in only_macros]
    return structs.replace(command, options=kept + added)


def _recorded_source(path: str) -> str | None:
    """Returns the header from which clang made this file. It is the first that the file names."""
    if not os.path.isfile(path):
        return None
    with suppress(OSError), open(path, "rb") as file:
        start = file.read(_START_BYTES)
        if start.startswith(b"CPCH") and (found := _RECORDED.search(start)):
            return os.fsdecode(found[1])
    return None


def _key(directory: str, name: str) -> str:
    return _without_suffix(os.path.normpath(os.path.join(directory, name)))


def _without_suffix(name: str) -> str:
    return name.removesuffix(".gch").removesuffix(".pch")
