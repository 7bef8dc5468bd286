"""A drawing becomes a recording: nodes give way to their paths, and chains survive the nodes that have none."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping

from impact_check.builds.doxygen.drawing import Drawing, Edge, Node
from impact_check.model.recording import Recording
from impact_check.model.walk import walk


def record(drawing: Drawing, places: Mapping[Node, list[str]]) -> Recording:
    def by_path(edges: Iterable[Edge]) -> dict[str, list[str]]:
        targets: dict[str, set[str]] = defaultdict(set)
        for reader, read in edges:
            for path in places[reader]:
                targets[path].update(places[read])
        return {path: others for path in sorted(targets) if (others := sorted(targets[path] - {path}))}

    placed = {node for node, paths in places.items() if paths}
    indirect = drawing.reaches.union(bridges(drawing.includes | drawing.reaches, placed))
    files = frozenset(path for paths in places.values() for path in paths)
    return Recording(files, by_path(drawing.includes), by_path(indirect))


def bridges[Key: Hashable](edges: Collection[tuple[Key, Key]], known: Collection[Key]) -> Iterator[tuple[Key, Key]]:
    """The pairs of known nodes that a chain of unknown ones joins."""
    # Most unknown nodes lead to no known one, as in a library outside the repository. Drop them once and for all.
    backward = neighbours((end, start) for start, end in edges if start not in known)
    useful = walk(known, backward.__getitem__)
    onward = neighbours((start, end) for start, end in edges if end in useful)
    for start in known:
        unknown = [node for node in onward[start] if node not in known]
        found = walk(unknown, lambda node: () if node in known else onward[node])
        yield from ((start, end) for end in found if end in known)


def neighbours[Key: Hashable](edges: Iterable[tuple[Key, Key]]) -> defaultdict[Key, list[Key]]:
    ends = defaultdict(list)
    for start, end in edges:
        ends[start].append(end)
    return ends
