"""Dependencies and cycles that the head has and the base did not."""

from collections.abc import Collection, Sequence

from pyroaring import BitMap

from impact_check.analysis.gains import Gains
from impact_check.analysis.rebuild import new_names
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Graph, Reach
from impact_check.model.impact import Dependency
from impact_check.model.paths import Matcher


def _gains(base: Graph, head: Graph, files: Collection[str], changes: Sequence[Change]) -> Gains:
    renamed = new_names(changes)
    old_name = {new: old for old, new in renamed.items()}
    roots = {path: number for number, path in enumerate(files)}
    old_roots = {old: n for path, n in roots.items() if (old := old_name.get(path, path)) in base.files}
    return Gains(base, head, old_roots, roots, renamed)


def find_dependencies(
    base: Graph, head: Graph, changes: Sequence[Change], source: Matcher, target: Matcher
) -> list[Dependency]:
    if base.covers(head):
        return []
    sources = sorted(filter(source, head.files))
    paths = [change.path for change in changes]
    numbers = {path: number for number, path in enumerate(sources)}
    readers = [head.dependents(paths, numbers).reading, base.dependents(paths, numbers).reading]
    files = [sources[n] for n in BitMap.union(BitMap(), *(side[path] for side in readers for path in paths))]
    gains = _gains(base, head, files, changes)
    banned, everyone, found = set(filter(target, gains.gained)), BitMap(range(len(files))), []
    for path, included in gains.added_edges() if banned else ():
        brought = gains.brought(path, included, everyone)
        if targets := sorted(banned & brought.keys()):
            first = files[brought[targets[0]].min()]
            others = [files[n] for n in BitMap.union(*(brought[name] for name in targets)) if files[n] != first]
            hop = gains.hop(path, included)
            chain = (
                *head.chain(first, path, likely=True),
                hop,
                *head.chain(included, targets[0], likely=True),
            )
            found.append(Dependency(hop, [first, *others], targets, chain))
    return sorted(found, key=lambda dependency: (dependency.include.path, dependency.include.line or 0))


def find_cycles(base: Graph, head: Graph, changes: Sequence[Change]) -> list[Chain]:
    """An added include whose two ends now reach each other, and did not before."""
    if base.covers(head):
        return []
    gains = _gains(base, head, [change.path for change in changes if change.path in head.files], changes)
    cycle_before, cycle_after = _cycle_numbers(gains.before), _cycle_numbers(gains.after)
    cycles = []
    for path, target in sorted(gains.added_edges()):
        ends = [cycle_before.get(gains.old_name.get(end, end), end) for end in (path, target)]
        if path != target and cycle_after[path] == cycle_after[target] and ends[0] != ends[1]:
            cycles.append((gains.hop(path, target), *head.chain(target, path, likely=True)))
    return cycles


def _cycle_numbers(reach: Reach) -> dict[str, int]:
    """Files have the same number if they reach each other."""
    import networkx

    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(reach.includes)
    graph.add_edges_from((path, target) for path, targets in reach.includes.items() for target in targets)
    cycles = networkx.strongly_connected_components(graph)
    return {path: number for number, members in enumerate(cycles) for path in members}
