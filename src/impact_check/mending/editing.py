"""Turns a plan into new contents. It edits bytes, so a file keeps its encoding and its line endings."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby, takewhile

from impact_check.mending.codebase import Codebase
from impact_check.mending.needs import Plan
from impact_check.mending.roles import is_configuration
from impact_check.mending.spelling import spell
from impact_check.model.paths import is_external, is_source, name_of, shared_start
from impact_check.model.walk import walk
from impact_check.names.outline import Declaration, Include

_BOM = b"\xef\xbb\xbf"
_DIRECTIVE_START = re.compile(rb"[ \t]*#[ \t]*include[ \t]*")


def carry_out(plan: Plan) -> dict[str, bytes]:
    """Returns the new contents of each file that the plan changes."""
    codebase, cut, added = plan.loss.codebase, plan.cut, plan.added()
    removed, contents = codebase.include_of(cut.path, cut.target, cut.line), {}
    above = walk([cut.path], codebase.includers)
    for path in dict.fromkeys([cut.path, *(need.path for need in plan.needs)]):
        draft = _Draft(codebase, path, removed if path == cut.path else None)
        spellings = {header: spell(codebase, path, header) for header in _not_implied(added.get(path, []))}
        if spellings and removed and removed.condition and path != cut.path:
            draft.include_if(removed.condition, list(spellings.values()))
        else:
            ways = [line for target, line in codebase.written(path) if target in above]
            anchor = _anchor(removed if path == cut.path else None, ways)
            for header, spelling in spellings.items():
                if anchor:
                    draft.include_after(anchor, spelling)
                else:
                    draft.include(header, spelling)
        draft.declare([need.forward for need in plan.needs if need.path == path and need.forward])
        contents[path] = draft.finished()
    return contents


def forward_text(declaration: Declaration) -> str:
    """Returns a forward declaration on one line, inside its namespaces."""
    opening = "".join(f"namespace {name} {{ " for name in declaration.scope)
    return opening + declaration.forward + " }" * len(declaration.scope)


def lines_of(contents: bytes) -> list[bytes]:
    """Returns the lines with their endings, as git counts them: a lone carriage return ends none."""
    return re.findall(rb"[^\n]*\n|[^\n]+", contents)


def _anchor(removed: Include | None, ways: list[Include]) -> Include | None:
    """Returns the line that a file's new includes must follow, or None if they may go among the others.

    `ways` are its lines that led to the cut. What came only under some #if, as for one platform, stays under it.
    """
    if removed:
        return removed if removed.conditional or removed.follows_code else None
    branches = {way.condition or way.line for way in ways}
    if len(branches) == 1 and all(way.conditional for way in ways):
        return min(ways, key=lambda way: way.line)
    return None


def _not_implied(headers: list[str]) -> list[str]:
    """Returns the headers, with `<cstdio>` standing in for `<stdio.h>`."""
    return sorted(header for header in headers if f"<c{header[1:-3]}>" not in headers or not is_external(header))


class _Draft:
    """One file, with lines to add after some of its own and perhaps one to remove."""

    def __init__(self, codebase: Codebase, path: str, removed: Include | None) -> None:
        contents = codebase.contents(path)
        self._path, self._outline, self._removed = path, codebase.outline(path), removed
        self._bom = _BOM if contents.startswith(_BOM) else b""
        self._lines = lines_of(contents.removeprefix(_BOM))
        self._ending = b"\r\n" if 2 * contents.count(b"\r\n") > contents.count(b"\n") else b"\n"
        self._after: dict[int, list[bytes]] = defaultdict(list)  # by line number; 0 is the start
        self._targets = {include.line: target for target, include in codebase.written(path)}
        self._movable = [one for one in self._outline.includes if not one.conditional and not one.follows_code]
        # A source's own header, or the configuration, has to stay first.
        first = self._targets.get(self._movable[0].line, "") if self._movable else ""
        is_pinned = first and (is_configuration(codebase, first) or (is_source(path) and _stem(first) in _stem(path)))
        self._first = self._movable[0] if is_pinned else None

    def include_after(self, line: Include, spelling: str) -> None:
        self._add_include(self._end_of(line), line, spelling)

    def include(self, header: str, spelling: str) -> None:
        is_library = is_external(header)
        peers = [one for one in self._movable if self._is_library(one) == is_library and one is not self._first]
        if not peers:
            self._start_a_group(spelling, is_library)
            return
        # A comment gives a group a purpose, such as "these must come last", that the new line may not share.
        groups = list(_runs(peers))
        plain = [group for group in groups if not self._has_comment_above(group[0])]
        group = max(plain or groups, key=lambda group: max(_likeness(one.spelling, spelling) for one in group))
        earlier = [one for one in group if _order(one.spelling) < _order(spelling)]
        is_sorted = [_order(one.spelling) for one in group] == sorted(_order(one.spelling) for one in group)
        if is_sorted and not earlier and not self._has_comment_above(group[0]):
            self._add_include(group[0].line - 1, group[0], spelling)
        else:
            last = earlier[-1] if is_sorted and earlier else group[-1]
            self._add_include(self._end_of(last), last, spelling)

    def include_if(self, condition: str, spellings: list[str]) -> None:
        """Adds includes under a condition, below the others since those may define its macros."""
        lines = [condition, *(f"#include {spelling}" for spelling in spellings), "#endif"]
        self._after[self._end_of_includes()] += map(os.fsencode, lines)

    def declare(self, declarations: list[Declaration]) -> None:
        openings = {opening.scope: opening.line for opening in reversed(self._outline.openings)}
        first_use = {use.name: use.line for use in self._outline.uses}
        blocks: dict[int, list[str]] = defaultdict(list)
        for one in sorted(set(declarations), key=lambda one: (one.scope, one.name)):
            if openings.get(one.scope, len(self._lines)) < first_use.get(one.name, 0):
                blocks[openings[one.scope]].append(one.forward)
            else:
                blocks[self._end_of_includes()].append(forward_text(one))
        for line, texts in blocks.items():
            self._add_declarations(line, [os.fsencode(text) for text in dict.fromkeys(texts)])

    def finished(self) -> bytes:
        lines: list[bytes] = []
        gap = None
        for number, line in enumerate([b"", *self._lines]):
            if self._removed and number == self._removed.line:
                gap = len(lines)
                line = _comment_left_open(line)
            if line and self._after.get(number) and not line.endswith(b"\n"):
                line += self._ending
            lines += [line] if line else []
            lines += [added + self._ending for added in self._after.get(number, ())]
        # A group that has lost its only line leaves two blank lines together.
        if gap is not None and gap < len(lines) and not lines[gap].strip() and (not gap or not lines[gap - 1].strip()):
            del lines[gap]
        return self._bom + b"".join(lines)

    def _add_include(self, after: int, model: Include | None, spelling: str) -> None:
        start = _DIRECTIVE_START.match(self._lines[model.line - 1]) if model else None
        self._after[after].append((start[0] if start else b"#include ") + os.fsencode(spelling))

    def _start_a_group(self, spelling: str, is_library: bool) -> None:
        """Libraries go before the project's headers, and those after all others."""
        others = [one for one in self._movable if one is not self._first]
        line = b"#include " + os.fsencode(spelling)
        if is_library and others and not self._has_comment_above(others[0]):
            self._add_paragraph(others[0].line - 1, [line])
        else:
            self._add_paragraph(self._end_of_includes(), [line])

    def _add_declarations(self, after: int, lines: list[bytes]) -> None:
        """Adds them among the forward declarations that follow, if there are any."""
        if self._line(after).endswith(b"{") and not self._line(after + 1):
            after += 1
        first = after + 1 if self._line(after + 1) else after + 2
        block = list(takewhile(lambda number: _kind(self._line(number)) == "forward", count(first)))
        indent = self._indent_from(first)
        if not block:
            self._add_paragraph(after, [indent + line for line in lines])
            return
        for line in lines:
            earlier = [number for number in block if self._line(number).split()[-1] < line.split()[-1]]
            self._after[earlier[-1] if earlier else first - 1].append(indent + line)

    def _add_paragraph(self, after: int, lines: list[bytes]) -> None:
        """Adds lines, set off by blank ones. They join any of their kind that are, or were just put, there."""
        added = self._after[after]
        if added and added[-1] == b"":
            added.pop()
        is_removed = self._removed is not None and after == self._removed.line
        above = added[-1] if added else self._line(after - 1 if is_removed else after)
        if above and _kind(above) != _kind(lines[0]) and not above.endswith(b"{"):
            added.append(b"")
        added += lines
        if self._line(after + 1) and _kind(self._line(after + 1)) != _kind(lines[0]):
            added.append(b"")

    def _end_of_includes(self) -> int:
        return self._end_of(self._movable[-1]) if self._movable else self._outline.top

    def _end_of(self, include: Include) -> int:
        """Returns the include's last line, which is a later one if a comment starts on it."""
        number = include.line
        if _comment_left_open(self._lines[number - 1]):
            while number < len(self._lines) and b"*/" not in self._lines[number - 1].rpartition(b"/*")[2]:
                number += 1
        return number

    def _line(self, number: int) -> bytes:
        return self._lines[number - 1].strip() if 0 < number <= len(self._lines) else b""

    def _indent_from(self, number: int) -> bytes:
        """Returns the indentation of the first line of code at or below a line."""
        code = next((line for line in self._lines[number - 1 :] if line.strip()[:1].isalpha()), b"")
        return code.removesuffix(code.lstrip())

    def _has_comment_above(self, include: Include) -> bool:
        above = self._line(include.line - 1)
        return include.line - 1 > self._outline.top and (above.startswith(b"//") or above.endswith(b"*/"))

    def _is_library(self, include: Include) -> bool:
        target = self._targets.get(include.line)
        return is_external(target) if target else include.spelling.startswith("<")


def _runs(includes: list[Include]) -> Iterator[list[Include]]:
    """Yields the groups of includes on neighbouring lines."""
    for _, run in groupby(enumerate(includes), lambda numbered: numbered[1].line - numbered[0]):
        yield [include for _, include in run]


def _likeness(spelling: str, other: str) -> tuple[object, ...]:
    """Ranks by the same brackets, then the same kind of suffix, then the longest shared start."""
    return spelling[0] == other[0], ("." in spelling) == ("." in other), shared_start(spelling, other)


def _order(spelling: str) -> str:
    return spelling[1:-1].lower()


def _stem(path: str) -> str:
    return name_of(path).partition(".")[0]


def _kind(line: bytes) -> str:
    if _DIRECTIVE_START.match(line):
        return "library" if b"<" in line else "project"
    return (
        "forward"
        if re.match(rb"\s*(template *<.*> *|namespace \w+ { )*(class|struct|union|enum class) \w+;[ }]*$", line)
        else ""
    )


def _comment_left_open(line: bytes) -> bytes:
    """Returns the end of a line from a `/*` that it does not close; nothing if it has none."""
    start = line.rfind(b"/*")
    return line[start:] if start > line.rfind(b"*/") and b"//" not in line[:start] else b""
