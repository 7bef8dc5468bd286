"""Checks a scan against what other tools know: the compile database, the compiler and recorded graphs."""

import os
from collections.abc import Collection

from msgspec import structs
from pyroaring import BitMap

from impact_check.analysis import refine
from impact_check.analysis.rebuild import Rebuilt, find_rebuilt
from impact_check.builds.database import FILE_NAME, Database, locate, read_database
from impact_check.cache import Cache, digest
from impact_check.git.compare import compare
from impact_check.git.ranges import Range, Uncommitted
from impact_check.git.repository import Repository
from impact_check.graph.graph import IncludeGraph
from impact_check.graph.sides import ChangeSides
from impact_check.model.change import BlindSpot, Comparison, Progress, Snapshot
from impact_check.model.errors import CheckError
from impact_check.model.graph import Reading
from impact_check.model.paths import is_header, is_source
from impact_check.model.report import Recorded
from impact_check.model.walk import walk
lazy from impact_check.builds.compiler import ask_compilers
lazy from impact_check.builds.doxygen import matching, read_recording


def open_database(path: str, comparison: Comparison, cache: Cache, *, required: bool) -> Database | None:
    if location := locate(path):
        return read_database(location, comparison, cache)
    if required:
        raise CheckError(
            f"There is no {FILE_NAME} at {os.path.normpath(path)}. "
            "Configure the build first; with CMake, pass -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."
        )
    return None


def with_build_files(comparison: Comparison, database: Database) -> Comparison:
    """What lies in the build folder is the same on both sides, whether git ignores it or not."""
    made, links, head = database.build.files, database.build.links, comparison.head

    def completed(side: Snapshot) -> Snapshot:
        return Snapshot(side.files, side.links | links, side.fresh - made, side.ambient | made)

    base = completed(comparison.base)
    return structs.replace(comparison, base=base, head=base if head is comparison.base else completed(head))


def refuse_other_tree(database: Database, sides: ChangeSides) -> None:
    """Raises unless some unit is the repository's or reads one of its files, as those of a unity build do."""
    for graph in (sides.head, sides.base):
        if any(map(graph.files.is_tracked, database.units)):
            return
        listed = BitMap(graph.numbering.numbers[unit] for unit in graph.numbering.numbers.keys() & database.units)
        if any(map(graph.files.is_tracked, graph.reach(listed, Reading.LIKELY).readers)):
            return
        if any(map(graph.bundled, database.units)):
            return
    first = database.entries[0]
    raise CheckError(
        f"{database.location} was made for another tree: none of its units is in this repository "
        f"(the first is {os.path.join(first.directory, first.file)}). Configure a build of this checkout."
    )


def not_generated(database: Database, sides: ChangeSides) -> list[BlindSpot]:
    """A blind spot for each unit that the build has yet to write, since it could read any changed code."""
    if not any(is_source(path) or is_header(path) for change in sides.changes for path in change.paths):
        return []
    message = "The compile database lists this unit, but it does not exist, so what it reads is not counted."
    missing = {unit for unit in database.units if unit not in sides.head.files and unit not in sides.base.files}
    return [BlindSpot(unit, f"{message} Run the build.", "missing") for unit in missing]


def require_on_disk(repository: Repository, ends: Range, graph: IncludeGraph) -> None:
    if ends.head is Uncommitted.WORKING_TREE:
        return
    on_disk = compare(repository, Range(ends.base, Uncommitted.WORKING_TREE, "")).head.files
    differing = {path for path, _ in on_disk.items() ^ graph.files.snapshot.files.items()}
    if unlike := sorted(differing.intersection(graph.index.records)):
        advice = "Stash the unstaged edits" if ends.head is Uncommitted.INDEX else "Check out the head of the range"
        raise CheckError(
            f"--exact runs the compiler on the files on disk, but {unlike[0]} there is not the one being judged. "
            f"{advice}, or leave out --exact."
        )


def ask_the_compiler(
    rebuilt: Rebuilt, head: IncludeGraph, database: Database, cache: Cache, progress: Progress
) -> tuple[Rebuilt, list[BlindSpot]]:
    """Returns the rebuild as the compilers narrow it, and a blind spot for each that gave no answer."""
    doubts = refine.in_doubt(rebuilt, head)
    if not (doubtful := BitMap.union(BitMap(), BitMap(), *doubts.values())):
        return rebuilt, []
    answers = ask_compilers(database, _states(head, doubtful), head.files.listing.root, cache, progress)
    failures = [
        BlindSpot(unit, f"Its compiler gave no answer, so it stays counted: {complaint}", "compiler")
        for unit, complaint in answers.failures.items()
    ]
    return refine.narrowed(rebuilt, head, doubts, answers.reads), failures


def _states(graph: IncludeGraph, units: BitMap) -> dict[str, str]:
    """For each unit, a digest that changes whenever a file that it may read does."""
    reach, read = graph.reach(units, Reading.POSSIBLE), {number: list[str]() for number in units}
    for path in sorted(reach.files):
        state = f"{path} {graph.files.blob(graph.files.holder(path))}"
        for number in reach.units[path]:
            read[number].append(state)
    return {graph.numbering.units[number]: digest(*states) for number, states in read.items()}


def add_recorded(
    rebuilt: Rebuilt, scanned: Rebuilt, sides: ChangeSides, locations: list[str], cache: Cache
) -> tuple[Rebuilt, Recorded, IncludeGraph]:
    """The rebuild with the units that only a recorded graph's edges lead to; and the head with those edges."""
    head = sides.head
    recording = read_recording(locations, {*sides.base.files.listing.paths, *head.files.listing.paths}, cache)
    edges = {path: [*recording.includes.get(path, ()), *recording.reaches.get(path, ())] for path in recording.files}
    result = refine.widened(rebuilt, scanned, find_rebuilt(wider := sides.with_recorded(edges)))
    only_there = [head.numbering.units[number] for number in result.units - rebuilt.units]
    return result, Recorded(len(recording.files.intersection(head.numbering.numbers)), only_there), wider.head


def affected_in_recording(locations: list[str], names: Collection[str]) -> tuple[list[str], list[str]]:
    """With no repository: the units that a recorded graph knows to read the files, and what to bear in mind."""
    recording = read_recording(locations, None, Cache(None))
    includers: dict[str, list[str]] = {}
    for path, targets in (*recording.includes.items(), *recording.reaches.items()):
        for target in targets:
            includers.setdefault(target, []).append(path)
    matches = {name: matching(name, recording) for name in names}
    above = walk((path for some in matches.values() for path in some), lambda path: includers.get(path, ()))
    covered = sum(map(is_source, recording.files))
    notes = [f"With no repository, the graph alone answers. It knows {covered:,} units, so coverage may be partial."]
    notes += [f"The graph does not mention {name}." for name, some in matches.items() if not some]
    return sorted(filter(is_source, above)), notes
