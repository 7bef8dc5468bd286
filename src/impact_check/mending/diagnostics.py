"""Reads the errors and warnings of gcc, clang and MSVC."""

import re
from collections.abc import Callable

from msgspec import Struct, structs

_LINE = re.compile(
    r"""
    (?: (?: In\ file\ included | \s+ ) \ from\ )?
    (?P<file> \S.*? ) (?: : (?P<line> \d+ ) (?: :\d+ )? | \( (?P<msvc_line> \d+ ) (?: ,\d+ )? \) ) \s? [:,]
    \s* (?: (?P<level> (?:fatal\ )?error | warning | note ) [\w ]* : )? \s* (?P<text> .* )
    """,
    re.VERBOSE,
)
# Such a line names the code that asked for a template or a macro, which is where an include is missing.
_ORIGIN = re.compile(r"required from here|requested here|in expansion of macro|first required here|see reference to")


class Problem(Struct, frozen=True):
    """Something that went wrong in a unit, at the line of the repository that is nearest to its cause."""

    path: str
    line: int
    message: str
    is_error: bool = True

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


def read_diagnostics(output: str, unit: str, own_path: Callable[[str], str | None]) -> list[Problem]:
    """Returns each error and warning. `own_path` gives the repository's path of a file, or None for another's."""
    problems: list[Problem] = []
    origin: tuple[str, int] | None = None
    includer: tuple[str, int] | None = None
    for text in output.splitlines():
        if not (found := _LINE.match(text)):
            continue
        path = own_path(found["file"])
        place = (path, int(found["line"] or found["msvc_line"])) if path else None
        if found["level"] == "note":
            if problems and place and _ORIGIN.search(found["text"]):
                problems[-1] = structs.replace(problems[-1], path=place[0], line=place[1])
        elif found["level"]:
            path, line = origin or place or includer or (unit, 0)
            problems.append(Problem(path, line, found["text"], found["level"] != "warning"))
            origin = includer = None
        elif not found["text"]:
            includer = includer or place
        elif place and "required from" in found["text"]:
            origin = place
    return problems
