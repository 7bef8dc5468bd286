"""Answers about a repository as it stands: why a header is read, what is worth cutting, and pictures."""

from typing import Literal

from msgspec import Struct

from impact_check.model.graph import Chain, Hop


class Step(Struct, frozen=True):
    """An include, and how sure it is that it reads its target."""

    include: Hop
    candidates: int  # the files that its name could mean
    likely: bool


class Includer(Struct, frozen=True):
    step: Step
    units: int
    only: int  # those that read no other includer


class Why(Struct, frozen=True, kw_only=True):
    header: str
    unit: str | None = None  # the one that was asked about
    units: int = 0
    units_total: int = 0
    likely: int = 0  # those that read it when each name has only its likely meaning
    ambiguous: int = 0  # those that count only because a name has several candidates
    includers: list[Includer] = []  # the first few, by the units that they bring
    includers_total: int = 0
    chains: list[list[Step]] = []  # shortest first
    warnings: list[str] = []


class HotHeader(Struct, frozen=True):
    path: str
    units: int
    edits: int

    @property
    def rebuilds(self) -> int:
        return self.units * self.edits


class Usage(Struct, frozen=True):
    """What a file uses from one of its includes."""

    # Nothing; only what a forward declaration gives; only what smaller headers give; or the header itself.
    verdict: Literal["unused", "declaration", "smaller", "needed"]
    names: list[str] = []
    instead: list[str] = []  # the lines that would do in its place
    reason: str = ""  # why it is needed


class Cut(Struct, frozen=True):
    """What cutting one include saves, net of every other route and of the includes that take its place."""

    include: Hop
    usage: Usage
    units: int  # those that no longer read its target
    seconds: float
    bytes: int
    percent: float  # of the build's seconds
    cost: float  # the seconds that would be saved if nothing took its place
    chain: Chain  # from one of those units


class Hotspots(Struct, frozen=True, kw_only=True):
    units_total: int
    seconds_total: float  # what it takes to parse them all
    bytes_total: int  # what they read of the repository
    commits: int
    shallow: bool
    headers: list[HotHeader]
    cuts: list[Cut]
    warnings: list[str]


class Node(Struct, frozen=True):
    """A file, or a folder that stands for several."""

    name: str
    kind: Literal["focus", "unit", "header", "folder", "external"]
    files: int = 1

    @property
    def label(self) -> str:
        return f"{self.name} ({self.files:,} files)" if self.files > 1 else self.name


class Arrow(Struct, frozen=True, order=True):
    source: int  # positions in `Picture.nodes`
    target: int
    includes: int
    doubtful: bool  # none of them is likely


class Picture(Struct, frozen=True):
    nodes: list[Node]
    arrows: list[Arrow]
    warnings: list[str] = []
