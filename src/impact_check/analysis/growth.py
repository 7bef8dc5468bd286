"""What a change adds to every later build: the head's cost less the base's, over the units that both have."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from math import isclose

from msgspec import Struct, structs
from pyroaring import BitMap

from impact_check.analysis.blame import blame
from impact_check.analysis.cost import MICROSECONDS, Tally, alternatives, text_readers
from impact_check.analysis.gains import Gains, Side
from impact_check.model.graph import Graph, Reading, Sides
from impact_check.model.impact import Blame, Growth, OwnText
from impact_check.model.paths import is_internal

type Measure = Callable[[Graph, Collection[str]], Sequence[int]]


class _Edit(Struct, frozen=True):
    """A changed file, for the compilations that read it on both sides."""

    path: str
    readers: BitMap
    microseconds: int  # more than before
    bytes: int


class _Option(Struct, frozen=True):
    """The growth on one platform."""

    platform: str | None
    among: BitMap
    percent: float
    seconds: float
    bytes: int
    gainers: int

    def rank(self) -> tuple[float, ...]:
        return self.percent, self.seconds, self.bytes, self.gainers

    def is_like(self, other: _Option) -> bool:
        """Whether the two add so nearly the same that naming the platform would be noise."""
        return all(
            isclose(mine, theirs, rel_tol=0.05) for mine, theirs in zip(self.rank()[1:], other.rank()[1:], strict=True)
        )


class GrowthMeter:
    """Only units that are rebuilt can grow, so only they are followed."""

    def __init__(self, sides: Sides, units: BitMap, real: Side | None = None) -> None:
        """`real` is the head as it is, if that of the sides holds some files back."""
        self.sides = sides
        self.gains = Gains.of(sides, units, Reading.PRICED, real)
        self._losses = self.gains.reversed()

    def totals(self, units: BitMap | None, total_of: Callable[[str | None], float] | None) -> tuple[Growth, BitMap]:
        """The growth of some units, or of all, on the dearest platform; and their compilations on that platform.

        Given each platform's total in seconds, it has a percentage, and the dearest is that which grows by the largest
        share: <windows.h> in the total must not hide growth elsewhere. Where none grows, it is the one that saves most.
        """
        numbering = self.sides.head.numbering
        chosen = self.gains.new.reach.among if units is None else numbering.compilations_of(units)
        options = [self._option(name, chosen & some, total_of) for name, some in alternatives(self.sides.head)]
        dearest = max(options, key=_Option.rank)
        if max(dearest.rank()) <= 0:
            dearest = min(options, key=_Option.rank)
        among, size = dearest.among, dearest.bytes
        gainers = numbering.units_of(self._gainers & among)
        # Splitting a header gives its readers one more, and may well leave them better off.
        limited = gainers if size > 0 else numbering.units_of(self._gainers_of_old_files & among)
        growth = Growth(
            seconds=dearest.seconds,
            percent=dearest.percent,
            platform=None if all(map(dearest.is_like, options)) else dearest.platform,
            bytes=size,
            units=len(gainers),
            limited_units=len(limited),
        )
        return growth, among

    def microseconds(self, among: BitMap) -> int:
        """What some compilations cost more than they did."""
        return self._cost.of(among)

    def _option(self, platform: str | None, among: BitMap, total_of: Callable[[str | None], float] | None) -> _Option:
        seconds = self._cost.of(among) / MICROSECONDS
        percent = 100 * seconds / (total_of(platform) or abs(seconds)) if seconds and total_of else 0.0
        return _Option(platform, among, percent, seconds, self._bytes.of(among), len(self._gainers & among))

    def explained(self, growth: Growth, among: BitMap) -> Growth:
        """The growth of some compilations, with the lines and files that make it up."""
        changed = {path for change in self.sides.changes for path in change.paths}
        added = blame(self.gains, among, changed)
        return structs.replace(
            growth,
            includes=[structs.replace(line, include=self.sides.cause(line.include)) for line in added],
            removed=list(map(_as_saving, blame(self._losses, among, (), chains=False))),
            text=self._own_text(among),
            unpriced=self.unpriced(among),
        )

    def unpriced(self, among: BitMap) -> list[str]:
        """The headers that the compilations gain, and that have no known weight."""
        head = self.sides.head
        outside = (node for node in self.gains.nodes if node not in head.files or head.files.is_untracked(node))
        return [node for node in outside if self.gains.nodes[node].intersect(among) and head.doubts(node).is_unpriced]

    @cached_property
    def _cost(self) -> Tally:
        return self._tally(lambda graph, paths: graph.weights(paths), [edit.microseconds for edit in self._edits])

    @cached_property
    def _bytes(self) -> Tally:
        return self._tally(lambda graph, paths: graph.files.sizes(paths), [edit.bytes for edit in self._edits])

    def _tally(self, measure: Measure, edited: list[int]) -> Tally:
        gained, lost = self.gains.texts, self._losses.texts
        return Tally(
            [
                *zip(gained.values(), measure(self.sides.head, gained), strict=True),
                *zip(lost.values(), (-amount for amount in measure(self.sides.base, lost)), strict=True),
                *zip((edit.readers for edit in self._edits), edited, strict=True),
            ]
        )

    @cached_property
    def _edits(self) -> list[_Edit]:
        old, new, lasting = self.gains.old, self.gains.new, {}
        for change in self.sides.changes:
            was = text_readers(old.reach, old.graph.files, change.old_path or change.path)
            if readers := self.gains.really(change.path, was & text_readers(new.reach, new.graph.files, change.path)):
                lasting[change.path] = readers
        paths, old_paths = list(lasting), list(map(self.gains.old_name, lasting))
        weights = zip(new.graph.weights(paths), old.graph.weights(old_paths), strict=True)
        sizes = zip(new.graph.files.sizes(paths), old.graph.files.sizes(old_paths), strict=True)
        return [
            _Edit(path, lasting[path], weight[0] - weight[1], size[0] - size[1])
            for path, weight, size in zip(paths, weights, sizes, strict=True)
        ]

    @cached_property
    def _gainers(self) -> BitMap:
        """The compilations that gain a header."""
        return BitMap.union(
            BitMap(), BitMap(), *(some for node, some in self.gains.texts.items() if not is_internal(node))
        )

    @cached_property
    def _gainers_of_old_files(self) -> BitMap:
        created = {change.path for change in self.sides.changes if change.status == "added"}
        older = (some for node, some in self.gains.texts.items() if node not in created and not is_internal(node))
        return BitMap.union(BitMap(), *older)

    def _own_text(self, among: BitMap) -> list[OwnText]:
        found = []
        for edit in self._edits:
            if (edit.microseconds or edit.bytes) and (readers := edit.readers & among):
                units, times = len(self.sides.head.numbering.units_of(readers)), len(readers)
                found.append(OwnText(edit.path, edit.microseconds * times / MICROSECONDS, edit.bytes * times, units))
        return sorted(found, key=lambda file: (-abs(file.seconds), -abs(file.bytes), file.path))


def _as_saving(line: Blame) -> Blame:
    return structs.replace(line, seconds=-line.seconds or 0.0, bytes=-line.bytes)
