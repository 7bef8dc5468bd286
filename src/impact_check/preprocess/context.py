"""What each macro may be in each compilation, given the flags and the files that it may read.

Order is ignored: a macro may have any definition that a compilation can reach. It may also be undefined, unless a
definition is sure to come first. Reading more files only ever adds states, so a caller can start from no file at all.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from pyroaring import BitMap

from impact_check.libraries.table import family_may_define
from impact_check.model.sources import Target
from impact_check.preprocess import macros
from impact_check.preprocess.conditions import Truth, truth_of
from impact_check.preprocess.macros import UNKNOWN_MACRO, Macro
from impact_check.preprocess.predefined import UNRESERVED, is_predefined, systems_named_by
from impact_check.preprocess.states import State
from impact_check.scan.facts import Clause, Condition, Definition

_MAX_NESTING = 12  # definitions whose conditions wait for each other; deeper ones wait for the next round
_PLAINLY_A_GUARD = re.compile(r"_(H|HH|HPP|HXX|INC)(_|$)|INCLUDED", re.IGNORECASE)
_FEATURE_TEST = re.compile(r"_\w+_SOURCE")  # The C library overrides such a macro, whoever has set it.


class Commands(Struct, frozen=True):
    """What is known of some compilations before any file is read."""

    all: BitMap
    toolchains: Sequence[tuple[Target, str, BitMap]] = ()  # with the language
    flags: Callable[[str], Sequence[tuple[str, BitMap]]] = lambda name: ()  # the text of each -D of a name
    unknown: BitMap = BitMap()  # those whose flags are not known, and may define anything
    unflagged: frozenset[str] = frozenset()  # names that even those flags are taken not to define
    trusts_names: bool = False  # whether they are taken to define a macro such as `OS_WIN` only for that system


class Sources(Struct, frozen=True):
    """What the compilations may read."""

    readers: Mapping[str, BitMap] = {}
    definitions: Callable[[str], Sequence[tuple[str, Definition]]] = lambda name: ()  # of a name, with their files
    libraries: Mapping[str, BitMap] = {}  # the readers of each family of library headers
    unreadable: BitMap = BitMap()  # those that read a header which could define anything
    surely_forced: Mapping[str, BitMap] = {}  # for whom a file is sure to be read before the unit
    maybe_forced: Mapping[str, BitMap] = {}  # and for whom it may be
    in_every_branch: bool = False  # whether a definition counts whatever its condition


class _Known(Struct, frozen=True):
    """All that is known of one macro."""

    definitions: list[State]
    given: BitMap  # the compilations in which a flag or the compiler defines it
    forced: BitMap  # those in which a forced include does
    undefined: BitMap  # those that may read an #undef of it
    unknown: BitMap  # those in which something that we cannot see may define it


type _Answer = tuple[Truth, dict[str, _Known]]  # with the macros that it rests on


class MacroContext:
    def __init__(self, commands: Commands, sources: Sources, previous: MacroContext | None = None) -> None:
        """`previous` is the last round's context. It answers where a definition's condition leads back to itself."""
        self._commands, self._sources = commands, sources
        self._before = previous._known if previous else {}
        self._known: dict[str, _Known] = {}
        self._skipping: dict[tuple[str, str], BitMap] = {}
        self._waiting: list[str] = []
        self._borrowed: set[str] = set()
        self._truths: dict[tuple[Clause, bool], _Answer] = {}
        self._truths_before = previous._truths if previous else {}

    @property
    def consulted(self) -> list[str]:
        return [*self._known, *(guard for _, guard in self._skipping)]

    def is_final(self) -> bool:
        """Whether another round over the same files would give the same answers."""
        while unfinished := self._borrowed - self._known.keys():
            self._of(min(unfinished))
        return all(self._known[name] == self._before.get(name) for name in self._borrowed)

    def truth(self, path: str, condition: Condition, first: Sequence[State] = ()) -> Truth:
        """For which compilations a condition in a file may be true, and for which it may be false.

        `first` has definitions that are sure to come before it, from a header that the file has included.
        """
        late = self._truth(condition, first, is_early=False)
        if not (forced := self._sources.maybe_forced.get(path)):
            return late
        early = self._truth(condition, first, is_early=True)
        return Truth(late.true | (early.true & forced), late.false | (early.false & forced))

    def definitions(self, name: str) -> list[State]:
        """Every definition of the macro that a flag or a file gives."""
        return [state for state in self._of(name).definitions if state.macro is not UNKNOWN_MACRO]

    def may_skip(self, path: str, guard: str) -> BitMap:
        """The compilations in which something else may define a file's include guard, so that it defines nothing."""
        if guard and (path, guard) not in self._skipping:
            sources = self._sources
            flagged = (some for _, some in self._commands.flags(guard))
            rivals = (sources.readers[other] for other, one in sources.definitions(guard) if other != path and one.text)
            by_library = BitMap() if _PLAINLY_A_GUARD.search(guard) else self._by_libraries(guard)
            self._skipping[path, guard] = by_library.union(BitMap(), *flagged, *rivals)
        return self._skipping.get((path, guard), BitMap())

    def _truth(self, condition: Condition, first: Sequence[State], *, is_early: bool) -> Truth:
        true, false = self._commands.all, BitMap()
        for clause in condition:
            truth = self._evaluate(clause, first, is_early)[0] if first else self._of_clause(clause, is_early)
            true, false = true & truth.true, false | truth.false
            if not true:
                return Truth(true, self._commands.all)
        return Truth(true, false)

    def _of_clause(self, clause: Clause, is_early: bool) -> Truth:
        """Most clauses test only macros that have not changed since the last round, and keep their truth."""
        if not (answer := self._truths.get((clause, is_early))):
            answer = self._truths_before.get((clause, is_early))
            if not answer or any(self._of(name) != known for name, known in answer[1].items()):
                answer = self._evaluate(clause, (), is_early)
            self._truths[clause, is_early] = answer
        return answer[0]

    def _evaluate(self, clause: Clause, first: Sequence[State], is_early: bool) -> _Answer:
        everyone, consulted = self._commands.all, dict[str, _Known]()
        sure = [*first, *(State(macros.parse(text), everyone) for text in clause.known)]

        def states(name: str) -> list[State]:
            known = consulted[name] = self._of(name)
            own = [state for state in sure if state.macro and state.macro.name == name]
            unsure = everyone.difference(known.given, *(state.holds_for for state in own))
            if not is_early:
                unsure -= known.forced
            unknown = everyone if _FEATURE_TEST.fullmatch(name) else unsure & known.unknown
            rest = [State(None, unsure | known.undefined), State(UNKNOWN_MACRO, unknown)]
            return [state for state in (*own, *known.definitions, *rest) if state.holds_for]

        return truth_of(clause.test, states, everyone), consulted

    def _of(self, name: str) -> _Known:
        if known := self._known.get(name):
            return known
        if name in self._waiting or len(self._waiting) > _MAX_NESTING:
            self._borrowed.add(name)
            return self._before.get(name) or self._gather(name, lambda path, condition: BitMap())
        self._waiting.append(name)
        known = self._known[name] = self._gather(name, lambda path, condition: self.truth(path, condition).true)
        self._waiting.pop()
        return known

    def _gather(self, name: str, where_true: Callable[[str, Condition], BitMap]) -> _Known:
        commands, sources = self._commands, self._sources
        holds_for: dict[Macro | None, BitMap] = defaultdict(BitMap)
        given_by: dict[Macro | None, list[tuple[str, Condition]]] = defaultdict(list)
        given, forced, settled = BitMap(), BitMap(), BitMap()
        for text, some in commands.flags(name):
            holds_for[macros.parse(text)] |= some
            given |= some
        systems = systems_named_by(name) if commands.trusts_names else ()
        for target, language, some in commands.toolchains:
            is_defined = is_predefined(name, target, language)
            if is_defined is not None or (systems and target.system not in systems):
                settled |= some
            if is_defined:
                holds_for[UNKNOWN_MACRO] |= some
                given |= some
        for path, definition in sources.definitions(name):
            readers = sources.readers[path]
            if definition.condition and not sources.in_every_branch:
                readers = readers and readers & where_true(path, definition.condition)
            elif definition.text and path in sources.surely_forced:
                forced |= sources.surely_forced[path] - self.may_skip(path, definition.guard)
                readers = readers | sources.surely_forced[path]
            if readers:
                holds_for[macro := macros.parse(definition.text)] |= readers
                given_by[macro].append((path, definition.condition))
        undefined = holds_for.pop(None, BitMap())
        states = [_state(macro, some, given_by[macro]) for macro, some in holds_for.items()]
        return _Known(states, given, forced, undefined, self._unseen(name) - settled)

    def _unseen(self, name: str) -> BitMap:
        """The compilations in which the compiler, a library, an unknown flag or a missing header may define it."""
        commands, sources = self._commands, self._sources
        if name.startswith("_") or name in UNRESERVED:
            return commands.all
        unseen = sources.unreadable if name in commands.unflagged else sources.unreadable | commands.unknown
        return unseen if commands.all <= unseen else unseen | self._by_libraries(name)

    def _by_libraries(self, name: str) -> BitMap:
        """The compilations that read a library which may define the macro."""
        found = BitMap()
        for family, readers in self._sources.libraries.items():
            if not readers <= found and family_may_define(family, name):
                found |= readers
        return found


def _state(macro: Macro | None, holds_for: BitMap, places: list[tuple[str, Condition]]) -> State:
    conditions = {condition for _, condition in places}
    condition = conditions.pop() if len(conditions) == 1 else ()
    return State(macro, holds_for, frozenset(path for path, _ in places), condition)
