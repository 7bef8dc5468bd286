"""A compile command as a list of words: unquoted, with launchers removed and response files read in."""

import json
import os
import re
import shlex
from functools import cache

from msgspec import Struct

from impact_check.model.errors import CheckError

MAX_RESPONSE_FILES = 100  # for one command, however they nest
MAX_RESPONSE_BYTES = 16_000_000

_LAUNCHERS = {"ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "clcache", "env"}
_ON_WINDOWS = re.compile(r'\s*(?:"?[A-Za-z]:\\|"[^"]*\.exe"|\S*\.exe\s|(?:\S*cache\S*\s+)?(?:\S*[/-])?cl\s)', re.I)
_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.|"(?:[^"\\]++|\\.)*"|'[^']*+'|\S)+""", re.DOTALL)
_QUOTING = re.compile(r"""["'\\]""")
_SEARCH_VARIABLE = re.compile(r"(CPATH|\w*INCLUDE\w*)=")
_ASSIGNMENT = re.compile(r"\w+=")


class Command(Struct, frozen=True):
    directory: str
    words: list[str]
    msvc: bool
    complete: bool  # False if a response file is missing, or a variable adds to the search path


def read_command(directory: str, written: str | list[str]) -> Command:
    windows = os.name == "nt" or (isinstance(written, str) and bool(_ON_WINDOWS.match(written)))
    words = split(written, windows) if isinstance(written, str) else written
    complete = True
    while words[1:] and (_program(words[0]) in _LAUNCHERS or _ASSIGNMENT.match(words[0])):
        complete = complete and not _SEARCH_VARIABLE.match(words[0])
        words = ["cc", *words[1:]] if words[1].startswith("-") else words[1:]
    if not words:
        raise ValueError("its command is empty")
    msvc = bool(re.fullmatch(r"(clang-)?cl(-\d+)?|icx-cl|icl", _program(words[0]))) or "--driver-mode=cl" in words
    if "\0@" not in "\0".join(words):
        return Command(directory, words, msvc, complete)

    done, ahead, opened = [], words[::-1], 0
    while ahead:
        if not (word := ahead.pop()).startswith("@"):
            done.append(word)
        elif (opened := opened + 1) > MAX_RESPONSE_FILES:
            raise CheckError(f"{word[1:]} leads to over {MAX_RESPONSE_FILES} response files. Does one name itself?")
        elif os.path.isfile(path := os.path.join(directory, word[1:])):
            ahead += split(_read_response(path), windows or msvc)[::-1]
        elif not word.endswith(".modmap"):  # CMake writes these during the build, and they hold no folders.
            complete = False
    return Command(directory, done, msvc, complete)


def split(text: str, windows: bool) -> list[str]:
    if windows:
        import mslex

        return mslex.split(text, like_cmd=False, check=False)
    # shlex takes a millisecond for each command, so it gets only the words that need it.
    return [_unquoted(word) for word in _WORD.findall(text)] if _QUOTING.search(text) else text.split()


@cache
def _unquoted(word: str) -> str:
    return "".join(shlex.split(word)) if _QUOTING.search(word) else word


def _program(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _read_response(path: str) -> str:
    with open(path, "rb") as file:
        contents = file.read(MAX_RESPONSE_BYTES + 1)
    if len(contents) > MAX_RESPONSE_BYTES:
        raise CheckError(f"{path} is over the limit of {MAX_RESPONSE_BYTES // 10**6} MB for a response file.")
    return contents.decode(json.detect_encoding(contents), "surrogateescape")
