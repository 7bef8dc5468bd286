"""The image maps that Graphviz writes for Doxygen. Only tags are read, so text saved around them does no harm."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from impact_check.builds.doxygen.drawing import Drawing, Node, ends_in, node, require_short, tidy
from impact_check.builds.doxygen.pages import decode, page_of, require_decodable
from impact_check.builds.doxygen.record import beyond
from impact_check.model.errors import CheckError
from impact_check.model.paths import is_header, is_source
from impact_check.model.walk import walk

START = re.compile(r"<map\s")
_TAG = re.compile(r"<(map|area|/map)\b([^<>]*)>")
_ATTRIBUTE = re.compile(r"""\b(\w++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_EDGE = re.compile(r"edge\d+_(Node\d+)_(Node\d+)")
_LABEL = re.compile(r"(?<![\w-])([\w-]+?)(__dep)?__incl(?![^\W_])")
_UNNAMED = ("", "G")  # Old releases call every graph G.


class _Map(Struct):
    caption: str  # the text above it, then the file's name
    root: str
    links: dict[str, str] = {}  # by the node's id; empty for the root and for external headers
    edges: list[tuple[str, str]] = []  # away from the root
    is_whole: bool = False


def read_maps(text: str, name: str, source: str) -> Iterator[Drawing]:
    """A drawing for each include graph in the text. `name` is what the file is saved as."""
    for graph in _parse(text, name, source):
        labels = [(found[1], bool(found[2])) for found in _LABEL.finditer(graph.caption)]
        own = [label for label in labels if graph.root in _UNNAMED or ends_in(graph.root, decode(label[0]))]
        if not (_shows_includes(graph) or (own and _is_bare_map(graph))):
            continue
        if not graph.is_whole:
            raise CheckError(f"{source} is cut off before </map>. Save it again, or rerun Doxygen with HAVE_DOT = YES.")
        for link in graph.links.values():
            require_decodable(page_of(link), source)
        page, is_reverse = own[0] if own else ("", _is_reverse(graph, labels, source))
        yield _draw(graph, node(page, "" if graph.root in _UNNAMED else graph.root, source), is_reverse)


def _parse(text: str, name: str, source: str) -> Iterator[_Map]:
    graph, last_end = None, 0
    for tag in _TAG.finditer(text):
        raw = {key: value[1:-1] for key, value in _ATTRIBUTE.findall(tag[2]) if key in ("id", "name", "href")}
        require_short(source, *raw.values())
        identity, title, link = (html.unescape(raw.get(key, "")) for key in ("id", "name", "href"))
        if tag[1] == "map":
            if graph:
                yield graph
            graph = _Map(f"{text[last_end : tag.start()]} {name}", tidy(title or identity))
        elif graph and tag[1] == "/map":
            graph.is_whole = True
        elif graph and (edge := _EDGE.fullmatch(identity)):
            graph.edges.append((edge[1], edge[2]))
        elif graph and not identity.startswith("edge"):
            graph.links[identity or f"area{tag.start():09}"] = link
        last_end = tag.end()
    if graph:
        yield graph


def _is_bare_map(graph: _Map) -> bool:
    """The copy of a map inside a page has lost its ids, and with them its edges."""
    return not any(identity.startswith("area") and "$" not in link for identity, link in graph.links.items() if link)


def _shows_includes(graph: _Map) -> bool:
    """Other graphs link to members, folders, groups or classes, and the copy inside a page links without `$`."""
    links = [link for link in graph.links.values() if link]
    pages = [page_of(link) for link in links]
    if any("$" not in link or "#" in link for link in links) or any(page.startswith("group__") for page in pages):
        return False
    return any(is_source(name) or is_header(name) for name in [graph.root, *map(decode, pages)])


def _is_reverse(graph: _Map, labels: list[tuple[str, bool]], source: str) -> bool:
    """Whether a map that is not saved under its own name shows what includes its root."""
    names = [decode(page_of(link)) for link in graph.links.values() if link]
    if graph.root not in _UNNAMED:
        if not is_source(graph.root) and any(map(is_source, names)):
            return True
        if len(graph.links) > len(names) + 1:  # Only an included file can be external.
            return False
        if labels:
            return labels[0][1]
        if not names or (is_source(graph.root) and not any(map(is_source, names))):
            return False
    unknown = "which file it is about" if graph.root in _UNNAMED else f"whether {graph.root} includes or is included"
    raise CheckError(
        f"{source} does not tell {unknown}. Restore the name that Doxygen gave it, which ends in __incl.map "
        "or __dep__incl.map, or set GENERATE_XML = YES and give the XML folder."
    )


def _draw(graph: _Map, subject: Node, is_reverse: bool) -> Drawing:
    nodes = {identity: Node(page_of(link)) for identity, link in graph.links.items() if link}
    root = min(graph.links.keys() - nodes.keys(), default="")
    nodes[root] = subject
    children = defaultdict(list)
    for parent, child in graph.edges:
        children[parent].append(child)
    direct = [(parent, child) for parent, child in graph.edges if parent in nodes and child in nodes]
    # An undocumented file has no link, yet may include others.
    indirect = [(parent, far) for parent in nodes for far in beyond(children[parent], children, nodes)]
    connected = walk([root], children.__getitem__)
    indirect += [(root, identity) for identity in nodes if identity not in connected]
    includes, reaches = (
        {(nodes[child], nodes[parent]) if is_reverse else (nodes[parent], nodes[child]) for parent, child in pairs}
        for pairs in (direct, indirect)
    )
    return Drawing({subject}, includes, reaches)
