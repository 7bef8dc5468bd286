"""What a change does to the build. Sets of units are bitmaps over positions in `Impact.units`."""

from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import Protocol, Self

from msgspec import Struct
from pyroaring import BitMap

from impact_check.model import words
from impact_check.model.budget import Cost, Readership, Widening
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Hop
from impact_check.model.paths import Matcher, Selector


class Detail(IntEnum):
    """How much of a growth to work out. Each step costs more than the one before."""

    TOTALS = 0
    PERCENT = 1
    LINES = 2


class Blame(Struct, frozen=True):
    """An added include, priced net of what its units already read; or a removed one, with negative figures."""

    include: Hop  # or the edited #if or #define that switches it on
    seconds: float
    bytes: int
    units: int
    shared: bool  # another line brings in some of the same files
    chain: Chain
    mostly: str | None = None  # a file further down that is most of the cost
    mostly_if: str | None = None  # the place of an include under an #if, on the shortest way to that file

    def price(self, *, in_bytes: bool = False) -> str:
        """A sentence on what the line costs, such as `#include <regex> adds 95 s in 410 units`."""
        amount = words.size(self.bytes, "") if in_bytes else words.duration(self.seconds)
        cost = f"adds {amount} in" if (self.bytes if in_bytes else self.seconds) else "is new to"
        line = self.include.text or self.include.target
        if not line.startswith(("#include", "#embed", "-include")) and self.include.text:
            line += f" switches on {self.include.target}, which"
        shared = " (overlaps another line)" if self.shared else ""
        mostly = f", mostly {self.mostly}" if self.mostly else ""
        mostly += f" (under an #if at {self.mostly_if})" if self.mostly_if else ""
        return f"{line} {cost} {words.count(self.units, 'unit')}{mostly}{shared}"


class OwnText(Struct, frozen=True):
    """Growth because a file that units already read got longer or shorter."""

    path: str
    seconds: float
    bytes: int
    units: int


class Growth(Struct, frozen=True, kw_only=True):
    """What a change adds to every later build. Seconds are the estimated CPU time to parse."""

    seconds: float = 0.0
    percent: float = 0.0  # of the base's seconds
    local_seconds: float = 0.0  # the part that sources add to themselves alone, which breaks no limit
    build_percent: float | None = None  # of the real build's CPU time, where a build has recorded it
    platform: str | None = None  # the one that is priced, if platforms differ
    bytes: int = 0  # of the repository's own files
    units: int = 0  # those that gain a header
    includes: list[Blame] = []  # dearest first
    removed: list[Blame] = []  # the largest saving first; their lines are the base's
    text: list[OwnText] = []  # largest first
    unpriced: list[str] = []  # the headers that units gain, and that have no known weight
    limited_units: int = 0  # `units`, less those that only read their old text split over more headers


class Carrier(Struct, frozen=True):
    """An include of a changed file, with the units that it brings which those before it do not."""

    include: Hop
    units: int


class Spread(Struct, frozen=True):
    chain: Chain
    carriers: list[Carrier]


class Dependency(Struct, frozen=True):
    """An added include through which some files come to depend on a header."""

    include: Hop
    sources: list[str]
    targets: list[str]
    chain: Chain  # from the first source to the first target


class Loads(Protocol):
    """The values of budgets at the base and the head of a change."""

    def costs(self, paths: Selector) -> list[Cost]:
        """Of every file that matches; or nothing, if the change bears on none of them."""

    def readerships(self, paths: Selector) -> list[Readership]:
        """Of every file or external header that matches; or nothing, if the change bears on none of them."""

    def why_dearer(self, paths: Selector, path: str) -> Growth:
        """The lines and files that add to the cost of one of the files that match."""

    def chain(self, paths: Selector, path: str, below: str) -> Chain:
        """A chain from one of the files that match to a file that it reads."""

    def why_wider(self, path: str) -> list[Widening]:
        """The widest first."""


class Impact(Protocol):
    @property
    def units(self) -> Sequence[str]: ...

    @property
    def changes(self) -> Sequence[Change]: ...

    def only(self, changes: Collection[Change]) -> Self:
        """As if the other files had not changed, for growth, dependencies and cycles."""

    def brought_in_by(self, changes: Collection[Change]) -> dict[Change, Change]:
        """These changes, and the new files that only they include, each with the change that it is owed to."""

    def units_in(self, part: Selector) -> BitMap:
        """Those that match, or that compile a source which does."""

    def rebuilt(self, changes: Collection[Change]) -> BitMap: ...

    def seconds(self, units: BitMap) -> float | None:
        """The CPU time to compile them, if a build has recorded it."""

    def spread(self, change: Change, units: BitMap) -> Spread: ...

    def growth(self, part: Selector | None = None, *, detail: Detail = Detail.LINES) -> Growth:
        """Of all units, or of those that match."""

    def spreading(self, part: Selector | None = None, *, detail: Detail = Detail.LINES) -> Growth:
        """The growth that limits judge: all but what sources add to themselves alone."""

    @property
    def loads(self) -> Loads: ...

    def new_dependencies(self, source: Matcher, target: Matcher) -> list[Dependency]: ...

    def new_cycles(self) -> list[Chain]:
        """Each starts with the added include that closes it."""
