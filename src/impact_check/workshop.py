"""Shows a measured repository to `mending/`: its files, their includes and their outlines."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property

from impact_check.cache import Cache
from impact_check.check import Measurement
from impact_check.libraries.table import dialect_of
from impact_check.mending.codebase import Codebase, Cut
from impact_check.model.graph import Hop, Reach, Reading
from impact_check.model.paths import is_external, is_internal
from impact_check.model.walk import walk
from impact_check.names import libraries
from impact_check.names.outline import Outline
from impact_check.names.store import OutlineStore
from impact_check.policy.layout import layout_of


class Workshop:
    """The head of a measurement. `reach` has the compilations that decide which includes are sure."""

    def __init__(self, measurement: Measurement, reach: Reach, store: Cache) -> None:
        self.graph, self.reach = measurement.graph, reach
        self._outlines = OutlineStore(store)
        self._is_excluded = layout_of(measurement.policy).is_excluded
        self.targets = cache(self._targets)
        self.unsure = cache(self._unsure)
        self.outline = cache(self._outline)
        self.is_editable = cache(self._is_editable)

    def codebase(self, tops: Iterable[str] = ()) -> Codebase:
        """Returns the files to plan a cut on. Only the `tops`, and what they read, count as includers."""
        return Codebase(_Source(self, tops))

    def save(self) -> None:
        """Keeps the outlines for later runs."""
        self._outlines.save()

    def _targets(self, path: str) -> Sequence[str]:
        if is_external(path):
            return libraries.brought_by(path, self._dialect)
        targets = (edge.target for edge in self.graph.edges(path, Reading.EVERY_BRANCH))
        return [target for target in dict.fromkeys(targets) if not is_internal(target)]

    def _unsure(self, path: str) -> Collection[str]:
        if is_external(path):
            return ()
        if readers := self.reach.readers[path]:
            sure = {target for target, flow in self.reach.flows(path).items() if len(flow) == len(readers)}
        else:
            sure = {edge.target for edge in self.graph.edges(path, Reading.PRICED)}
        return set(self.targets(path)) - sure

    def _outline(self, path: str) -> Outline:
        files = self.graph.files
        return self._outlines.get(files.blob(files.holder(path)), lambda: files.contents(path))

    def _is_editable(self, path: str) -> bool:
        files = self.graph.files
        return path in files and not (files.is_untracked(path) or files.is_link(path) or self._is_excluded(path))

    @cached_property
    def _dialect(self) -> str:
        units = self.graph.numbering.numbers
        return dialect_of("c" if 2 * sum(unit.endswith(".c") for unit in units) > len(units) else "c++")


class _Source:
    """It implements `mending.codebase.Source`, which says what each method returns."""

    def __init__(self, workshop: Workshop, tops: Iterable[str]) -> None:
        self._workshop, self._tops = workshop, tops

    def targets(self, path: str) -> Sequence[str]:
        return self._workshop.targets(path)

    def unsure(self, path: str) -> Collection[str]:
        return self._workshop.unsure(path)

    def includers(self, path: str) -> Sequence[str]:
        return self._includers.get(path, ())

    def contents(self, path: str) -> bytes:
        return self._workshop.graph.files.contents(path)

    def outline(self, path: str) -> Outline:
        return self._workshop.outline(path)

    def is_editable(self, path: str) -> bool:
        return self._workshop.is_editable(path)

    @cached_property
    def _includers(self) -> Mapping[str, list[str]]:
        includers, targets = defaultdict(list), self._workshop.targets
        for path in walk(self._tops, targets):
            for target in targets(path):
                includers[target].append(path)
        return includers


def cut_of(hop: Hop) -> Cut:
    return Cut(hop.path, hop.line or 0, hop.target)
