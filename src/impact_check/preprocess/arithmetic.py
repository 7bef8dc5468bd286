"""Evaluates an #if expression whose macros are already expanded."""

import operator
import re
from collections.abc import Callable

_TOKEN = re.compile(r"[\w']+|<<|>>|[<>=!]=|&&|\|\||\S")
_NUMBER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|\d+)([uUlLzZ]*)")
_NOT_ZERO = {"defined", "true", "and", "or", "not", "compl", "bitand", "bitor", "xor", "not_eq"}
_LARGEST = 2**63 - 1


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_UNARY: dict[str, Callable[[int], int]] = {"!": operator.not_, "-": operator.neg, "+": operator.pos, "~": operator.inv}
_LOOSEST_FIRST: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda left, right: bool(left or right)},
    {"&&": lambda left, right: bool(left and right)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": lambda left, right: left << min(right, 64), ">>": operator.rshift},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _quotient, "%": lambda left, right: left - _quotient(left, right) * right},
]
_BINARY = {sign: (level, apply) for level, signs in enumerate(_LOOSEST_FIRST) for sign, apply in signs.items()}


def evaluate(text: str) -> int | None:
    """The value, with zero for each name that is left. None wherever compilers could disagree, or would refuse it."""
    parser = _Parser(_TOKEN.findall(text))
    try:
        value = parser.conditional()
    except ValueError, IndexError, ZeroDivisionError, RecursionError:
        return None
    # A negative number turns into a huge one when it meets an unsigned one.
    return None if parser.ahead or (parser.saw_unsigned and parser.saw_negative) else value


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.ahead = tokens[::-1]
        self.saw_unsigned = self.saw_negative = False

    def conditional(self) -> int:
        test = self._binary(0)
        if not self._takes("?"):
            return test
        if_true = self.conditional()
        self._expect(":")
        if_false = self.conditional()
        return if_true if test else if_false

    def _binary(self, loosest: int) -> int:
        left = self._operand()
        while self.ahead and self.ahead[-1] in _BINARY and _BINARY[self.ahead[-1]][0] >= loosest:
            level, apply = _BINARY[self.ahead.pop()]
            left = self._checked(apply(left, self._binary(level + 1)))
        return left

    def _operand(self) -> int:
        token = self.ahead.pop()
        if token in _UNARY:
            return self._checked(_UNARY[token](self._operand()))
        if token == "(":
            value = self.conditional()
            self._expect(")")
            return value
        if token.isidentifier() and token not in _NOT_ZERO:
            return 0
        if token.startswith("'") or not (number := _NUMBER.fullmatch(token.replace("'", ""))):
            raise ValueError(token)
        self.saw_unsigned |= "u" in number[2].lower()
        return self._checked(int(number[1], 8 if number[1].isdecimal() and number[1][0] == "0" else 0))

    def _checked(self, value: int) -> int:
        if abs(value) > _LARGEST:
            raise ValueError("overflow")
        self.saw_negative |= value < 0
        return int(value)

    def _takes(self, token: str) -> bool:
        return self.ahead[-1:] == [token] and bool(self.ahead.pop())

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise ValueError(token)
