"""What a change adds to every later build: the head's cost less the base's, over the units that both have."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from msgspec import Struct, structs
from pyroaring import BitMap

from impact_check.analysis.blame import blame
from impact_check.analysis.cost import MICROSECONDS, Tally, alternatives, text_readers
from impact_check.analysis.gains import Gains
from impact_check.model.graph import Graph, Reading, Sides
from impact_check.model.impact import Blame, Growth, OwnText
from impact_check.model.paths import is_internal

Measure = Callable[[Graph, Collection[str]], Sequence[int]]


class _Edit(Struct, frozen=True):
    """A changed file, for the compilations that read it on both sides."""

    path: str
    readers: BitMap
    microseconds: int  # more than before
    bytes: int


class GrowthMeter:
    """Only units that are rebuilt can grow, so only they are followed."""

    def __init__(self, sides: Sides, units: BitMap) -> None:
        self.sides = sides
        self.gains = Gains.of(sides, units, Reading.PRICED)
        self._losses = self.gains.reversed()

    def totals(self, units: BitMap | None, total_of: Callable[[str | None], float]) -> tuple[Growth, BitMap]:
        """The growth of some units, or of all, on the dearest platform; and their compilations on that platform.

        It has no percentage and no lines. The dearest platform is that which grows by the largest share of its total:
        by seconds, <windows.h> in the denominator would hide growth. Where none grows, it is that which gets lightest.
        """
        numbering = self.sides.head.numbering
        chosen = self.gains.new.reach.among if units is None else numbering.compilations_of(units)
        options = [(name, chosen & some) for name, some in alternatives(self.sides.head)]
        figures = [(self._cost.of(some), self._bytes.of(some), len(self._gainers & some)) for _, some in options]
        shares = [
            (cost and cost / (total_of(name) or 1), size, gainers)
            for (name, _), (cost, size, gainers) in zip(options, figures, strict=True)
        ]
        dearest = max(shares)
        if dearest[0] <= 0 and dearest[1] <= 0 and not dearest[2]:
            dearest = min(shares)
        (platform, among), (cost, size, _) = options[shares.index(dearest)], figures[shares.index(dearest)]
        gainers = numbering.units_of(self._gainers & among)
        # Splitting a header gives its readers one more, and may well leave them better off.
        limited = gainers if size > 0 else numbering.units_of(self._gainers_of_old_files & among)
        growth = Growth(
            seconds=cost / MICROSECONDS,
            platform=platform if len(set(shares)) > 1 else None,
            bytes=size,
            units=len(gainers),
            limited_units=len(limited),
        )
        return growth, among

    def microseconds(self, among: BitMap) -> int:
        """What some compilations cost more than they did."""
        return self._cost.of(among)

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
            if readers := was and was & text_readers(new.reach, new.graph.files, change.path):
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
