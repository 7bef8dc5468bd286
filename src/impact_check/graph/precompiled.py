"""Guesses which headers a build forces into its units, where there is no build to ask.

CMake and others pass a precompiled header by a flag, so no file includes it. Its name gives it away.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from impact_check.graph.extras import Extra, Extras, Kind, possible_edge
from impact_check.graph.tree import Tree
from impact_check.model.paths import folder_of, name_of
from impact_check.resolve.listing import PRECOMPILED_STEMS


def possibly_forced(tree: Tree, units: Iterable[str]) -> Extras:
    """Possible edges to each such header, from the units of the nearest folder around it that has any."""
    headers = [path for path in tree.listing.named_as_precompiled if _is_unincluded(tree, path)]
    ordered, extras = sorted(units) if headers else [], defaultdict[str, list[Extra]](list)
    for header in headers if ordered else ():
        folder = folder_of(header)
        while not (inside := _under(folder, ordered)):
            folder = folder_of(folder[:-1])
        edge = possible_edge(Kind.PRECOMPILED, header)
        for unit in inside:
            extras[unit].append(edge)
    return dict(extras)


def _is_unincluded(tree: Tree, header: str) -> bool:
    """Whether it is the project's, and only files of its own kind include it, such as the stub `pch.cpp`."""
    if not tree.is_tracked(header) or tree.layout.is_excluded(header):
        return False
    includers = (path for _, paths in tree.index.naming([name_of(header).lower()]) for path in paths)
    return all(any(word in name_of(path).lower() for word in PRECOMPILED_STEMS) for path in includers)


def _under(folder: str, ordered: list[str]) -> list[str]:
    return ordered[bisect_left(ordered, folder) : bisect_left(ordered, folder + "\U0010ffff")]
