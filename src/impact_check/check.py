"""The pipeline: range > two snapshots > include graphs > impact > findings > report."""

import os
from datetime import date
from typing import TYPE_CHECKING

from msgspec import Struct, field

from impact_check.analysis.blind_spots import find_blind_spots
from impact_check.analysis.impact import ChangeImpact, with_made_files_unchanged
from impact_check.analysis.rebuild import find_rebuilt, number_units
from impact_check.cache import Cache
from impact_check.git import compare, ranges
from impact_check.git.named import suppose_edited
from impact_check.git.repository import Repository
from impact_check.git.trailers import waiver_reasons
from impact_check.includes.graph import IncludeGraph, build_graph
from impact_check.includes.scanner import Scanner
from impact_check.model.change import BlindSpot, Change, Comparison, Progress, Selection, no_progress
from impact_check.model.errors import CheckError
from impact_check.model.report import ChangedFile, Finding, Rebuild, Recorded, Report, WaiverKind
from impact_check.model.sources import Build, Layout
from impact_check.policy.judge import idle_rules, judge, summarise_components, waive
from impact_check.policy.layout import idle_entries, layout_of
from impact_check.policy.load import find_policy, misplaced
from impact_check.policy.schema import Policy

if TYPE_CHECKING:
    from impact_check.builds.database import Database


class Request(Struct, frozen=True, kw_only=True):
    directory: str = "."  # other paths are relative to it
    selection: Selection = field(default_factory=Selection)
    policy: str | Policy | None = None  # a file, or one already read; by default the repository's
    compile_commands: str | None = None
    exact: bool = False
    graphs: tuple[str, ...] = ()
    use_cache: bool = True
    waivers: tuple[tuple[WaiverKind, str], ...] = ()  # beyond the trailers in the range
    progress: Progress = no_progress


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


def check(request: Request) -> Report:
    return conclude(measure(request), request)


def measure(request: Request) -> Measurement:
    repository = Repository(request.directory)
    ends = ranges.resolve(repository, request.selection)
    policy, cache = load_policy(repository, request), open_cache(repository, request)
    layout, sources = layout_of(policy), policy.rules.sources
    comparison = compare.compare(repository, ends)
    if request.selection.files:
        comparison = suppose_edited(comparison, request.directory, request.selection.files)

    warnings, database, recorded, times = [], None, None, None
    wanted = _located(request, repository, [request.compile_commands], []) or _located(
        request, repository, [], [sources.compile_commands]
    )
    graphs = _located(request, repository, [*request.graphs], [*sources.graphs])
    if wanted or graphs:
        from impact_check import evidence
        from impact_check.builds.ninja import compile_times
    if wanted:
        required = bool(request.compile_commands or request.exact)
        if database := evidence.open_database(wanted[0], comparison, required=required):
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


def conclude(measurement: Measurement, request: Request) -> Report:
    policy, impact, today = measurement.policy, measurement.impact, date.today()
    findings = judge(policy, impact, today)
    offers: list[tuple[WaiverKind, str]] = []
    if findings and not request.selection.files:
        trailers = waiver_reasons(measurement.repository, measurement.range)
        offers = [*(("trailer", reason) for reason in trailers), *request.waivers]
    warnings = [*measurement.warnings, *idle_rules(policy, impact, today, offers)]
    return _report(measurement, waive(policy, findings, offers), warnings)


def load_policy(repository: Repository, request: Request) -> Policy:
    if isinstance(request.policy, Policy):
        return request.policy
    return find_policy(repository.root, request.policy and os.path.join(request.directory, request.policy))


def open_cache(repository: Repository, request: Request) -> Cache:
    return Cache(os.path.join(repository.common_dir, "impact-check") if request.use_cache else None)


def _located(
    request: Request, repository: Repository, typed: list[str | None], in_policy: list[str | None]
) -> list[str]:
    """What the user types is relative to where they stand; what the policy says, to the root."""
    places = ((request.directory, typed), (repository.root, in_policy))
    return [os.path.normpath(os.path.join(folder, path)) for folder, paths in places for path in paths if path]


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


def _report(measurement: Measurement, findings: list[Finding], warnings: list[str]) -> Report:
    impact, policy, rebuilt = measurement.impact, measurement.policy, measurement.impact.rebuild
    units = measurement.affected
    return Report(
        range=measurement.range.label,
        units_total=len(impact.units),
        rebuild=Rebuild(
            units,
            100 * len(units) / max(len(impact.units), 1),
            len(rebuilt.certain),
            len(rebuilt.ambiguous),
            rebuilt.ambiguous_names if rebuilt.ambiguous else [],
            impact.seconds(rebuilt.units),
            measurement.recorded,
        ),
        growth=impact.growth(),
        changes=[ChangedFile(c.path, c.status, len(some), c.old_path) for c, some in rebuilt.by_change.items()],
        components=list(summarise_components(policy, impact)),
        findings=findings,
        blind_spots=sorted([*measurement.blind_spots, *impact.unpriced()]),
        warnings=warnings,
        policy=policy.name,
        waive_by=policy.rules.waive_by,
    )
