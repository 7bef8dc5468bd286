"""What an include leads to, and the interface of whatever finds that out."""

from collections.abc import Iterable
from posixpath import normpath
from typing import Protocol

from msgspec import Struct
from pyroaring import BitMap

from impact_check.libraries.table import is_library_header
from impact_check.resolve.standard import STANDARD_HEADERS
from impact_check.scan.facts import Include

SURE, DOUBTFUL, AMBIGUOUS, MISSING = range(4)  # The last: no file ends in the spelling, and no library has it.
UNREADABLE = "\0unreadable"  # a node for any header that cannot be read, and so may define any macro


class Choice(Struct, frozen=True, gc=False):
    """What an include reads for some compilations."""

    targets: tuple[str, ...]  # every file that it could read
    likely: str | None
    doubt: int = SURE
    holds_for: BitMap | None = None  # None for all compilations
    candidates: tuple[str, ...] = ()  # the files that the likely one was guessed from


class Resolution(Struct, frozen=True, eq=False, gc=False):
    """What an include reads. Includes that read the same share one, and nearly always it has one choice."""

    choices: tuple[Choice, ...]
    is_neighbour: bool = False  # found beside the includer


NOWHERE = Resolution(())


class Resolver(Protocol):
    def resolve(self, includer: str, include: Include) -> Resolution: ...

    def resolve_all(self, includers: list[str], include: Include) -> Iterable[tuple[Resolution, list[str]]]:
        """The files that hold one include, grouped by what it reads for them."""

    def installed(self, external: str) -> list[Choice]:
        """The files outside the repository that hold an external header's text, where a build says so."""


def external(spelling: str) -> str:
    """The node for a header from outside the repository, such as `<regex>`."""
    return f"<{spelling}>"


def library_name(spelling: str) -> str | None:
    """The name under which the system or a well-known library has this header, if one does."""
    for name in (spelling, tidy(spelling).lower()):
        if name in STANDARD_HEADERS or is_library_header(name):
            return name
    return None


def tidy(spelling: str) -> str:
    """The spelling with no `.`, `..` or doubled slash."""
    return normpath("/" + spelling).lstrip("/")


def is_absolute(spelling: str) -> bool:
    return spelling.startswith("/") or spelling[1:2] == ":"
