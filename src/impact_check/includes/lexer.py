"""Finds the directives in a file, as the preprocessor reads them.

An include is a short string, since there is one for every edge of the graph: a mark, then the operand
as written. For example ` <vector>`, `?"win32.h"` or ` CONFIG_HEADER`.
"""

import re
from bisect import bisect_right
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from itertools import accumulate

from stringzilla import rfind

ALWAYS, CONDITIONAL, NEXT, PROBE = " ", "?", "+", "*"  # the last two: #include_next, __has_include

_CLOSED_COMMENT = rb"/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*/"
_COMMENT = rb"%s|/\*.*|//[^\n]*+" % _CLOSED_COMMENT
_BLANKS = rb"[ \t\f\v\0]*+(?:%s[ \t\f\v\0]*+)*" % _CLOSED_COMMENT
_STRING = rb""""[^"\\\n]*+(?:\\[^\n][^"\\\n]*+)*"?"""
_CHARACTER = rb"""'(?:(?<=[0-9a-fA-F]')(?<!\bu8')(?<!se')(?=[0-9a-fA-F])|[^'\\\n]*+(?:\\[^\n][^'\\\n]*+)*'?)"""
_RAW_STRING = rb""""(?<=R")(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\]{0,16})\(.*?(?:\)\5"|\Z)"""
_PLAIN = rb"""[^\n/"']++"""
_DIRECTIVE = rb"(include(?:_next)?|import|embed|define|endif|else|(?:el)?if(?:n?def)?)\b"
_REST = rb"""(<[^>\n]*+>|"[^"\n]*+")?((?:%s|%s|%s|%s|/)*)""" % (_PLAIN, _COMMENT, _STRING, _CHARACTER)
_NUMBER = rb"#define[ \t]++\w++[ \t]++\(?0x"  # Tables of these run to millions of lines, so they pass as code.
_DULL_LINE = rb"\n(?:(?![ \t\f\v\0]*+[#%%/])|(?=%s))" % _NUMBER
_TOKENS = re.compile(
    # Nearly all includes stand in runs of plain lines, and a run costs no more than one directive.
    rb"""((?:\n++#include (?:<[^>\n]++>|"[^"\n]++")(?=\n|\Z))+)|"""
    + rb"\n(?!%s)%s(?:#|%%:)%s%s%s%s|" % (_NUMBER, _BLANKS, _BLANKS, _DIRECTIVE, _BLANKS, _REST)
    # Anything else, in long strides; the bound keeps the engine's stack small.
    + rb"(?:%s|%s|%s|%s|%s|%s|/){1,999}|\n" % (_PLAIN, _DULL_LINE, _COMMENT, _RAW_STRING, _STRING, _CHARACTER),
    re.DOTALL,
)
_COMMENTS = re.compile(rb"(%s)|%s" % (_STRING, _COMMENT), re.DOTALL)
_SPLICE = re.compile(rb"\\[ \t]*+\n")
_BLANK_LINES = re.compile(rb"\n\n+")
_SPLIT_WORD = re.compile(rb"\\(?<=[a-z_]\\)[ \t]*+(?:\r\n?|\n)[a-z_\\]")
_REST_OF_LINE = re.compile(rb"(?:[^\r\n\\/]++|\\[ \t]*+(?:\r\n?|\n)|%s|[\\/])*" % _CLOSED_COMMENT)
_CONSTANT = re.compile(rb"[\s(]*+([01])[uUlL]*+[\s)]*+")
_PROBES = re.compile(rb"""\b__has_include(?:_next)?\s*\(\s*(<[^>]*>|"[^"]*"|\w+(?:\([^()]*\))?)\s*\)""")
_GUARD = re.compile(rb"(?:ifndef |if !\s*defined[\s(]+)(\w+)[\s)]*\n\1\s*1?")
_DEFINED = re.compile(rb"define(?:[\s\\]|/\*.*?\*/)++(\w+)")
_BEFORE_A_NAME = (b"#", b"%:", b"*/", b"__has_", b"\\")
_MARKS = {b"include": b" ", b"import": b" ", b"embed": b"?", b"include_next": b"+"}

_LIVE, _MAYBE, _DEAD = 0, 1, 2
_Row = tuple[bytes, ...]  # a run of includes, or else: directive, header name, rest of the line


def includes(contents: bytes) -> bytes:
    """The file's includes, each after a line feed."""
    text = _through_last_include(_as_utf8(contents))
    rows = _TOKENS.findall(_SPLICE.sub(b"", text) if b"\\" in text else text)
    return _BLANK_LINES.sub(b"\n", b"".join([found for found, _ in _includes(rows)])).replace(b"\0", b"")


def located_includes(contents: bytes) -> list[tuple[str, int]]:
    """The same includes, each with its line."""
    pieces = _SPLICE.split(_through_last_include(_as_utf8(contents)))
    text, splices = b"".join(pieces), list(accumulate(map(len, pieces[:-1])))
    matches = list(_TOKENS.finditer(text))
    located, lines, counted = [], 0, 0
    for found, row in _includes([match.groups(b"") for match in matches]):
        start = matches[row].start(1) if matches[row][1] else matches[row].start(2)
        for include in found.replace(b"\0", b"").split(b"\n")[1:]:
            if matches[row][1]:
                start = text.index(b"\n", start) + 1
            lines, counted = lines + text.count(b"\n", counted, start), start
            if include:
                located.append((include.decode(errors="surrogateescape"), lines + bisect_right(splices, start)))
    return located


def definitions(contents: bytes) -> list[str]:
    """The text after each `#define` that is not dead."""
    text = _SPLICE.sub(b"", _with_line_feeds(_as_utf8(contents)))
    rows = _TOKENS.findall(text.replace(b"\n#define", b"\n# define"))  # so that none is passed over as dull
    live = [rows[row] for row, state in _live_rows(rows) if state != _DEAD]
    return [_uncommented(row[3]).decode(errors="surrogateescape") for row in live if row[1] == b"define"]


def macro_names(contents: bytes) -> str:
    """At least those of the definitions, with spaces between. It is far quicker, since it only searches."""
    return b" ".join(_DEFINED.findall(_as_utf8(contents))).decode()


def _as_utf8(contents: bytes) -> bytes:
    if contents.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return contents.decode("utf-16", "replace").encode()
    return contents.removeprefix(BOM_UTF8)


def _with_line_feeds(text: bytes) -> bytes:
    """Every line, the first too, then follows a line feed."""
    return b"\n" + (text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text)


def _through_last_include(text: bytes) -> bytes:
    """Most of a file comes after its last include, and searching is far quicker than lexing."""
    if b"\\" in text and _SPLIT_WORD.search(text):
        return _with_line_feeds(text)
    last = 0
    for word in (b"include", b"import", b"#embed"):
        found = len(text)
        while (found := rfind(text, word, last, found)) >= 0:
            before = text[max(found - 40, 0) : found].rstrip()
            if word == b"#embed" or not before or before.endswith(_BEFORE_A_NAME):
                last = found + 1
                break
    rest = _REST_OF_LINE.match(text, last)
    return _with_line_feeds(text[: rest.end()]) if last and rest else b""


def _uncommented(text: bytes) -> bytes:
    return (_COMMENTS.sub(lambda found: found[1] or b" ", text) if b"/" in text else text).strip()


def _includes(rows: list[_Row]) -> Iterator[tuple[bytes, int]]:
    for row, state in _live_rows(rows):
        run, directive, header, rest, _ = rows[row]
        if state == _DEAD:
            continue
        if run:
            yield run.replace(b"\n#include ", b"\n?" if state else b"\n "), row
        elif mark := _MARKS.get(directive):
            if operand := header or b" ".join(_uncommented(rest).split()):
                yield b"\n" + (b"?" if state and mark == b" " else mark) + operand, row
        elif b"__has_include" in rest:
            for operand in _PROBES.findall(_uncommented(rest)):
                # In a macro's body, a bare word is a parameter.
                if directive != b"define" or operand.startswith((b"<", b'"')):
                    yield b"\n*" + operand, row


def _live_rows(rows: list[_Row]) -> Iterator[tuple[int, int]]:
    """Each directive's position, and whether every build reads it, only some, or none."""
    guard = _guard(rows)
    state = _LIVE
    enclosing: list[tuple[int, int]] = []  # the state outside each #if, and the best left for its next branch
    for row, (run, directive, _, rest, _) in enumerate(rows):
        if not (run or directive) or row == guard:
            continue
        if run or directive in _MARKS or directive == b"define":
            yield row, state
        elif directive == b"endif":
            state = enclosing.pop()[0] if enclosing else state
        elif directive.startswith(b"if") or enclosing:
            outside, left = (state, state) if directive.startswith(b"if") else enclosing.pop()
            yield row, left
            value = b"1" if directive == b"else" else b""
            if directive.endswith(b"if") and (constant := _CONSTANT.fullmatch(_uncommented(rest))):
                value = constant[1]
            if value == b"0":
                state = _DEAD
            elif value == b"1":
                state, left = left, _DEAD
            else:
                state = left = max(left, _MAYBE)
            enclosing.append((outside, left))


def _guard(rows: list[_Row]) -> int | None:
    """The position of an include guard's #ifndef, which is no condition on what follows it."""
    position = next((at for at, row in enumerate(rows) if row[0] or row[1]), 0)
    if not rows or not rows[position][1].startswith(b"if"):
        return None
    first, second = rows[position], next((row for row in rows[position + 1 :] if row[0] or row[1]), rows[position])
    opening = b"%s %s\n%s" % (first[1], _uncommented(first[3]), _uncommented(second[3]))
    if second[1] != b"define" or not _GUARD.fullmatch(opening):
        return None
    depth = 0
    for _, directive, _, _, _ in rows[position + 1 :]:
        depth += directive.startswith(b"if") - (directive == b"endif")
        if depth < 0 or (depth == 0 and directive.startswith(b"el")):
            return None
    return position
