"""The one graph traversal that every check needs.

A check explores a graph that is resolved as it goes, so it cannot hand networkx a finished one.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator


def walk[Node: Hashable](
    starts: Iterable[Node], onward: Callable[[Node], Iterable[Node]], goal: Node | None = None
) -> dict[Node, Node | None]:
    """Every node that can be reached, breadth first, with the node that led to it. It stops at any goal."""
    parents: dict[Node, Node | None] = dict.fromkeys(starts)
    queue = list(parents)
    for node in queue:
        if goal in parents:
            break
        for following in onward(node):
            if following not in parents:
                parents[following] = node
                queue.append(following)
    return parents


def trail[Node: Hashable](parents: dict[Node, Node | None], goal: Node) -> list[Node]:
    """The shortest way from a start of the walk to the goal; empty if it was not reached."""
    nodes = [goal] if goal in parents else []
    while nodes and (parent := parents[nodes[-1]]) is not None:
        nodes.append(parent)
    return nodes[::-1]


def components(nodes: Collection[str], onward: Callable[[str], Iterable[str]]) -> Iterator[list[str]]:
    """Tarjan's strongly connected components, each after all those that it leads to.

    networkx has them too, but loading it and filling its graph would take longer than a whole check.
    """
    finished = len(nodes)
    low: dict[str, int] = {}
    waiting: list[str] = []
    for first in nodes:
        if first in low:
            continue
        low[first] = 0
        waiting.append(first)
        path = [(first, 0, iter(onward(first)))]
        while path:
            node, position, ahead = path[-1]
            for other in ahead:
                if other not in low:
                    low[other] = len(waiting)
                    path.append((other, len(waiting), iter(onward(other))))
                    waiting.append(other)
                    break
                if low[other] < low[node]:
                    low[node] = low[other]
            else:
                path.pop()
                if low[node] == position:
                    component = waiting[position:]
                    del waiting[position:]
                    for member in component:
                        low[member] = finished
                    yield component
                elif low[node] < low[parent := path[-1][0]]:
                    low[parent] = low[node]
