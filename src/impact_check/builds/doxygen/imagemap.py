"""The image maps that Graphviz writes. Only tags are read, so text that was saved around them does no harm."""

import html
import math
import re
from collections.abc import Iterator

from msgspec import Struct

from impact_check.builds.doxygen.drawing import require_short, tidy

START = re.compile(r"<map\s")
_TAG = re.compile(r"<(map|area|/map)\b([^<>]*)>")
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_EDGE = re.compile(r"edge\d+_(Node\d+)_(Node\d+)")
_NUMBER = re.compile(r"-?\d{1,9}")
_ARROWHEAD = range(6, 21)  # pixels


class ImageMap(Struct):
    caption: str  # the text above it
    title: str
    links: dict[str, str] = {}  # by node; empty for a node without one
    boxes: dict[str, str] = {}  # the coordinates of each node
    lines: list[tuple[str, str, str]] = []  # the upper node, the lower one, and the coordinates
    is_whole: bool = False


def parse_maps(text: str, source: str) -> Iterator[ImageMap]:
    graph, last_end = None, 0
    for tag in _TAG.finditer(text):
        attributes = {key: value[1:-1] for key, value in _ATTRIBUTE.findall(tag[2])}
        names = [attributes.get(key, "") for key in ("id", "name", "href")]
        require_short(source, *names)
        identity, title, link = map(html.unescape, names)
        if tag[1] == "map":
            if graph:
                yield graph
            graph = ImageMap(text[last_end : tag.start()], tidy(title or identity))
        elif graph and tag[1] == "/map":
            graph.is_whole = True
        elif graph and (edge := _EDGE.fullmatch(identity)):
            graph.lines.append((edge[1], edge[2], attributes.get("coords", "")))
        elif graph and attributes.get("shape") != "poly":
            identity = identity or f"unnamed{len(graph.links):09}"
            graph.links[identity], graph.boxes[identity] = link, attributes.get("coords", "")
        last_end = tag.end()
    if graph:
        yield graph


def arrows_point_back(graph: ImageMap) -> bool | None:
    """A line stops short of the node that its arrowhead touches. None where the lines do not show it."""
    boxes = {identity: _numbers(coordinates) for identity, coordinates in graph.boxes.items()}
    lead = 0
    for start, end, coordinates in graph.lines:
        outline = _numbers(coordinates)
        if len(outline) > 1 and len(boxes.get(start, ())) == len(boxes.get(end, ())) == 4:
            difference = round(_gap(outline, boxes[start]) - _gap(outline, boxes[end]))
            lead += (difference in _ARROWHEAD) - (-difference in _ARROWHEAD)
    return lead > 0 if 2 * abs(lead) > len(graph.lines) else None


def _numbers(coordinates: str) -> list[int]:
    return [int(number) for number in _NUMBER.findall(coordinates)]


def _gap(outline: list[int], box: list[int]) -> float:
    left, top, right, bottom = box
    points = zip(outline[::2], outline[1::2], strict=False)
    return min(math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom)) for x, y in points)
