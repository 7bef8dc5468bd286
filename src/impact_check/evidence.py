"""Brings in what other tools know. A plain check needs none of it, so it is loaded only when asked for."""

import os
from collections.abc import Collection, Sequence

from msgspec import structs

from impact_check.analysis import refine
from impact_check.analysis.rebuild import Rebuilt, Side, find_rebuilt
from impact_check.builds.database import FILE_NAME, Database, locate, read_database
from impact_check.cache import Cache
from impact_check.git.compare import compare
from impact_check.git.ranges import Range, Uncommitted
from impact_check.git.repository import Repository
from impact_check.includes.graph import IncludeGraph
from impact_check.model.change import BlindSpot, Change, Comparison, Progress, Snapshot
from impact_check.model.errors import CheckError
from impact_check.model.paths import is_source
from impact_check.model.report import Recorded
from impact_check.model.walk import walk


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


def refuse_other_tree(database: Database, graphs: Sequence[IncludeGraph]) -> None:
    """A unity build lists no source of the repository, but its units read some."""
    for graph in graphs:
        tracked, units = graph.tree.snapshot.files.keys(), graph.tree.files.keys() & database.units
        if tracked & units or tracked & graph.reach(dict.fromkeys(units, 0)).readers.keys():
            return
    first = database.entries[0]
    raise CheckError(
        f"{database.location} was made for another tree: none of its units is in this repository "
        f"(the first is {os.path.join(first.directory, first.file)}). Configure a build of this checkout."
    )


def not_generated(database: Database, graphs: Sequence[IncludeGraph], changes: Sequence[Change]) -> list[BlindSpot]:
    """Units that the build has yet to write could read any changed source."""
    if not any(change.path in graph.files for graph in graphs for change in changes):
        return []
    message = "The compile database lists this unit, but it does not exist, so what it reads is not counted."
    missing = {unit for unit in database.units if all(unit not in graph.tree.files for graph in graphs)}
    return [BlindSpot(unit, f"{message} Run the build.", "missing") for unit in missing]


def require_on_disk(repository: Repository, ends: Range, graph: IncludeGraph) -> None:
    if ends.head is Uncommitted.WORKING_TREE:
        return
    on_disk = compare(repository, Range(ends.base, Uncommitted.WORKING_TREE, "")).head.files
    differing = {path for path, _ in on_disk.items() ^ graph.tree.snapshot.files.items()}
    if unlike := sorted(differing.intersection(graph.files)):
        advice = "Stash the unstaged edits" if ends.head is Uncommitted.INDEX else "Check out the head of the range"
        raise CheckError(
            f"--exact runs the compiler on the files on disk, but {unlike[0]} there is not the one being judged. "
            f"{advice}, or leave out --exact."
        )


def ask_the_compiler(
    rebuilt: Rebuilt, head: Side, graph: IncludeGraph, database: Database, cache: Cache, progress: Progress
) -> tuple[Rebuilt, list[BlindSpot]]:
    if not (doubtful := refine.in_doubt(rebuilt, head)):
        return rebuilt, []
    from impact_check.builds.compiler import ask_compilers

    states = {graph.units[number]: graph.state(graph.units[number]) for number in doubtful}
    answers = ask_compilers(database, states, graph.tree.scanner.blobs.root, cache, progress)
    failures = [
        BlindSpot(unit, f"Its compiler failed, so it stays counted: {complaint}", "compiler")
        for unit, complaint in answers.failures.items()
    ]
    return refine.narrowed(rebuilt, head, answers.reads), failures


def add_recorded(
    rebuilt: Rebuilt, scanned: Rebuilt, graphs: Sequence[tuple[Side, IncludeGraph]], locations: list[str], cache: Cache
) -> tuple[Rebuilt, Recorded, IncludeGraph]:
    """`graphs` are the base and the head. The result has the head with the recorded edges."""
    from impact_check.builds.doxygen import read_recording

    (_, base), (_, head) = graphs
    recording = read_recording(locations, base.tree.files.keys() | head.tree.files.keys(), cache)
    edges = {path: [*recording.includes.get(path, ()), *recording.reaches.get(path, ())] for path in recording.files}
    wider = {graph: graph.extended(edges) for graph in (base, head)}
    old, new = (Side(wider[graph], side.numbers) for side, graph in graphs)
    result = refine.widened(
        rebuilt, scanned, find_rebuilt(old, new, list(rebuilt.by_change), head.tree.layout.rebuilds_all)
    )
    only_there = [head.units[number] for number in result.units - rebuilt.units]
    return result, Recorded(len(recording.files.intersection(head.units)), only_there), wider[head]


def affected_in_recording(locations: list[str], names: Collection[str]) -> tuple[list[str], list[str]]:
    """With no repository: the units that a recorded graph knows to read the files, and what to bear in mind."""
    from impact_check.builds.doxygen import matching, read_recording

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
