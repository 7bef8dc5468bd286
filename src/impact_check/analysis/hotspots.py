"""The headers that cost the most rebuilds, and the include lines most worth cutting. Both use the priced reading."""

from collections import Counter
from collections.abc import Iterator, Mapping
from operator import mul

from pyroaring import BitMap

from impact_check.analysis.cost import MICROSECONDS, Costs, alternatives
from impact_check.analysis.rebuild import all_units
from impact_check.analysis.savings import Savings
from impact_check.model.exploration import Cut, HotHeader
from impact_check.model.graph import Graph, Hop, Reach, Reading
from impact_check.model.paths import Matcher


def dearest_reach(graph: Graph) -> Reach:
    """What every unit parses: on the dearest platform, or in the build."""
    costs, reach = Costs(graph, all_units(graph)), graph.reach(all_units(graph), Reading.PRICED)
    return reach.within(max((among for _, among in alternatives(graph)), key=costs.of))


def rank_headers(graph: Graph, reach: Reach, edits: Mapping[str, int]) -> list[HotHeader]:
    """The repository's headers, by the units that read each times its edits."""
    own = filter(graph.files.is_tracked, reach.readers)
    headers = [HotHeader(path, len(reach.units[path]), edits.get(path, 0)) for path in own]
    return sorted(headers, key=lambda header: (-header.rebuilds, -header.units, header.path))


def find_cuts(graph: Graph, reach: Reach, total: int, is_excluded: Matcher) -> Iterator[Cut]:
    """The include lines whose removal saves most, in that order. `total` is the build's cost in microseconds."""
    files, seen = graph.files, set[str]()
    # A line of a file that is read under several names, through links, is more than one include.
    names = ([name for name in (path, *links) if reach.readers[name]] for path, links in files.links().items())
    linked = {path for some in names if len(some) > 1 for path in some}
    savings = Savings(graph, reach)
    for path, target in savings.largest_first(lambda path: files.is_tracked(path) and not is_excluded(path)):
        flows = reach.flows(path)
        hops = [hop for hop in graph.hops(path, Reading.PRICED) if hop.target in flows]
        hop = next((hop for hop in hops if hop.target == target), None)
        if not hop or not _is_written_out(hop) or hop.place in seen or path in linked:
            continue
        seen.add(hop.place)
        # With a compile database, one line may lead to another file for each search path.
        lines = Counter(other.target for other in hops)
        targets = [other.target for other in hops if other.line == hop.line and lines[other.target] == 1]
        if target in targets and target in (losses := savings.losses(path, targets)):
            freed = losses[target].union(BitMap(), *(losses[other] for other in targets if other in losses))
            saved, example = savings.weigh(losses), losses[target].min()
            size = sum(map(mul, files.sizes(losses), map(len, losses.values()))) + _line_bytes(graph, hop) * len(
                reach.readers[path]
            )
            chain = (*graph.chain(graph.numbering.unit_of(example), path, Reading.PRICED, example), hop)
            yield Cut(hop, len(graph.numbering.units_of(freed)), saved / MICROSECONDS, size, 100 * saved / total, chain)


def _line_bytes(graph: Graph, hop: Hop) -> int:
    line = hop.line or 0
    return sum(map(len, graph.files.contents(hop.path).splitlines(keepends=True)[line - 1 : line]))


def _is_written_out(hop: Hop) -> bool:
    """Neither forced by a flag nor computed by a macro."""
    return hop.line is not None and hop.text.endswith(('"', ">"))
