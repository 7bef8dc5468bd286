"""Resolves includes as a compiler does, along the search path of a compile database."""

from functools import cached_property

from impact_check.includes.guess import GuessingResolver
from impact_check.includes.resolve import DOUBTFUL, Name, Reading, Resolver, external, is_absolute
from impact_check.includes.standard import STANDARD_HEADERS
from impact_check.includes.tree import SourceTree
from impact_check.model.sources import SearchPath


class SearchingResolver(Resolver):
    def __init__(self, tree: SourceTree, search: SearchPath, guesser: GuessingResolver) -> None:
        super().__init__(tree)
        self._path, self._guesser = search, guesser
        self._angle = search.before_system + search.after_system

    def _search(self, name: Name) -> Reading:
        reading = self._first(name, self._path.quoted + self._angle if name.quoted else self._angle)
        if name.quoted and self._path.ancestors:
            roots, _ = self._guesser.candidates(name)
            if beside := [path for path in roots if path not in reading.targets]:
                found = reading.likely != external(name)
                return Reading(
                    (*reading.targets, *beside), DOUBTFUL, reading.likely if found or beside[1:] else beside[0]
                )
        return reading

    def _search_next(self, includer: str, name: Name) -> Reading:
        """The search resumes after the folder in which the includer was found, which may be any above it."""
        folders = self._path.quoted + self._angle
        starts = [at + 1 for at, folder in enumerate(folders) if includer.startswith(folder)]
        starts.sort(key=lambda start: folders[start - 1] + name.spelling != includer)
        starts.append(0)  # It may also have been found beside its own includer.
        readings = [self._first(name, folders[start:]) for start in starts]
        targets = dict.fromkeys(target for reading in readings for target in reading.targets)
        return Reading(tuple(targets), DOUBTFUL, readings[0].likely)

    def _first(self, name: Name, folders: tuple[str, ...]) -> Reading:
        for folder in ("",) if is_absolute(name) else folders:
            if found := self._locate(folder, name):
                hit = self._hit((*found, *self.tree.links.to_folder.get(folder, ())), name)
                if folder in self._path.after_system and name.spelling in STANDARD_HEADERS:
                    return Reading((*hit.targets, external(name), *self._shadows), DOUBTFUL, external(name))
                if folder in self._path.foreign:
                    return Reading((*hit.targets, external(name)), hit.doubt, external(name))
                if "/" in name.spelling and found[0] in self.tree.snapshot.ambient:
                    # A build that stages its headers copies them from files with the same ending.
                    return Reading((*hit.targets, *self._guesser.candidates(name)[0]), hit.doubt, hit.likely)
                return hit
        likely = self._template(name) or external(name)  # The build may have yet to make it.
        return Reading((external(name), *self._inputs(name), *self._shadows), DOUBTFUL, likely)

    @cached_property
    def _shadows(self) -> list[str]:
        """Project headers that bear a standard header's name: any system header may read them."""
        files = self.tree.files
        return [folder + name for folder in self._path.before_system for name in _ORDERED if folder + name in files]


_ORDERED = sorted(STANDARD_HEADERS)
