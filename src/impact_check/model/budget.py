"""What budgets limit: the cost of a file by itself, and its reach."""

from msgspec import Struct

from impact_check.model import words
from impact_check.model.graph import Chain, Hop


class Cost(Struct, frozen=True):
    """The seconds to parse a unit that includes a file alone, on the dearest platform."""

    path: str
    before: float  # nothing for a new file
    after: float


class Readership(Struct, frozen=True):
    """The units that read a file, on the platform where most do."""

    path: str
    before: int
    after: int
    total_before: int
    total_after: int


class Widening(Struct, frozen=True):
    """An added include through which more units come to read a file."""

    include: Hop
    units: int
    chain: Chain  # from one of them to the file


class Standing(Struct, frozen=True):
    """A file's values as they are today."""

    path: str
    seconds: float | None  # None for an external header, whose cost no change can raise
    units: int
    units_total: int


def share(units: int, total: int) -> float:
    """Returns a percentage, rounded so that one which equals its limit does not pass it by a binary fraction."""
    return round(100 * units / max(total, 1), 9)


def units_of(units: int, total: int) -> str:
    """Returns a reach in words, such as `40 of 100 units (40%)`."""
    return f"{units:,} of {words.count(total, 'unit')} ({words.percent(share(units, total))})"


def milliseconds(seconds: float, digits: int = 0) -> str:
    """Returns a cost in the unit in which budgets are written."""
    return f"{1000 * seconds:,.{digits}f} ms" if seconds >= 0.001 else "under 1 ms"
