"""Doxygen's XML, streamed. Each `compounddef` of kind `file` has its path and its direct includes."""

import re
from collections.abc import Iterable, Iterator
from xml.parsers import expat

from impact_check.builds.doxygen.drawing import Drawing, node
from impact_check.builds.doxygen.pages import page_of
from impact_check.model.errors import CheckError

START = re.compile(r"<doxygen(?:index)?[\s>]")
MAX_ELEMENT = 16_000_000  # Expat rereads an unfinished tag with every block.

_BULK = ("programlisting", "sectiondef", "listofallmembers", "inheritancegraph", "collaborationgraph")
_GRAPHS = ("incdepgraph", "invincdepgraph")
_LONGEST_TAG = len("</collaborationgraph>")


def read_compounds(blocks: Iterable[str], source: str, *, has_neighbours: bool) -> Drawing:
    """The blocks start at the root element, so no entity can have been declared, and none can be expanded.

    Listings, members and transitive graphs are nearly all of the text, and are passed over unparsed.
    The graphs are needed only where a file comes without the rest of its run.
    """
    reader = _Reader(source)
    try:
        for block in _emptied(blocks, _BULK + _GRAPHS if has_neighbours else _BULK):
            reader.feed(block)
            if reader.is_whole:
                break
    except expat.ExpatError as error:
        if not reader.is_whole:  # Otherwise it is text saved after the end.
            raise _damaged(source, f"is not well-formed XML: {expat.ErrorString(error.code)}") from error
    if not reader.is_whole:
        raise _damaged(source, "is cut off")
    return reader.drawing


def _damaged(source: str, problem: str) -> CheckError:
    return CheckError(f"{source} {problem}. Save it again, or rerun Doxygen with GENERATE_XML = YES.")


def _emptied(blocks: Iterable[str], elements: Iterable[str]) -> Iterator[str]:
    """The text without the contents of these elements."""
    opening, closing, rest = re.compile(f"<({'|'.join(elements)})(?: [^<>/]*)?>"), "", ""
    for block in blocks:
        text = rest + block
        # Hold back a tag that the end of the block may have split.
        cut = text.rfind("<", -_LONGEST_TAG)
        text, rest = (text, "") if cut < 0 or ">" in text[cut:] else (text[:cut], text[cut:])
        start = 0
        while (start := text.find(closing, start)) >= 0:
            found = opening.search(text, start)
            yield text[start : found.end() if found else None]
            closing = f"</{found[1]}>" if found else ""
            if not found:
                break
            start = found.end()


class _Compound:
    def __init__(self, page: str) -> None:
        self.page = page
        self.path = ""
        self.includes: list[str] = []
        self.includers: list[tuple[str, list[str]]] = []  # each page, with its path in pieces
        self.graph = self.parent = ""  # where in a transitive graph the parser is
        self.pages: dict[tuple[str, str], str] = {}  # by graph and node
        self.edges: list[tuple[str, str, str]] = []  # graph, reader, read

    def draw(self, source: str) -> Drawing:
        subject = node(self.page, self.path, source)
        edges = {(subject, node(page, "", source)) for page in self.includes}
        edges |= {(node(page, "".join(path).strip(), source), subject) for page, path in self.includers}
        linked = {at: node(page, "", source) for at, page in self.pages.items()}
        for graph, reader, read in self.edges:
            if (graph, reader) in linked and (graph, read) in linked:
                edges.add((linked[graph, reader], linked[graph, read]))
        return Drawing({subject}, edges)


class _Reader:
    def __init__(self, source: str) -> None:
        self.drawing = Drawing()
        self.is_whole = False
        self._source = source
        self._open: list[str] = []
        self._file: _Compound | None = None
        self._since_element = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end

    def feed(self, block: str) -> None:
        self._since_element += len(block)
        if self._since_element > MAX_ELEMENT:
            raise _damaged(self._source, f"has an element over the limit of {MAX_ELEMENT // 10**6} MB")
        self._parser.Parse(block)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._since_element = 0
        self._open.append(tag)
        if tag == "compounddef":
            self._file = _Compound(page_of(attributes.get("id", ""))) if attributes.get("kind") == "file" else None
        elif self._file:
            self._note(self._file, self._open[-2], tag, attributes)

    def _note(self, file: _Compound, inside: str, tag: str, attributes: dict[str, str]) -> None:
        match inside, tag, attributes.get("refid"):
            case "compounddef", "location", _:
                file.path = attributes.get("file", "")
            case "compounddef", "includes", str(link):
                file.includes.append(page_of(link))
            case "compounddef", "includedby", str(link):
                pieces: list[str] = []
                file.includers.append((page_of(link), pieces))
                self._parser.CharacterDataHandler = pieces.append
            case _, "node", _:
                file.graph, file.parent = inside, attributes.get("id", "")
            case "node", "link", str(link):
                file.pages[file.graph, file.parent] = page_of(link)
            case "node", "childnode", str(child):
                reader, read = (file.parent, child) if file.graph == "incdepgraph" else (child, file.parent)
                file.edges.append((file.graph, reader, read))

    def _end(self, tag: str) -> None:
        self._open.pop()
        self.is_whole = not self._open
        if tag == "includedby":
            self._parser.CharacterDataHandler = None
        elif tag == "compounddef" and self._file:
            self.drawing.absorb(self._file.draw(self._source))
            self._file = None
