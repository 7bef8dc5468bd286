"""Works out which roots read each file, for all files in one pass."""

from array import array
from collections.abc import Iterator, Mapping
from itertools import chain, repeat

from pyroaring import BitMap

from impact_check.model.graph import Readers

_NO_ROOT = 2**32 - 1


def find_readers(includers: Mapping[str, list[str]], roots: Mapping[str, int]) -> Readers:
    """A file's readers are those of its includers. All the files of a cycle have the same."""
    readers = Readers(roots)
    included = includers.keys()
    above = {path: included & sources for path, sources in includers.items()}
    for cycle in _cycles_top_down(above):
        files = cycle + includers[cycle[0]] if len(cycle) == 1 else [*cycle, *chain(*map(includers.__getitem__, cycle))]
        numbers = BitMap(array("I", map(roots.get, files, repeat(_NO_ROOT))), optimize=False)
        numbers.discard(_NO_ROOT)
        for path in cycle:
            for source in above[path]:
                if source in readers:
                    numbers |= readers[source]
        if numbers:
            for path in cycle:
                readers[path] = numbers
    return readers


def _cycles_top_down(above: Mapping[str, set[str]]) -> Iterator[list[str]]:
    """Tarjan's strongly connected components, each after all those that it leads to.

    networkx has them too, but loading it and filling its graph would take longer than a whole check.
    """
    finished = len(above)
    low: dict[str, int] = {}
    waiting: list[str] = []
    for start in above:
        if start in low:
            continue
        if not above[start]:
            low[start] = finished
            yield [start]
            continue
        low[start] = 0
        waiting.append(start)
        path = [(start, 0, iter(above[start]))]
        while path:
            node, position, onward = path[-1]
            for other in onward:
                if other not in low:
                    low[other] = len(waiting)
                    path.append((other, len(waiting), iter(above[other])))
                    waiting.append(other)
                    break
                if low[other] < low[node]:
                    low[node] = low[other]
            else:
                path.pop()
                if low[node] == position:
                    cycle = waiting[position:]
                    del waiting[position:]
                    for member in cycle:
                        low[member] = finished
                    yield cycle
                else:
                    parent = path[-1][0]
                    low[parent] = min(low[parent], low[node])
