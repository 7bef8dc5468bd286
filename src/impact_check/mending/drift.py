"""Compares a unit's preprocessed text before and after a cut.

Losing a macro seldom stops the compiler. It flips an #if, or leaves a call of malloc unwrapped, and the program
quietly changes. So every line that the unit still reads must come out as it did.
"""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from msgspec import Struct

from impact_check.mending.diagnostics import Problem
from impact_check.mending.editing import lines_of
from impact_check.mending.patch import Edit

_MARKER = re.compile(r'^#(?:line)? (\d+) "(.*)".*\n', re.MULTILINE)
# __LINE__, __COUNTER__ and __FILE__ give other numbers and strings for the same meaning.
_INCIDENTAL = re.compile(r'"(?:\\.|[^"\\])*"|\d+|\s+')
_DEFINED = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
_CONDITION = re.compile(r"^[ \t]*#[ \t]*(?:el)?if(?:\\\n|.)*", re.MULTILINE)


class Preprocessed(Struct, frozen=True):
    pieces: dict[str, list[tuple[int, str]]]  # each file of the repository: its text, with the line where each starts
    others: dict[str, int]  # each other file: when it was first read
    macros: dict[str, int]  # each macro of the repository: when it was first defined


def read_preprocessed(text: str, own_path: Callable[[str], str | None]) -> Preprocessed:
    """Returns the output of `-E -dD -dI`, by file."""
    found = Preprocessed(defaultdict(list), {}, {})
    parts = _MARKER.split(text)[1:]
    for time, (line, name, piece) in enumerate(zip(parts[::3], parts[1::3], parts[2::3], strict=True)):
        name = re.sub(r"\\(.)", r"\1", name) if "\\" in name else name
        if path := own_path(name):
            found.pieces[path].append((int(line), piece))
            for macro in _DEFINED.findall(piece):
                found.macros.setdefault(macro, time)
        else:
            found.others.setdefault(name, time)
    return found


def find_drift(unit: str, before: Preprocessed, after: Preprocessed, edits: Mapping[str, Edit]) -> Iterator[Problem]:
    """Yields the first line of each file whose meaning changed. Lines are numbered as they are after the edits."""
    for path, pieces in after.pieces.items():
        if path in before.pieces and (pieces != before.pieces[path] or path in edits):
            old, new = _by_line(before.pieces[path]), _by_line(pieces)
            pairs = _same_lines(edits[path]) if path in edits else [(line, line) for line in sorted({*old, *new})]
            for old_line, line in pairs:
                if old.get(old_line, "") != new.get(line, ""):
                    flipped = not old.get(old_line) or not new.get(line)
                    cause = "an #if around this line flips" if flipped else "a macro in this line expands differently"
                    yield Problem(path, line, cause)
                    break
    for name in before.others.keys() & after.others.keys():
        for macro in sorted(_tested(name) & before.macros.keys()):
            was_set = before.macros[macro] < before.others[name]
            if was_set != (after.macros.get(macro, after.others[name]) < after.others[name]):
                yield Problem(unit, 0, f"an #if on '{macro}' flips in {name}")


def macros_behind(problem: Problem, contents: bytes) -> str:
    """Returns the text that may hold the macro which changed a line: that line, and the conditions above it."""
    lines = [line.decode("latin-1") for line in lines_of(contents)[: problem.line]]
    conditions = _CONDITION.findall("".join(lines)) if "#if" in problem.message else []
    return " ".join([*lines[-1:], *reversed(conditions[-5:])])


def _by_line(pieces: list[tuple[int, str]]) -> dict[int, str]:
    lines: dict[int, str] = defaultdict(str)
    for first, piece in pieces:
        for number, text in enumerate(piece.split("\n"), first):
            if text.strip():
                # A line that holds only a number or a string must still count as present.
                lines[number] = (lines[number] or " ") + _INCIDENTAL.sub("", text)
    return lines


@cache
def _same_lines(edit: Edit) -> list[tuple[int, int]]:
    """Returns the old and new number of each line that the edit leaves alone."""
    blocks = difflib.SequenceMatcher(None, lines_of(edit.before), lines_of(edit.after)).get_matching_blocks()
    return [(old + step, new + step) for old, new, size in blocks for step in range(1, size + 1)]


@cache
def _tested(place: str) -> frozenset[str]:
    """Returns the names that a library's header tests, less those for which it merely supplies a default."""
    try:
        with open(place, encoding="latin-1") as file:
            text = file.read()
    except OSError:
        return frozenset()
    defaults = {name for name in _DEFINED.findall(text) if not name.startswith("_")}
    return frozenset(re.findall(r"\w+", " ".join(_CONDITION.findall(text)))) - defaults
