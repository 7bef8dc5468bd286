"""What is being judged: a selection, the two snapshots that it names, and their differences."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, Protocol

from msgspec import Struct

type Status = Literal["added", "modified", "deleted", "renamed"]
# Told a task's name, how much of it is done and its total.
type Progress = Callable[[str, int, int], None]


def no_progress(task: str, done: int, total: int) -> None:
    pass


class Selection(Struct, frozen=True):
    """The change as the user names it. With nothing set, it is the uncommitted work."""

    revision: str | None = None  # REV, A..B or A...B
    staged: bool = False
    files: tuple[str, ...] = ()
    # A hook or a CI job works out its own base. `revision`, if there is one, is then the head.
    base: str | None = None  # the id of a commit or tree
    label: str = ""  # how reports name that range


class Change(Struct, frozen=True):
    path: str
    status: Status
    old_path: str | None = None

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.old_path, self.path) if self.old_path else (self.path,)


class BlindSpot(Struct, frozen=True, order=True):
    path: str
    message: str
    kind: str = ""  # Reports may show one of a kind and count the rest.


class Snapshot(Struct, frozen=True):
    """One side of a change. A commit, the index and the working tree all look like this."""

    files: dict[str, str]  # tracked path: blob id
    links: dict[str, str] = {}  # symbolic link, tracked or not: the text of its target
    fresh: frozenset[str] = frozenset()  # untracked files that are new once something includes them
    ambient: frozenset[str] = frozenset()  # untracked files that are the same on both sides


class Blobs(Protocol):
    """The contents of files, by path and blob id."""

    root: str

    @property
    def ignore_case(self) -> bool: ...

    def from_disk(self) -> Callable[[str, str], bytes | None]:
        """For a large scan: reads a blob if the file on disk holds it. It can be sent to another process."""

    def read(self, files: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        """Each path with its contents, in any order."""

    def versions(self, path: str) -> Iterator[str]:
        """The ids that a path has at the head, at the base and on disk."""

    def identify(self, path: str) -> str:
        """An id for an untracked file."""


class Comparison(Struct, frozen=True):
    base: Snapshot
    head: Snapshot
    changes: list[Change]
    blind_spots: list[BlindSpot]
    blobs: Blobs
    unreadable: list[BlindSpot] = []  # code that is not here to scan; each is a blind spot if the change bears on it
