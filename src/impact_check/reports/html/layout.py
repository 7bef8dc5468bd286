"""Places a small graph for drawing: includers on the left, and what they include on the right."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Literal, Self

import networkx as nx
from msgspec import Struct, structs
from pyroaring import FrozenBitMap

from impact_check.analysis.routes import Steps
from impact_check.model.graph import Hop

_HEIGHT, _ROW_GAP, _COLUMN_GAP, _MARGIN, _PADDING = 40, 8, 56, 12, 12
_LABEL_LETTER, _NOTE_LETTER, _LETTERS = 7.3, 6.2, 34
_SWEEPS = 8

type LinkKind = Literal["kept", "added", "removed"]
type _Point = tuple[float, float]
type _Ends = tuple[str, str]
# A place in a column: a box's key, or the lane through which a long link crosses that column.
type _Slot = str | tuple[_Ends, int]


class Link(Struct, frozen=True):
    path: str
    target: str
    line: int | None
    text: str  # empty if it stands for many includes
    kind: LinkKind
    weight: float  # the share of the rebuilt units that read it

    @classmethod
    def of(cls, hop: Hop, kind: LinkKind, weight: float = 0) -> Self:
        return cls(hop.path, hop.target, hop.line, f"{hop.place}  {hop.text}", kind, weight)


class Box(Struct, frozen=True):
    path: str
    kind: str
    note: str
    label: str = ""
    units: FrozenBitMap = FrozenBitMap()  # those that it counts, and that choosing it lists
    steps: Steps = {}  # their chains through this box
    x: int = 0
    y: int = 0
    width: int = 0
    height: int = _HEIGHT


class Diagram(Struct, frozen=True):
    boxes: list[Box]
    curves: list[tuple[Link, str]]  # each with its SVG path
    width: int
    height: int


def place(boxes: Mapping[str, Box], links: Mapping[_Ends, Link]) -> Diagram:
    """Returns the boxes in columns, and a curve for each link that passes between the boxes on its way."""
    boxes = {key: structs.replace(box, label=_shortened(box.label)) for key, box in boxes.items()}
    links = {ends: link for ends, link in links.items() if ends[0] != ends[1]}
    column = _columns(boxes, links)
    lanes = {ends: _lane(ends, column) for ends in links}

    slots: nx.Graph[_Slot] = nx.Graph()
    slots.add_nodes_from(boxes)
    for lane in lanes.values():
        nx.add_path(slots, lane)
    columns: list[list[_Slot]] = [[] for _ in range(max(column.values()) + 1)]
    # Depth first, the branches of a tree do not cross.
    for slot in nx.dfs_preorder_nodes(slots):
        columns[column[slot] if isinstance(slot, str) else slot[1]].append(slot)
    middles = _middles(slots, columns)

    widths = [max((_width(boxes[slot]) for slot in some if isinstance(slot, str)), default=0) for some in columns]
    lefts = list(accumulate((width + _COLUMN_GAP for width in widths), initial=_MARGIN))
    placed = {
        key: structs.replace(box, x=lefts[column[key]], y=round(middles[key]) - _HEIGHT // 2, width=widths[column[key]])
        for key, box in boxes.items()
    }
    curves = []
    for (source, target), lane in lanes.items():
        crossed = [slot for slot in lane if not isinstance(slot, str)]
        via = [(lefts[slot[1]] + side, middles[slot]) for slot in crossed for side in (0, widths[slot[1]])]
        curves.append((links[source, target], _curve(placed[source], via, placed[target])))
    width = lefts[-1] - _COLUMN_GAP + _MARGIN
    height = round(max(middles.values())) + _HEIGHT // 2 + _MARGIN
    return Diagram(sorted(placed.values(), key=lambda box: (box.x, box.y)), curves, width, height)


def _columns(keys: Iterable[str], links: Iterable[_Ends]) -> dict[str, int]:
    """Returns each box's column. A link that would close a cycle is turned round."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(keys)
    for source, target in links:
        if nx.has_path(graph, target, source):
            graph.add_edge(target, source)
        else:
            graph.add_edge(source, target)
    layers = list(nx.topological_generations(graph.reverse()))
    column = {key: number for number, layer in enumerate(reversed(layers)) for key in layer}
    # What includes nothing stands next to its includers, rather than at the far right.
    for key in layers[0]:
        column[key] = max((column[includer] + 1 for includer in graph.predecessors(key)), default=column[key])
    return column


def _lane(ends: _Ends, column: Mapping[str, int]) -> list[_Slot]:
    """Returns the slots that a link passes through, from left to right."""
    left, right = sorted(ends, key=column.__getitem__)
    return [left, *((ends, number) for number in range(column[left] + 1, column[right])), right]


def _middles(slots: nx.Graph[_Slot], columns: Sequence[list[_Slot]]) -> dict[_Slot, float]:
    """Returns the height of each slot's middle. Each column in turn is drawn towards its neighbours."""
    middles: dict[_Slot, float] = {}
    for some in columns:
        middles |= _stacked(dict.fromkeys(some, 0.0))
    for sweep in range(_SWEEPS):
        for some in columns if sweep % 2 else reversed(columns):
            wishes = {slot: fmean(middles[other] for other in slots[slot] or [slot]) for slot in some}
            middles |= _stacked(wishes)
    top = min(middles.values()) - _HEIGHT / 2 - _MARGIN
    return {slot: middle - top for slot, middle in middles.items()}


def _stacked(wishes: Mapping[_Slot, float]) -> dict[_Slot, float]:
    """Returns heights as near to the wished ones as they can be without overlapping."""
    order = sorted(wishes, key=wishes.__getitem__)
    heights = [_HEIGHT + _ROW_GAP if isinstance(slot, str) else _ROW_GAP for slot in order]
    offsets = [bottom - height / 2 for bottom, height in zip(accumulate(heights), heights, strict=True)]
    # Slots that would overlap form a run, which moves as one to the mean of their wishes.
    runs: list[list[float]] = []
    for slot, offset in zip(order, offsets, strict=True):
        run = [wishes[slot] - offset]
        while runs and fmean(runs[-1]) >= fmean(run):
            run = runs.pop() + run
        runs.append(run)
    shifts = [round(fmean(run)) for run in runs for _ in run]
    return {slot: shift + offset for slot, shift, offset in zip(order, shifts, offsets, strict=True)}


def _width(box: Box) -> int:
    return round(max(len(box.label) * _LABEL_LETTER, len(box.note) * _NOTE_LETTER)) + 2 * _PADDING


def _curve(source: Box, via: Sequence[_Point], target: Box) -> str:
    start, end = (source.x + source.width, source.y + _HEIGHT / 2), (target.x, target.y + _HEIGHT / 2)
    if target.x < source.x:  # It closes a cycle, and runs beside the include that goes the other way.
        start, end, via = (source.x, start[1] + 10), (target.x + target.width, end[1] + 10), via[::-1]
    moves = [f"M{start[0]:.0f} {start[1]:.0f}"]
    for (x0, y0), (x1, y1) in pairwise([start, *via, end]):
        middle = (x0 + x1) / 2
        moves.append(f"C{middle:.0f} {y0:.0f} {middle:.0f} {y1:.0f} {x1:.0f} {y1:.0f}")
    return "".join(moves)


def _shortened(name: str) -> str:
    return name if len(name) <= _LETTERS else f"{name[: _LETTERS - 11]}…{name[-10:]}"
