"""Dependencies and cycles that the head has and the base did not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from pyroaring import BitMap

from impact_check.analysis.gains import CHAINS, Gains
from impact_check.analysis.rebuild import new_names
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Graph, Reach
from impact_check.model.impact import Dependency
from impact_check.model.paths import Matcher
from impact_check.model.walk import walk

_LINES_FOR_A_CYCLE = 5


def _gains(base: Graph, head: Graph, files: Collection[str], renamed: dict[str, str]) -> Gains:
    roots = {path: number for number, path in enumerate(files)}
    old_roots = {path: number for path, number in roots.items() if path in base.files}
    old_roots |= {old: roots[new] for old, new in renamed.items() if new in roots}
    return Gains(base, head, old_roots, roots, renamed)


def _judged(paths: Iterable[str], base: Graph, head: Graph, changes: Sequence[Change]) -> set[str]:
    """Those of the head, less the untracked files that nothing tracked includes."""
    changed = {change.path for change in changes}
    return {path for path in paths if path in head.files and (path in base.files or path in changed)}


def find_dependencies(
    base: Graph, head: Graph, changes: Sequence[Change], source: Matcher, target: Matcher
) -> list[Dependency]:
    if base.covers(head):
        return []
    # A file that moves into the rule's scope brings no old debt with it.
    renamed = {a: b for a, b in new_names(changes).items() if source(a) >= source(b) and target(a) >= target(b)}
    ruled = dict.fromkeys(_judged(filter(source, head.files), base, head, changes), 0)
    files = sorted(ruled.keys() & head.dependents(head.rewired(base), ruled).files)
    gains = _gains(base, head, files, renamed)
    banned = set(filter(target, gains.gained))
    includers = defaultdict(list)
    for path in gains.gained if banned else ():
        for included in gains.after.includes[path]:
            includers[included].append(path)
    leading = walk(banned, includers.__getitem__)
    banned_below = cache(lambda file: sorted(banned.intersection(gains.below(file, leading))))

    found: list[Dependency] = []
    for path, included, roots in gains.gaining_edges(BitMap(range(len(files)))) if banned else ():
        if targets := [name for name in banned_below(included) if gains.gained[name].intersect(roots)]:
            first, hop = files[(gains.gained[targets[0]] & roots).min()], gains.hop(path, included)
            sources = [files[n] for n in BitMap.union(*(gains.gained[name] & roots for name in targets))]
            chain: Chain = ()
            if len(found) < CHAINS:
                chain = (*head.chain(first, path, likely=True), hop, *head.chain(included, targets[0], likely=True))
            found.append(Dependency(hop, sorted(sources, key=first.__ne__), targets, chain))
    return sorted(found, key=lambda dependency: (dependency.include.path, dependency.include.line or 0))


def find_cycles(base: Graph, head: Graph, changes: Sequence[Change]) -> list[Chain]:
    """An added include whose two ends now reach each other, and did not before."""
    if base.covers(head):
        return []
    gains = _gains(base, head, sorted(_judged(head.rewired(base), base, head, changes)), new_names(changes))
    cycle_before, cycle_after = _cycle_numbers(gains.before), _cycle_numbers(gains.after)
    cycles, named = [], Counter[int]()
    for path, target in gains.added_edges():
        ends = [cycle_before.get(gains.old_name(end), end) for end in (path, target)]
        if path != target and (cycle := cycle_after[path]) == cycle_after[target] and ends[0] != ends[1]:
            named[cycle] += 1
            if named[cycle] <= _LINES_FOR_A_CYCLE:
                out, back = head.chain(path, target, likely=True), head.chain(target, path, likely=True)
                if len(out) == 1 and back:  # Or else it is only pieced together from different search paths.
                    cycles.append((*out, *back))
    return cycles


def _cycle_numbers(reach: Reach) -> dict[str, int]:
    """Files have the same number if they reach each other."""
    import networkx

    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(reach.includes)
    graph.add_edges_from((path, target) for path, targets in reach.includes.items() for target in targets)
    cycles = networkx.strongly_connected_components(graph)
    return {path: number for number, members in enumerate(cycles) for path in members}
