"""Expands macros, given one definition for each name."""

import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct

MAX_STEPS = 2_000  # tokens handled in one expansion
MAX_DEPTH = 64

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\w+|##|\s+|.', re.DOTALL)
_DEFINITION = re.compile(r"(\w+)(?:\(([^)]*)\))?\s*(.*)", re.DOTALL)
_HEADER_NAME = re.compile(r'"[^"\n]+"|<[^>\n]+>')


class TooComplex(Exception):
    """An expansion went past one of the limits."""


class Macro(Struct, frozen=True, cache_hash=True):
    name: str
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]


UNKNOWN_MACRO = Macro("", None, ("\0",))  # Its body spoils any expression or name that it ends up in.


@cache
def parse(definition: str) -> Macro | None:
    """The macro for the text after `#define`; None if there is no name."""
    if not (parts := _DEFINITION.fullmatch(definition)):
        return None
    name, listed, body = parts.groups()
    parameters = None
    if listed is not None:
        parameters = tuple(word.strip().removesuffix("...").strip() or "__VA_ARGS__" for word in listed.split(","))
    return Macro(name, parameters, tuple(_tokens(re.sub(r"\s*##\s*", "##", body))))


def expand(text: str, lookup: Callable[[str], Macro | None]) -> str:
    """The text with its macros replaced."""
    return "".join(_Expansion(lookup).expand(_tokens(text), frozenset(), 0)).strip()


def header_name(operand: str, lookup: Callable[[str], Macro | None]) -> str | None:
    """`"name"` or `<name>`, or None if the operand expands to neither."""
    return found[0] if (found := _HEADER_NAME.match(expand(operand, lookup))) else None


def _tokens(text: str) -> list[str]:
    return [" " if token.isspace() else token for token in _TOKEN.findall(text)]


class _Expansion:
    def __init__(self, lookup: Callable[[str], Macro | None]) -> None:
        self._lookup = lookup
        self._steps = 0

    def expand(self, tokens: list[str], hidden: frozenset[str], depth: int) -> list[str]:
        """The tokens, expanded. Each carries the macros that it came from, which it must not expand again."""
        done = []
        ahead = [(token, hidden) for token in reversed(tokens)]
        while ahead:
            self._steps += 1
            if self._steps + len(ahead) > MAX_STEPS or depth > MAX_DEPTH:
                raise TooComplex
            token, hidden = ahead.pop()
            macro = self._lookup(token) if token.isidentifier() and token not in hidden else None
            arguments = _take_arguments(ahead, macro.parameters) if macro else None
            if macro is None or arguments is None:
                done.append(token)
            else:
                inside = hidden | {token}
                body = self._substitute(macro.body, arguments, hidden, depth)
                ahead += [(part, inside) for part in reversed(body)]
        return done

    def _substitute(
        self, body: tuple[str, ...], arguments: dict[str, list[str]], hidden: frozenset[str], depth: int
    ) -> list[str]:
        result: list[str] = []
        for position, token in enumerate(body):
            pasted = position > 0 and body[position - 1] == "##"
            if token == "##":
                continue
            if token not in arguments:
                value = [token]
            elif "".join(body[:position]).rstrip().endswith("#") and not pasted:
                while result.pop() != "#":
                    pass
                value = ['"' + "".join(arguments[token]).replace('"', '\\"') + '"']
            elif pasted or body[position + 1 : position + 2] == ("##",):
                value = arguments[token] or [""]
            else:
                value = self.expand(arguments[token], hidden, depth + 1)
            if pasted and result:
                value = [result.pop() + value[0], *value[1:]]
            result += value
            if len(result) > MAX_STEPS or (value and len(value[0]) > MAX_STEPS):
                raise TooComplex
        return result


def _take_arguments(
    ahead: list[tuple[str, frozenset[str]]], parameters: tuple[str, ...] | None
) -> dict[str, list[str]] | None:
    """Removes a call's arguments from the tokens ahead. None if a function-like macro is not called."""
    if parameters is None:
        return {}
    values: list[list[str]] = []
    nesting = 0
    for position in range(len(ahead) - 1, -1, -1):
        token = ahead[position][0]
        nesting += (token == "(") - (token == ")")
        if not values:
            if token == "(":
                values.append([])
            elif token.strip():
                return None
        elif nesting == 0:
            del ahead[position:]
            values += [[]] * (len(parameters) - len(values))
            return {
                name: value[:-1] if value[-1:] == [" "] else value
                for name, value in zip(parameters, values, strict=True)
            }
        elif token == "," and nesting == 1 and len(values) < len(parameters):
            values.append([])
        elif values[-1] or token != " ":
            values[-1].append(token)
    return None
