"""Resolves includes with no build to ask: a candidate is any file whose path ends in the spelling."""

import re
from collections import defaultdict
from collections.abc import Collection

from msgspec import Struct, structs

from impact_check.model.paths import folder_of
from impact_check.resolve.listing import Listing
from impact_check.resolve.lookup import Lookup
from impact_check.resolve.resolution import (
    AMBIGUOUS,
    DOUBTFUL,
    MISSING,
    SURE,
    UNREADABLE,
    Choice,
    Resolution,
    external,
    is_absolute,
    library_name,
    tidy,
)
from impact_check.resolve.standard import STANDARD_HEADERS, SYSTEM_FOLDERS
from impact_check.scan.facts import Include
from impact_check.scan.scanner import Scanner

_INCLUDE_FOLDERS = ("/include/", "/inc/", "/Include/", "/Inc/", "/includes/")
_MANY_FOLDERS = 50
_STAND_INS = re.compile(r"(?:^|[/_-])(?:mock|stub|fake)s?/", re.IGNORECASE)
# By folder: the candidates in view of its files, each with its search folder.
type _InView = dict[str, list[tuple[str, str]]]


class _Guess(Struct, gc=False):
    """What a spelling reads when the includer has no such neighbour."""

    usual: Resolution
    special_folders: tuple[str, ...] = ()  # whose files may find another candidate likely
    in_view: _InView = {}
    fallback: str | None = None  # the likely target for a file that has no candidate in view
    by_likely: dict[str | None, Resolution] = {}


class Guesser(Lookup):
    def __init__(
        self, listing: Listing, scanner: Scanner, searched: Collection[str] = (), earlier: Guesser | None = None
    ) -> None:
        """`searched` are the folders on any search path of a build. `earlier` lends the guesses that still hold."""
        super().__init__(listing, scanner, listing.ignore_case)
        self._searched = searched
        self._guesses: dict[str, tuple[str, _Guess]] = {}  # by operand, with the name that it asks for
        if earlier and earlier.listing.link_texts == listing.link_texts:
            old = earlier.listing

            def holds(name: str) -> bool:
                is_borne_alike = old.by_name.get(name) is listing.by_name.get(name)
                return is_borne_alike and old.made_from.get(name) is listing.made_from.get(name)

            self._guesses = {operand: known for operand, known in earlier._guesses.items() if holds(known[0])}
            self._grouped_includers = {one: some for one, some in earlier._grouped_includers.items() if holds(one.name)}

    def installed(self, external: str) -> list[Choice]:
        return []

    def candidates(self, include: Include) -> tuple[dict[str, str], list[str]]:
        """The repository's candidates, each with the folder that it would be found in; then other files it may read."""
        listing, is_plain = self.listing, self._is_plain(include.spelling)
        spelling = include.spelling if is_plain else tidy(include.spelling)
        folders = {path: path[: -len(spelling)] for path in self._ending_in(spelling)}
        others = list(self._inputs(include))
        for folder in () if is_plain else self._folders_through_links(spelling):
            if found := listing.locate(folder + spelling, is_plain=False, ignore_case=listing.ignore_case):
                folders.setdefault(found[0], folder)
                others += found[1:]
        if listing.links.to_folder:  # The search path may name the link instead of the folder.
            others += [link for folder in folders.values() for link in listing.links.to_folder.get(folder, ())]
        if apart := [path for path in folders if path in listing.untracked or path in listing.links.dangling]:
            others += apart
            folders = {path: folder for path, folder in folders.items() if path not in apart}
        if len(folders) > 1:
            kept = {path: folder for path, folder in folders.items() if not listing.layout.is_excluded(path)}
            if kept or spelling in STANDARD_HEADERS:
                folders = kept
        return folders, others

    def namesakes(self, include: Include) -> list[str]:
        """The files with the include's base name, unless a library has the header. A build may stage any under it."""
        namesakes = self.listing.by_name.get(include.name)
        if not namesakes or include.spelling.startswith(SYSTEM_FOLDERS) or library_name(include.spelling):
            return []
        return namesakes

    def _special_folders(self, include: Include) -> tuple[str, ...]:
        return self._guess(include).special_folders

    def _search(self, includer: str, include: Include) -> Resolution:
        guess = self._guess(include)
        if not guess.special_folders or not includer.startswith(guess.special_folders):
            return guess.usual
        likely = _nearest(guess.in_view, guess.fallback, includer)
        if likely not in guess.by_likely:
            guess.by_likely[likely] = Resolution((structs.replace(guess.usual.choices[0], likely=likely),))
        return guess.by_likely[likely]

    def _search_next(self, includer: str, include: Include) -> Resolution:
        folders, others = self.candidates(include)
        rest, outside = [path for path in folders if path != includer], external(include.spelling)
        likely = rest[0] if len(rest) == 1 and include.spelling not in STANDARD_HEADERS else outside
        return Resolution((Choice((*rest, *others, outside), likely, AMBIGUOUS if len(rest) > 1 else DOUBTFUL),))

    def _guess(self, include: Include) -> _Guess:
        if not (known := self._guesses.get(include.operand)):
            known = self._guesses[include.operand] = include.name, self._settled(include) or self._open(include)
        return known[1]

    def _settled(self, include: Include) -> _Guess | None:
        """The guess for an absolute spelling, or one that the policy's include folders answer."""
        for folder in ("",) if is_absolute(include.spelling) else self.listing.layout.include_dirs:
            if found := self._locate(folder, include.spelling):
                # The build may put a header of its own making before the one in that folder.
                hit = self._hit(found, include)
                targets = dict.fromkeys([*hit.targets, *self._inputs(include)])
                return _Guess(Resolution((Choice((*targets,), hit.likely),)))
        return None

    def _open(self, include: Include) -> _Guess:
        folders, others = self.candidates(include)
        if not folders:
            return _Guess(Resolution((self._outside(include, others),)))
        candidates, outside = tuple(folders), external(include.spelling)
        is_standard = include.spelling in STANDARD_HEADERS
        favoured = {path: folder for path, folder in folders.items() if folder in self._searched} or folders
        real = {path: folder for path, folder in favoured.items() if not _STAND_INS.search(folder)}
        is_library = is_standard or (not real and library_name(include.spelling) is not None)
        if len(folders) == 1 and not is_library and not others:
            return _Guess(Resolution((Choice(candidates, candidates[0], candidates=candidates),)))

        fallback = outside if is_library else next(iter(real or favoured)) if len(real or favoured) == 1 else None
        # A mock is the likely header only for the tests around it.
        visible = {path: folder for path, folder in favoured.items() if path in real or "test" in folder.lower()}
        in_view = _in_view(visible, only_include_folders=is_standard and not include.is_quoted)
        likely = _nearest(in_view, fallback, "")
        doubt = AMBIGUOUS if len(folders) + is_library + len(self._inputs(include)) > 1 else SURE
        targets = (*candidates, *others, *([outside] if is_library else []))
        usual = Resolution((Choice(targets, likely, doubt, candidates=candidates),))
        special = tuple(folder for folder, seen in in_view.items() if seen[1:] or seen[0][0] != likely)
        if len(special) > _MANY_FOLDERS:  # Looking up each includer's folder is then quicker than trying them all.
            special = ("",)
        return _Guess(usual, special, in_view, fallback, {likely: usual})

    def _outside(self, include: Include, others: list[str]) -> Choice:
        """The choice for a spelling that no tracked file ends in."""
        outside = external(include.spelling)
        outputs = [path for path in others if path in self.listing.untracked]
        is_output = len(outputs) == 1 and include.spelling not in STANDARD_HEADERS
        likely = self._template(include) or (outputs[0] if is_output else outside)
        if outputs or library_name(include.spelling):
            staged = [path for path in self.namesakes(include) if not others]
            return Choice((*others, *staged, outside), likely, DOUBTFUL)
        if others:
            return Choice((*others, outside, UNREADABLE), likely, AMBIGUOUS if others[1:] else DOUBTFUL)
        return Choice((*self.namesakes(include), outside, UNREADABLE), likely, MISSING)

    def _ending_in(self, spelling: str) -> list[str]:
        alike = self.listing.ending_in(spelling)
        if self._ignore_case:
            return alike
        exact = [path for path in alike if path.endswith(spelling)]
        # A project written on Windows may be checked on Linux.
        return exact or (alike if alike and not library_name(spelling) else [])

    def _folders_through_links(self, spelling: str) -> list[str]:
        parts, link_names = spelling.split("/"), self.listing.folder_link_names
        starts = ["/".join(parts[: end + 1]) for end, part in enumerate(parts[:-1]) if part in link_names]
        return [path[: -len(start)] for start in starts for path in self._ending_in(start)]


def _in_view(folders: dict[str, str], *, only_include_folders: bool) -> _InView:
    """The candidates by the folders that see them: one found in P/X is in view of the files under P.

    A folder named `include` beats its siblings.
    """
    named: _InView = defaultdict(list)
    unnamed: _InView = defaultdict(list)
    for path, folder in folders.items():
        if f"/{folder}".endswith(_INCLUDE_FOLDERS):
            named[folder_of(folder[:-1])].append((path, folder))
            # Its own files see it first too, before a copy further down such as Linux's include/uapi.
            named[folder].append((path, folder))
        elif not only_include_folders:
            unnamed[folder_of(folder[:-1])].append((path, folder))
    return {**unnamed, **named}


def _nearest(in_view: _InView, fallback: str | None, includer: str) -> str | None:
    """The candidate in view of the nearest folder around the includer."""
    folder = folder_of(includer)
    while folder and folder not in in_view:
        folder = folder_of(folder[:-1])
    seen = in_view.get(folder, [])
    if len(seen) > 1:
        around = [(len(searched), path) for path, searched in seen if includer.startswith(searched)]
        return max(around)[1] if around else fallback
    return seen[0][0] if seen else fallback
