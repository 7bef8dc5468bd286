"""Compilations for files that have no command of their own, such as headers."""

from collections.abc import Mapping, Sequence

from msgspec import structs
from pyroaring import BitMap

from impact_check.graph.compilations import Built, language_of
from impact_check.graph.graph import IncludeGraph
from impact_check.graph.making import Setting, for_commands, for_platforms
from impact_check.model.paths import is_source
from impact_check.model.sources import Compilation


def setting_for_files(
    files: Sequence[str], graphs: Sequence[IncludeGraph], old_names: Mapping[str, str], *, every_command: bool
) -> Setting:
    """Each file compiled as the units that read it are: as the first of them, or under each search path."""
    compilations = graphs[0].parts.compilations
    if not isinstance(compilations, Built):
        has_cxx = any(language_of(unit) == "c++" for unit in graphs[-1].numbering.numbers)
        platforms = compilations.platforms[:1] if every_command else compilations.platforms
        return for_platforms(files, platforms, "c++" if has_cxx else "c")

    def commands(path: str) -> list[Compilation]:
        solutions = (graph.parts.macros.of_build for graph in graphs)
        names = (path, old_names.get(path, path))
        found = (solution.readers.get(name, BitMap()) for solution in solutions if solution for name in names)
        if not (readers := BitMap.union(BitMap(), *found)):
            return [Compilation(path, None, dialect="" if is_source(path) else "c++")]
        if every_command:
            return [
                Compilation(path, search) for search, some in compilations.searches.items() if some.intersect(readers)
            ]
        first = compilations.by_number[readers.min()]
        return [structs.replace(first, unit=path, dialect=first.dialect or language_of(first.unit))]

    return for_commands(files, list(map(commands, files)), "alone", compilations.searches)
