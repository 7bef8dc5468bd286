"""What a file stops reading when one of its includes is cut, and the names that go with that."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from impact_check.mending.codebase import Codebase, Cut
from impact_check.mending.roles import is_passage
from impact_check.model.paths import is_external
from impact_check.model.walk import trail, walk
from impact_check.names import libraries
from impact_check.names.outline import Declaration, How, Kind, Outline, Use

_TYPES = (Kind.CLASS, Kind.ENUM, Kind.FORWARD, Kind.EXTENSION)


class Offer(Struct, frozen=True, gc=False):
    """A lost file's declaration."""

    header: str
    declaration: Declaration


class Loss:
    def __init__(self, codebase: Codebase, cut: Cut, extent: Literal["target", "lost", "all"] = "lost") -> None:
        """It holds the files that the includer loses; or the target alone; or all that the target reads."""
        self.codebase, self.cut = codebase, cut
        self._others = [target for target in codebase.targets(cut.path) if target != cut.target]
        self.kept = walk([cut.path], self._sure_targets if extent == "lost" else _nowhere).keys()
        self._parents = walk([cut.target], _nowhere if extent == "target" else self._lost_targets)
        # The target counts even if another way leads to it, since a file should include what it uses.
        self.files = self._parents.keys()
        self._is_a_lost_library_name = cache(self._has_library_name)

    def targets(self, path: str) -> Sequence[str]:
        """Returns what a file includes after the cut."""
        return self._others if path == self.cut.path else self.codebase.targets(path)

    def offers(self, use: Use) -> list[Offer]:
        """Returns the lost declarations that a use may mean, those nearest to the cut first."""
        return [offer for offer in self.by_name.get(use.name, ()) if _may_mean(use, offer.declaration)]

    def library_headers(self, use: Use, user: Outline) -> Iterator[list[str]]:
        """Yields each group of lost library headers, one of which the use needs."""
        providers = libraries.providers(use, user)
        is_kept = any(header in self.kept and header != self.cut.target for header in providers)
        if not is_kept and any(header in self.files for header in providers):
            yield providers
        for names, headers in self._families.items():
            if names.fullmatch(use.qualifier or use.name):
                # Which header of a library has a name is not known. One that stays may, unless a lost one fits better.
                is_last = not any(libraries.family_names(kept) is names for kept in self._kept_libraries)
                for header in headers:
                    if is_last or header == self.cut.target or libraries.is_named_after(header, use):
                        yield [header]

    def uses_in(self, outline: Outline) -> list[Use]:
        """Returns those of a file's uses whose names something lost may provide."""
        own, is_known, is_lost = self.by_name, libraries.is_a_library_name, self._is_a_lost_library_name
        return [
            use
            for use in outline.uses
            if use.name in own
            or (is_known(use.name) and is_lost(use.name))
            or (use.qualifier and is_known(use.qualifier) and is_lost(use.qualifier))
        ]

    def face(self, header: str) -> str:
        """Returns the header to include for a lost one: itself, or the nearest above it that is meant for that."""
        way = trail(self._parents, header)
        if all(is_passage(self.codebase, path, target) for path, target in pairwise(way)):
            return header
        return next(path for path in reversed(way) if path in self._includable)

    @cached_property
    def by_name(self) -> dict[str, list[Offer]]:
        offers = defaultdict(list)
        for path in self.files:
            for declaration in self.codebase.outline(path).declarations:
                offers[declaration.name].append(Offer(path, declaration))
        return offers

    @cached_property
    def _includable(self) -> dict[str, str | None]:
        def onward(path: str) -> Iterator[str]:
            return (target for target in self._lost_targets(path) if is_passage(self.codebase, path, target))

        return walk([self.cut.target], onward)

    @cached_property
    def _families(self) -> dict[re.Pattern[str], list[str]]:
        families = defaultdict(list)
        for path in filter(is_external, self.files):
            if names := libraries.family_names(path):
                families[names].append(path)
        return families

    @cached_property
    def _kept_libraries(self) -> list[str]:
        return [path for path in self.kept if is_external(path) and libraries.family_names(path)]

    def _has_library_name(self, name: str) -> bool:
        in_a_family = any(names.fullmatch(name) for names in self._families)
        return in_a_family or not self.files.isdisjoint(libraries.headers_with(name))

    def _sure_targets(self, path: str) -> Sequence[str]:
        targets = self.codebase.sure_targets(path)
        return [target for target in targets if target != self.cut.target] if path == self.cut.path else targets

    def _lost_targets(self, path: str) -> list[str]:
        return [target for target in self.codebase.targets(path) if target not in self.kept]


def _nowhere(path: str) -> Sequence[str]:
    return ()


def _may_mean(use: Use, declaration: Declaration) -> bool:
    """An unqualified name may come from any namespace, through `using` or its arguments."""
    if use.qualifier == "struct":
        return declaration.kind in _TYPES or declaration.kind is Kind.OTHER
    if declaration.kind is Kind.MACRO:
        return use.qualifier != "std"
    if use.how is How.TESTS or use.qualifier == "std":
        return False
    if not use.qualifier or declaration.kind is Kind.EXTENSION:
        return True
    # A namespace in capitals is a macro, and may stand for any name.
    return any(scope == use.qualifier or (scope.isupper() and use.qualifier.islower()) for scope in declaration.scope)
