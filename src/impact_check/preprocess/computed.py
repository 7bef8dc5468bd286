"""Gives `#include MACRO` each header that the macro may name, and the compilations for which it may."""

from functools import partial

from msgspec import Struct
from pyroaring import BitMap

from impact_check.preprocess import macros
from impact_check.preprocess.context import MacroContext
from impact_check.preprocess.states import State, combinations
from impact_check.scan.facts import Condition

MAX_COMBINATIONS = 20_000  # of definitions, tried for one include


class Value(Struct, frozen=True):
    header: str  # with its quotes or angles
    holds_for: BitMap
    definers: frozenset[str]  # the files whose definitions it took
    condition: Condition  # under which they give those
    is_likely: bool  # No word stood for itself although it has a definition.
    is_literal: bool  # It stands whole in a definition, and was not pieced together.


def values_of(operand: str, context: MacroContext, among: BitMap) -> list[Value]:
    """The headers that the operand may expand to; none at all if there are too many to find."""
    known: dict[str, list[State]] = {}
    unlikely: list[State] = []

    def states_of(name: str) -> list[State]:
        if name not in known:
            defined = [state for state in context.definitions(name) if state.holds_for.intersect(among)]
            lacking = among.difference(BitMap(), *(state.holds_for for state in defined))
            known[name] = [*defined, State(None, lacking)]
            # A definition may be conditional, or come too late, so a word in a path may also stand for itself.
            if defined and not name.isupper() and defined[0].macro and defined[0].macro.parameters is None:
                unlikely.append(State(None, among - lacking))
                known[name].append(unlikely[-1])
        return known[name]

    values = []
    try:
        for header, some, chosen in combinations(
            partial(macros.header_name, operand), states_of, among, MAX_COMBINATIONS
        ):
            if header:
                states = chosen.values()
                values.append(
                    Value(
                        header,
                        some,
                        definers=frozenset().union(*(state.files for state in states)),
                        condition=tuple(dict.fromkeys(clause for state in states for clause in state.condition)),
                        is_likely=not any(state is other for state in states for other in unlikely),
                        is_literal=any(state.macro and header == "".join(state.macro.body) for state in states),
                    )
                )
    except macros.TooComplex:
        return []
    return values
