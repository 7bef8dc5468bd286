"""Why a rebuild is wide: the includes of the changed file that bring the most units, and one chain."""

from collections.abc import Collection

from pyroaring import BitMap

from impact_check.analysis.rebuild import Rebuilt, Side
from impact_check.model.change import Change
from impact_check.model.graph import Reach, Readers
from impact_check.model.impact import Carrier, Spread

_CARRIERS = 3


def trace_spread(rebuilt: Rebuilt, likely: Reach, change: Change, units: BitMap) -> Spread:
    """The likely reading tells the truer story, so it is used wherever it has one."""
    for side, walk in rebuilt.walks:
        for path in reversed(change.paths):
            if not walk.reading[path].intersect(units):
                continue
            if side is rebuilt.walks[0][0] and likely.readers[path].intersect(units):
                includers = [
                    file for file in likely.readers.keys() & walk.includers[path] if path in likely.includes[file]
                ]
                return _spread(side, likely.readers, includers, path, units, rebuilt.certain, likely=True)
            return _spread(side, walk.readers, walk.includers[path], path, units, rebuilt.certain, likely=False)
    return Spread((), [])


def _spread(
    side: Side, readers: Readers, includers: Collection[str], path: str, units: BitMap, certain: BitMap, *, likely: bool
) -> Spread:
    left = examples = readers[path] & units
    headers = sorted((readers.keys() & includers) - {path})  # A file that nothing includes brings only itself.
    carriers: list[Carrier] = []
    while headers and len(carriers) < _CARRIERS:
        headers.remove(best := max(headers, key=lambda header: readers[header].intersection_cardinality(left)))
        if len(brought := readers[best] & left) < 2:
            break
        if hop := next((hop for hop in side.graph.hops(best, likely=likely) if hop.target == path), None):
            examples = examples if carriers else brought
            carriers.append(Carrier(hop, len(brought)))
            left = left - brought
    example = (examples & certain or examples).min()
    unit = next(name for name, number in side.numbers.items() if number == example)
    return Spread(side.graph.chain(unit, path, likely=likely), carriers)
