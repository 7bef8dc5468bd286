"""Finds the graphs on disk, tells their kind by their content, and reads them through the cache."""

import io
import json
import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from impact_check.builds.doxygen import compounds, imagemap
from impact_check.builds.doxygen.drawing import Drawing, joined
from impact_check.builds.doxygen.maps import read_maps
from impact_check.builds.doxygen.pages import NeedsXmlError
from impact_check.cache import Cache, digest
from impact_check.model.errors import CheckError

MAX_MAP = 16_000_000
_BLOCK = 1 << 18  # A graph must start within the first.
_GRAPH_NAME = re.compile(r"(__incl\.map|(_8[a-z_]+|\ba\d{5})\.xml)$")  # These cannot be anything else.
_HASHED_FOLDERS = re.compile(r"[\\/]d[0-9a-f][\\/]d[0-9a-f]{2}$")  # CREATE_SUBDIRS
_PAGE = re.compile(r'<img [^<>]*usemap="')  # HTML pages hold lesser copies of the maps.
_SETTINGS = "GENERATE_XML = YES, or with HAVE_DOT = YES, INCLUDE_GRAPH = YES and EXTRACT_ALL = YES"

type Listing = dict[str, os.stat_result]


def load_drawing(locations: Sequence[str], cache: Cache) -> Drawing:
    try:
        listings = {location: _list(location) for location in locations}
        files = [item for listing in listings.values() for item in listing.items()]
        state = digest(*(f"{path} {s.st_size} {s.st_ino} {s.st_mtime_ns} {s.st_ctime_ns}" for path, s in files))
        key = "doxygen-" + digest(*map(os.path.abspath, locations))
        if (stored := cache.get(key, tuple[str, Drawing])) and stored[0] == state:
            return stored[1]
        is_settled = not any(_is_recent(stamp) for _, s in files for stamp in (s.st_mtime_ns, s.st_ctime_ns))
        drawing = _read_all(listings)
    except OSError as error:
        raise CheckError(f"Cannot read the graph {error.filename}: {error.strerror}. Check the path.") from error
    if is_settled:
        cache.put(key, (state, drawing))
    return drawing


def _is_recent(stamp: int) -> bool:
    """Another write within the same tick of the file system's clock would leave no trace."""
    tick = 20_000_000 if stamp % 10**9 else 2 * 10**9
    return abs(time.time_ns() - stamp) < tick


def _list(location: str) -> Listing:
    status = os.stat(location)
    if stat.S_ISDIR(status.st_mode):
        return dict(_files_under(location))
    if not stat.S_ISREG(status.st_mode):
        raise CheckError(f"The graph {location} is not a file or a folder. Save it as a file first.")
    folder, name = os.path.split(location)
    return dict(_files_under(folder or ".")) if name == "index.xml" else {location: status}


def _files_under(top: str) -> Iterator[tuple[str, os.stat_result]]:
    folders = [top]
    for folder in folders:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif entry.is_file():
                yield entry.path, entry.stat()


def _read_all(listings: dict[str, Listing]) -> Drawing:
    runs: dict[str, Drawing] = defaultdict(Drawing)
    sources: dict[str, str] = {}
    for location, listing in listings.items():
        for path, drawing in _read_location(location, listing):
            runs[_run_of(path)].absorb(drawing)
            sources |= {node.page: path for node in drawing.nodes}
    if listings and not runs:
        raise _no_graph(next(iter(listings)))
    whole = Drawing()
    for run in runs.values():
        whole.absorb(joined(run, sources))
    return whole


def _run_of(path: str) -> str:
    """The folder that Doxygen wrote the file into."""
    return _HASHED_FOLDERS.sub("", os.path.dirname(os.path.abspath(path)))


def _read_location(location: str, listing: Listing) -> Iterator[tuple[str, Drawing]]:
    indexed = {_run_of(path) for path in listing if os.path.basename(path) == "index.xml"}
    found, lacking = [], None
    for path in listing:
        try:
            drawings = _read_file(path, is_named=path == location, has_neighbours=_run_of(path) in indexed)
        except NeedsXmlError as error:
            lacking = lacking or error
            continue
        for drawing in drawings:
            if drawing.subjects:
                found.append(path)
                yield path, drawing
    if lacking and not any(path.endswith(".xml") and _run_of(path) in indexed for path in found):
        raise lacking
    # One file that is a graph of another kind is skipped, as it would be in a folder.
    if not found and location not in listing:
        raise _no_graph(location)


def _read_file(path: str, *, is_named: bool, has_neighbours: bool) -> list[Drawing]:
    with open(path, "rb") as raw, io.TextIOWrapper(raw, json.detect_encoding(raw.peek()), "replace") as file:
        head = file.read(_BLOCK)
        if root := compounds.START.search(head):
            if "<!ENTITY" in head[: root.start()]:
                raise CheckError(f"{path} declares XML entities, which Doxygen never does. Give its XML unchanged.")
            blocks = chain([head[root.start() :]], iter(lambda: file.read(_BLOCK), ""))
            return [compounds.read_compounds(blocks, path, has_neighbours=has_neighbours)]
        drawings = None
        if imagemap.START.search(head) and not _PAGE.search(head):
            text = head + file.read(MAX_MAP)
            if len(text) > MAX_MAP:
                raise CheckError(f"{path} is over the limit of {MAX_MAP // 10**6} MB for a map. Is it the right file?")
            drawings = list(read_maps(text, os.path.basename(path), path))
    if (drawings is None and is_named) or (not drawings and _GRAPH_NAME.search(path)):
        raise _no_graph(path, ": it is empty, cut off or of another kind")
    return drawings or []


def _no_graph(location: str, cause: str = "") -> CheckError:
    return CheckError(
        f"{location} holds no Doxygen include graph{cause}. "
        f"Give the XML folder or the *__incl.map files of a run with {_SETTINGS}."
    )
