"""Gives `#include MACRO` each header that the macro may name, and the compilations for which it may."""

from collections.abc import Callable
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


class Expander:
    """Keeps each answer while the definitions that it rests on stay the same. Many files and rounds ask alike."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, bytes], tuple[list[Value], dict[str, list[State]]]] = {}

    def values_of(self, operand: str, context: MacroContext, among: BitMap) -> list[Value]:
        """The headers that the operand may expand to; none at all if there are too many to find."""
        key, consulted = (operand, among.serialize()), dict[str, list[State]]()
        known = self._answers.get(key)
        if not known or any(context.definitions(name) != states for name, states in known[1].items()):
            values = _values_of(operand, lambda name: consulted.setdefault(name, context.definitions(name)), among)
            known = self._answers[key] = values, consulted
        return known[0]


def _values_of(operand: str, definitions: Callable[[str], list[State]], among: BitMap) -> list[Value]:
    known: dict[str, list[State]] = {}
    unlikely: list[State] = []

    def states_of(name: str) -> list[State]:
        if name not in known:
            defined = [state for state in definitions(name) if state.holds_for.intersect(among)]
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
