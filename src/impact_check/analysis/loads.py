"""The values that budgets limit, on both sides of a change: what a file costs by itself, and who reads it."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property

from pyroaring import BitMap

from impact_check.analysis.cost import MICROSECONDS, Costs, alternatives, text_readers
from impact_check.analysis.gains import CHAINS, Gains, Side
from impact_check.analysis.growth import GrowthMeter
from impact_check.analysis.rebuild import all_units
from impact_check.model.budget import Cost, Readership, Widening
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Graph, Reading, Sides
from impact_check.model.impact import Growth
from impact_check.model.paths import Selector, is_header, is_internal, is_source
from impact_check.model.walk import walk


class ChangeLoads:
    """It implements `model.impact.Loads`, which says what each method returns."""

    def __init__(self, sides: Sides, held: Collection[Change], of_rebuilt: Callable[[], Gains]) -> None:
        """The `held` changes count as undone. `of_rebuilt` gives the gains that growth has already worked out."""
        self._sides, self._held, self._of_rebuilt = sides, held, of_rebuilt
        self._alone: dict[Selector, FilesAlone] = {}

    def costs(self, paths: Selector) -> list[Cost]:
        if self._sides.base is self._sides.head:
            return []
        if paths not in self._alone:
            self._alone[paths] = FilesAlone(self._sides, code_matching(self._sides.head, paths), self._held)
        return self._alone[paths].costs if self._alone[paths].is_touched else []

    def why_dearer(self, paths: Selector, path: str) -> Growth:
        return self._alone[paths].why_dearer(path)

    def chain(self, paths: Selector, path: str, below: str) -> Chain:
        return self._alone[paths].chain(path, below)

    def readerships(self, paths: Selector) -> list[Readership]:
        if self._sides.base is self._sides.head or not any(map(paths, self._with_other_readers)):
            return []
        gains, totals = self._gains, (len(all_units(self._sides.base)), len(self._counted_units))
        names = {*gains.new.reach.readers, *self._with_other_readers}
        return [
            Readership(path, reach_of(gains.old, gains.old_name(path)), reach_of(gains.new, path), *totals)
            for path in sorted(names)
            if not is_internal(path) and paths(path)
        ]

    def why_wider(self, path: str) -> list[Widening]:
        gains = self._gains
        graph, reach = gains.new.graph, gains.new.reach
        gained = gains.texts.get(path, BitMap())
        names = [path, *graph.files.links().get(path, ())]
        leading = walk(names, lambda node: filter(gains.nodes.__contains__, reach.includers.get(node, ())))
        edges = [(source, target, some & gained) for source, target, some in gains.gaining_edges if target in leading]
        edges.sort(key=lambda edge: -len(graph.numbering.units_of(edge[2])))
        found = []
        for rank, (source, target, readers) in enumerate(edge for edge in edges if edge[2]):
            hop, example = gains.hop(source, target), readers.min()
            ends = ((gains.unit(example), source), (target, path)) if rank < CHAINS else ()
            legs = [graph.chain(start, goal, Reading.PRICED, example) for start, goal in ends]
            chain = (*legs[0], hop, *legs[1]) if legs else ()
            found.append(Widening(self._sides.cause(hop), len(graph.numbering.units_of(readers)), chain))
        return found

    @cached_property
    def _counted_units(self) -> BitMap:
        """The head's units, but for new ones that count as undone."""
        head = self._sides.head
        undone = (head.numbering.numbers.get(change.path) for change in self._held if change.status == "added")
        return all_units(head) - BitMap(number for number in undone if number is not None)

    @cached_property
    def _with_other_readers(self) -> set[str]:
        """The nodes that gain or lose a reader. To find these, only the units that the change touches are followed."""
        base, head, gains = self._sides.base, self._sides.head, self._of_rebuilt()
        old, new = all_units(base), self._counted_units
        arriving, leaving = head.reach(new - old, Reading.PRICED), base.reach(old - new, Reading.PRICED)
        nodes = {*gains.nodes, *gains.reversed().nodes, *arriving.readers, *leaving.readers}
        return {head.files.holder(node) for node in nodes if not is_internal(node)}

    @cached_property
    def _gains(self) -> Gains:
        units = all_units(self._sides.base) | self._counted_units
        return Gains.of(self._sides.comparable(units, self._held), units, Reading.PRICED)


class FilesAlone:
    """Some files, each compiled by itself."""

    def __init__(self, sides: Sides, files: Collection[str], held: Collection[Change] = ()) -> None:
        alone = sides.alone(files, every_command=False)
        self._units = all_units(alone.head)
        self._sides = alone.comparable(self._units, held)

    @cached_property
    def is_touched(self) -> bool:
        """Whether any of them reads a changed or rewired file, on either side."""
        paths = {path for change in self._sides.changes for path in change.paths}.union(self._sides.rewired)
        reaches = (side.reach(self._units, Reading.PRICED) for side in (self._sides.base, self._sides.head))
        return any(not paths.isdisjoint(reach.files) for reach in reaches)

    @cached_property
    def costs(self) -> list[Cost]:
        before, after = self._dearest(self._sides.base), self._after
        return [
            Cost(path, before.get(path, (0, 0))[0] / MICROSECONDS, microseconds / MICROSECONDS)
            for path, (microseconds, _) in after.items()
        ]

    def why_dearer(self, path: str) -> Growth:
        _, compilation = self._after[path]
        return self._meter.explained(Growth(), BitMap([compilation]))

    def chain(self, path: str, below: str) -> Chain:
        _, compilation = self._after[path]
        return self._sides.head.chain(path, below, Reading.PRICED, compilation)

    @cached_property
    def _meter(self) -> GrowthMeter:
        return GrowthMeter(self._sides, self._units)

    @cached_property
    def _after(self) -> dict[str, tuple[int, int]]:
        return self._dearest(self._sides.head)

    def _dearest(self, graph: Graph) -> dict[str, tuple[int, int]]:
        """Returns the cost and the number of each file's dearest compilation, by the file's name at the head."""
        options = defaultdict(list)
        for compilation, microseconds in Costs(graph, self._units).each().items():
            options[graph.numbering.unit_of(compilation)].append((microseconds, compilation))
        return {path: max(some) for path, some in options.items()}


def code_matching(graph: Graph, paths: Selector) -> list[str]:
    """Returns the repository's files that match, but for those that are not code, such as a folder's README."""
    files = graph.files.matching(paths)
    others = [path for path in files if not (is_header(path) or is_source(path))]
    if not others:
        return files
    dependents = graph.dependents(others)
    unread = {path for path in others if not dependents.includers(path)}
    return [path for path in files if path not in unread]


def reach_of(side: Side, path: str) -> int:
    """Returns how many units read a file, on the platform where most do."""
    readers = text_readers(side.reach, side.graph.files, path)
    return max(len(side.graph.numbering.units_of(readers & among)) for _, among in alternatives(side.graph))
