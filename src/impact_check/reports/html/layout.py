"""Places a small graph for drawing: includers on the left, and what they include on the right."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Literal, Self

from grandalf import graphs, layouts  # type: ignore[import-untyped]
from msgspec import Struct, structs

from impact_check.model.graph import Hop

_HEIGHT, _ROW_GAP, _COLUMN_GAP, _MARGIN, _PADDING = 40, 8, 64, 12, 12
_LABEL_LETTER, _NOTE_LETTER, _LETTERS = 7.3, 6.2, 34
_Point = tuple[float, float]
LinkKind = Literal["kept", "added", "removed"]


class Link(Struct, frozen=True):
    path: str
    target: str
    line: int | None
    text: str  # empty if it stands for many includes
    kind: LinkKind
    weight: float  # the share of the rebuilt units whose chain it is on

    @classmethod
    def of(cls, hop: Hop, kind: LinkKind, weight: float = 0) -> Self:
        return cls(hop.path, hop.target, hop.line, f"{hop.place}  {hop.text}", kind, weight)


class Box(Struct, frozen=True):
    path: str
    kind: str
    note: str
    label: str = ""
    x: int = 0
    y: int = 0
    width: int = 0
    height: int = _HEIGHT


class Diagram(Struct, frozen=True):
    boxes: list[Box]
    curves: list[tuple[Link, str]]  # each with its SVG path
    width: int
    height: int


def place(boxes: Mapping[str, Box], links: Mapping[tuple[str, str], Link]) -> Diagram:
    """grandalf lays each connected part out from top to bottom, so its x is our y."""
    vertices = {key: graphs.Vertex(structs.replace(box, label=_shortened(box.label))) for key, box in boxes.items()}
    for vertex in vertices.values():
        text = max(len(vertex.data.label) * _LABEL_LETTER, len(vertex.data.note) * _NOTE_LETTER)
        vertex.view = layouts.VertexViewer(w=_HEIGHT, h=round(text) + 2 * _PADDING)
    edges = [graphs.Edge(vertices[a], vertices[b], data=link) for (a, b), link in links.items() if a != b]
    curves, top = [], _MARGIN
    for found in graphs.Graph(list(vertices.values()), edges).C:
        # Its parts hold their edges in the order of memory addresses, which would change the page on every run.
        part = graphs.graph_core(found.sV, [edge for edge in edges if edge in found.sE])
        layout = layouts.SugiyamaLayout(part)
        layout.xspace, layout.yspace, layout.dw, layout.dh = _ROW_GAP, _COLUMN_GAP, 2, 2
        layout.init_all(optimize=True)
        layout.draw(4)
        widths = {vertex: max(other.view.h for other in layer) for layer in layout.layers for vertex in layer}
        down = top - min(vertex.view.xy[0] - vertex.view.w / 2 for vertex in widths)
        right = _MARGIN - min(vertex.view.xy[1] - width / 2 for vertex, width in widths.items())
        lefts = {vertex: (vertex.view.xy[1] + right - w / 2, vertex.view.xy[0] + down) for vertex, w in widths.items()}
        for vertex in part.sV:
            x, y = lefts[vertex]
            vertex.data = structs.replace(vertex.data, x=round(x), y=round(y - _HEIGHT / 2), width=widths[vertex])
        for edge in part.sE:
            # A long edge crosses each column on its way in a gap that was kept free for it.
            gaps = [gap for gap in layout.ctrls.get(edge, {}).values() if gap not in edge.v]
            via = sorted((lefts[gap][0] + side, lefts[gap][1]) for gap in gaps for side in (0, widths[gap]))
            curves.append((edge.data, _curve(edge.v[0].data, via, edge.v[1].data)))
        top = round(max(vertex.view.xy[0] + vertex.view.w / 2 for vertex in widths) + down) + _MARGIN
    placed = sorted((vertex.data for vertex in vertices.values()), key=lambda box: (box.x, box.y))
    return Diagram(placed, curves, max(box.x + box.width for box in placed) + _MARGIN, top)


def _curve(source: Box, via: list[_Point], target: Box) -> str:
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
