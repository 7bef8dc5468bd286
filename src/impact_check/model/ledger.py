"""A change's growth as rows that add up to it. Every format lists these same rows."""

from collections.abc import Iterator

from msgspec import Struct

from impact_check.model import words
from impact_check.model.impact import Blame, Growth

_MINOR = 0.01  # of the largest cause
_ROUNDING = 1e-7  # Costs are whole microseconds.


class Row(Struct, frozen=True):
    seconds: float
    note: str
    place: str = ""  # empty for a row that stands for several
    text: str = ""  # of an include
    is_unpriced: bool = False

    @property
    def figure(self) -> str:
        return "unpriced" if self.is_unpriced else figure(self.seconds)


def figure(seconds: float) -> str:
    """Returns a signed time that is zero only if the time is, so that small rows still add up."""
    return f"{seconds * 1000:+.2g} ms" if 0 < abs(seconds) < 0.001 else words.signed_duration(seconds)


def ledger(growth: Growth, limit: int) -> list[Row]:
    """Returns the causes, largest first whatever their sign. Minor ones, and those past the limit, share a row."""
    rows = sorted(_causes(growth), key=lambda row: -abs(row.seconds))
    shown = sum(abs(row.seconds) >= abs(rows[0].seconds) * _MINOR for row in rows[:limit])
    if len(rest := rows[shown:]) > 1:
        rows[shown:] = [Row(sum(row.seconds for row in rest), f"{len(rest):,} smaller ones together")]
    if seconds := remainder(growth):
        # Lines that bring the same file each bear all of it, whether they are added or removed.
        is_overlap = len(growth.includes if seconds < 0 else growth.removed) > 1
        note = "overlap: what several lines bring counts only once" if is_overlap else "other effects of the change"
        rows.append(Row(seconds, note))
    return rows


def remainder(growth: Growth) -> float:
    """Returns the total less the sum of its causes. It is mostly what they count more than once."""
    seconds = growth.seconds - sum(row.seconds for row in _causes(growth))
    return seconds if abs(seconds) > _ROUNDING else 0.0


def _causes(growth: Growth) -> Iterator[Row]:
    for line in growth.includes:
        is_unpriced = not line.seconds and line.include.target in growth.unpriced
        yield _of_include(line, f"new to {words.count(line.units, 'unit')}", is_unpriced)
    for line in growth.removed:
        if line.seconds:
            yield _of_include(line, f"gone from {words.count(line.units, 'unit')}")
    for file in growth.text:
        if file.seconds:
            note = f"{'more' if file.seconds > 0 else 'less'} code of its own, in {words.count(file.units, 'unit')}"
            yield Row(file.seconds, note, file.path)


def _of_include(line: Blame, note: str, is_unpriced: bool = False) -> Row:
    hop = line.include
    if hop.text and not hop.text.startswith(("#include", "#embed", "-include")):
        note = f"{hop.target} is {note}"  # The line is an #if or a #define.
    if line.shared:
        note += " (overlaps another line)"
    return Row(line.seconds, note, hop.place, hop.text or hop.target, is_unpriced)
