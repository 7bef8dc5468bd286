"""Follows includes and evaluates macros in turn, until neither finds anything new.

It starts with no file read and so with nothing defined. Each round can only open more branches.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, structs
from pyroaring import BitMap

from impact_check.graph import readers as reading
from impact_check.graph.definitions import Definitions, Settings, library_readers
from impact_check.graph.edges import TEXTUAL, Edges, Follow, Gate, every_target, is_junction
from impact_check.graph.extras import Extra, Extras, Kind
from impact_check.graph.tree import Tree
from impact_check.model.graph import Edge, Readers
from impact_check.model.numbering import Numbering
from impact_check.model.paths import is_external, is_internal
from impact_check.preprocess import macros
from impact_check.preprocess.computed import Expander, Value
from impact_check.preprocess.conditions import Truth
from impact_check.preprocess.context import Commands, MacroContext, Sources
from impact_check.preprocess.states import State
from impact_check.resolve.resolution import MISSING, SURE, UNREADABLE, Choice, Resolver, library_name
from impact_check.scan import facts
from impact_check.scan.facts import Include

type Line = tuple[str, str]  # a file, and a line of its record


class Problem(Struct, frozen=True):
    tree: Tree
    resolver: Resolver
    numbering: Numbering
    commands: Commands
    extras: Extras
    follow: Follow
    evaluates_conditions: bool = True


class Solution(Struct, frozen=True):
    """What macros decide for some compilations. Those of different compilations can be merged table by table."""

    readers: dict[str, BitMap] = {}  # of each file, units too
    # Of each conditional line in a file that is read. Only the file's readers are in these, so that a solution which
    # was merged from parts equals one that was made at once.
    never: dict[Line, BitMap] = {}  # the compilations for which the condition is false
    always: dict[Line, BitMap] = {}  # and for which it is true
    values: dict[tuple[str, str, str, bool], BitMap] = {}  # a computed include, the line it becomes, and if likely
    lacking: dict[Line, BitMap] = {}  # the compilations that give a computed include no value


class Grounds(Struct, frozen=True):
    """What a solution rests on, beside the files that are read."""

    macros: set[str]  # those that were looked up
    definers: set[str]  # at least the files that define any of those, among those that are read
    sought: set[str]  # the names that computed includes came to, whether or not a file bears them


class _Meaning(NamedTuple):
    """The include that a computed one becomes for some compilations."""

    line: str
    is_likely: bool
    holds_for: BitMap
    itself: frozenset[str]  # the files that it names and that also give the macro its value


def solve(problem: Problem, among: BitMap) -> tuple[Solution, Grounds]:
    """The solution for some compilations, and what it rests on."""
    return _Solver(problem, among).run()


class _Solver:
    def __init__(self, problem: Problem, among: BitMap) -> None:
        self._problem, self._among = problem, among
        self._commands = structs.replace(problem.commands, all=among)
        self._readers = reading.no_readers(problem.numbering, among)
        self._definitions = Definitions(problem.tree)
        self._settings = Settings(problem.tree, problem.resolver)
        self._expander = Expander()
        self._truths: dict[tuple[str, Include], Truth] = {}
        self._computed: dict[str, list[Extra]] = {}
        self._meanings: dict[tuple[str, Include], tuple[list[Value], list[_Meaning]]] = {}
        self._lacking: dict[Line, BitMap] = {}
        self._examined: set[str] = set()
        self._computed_lines: list[tuple[str, Include]] = []
        self._consulted: set[str] = set()
        self._sought: set[str] = set()
        self._sources = Sources(self._readers, self._definitions, in_every_branch=not problem.evaluates_conditions)
        if problem.evaluates_conditions:
            self._sources = self._with_forced(self._sources)
        self._context = MacroContext(self._commands, self._sources)
        gate = self._gate if problem.evaluates_conditions else None
        self._edges = Edges(problem.tree, problem.resolver, problem.follow, self._extras, gate)

    def run(self) -> tuple[Solution, Grounds]:
        numbering, readers = self._problem.numbering, self._readers
        units = numbering.units_of(self._among)
        roots = [unit for unit, number in numbering.numbers.items() if number in units]
        changed = reading.start(readers, self._edges, numbering, self._among)
        while True:
            reading.propagate(readers, changed, reading.discover(changed, self._edges, self._among))
            changed = self._next_round([*roots, *readers])
            if not changed and self._context.is_final():
                break
            for path in changed:
                self._edges.forget(path)
        read = {node: readers[node] for node in (*roots, *readers) if not is_junction(node)}
        truths = {(path, include.line): truth for (path, include), truth in self._truths.items() if path in read}
        solution = Solution(
            read,
            {line: read[line[0]] - truth.true for line, truth in truths.items()},
            {line: read[line[0]] - truth.false for line, truth in truths.items()},
            {
                (path, extra.macro, extra.include.line, extra.is_likely): extra.holds_for or BitMap()
                for path, extras in self._computed.items()
                for extra in extras
            },
            self._lacking,
        )
        consulted = self._consulted.union(self._context.consulted, self._settings.consulted)
        definers = {path for name in consulted for path in self._definitions.definers(name) if path in solution.readers}
        return solution, Grounds(consulted, definers, self._sought)

    def _gate(self, path: str, include: Include) -> BitMap | None:
        if not (truth := self._truths.get((path, include))):
            truth = self._truths[path, include] = self._truth(path, include)
        return None if truth.true == self._among else truth.true

    def _truth(self, path: str, include: Include) -> Truth:
        first = []
        for earlier, holds_for, header, definition in self._settings.before(path, include):
            some = self._among if holds_for is None else self._among & holds_for
            if earlier.condition:
                some = some - self._context.truth(path, earlier.condition).false
            first.append(State(macros.parse(definition.text), some - self._context.may_skip(header, definition.guard)))
        return self._context.truth(path, include.condition, first)

    def _extras(self, path: str) -> Sequence[Extra]:
        given = self._problem.extras.get(path, ())
        return [*given, *self._computed[path]] if path in self._computed else given

    def _next_round(self, nodes: list[str]) -> set[str]:
        """Evaluates everything again with what is now read, and returns the files whose edges have changed."""
        new = [node for node in nodes if node not in self._examined]
        self._examined.update(new)
        self._computed_lines += _computed_lines(self._problem.tree, new)
        if not self._truths and not self._computed_lines:
            return set()
        self._definitions.add(nodes)
        self._consulted.update(self._context.consulted)
        sources = structs.replace(
            self._sources, libraries=library_readers(self._readers), unreadable=self._readers[UNREADABLE]
        )
        self._context, changed = MacroContext(self._commands, sources, self._context), set()
        for (path, include), old in self._truths.items():
            new_truth = self._truths[path, include] = self._truth(path, include)
            if new_truth.true != old.true:
                changed.add(path)
        computed: dict[str, list[Extra]] = defaultdict(list)
        for path, include in self._computed_lines:
            computed[path] += self._expanded(path, include)
        for path, extras in computed.items():
            if list(map(structs.astuple, extras)) != list(map(structs.astuple, self._computed.get(path, ()))):
                self._computed[path] = extras
                changed.add(path)
        return changed

    def _expanded(self, path: str, include: Include) -> list[Extra]:
        """The edges that a computed include stands for."""
        readers = self._readers[path]
        if include.condition and self._problem.evaluates_conditions:
            readers = readers & self._truth(path, include).true
        values = self._expander.values_of(include.operand, self._context, readers) if readers else []
        self._lacking[path, include.line] = readers.difference(BitMap(), *(v.holds_for for v in values if v.is_likely))
        if self._meanings.get((path, include), (None, []))[0] is not values:
            self._meanings[path, include] = values, list(self._meanings_of(path, include, values))
        holds_for: dict[tuple[str, bool], BitMap] = defaultdict(BitMap)
        for line, is_likely, some, itself in self._meanings[path, include][1]:
            # A header that names itself, as Linux's trace headers do, has been read already.
            holds_for[line, is_likely] |= some.difference(*map(self._readers.__getitem__, itself)) if itself else some
        return [
            Extra(Kind.COMPUTED, path, facts.include_at(line), some, is_likely, include.operand)
            for (line, is_likely), some in sorted(holds_for.items(), key=lambda item: item[0])
            if some
        ]

    def _meanings_of(self, path: str, include: Include, values: list[Value]) -> Iterator[_Meaning]:
        found = [self._finding_a_file(path, include, value) for value in values]
        served = BitMap.union(BitMap(), *(some for some, _ in found))
        for value, (some, files) in zip(values, found, strict=True):
            condition = include.condition if self._problem.evaluates_conditions else include.condition + value.condition
            written = facts.include_of(value.header, include.directive, condition)
            self._sought.add(written.name)
            # Unrelated definitions can be pieced together into a name that no one meant.
            if value.is_likely and (value.is_literal or library_name(written.spelling)):
                some = value.holds_for
            elif value.is_likely and not written.is_quoted:
                some = some | (value.holds_for - served)
            if some:
                yield _Meaning(written.line, value.is_likely, some, value.definers.intersection(files))

    def _finding_a_file(self, path: str, include: Include, value: Value) -> tuple[BitMap, set[str]]:
        """The compilations for which a value names a file of the tree, and those files."""
        finding, files = BitMap(), set[str]()
        for choice in self._problem.resolver.resolve(path, facts.include_of(value.header, include.directive)).choices:
            if choice.doubt != MISSING and (own := list(filter(self._problem.tree.__contains__, choice.targets))):
                finding |= value.holds_for if choice.holds_for is None else value.holds_for & choice.holds_for
                files.update(own)
        return finding, files

    def _with_forced(self, sources: Sources) -> Sources:
        """The sources, with the files that forced includes read before the unit: for sure, and maybe."""
        maybe = self._forced_readers(Follow(TEXTUAL, every_target, unlikely_extras=True), None)
        if not maybe or _computed_lines(self._problem.tree, maybe):
            return sources
        sure = self._forced_readers(Follow(TEXTUAL, _sure_target), lambda path, include: BitMap())
        self._definitions.add(sure)
        return structs.replace(sources, surely_forced=sure, maybe_forced=maybe)

    def _forced_readers(self, follow: Follow, gate: Gate | None) -> Readers:
        problem, readers = self._problem, Readers(lambda path: BitMap())
        edges = Edges(problem.tree, problem.resolver, follow, lambda path: (), gate)
        for extra in {extra for extras in problem.extras.values() for extra in extras if extra.kind is Kind.FORCED}:
            for edge in edges.through_junctions(edges.of_extra("", extra)):
                readers[edge.target] |= self._among if edge.holds_for is None else self._among & edge.holds_for
        reading.propagate(readers, list(readers), reading.discover(list(readers), edges, self._among))
        return readers


def _sure_target(choice: Choice) -> list[Edge]:
    return [Edge(choice.targets[0], choice.holds_for)] if choice.doubt == SURE else []


def _computed_lines(tree: Tree, nodes: Iterable[str]) -> list[tuple[str, Include]]:
    records = tree.records(node for node in nodes if not (is_internal(node) or is_external(node)))
    return [
        (path, facts.include_at(line))
        for path in sorted(filter(lambda path: facts.has_computed(records[path]), records))
        for line in dict.fromkeys(facts.lines_in(records[path]))
        if not facts.name_in(line) and not facts.include_at(line).names_itself
    ]
