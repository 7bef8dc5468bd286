"""Reads the table of library headers, one library at a time. docs/cost.md says how the table is made.

A header is a *part* that leads to other parts: groups of files that are read together. A unit pays once for each part
that it can reach. A *family* is the library that a header belongs to, and has a folder under `data/`.
"""

import os
import re
from functools import cache

import msgspec

_DATA = os.path.join(os.path.dirname(__file__), "data")
_DEFAULT_DIALECT = "c++17"
_DIALECT_OF_YEAR = {
    **dict.fromkeys(("98", "03", "0x", "11", "1y", "14"), "c++14"),
    **dict.fromkeys(("2a", "20", "2b", "23", "2c", "26", "latest"), "c++20"),
}
_PLATFORMS_OF_FAMILY = {"windows": ("windows", "cygwin"), "linux": ("linux", "android")}


class Part(msgspec.Struct, frozen=True, array_like=True):
    """What some library files cost to parse, and the ids of the parts that are read whenever they are."""

    microseconds: int
    includes: tuple[str, ...]


class Index(msgspec.Struct, frozen=True):
    """The one file that is read before any library's own."""

    startup: dict[str, int]
    folders: dict[str, str]  # the family that has the headers under each first folder
    names: dict[str, str]  # the family of every other header


class Macros(msgspec.Struct, frozen=True):
    """The macros that a family's headers may define."""

    reads: tuple[str, ...]  # every other family whose headers they may read, directly or not
    reserved: str  # a regular expression for whole names
    names: frozenset[str]  # those that the expression does not cover


def dialect_of(written: str) -> str:
    """Returns the table's nearest dialect to a language and standard such as "c", "asm", "c++" or "c++23"."""
    if written == "asm":
        return "asm"
    _, plus, year = written.partition("++")
    return _DIALECT_OF_YEAR.get(year, _DEFAULT_DIALECT) if plus else "c"


def startup(dialect: str) -> int:
    """Returns the microseconds that an empty unit costs."""
    return _index().startup[dialect]


def is_library_header(name: str) -> bool:
    """Returns whether the table knows the header that is included by this name, in any dialect."""
    return family_of(name) is not None


def family_of(name: str) -> str | None:
    """Returns the library that has this header, or None if the table lacks it."""
    folder, slash, _ = name.partition("/")
    owner = _index().folders.get(folder) if slash else None
    if owner and name in _headers(owner):
        return owner
    return _index().names.get(name)


def exists_on(name: str, platform: str) -> bool:
    """Returns whether a build for the platform can read this header. One for "linux" cannot read <windows.h>."""
    platforms = _PLATFORMS_OF_FAMILY.get(family_of(name) or "")
    return platforms is None or platform in platforms


def first_part(name: str, dialect: str) -> str | None:
    """Returns the id of the part that stands for this header, or None if the dialect has no such header."""
    family = family_of(name)
    if family is None or f"<{name}>" not in _parts(family, dialect):
        return None
    return f"\0{dialect}:{family}:<{name}>"


@cache
def part(id: str) -> Part:
    """Returns the part with an id that `first_part` or another part gave."""
    dialect, family, key = id[1:].split(":", 2)
    stored = msgspec.json.decode(_parts(family, dialect)[key], type=Part)
    return Part(stored.microseconds, tuple(f"\0{dialect}:{other}" for other in stored.includes))


def may_define(name: str, macro: str) -> bool:
    """Returns whether this header, or one that it reads, may define the macro on any platform. An unknown one may."""
    family = family_of(name)
    return family is None or family_may_define(family, macro)


def family_may_define(family: str, macro: str) -> bool:
    """Returns whether any header of the family, or one that it reads, may define the macro on any platform."""
    families = map(_macros, (family, *_macros(family).reads))
    return any(macro in macros.names or re.fullmatch(macros.reserved, macro) for macros in families)


@cache
def _index() -> Index:
    return msgspec.json.decode(_read("index.json"), type=Index)


@cache
def _headers(family: str) -> frozenset[str]:
    return msgspec.json.decode(_read(family, "headers.json"), type=frozenset[str])


@cache
def _macros(family: str) -> Macros:
    return msgspec.json.decode(_read(family, "macros.json"), type=Macros)


@cache
def _parts(family: str, dialect: str) -> dict[str, msgspec.Raw]:
    """Returns the family's parts by key, still encoded: a project reaches few of them."""
    if not os.path.exists(os.path.join(_DATA, family, f"{dialect}.json")):
        return {}
    return msgspec.json.decode(_read(family, f"{dialect}.json"), type=dict[str, msgspec.Raw])


def _read(*path: str) -> bytes:
    with open(os.path.join(_DATA, *path), "rb") as file:
        return file.read()
