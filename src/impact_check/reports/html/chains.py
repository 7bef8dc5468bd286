"""The chains of the rebuilt units: to the change as a whole, or through one file."""

from collections.abc import Iterable, Mapping

from pyroaring import FrozenBitMap

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.routes import Routes, find_routes
from impact_check.model.exploration import Step
from impact_check.model.walk import walk

Steps = Mapping[str, Step | None]  # each file's next include; the end of a chain has none


class Chains:
    def __init__(self, impact: ChangeImpact) -> None:
        self._impact = impact
        self._units = {impact.units[number]: number for number in impact.rebuilt(impact.changes)}
        self._found: dict[tuple[str, ...], Routes] = {}
        self.usual = self.to(*(path for change in impact.changes for path in change.paths))

    def to(self, *paths: str) -> Routes:
        """Returns each rebuilt unit's chain to the nearest of the files."""
        if paths not in self._found:
            self._found[paths] = find_routes([self._impact.head, self._impact.base], paths, self._units)
        return self._found[paths]

    def readers(self, path: str) -> FrozenBitMap:
        """Returns the rebuilt units that are likely to read the file or, if none is, those that may."""
        routes = self.to(path)
        possible = self._units.keys() & routes.steps.keys()
        return FrozenBitMap(self._units[unit] for unit in possible - routes.unlikely or possible)

    def through(self, path: str, onward: Routes) -> Steps:
        """Returns the chains that lead to the file, and from there along `onward` to a changed file."""
        return self.to(path).steps | on_chains(onward.steps, [path])


def on_chains(steps: Steps, starts: Iterable[str]) -> dict[str, Step | None]:
    """Returns the steps that the chains from some files take."""

    def following(path: str) -> list[str]:
        step = steps[path]
        return [step.include.target] if step else []

    return {path: steps[path] for path in walk([path for path in starts if path in steps], following)}
