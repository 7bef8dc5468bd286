"""The headers that cost the most rebuilds, and the include lines most worth cutting. Both use the likely reading."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from impact_check.analysis.savings import Savings
from impact_check.model.exploration import Cut, HotHeader
from impact_check.model.graph import Graph, Hop, Reach
from impact_check.model.paths import Matcher


def rank_headers(graph: Graph, reach: Reach, edits: Mapping[str, int]) -> list[HotHeader]:
    headers = [HotHeader(path, len(units), edits.get(path, 0)) for path, units in reach.readers.items()]
    own = (header for header in headers if graph.size(header.path) or header.edits)
    return sorted(own, key=lambda header: (-header.rebuilds, -header.units, header.path))


def find_cuts(
    graph: Graph, reach: Reach, total: int, is_excluded: Matcher, line_bytes: Callable[[Hop], int]
) -> Iterator[Cut]:
    """In the order of the headers' bytes that they free. The saving also counts the deleted line itself."""
    savings, seen = Savings(graph, reach), set[str]()
    # A line of a file that is read under several names, through links, is more than one include.
    names = ([name for name in (path, *graph.aliases(path)) if name in reach.includes] for path in graph.files)
    linked = {path for some in names if len(some) > 1 for path in some}
    for path, target in savings.largest_first():
        if not graph.size(path) or is_excluded(path) or path in linked:
            continue
        hops = [hop for hop in graph.hops(path, likely=True) if hop.target in reach.includes[path]]
        hop = next((hop for hop in hops if hop.target == target), None)
        if not hop or not _is_written_out(hop) or hop.place in seen:
            continue
        seen.add(hop.place)
        # With a compile database, one line may lead to another file for each search path.
        lines = Counter(other.target for other in hops)
        targets = [other.target for other in hops if other.line == hop.line and lines[other.target] == 1]
        if target in targets:
            losses = savings.losses(path, targets)
            units = losses[target].union(*(losses[other] for other in targets if other in losses))
            saved = savings.weigh(losses) + line_bytes(hop) * len(reach.readers[path])
            chain = (*graph.chain(graph.units[losses[target].min()], path, likely=True), hop)
            yield Cut(hop, len(units), saved, 100 * saved / total, chain)


def _is_written_out(hop: Hop) -> bool:
    """Neither forced by a flag nor computed by a macro."""
    return hop.line is not None and hop.text.endswith(('"', ">"))
