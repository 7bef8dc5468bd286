"""Finds the macros that each library may define, in any branch of any of its headers."""

import os
import re
from functools import cache
from pathlib import Path

from .catalogue import CONSTANTS_OF_OTHER_SYSTEMS, LIBC, LIBRARIES, OTHER_LIBCS, Library
from .packages import headers, names_under, own_folders, root_of, unpacked

# A configured header keeps, in a comment, each switch that another system would have set.
_DEFINITION = re.compile(r"(?:^[ \t]*#[ \t]*define|^/\* #[ \t]*undef)[ \t]+([A-Za-z]\w*)", re.MULTILINE)
_INCLUDE = re.compile(r"""^[ \t]*#[ \t]*include(?:_next)?[ \t]*[<"]([^>"\n]+)""", re.MULTILINE)
_RUST_CONSTANT = re.compile(r"pub const ([A-Z]\w*):")
_OTHER_LIBC_FOLDERS = """
    usr/include/*-musl usr/share/mingw-w64/include usr/include/newlib usr/*-linux-*/include
    usr/lib/llvm-*/include/c++/v1
"""


def macros_of(library: Library) -> dict:
    """Returns the library's macros, in the form in which they are stored."""
    reserved = re.sub(r"\s", "", library.reserved)
    names = {name for path in files_of(library) for name in _scan(path)[0]}
    if library is LIBC:
        names |= _constants_of_other_systems()
    unreserved = sorted(name for name in names if not re.fullmatch(reserved, name))
    return {"reads": _reads(library), "reserved": reserved, "names": unreserved}


@cache
def files_of(library: Library) -> set[str]:
    """Returns the files that the library's public headers may read, other libraries' aside."""
    if library is LIBC:
        root = unpacked("other-libcs", OTHER_LIBCS)
        others = [folder for pattern in _OTHER_LIBC_FOLDERS.split() for folder in root.glob(pattern)]
        return _reachable(headers(LIBC), [*own_folders(LIBC), *others], unless={"windows.h", "winsock2.h"})
    if library.cross_compiler:
        return _reachable(headers(library), own_folders(library), unless=set(headers(LIBC)))
    # Every file counts, of every version: some are reached only through a macro.
    folders = [*own_folders(library), root_of(library) / "usr/include"]
    return {f"{folder}/{name}" for folder in folders for name in names_under(folder)}


def _reachable(names: list[str], folders: list[Path], unless: set[str]) -> set[str]:
    """Returns the files that these headers lead to, taking every branch and every candidate."""
    found = set()
    pending = [f"{folder}/{name}" for name in names for folder in folders]
    while pending:
        path = os.path.normpath(pending.pop())
        if path not in found and os.path.isfile(path):
            found.add(path)
            for name in set(_scan(path)[1]) - unless:
                pending += [f"{folder}/{name}" for folder in [os.path.dirname(path), *folders]]
    return found


def _reads(library: Library) -> list[str]:
    """Returns the other libraries that this one may read, directly or not."""
    found, pending = {library, LIBC}, [library] if library is not LIBC else []
    while pending:
        for other in _directly_read(pending.pop()) - found:
            found.add(other)
            pending.append(other)
    return [other.name for other in LIBRARIES if other in found and other is not library]


@cache
def _directly_read(library: Library) -> set[Library]:
    names = {name for path in files_of(library) for name in _scan(path)[1]}
    return {other for other in LIBRARIES if not names.isdisjoint(headers(other))}


@cache
def _scan(path: str) -> tuple[list[str], list[str]]:
    """Returns the names that a file defines, and those that it includes."""
    text = Path(path).read_text(encoding="latin-1")
    return _DEFINITION.findall(text), _INCLUDE.findall(text)


def _constants_of_other_systems() -> set[str]:
    sources = unpacked("constants", CONSTANTS_OF_OTHER_SYSTEMS).glob("**/src/unix/**/*.rs")
    return {name for path in sources for name in _RUST_CONSTANT.findall(path.read_text(encoding="utf-8"))}
