"""Paths are relative to the repository's root and use `/`. These say what kind of file one names."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from operator import eq, methodcaller
from typing import Protocol

type Matcher = Callable[[str], bool]


class Selector(Protocol):
    """A matcher that can also pick from a long list at once."""

    def __call__(self, path: str) -> bool: ...

    def select(self, paths: Sequence[str]) -> list[int]:
        """The positions of those that match."""


UNIT_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP", ".m", ".mm", ".cu", ".S", ".sx", ".ino")
MODULE_SUFFIXES = (".cppm", ".cxxm", ".ccm", ".c++m", ".ixx", ".mpp")
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh", ".inl", ".ipp", ".tcc", ".tpp")
# Most of a build folder by count, and never included.
BUILD_PRODUCTS = (".o", ".obj", ".d", ".cmd", ".a", ".lo", ".Po", ".Plo", ".dwo", ".gcda", ".gcno", ".pyc")


def ends_in(*suffixes: str) -> Matcher:
    return methodcaller("endswith", suffixes)  # twice as quick as a function, over every path of a tree


is_source = ends_in(*UNIT_SUFFIXES, *MODULE_SUFFIXES)
is_header = ends_in(*HEADER_SUFFIXES)


def is_external(node: str) -> bool:
    """A header from outside the repository is a node named like `<regex>`."""
    return node.startswith("<") and node.endswith(">")


def is_internal(node: str) -> bool:
    """Whether a node is no file or header that a user could name, such as a part of a library."""
    return node.startswith("\0")


def nothing(path: str) -> bool:
    return False


def name_of(path: str) -> str:
    return path[path.rfind("/") + 1 :]


def folder_of(path: str) -> str:
    """With its closing slash, so that it is a prefix; the root is the empty string."""
    return path[: path.rfind("/") + 1]


def shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    """The number of letters, or of folders, with which both begin."""
    return sum(takewhile(bool, map(eq, first, second, strict=False)))


def from_root(root: str, location: str) -> str:
    """The path of a place on disk; it starts with `../` outside the repository.

    Links that lead to the checkout are resolved. Those inside it are files of the repository, and stay.
    """
    outer, inner = os.path.abspath(location), list[str]()
    while (parent := os.path.dirname(outer)) != outer and os.path.realpath(outer) != root:
        inner.insert(0, os.path.basename(outer))
        outer = parent
    if os.path.realpath(outer) == root:
        return "/".join(inner)
    return relative_to(root, os.path.realpath(location))


def relative_to(root: str, place: str) -> str:
    """As text, with no look at the disk."""
    same_drive = os.path.splitdrive(place)[0] == os.path.splitdrive(root)[0]
    return (os.path.relpath(place, root) if same_drive else place).replace(os.sep, "/")


def topmost(folders: Iterable[str]) -> tuple[str, ...]:
    """Those that are not inside another, sorted."""
    kept: list[str] = []
    for folder in sorted(folders):
        if not (kept and folder.startswith(kept[-1])):
            kept.append(folder)
    return tuple(kept)
