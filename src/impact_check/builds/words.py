"""Splits command lines and response files into words."""

import json
import os
import re
import shlex
from functools import lru_cache

from impact_check.model.errors import CheckError

MAX_RESPONSE_BYTES = 16_000_000

_ON_WINDOWS = re.compile(
    r"""\s*(?:
        "?[A-Za-z]:\\                              # C:\VS\cl
      | "[^"]*\.exe" | \S*\.exe\s                  # gcc.exe
      | (?:\S*cache\S*\s+)? (?:\S*[/-])? cl\s      # sccache clang-cl
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.|"(?:[^"\\]++|\\.)*"|'[^']*+'|\S)+""", re.DOTALL)
_COMMENT = re.compile(r"^[ \t]*(?:[#;]|//).*|\\\r?\n|(?<!\S)/\*(?s:.*?)\*/", re.MULTILINE)


def is_for_windows(line: str) -> bool:
    """Returns whether a command line is quoted by Windows' rules, judging by its program."""
    return os.name == "nt" or bool(_ON_WINDOWS.match(line))


def split(text: str, windows: bool) -> list[str]:
    """Returns the words that a shell, or Windows, would make of the text. Raises ValueError for an open quote."""
    if windows:
        import mslex

        return mslex.split(text, like_cmd=False, check=False) if '"' in text else text.split()
    if not _has_quoting(text):
        return text.split()
    # shlex takes a millisecond for each command, so it gets only the words that need it.
    return [_unquoted(word) for word in _WORD.findall(text)]


def read_words(path: str, windows: bool) -> list[str]:
    """Returns the words of a response or configuration file, without its comments."""
    with open(path, "rb") as file:
        contents = file.read(MAX_RESPONSE_BYTES + 1)
    if len(contents) > MAX_RESPONSE_BYTES:
        raise CheckError(f"{path} is over the limit of {MAX_RESPONSE_BYTES // 10**6} MB for a response file.")
    text = _COMMENT.sub("", contents.decode(json.detect_encoding(contents), "surrogateescape"))
    return [word.replace("<CFGDIR>", os.path.dirname(path)) for word in split(text, windows)]


def _has_quoting(text: str) -> bool:
    return '"' in text or "'" in text or "\\" in text


@lru_cache(maxsize=10_000)
def _unquoted(word: str) -> str:
    return "".join(shlex.split(word)) if _has_quoting(word) else word
