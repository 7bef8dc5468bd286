"""The steps that every resolver shares: looking in one folder, and finding what a header is generated from."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable

from impact_check.model.paths import folder_of
from impact_check.resolve.generated import declared_products, is_template
from impact_check.resolve.listing import Listing
from impact_check.resolve.originals import original_of, possible_originals
from impact_check.resolve.resolution import NOWHERE, Choice, Resolution, is_absolute, tidy
from impact_check.resolve.standard import STANDARD_HEADERS
from impact_check.scan.facts import Directive, Include
from impact_check.scan.scanner import Scanner

_UNTIDY = re.compile(r"(?:^|/)\.{0,2}(?:/|$)|:")


class Lookup(ABC):
    """A quoted include takes its neighbour if there is one. A subclass says what happens beyond that folder."""

    def __init__(self, listing: Listing, scanner: Scanner, ignore_case: bool) -> None:
        self.listing, self._scanner, self._ignore_case = listing, scanner, ignore_case
        self._neighbours: dict[tuple[str, ...], Resolution] = {}
        self._grouped_includers: dict[Include, tuple[list[str], Iterable[tuple[Resolution, list[str]]]]] = {}
        self._plain: dict[str, bool] = {}

    @abstractmethod
    def _search(self, includer: str, include: Include) -> Resolution: ...

    @abstractmethod
    def _search_next(self, includer: str, include: Include) -> Resolution: ...

    @abstractmethod
    def _special_folders(self, include: Include) -> tuple[str, ...]:
        """The folders whose files may get another answer from `_search` than all the others."""

    def resolve(self, includer: str, include: Include) -> Resolution:
        if not include.spelling:
            return NOWHERE
        if include.directive is Directive.INCLUDE_NEXT:
            return self._search_next(includer, include)
        if include.operand[0] == '"' and (found := self._beside(includer, include.spelling)):
            if not (resolution := self._neighbours.get(found)):
                resolution = self._neighbours[found] = Resolution((self._hit(found, include),), is_neighbour=True)
            return resolution
        return self._search(includer, include)

    def resolve_all(self, includers: list[str], include: Include) -> Iterable[tuple[Resolution, list[str]]]:
        if len(includers) == 1 or not include.spelling:
            return [(self.resolve(includers[0], include), includers)]
        # A wide change walks up and then down, both with the very lists of the index.
        if (known := self._grouped_includers.get(include)) and known[0] is includers:
            return known[1]
        groups = self._group(includers, include)
        self._grouped_includers[include] = includers, groups
        return groups

    def _group(self, includers: list[str], include: Include) -> Iterable[tuple[Resolution, list[str]]]:
        groups: dict[Resolution, list[str]] = defaultdict(list)
        if include.directive is Directive.INCLUDE_NEXT:
            for includer in includers:
                groups[self.resolve(includer, include)].append(includer)
            return groups.items()
        # Most files neither have the header beside them nor lie in a special folder, and all those read the same.
        near, usual = self._by_nearness(includers, include) if include.is_quoted else ([], includers)
        if usual and (special := self._special_folders(include)):
            near += [path for path in usual if path.startswith(special)]
            usual = [path for path in usual if not path.startswith(special)]
        if usual:
            groups[self._search(usual[0], include)] = usual
        last_folder, group = None, list[str]()
        for includer in near:  # Files come nearly in order, and those of one folder read the same.
            if (folder := includer.rpartition("/")[0]) != last_folder:
                last_folder, group = folder, groups[self.resolve(includer, include)]
            group.append(includer)
        return groups.items()

    def _by_nearness(self, includers: list[str], include: Include) -> tuple[list[str], list[str]]:
        """Two new lists: the files that may find a quoted include beside them, and those that cannot."""
        if not self._is_plain(spelling := include.spelling):
            return list(includers), []
        folders = {path[: -len(spelling)].rstrip("/").lower() for path in self.listing.ending_in(spelling)}
        near, far = list[str](), list[str]()
        for path in includers:
            (near if path.rpartition("/")[0].lower() in folders or path.startswith("../") else far).append(path)
        return near, far

    def _beside(self, includer: str, spelling: str) -> tuple[str, ...] | None:
        return self._locate(includer[: includer.rfind("/") + 1], spelling)

    def _locate(self, folder: str, spelling: str) -> tuple[str, ...] | None:
        """The file that the spelling leads to from a folder, then the links to folders that it passes."""
        # A folder above the checkout may lead back into it.
        if self._is_plain(spelling) and not folder.endswith("../"):
            return self.listing.locate(folder + spelling, is_plain=True, ignore_case=self._ignore_case)
        path = spelling if is_absolute(spelling) else folder + spelling
        return self.listing.locate(path, is_plain=False, ignore_case=self._ignore_case)

    def _is_plain(self, spelling: str) -> bool:
        """Whether the spelling can be joined to a folder as text."""
        if (is_plain := self._plain.get(spelling)) is None:
            links = self.listing.folder_link_names
            through_link = links and not links.isdisjoint(spelling.split("/"))
            is_plain = self._plain[spelling] = not through_link and not _UNTIDY.search(spelling)
        return is_plain

    def _hit(self, found: tuple[str, ...], include: Include) -> Choice:
        """The choice for a file that was found for certain. If the build made it, its sources are read as well."""
        listing, path = self.listing, found[0]
        inputs = self._inputs(include)
        if path not in listing.untracked:
            declared = [one for one in inputs if any(declared_products(one, listing.layout))]
            return Choice((*found, *(declared if path in listing.tracked else inputs)), path)
        likely = original_of(listing, self._scanner, path) or path
        originals = possible_originals(listing, self._scanner, path, include.spelling)
        return Choice((*dict.fromkeys([*found, *inputs, *originals, likely]),), likely)

    def _template(self, include: Include) -> str | None:
        """The one template of a header. It is nearly that header, so it can be priced in its place."""
        templates = list(filter(is_template, self._inputs(include)))
        return templates[0] if len(templates) == 1 and include.spelling not in STANDARD_HEADERS else None

    def _inputs(self, include: Include) -> list[str]:
        """The files from which a header of this name is generated."""
        inputs = self.listing.made_from.get(include.name, [])
        if len(inputs) > 1:
            folder = "/" + folder_of(tidy(include.spelling))
            return [path for path in inputs if ("/" + folder_of(path)).endswith(folder)] or inputs
        return inputs
