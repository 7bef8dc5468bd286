"""Evaluates an #if in three values, for all compilations at once."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from pyroaring import BitMap

from impact_check.preprocess import arithmetic, logic, macros
from impact_check.preprocess.states import Lookup, State, combinations

MAX_COMBINATIONS = 500  # of definitions, tried for one comparison


class Truth(Struct, frozen=True):
    """The compilations for which a condition may be true, and may be false. For those in both, it is unknown."""

    true: BitMap
    false: BitMap


def truth_of(test: str, states_of: Callable[[str], list[State]], among: BitMap) -> Truth:
    """The truth of an expression, given the states that each macro may be in."""

    def evaluate(formula: logic.Formula) -> Truth:
        true, false = BitMap(), BitMap()
        match formula:
            case logic.Not(operand):
                inverse = evaluate(operand)
                return Truth(inverse.false, inverse.true)
            case logic.All(operands):
                true = among
                for operand in operands:
                    truth = evaluate(operand)
                    true, false = true & truth.true, false | truth.false
                    if not true:
                        return Truth(true, among)
            case logic.Defined(name):
                for state in states_of(name):
                    if state.macro:
                        true |= state.holds_for
                    else:
                        false |= state.holds_for
            case logic.Arithmetic(text):
                for value, some, _ in combinations(partial(_value, text), states_of, among, MAX_COMBINATIONS):
                    if value != 0:
                        true |= some
                    if value in (0, None):
                        false |= some
        return Truth(true, false)

    try:
        return evaluate(logic.parse(test))
    except macros.TooComplex:
        return Truth(among, among)


def _value(text: str, lookup: Lookup) -> int | None:
    expanded = macros.expand(text, lookup)
    # A macro such as `1 || 0` changes how the expression around it is grouped, which was done before expanding.
    if any(len(logic.split(expanded, sign)) > len(logic.split(text, sign)) for sign in ("||", "&&", "?")):
        raise macros.TooComplex
    return arithmetic.evaluate(expanded)
