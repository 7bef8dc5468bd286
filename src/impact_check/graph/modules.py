"""C++20 modules. An import leads to the unit that provides the module, which is compiled by its own command."""

from collections.abc import Callable

from pyroaring import BitMap

from impact_check.graph.compilations import Built, Compilations
from impact_check.graph.index import IncludeIndex
from impact_check.graph.solve import Solution
from impact_check.model.numbering import Numbering
from impact_check.resolve.resolution import AMBIGUOUS, SURE, Choice, Resolution
from impact_check.scan.facts import Directive, Include, include_at, lines_of


class Interfaces:
    """Resolves imports."""

    def __init__(self, index: Callable[[], IncludeIndex], compilations: Compilations, numbering: Numbering) -> None:
        self._index, self._numbering = index, numbering
        self._mapped = compilations.interfaces if isinstance(compilations, Built) else {}
        self._resolutions: dict[str, Resolution] = {}

    def __call__(self, include: Include) -> Resolution:
        if include.name not in self._resolutions:
            self._resolutions[include.name] = self._resolve(include.name)
        return self._resolutions[include.name]

    def importers(self, solution: Solution) -> list[tuple[BitMap, BitMap]]:
        """For each import in a build: the compilations of its interface, and those that import it."""
        index, pairs = self._index(), []
        for line in lines_of(Directive.IMPORT, index.files_with):
            for path in index.files_with[line]:
                importing = solution.readers[path] - solution.never.get((path, line), BitMap())
                for choice in self(include_at(line)).choices:
                    some = importing if choice.holds_for is None else importing & choice.holds_for
                    pairs += [(solution.readers.get(interface, BitMap()), some) for interface in choice.targets]
        return pairs

    def _resolve(self, module: str) -> Resolution:
        lines = self._index().naming([module])
        providers = sorted(
            {p for line, paths in lines if include_at(line).directive is Directive.MODULE for p in paths}
        )
        mapped = {unit: some for unit, some in self._mapped.get(module, {}).items() if unit in providers}
        choices = [Choice((unit,), unit, SURE, some) for unit, some in mapped.items()]
        rest = self._numbering.all.difference(*mapped.values()) if mapped else None
        if len(providers) == 1:
            return Resolution((Choice((providers[0],), providers[0]),))
        if providers:
            choices.append(Choice(tuple(providers), None, AMBIGUOUS, rest, tuple(providers)))
        return Resolution(tuple(choices))
