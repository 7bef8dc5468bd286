"""What an image map says about includes: whether it is an include graph at all, of which file, and which way."""

import re
from collections.abc import Iterator

from impact_check.builds.doxygen.drawing import Drawing, Node, ends_in, node
from impact_check.builds.doxygen.imagemap import ImageMap, arrows_point_back, parse_maps
from impact_check.builds.doxygen.pages import NeedsXmlError, decode, page_of, require_decodable
from impact_check.builds.doxygen.record import bridges, neighbours
from impact_check.model.errors import CheckError
from impact_check.model.paths import is_header, is_source
from impact_check.model.walk import walk

_LABEL = re.compile(r"(?<![\w-])([\w-]+?)(__dep)?__incl(?![^\W_])")
_UNTITLED = "G"  # Old releases give every graph this title.


def read_maps(text: str, name: str, source: str) -> Iterator[Drawing]:
    """A drawing for each include graph in the text. `name` is what the file is saved as."""
    for graph in parse_maps(text, source):
        root = "" if graph.title == _UNTITLED else graph.title
        # Doxygen's name for the graph may survive in a caption or in the file's name, or be that of another graph.
        labels = [(found[1], bool(found[2])) for found in _LABEL.finditer(f"{graph.caption} {name}")]
        own = next((label for label in labels if not root or _may_be_one(root, decode(label[0]))), None)
        if not (own or _shows_includes(graph)):
            continue
        if not graph.is_whole:
            raise CheckError(f"{source} is cut off before </map>. Save it again, or rerun Doxygen with HAVE_DOT = YES.")
        for link in graph.links.values():
            require_decodable(page_of(link), source)
        if not (own or root):
            raise _untold(source, "which file it is about")
        page, is_reverse = own or ("", _is_reverse(graph, [way for _, way in labels], source))
        yield _draw(graph, node(page, root, source), is_reverse)


def _may_be_one(first: str, second: str) -> bool:
    return ends_in(first, second) or ends_in(second, first)


def _linked_names(graph: ImageMap) -> list[str]:
    return [decode(page_of(link)) for link in graph.links.values() if link]


def _shows_includes(graph: ImageMap) -> bool:
    """Call graphs link to anchors. Folder graphs, and the copy of a map inside a page, link without `$`."""
    links = filter(None, graph.links.values())
    if any("#" in link or "$" not in link or page_of(link).startswith("group__") for link in links):
        return False
    return any(is_source(name) or is_header(name) for name in [graph.title, *_linked_names(graph)])


def _is_reverse(graph: ImageMap, labelled: list[bool], source: str) -> bool:
    """Whether a map that has lost its name shows what includes its root. The surest sign decides."""
    if (drawn := arrows_point_back(graph)) is not None:
        return drawn
    names = _linked_names(graph)
    has_source = any(map(is_source, names))
    has_external = len(graph.links) > len(names) + 1
    if has_external != has_source and not (has_source and is_source(graph.title)):
        return has_source
    if labelled:
        return labelled[0]
    if not names or (is_source(graph.title) and (has_external or not has_source)):
        return False
    raise _untold(source, f"whether {graph.title} includes the other files or they include it")


def _untold(source: str, question: str) -> NeedsXmlError:
    return NeedsXmlError(
        f"{source} does not tell {question}. Restore the name that Doxygen gave it, which ends in __incl.map "
        "or __dep__incl.map, or set GENERATE_XML = YES and give the XML folder."
    )


def _draw(graph: ImageMap, subject: Node, is_reverse: bool) -> Drawing:
    nodes = {identity: Node(page) for identity, link in graph.links.items() if (page := page_of(link))}
    root = min(graph.links.keys() - nodes.keys(), default="")
    nodes[root] = subject
    edges = [(parent, child) for parent, child, _ in graph.lines]
    direct = [(parent, child) for parent, child in edges if parent in nodes and child in nodes]
    # An undocumented file has no link, yet may include others.
    indirect = list(bridges(edges, nodes))
    # Before 1.9.7 there are no lines, and so no node is connected.
    connected = walk([root], neighbours(edges).__getitem__)
    indirect += [(root, identity) for identity in nodes if identity not in connected]
    includes, reaches = (
        {(nodes[child], nodes[parent]) if is_reverse else (nodes[parent], nodes[child]) for parent, child in pairs}
        for pairs in (direct, indirect)
    )
    return Drawing({subject}, includes, reaches)
