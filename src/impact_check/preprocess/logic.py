"""Splits an #if expression at its logical operators, so that one unknown part need not make the whole unknown."""

import re
from functools import cache

from msgspec import Struct

_TOKEN = re.compile(r"&&|\|\||!=|\w+|\s+|.")
_DEFINED = re.compile(r"defined\s*(?:\(\s*(\w+)\s*\)|(?<=\s)(\w+))")
_MAX_DEPTH = 40


class Defined(Struct, frozen=True):
    name: str


class Arithmetic(Struct, frozen=True):
    """Any other expression. It is true unless it is zero."""

    text: str


class Not(Struct, frozen=True):
    operand: Formula


class All(Struct, frozen=True):
    operands: tuple[Formula, ...]


type Formula = Defined | Arithmetic | Not | All


@cache
def parse(text: str, depth: int = 0) -> Formula:
    """The expression as a formula. `a || b` becomes `!(!a && !b)`."""
    text = text.strip()
    if depth > _MAX_DEPTH or split(text, "?")[1:] or split(text, ",")[1:]:
        return Arithmetic(text)
    if len(parts := split(text, "||")) > 1:
        return Not(All(tuple(Not(parse(part, depth + 1)) for part in parts)))
    if len(parts := split(text, "&&")) > 1:
        return All(tuple(parse(part, depth + 1) for part in parts))
    if defined := _DEFINED.fullmatch(text):
        return Defined(defined[1] or defined[2])
    if _is_parenthesised(text):
        return parse(text[1:-1], depth + 1)
    if text.startswith("!") and (_is_parenthesised(rest := text[1:].strip()) or _DEFINED.fullmatch(rest)):
        return Not(parse(rest, depth + 1))
    return Arithmetic(text)


def split(text: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside all parentheses."""
    if separator not in text:
        return [text]
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token == "(") - (token == ")")
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _is_parenthesised(text: str) -> bool:
    """Whether the first parenthesis is closed by the last character, unlike in `(a) + (b)`."""
    depth = 0
    for position, character in enumerate(text, 1):
        depth += (character == "(") - (character == ")")
        if depth <= 0:
            return position == len(text) and character == ")" and position > 1
    return False
