"""Follows `#if` and its kin through one file, and gives each directive the condition under which it is read."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from impact_check.scan.lexer import Token, uncommented

CLAUSE, KNOWN = b"\x1f", b"\x1e"  # start each clause of a condition, and each definition that is known to a clause
UNKNOWN = CLAUSE + b"?"  # a clause that nothing can settle
_MAX_CONDITION = 8_000  # bytes. Past it, further clauses count as unknown, or a long #elif chain would cost its square.

_CONSTANT = re.compile(rb"[\s(]*+([01])[uUlL]*+[\s)]*+")
_GUARD = re.compile(rb"(?:ifndef |if !\s*defined[\s(]+)(\w+)[\s)]*\n\1\s*1?")
_NAME = re.compile(rb"[A-Za-z_]\w*")
_TESTS = {b"def": b"defined ", b"ndef": b"!defined ", b"": b""}


class _Branch(Struct, eq=False):
    """One arm of an #if. A condition is None where no build gets there."""

    condition: bytes | None
    otherwise: bytes | None  # the condition for getting to the next arm
    opened_at: tuple[int, ...] = ()  # the tokens that gave the condition its clauses


def conditions(tokens: Sequence[Token]) -> Iterator[tuple[int, bytes, tuple[int, ...]]]:
    """For each directive that some build may read: its position, its condition, and the positions of its #ifs.

    A condition is empty, or clauses that must all be true. An include guard is no condition.
    """
    guard = _guard(tokens)
    branches = [_Branch(b"", None)]
    defined: dict[bytes, tuple[bytes, _Branch]] = {}  # the last definition of each name, and where it stands
    for position, (run, keyword, _, rest, statement, _) in enumerate(tokens):
        if not (run or keyword or statement) or position == guard:
            continue
        branch = branches[-1]
        if keyword == b"endif":
            del branches[max(len(branches) - 1, 1) :]
        elif keyword.startswith((b"if", b"el")):
            if keyword.startswith(b"if"):
                before = branch.condition
            elif len(branches) > 1:
                before = branches.pop().otherwise
            else:
                continue
            if before is not None:
                yield position, before, branch.opened_at
            inside, otherwise = _split(before, _test(keyword, rest), defined, branches)
            branches.append(_Branch(inside, otherwise, (*branch.opened_at[-20:], position)))
        elif branch.condition is not None:
            if keyword == b"define" and (found := _NAME.match(rest)):
                defined[found[0]] = rest, branch
            elif name := undefined_by(tokens[position]):
                defined.pop(name, None)
            yield position, branch.condition, branch.opened_at


def undefined_by(token: Token) -> bytes:
    """The macro that a directive may leave undefined, as `#undef` and `#pragma pop_macro` do; else nothing."""
    _, keyword, _, rest, _, _ = token
    found = _NAME.search(uncommented(rest)) if keyword == b"undef" or keyword.endswith(b"pop_macro") else None
    return found[0] if found else b""


def guard_of(tokens: Sequence[Token]) -> bytes:
    """The macro of the file's include guard, if it has one."""
    position = _guard(tokens)
    return b"" if position is None else b"".join(_NAME.findall(uncommented(tokens[position][3]))[-1:])


def on_one_line(text: bytes) -> bytes:
    """The text without comments, and with single blanks."""
    return b" ".join(uncommented(text).translate(None, CLAUSE + KNOWN).split())


def _test(keyword: bytes, rest: bytes) -> bytes:
    if keyword == b"else":
        return b"1"
    operator, operand = _TESTS[keyword.partition(b"if")[2]], on_one_line(rest)
    name = _NAME.match(operand) if operator else None  # The compiler ignores whatever follows it.
    return operator + (name[0] if name else operand)


def _split(
    before: bytes | None, test: bytes, defined: dict[bytes, tuple[bytes, _Branch]], branches: list[_Branch]
) -> tuple[bytes | None, bytes | None]:
    """The conditions for the test being true, and for its being false."""
    if before is None:
        return None, None
    if constant := _CONSTANT.fullmatch(test):
        return (before, None) if constant[1] == b"1" else (None, before)
    if len(before) + len(test) > _MAX_CONDITION:
        vague = before.removesuffix(UNKNOWN) + UNKNOWN
        return vague, vague
    known = b""
    for name in dict.fromkeys(_NAME.findall(test)) if defined else ():
        # A definition in a branch that is still open is sure to have been read.
        if name in defined and defined[name][1] in branches:
            known += KNOWN + on_one_line(defined[name][0])
    return before + CLAUSE + test + known, before + CLAUSE + b"!(" + test + b")" + known


def _guard(tokens: Sequence[Token]) -> int | None:
    """The position of an include guard's #ifndef, if the file starts with one."""
    directives = (position for position, token in enumerate(tokens) if token[0] or token[1])
    position = next(directives, None)
    if position is None or not tokens[position][1].startswith(b"if"):
        return None
    _, opening, _, test, _, _ = tokens[position]
    _, keyword, _, definition, _, _ = tokens[next(directives, position)]
    if keyword != b"define" or not _GUARD.fullmatch(
        b"%s %s\n%s" % (opening, uncommented(test), uncommented(definition))
    ):
        return None
    depth = 0
    for inside, later in enumerate(directives):
        keyword = tokens[later][1]
        depth += keyword.startswith(b"if") - (keyword == b"endif")
        if depth == 0 and keyword.startswith(b"el"):
            return None
        if depth < 0:  # What encloses little of the file is a default for a setting, and no guard.
            return position if inside >= 2 * sum(1 for _ in directives) else None
    return position
