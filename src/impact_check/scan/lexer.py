"""Splits a file into its directives, as the preprocessor reads them: past comments, strings and continued lines."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

_CLOSED_COMMENT = rb"/\* [^*]*+ \*++ (?: [^/*] [^*]*+ \*++ )* /"
_COMMENT = rb"%s | /\*.* | //[^\n]*+" % _CLOSED_COMMENT
_BLANKS = rb"[ \t\f\v\0]*+ (?: %s [ \t\f\v\0]*+ )*" % _CLOSED_COMMENT
_STRING = rb""" " [^"\\\n]*+ (?: \\[^\n] [^"\\\n]*+ )* "? """
_CHARACTER = rb"""
    ' (?: (?<=[0-9a-fA-F]') (?<!\bu8') (?<!se') (?=[0-9a-fA-F])     # the separator in 1'000, but not case'a'
        | [^'\\\n]*+ (?: \\[^\n] [^'\\\n]*+ )* '? )
"""
_RAW_STRING = rb"""
    " (?<=R") (?: (?<=\bR") | (?<=\b[uUL]R") | (?<=\bu8R") )        # R"tag( ... )tag"
    (?P<tag> [^\s()\\]{0,16} ) \( .*? (?: \) (?P=tag) " | \Z )
"""
_PIECES = {
    b"blanks": _BLANKS,
    b"comment": _COMMENT,
    b"string": _STRING,
    b"character": _CHARACTER,
    b"raw": _RAW_STRING,
    b"plain": rb"""[^\n/"']++""",
    # Tables of these run to millions of lines, so they pass as code.
    b"number": rb"\#define [ \t]++ \w++ [ \t]++ \(?0x",
    b"header": rb"""<[^>\n]*+> | "[^"\n]*+" """,
}
_TOKENS = re.compile(
    rb"""
    # Nearly all includes stand in runs of plain lines, and a run costs no more than one directive.
      (?P<run> (?: \n++ \#include\ (?: <[^>\n]++> | "[^"\n]++" ) (?=\n|\Z) )+ )

    # Any other directive:  #  ifdef /* why */ NAME
    | \n (?! %(number)s ) %(blanks)s (?: \# | %%: ) %(blanks)s
      (?P<keyword> include(?:_next)? | import | embed | define | undef | endif | else | (?:el)?if(?:n?def)?
                  | pragma [ \t]++ pop_macro ) \b
      %(blanks)s (?P<header> %(header)s )?
      (?P<rest> (?: %(plain)s | %(comment)s | %(string)s | %(character)s | / )* )

    # A line with no hash that names a module or a file:  export import box:lid;   .include "regs.inc"
    | \n %(blanks)s
      (?P<statement> (?: export [ \t]++ )? (?: import | module ) \b [ \t]*+ (?: public [ \t]++ | weak [ \t]++ )?
                     (?: %(header)s | [\w.: \t]++ ) (?= [ \t]*+ [;\[/] )
                   | [.%%]? include [ \t]++ "[^"\n]++" )

    # Anything else, in long strides. The bound keeps the engine's stack small.
    | (?: %(plain)s | \n (?! %(blanks)s (?: [\#%%] | import | export | module | \.?include ) )
        | \n (?= %(number)s ) | %(comment)s | %(raw)s | %(string)s | %(character)s | / ){1,999}
    | \n
    """
    % _PIECES,
    re.DOTALL | re.VERBOSE,
)
_COMMENTS = re.compile(rb"(%(string)s) | %(comment)s" % _PIECES, re.DOTALL | re.VERBOSE)
_SPLICE = re.compile(rb"\\[ \t]*+\n")
_KEYWORDS = (b"include", b"import", b"embed")
_INCBIN = b"incbin"  # It may stand anywhere, as in a string for the assembler.
_SPLIT_AFTER = sorted({letter for word in (*_KEYWORDS, _INCBIN, b"export", b"module") for letter in word[:-1]})
# How a keyword looks where it is continued on the next line: one of its letters, a backslash, and white space.
_SPLIT_WORDS = [bytes([letter, ord("\\"), space]) for letter in _SPLIT_AFTER for space in b"\n\r \t"]
_WORDS = (*_KEYWORDS, _INCBIN, *_SPLIT_WORDS)  # The split ones come last, so that `max` finds any.
# With under 64 words, this is one SIMD pass. `re` and `bytes.rfind` take seven times as long.
_find_words = BytesAhoCorasick(_WORDS, MatchKind.LeftmostFirst).find_matches_as_indexes
_MODULE_UNIT = re.compile(
    rb"(?: \s++ | %(comment)s | \#[ \t]*+(?:if|el|endif|pragma)[^\n]*+ )*+ (?:export\s++)? module \b" % _PIECES,
    re.DOTALL | re.VERBOSE,
)
_REST_OF_LINE = re.compile(rb"(?: [^\r\n\\/]++ | \\[ \t]*+(?:\r\n?|\n) | %s | [\\/] )*" % _CLOSED_COMMENT, re.VERBOSE)
_SPACES = b" \t\f\v\0"
_LINE_STARTS = (b"\n", b"\r", b"*/")


class Token(NamedTuple):
    """The groups of one match. All are empty for code, and the lexer hands out plain tuples of this shape."""

    run: bytes  # whole lines of the form `#include "x"`, each after a line feed
    keyword: bytes  # of any other directive
    header: bytes  # its operand, if that is in quotes or angles
    rest: bytes
    statement: bytes
    tag: bytes


def as_utf8(contents: bytes) -> bytes:
    """The text without its byte order mark. Other encodings pass as they are, since directives are ASCII."""
    if contents.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return contents.decode("utf-16", "replace").encode()
    return contents.removeprefix(BOM_UTF8)


def tokens(text: bytes) -> list[Token]:
    """The directives of the text, among tokens for the code between them."""
    text = _with_line_feeds(text)
    return _TOKENS.findall(_SPLICE.sub(b"", text) if b"\\" in text else text)


def tokens_with_lines(text: bytes) -> list[tuple[Token, int]]:
    """Only the directives, each with its line. A run of includes is given as a token for each."""
    pieces = _SPLICE.split(_with_line_feeds(text))
    joined, splices = b"".join(pieces), list(accumulate(map(len, pieces[:-1])))
    placed: list[tuple[Token, int]] = []
    for match in _TOKENS.finditer(joined):
        if match["run"]:
            for line in re.finditer(rb"\n[^\n]+", match["run"]):
                placed.append((Token(line[0], b"", b"", b"", b"", b""), match.start() + line.start() + 1))
        elif match["keyword"] or match["statement"]:
            placed.append((Token(*match.groups(b"")), max(match.start("keyword"), match.start("statement"))))
    located, line_feeds, counted = [], 0, 0
    for token, offset in placed:
        line_feeds, counted = line_feeds + joined.count(b"\n", counted, offset), offset
        located.append((token, line_feeds + bisect_right(splices, offset)))
    return located


def through_last_include(text: bytes) -> bytes:
    """The text up to the last line that may name another file.

    Most of a file comes after that line, and searching is far quicker than lexing.
    """
    found = _find_words(text)
    if _MODULE_UNIT.match(text) or (found and b"\\" in _WORDS[max(found)[0]]):
        return text
    for word, start, _ in reversed(found):
        if (_WORDS[word] is _INCBIN or _may_be_keyword(text, start)) and (rest := _REST_OF_LINE.match(text, start)):
            return text[: rest.end()]
    return b""


def with_every_definition(text: bytes) -> bytes:
    """The same text, in which no definition passes as code."""
    return text.replace(b"#define", b"# define")


def uncommented(text: bytes) -> bytes:
    """The text with a blank for each comment, and none at either end."""
    return (_COMMENTS.sub(lambda found: found[1] or b" ", text) if b"/" in text else text).strip()


def _may_be_keyword(text: bytes, start: int) -> bool:
    """Whether the word may follow the start of its line with only a mark between, or is part of `__has_include`."""
    before = text[max(start - 40, 0) : start].rstrip(_SPACES)
    if before.endswith(b"__has_"):
        return True
    before = before.removesuffix(b"export").rstrip(b"#%:.").rstrip(_SPACES)
    return not before or before.endswith(_LINE_STARTS)


def _with_line_feeds(text: bytes) -> bytes:
    """The text with a line feed before every line, the first too."""
    return b"\n" + (text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text)
