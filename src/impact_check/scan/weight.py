"""Estimates what a project file's own code costs the compiler to parse. docs/cost.md gives the method."""

import re

# Microseconds of gcc's CPU for each time that the text occurs in the code.
_PRICES = {b";": 8.0, b"{": 60.0, b",": 1.0, b"::": 60.0, b"<": 150.0}
_DEFINITION = 2.0

_SPLICE = re.compile(rb"\\[ \t]*+\n")

# Every branch begins with a plain character, which lets `re` skip the text between matches at C's speed.
_COMMENT_OR_LITERAL = re.compile(
    rb"""
      //[^\n]*+
    | /\* [^*]*+ (?: \*(?!/) [^*]*+ )*+ (?:\*/)?
    | " (?: (?<=\bR") | (?<=\b[LuU]R") | (?<=\bu8R") )
        ([^\s()\\"]{0,16}+) \( .*? (?: \)\1" | \Z )         # R"tag( ... )tag"
    | " [^"\\\n]*+ (?: \\[^\n] [^"\\\n]*+ )*+ "?
    | ' (?: \w++ | \\[^\n]\w*+ | [^'\\\n] ) '               # not the lone mark in 1'000 or in `#error can't`
    """,
    re.VERBOSE | re.DOTALL,
)

# The expressions below read code that has no blanks left, and a line break before its first line.
_DIRECTIVE = re.compile(rb"\n#[^\n]*+")
_GUARD = re.compile(rb"\n#if(?:ndef|!defined)\(?(\w++)\)?\n++#define(?:\1)1?(?=\n)")
_NEVER = re.compile(rb"\n#if(?:0|\(0\)|false)(?=\n)")
_CONDITIONAL = re.compile(rb"\n#(if|el|endif)")


def weigh(contents: bytes) -> int:
    """Returns the estimated microseconds of CPU that gcc takes to parse this file's own code once."""
    lines = _without_dead_blocks(_bare_lines(contents))
    definitions = lines.count(b"\n#define") - len(_GUARD.findall(lines))
    code = _DIRECTIVE.sub(b"", lines).replace(b"\n", b"")
    return round(definitions * _DEFINITION + sum(price * code.count(text) for text, price in _PRICES.items()))


def _bare_lines(contents: bytes) -> bytes:
    """Returns the logical lines without comments, literals or blanks, and with a line break at each end."""
    if b"\r" in contents:
        contents = contents.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    code = _COMMENT_OR_LITERAL.sub(b"", _SPLICE.sub(b"", contents))
    return b"\n" + code.translate(None, b" \t\f\v") + b"\n"


def _without_dead_blocks(lines: bytes) -> bytes:
    """Returns the lines that no `#if 0` hides."""
    kept = []
    position = 0
    while never := _NEVER.search(lines, position):
        kept.append(lines[position : never.start()])
        position = _end_of_branch(lines, never.end())
    kept.append(lines[position:])
    return b"".join(kept)


def _end_of_branch(lines: bytes, start: int) -> int:
    """Returns the position of the #else, #elif or #endif that ends the branch, or else the end of the file."""
    depth = 0
    for directive in _CONDITIONAL.finditer(lines, start):
        if directive[1] == b"if":
            depth += 1
        elif depth == 0:
            return directive.start()
        elif directive[1] == b"endif":
            depth -= 1
    return len(lines)
