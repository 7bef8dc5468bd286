"""The include graph of one snapshot, as analysis sees it.

It has two readings. The *possible* one follows an include to every file that it could name, and is
never too low. The *likely* one follows it to one file or none, and is fit for prices.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Protocol, Self

from msgspec import Struct
from pyroaring import BitMap

from impact_check.model.change import BlindSpot

_NO_ROOT = 2**32 - 1


class Hop(Struct, frozen=True):
    """One include. It has no line where a flag or another file's macro brings the header in."""

    path: str
    target: str
    line: int | None = None
    text: str = ""
    conditional: bool = False

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


Chain = tuple[Hop, ...]


class Readers(dict[str, BitMap]):
    """For each file, the numbers of the roots (usually units) that read it. A root reads itself.

    Only included files are stored: most roots are included by nothing.
    """

    def __init__(self, roots: Mapping[str, int]) -> None:
        self.roots = roots

    def __missing__(self, path: str) -> BitMap:
        return BitMap([self.roots[path]] if path in self.roots else [])

    def of_any(self, paths: Iterable[str], included: Iterable[str]) -> BitMap:
        """The roots that read any of the paths. Of those, the ones that something includes are given again."""
        numbers = BitMap(list(map(self.roots.get, paths, repeat(_NO_ROOT))), optimize=False)
        numbers.discard(_NO_ROOT)
        for path in included:
            if path in self:
                numbers |= self[path]
        return numbers

    def absorb(self, other: "Readers") -> None:
        merged = {path: self[path] | other[path] for path in other.keys() & self.keys()}
        self.update(other)
        self.update(merged)
        for path in self.roots.keys() & other.keys() - other.roots.keys():
            self[path] = self[path] | BitMap([self.roots[path]])


class Reach(Struct, frozen=True):
    """Everything that some roots read, in the likely reading."""

    readers: Readers
    includes: Mapping[str, Sequence[str]]  # each file that is read: what it includes
    includers: Mapping[str, list[str]]  # the reverse, which may also hold files that are not read


class Dependents:
    """Everything that reads some files, in the possible reading."""

    def __init__(
        self, readers: Callable[[], Readers], files: set[str], certain: BitMap, settled: BitMap, ambiguous: Counter[str]
    ) -> None:
        self._find_readers = readers
        self.files = files  # all that leads to them
        self.certain = certain  # the roots that get there through unconditional, resolved includes alone
        self.settled = settled  # the roots that get there through no ambiguous name
        self.ambiguous = ambiguous  # the ambiguous names that other roots need, and how much each is used
        self.reading: dict[str, BitMap] = {}  # for each file asked about, the roots that read it
        self.includers: dict[str, set[str]] = {}  # and the files that include it

    @cached_property
    def readers(self) -> Readers:
        """Of every file on the way."""
        return self._find_readers()


class Graph(Protocol):
    @property
    def units(self) -> Sequence[str]:
        """Sorted."""

    @property
    def files(self) -> Collection[str]:
        """Every file that is, or may be, part of a unit."""

    def size(self, path: str) -> int:
        """Zero for what is not a file of the repository."""

    def sizes(self, paths: Collection[str]) -> list[int]: ...

    def targets(self, path: str) -> set[str]:
        """What the file includes, in the likely reading."""

    def contents(self, path: str) -> bytes: ...

    def dependents(self, paths: Iterable[str], roots: Mapping[str, int]) -> Dependents: ...

    def reach(self, roots: Mapping[str, int]) -> Reach: ...

    def chain(self, start: str, goal: str, *, likely: bool) -> Chain:
        """A shortest chain; empty if there is none."""

    def hops(self, path: str, *, likely: bool, naming: str = "") -> list[Hop]:
        """Each include of the file, once for each target, in the order of their lines.

        To save time, it may leave out those that do not spell a lower-case name.
        """

    def read_ahead(self, paths: Iterable[str]) -> None:
        """The hops of these files will be asked for, and reading them all at once is quicker."""

    def rewired(self, other: Self) -> Collection[str]:
        """At least the files whose includes lead elsewhere in the other graph."""

    def aliases(self, path: str) -> Sequence[str]:
        """The symbolic links through which the file can be read."""

    def linked(self) -> list[list[str]]:
        """For each file that has symbolic links: all its names. A unit that reads several pays for one."""

    def covers(self, other: Self) -> bool:
        """True only if this graph has every edge that the other has. False where that is hard to tell."""

    def holding_back(self, paths: Mapping[str, str], base: Self, renamed: Mapping[str, str]) -> Self:
        """In its likely reading, each of the paths has the size and includes of the base's file that it maps to."""

    def unevaluated(self) -> list[BlindSpot]:
        """Includes through a macro that has no known value."""

    def undecided(self, path: str) -> list[Hop]:
        """The file's includes that have several candidates and no likely one."""

    def is_made(self, path: str) -> bool:
        """Whether the file is the build's rather than the repository's."""

    def bundled(self, unit: str) -> list[str]:
        """The repository's sources that a made unit compiles, as in a unity build."""

    def is_link(self, path: str) -> bool: ...

    def is_probed(self, path: str) -> bool:
        """Whether some `__has_include` may name the file."""

    def products(self, path: str) -> set[str]:
        """The lower-case names of the headers that are generated from the file."""

    def exports_module(self, path: str) -> bool: ...

    def expands_like(self, other: Self) -> bool:
        """Whether macros name the same headers in both. If not, a unit that is not rebuilt may weigh otherwise."""

    def remembered(self, name: str, compute: Callable[[], int]) -> int:
        """A figure that depends on this graph alone, kept between runs."""
