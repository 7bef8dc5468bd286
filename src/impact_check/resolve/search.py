"""Resolves includes as compilers do, for all the search paths of a build at once.

It finds the folders that have a spelling, and groups the compilations by which of those they search first.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from posixpath import normpath

from msgspec import Struct, structs
from pyroaring import BitMap

from impact_check.model.paths import folder_of, relative_to
from impact_check.model.sources import SearchPath
from impact_check.resolve.guess import Guesser
from impact_check.resolve.links import follow
from impact_check.resolve.listing import Listing
from impact_check.resolve.lookup import Lookup
from impact_check.resolve.resolution import (
    DOUBTFUL,
    MISSING,
    SURE,
    UNREADABLE,
    Choice,
    Resolution,
    external,
    is_absolute,
    library_name,
)
from impact_check.resolve.standard import STANDARD_HEADERS
from impact_check.scan.facts import Directive, Include, include_of
from impact_check.scan.scanner import Scanner


class _Place(Struct, frozen=True, order=True):
    """A folder's place on one search path."""

    rank: int
    folder: str
    is_for_quotes: bool = False
    is_foreign: bool = False
    is_after_system: bool = False


class Searcher(Lookup):
    def __init__(self, listing: Listing, scanner: Scanner, searches: Mapping[SearchPath | None, BitMap]) -> None:
        """`searches` has the compilations of each search path.

        Those under None are guessed for, in favour of the folders on any search path, even one that none has.
        """
        self._searches = [(search, some) for search, some in searches.items() if search and some]
        ignore_case = listing.ignore_case or {search.ignores_case for search, _ in self._searches} == {True}
        super().__init__(listing, scanner, ignore_case)
        self._searching = self._those()
        self._guessing = self._those(is_understood=False) | searches.get(None, BitMap())
        self._ancestors = self._those(ancestors=True)
        self._places: dict[str, list[tuple[int, _Place]]] = defaultdict(list)  # with the number of the search path
        self._installed: dict[tuple[str, ...], BitMap] = defaultdict(BitMap)
        for number, (search, some) in enumerate(self._searches):
            self._installed[search.installed] |= some
            for place in _places(search):
                self._places[place.folder].append((number, place))
        searched = {folder for search in searches if search for folder in (*search.quoted, *search.before_system)}
        self._guesser = Guesser(listing, scanner, searched)
        self._groups: dict[tuple[tuple[str, ...], bool], list[tuple[_Place | None, BitMap]]] = {}
        self._starts: dict[str, dict[str, list[str]]] = {}
        self._searched: dict[str, Resolution] = {}
        self._with_guess: dict[tuple[Resolution, Resolution], Resolution] = {}
        self.probes: dict[str, bool] = {}  # each place on disk that was asked about, and whether a file is there

    def installed(self, external: str) -> list[Choice]:
        if library_name(external[1:-1]):
            return []
        return [
            Choice((file,), file, SURE, choice.holds_for)
            for choice in self._along_paths(include_of(f'"{external[1:-1]}"')).choices
            for file in choice.targets[:1]
            if choice.likely == external and choice.doubt == SURE
        ]

    @cached_property
    def shadowing(self) -> set[str]:
        """The project's headers that any system header may read."""
        return set().union(*self._shadows)

    def _special_folders(self, include: Include) -> tuple[str, ...]:
        return self._guesser._special_folders(include) if self._guessing else ()

    def _beside(self, includer: str, spelling: str) -> tuple[str, ...] | None:
        if includer in self.listing.paths or not includer.startswith("../"):
            return super()._beside(includer, spelling)
        path = normpath(folder_of(includer) + spelling)  # beside an installed header
        return (path,) if self._is_file(os.path.join(self.listing.root, path)) else None

    def _search(self, includer: str, include: Include) -> Resolution:
        searched = self._along_paths(include)
        if not self._guessing:
            return searched
        key = searched, self._guesser._search(includer, include)
        if key not in self._with_guess:
            self._with_guess[key] = self._widened(*key)
        return self._with_guess[key]

    def _search_next(self, includer: str, include: Include) -> Resolution:
        """The search resumes after the folder in which the includer was found, which may be any above it."""
        hits, choices = self._hits(include), list[Choice]()
        outcomes: dict[tuple[_Place | None, ...], BitMap] = defaultdict(BitMap)
        for search, some in self._searches:
            places = _places(search)
            above = [place for place in places if includer.startswith(place.folder)]
            above.sort(key=lambda place: place.folder + include.spelling != includer)
            starts = [*(place.rank + 1 for place in above), 0]  # It may also have been found beside its own includer.
            outcomes[*(next((p for p in places[start:] if p.folder in hits), None) for start in starts)] |= some
        for firsts, some in outcomes.items():
            for position, place in enumerate(firsts):
                for choice in self._choices(include, place, hits, some):
                    choices.append(Choice(choice.targets, None if position else choice.likely, DOUBTFUL, some))
        resolution = Resolution(tuple(choices))
        return self._widened(resolution, self._guesser.resolve(includer, include)) if self._guessing else resolution

    def _along_paths(self, include: Include) -> Resolution:
        key = include.text if include.directive is Directive.EMBED else include.operand
        if not (resolution := self._searched.get(key)):
            hits, choices = self._hits(include), list[Choice]()
            if is_absolute(include.spelling):
                groups = [(_Place(0, "") if hits else None, self._searching)] if self._searching else []
            else:
                groups = self._grouped(tuple(hits), include.is_quoted)
            for place, some in groups:
                choices += self._choices(include, place, hits, some)
            choices = self._with_ancestors(include, choices) if include.is_quoted and self._ancestors else choices
            choices += self._in_other_folders(include)
            if not self._guessing:
                choices = [_for_all(one) if one.holds_for == self._searching else one for one in choices]
            resolution = self._searched[key] = Resolution(tuple(choices))
        return resolution

    def _hits(self, include: Include) -> dict[str, tuple[str, ...]]:
        """Each searched folder that has the spelling, and what is found there."""
        spelling = include.spelling
        if is_absolute(spelling):
            folders = [""]
        else:
            steps, rest = ("", spelling) if self._is_plain(spelling) else self._split(spelling)
            starts = self._starting_from(steps)
            endings = (path[: -len(rest)] for path in self.listing.ending_in(rest))
            folders = [*(folder for ending in endings for folder in starts.get(ending, ())), *self._folders_above]
        return {folder: found for folder in folders if (found := self._locate(folder, spelling))}

    def _split(self, spelling: str) -> tuple[str, str]:
        """The spelling's first steps, such as `../`, and the rest, which can be joined to a folder as text."""
        parts, special = spelling.split("/"), {"", ".", "..", *self.listing.folder_link_names}
        plain = max((at + 1 for at, part in enumerate(parts[:-1]) if part in special), default=0)
        return "".join(f"{part}/" for part in parts[:plain]), "/".join(parts[plain:])

    def _starting_from(self, steps: str) -> dict[str, list[str]]:
        """For each folder that some steps lead to from a searched one, those searched folders."""
        if steps not in self._starts:
            starts = self._starts[steps] = defaultdict(list)
            for folder in self._places:
                end = folder
                if steps:
                    reached, _ = follow(folder + steps, self.listing.link_texts, self.listing.root, last=True) or (
                        "\0",
                        [],
                    )
                    end = f"{reached}/".lstrip("/")
                starts[end].append(folder)
        return self._starts[steps]

    def _grouped(self, folders: tuple[str, ...], is_quoted: bool) -> list[tuple[_Place | None, BitMap]]:
        """The compilations by which of the folders they search first, and then those that search none."""
        if (folders, is_quoted) not in self._groups:
            first: dict[int, _Place] = {}
            for folder in folders:
                for number, place in self._places[folder]:
                    if is_quoted or not place.is_for_quotes:
                        first[number] = min(place, first.get(number, place))
            groups: dict[_Place | None, BitMap] = defaultdict(BitMap)
            for number, place in first.items():
                groups[_Place(0, place.folder, False, place.is_foreign, place.is_after_system)] |= self._searches[
                    number
                ][1]
            if rest := self._searching.difference(BitMap(), *groups.values()):
                groups[None] = rest
            self._groups[folders, is_quoted] = list(groups.items())
        return self._groups[folders, is_quoted]

    def _choices(
        self, include: Include, place: _Place | None, hits: dict[str, tuple[str, ...]], some: BitMap
    ) -> Iterator[Choice]:
        """What the include reads for compilations that find it in one place, or in none."""
        outside = external(include.spelling)
        if place is None:
            yield from self._not_found(include, some)
            yield from self._shadows_for(some)
            return
        hit = self._hit((*hits[place.folder], *self.listing.links.to_folder.get(place.folder, ())), include)
        if place.is_after_system and include.spelling in STANDARD_HEADERS:
            yield Choice((*hit.targets, outside), outside, DOUBTFUL, some)
            yield from self._shadows_for(some)
        elif place.is_foreign and hit.likely not in self.listing.tracked:
            yield Choice((*hit.targets, outside), outside, SURE, some)
        else:
            yield structs.replace(hit, holds_for=some)

    def _not_found(self, include: Include, some: BitMap) -> Iterator[Choice]:
        """The header is a library's, or the build has yet to make or stage it."""
        spelling, outside = include.spelling, external(include.spelling)
        inputs, likely = self._inputs(include), self._template(include) or outside
        if spelling in STANDARD_HEADERS:
            yield Choice((outside, *inputs), outside, DOUBTFUL, some)
            return
        is_library = library_name(spelling) is not None
        for folders, having in self._installed.items():
            if not (part := some & having):
                continue
            places = [spelling] if is_absolute(spelling) else [os.path.join(folder, spelling) for folder in folders]
            # What the snapshot lacks is not there, whatever lies in the checkout now.
            outer = (place for place in places if not place.startswith(self.listing.root + os.sep))
            if file := next(filter(self._is_file, outer), None):
                read = () if is_library else (relative_to(self.listing.root, os.path.normpath(file)),)
                yield Choice((*read, outside, *inputs), outside, SURE, part)
                continue
            candidates, others = self._guesser.candidates(include)
            staged = [*candidates, *others] or self._guesser.namesakes(include)
            unknown = () if is_library else (UNREADABLE,)
            doubt = DOUBTFUL if inputs or is_library else MISSING
            yield Choice((*staged, outside, *unknown), likely, doubt, part, tuple(candidates))

    def _with_ancestors(self, include: Include, choices: list[Choice]) -> list[Choice]:
        """MSVC also looks beside every file in the chain of includes, so any candidate may be the one."""
        candidates, widened = list(self._guesser.candidates(include)[0]), []
        for choice in choices:
            some = choice.holds_for or self._searching
            beside = [path for path in candidates if path != choice.likely]
            if not beside or not some.intersect(self._ancestors):
                widened.append(choice)
                continue
            likely = beside[0] if choice.doubt == MISSING and not beside[1:] else choice.likely
            widened.append(Choice((*choice.targets, *beside), likely, DOUBTFUL, some & self._ancestors))
            if rest := some - self._ancestors:
                widened.append(structs.replace(choice, holds_for=rest))
        return widened

    def _in_other_folders(self, include: Include) -> Iterator[Choice]:
        """What is found in the folders for #embed, or in a framework."""
        name, slash, rest = include.spelling.partition("/")
        for search, some in self._with_other_folders:
            places = [(folder, f"{name}.framework/Headers/{rest}") for folder in search.frameworks if slash]
            if include.directive is Directive.EMBED:
                places = [(folder, include.spelling) for folder in search.embedded]
            if found := next(filter(None, (self._locate(*place) for place in places)), None):
                yield structs.replace(self._hit(found, include), holds_for=some)

    def _widened(self, searched: Resolution, guessed: Resolution) -> Resolution:
        """The search's choices, with the guess for the compilations whose flags are not all understood."""
        found = BitMap.union(BitMap(), *(one.holds_for or BitMap() for one in searched.choices if one.doubt == SURE))
        choices = [
            structs.replace(choice, holds_for=some)
            for choice in searched.choices
            if (some := (choice.holds_for or BitMap()) - (self._guessing - found))
        ]
        for guess in guessed.choices:
            if some := self._guessing - found:
                choices.append(structs.replace(guess, holds_for=some))
            if some := self._guessing & found:
                choices.append(Choice(guess.targets, None, max(guess.doubt, DOUBTFUL), some))
        return Resolution(tuple(choices))

    def _shadows_for(self, some: BitMap) -> Iterator[Choice]:
        for shadows, having in self._shadows.items():
            if part := some & having:
                yield Choice(shadows, None, DOUBTFUL, part)

    @cached_property
    def _shadows(self) -> dict[tuple[str, ...], BitMap]:
        """The project's headers that bear a standard header's name, by who searches them. Any system header may."""
        by_search = defaultdict(list)
        for name in sorted(STANDARD_HEADERS):
            for path in self.listing.ending_in(name):
                for number, place in self._places.get(path[: -len(name)], ()) if path.endswith(name) else ():
                    is_searched_first = not (place.is_for_quotes or place.is_after_system)
                    if is_searched_first and self._searches[number][0].has_standard_library:
                        by_search[number].append(path)
        shadows: dict[tuple[str, ...], BitMap] = defaultdict(BitMap)
        for number, paths in by_search.items():
            shadows[tuple(paths)] |= self._searches[number][1]
        return shadows

    @cached_property
    def _folders_above(self) -> list[str]:
        return [folder for folder in self._places if folder.endswith("../")]

    @cached_property
    def _with_other_folders(self) -> list[tuple[SearchPath, BitMap]]:
        return [(search, some) for search, some in self._searches if search.embedded or search.frameworks]

    def _those(self, **traits: bool) -> BitMap:
        """The compilations whose search path has the traits."""
        chosen = (some for search, some in self._searches if all(getattr(search, k) == v for k, v in traits.items()))
        return BitMap.union(BitMap(), *chosen)

    def _is_file(self, location: str) -> bool:
        if location not in self.probes:
            self.probes[location] = os.path.isfile(location)
        return self.probes[location]


def _places(search: SearchPath) -> list[_Place]:
    folders = (*search.quoted, *search.before_system, *search.after_system)
    first_late = len(folders) - len(search.after_system)
    return [
        _Place(rank, folder, rank < len(search.quoted), folder in search.foreign, rank >= first_late)
        for rank, folder in enumerate(folders)
    ]


def _for_all(choice: Choice) -> Choice:
    return structs.replace(choice, holds_for=None)
