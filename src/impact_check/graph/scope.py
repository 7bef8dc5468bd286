"""Gives computed includes their values where there is no build to ask.

Each is evaluated for the units that read it, with the definitions in the files that they may read. In a tree like Linux
that would mean searching every header, so each of the two steps has a bound.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec import Struct
from pyroaring import BitMap

from impact_check.graph.edges import TEXTUAL, Follow
from impact_check.graph.extras import Extra, Extras, Kind
from impact_check.graph.solve import Problem, Solution
from impact_check.graph.tree import Tree
from impact_check.graph.upward import Incoming
from impact_check.model.graph import Edge
from impact_check.model.numbering import Numbering
from impact_check.preprocess.context import Commands
from impact_check.resolve.resolution import Choice
from impact_check.scan.facts import Directive, include_at

MAX_ABOVE = 4_000  # With more files above an include, it is evaluated for its direct includers instead of its units.
MAX_FILES = 20_000  # In a larger tree, definitions are taken from the likely reading instead of the possible one.


class Scope(Struct, frozen=True):
    roots: list[str]  # the files to evaluate for
    unread: frozenset[str]  # those of them that hold a computed include, and that no unit reads
    leading: frozenset[str]  # those on the way from them to a computed include; empty if every candidate is followed


def scope_of(tree: Tree, holders: set[str], incoming: Incoming, units: Collection[str]) -> Scope:
    """The scope for the files that hold computed includes. `incoming` has no computed edge."""
    roots, unread, leading = set[str](), set[str](), set(holders)
    for holder in holders:
        above = incoming.above([holder], MAX_ABOVE)
        if len(above) > MAX_ABOVE:
            roots.update(filter(units.__contains__, [holder]), incoming.includers(holder))
        elif reading := set(filter(units.__contains__, above)):
            roots |= reading
            leading |= above - incoming.groups.keys()
        else:
            unread.add(holder)  # It is evaluated by itself, for the rules that judge any file.
    is_large = len(tree.index.records) > MAX_FILES
    return Scope(sorted(roots | unread), frozenset(unread), frozenset(leading | roots if is_large else ()))


def problem_of(scope: Scope, tree: Tree, extras: Extras) -> Problem:
    """The problem of following the scope's roots in two layers: the first possible, and the second likely."""
    numbering = Numbering(scope.roots, {root: number for number, root in enumerate(scope.roots)}, 2)
    possible = numbering.layer(0)

    def targets(choice: Choice) -> Iterable[Edge]:
        for target in choice.targets:
            if target == choice.likely:
                yield Edge(target, None)
            elif not scope.leading or target in scope.leading:
                yield Edge(target, possible)

    follow = Follow((*TEXTUAL, Directive.HEADER_UNIT), targets, unlikely_extras=possible)
    own = {root: extras[root] for root in extras.keys() & scope.roots}
    return Problem(tree, tree.guesser, numbering, Commands(numbering.all), own, follow, evaluates_conditions=False)


def edges_in(solution: Solution, numbering: Numbering) -> Extras:
    """The solution's values as edges that hold for all compilations.

    A value that all the readers of its file share is an edge from that file, and any other an edge from each root.
    """
    extras = defaultdict(list)
    for (path, macro, line, is_likely), some in sorted(solution.values.items(), key=lambda item: item[0]):
        likely, unlikely = (
            Extra(Kind.COMPUTED, path, include_at(line), None, one, macro) for one in (is_likely, False)
        )
        if some == solution.readers[path]:
            extras[path].append(likely)
            continue
        for number in numbering.units_of(some):
            extras[numbering.units[number]].append(likely if number + len(numbering.units) in some else unlikely)
    return dict(extras)


def without_value(solution: Solution, scope: Scope | None) -> list[tuple[str, str]]:
    """Each computed include that some unit gives no value: its file and its operand. A build has no scope."""
    units = BitMap(number for number, root in enumerate(scope.roots) if root not in scope.unread) if scope else None
    valued, found = {(path, macro) for path, macro, _, is_likely in solution.values if is_likely}, set()
    for (path, line), some in solution.lacking.items():
        include = include_at(line)
        # A conditional include is usually skipped by the units that give its macro no value.
        is_skipped = include.condition and (scope is None or (path, include.operand) in valued)
        if (some if units is None else some & units) and not is_skipped:
            found.add((path, include.operand))
    return sorted(found)
