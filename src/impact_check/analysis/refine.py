"""Corrects a rebuild with what other tools know: the compiler narrows it, a recorded graph only widens it."""

from collections.abc import Mapping

from msgspec import structs
from pyroaring import BitMap

from impact_check.analysis.rebuild import Rebuilt
from impact_check.model.graph import Graph


def in_doubt(rebuilt: Rebuilt, head: Graph) -> BitMap:
    """The units that only the compiler can settle."""
    return rebuilt.units - rebuilt.certain - _beyond_the_compiler(rebuilt, head)


def narrowed(rebuilt: Rebuilt, head: Graph, reads: Mapping[str, set[str]]) -> Rebuilt:
    """`reads` has the compiler's answer for some units."""
    asked = BitMap(head.numbering.numbers[unit] for unit in reads)
    # The compiler names what the build made of a changed file, and not the file.
    made = {
        unit: {"/" + path.lower() for path in paths if head.files.is_untracked(path)} for unit, paths in reads.items()
    }
    by_change = {}
    for change, units in rebuilt.by_change.items():
        endings = tuple(f"/{name}" for name in head.files.products(change.path))
        copies = ("/" + "/".join(change.path.lower().split("/")[-2:]),)
        confirmed = [
            number
            for number in units & asked
            if change.path in reads[unit := head.numbering.units[number]]
            or any(path.endswith(copies) for path in made[unit])
            or (endings and any(f"/{path.lower()}".endswith(endings) for path in reads[unit]))
        ]
        by_change[change] = (units - asked) | BitMap(confirmed)
    result = structs.replace(rebuilt, by_change=by_change)
    certain = (rebuilt.certain | asked) & result.units
    return structs.replace(result, certain=certain, ambiguous=rebuilt.ambiguous - asked)


def widened(rebuilt: Rebuilt, scanned: Rebuilt, recorded: Rebuilt) -> Rebuilt:
    """Adds what was found with a recorded graph and not without it."""
    extra = {change: recorded.by_change[change] - units for change, units in scanned.by_change.items()}
    by_change = {change: units | extra[change] for change, units in rebuilt.by_change.items()}
    return structs.replace(rebuilt, by_change=by_change, walks=rebuilt.walks + recorded.walks)


def _beyond_the_compiler(rebuilt: Rebuilt, head: Graph) -> BitMap:
    """The compiler lists neither a file that is gone, nor one that is only probed for, nor a link to a folder."""
    kept = BitMap()
    for change, units in rebuilt.by_change.items():
        gone = change.path if change.status == "deleted" else change.old_path
        if head.files.is_link(change.path) or (change.status != "modified" and head.is_probed(change.path)):
            kept |= units
        elif gone:
            kept |= BitMap.union(*(walk.units(gone) for _, walk in rebuilt.walks))
    return kept
