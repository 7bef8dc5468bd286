"""Finds the directives in a file, as the preprocessor reads them.

An include is a short string, since there is one for every edge of the graph: a mark, then the operand
as written. For example ` <vector>`, `?"win32.h"` or ` CONFIG_HEADER`.
"""

import re
from bisect import bisect_right
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator

from stringzilla import rfind

ALWAYS, CONDITIONAL, NEXT, PROBE = " ", "?", "+", "*"  # the last two: #include_next, __has_include

_CLOSED_COMMENT = rb"/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*/"
_COMMENT = rb"%s|/\*.*|//[^\n]*+" % _CLOSED_COMMENT
_BLANKS = rb"[ \t\f\v\0]*+(?:%s[ \t\f\v\0]*+)*" % _CLOSED_COMMENT
_STRING = rb""""[^"\\\n]*+(?:\\[^\n][^"\\\n]*+)*"?"""
_CHARACTER = rb"""'(?:(?<=[0-9a-fA-F]')(?<!\bu8')(?<!se')(?=[0-9a-fA-F])|[^'\\\n]*+(?:\\[^\n][^'\\\n]*+)*'?)"""
_RAW_STRING = rb""""(?<=R")(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R"))([^\s()\\]{0,16})\(.*?(?:\)\4"|\Z)"""
_PLAIN = rb"""[^\n/"']++"""
_TOKENS = re.compile(
    rb"\n%s(?:#|%%:)%s" % (_BLANKS, _BLANKS)
    + rb"(include(?:_next)?|import|embed|define|endif|else|(?:el)?if(?:n?def)?)\b%s" % _BLANKS
    + rb"""(<[^>\n]*+>|"[^"\n]*+")?((?:%s|%s|%s|%s|/)*)""" % (_PLAIN, _COMMENT, _STRING, _CHARACTER)
    # Anything else, in long strides; the bound keeps the engine's stack small.
    + rb"|(?:%s|\n(?![ \t\f\v\0]*+[#%%/])|%s|%s|%s|%s|/){1,999}|\n"
    % (_PLAIN, _COMMENT, _RAW_STRING, _STRING, _CHARACTER),
    re.DOTALL,
)
_COMMENTS = re.compile(rb"(%s)|%s" % (_STRING, _COMMENT), re.DOTALL)
_SPLICE = re.compile(rb"\\[ \t]*+\n")
_SPLIT_WORD = re.compile(rb"\\(?<=[a-z_]\\)[ \t]*+(?:\r\n?|\n)[a-z_\\]")
_REST_OF_LINE = re.compile(rb"(?:[^\r\n\\/]++|\\[ \t]*+(?:\r\n?|\n)|%s|[\\/])*" % _CLOSED_COMMENT)
_CONSTANT = re.compile(rb"[\s(]*+([01])[uUlL]*+[\s)]*+")
_PROBES = re.compile(rb"""\b__has_include(?:_next)?\s*\(\s*(<[^>]*>|"[^"]*"|\w+(?:\([^()]*\))?)\s*\)""")
_GUARD = re.compile(rb"(?:ifndef |if !\s*defined[\s(]+)(\w+)[\s)]*\n\1\s*1?")
_BEFORE_A_NAME = (b"#", b"%:", b"*/", b"__has_", b"\\")
_MARKS = {b"include": b" ", b"import": b" ", b"embed": b"?", b"include_next": b"+"}

_LIVE, _MAYBE, _DEAD = 0, 1, 2
_Row = tuple[bytes, bytes, bytes, bytes]  # directive, header name, rest of the line, unused


def includes(contents: bytes) -> bytes:
    """The file's includes, one a line."""
    text = _through_last_include(as_utf8(contents))
    rows = _TOKENS.findall(_SPLICE.sub(b"", text) if b"\\" in text else text)
    return b"\n".join([include for include, _ in _includes(rows)]).replace(b"\0", b"")


def located_includes(contents: bytes) -> list[tuple[str, int]]:
    """The same includes, each with its line."""
    pieces = _SPLICE.split(_through_last_include(as_utf8(contents)))
    text, splices, offset = b"".join(pieces), [], 0
    for piece in pieces[:-1]:
        splices.append(offset := offset + len(piece))
    matches = list(_TOKENS.finditer(text))
    located, lines, counted = [], 0, 0
    for include, row in _includes([(m[1] or b"", m[2] or b"", m[3] or b"", b"") for m in matches]):
        start = matches[row].start(1)
        lines, counted = lines + text.count(b"\n", counted, start), start
        located.append((include.decode(errors="surrogateescape"), lines + bisect_right(splices, start)))
    return located


def definitions(contents: bytes) -> list[str]:
    """The text after each `#define` that is not dead."""
    rows = _TOKENS.findall(_SPLICE.sub(b"", _with_line_feeds(as_utf8(contents))))
    return [
        _uncommented(rows[row][2]).decode(errors="surrogateescape")
        for row, state in _live_rows(rows)
        if rows[row][0] == b"define" and state != _DEAD
    ]


def as_utf8(contents: bytes) -> bytes:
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
        directive, header, rest, _ = rows[row]
        if state == _DEAD:
            continue
        if mark := _MARKS.get(directive):
            if operand := header or b" ".join(_uncommented(rest).split()):
                yield (b"?" if state and mark == b" " else mark) + operand, row
        elif b"__has_include" in rest:
            for operand in _PROBES.findall(_uncommented(rest)):
                # In a macro's body, a bare word is a parameter.
                if directive != b"define" or operand.startswith((b"<", b'"')):
                    yield b"*" + operand, row


def _live_rows(rows: list[_Row]) -> Iterator[tuple[int, int]]:
    """Each directive's position, and whether every build reads it, only some, or none."""
    guard = _guard(rows)
    state = _LIVE
    enclosing: list[tuple[int, int]] = []  # the state outside each #if, and the best left for its next branch
    for row, (directive, _, rest, _) in enumerate(rows):
        if not directive or row == guard:
            continue
        if directive in _MARKS or directive == b"define":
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
    directives = [(position, row) for position, row in enumerate(rows[:12]) if row[0]]
    if len(directives) < 2 or directives[1][1][0] != b"define":
        return None
    (position, first), (_, second) = directives[:2]
    if not _GUARD.fullmatch(b"%s %s\n%s" % (first[0], _uncommented(first[2]), _uncommented(second[2]))):
        return None
    depth = 0
    for directive, _, _, _ in rows[position + 1 :]:
        depth += directive.startswith(b"if") - (directive == b"endif")
        if depth < 0 or (depth == 0 and directive.startswith(b"el")):
            return None
    return position
