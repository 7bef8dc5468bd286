"""The compilations of a build, or of each platform, grouped by what they have in common."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from pyroaring import BitMap

from impact_check.graph.extras import Extra, Extras, Kind, possible_edge
from impact_check.graph.precompiled import possibly_forced
from impact_check.graph.tree import Tree
from impact_check.libraries.table import dialect_of
from impact_check.model.numbering import Numbering
from impact_check.model.paths import ends_in, is_header, name_of
from impact_check.model.sources import Compilation, SearchPath, Target
from impact_check.preprocess.context import Commands
from impact_check.preprocess.predefined import is_predefined
from impact_check.scan.facts import include_of

_is_c = ends_in(".c", ".m")
_is_assembly = ends_in(".S", ".sx", ".s", ".asm", ".nasm")


class Compilations(Protocol):
    """Both sides of a change share one, so its sets may hold compilations that a side lacks."""

    @property
    def platforms(self) -> Sequence[str]: ...

    @property
    def commands(self) -> Commands: ...

    @property
    def dialects(self) -> Mapping[str, BitMap]:
        """By the library table's name for their language."""

    def extras(self, tree: Tree, numbering: Numbering) -> Extras:
        """The edges that flags and settings give each unit."""


class Platforms:
    """With no build to ask, each unit is compiled once for each platform, with flags that are not known."""

    def __init__(self, units: Sequence[str], platforms: Sequence[str], header_language: str = "c++") -> None:
        self.platforms, self._units, self._header_language = platforms, units, header_language

    @cached_property
    def commands(self) -> Commands:
        toolchains = [
            (Target(platform), language, some & self._numbering.layer(layer))
            for layer, platform in enumerate(self.platforms)
            for language, some in self._languages.items()
        ]
        return Commands(self._numbering.all, toolchains, unknown=self._numbering.all, trusts_names=True)

    @cached_property
    def dialects(self) -> Mapping[str, BitMap]:
        return {dialect_of(language): some for language, some in self._languages.items()}

    def extras(self, tree: Tree, numbering: Numbering) -> Extras:
        forced = _forced_by_policy(tree)
        return dict.fromkeys(numbering.numbers, forced) if forced else possibly_forced(tree, numbering.numbers)

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self._units, {}, len(self.platforms), BitMap(range(len(self._units) * len(self.platforms))))

    @cached_property
    def _languages(self) -> dict[str, BitMap]:
        numbers = defaultdict(list)
        for number, unit in enumerate(self._units):
            numbers[self._header_language if is_header(unit) else language_of(unit)].append(number)
        return {language: self._numbering.compilations_of(BitMap(some)) for language, some in numbers.items()}


class Built:
    """The compilations that a compile database lists."""

    platforms: Sequence[str] = ()

    def __init__(
        self, by_number: Mapping[int, Compilation], units: int, searched: Iterable[SearchPath | None] = ()
    ) -> None:
        """`searched` are further search paths, whose folders a guess favours."""
        self.by_number, self._units, self._searched = by_number, max(units, 1), searched

    @cached_property
    def searches(self) -> dict[SearchPath | None, BitMap]:
        return dict.fromkeys(self._searched, BitMap()) | self._grouped(lambda one: one.search)

    @cached_property
    def commands(self) -> Commands:
        grouped = self._grouped(lambda one: (_target(one), _language(one)))
        unknown = [some for search, some in self.searches.items() if not (search and search.is_understood)]
        toolchains = [(target, language, some) for (target, language), some in grouped.items()]
        return Commands(BitMap(self.by_number), toolchains, self._flags, BitMap.union(BitMap(), *unknown))

    @cached_property
    def dialects(self) -> Mapping[str, BitMap]:
        return self._grouped(lambda one: dialect_of(one.dialect or language_of(one.unit)))

    @cached_property
    def interfaces(self) -> dict[str, dict[str, BitMap]]:
        """For each module that a module map names: each interface unit, and the compilations that import it."""
        found: dict[str, dict[str, BitMap]] = defaultdict(lambda: defaultdict(BitMap))
        for number, compilation in self.by_number.items():
            for module, interface in compilation.modules:
                found[module][interface].add(number)
        return dict(found)

    def extras(self, tree: Tree, numbering: Numbering) -> Extras:
        by_policy, extras = _forced_by_policy(tree), dict[str, list[Extra]]()
        for unit, number in numbering.numbers.items():
            own = [*by_policy, *self._forced.get(number, ())] if by_policy else self._forced.get(number, [])
            if not tree.is_tracked(unit):
                inputs = tree.listing.made_from.get(name_of(unit).lower(), ())
                own = [*own, *(possible_edge(Kind.GENERATED, path) for path in inputs)]
            if own:
                extras[unit] = own
        return extras

    @cached_property
    def _forced(self) -> dict[int, list[Extra]]:
        """By unit."""
        by_unit: dict[int, list[Extra]] = defaultdict(list)
        for (folder, headers), some in self._grouped(lambda one: (one.forced and one.folder, one.forced)).items():
            extras = [Extra(Kind.FORCED, folder or "", include_of(f'"{header}"'), some) for header in headers]
            for number in some if extras else ():
                by_unit[number % self._units] += extras
        return by_unit

    def _flags(self, name: str) -> list[tuple[str, BitMap]]:
        return [(text, BitMap(numbers)) for text, numbers in self._defines.get(name, {}).items()]

    @cached_property
    def _defines(self) -> dict[str, dict[str, list[int]]]:
        """By name, then by the text of the flag."""
        by_text = defaultdict(list)
        for number, compilation in self.by_number.items():
            for text in compilation.defines:
                by_text[text].append(number)
        by_name: dict[str, dict[str, list[int]]] = defaultdict(dict)
        for text, numbers in by_text.items():
            by_name[text.partition(" ")[0].partition("(")[0]][text] = numbers
        return by_name

    def _grouped[K: Hashable](self, key: Callable[[Compilation], K]) -> dict[K, BitMap]:
        numbers = defaultdict(list)
        for number, compilation in self.by_number.items():
            numbers[key(compilation)].append(number)
        return {kind: BitMap(some) for kind, some in numbers.items()}


def language_of(unit: str) -> str:
    """c, asm or c++, as far as the suffix tells."""
    return "c" if _is_c(unit) else "asm" if _is_assembly(unit) else "c++"


def _target(compilation: Compilation) -> Target:
    """The target, unless a flag undefines one of its macros."""
    target = compilation.target
    return Target() if any(is_predefined(name, target, "") for name in compilation.undefines) else target


def _language(compilation: Compilation) -> str:
    dialect = compilation.dialect or language_of(compilation.unit)
    return "c++" if "++" in dialect else "asm" if dialect == "asm" else "c"


def _forced_by_policy(tree: Tree) -> list[Extra]:
    return [Extra(Kind.FORCED, "", include_of(f'"{header}"')) for header in tree.layout.force_includes]
