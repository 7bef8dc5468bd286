"""Limits as people write them: `300`, `25%`, `20MB`, `10min`, or a list of these."""

import re
from typing import ClassVar, Literal

from msgspec import Struct

type Measure = Literal["units", "percent", "bytes", "seconds"]

_SUFFIXES: dict[str, tuple[Measure, float]] = {
    **dict.fromkeys(("", "unit", "units"), ("units", 1)),
    "%": ("percent", 1),
    "b": ("bytes", 1),
    **{f"{prefix}b": ("bytes", 1000**power) for power, prefix in enumerate("kmgt", 1)},
    **{f"{prefix}ib": ("bytes", 1024**power) for power, prefix in enumerate("kmgt", 1)},
    "ms": ("seconds", 0.001),
    **dict.fromkeys(("s", "sec"), ("seconds", 1)),
    "min": ("seconds", 60),
    "h": ("seconds", 3600),
}
_LIMIT = re.compile(r"([0-9]{1,15}(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)\s*(\D*)")


class Limit(Struct, frozen=True):
    measure: Measure
    value: float
    text: str


class Limits:
    """Broken when any one value is above its limit."""

    measures: ClassVar[tuple[Measure, ...]]
    examples: ClassVar[str]
    pattern: ClassVar[str]

    def __init__(self, written: object) -> None:
        self.each = [self._parse(one) for one in (written if isinstance(written, list) else [written])]

    def _parse(self, written: object) -> Limit:
        parts = _LIMIT.fullmatch(written.strip()) if isinstance(written, str) else None
        measure, scale = _SUFFIXES.get(parts[2].lower(), (None, 0)) if parts else (None, 0)
        if not parts or measure is None or measure not in self.measures:
            shown = repr(written) if isinstance(written, str) else "This"
            raise ValueError(f"{shown} is not a limit here. Write {self.examples}, or a list of these.")
        value = float(parts[1]) * scale
        if parts[1].startswith("00"):
            raise ValueError(f"{written!r} looks like part of a number. Write limits without commas.")
        if measure == "units" and not value.is_integer():
            raise ValueError(f"{written} is not a whole number of units. Did you mean {parts[1]}%?")
        if measure == "percent" and value > 100 and "bytes" not in self.measures:
            raise ValueError(f"Nothing reaches over 100% of the units. Did you mean {parts[1]} units?")
        return Limit(measure, value, parts[1] + parts[2] if measure != "units" else f"{int(value):,}")


class RebuildLimits(Limits):
    measures = ("units", "percent", "seconds")
    examples = "units (300), a percentage (25%) or compile time (10min)"
    pattern = r"^[0-9_.]+\s*(%|units?|ms|s|sec|min|h)?$"


class GrowthLimits(Limits):
    measures = ("units", "percent", "seconds", "bytes")
    examples = "a percentage (0.5%), parsing time (30s), bytes (20MB) or units that gain a header (100)"
    pattern = r"^[0-9_.]+\s*(%|units?|ms|s|sec|min|h|([kKmMgGtT]i?)?[bB])?$"


class ReachLimits(Limits):
    measures = ("units", "percent")
    examples = "units (300) or a percentage of all units (40%)"
    pattern = r"^[0-9_.]+\s*(%|units?)?$"


class Duration:
    """A length of time such as `400ms`."""

    pattern = r"^[0-9_.]+\s*(ms|s|sec|min|h)$"

    def __init__(self, written: object) -> None:
        parts = _LIMIT.fullmatch(written.strip()) if isinstance(written, str) else None
        measure, scale = _SUFFIXES.get(parts[2].lower(), (None, 0)) if parts else (None, 0)
        if not parts or measure != "seconds":
            raise ValueError("Write a time with its unit, such as 400ms or 1.5s.")
        self.seconds, self.text = float(parts[1]) * scale, parts[1] + parts[2]

    def __repr__(self) -> str:
        return f"{self.seconds}s"
