"""A drawing becomes a recording: nodes give way to their paths, and chains survive the nodes that have none."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from impact_check.builds.doxygen.drawing import Drawing, Edge, Node
from impact_check.model.recording import Recording
from impact_check.model.walk import Node as Key
from impact_check.model.walk import walk


def record(drawing: Drawing, places: Mapping[Node, list[str]]) -> Recording:
    placed = {node for node, paths in places.items() if paths}
    onward = defaultdict(list)
    for reader, read in drawing.includes | drawing.reaches:
        onward[reader].append(read)
    bridges = {(reader, far) for reader in placed for far in beyond(onward[reader], onward, placed)}

    def by_path(edges: Iterable[Edge]) -> dict[str, list[str]]:
        targets: dict[str, set[str]] = defaultdict(set)
        for reader, read in edges:
            for path in places[reader]:
                targets[path].update(places[read])
        return {path: others for path in sorted(targets) if (others := sorted(targets[path] - {path}))}

    files = frozenset(path for paths in places.values() for path in paths)
    return Recording(files, by_path(drawing.includes), by_path(drawing.reaches | bridges))


def beyond(starts: Iterable[Key], onward: Mapping[Key, list[Key]], known: Container[Key]) -> list[Key]:
    """The known nodes that the unknown ones among the starts lead to, through unknown ones alone."""
    unknown = [start for start in starts if start not in known]
    return [node for node in walk(unknown, lambda node: () if node in known else onward.get(node, ())) if node in known]
