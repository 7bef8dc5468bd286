"""What a change does to the build. Sets of units are bitmaps over positions in `Impact.units`."""

from collections.abc import Collection, Sequence
from typing import Protocol, Self

from msgspec import Struct
from pyroaring import BitMap

from impact_check.model import words
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Hop
from impact_check.model.paths import Matcher


class Blame(Struct, frozen=True):
    """An added include, priced net of what its units already read."""

    include: Hop
    bytes: int
    units: int
    shared: bool  # another added line brings in some of the same bytes
    chain: Chain
    mostly: str | None = None  # a file further down that is most of the bytes

    @property
    def price(self) -> str:
        cost = f"adds {words.size(self.bytes, '')} in" if self.bytes else "is new to"
        shared = " (overlaps another line)" if self.shared else ""
        mostly = f", mostly {self.mostly}" if self.mostly else ""
        return f"{self.include.text or self.include.target} {cost} {words.count(self.units, 'unit')}{mostly}{shared}"


class OwnText(Struct, frozen=True):
    """Growth because a file that units already read got longer or shorter."""

    path: str
    bytes: int
    units: int


class Growth(Struct, frozen=True):
    bytes: int = 0
    percent: float = 0.0
    units: int = 0  # those that gain a header
    includes: list[Blame] = []  # dearest first
    text: list[OwnText] = []  # largest first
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


class Impact(Protocol):
    @property
    def units(self) -> Sequence[str]: ...

    @property
    def changes(self) -> Sequence[Change]: ...

    def only(self, changes: Collection[Change]) -> Self:
        """As if the other files had not changed, for growth, dependencies and cycles."""

    def brought_in_by(self, changes: Collection[Change]) -> dict[Change, Change]:
        """These changes, and the new files that only they include, each with the change that it is owed to."""

    def units_in(self, part: Matcher) -> BitMap:
        """Those that match, or that compile a source which does."""

    def rebuilt(self, changes: Collection[Change]) -> BitMap: ...

    def seconds(self, units: BitMap) -> float | None:
        """The CPU time to compile them, if a build has recorded it."""

    def spread(self, change: Change, units: BitMap) -> Spread: ...

    def growth(self, part: Matcher | None = None) -> Growth:
        """Of all units, or of those that match."""

    def new_dependencies(self, source: Matcher, target: Matcher) -> list[Dependency]: ...

    def new_cycles(self) -> list[Chain]:
        """Each starts with the added include that closes it."""
