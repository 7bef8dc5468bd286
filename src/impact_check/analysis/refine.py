"""Corrects a rebuild with what other tools know: the compiler narrows it, a recorded graph only widens it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

from msgspec import structs
from pyroaring import BitMap

from impact_check.analysis.rebuild import Rebuilt
from impact_check.model.change import Change
from impact_check.model.graph import Graph, Reading
from impact_check.model.paths import name_of
from impact_check.model.walk import walk


def in_doubt(rebuilt: Rebuilt, head: Graph) -> dict[Change, BitMap]:
    """Returns, for each change, those of its units that only the compiler can settle."""
    doubts = {}
    for change, units in rebuilt.by_change.items():
        if doubtful := units - _beyond_the_compiler(change, rebuilt, head):
            # A unit that is certain for one change may only seem to read another.
            doubts[change] = doubtful.difference(
                *(graph.dependents(change.paths).certain for graph, _ in rebuilt.walks)
            )
    return doubts


def narrowed(
    rebuilt: Rebuilt, head: Graph, doubts: Mapping[Change, BitMap], listed: Mapping[str, Collection[str]]
) -> Rebuilt:
    """Returns the rebuild without the doubts that were refuted. `listed` has the compiler's answer for some units."""
    numbers, unlisted = head.numbering.numbers, cache(head.unlisted_targets)
    answered = BitMap(numbers[unit] for unit in listed)
    # Paths are in lower case, since a compiler may spell one as the include does.
    readers: dict[str, BitMap] = defaultdict(BitMap)
    readers_of_copies: dict[str, BitMap] = defaultdict(BitMap)  # by base name
    for unit in listed:
        for path in _all_reads(unit, head, listed, unlisted):
            readers[path.lower()].add(numbers[unit])
            if head.files.is_built(path):
                readers_of_copies[name_of(path).lower()].add(numbers[unit])

    by_change = dict(rebuilt.by_change)
    for change, doubtful in doubts.items():
        path = change.path.lower()
        refuted = (doubtful & answered) - readers[path] - readers_of_copies[name_of(path)]
        by_change[change] = by_change[change] - refuted
    result = structs.replace(rebuilt, by_change=by_change)
    certain = (rebuilt.certain | answered) & result.units
    return structs.replace(result, certain=certain, ambiguous=rebuilt.ambiguous - answered)


def widened(rebuilt: Rebuilt, scanned: Rebuilt, recorded: Rebuilt) -> Rebuilt:
    """Adds what was found with a recorded graph and not without it."""
    extra = {change: recorded.by_change[change] - units for change, units in scanned.by_change.items()}
    by_change = {change: units | extra[change] for change, units in rebuilt.by_change.items()}
    return structs.replace(rebuilt, by_change=by_change, walks=rebuilt.walks + recorded.walks)


def _all_reads(
    unit: str, head: Graph, listed: Mapping[str, Collection[str]], unlisted: Callable[[str], Collection[str]]
) -> set[str]:
    """Returns what the compiler listed, and all that lies behind the edges that it never lists, such as imports."""

    def onward(node: str) -> Iterable[str]:
        if node in listed:
            return (target for path in listed[node] for target in unlisted(path))
        return (edge.target for edge in head.edges(node, Reading.POSSIBLE))

    return {path for node in walk([unit], onward) for path in listed.get(node, [node])}


def _beyond_the_compiler(change: Change, rebuilt: Rebuilt, head: Graph) -> BitMap:
    """Returns the units that the change rebuilds although no compiler would list it.

    It lists no file of flags, no file that is gone or only probed for, and no link to a folder.
    """
    if head.files.is_link(change.path) or (change.status != "modified" and head.is_probed(change.path)):
        return rebuilt.by_change[change]
    gone = change.path if change.status == "deleted" else change.old_path
    return rebuilt.flagged[change].union(BitMap(), *(found.units(gone) for _, found in rebuilt.walks if gone))
