"""Reads which compiled file each command takes for a C++20 module, and which one it writes."""

import os
from contextlib import suppress

import msgspec
from msgspec import Struct

from impact_check.builds.flags import Values


class ModuleMap(Struct, frozen=True):
    """Paths are absolute."""

    used: tuple[tuple[str, str], ...] = ()  # each name, and its compiled interface
    written: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # those that were read to learn this


class _Provided(Struct, rename="kebab"):
    logical_name: str


class _Rule(Struct):
    provides: list[_Provided] = []


class _Scan(Struct):
    """What a compiler's scan for modules reports, in the format of P1689."""

    rules: list[_Rule]


_NONE = ModuleMap()


def module_map_of(directory: str, output: str | None, values: Values) -> ModuleMap:
    """Returns the map of a command, which clang and MSVC take as flags, and gcc as a file."""
    written = values["module output"] + ([output] if output and output.endswith(".pcm") else [])
    if not (written or values["module"] or values["module mapper"]):
        return _NONE

    def located(path: str) -> str:
        return os.path.normpath(os.path.join(directory, path.strip('"')))

    used = {name: path for name, _, path in (pair.partition("=") for pair in values["module"]) if path}
    files = []
    for mapper in map(located, values["module mapper"]):
        # gcc's map does not say which module is the unit's own. CMake leaves its scan of the unit beside it.
        scan = mapper.removesuffix(".modmap") + ".ddi"
        used |= _read_mapper(mapper)
        written += [used[name] for name in _provided(scan) if name in used]
        files += [mapper, scan]
    pairs = tuple((name, located(path)) for name, path in used.items())
    return ModuleMap(pairs, tuple(map(located, written)), tuple(files))


def _read_mapper(path: str) -> dict[str, str]:
    lines = (line.partition(" ") for line in _contents(path).decode(errors="replace").splitlines())
    return {name: file.strip() for name, _, file in lines if file and not name.startswith("$")}


def _provided(path: str) -> list[str]:
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        rules = msgspec.json.decode(_contents(path), type=_Scan).rules
        return [module.logical_name for rule in rules for module in rule.provides]
    return []


def _contents(path: str) -> bytes:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read()
    return b""  # not built yet
