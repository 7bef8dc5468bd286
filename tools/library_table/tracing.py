"""Turns the preprocessor's output into a graph of files, each with the counts that predict its cost."""

import os
import pickle
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from itertools import groupby

import numpy as np

from . import compiler
from .catalogue import LIBC, Library
from .packages import WORK, family_of, headers, search_path

TOKENS = (b";", b"{", b"(", b",", b"::", b"<", b"template", b"inline", b"std::")
FEATURES = ("files", "source bytes", "definitions", "bytes", *(token.decode() for token in TOKENS))
BATCH = 150

_EVENT = re.compile(
    rb"""\n\#(?: \ \d+\ "(?P<path>[^"\n]*)"(?:\ (?P<move>[12]))?   # a line marker: 1 enters a file, 2 leaves one
               | include(?P<next>_next)?\ (?P<spelling>[<"][^>"\n]*)
               | pragma
            )[^\n]*""",
    re.VERBOSE,
)


@dataclass
class Visit:
    """One #include, as the preprocessor carried it out."""

    name: str
    path: str
    counts: np.ndarray | None = None  # of FEATURES. None if a guard kept the preprocessor from opening the file.
    has_code: bool = False  # in the file or below it
    children: list[Visit] = field(default_factory=list)


@dataclass
class Node:
    """A file that a unit reads at most once, or a public name in angle brackets."""

    family: str
    counts: np.ndarray
    includes: set[str]


Graph = dict[str, Node]


def graph_of(library: Library, dialect: str) -> Graph:
    """Returns the nodes of this library's public names and files. Their includes may lead to other libraries."""
    names = headers(library, compiler.language_of(dialect))
    runs = [_run(library, dialect, batch) for batch in _batches(library, names)]
    repeated = {path for run in runs for path in _repeated_files(run, set(), set())}
    builder = _Builder(library, dialect, repeated)
    for run in runs:
        builder.add(run)
    return builder.graph


def closure(graph: Graph, start: str) -> set[str]:
    found, pending = set(), [start]
    while pending:
        key = pending.pop()
        if key in graph and key not in found:
            found.add(key)
            pending.extend(graph[key].includes)
    return found


def _batches(library: Library, names: list[str]) -> Iterator[list[str]]:
    """Yields the names for each run: a header that matters alone, the others with those of the same folder."""
    alone = names if library is LIBC or library.cross_compiler else [n for n in library.timed.split() if n in names]
    yield from ([name] for name in alone)

    def folder(name: str) -> list[str]:
        return name.split("/")[:-1][:2]

    for _, group in groupby(sorted(set(names) - set(alone), key=lambda name: (folder(name), name)), folder):
        batch = list(group)
        yield from (batch[start : start + BATCH] for start in range(0, len(batch), BATCH))


def _run(library: Library, dialect: str, names: list[str]) -> Visit:
    """Returns the visits of a unit that includes these names, from the work folder if it was preprocessed before."""
    key = sha256(repr((compiler.command(library, dialect), names, FEATURES)).encode()).hexdigest()
    kept = WORK / "runs" / key
    if not kept.exists():
        folders = tuple(map(str, search_path(library, compiler.language_of(dialect))))
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(pickle.dumps(_parse(compiler.preprocess(library, dialect, names), folders)))
    return pickle.loads(kept.read_bytes())


def _parse(output: bytes, folders: tuple[str, ...]) -> Visit:
    root = Visit("", "")
    stack = [(root, [])]
    position = 0
    for event in _EVENT.finditer(output):
        visit, texts = stack[-1]
        texts.append(output[position : event.start()])
        position = event.end()
        if event["spelling"]:
            spelling = event["spelling"].decode()
            visit.children.append(Visit(spelling[1:], _resolve(spelling, bool(event["next"]), visit.path, folders)))
        elif event["move"] == b"1":
            visit.children[-1].path = _real_path(event["path"].decode())
            stack.append((visit.children[-1], []))
        elif event["move"] == b"2":
            code = b"".join(texts).translate(None, b" \t\n")
            visit.counts = np.array([1, *_source_counts(visit.path), len(code), *map(code.count, TOKENS)], np.float32)
            visit.has_code = bool(code) or any(child.has_code for child in visit.children)
            stack.pop()
    return root


def _resolve(spelling: str, is_next: bool, includer: str, folders: tuple[str, ...]) -> str:
    """Returns the file that an include names. The output does not say, when a guard skips it."""
    if spelling.startswith('"') and not is_next:
        folders = (os.path.dirname(includer), *folders)
    candidates = _candidates(spelling[1:], folders)
    if is_next and includer in candidates:
        candidates = candidates[candidates.index(includer) + 1 :]
    return candidates[0] if candidates else ""


@cache
def _candidates(name: str, folders: tuple[str, ...]) -> list[str]:
    return [_real_path(path) for folder in folders if os.path.isfile(path := f"{folder}/{name}")]


_real_path = cache(os.path.realpath)


@cache
def _source_counts(path: str) -> tuple[int, int]:
    with open(path, "rb") as file:
        source = file.read()
    return len(source), len(re.findall(rb"#\s*define", source))


def _repeated_files(visit: Visit, seen: set[str], open_files: set[str]) -> Iterator[str]:
    """Yields the files that give more code when they are included again, such as those of Boost.Preprocessor."""
    for child in visit.children:
        if child.counts is not None:
            if child.has_code and child.path in seen and child.path not in open_files:
                yield child.path
            seen.add(child.path)
            yield from _repeated_files(child, seen, open_files | {child.path})


class _Builder:
    """Gathers runs into one graph. A file that is read anew each time counts as part of the one that includes it."""

    def __init__(self, library: Library, dialect: str, repeated: set[str]):
        self.graph: Graph = {}
        self.library = library
        self.repeated = repeated
        # A cross compiler has a C library of its own. The table's one C library stands in for it.
        self.stand_ins = set(headers(LIBC, compiler.language_of(dialect))) if library.cross_compiler else set()

    def add(self, run: Visit) -> None:
        for visit in run.children:
            node = self.graph[f"<{visit.name}>"] = self._empty_node()
            self._follow(visit, node, set())

    def _empty_node(self) -> Node:
        return Node(self.library.name, np.zeros(len(FEATURES)), set())

    def _follow(self, visit: Visit, includer: Node, open_files: set[str]) -> None:
        if visit.name in self.stand_ins:
            includer.includes.add(f"<{visit.name}>")
        elif visit.counts is None:
            includer.includes.add(visit.path)
        elif visit.path in self.repeated:
            self._absorb(visit, includer, open_files)
        elif visit.path in open_files:
            includer.includes.add(visit.path)
            self._absorb(visit, includer, open_files)
        else:
            includer.includes.add(visit.path)
            node = self._empty_node()
            if family_of(visit.path) == self.library.name:
                self.graph.setdefault(visit.path, node)  # The first reading stands: it has the fewest stray macros.
            self._absorb(visit, node, open_files)

    def _absorb(self, visit: Visit, node: Node, open_files: set[str]) -> None:
        node.counts += visit.counts
        for child in visit.children:
            self._follow(child, node, open_files | {visit.path})
