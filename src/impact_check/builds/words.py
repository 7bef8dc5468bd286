"""Splits command lines and response files into words."""

import json
import os
import re

lazy import mslex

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
_QUOTING = re.compile(r"""["'\\]""")
_QUOTED = re.compile(r"""\\(.)|"((?:[^"\\]++|\\.)*+)"|'([^']*+)'""", re.DOTALL)
_WORD = re.compile(rf"""(?:[^\s"'\\]++|{_QUOTED.pattern})+""", re.DOTALL)
_ESCAPE_IN_QUOTES = re.compile(r"""\\(["\\])""")
_COMMENT = re.compile(r"^[ \t]*(?:[#;]|//).*|\\\r?\n|(?<!\S)/\*(?s:.*?)\*/", re.MULTILINE)


def is_for_windows(line: str) -> bool:
    """Returns whether a command line is quoted by Windows' rules, judging by its program."""
    return os.name == "nt" or bool(_ON_WINDOWS.match(line))


def split(text: str, windows: bool) -> list[str]:
    """Returns the words that a shell, or Windows, would make of the text. Raises ValueError for an open quote."""
    if windows:
        return mslex.split(text, like_cmd=False, check=False) if '"' in text else text.split()
    # shlex would take a millisecond for each command. Most words need no unquoting, so they are split in runs.
    words: list[str] = []
    end = 0
    while quote := _QUOTING.search(text, end):
        start = max(end, *(text.rfind(blank, end, quote.start()) + 1 for blank in " \t\r\n"))
        word = _WORD.match(text, start)
        if not word or text[word.end() : word.end() + 1].strip():
            raise ValueError("a quotation is not closed")
        words += [*text[end:start].split(), _QUOTED.sub(_unquoted, word[0])]
        end = word.end()
    return words + text[end:].split()


def read_words(path: str, windows: bool) -> list[str]:
    """Returns the words of a response or configuration file, without its comments."""
    with open(path, "rb") as file:
        contents = file.read(MAX_RESPONSE_BYTES + 1)
    if len(contents) > MAX_RESPONSE_BYTES:
        raise CheckError(f"{path} is over the limit of {MAX_RESPONSE_BYTES // 10**6} MB for a response file.")
    text = _COMMENT.sub("", contents.decode(json.detect_encoding(contents), "surrogateescape"))
    return [word.replace("<CFGDIR>", os.path.dirname(path)) for word in split(text, windows)]


def _unquoted(found: re.Match[str]) -> str:
    escaped, in_double, in_single = found.groups("")
    return escaped + in_single + (_ESCAPE_IN_QUOTES.sub(r"\1", in_double) if "\\" in in_double else in_double)
