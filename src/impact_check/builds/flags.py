"""The flags that decide what a unit reads, in the spellings of gcc, clang, MSVC and clang-cl."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from msgspec import Struct

from impact_check.builds.commands import Command

_GCC = {
    **dict.fromkeys(("-I", "--include-directory"), "include"),
    **dict.fromkeys(("-isystem", "-cxx-isystem", "-stdlib++-isystem", "--system-include"), "system"),
    **dict.fromkeys(("-idirafter", "--include-directory-after", "-isystem-after"), "after"),
    **dict.fromkeys(("-include", "--include", "-imacros", "--imacros", "--pre-include"), "force"),
    **dict.fromkeys(("-iprefix", "--include-prefix"), "prefix"),
    **dict.fromkeys(("-iwithprefix", "--include-with-prefix", "--include-with-prefix-after"), "with prefix"),
    **dict.fromkeys(("-iwithprefixbefore", "--include-with-prefix-before"), "with prefix before"),
    **dict.fromkeys(("--sysroot", "-isysroot"), "sysroot"),
    **dict.fromkeys(("-D", "--define-macro"), "define"),
    **dict.fromkeys(("-U", "--undefine-macro"), "undefine"),
    **dict.fromkeys(("-o", "--output"), "output"),
    "-iquote": "quote",
    "-iwithsysroot": "with sysroot",
    "-include-pch": "precompiled",
}
_MSVC_NAMES = {"I": "include", "external:I": "system", "imsvc": "system", "FI": "force", "D": "define"}
_MSVC_NAMES |= {"U": "undefine", "Fo": "output", "Fo:": "output"}
_MSVC = {lead + name: kind for name, kind in _MSVC_NAMES.items() for lead in "/-"}
_MSVC |= {name: _GCC[name] for name in ("-isystem", "-iquote", "-idirafter", "-include", "-include-pch")}
_PASSED_ON = ("-Xpreprocessor", "-Xclang", "-Xcompiler")
_WRAPPED = ("-Wp,", "/clang:", "-clang:")
_ANY_WRAPPED = re.compile(r" (?:-X|-Wp,|.clang:)")


class Flags(Struct, frozen=True):
    """Folders and files are as the command spells them."""

    quoted: tuple[str, ...]
    before_system: tuple[str, ...]
    system: tuple[str, ...]
    after_system: tuple[str, ...]
    forced: tuple[str, ...]
    defines: tuple[str, ...]


def read_flags(command: Command) -> tuple[Flags, str | None]:
    """The flags, and the file that the command writes."""
    options = list(_options(command))
    output = next((value.replace("\\", "/") for kind, value in options if kind == "output"), None)
    return _flags(tuple(option for option in options if option[0] != "output"), command.msvc), output


@lru_cache(maxsize=1_000)  # Most units share their flags with many others.
def _flags(options: tuple[tuple[str, str], ...], msvc: bool) -> Flags:
    found: dict[str, list[str]] = defaultdict(list)
    defines: dict[str, str] = {}
    for kind, value in options:
        if kind == "define":
            name, has_value, body = value.partition("=")
            defines[name.partition("(")[0]] = f"{name} {body if has_value else 1}"
        elif kind == "undefine":
            defines.pop(value, None)
        elif kind == "include" and value == "-":
            found["quote"] += found.pop("include", [])
        elif kind.startswith("with prefix"):
            found["include" if kind.endswith("before") else "system"].append("".join(found["prefix"][-1:]) + value)
        elif kind == "with sysroot":
            found["system"].append("=" + value)
        elif kind == "precompiled":
            found["force"].append(value.removesuffix(".pch").removesuffix(".gch"))
        else:
            found[kind].append(value.replace("\\", "/") if msvc else value)

    sysroot = "".join(found["sysroot"][-1:])
    quoted, include, system, after = (
        tuple(sysroot + path.removeprefix("$SYSROOT").lstrip("=") if path[:1] in ("=", "$") else path for path in some)
        for some in (found["quote"], found["include"], found["system"], found["after"])
    )
    if sysroot:
        system += (f"{sysroot}/usr/local/include", f"{sysroot}/usr/include")
    return Flags(quoted, include, system, after, tuple(dict.fromkeys(found["force"])), tuple(defines.values()))


def _options(command: Command) -> Iterator[tuple[str, str]]:
    words = _unwrapped(command.words[1:]) if _ANY_WRAPPED.search(" ".join(command.words)) else iter(command.words[1:])
    for word in words:
        if word == "--":
            return
        if option := _option(word, command.msvc):
            yield option if option[1] else (option[0], next(words, ""))


def _unwrapped(words: list[str]) -> Iterator[str]:
    for word in words:
        if word.startswith(_WRAPPED):
            yield from word.split(",")[1:] if word.startswith("-Wp,") else [word.partition(":")[2]]
        elif word not in _PASSED_ON:
            yield word


@lru_cache(maxsize=10_000)
def _option(word: str, msvc: bool) -> tuple[str, str] | None:
    """The kind of flag, and its value if that is joined to it."""
    if found := _pattern(msvc).match(word):
        value = word[found.end() :]
        return (_MSVC if msvc else _GCC)[found[0]], value if found[0] in ("-I", "/I") else value.removeprefix("=")
    return None


@cache
def _pattern(msvc: bool) -> re.Pattern[str]:
    names = sorted(_MSVC if msvc else _GCC, key=len, reverse=True)
    return re.compile("|".join(re.escape(name) + "(?==|$)" * name.startswith("--") for name in names))
