"""The states that a macro may be in, and every way to combine those of several macros."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec import Struct
from pyroaring import BitMap

from impact_check.preprocess.macros import Macro, TooComplex
from impact_check.scan.facts import Condition

type Lookup = Callable[[str], Macro | None]


class State(Struct, frozen=True):
    """A definition that a macro may have for some compilations, or with no `macro` that it may be undefined."""

    macro: Macro | None
    holds_for: BitMap
    files: frozenset[str] = frozenset()  # those that give the definition
    condition: Condition = ()  # under which they do, if there is only one


class _Undecided(Exception):
    """A macro has several states, and each is to be tried in turn."""


def combinations[T](
    evaluate: Callable[[Lookup], T], states_of: Callable[[str], list[State]], among: BitMap, most: int
) -> Iterator[tuple[T, BitMap, dict[str, State]]]:
    """The result for each combination of states that some compilation has, those compilations, and the states.

    Only the macros that `evaluate` looks up are combined. Past `most` tries, it raises TooComplex.
    """
    pending: list[tuple[dict[str, State], BitMap]] = [({}, among)]

    def lookup(name: str) -> Macro | None:
        if name not in chosen:
            states = [state for state in states_of(name) if state.holds_for.intersect(some)]
            if len(states) != 1:
                pending.extend(({**chosen, name: state}, some & state.holds_for) for state in states)
                raise _Undecided
            chosen[name] = states[0]
        return chosen[name].macro

    for _ in range(most):
        chosen, some = pending.pop()
        with suppress(_Undecided):
            yield evaluate(lookup), some, chosen
        if not pending:
            return
    raise TooComplex
