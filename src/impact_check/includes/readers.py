"""Works out which roots read each file, for all files in one pass."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from impact_check.model.graph import Readers


def find_readers(includers: Mapping[str, list[str]], roots: Mapping[str, int]) -> Readers:
    return _filled(Readers(roots), includers, includers.keys())


def update_readers(old: Readers, includers: Mapping[str, list[str]], stale: Collection[str]) -> Readers:
    """For a graph that differs from the old one only in who includes the stale files. What those include is stale."""
    readers = Readers(old.roots)
    readers.update(old)
    for path in stale:
        readers.pop(path, None)
    return _filled(readers, includers, includers.keys() & stale)


def _filled(readers: Readers, includers: Mapping[str, list[str]], paths: Iterable[str]) -> Readers:
    """A file's readers are those of its includers. All the files of a cycle have the same."""
    included = includers.keys()
    above = {path: included & includers[path] for path in paths}
    for cycle in _cycles_top_down(above):
        if len(cycle) == 1:
            numbers = readers.of_any(cycle + includers[cycle[0]], above[cycle[0]])
        else:
            numbers = readers.of_any(
                chain(cycle, *map(includers.__getitem__, cycle)), chain(*map(above.__getitem__, cycle))
            )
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
                    if other not in above:
                        continue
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
