"""An include graph in Doxygen's own terms, before its names are matched to any paths."""

import posixpath
from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct

from impact_check.builds.doxygen.pages import decode, require_decodable
from impact_check.model.errors import CheckError

MAX_NAME = 1_000


class Node(Struct, frozen=True, array_like=True):
    """A file, known by its page, its path or both."""

    page: str = ""
    path: str = ""  # as Doxygen saw it, so perhaps shortened, or absolute on another machine


type Edge = tuple[Node, Node]  # the first reads the second


class Drawing(Struct, frozen=True):
    subjects: set[Node] = set()  # the files that the graphs are about
    includes: set[Edge] = set()
    reaches: set[Edge] = set()

    @property
    def nodes(self) -> set[Node]:
        return self.subjects.union(*self.includes, *self.reaches)

    def absorb(self, other: Drawing) -> None:
        self.subjects.update(other.subjects)
        self.includes.update(other.includes)
        self.reaches.update(other.reaches)


def tidy(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


def ends_in(path: str, ending: str) -> bool:
    return f"/{path}".endswith(f"/{ending}")


def node(page: str, path: str, source: str) -> Node:
    require_short(source, page, path)
    path = tidy(path)
    # With FULL_PATH_NAMES = NO, the page of a namesake says more than its path does.
    return Node(page, ending if path and ends_in(ending := decode(page), path) else path)


def require_short(source: str, *names: str) -> None:
    if any(len(name) > MAX_NAME for name in names):
        raise CheckError(f"{source} has a name over the limit of {MAX_NAME:,} characters. Is it the right file?")


def joined(run: Drawing, sources: dict[str, str]) -> Drawing:
    """One run's graphs, where each link gives way to the file that its page is about.

    Runs are joined apart from each other, since a page may stand for another file in the next.
    `sources` has a file on disk that mentions each page.
    """
    subjects = defaultdict(list)
    for subject in run.subjects:
        if subject.page:
            subjects[subject.page].append(subject)
    meanings = {some: [some] if some in run.subjects else subjects.get(some.page, [some]) for some in run.nodes}
    for page in sorted(some.page for some in meanings if not some.path and some.page not in subjects):
        require_decodable(page, sources[page])

    def relinked(edges: Collection[Edge]) -> set[Edge]:
        return {(reader, read) for start, end in edges for reader in meanings[start] for read in meanings[end]}

    return Drawing(run.subjects, relinked(run.includes), relinked(run.reaches))
