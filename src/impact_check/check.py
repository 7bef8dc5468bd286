"""The pipeline: range > two snapshots > include graphs > impact > findings > report."""

import os
from datetime import date
from itertools import chain

from msgspec import Struct, field

from impact_check.analysis.blind_spots import find_blind_spots
from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import find_rebuilt, number_units
from impact_check.cache import Cache
from impact_check.git import compare, ranges
from impact_check.git.repository import Repository
from impact_check.git.trailers import waiver_reasons
from impact_check.includes.graph import IncludeGraph, build_graph
from impact_check.includes.scanner import Scanner
from impact_check.model.change import BlindSpot, Change, Comparison, Progress, Selection, no_progress
from impact_check.model.report import ChangedFile, Finding, Rebuild, Report, WaiverKind
from impact_check.policy.judge import idle_rules, judge, summarise_components, waive
from impact_check.policy.layout import idle_entries, layout_of
from impact_check.policy.load import find_policy
from impact_check.policy.schema import Policy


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
    scanner: Scanner


def measure(request: Request) -> Measurement:
    repository = Repository(request.directory)
    ends = ranges.resolve(repository, request.selection)
    policy = load_policy(repository, request)
    comparison = compare.compare(repository, ends)
    if request.selection.files:
        comparison = compare.suppose_edited(comparison, request.directory, request.selection.files)

    layout = layout_of(policy)
    scanner = Scanner(comparison.blobs, open_cache(repository, request), request.progress)
    base = head = build_graph(comparison.base, scanner, layout, None)
    changes = comparison.changes
    if comparison.head is not comparison.base:
        head = base.updated(comparison.head, [path for change in changes for path in change.paths])
        changes = _with_included_untracked(comparison, head)
    scanner.save(chain(base.tree.files.values(), head.tree.files.values()))

    sides = number_units(base, head, changes)
    rebuilt = find_rebuilt(*sides, changes, layout.rebuilds_all)
    blind_spots = sorted({*comparison.blind_spots, *find_blind_spots(*sides, rebuilt, layout)})
    known = head.tree.files if head.tree.by_name is base.tree.by_name else base.tree.files | head.tree.files
    warnings = list(idle_entries(policy, known))
    return Measurement(repository, ends, policy, head, ChangeImpact(*sides, rebuilt), blind_spots, warnings, scanner)


def conclude(measurement: Measurement, request: Request) -> Report:
    policy, impact, today = measurement.policy, measurement.impact, date.today()
    findings = judge(policy, impact, today)
    offers: list[tuple[WaiverKind, str]] = []
    if findings and not request.selection.files:
        trailers = waiver_reasons(measurement.repository, measurement.range)
        offers = [*(("trailer", reason) for reason in trailers), *request.waivers]
    warnings = [*measurement.warnings, *idle_rules(policy, impact, today, offers)]
    return _report(measurement, waive(policy, findings, offers), warnings)


def check(request: Request) -> Report:
    return conclude(measure(request), request)


def load_policy(repository: Repository, request: Request) -> Policy:
    if isinstance(request.policy, Policy):
        return request.policy
    return find_policy(repository.root, request.policy and os.path.join(request.directory, request.policy))


def open_cache(repository: Repository, request: Request) -> Cache:
    return Cache(os.path.join(repository.common_dir, "impact-check") if request.use_cache else None)


def _with_included_untracked(comparison: Comparison, head: IncludeGraph) -> list[Change]:
    """An untracked file is a new one once a tracked file includes it."""
    named = comparison.head.fresh.intersection(head.files)
    if not named:
        return comparison.changes
    tracked = {path: number for number, path in enumerate(comparison.head.files) if path in head.files}
    readers = head.dependents(named, tracked).reading
    changes = {change.path: change for change in comparison.changes}
    changes |= {path: Change(path, "modified" if path in changes else "added") for path in named if readers[path]}
    return [changes[path] for path in sorted(changes)]


def _report(measurement: Measurement, findings: list[Finding], warnings: list[str]) -> Report:
    impact, policy = measurement.impact, measurement.policy
    units, rebuilt = impact.rebuilt(impact.changes), impact.rebuild
    return Report(
        range=measurement.range.label,
        units_total=len(impact.units),
        rebuild=Rebuild(
            [impact.units[number] for number in units],
            100 * len(units) / max(len(impact.units), 1),
            len(rebuilt.certain),
            len(rebuilt.ambiguous),
            rebuilt.ambiguous_names if rebuilt.ambiguous else [],
            impact.seconds(units),
        ),
        growth=impact.growth(),
        changes=[ChangedFile(c.path, c.status, len(some), c.old_path) for c, some in rebuilt.by_change.items()],
        components=list(summarise_components(policy, impact)),
        findings=findings,
        blind_spots=measurement.blind_spots,
        warnings=warnings,
        policy=policy.name,
        waive_by=policy.rules.waive_by,
    )
