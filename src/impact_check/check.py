"""The first half of the pipeline: range > two snapshots > include graphs > impact."""

import os
from typing import TYPE_CHECKING

from msgspec import Struct

from impact_check.analysis.blind_spots import find_blind_spots
from impact_check.analysis.impact import ChangeImpact, with_made_files_unchanged
from impact_check.analysis.rebuild import find_rebuilt, number_units
from impact_check.git import compare, ranges
from impact_check.git.named import suppose_edited
from impact_check.git.repository import Repository
from impact_check.includes.graph import IncludeGraph, build_graph
from impact_check.includes.scanner import Scanner
from impact_check.model.change import BlindSpot, Change, Comparison
from impact_check.model.errors import CheckError
from impact_check.model.report import Recorded
from impact_check.model.sources import Build, Layout
from impact_check.policy.layout import idle_entries, layout_of
from impact_check.policy.load import misplaced
from impact_check.policy.schema import Policy
from impact_check.request import Request, load_policy, located, open_cache

if TYPE_CHECKING:
    from impact_check.builds.database import Database


class Measurement(Struct, frozen=True):
    """A change and its impact, not yet judged."""

    repository: Repository
    range: ranges.Range
    policy: Policy
    graph: IncludeGraph  # the head's
    impact: ChangeImpact
    blind_spots: list[BlindSpot]
    warnings: list[str]
    database: "Database | None"
    recorded: Recorded | None

    @property
    def affected(self) -> list[str]:
        return [self.graph.units[number] for number in self.impact.rebuild.units]


def measure(request: Request) -> Measurement:
    repository = Repository(request.directory)
    ends = ranges.resolve(repository, request.selection)
    policy, cache = load_policy(repository, request), open_cache(repository, request)
    layout, sources = layout_of(policy), policy.rules.sources
    comparison = compare.compare(repository, ends)
    if request.selection.files:
        comparison = suppose_edited(comparison, request.directory, request.selection.files)

    warnings, database, recorded, times = [], None, None, None
    wanted = located(request, repository, [request.compile_commands], []) or located(
        request, repository, [], [sources.compile_commands]
    )
    graphs = located(request, repository, [*request.graphs], [*sources.graphs])
    if wanted or graphs:
        from impact_check import evidence
        from impact_check.builds.ninja import compile_times
    if wanted:
        required = bool(request.compile_commands or request.exact)
        if database := evidence.open_database(wanted[0], comparison, cache, required=required):
            comparison, times = evidence.with_build_files(comparison, database), compile_times(database)
        else:
            warnings.append(f"{sources.compile_commands} is not built yet, so the sources were scanned instead.")
    elif request.exact:
        raise CheckError("--exact needs the compilers' commands. Add --compile-commands PATH.")

    scanner = Scanner(comparison.blobs, cache, request.progress)
    base, head, changes = _graphs(comparison, scanner, layout, database.build if database else None)
    old, new = number_units(base, head, changes)
    rebuilt = scanned = find_rebuilt(old, new, changes, layout.rebuilds_all)
    blind_spots = comparison.blind_spots
    if database:
        evidence.refuse_other_tree(database, [head, base])
        blind_spots = blind_spots + evidence.not_generated(database, [head, base], changes)
    if database and request.exact:
        evidence.require_on_disk(repository, ends, head)
        rebuilt, failures = evidence.ask_the_compiler(rebuilt, new, head, database, cache, request.progress)
        blind_spots = blind_spots + failures
    if graphs:
        rebuilt, recorded, head = evidence.add_recorded(rebuilt, scanned, [(old, base), (new, head)], graphs, cache)
    scanner.save(base.tree.files.values(), head.tree.files.values())

    blind_spots = sorted({*blind_spots, *find_blind_spots(old, new, rebuilt, layout)})
    if os.path.realpath(request.directory) != repository.root:
        warnings += misplaced(policy, request.directory)
    warnings += idle_entries(policy, head.tree.files, base.tree.files)
    impact = ChangeImpact(old, with_made_files_unchanged(old, new, changes), rebuilt, times)
    return Measurement(repository, ends, policy, head, impact, blind_spots, warnings, database, recorded)


def _graphs(
    comparison: Comparison, scanner: Scanner, layout: Layout, build: Build | None
) -> tuple[IncludeGraph, IncludeGraph, list[Change]]:
    """The base, the head, and the changes with those untracked files that a tracked file includes."""
    base = build_graph(comparison.base, scanner, layout, build)
    if comparison.head is comparison.base:
        return base, base, comparison.changes
    head = base.updated(comparison.head, [path for change in comparison.changes for path in change.paths])
    changes = {change.path: change for change in comparison.changes}
    if named := comparison.head.fresh.intersection(head.files):
        # A compile database may list a source before git does.
        counted = dict.fromkeys((comparison.head.files.keys() & head.files) | named.intersection(head.units), 0)
        for path, readers in head.dependents(named, counted).reading.items():
            if readers:
                changes[path] = Change(path, "modified" if path in changes else "added")
    return base, head, [changes[path] for path in sorted(changes)]
