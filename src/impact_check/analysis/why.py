"""Why units read a header. The count is the rebuild's; chains and ranks follow likely includes where they can."""

from collections.abc import Mapping
from itertools import islice, pairwise

from pyroaring import BitMap

from impact_check.analysis.examples import example_of
from impact_check.analysis.routes import step
from impact_check.analysis.spread import brought_by
from impact_check.model.exploration import Includer, Step, Why
from impact_check.model.graph import Graph, Reading
from impact_check.model.walk import trail, walk

_SPARE_CHAINS = 10  # Of chains that are equally short, one that no #if can switch off comes first.


def why_read(graph: Graph, header: str, top: int) -> Why:
    """The direct includers by the units that each brings, likely ones first, and one chain as an example."""
    found = graph.dependents([header])
    units, includers = found.units(header), sorted(found.includers(header) - {header})
    reach = graph.reach(units, Reading.LIKELY)
    alone = [path for path in includers if path not in reach.readers and header in reach.flows(path)]
    likely = dict(sorted((brought_by(reach, found, header) | {path: reach.units[path] for path in alone}).items()))
    ranked = _ranked(likely)
    if len(ranked) < min(top, len(includers)):
        ranked += [row for row in _ranked({path: found.units(path) for path in includers}) if row[0] not in likely]
    rows = [Includer(step(graph, path, header), len(some), len(only)) for path, some, only in ranked[:top]]
    names = graph.numbering.units
    example = next((names[example_of(only or some, names.__getitem__)] for _, some, only in ranked if some), None)
    return Why(
        header=header,
        units=len(units),
        units_total=len(graph.numbering.numbers),
        likely=len(reach.units[header]),
        ambiguous=len(units - found.settled) if found.ambiguous else 0,
        includers=rows,
        includers_total=len(includers),
        chains=_chains(graph, example, header, 1) if example else [],
    )


def why_read_by(graph: Graph, unit: str, header: str, top: int) -> Why:
    """The chains from one unit, or from any other file, to the header."""
    chains = _chains(graph, unit, header, top)
    return Why(header=header, unit=unit, units=int(bool(chains) or unit == header), chains=chains)


def _chains(graph: Graph, start: str, header: str, limit: int) -> list[list[Step]]:
    """The shortest likely chain through each direct includer; failing that, the shortest possible one."""
    if start == header:
        return []
    own = graph.numbering.compilations_of_file(start) or graph.numbering.all

    def includes(path: str) -> list[str]:
        edges = graph.edges(path, Reading.LIKELY)
        return [edge.target for edge in edges if edge.holds_for is None or edge.holds_for.intersect(own)]

    parents = walk([start], lambda path: () if path == header else includes(path))
    includers = (path for path in parents if path != header and header in includes(path))
    routes = [list(pairwise([*trail(parents, path), header])) for path in islice(includers, limit + _SPARE_CHAINS)]
    if not routes and (hops := graph.chain(start, header, Reading.POSSIBLE)):
        routes = [[(hop.path, hop.target) for hop in hops]]
    chains = [[step(graph, *edge) for edge in route] for route in routes]
    return sorted(chains, key=lambda chain: (len(chain), any(hop.include.conditional for hop in chain)))[:limit]


def _ranked(brought: Mapping[str, BitMap]) -> list[tuple[str, BitMap, BitMap]]:
    """Each includer with its units, and those of them that no other has."""
    once, twice = BitMap(), BitMap()
    for some in brought.values():
        twice |= once & some
        once |= some
    return sorted(((path, some, some - twice) for path, some in brought.items()), key=lambda row: -len(row[1]))
