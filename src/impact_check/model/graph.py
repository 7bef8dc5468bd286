"""The include graph of a snapshot, and the two graphs of a change, as analysis sees them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import Protocol

from msgspec import Struct
from pyroaring import BitMap

from impact_check.model.change import BlindSpot, Change
from impact_check.model.numbering import Numbering
from impact_check.model.paths import Selector


class Reading(Enum):
    """Which of a graph's edges to follow."""

    POSSIBLE = "every file that an include could name: never too low"
    LIKELY = "one file for each include, or none"
    PRICED = "the likely ones that a priced compilation parses, and on into library headers"
    EVERY_BRANCH = "the likely ones in every #if branch"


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


type Chain = tuple[Hop, ...]


class Edge(Struct, frozen=True, gc=False):
    target: str
    holds_for: BitMap | None  # the compilations that follow it; None for all


class Readers(dict[str, BitMap]):
    """For each file, those that read it. A file that is not stored is answered for by a function.

    A unit reads itself, but most units are included by nothing, so they are not stored.
    """

    def __init__(self, otherwise: Callable[[str], BitMap]) -> None:
        self.otherwise = otherwise

    def __missing__(self, path: str) -> BitMap:
        return self.otherwise(path)


class Reach:
    """Everything that some compilations read."""

    def __init__(
        self, numbering: Numbering, among: BitMap, included: Mapping[str, BitMap], edges: Callable[[str], list[Edge]]
    ) -> None:
        """`included` has the readers of each file that an edge leads to."""
        self.numbering, self.among, self._edges = numbering, among, edges
        self.readers = Readers(lambda path: numbering.compilations_of_file(path) & among)
        self.readers.update(included)
        for unit in self.readers.keys() & numbering.numbers.keys():
            if len(self.readers[unit]) == len(self.readers.otherwise(unit)):
                del self.readers[unit]
        self.units = Readers(lambda path: numbering.units_of(self.readers[path]))  # `readers`, by unit

    def flows(self, path: str) -> dict[str, BitMap]:
        """Each file that this one includes, and the compilations that get to it that way."""
        readers, flows = self.readers[path], dict[str, BitMap]()
        for edge in self._edges(path) if readers else ():
            if flow := readers if edge.holds_for is None else readers & edge.holds_for:
                flows[edge.target] = flows[edge.target] | flow if edge.target in flows else flow
        return flows

    def within(self, compilations: BitMap) -> Reach:
        """What some of the compilations read."""
        included = {node: part for node, some in self.readers.items() if (part := some & compilations)}
        return Reach(self.numbering, self.among & compilations, included, self._edges)

    def includes(self, path: str) -> list[str]:
        return list(self.flows(path))

    @cached_property
    def roots(self) -> list[str]:
        """The units of the compilations."""
        units = self.numbering.units_of(self.among)
        return [unit for unit, number in self.numbering.numbers.items() if number in units]

    @cached_property
    def files(self) -> Collection[str]:
        return dict.fromkeys([*self.roots, *self.readers])

    @cached_property
    def includers(self) -> Mapping[str, list[str]]:
        includers = defaultdict(list)
        for path in self.files:
            for target in self.flows(path):
                includers[target].append(path)
        return includers


class Dependents(Struct, frozen=True):
    """Everything that may read some files. Its sets are of units."""

    files: set[str]  # those files, and all that lead to them
    units: Callable[[str], BitMap]  # those that read one of `files`
    includers: Callable[[str], set[str]]  # of one of `files`
    certain: BitMap  # those that get there through sure includes alone
    settled: BitMap  # those that get there through no ambiguous name
    ambiguous: Counter[str]  # the ambiguous names that the others need, and how much each is used


class Files(Protocol):
    """What a snapshot says of each file by itself."""

    def __contains__(self, path: str) -> bool: ...

    def matching(self, paths: Selector) -> list[str]:
        """Those of the repository's files that match, new ones included."""

    def contents(self, path: str) -> bytes: ...

    def blob(self, path: str) -> str:
        """An id that is equal for equal contents."""

    def sizes(self, paths: Collection[str]) -> list[int]:
        """In bytes. Zero for a link, and for what is not a file of the repository."""

    def is_untracked(self, path: str) -> bool:
        """Whether it is the same on both sides, as a build's output or an installed header is."""

    def is_built(self, path: str) -> bool:
        """Whether it is untracked, but not installed: a build's output, or a file of a kit on a search path."""

    def holder(self, path: str) -> str:
        """The file that holds the text: the path itself, unless that is a symbolic link to a file."""

    def links(self) -> Mapping[str, Sequence[str]]:
        """For each file that has any, the symbolic links that lead to it."""

    def is_link(self, path: str) -> bool: ...

    def is_tracked(self, path: str) -> bool: ...

    def products(self, path: str) -> set[str]:
        """The lower-case names of the files that are generated from this one."""


class Graph(Protocol):
    """It never changes. Sets of units and of compilations are bitmaps in its numbering."""

    @property
    def numbering(self) -> Numbering: ...

    @property
    def files(self) -> Files: ...

    @property
    def platforms(self) -> Sequence[str]:
        """The platform of each layer, whose prices are alternatives. Empty if the layers are one build's."""

    def dependents(self, paths: Iterable[str]) -> Dependents: ...

    def reach(self, units: BitMap, reading: Reading) -> Reach: ...

    def edges(self, path: str, reading: Reading) -> list[Edge]: ...

    def hops(self, path: str, reading: Reading, to: str | None = None) -> list[Hop]:
        """Each include of the file, once for each target, in the order of their lines. `to` picks one target."""

    def candidates(self, hop: Hop) -> set[str]:
        """Every file that the line of a hop could lead to."""

    def prepare_hops(self, paths: Collection[str]) -> None:
        """Makes `hops` quicker for many files that are about to be asked for."""

    def chain(self, start: str, goal: str, reading: Reading, compilation: int | None = None) -> Chain:
        """A shortest chain that one compilation follows; empty if there is none."""

    def weights(self, nodes: Collection[str]) -> list[int]:
        """The microseconds that it takes to parse each node once, without what it includes."""

    def startup(self, compilations: BitMap) -> int:
        """The microseconds that it takes to start them all."""

    def doubts(self, path: str) -> Doubts: ...

    def unlisted_targets(self, path: str) -> set[str]:
        """What a file depends on that no compiler lists: modules, assemblers' files and the inputs of generators."""

    def is_probed(self, path: str) -> bool:
        """Whether some `__has_include` may name the file."""

    def is_sought(self, name: str) -> bool:
        """Whether some include asks for a file of this lower-case base name, although no tracked file bears it."""

    def unevaluated(self) -> list[BlindSpot]:
        """Includes through a macro that has no known value."""

    def bundled(self, unit: str) -> list[str]:
        """The repository's sources that a generated unit compiles, as in a unity build."""


class Doubts(Struct, frozen=True):
    """What the likely reading of a file leaves out."""

    undecided: list[tuple[str, tuple[str, ...]]] = []  # each operand that has no likely target, and its candidates
    searched: list[tuple[str, str]] = []  # each that is not found beside the file, and the `<name>` that it could be
    is_unpriced: bool = False  # The node is a header from outside the repository, and has no weight.


class Sides(Protocol):
    """The graphs at the base and the head of a change. They share one numbering."""

    @property
    def base(self) -> Graph: ...

    @property
    def head(self) -> Graph: ...

    @property
    def changes(self) -> Sequence[Change]: ...

    @property
    def rewired(self) -> Collection[str]:
        """At least the files whose edges differ, among those that a unit may read."""

    @property
    def rewired_anywhere(self) -> Collection[str]:
        """The same, among all files."""

    @property
    def only_adds_edges(self) -> bool:
        """True only if the head has every edge of the base."""

    def reach(self, units: BitMap, reading: Reading) -> tuple[Reach, Reach]:
        """What the units read at the base, and at the head. A file whose readers are the same keeps its bitmap."""

    def comparable(self, units: BitMap, held: Collection[Change] = ()) -> Sides:
        """The sides as they are judged for these units: no guess changes, and the held files keep their old text."""

    def alone(self, paths: Collection[str], *, every_command: bool = False) -> Sides:
        """The same files, with these as the units. Each is compiled by itself, as a unit that reads it is.

        With `every_command`, it has a compilation for each search path that it is read under, and no macros.
        """

    def including(self, paths: Collection[str]) -> set[str]:
        """The files at the head that may lead to any of these in some branch, whether or not a unit reads them."""

    def dangling(self) -> list[Hop]:
        """The head's includes of files that the change deleted or renamed."""

    def cause(self, hop: Hop) -> Hop:
        """The edited line that made the head follow an include: itself, or an #if or #define that switches it on."""
