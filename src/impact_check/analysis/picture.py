"""The graph around a file, folded by folder until it is small enough to look at."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import accumulate

from impact_check.model.exploration import Arrow, Node, Picture
from impact_check.model.graph import Graph, Reading
from impact_check.model.paths import is_external
from impact_check.model.walk import walk

type _Edges = Mapping[tuple[str, str], bool]  # includer and target: whether the include is likely
_ROOT, _EXTERNAL = "./", "<external headers>"  # the outermost groups


def draw_includes(graph: Graph, focus: str, depth: int | None, limit: int) -> Picture:
    """Likely includes are followed. One that has no likely target ends at each of its candidates."""
    own = graph.numbering.compilations_of_file(focus) or graph.numbering.all

    def includes(path: str) -> list[str]:
        edges = graph.edges(path, Reading.LIKELY)
        return [edge.target for edge in edges if edge.holds_for is None or edge.holds_for.intersect(own)]

    edges: dict[tuple[str, str], bool] = {}
    for path in _nearer_than(depth, focus, includes):
        edges |= {(path, target): False for _, candidates in graph.doubts(path).undecided for target in candidates}
        edges |= {(path, target): True for target in includes(path)}
    return _folded(graph, focus, edges, limit)


def draw_dependents(graph: Graph, focus: str, depth: int | None, limit: int) -> Picture:
    """Every possible includer, so that the units in the picture are those that an edit would rebuild."""
    includers = cache(graph.dependents([focus]).includers)
    likely = cache(lambda path: {edge.target for edge in graph.edges(path, Reading.LIKELY)})
    targets = _nearer_than(depth, focus, lambda path: sorted(includers(path)))
    edges = {(path, target): target in likely(path) for target in targets for path in sorted(includers(target))}
    return _folded(graph, focus, edges, limit)


def _nearer_than(depth: int | None, focus: str, onward: Callable[[str], Iterable[str]]) -> list[str]:
    distances = {focus: 0}

    def within_depth(path: str) -> Iterable[str]:
        if depth is not None and distances[path] + 1 >= depth:
            return ()
        following = list(onward(path))
        for other in following:
            distances.setdefault(other, distances[path] + 1)
        return following

    return list(walk([focus], within_depth))


def _folded(graph: Graph, focus: str, edges: _Edges, limit: int) -> Picture:
    files = [path for path in dict.fromkeys(path for edge in edges for path in edge) if path != focus]
    neighbours = [path for path in files if (focus, path) in edges or (path, focus) in edges]
    groups = {focus: [focus]} | dict(sorted(_groups(files, neighbours, limit - 1).items()))
    position = {path: number for number, members in enumerate(groups.values()) for path in members}

    def node(name: str, members: list[str]) -> Node:
        if len(members) > 1:
            return Node(name, "external" if name == _EXTERNAL else "folder", len(members))
        path = members[0]
        if path == focus:
            return Node(path, "focus")
        return Node(path, "external" if is_external(path) else "unit" if path in graph.numbering.numbers else "header")

    counts = Counter((position[path], position[target]) for path, target in edges)
    likely = {(position[path], position[target]) for (path, target), is_likely in edges.items() if is_likely}
    arrows = [Arrow(*ends, count, ends not in likely) for ends, count in counts.items() if ends[0] != ends[1]]
    return Picture([node(*group) for group in groups.items()], sorted(arrows))


def _groups(files: list[str], neighbours: list[str], limit: int) -> dict[str, list[str]]:
    """Each file goes into the innermost of its groups that has been given a node."""
    if len(files) <= limit:
        return {path: [path] for path in files}
    nesting = {path: _nesting(path) for path in files}
    inside = defaultdict(list)
    for path in files:
        for group in nesting[path][1:] if not is_external(path) else ():
            inside[group].append(path)
    # External headers fold first. If that is not enough, the focus's neighbours and the largest folders are kept.
    wishes = [path for path in files if path in inside]
    if len(wishes) >= limit:
        near = [path for path in neighbours if path in inside]
        claims = {group: len(some) / 3 ** group.count("/") for group, some in inside.items() if group.endswith("/")}
        folders = sorted(claims, key=lambda folder: -claims[folder])  # The deeper, the larger it must be.
        wishes = [*(near if 2 * len(near) <= limit else []), *folders[: limit // 2]]
    level = dict.fromkeys(files, 0)
    sizes = Counter(nesting[path][0] for path in files)
    for group in wishes:
        rank = nesting[inside[group][0]].index(group)
        moving = [path for path in inside[group] if level[path] < rank]
        if not moving:
            continue
        outer = nesting[moving[0]][level[moving[0]]]
        if sizes[outer] == len(moving):
            del sizes[outer]
        elif len(sizes) < limit:
            sizes[outer] -= len(moving)
        else:
            continue
        sizes[group] = len(moving)
        level.update(dict.fromkeys(moving, rank))
    groups = defaultdict(list)
    for path in files:
        groups[nesting[path][level[path]]].append(path)
    return groups


def _nesting(path: str) -> list[str]:
    """The groups that a file is in, from the outermost to the file itself."""
    if is_external(path):
        return [_EXTERNAL, path]
    return [_ROOT, *accumulate(f"{folder}/" for folder in path.split("/")[:-1]), path]
