"""What macros decide in one graph: the values of computed includes and, with a build, the truth of conditions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct
from pyroaring import BitMap

from impact_check.cache import digest
from impact_check.graph import scope as scoping
from impact_check.graph.compilations import Compilations
from impact_check.graph.edges import TEXTUAL, Follow, every_target
from impact_check.graph.extras import Extra, Extras, Kind
from impact_check.graph.memory import Solved, solved
from impact_check.graph.solve import Line, Problem, Solution
from impact_check.graph.tree import Tree
from impact_check.graph.upward import Incoming
from impact_check.model.numbering import Numbering
from impact_check.resolve.resolution import NOWHERE, Resolver
from impact_check.scan.facts import Directive, include_at

# What a compilation of a build reads, and so takes macros from. A module is a compilation of its own.
EVERY_FILE = Follow((*TEXTUAL, Directive.PROBE, Directive.HEADER_UNIT), every_target, unlikely_extras=True)


class MacroValues(Struct, frozen=True):
    """An overlay on a graph that knows no macro."""

    extras: Extras = {}  # the edges of computed includes
    never: dict[Line, BitMap] = {}  # the compilations for which a line's condition is false
    unevaluated: list[tuple[str, str]] = []  # each computed include with no known value: its file and its operand
    of_build: Solution | None = None
    solved: Solved | None = None  # from which those of a graph like this one can be made
    scope: scoping.Scope | None = None

    def is_within(self, other: MacroValues) -> bool:
        """True only if the other gives every possible edge that this does."""
        if self.solved is other.solved:
            return True
        if (old := self.of_build) and (new := other.of_build):
            closing = {line: some & old.readers[line[0]] for line, some in new.never.items() if line in old.never}
            return _covers(old.never, closing) and _covers(new.always, old.always) and _covers(new.values, old.values)
        return all(_targets(some) <= _targets(other.extras.get(path, ())) for path, some in self.extras.items())


def with_a_build(
    tree: Tree,
    resolver: Resolver,
    numbering: Numbering,
    compilations: Compilations,
    extras: Extras,
    *,
    identity: str,
    like: MacroValues | None,
    slot: str | None,
) -> MacroValues:
    """The values for every compilation of a build. `identity` stands for the build, and `slot` is for the cache."""
    problem = Problem(tree, resolver, numbering, compilations.commands, extras, EVERY_FILE)
    result = solved(problem, _key(tree, identity, *numbering.units), like.solved if like else None, slot)
    computed = defaultdict(list)
    for (path, macro, line, is_likely), some in sorted(result.solution.values.items(), key=lambda item: item[0]):
        computed[path].append(Extra(Kind.COMPUTED, path, include_at(line), some, is_likely, macro))
    unevaluated = scoping.without_value(result.solution, None)
    return MacroValues(dict(computed), result.solution.never, unevaluated, result.solution, result)


def with_no_build(
    tree: Tree, numbering: Numbering, extras: Extras, *, like: MacroValues | None, is_rewired: bool, slot: str | None
) -> MacroValues:
    """The values of computed includes, in every branch. Unless the tree `is_rewired`, the scope is that of `like`."""
    index = tree.index.extended(tree.listing.namesakes(_names_in(extras)), tree.records, tree.listing.namesakes)
    holders = {path for line, paths in index.naming([""]) for path in paths if not include_at(line).names_itself}
    if not holders:
        return MacroValues()
    if like and like.scope and not is_rewired:
        scope = like.scope
    else:
        incoming = Incoming(tree, index, tree.guesser, extras, lambda include: NOWHERE)
        scope = scoping.scope_of(tree, holders, incoming, numbering.numbers)
    problem = scoping.problem_of(scope, tree, extras)
    key = _key(tree, *scope.roots, "", *sorted(scope.leading), "", *sorted(_names_in(extras)))
    result = solved(problem, key, like.solved if like else None, slot)
    if like and result is like.solved:
        return MacroValues(like.extras, {}, like.unevaluated, None, result, scope)
    computed = scoping.edges_in(result.solution, problem.numbering)
    unevaluated = scoping.without_value(result.solution, scope)
    return MacroValues(computed, {}, unevaluated, None, result, scope)


def _covers[K](larger: Mapping[K, BitMap], smaller: Mapping[K, BitMap]) -> bool:
    return all(key in larger and some <= larger[key] for key, some in smaller.items())


def _targets(extras: Iterable[Extra]) -> set[tuple[str, str]]:
    return {(extra.origin, extra.include.operand) for extra in extras}


def _names_in(extras: Extras) -> set[str]:
    return {extra.include.name for extra in set().union(*extras.values())}


def _key(tree: Tree, *parts: str) -> str:
    settings = tree.layout.identity, tree.listing.ignore_case, sorted(tree.snapshot.links.items())
    return digest(repr(settings), *parts)
