"""The one graph traversal that every check needs.

A check explores a graph that is resolved as it goes, so it cannot hand networkx a finished one.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def walk(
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


def trail(parents: dict[Node, Node | None], goal: Node) -> list[Node]:
    """The shortest way from a start of the walk to the goal; empty if it was not reached."""
    nodes = [goal] if goal in parents else []
    while nodes and (parent := parents[nodes[-1]]) is not None:
        nodes.append(parent)
    return nodes[::-1]
