"""Edges that are not written out in the file that makes them."""

from collections.abc import Mapping, Sequence
from enum import Enum

from msgspec import Struct
from pyroaring import BitMap

from impact_check.scan.facts import Include, include_of


class Kind(Enum):
    """Where an extra edge comes from. Each value says how a report words it."""

    FORCED = "-include {spelling}"
    COMPUTED = "#include {macro}"
    PRECOMPILED = "(if it is forced in as a precompiled header)"
    GENERATED = "(generated from it)"
    RECORDED = "(in the recorded graph)"


class Extra(Struct, frozen=True, eq=False):
    """An include that is resolved as if it stood in `origin`. Many files may share one."""

    kind: Kind
    origin: str
    include: Include
    holds_for: BitMap | None = None  # None for all compilations
    is_likely: bool = True
    macro: str = ""  # the operand of a computed include

    @property
    def text(self) -> str:
        return self.kind.value.format(spelling=self.include.spelling, macro=self.macro)


type Extras = Mapping[str, Sequence[Extra]]  # by the file that they lead from


def possible_edge(kind: Kind, target: str) -> Extra:
    """An edge to a path of the repository, for the possible reading alone."""
    return Extra(kind, "", include_of(f'"{target}"'), is_likely=False)


def joined(first: Extras, second: Extras) -> Extras:
    if not first or not second:
        return first or second
    return {**first, **{path: [*first.get(path, ()), *extras] for path, extras in second.items()}}
