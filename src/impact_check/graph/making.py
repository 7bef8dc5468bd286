"""Makes the graph of a tree for some compilations."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from pyroaring import BitMap

from impact_check.graph import macros
from impact_check.graph.compilations import Built, Compilations, Platforms
from impact_check.graph.extras import Extras, joined
from impact_check.graph.graph import IncludeGraph, Parts
from impact_check.graph.tree import Tree
from impact_check.model.numbering import Numbering
from impact_check.model.sources import Compilation, SearchPath
from impact_check.resolve.resolution import Resolver
from impact_check.resolve.search import Searcher


class Setting(Struct, frozen=True):
    """The compilations that several graphs share, so that their bitmaps can be compared."""

    units: Sequence[str]  # by number
    compilations: Compilations
    layers: int
    identity: str = ""  # of the build, if there is one
    borrows_macros: bool = False  # Its graphs take the values of macros from others, and work none out.

    def numbering(self, numbers: Mapping[str, int]) -> Numbering:
        """The numbering of a side that has these units."""
        numbering = Numbering(self.units, numbers, self.layers)
        if isinstance(self.compilations, Built):
            return Numbering(self.units, numbers, self.layers, numbering.all & BitMap(self.compilations.by_number))
        return numbering


def for_platforms(units: Sequence[str], platforms: Sequence[str], header_language: str = "c++") -> Setting:
    return Setting(units, Platforms(units, platforms, header_language), len(platforms))


def for_commands(
    units: Sequence[str],
    commands: Sequence[Sequence[Compilation]],
    identity: str,
    searched: Iterable[SearchPath | None] = (),
) -> Setting:
    """`commands` has those of each unit."""
    by_number = {
        layer * len(units) + number: command
        for number, some in enumerate(commands)
        for layer, command in enumerate(some)
    }
    return Setting(units, Built(by_number, len(units), searched), max(map(len, commands), default=1), identity)


def make_graph(
    tree: Tree,
    numbering: Numbering,
    setting: Setting,
    *,
    like: IncludeGraph | None = None,
    slot: str | None = None,
    recorded: Extras | None = None,
) -> IncludeGraph:
    """The graph, sharing what it can with one `like` it. With a `slot`, what macros decide is kept in the cache."""
    compilations, known = setting.compilations, like.parts.macros if like else None
    extras = joined(compilations.extras(tree, numbering), recorded or {})
    resolver = resolver_for(tree, compilations, like)
    if isinstance(compilations, Built):
        identity = setting.identity + "recorded" * bool(recorded)
        values = macros.with_a_build(
            tree, resolver, numbering, compilations, extras, identity=identity, like=known, slot=slot
        )
    else:
        is_rewired = (
            not like
            or like.files.listing is not tree.listing
            or like.files.index.files_with is not tree.index.files_with
        )
        values = macros.with_no_build(tree, numbering, extras, like=known, is_rewired=is_rewired, slot=slot)
    return IncludeGraph(Parts(tree, numbering, compilations, resolver, extras, values))


def resolver_for(tree: Tree, compilations: Compilations, like: IncludeGraph | None) -> Resolver:
    if not isinstance(compilations, Built):
        return tree.guesser
    if like and like.files.listing is tree.listing and like.parts.compilations is compilations:
        return like.parts.resolver
    return Searcher(tree.listing, tree.scanner, compilations.searches)
