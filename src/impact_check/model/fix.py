"""The result of `fix`: a patch, what it saves, and how far it is proven."""

from msgspec import Struct

from impact_check.model.graph import Hop


class Made(Struct, frozen=True):
    """A cut that the patch makes."""

    include: Hop
    seconds: float  # saved in every full build, on top of the cuts before it
    percent: float
    instead: list[str]  # the lines that its file gets
    moved_to: list[str]  # the other files that get an include or a declaration
    is_held_by_forbid: bool  # Its file is a header, and no longer reaches the target at all.


class Refused(Struct, frozen=True):
    include: Hop
    reason: str


class Unproven(Struct, frozen=True, order=True):
    unit: str
    reason: str


class Fix(Struct, frozen=True, kw_only=True):
    patch: bytes = b""
    files: list[str] = []  # those that it edits
    applied: bool = False
    made: list[Made] = []
    refused: list[Refused] = []
    unmendable: list[str] = []  # the broken limits that no include line is to blame for
    compiled: int = 0  # the compilations that passed
    unproven: list[Unproven] = []
    unbuilt: list[str] = []  # files that read a cut line but that no compilation reads
    warnings: list[str] = []

    @property
    def has_failed(self) -> bool:
        return not self.patch and bool(self.refused or self.unmendable)
