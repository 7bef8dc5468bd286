"""Which files of a tree are units, and by which commands they are compiled."""

from bisect import bisect_left
from collections.abc import Collection
from posixpath import commonpath

from msgspec import structs

from impact_check.graph.tree import Tree
from impact_check.model.paths import is_source
from impact_check.model.sources import Build, Compilation
from impact_check.scan.facts import include_at

type Commands = dict[str, list[Compilation]]  # by unit


def commands_in(tree: Tree, build: Build, newcomers: Collection[str]) -> Commands:
    """The units that a build lists and the tree has. It may be too old to list the newcomers, so they are added."""
    commands: Commands = {}
    for compilation in build.compilations:
        if compilation.unit in tree and not tree.layout.is_excluded(compilation.unit):
            listed = commands.setdefault(compilation.unit, [])
            if compilation not in listed:
                listed.append(compilation)
    # A unity build lists no source: it compiles generated files that include them.
    bundles = {unit: bundled(tree, unit) for unit in tree.snapshot.ambient.intersection(commands)}
    for unit, sources in bundles.items():
        if sources and all(map(tree.layout.is_excluded, sources)):
            del commands[unit]
    new_sources = {path for path in newcomers if tree.layout.is_unit(path) and not tree.layout.is_excluded(path)}
    if unlisted := sorted(filter(tree.is_tracked, new_sources.difference(commands, *bundles.values()))):
        listed_units = sorted(commands)
        commands |= {unit: [_borrowed(unit, listed_units, commands)] for unit in unlisted}
    return commands


def bundled(tree: Tree, unit: str) -> list[str]:
    """The repository's sources that a generated unit compiles, as in a unity build."""
    if not tree.is_untracked(unit):
        return []
    includes = (include for include in map(include_at, tree.lines(unit)) if is_source(include.spelling))
    targets = (choice.likely for include in includes for choice in tree.guesser.resolve(unit, include).choices)
    return [path for path in targets if path and tree.is_tracked(path)]


def _borrowed(unit: str, listed: list[str], commands: Commands) -> Compilation:
    """The command of the listed unit whose path is most alike."""
    position = bisect_left(listed, unit)
    nearby = listed[max(position - 1, 0) : position + 1]
    if not nearby:
        return Compilation(unit, None)
    nearest = max(nearby, key=lambda other: len(commonpath([unit, other.lstrip("/")])))
    return structs.replace(commands[nearest][0], unit=unit, dialect="", modules=())
