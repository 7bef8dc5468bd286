"""Packs a graph of many files into one of few parts, which prices every public header nearly the same.

A file's *readers* are the public headers that lead to it, as a bitmap. Files with the same readers are one part. A
light part joins one with nearly the same readers, as long as no header's price moves by more than the tolerance.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx
import numpy as np

from .tracing import Graph

# A share of a header's price, and microseconds on top. Boost has too many files for the usual tolerance.
TOLERANCE = (0.03, 100)
TOLERANCE_OF_FAMILY = {"boost": (0.10, 2000)}
TRIES = 8  # of the nearest parts that a light one may join

Parts = dict[str, dict[str, tuple[int, list[str]]]]  # by family, then by key: the weight and the includes


@dataclass
class _Group:
    family: str
    readers: int
    weight: float


def pack(graph: Graph, weights: dict[str, float]) -> Parts:
    """Returns the parts of one dialect, in the form in which they are stored."""
    headers = sorted(key for key in graph if key.startswith("<"))
    totals = defaultdict(float)
    for key, readers in _readers(graph, headers).items():
        totals[graph[key].family, readers] += weights[key]
    groups = [_Group(family, readers, weight) for (family, readers), weight in sorted(totals.items())]
    prices = np.zeros(len(headers))
    for group in groups:
        prices[_members(group.readers)] += group.weight
    shares, floors = np.array([TOLERANCE_OF_FAMILY.get(graph[header].family, TOLERANCE) for header in headers]).T

    # What one header alone reads needs no part of its own.
    private = defaultdict(float)
    for group in groups:
        if group.readers.bit_count() == 1:
            private[headers[group.readers.bit_length() - 1]] += group.weight
    shared = _merged([group for group in groups if group.readers.bit_count() > 1], shares * prices + floors)
    shared.sort(key=lambda group: group.readers.bit_count())

    reads, implied = _implications(shared, len(headers))
    numbers = defaultdict(int)
    keys = []
    for group in shared:
        keys.append(str(numbers[group.family]))
        numbers[group.family] += 1

    def includes(reached: int) -> list[str]:
        return [f"{shared[index].family}:{keys[index]}" for index in _fewest(reached, implied)]

    parts: Parts = defaultdict(dict)
    for header, reached in zip(headers, reads, strict=True):
        parts[graph[header].family][header] = (round(private[header]), includes(reached))
    for index, group in enumerate(shared):
        parts[group.family][keys[index]] = (round(group.weight), includes(implied[index] & ~(1 << index)))
    return parts


def _readers(graph: Graph, headers: list[str]) -> dict[str, int]:
    edges = {key: [target for target in node.includes if target in graph] for key, node in graph.items()}
    cycles = nx.condensation(nx.DiGraph(edges))
    cycle_of = cycles.graph["mapping"]
    readers = [0] * len(cycles)
    for index, header in enumerate(headers):
        readers[cycle_of[header]] |= 1 << index
    for cycle in nx.topological_sort(cycles):
        for target in cycles[cycle]:
            readers[target] |= readers[cycle]
    return {key: readers[cycle_of[key]] for key in sorted(graph)}


def _merged(groups: list[_Group], allowance: np.ndarray) -> list[_Group]:
    """Returns the groups that remain once the lighter ones have joined others of their family.

    The allowance says by how much each header may be mispriced, and is used up.
    """
    kept = defaultdict(list)
    for group in sorted(groups, key=lambda group: -group.weight):
        others = kept[group.family]
        distances = [(group.readers ^ other.readers).bit_count() for other in others]
        for index in np.argsort(distances, kind="stable")[:TRIES]:
            mispriced = _members(group.readers ^ others[index].readers)
            if np.all(allowance[mispriced] >= group.weight):
                allowance[mispriced] -= group.weight
                others[index].weight += group.weight
                break
        else:
            others.append(group)
    return [group for others in kept.values() for group in others]


def _implications(groups: list[_Group], count: int) -> tuple[list[int], list[int]]:
    """Returns, as bitmaps of groups, what each header reads, and for each group what all of its readers read.

    The groups come with the fewest readers first. Each implies only itself and later ones, so there is no cycle.
    """
    members = [_members(group.readers).tolist() for group in groups]
    reads = [0] * count
    for index, readers in enumerate(members):
        for header in readers:
            reads[header] |= 1 << index
    implied = []
    for index, readers in enumerate(members):
        common = -1 << index
        for header in readers:
            common &= reads[header]
        implied.append(common)
    return reads, implied


def _fewest(reached: int, implied: list[int]) -> Iterator[int]:
    """Yields the groups of this bitmap that no other of them implies."""
    while reached:
        first = (reached & -reached).bit_length() - 1
        yield first
        reached &= ~implied[first]


def _members(bitmap: int) -> np.ndarray:
    octets = np.frombuffer(bitmap.to_bytes(bitmap.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(octets, bitorder="little"))
