"""Include cycles that the head has and the base did not."""

from collections import Counter
from collections.abc import Collection

lazy import networkx

from impact_check.analysis.dependencies import written_gains
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Reach, Reading, Sides

_LINES_FOR_A_CYCLE = 5
_TRIES = 20  # compilations in which to look for the way back


def find_cycles(sides: Sides, held: Collection[Change]) -> list[Chain]:
    """A chain for each added include whose two ends now reach each other, and did not before."""
    if not sides.rewired_anywhere:
        return []
    gains = written_gains(sides, held, sides.rewired_anywhere)
    graph, includers = gains.new.graph, gains.new.reach.includers
    if not (closing := [edge for edge in gains.added_edges() if edge[0] != edge[1] and edge[0] in includers]):
        return []
    cycle_before, cycle_after = _cycle_numbers(gains.old.reach), _cycle_numbers(gains.new.reach)
    cycles, named = [], Counter[int]()
    for path, target, flow in closing:
        ends = [cycle_before.get(gains.old_name(end), end) for end in (path, target)]
        if (cycle := cycle_after[path]) == cycle_after[target] and ends[0] != ends[1]:
            named[cycle] += 1
            # With no way back for any one compilation, it is only pieced together from different search paths.
            ways_back = (graph.chain(target, path, Reading.EVERY_BRANCH, number) for number in flow[:_TRIES])
            if named[cycle] <= _LINES_FOR_A_CYCLE and (back := next(filter(None, ways_back), None)):
                cycles.append((gains.hop(path, target), *back))
    return cycles


def _cycle_numbers(reach: Reach) -> dict[str, int]:
    """A number for each file. Files have the same one if they reach each other."""
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(reach.files)
    graph.add_edges_from((path, target) for target, paths in reach.includers.items() for path in paths)
    cycles = networkx.strongly_connected_components(graph)
    return {path: number for number, members in enumerate(cycles) for path in members}
