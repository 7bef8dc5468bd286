"""Sums up a command's options: where it searches, what it defines, and what it reads first."""

import os
from collections import defaultdict
from functools import cache, lru_cache

from impact_check.builds.commands import Command
from impact_check.builds.steps import Folders
from impact_check.builds.syntaxes import Kind
from impact_check.builds.targets import default_folders
from impact_check.model.sources import Target

type Values = defaultdict[Kind, list[str]]

_SEARCHED: tuple[Kind, ...] = ("quote", "include", "system", "after", "embed", "framework")
_WORKED_OUT = {"machine", "unknown", "define", "undefine", "in prefix", "in prefix before", "in sysroot", "tools"}
_IGNORING_CASE = ("msvc", "clang-cl")


def values_of(command: Command) -> Values:
    """Returns the values of each kind of option, in order.

    Parts of folders are joined, and of a macro only the last word counts: it is under "define" or "undefine".
    """
    values: Values = defaultdict(list)
    macros: dict[str, str | None] = {}
    msvc = command.msvc
    for option in command.options:
        kind, value = option.kind, option.value
        if kind not in _WORKED_OUT:
            values[kind].append(value)
        elif kind in ("machine", "unknown"):
            values[kind].append(option.flag + value)
        elif kind == "define":
            name, definition = _definition(value, msvc)
            macros[name] = definition
        elif kind == "undefine":
            macros[value] = None
        elif kind == "in sysroot":
            values["system"].append("=" + value)
        elif kind == "tools":
            values["system"].append(value.rstrip("/") + "/include")
        else:
            values["system" if kind == "in prefix" else "include"].append("".join(values["prefix"][-1:]) + value)
    values["define"] = [definition for definition in macros.values() if definition]
    values["undefine"] = [name for name, definition in macros.items() if not definition]
    return values


def unknown_flag(command: Command, values: Values) -> str:
    """Returns a flag that may add a folder, a macro or a forced include in a way that is not known, if there is one."""
    unknown = [*values["unknown"], *(f"-specs={name}" for name in values["specs"] if is_own_specs(command, name))]
    unknown += [f"-I{name}" for name in values["include"] + values["quote"] if name.endswith(".hmap")]  # Xcode's maps
    return unknown[0] if unknown else ""


def is_own_specs(command: Command, name: str) -> bool:
    """Returns whether a specs file is the project's. A toolchain's own only chooses among its libraries."""
    return not name.startswith("/usr/") and ("/" in name or os.path.isfile(os.path.join(command.directory, name)))


def folders_of(command: Command, values: Values, target: Target, *, is_native: bool, is_understood: bool) -> Folders:
    """Returns where the command searches."""
    lists = tuple(tuple(values[kind]) for kind in _SEARCHED)
    has_standard_library = not values["no stdinc"]
    sysroot = "".join(values["sysroot"][-1:])
    quoted, include, system, after, embedded, frameworks = _absolute(command.directory, sysroot, lists)
    if command.syntax.searches_directory:
        quoted = (command.directory, *quoted)
    if sysroot and has_standard_library:
        system += tuple(os.path.join(command.directory, sysroot, name) for name in ("usr/local/include", "usr/include"))
    has_defaults = is_native and has_standard_library and not sysroot
    is_like_msvc = bool(values["ms includes"]) or any("msvc" in triple for triple in values["triple"])
    return Folders(
        quoted,
        include,
        system,
        after,
        embedded,
        frameworks,
        defaults=default_folders(command.program, target.compiler) if has_defaults else (),
        ancestors=command.syntax.searches_ancestors or is_like_msvc,
        ignores_case=target.compiler in _IGNORING_CASE or command.program.endswith(".exe") or sysroot.endswith(".sdk"),
        has_standard_library=has_standard_library,
        is_understood=is_understood,
    )


@cache
def _absolute(directory: str, sysroot: str, lists: tuple[tuple[str, ...], ...]) -> list[tuple[str, ...]]:
    quoted, include, *others = lists
    if "-" in include:  # -I- turns the folders before it into quoted ones.
        split = include.index("-")
        quoted, include = quoted + include[:split], include[split + 1 :]

    def located(path: str) -> str:
        if path.startswith(("=", "$SYSROOT")):
            path = sysroot + path.removeprefix("$SYSROOT").lstrip("=")
        return path if path[1:3] == ":/" else os.path.join(directory, path)

    return [tuple(map(located, paths)) for paths in (quoted, include, *others)]


@lru_cache(maxsize=10_000)
def _definition(value: str, msvc: bool) -> tuple[str, str]:
    """Returns the name that -D defines, and the text after `#define` that would do the same."""
    head, has_body, body = value.partition("#" if msvc and "=" not in value else "=")
    return head.partition("(")[0], f"{head} {body if has_body else 1}"
