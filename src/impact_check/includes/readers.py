"""Works out which roots read each file, for all files in one pass."""

from collections.abc import Iterable, Iterator, Mapping

from pyroaring import BitMap

from impact_check.model.graph import Readers


def find_readers(includers: Mapping[str, Iterable[str]], roots: Mapping[str, int]) -> Readers:
    """A file's readers are those of its includers. All the files of a cycle have the same."""
    readers = Readers(roots)
    included, rooted, number = includers.keys(), roots.keys(), roots.__getitem__
    above = {path: included & sources for path, sources in includers.items()}
    for cycle in _cycles_top_down(above):
        numbers = BitMap()
        for path in cycle:
            numbers.update(map(number, rooted & includers[path]))
            if path in roots:
                numbers.add(roots[path])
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
