"""Replays the first-parent line, for `history` and `init`. Each commit's graph is made from the one before it."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from posixpath import commonpath

from msgspec import structs

from impact_check.analysis.cost import Costs, alternatives
from impact_check.analysis.ledger import Accounts, Ledger, enter, open_ledger
from impact_check.analysis.rebuild import all_units, find_rebuilt
from impact_check.git import compare, mainline, ranges, series
from impact_check.git.attributes import marked_vendored
from impact_check.git.repository import Repository
from impact_check.graph.settling import settling_folders
from impact_check.graph.sides import ChangeSides, sides_of
from impact_check.model.change import Comparison, Selection, Snapshot, no_progress
from impact_check.model.graph import Graph
from impact_check.model.history import Commit, History, Period, Step, Total
from impact_check.model.paths import Selector, folder_of
from impact_check.model.sources import Layout
from impact_check.policy import draft
from impact_check.policy.globs import Globs, under
from impact_check.policy.layout import layout_of
from impact_check.policy.schema import Policy, Rules, Sources
from impact_check.policy.vendored import Clues, folders_to_exclude
from impact_check.request import Request, load_policy, open_cache
from impact_check.scan.scanner import Scanner

_COLLECT_EVERY = 16  # commits
_FOLDERS = 8  # stand in for components, where the policy has none


def history(request: Request, period: Period) -> History:
    """Returns the build's cost after each commit of the period, under today's policy."""
    repository = Repository(request.directory)
    policy = load_policy(repository, request)
    found = _replay(repository, request, policy, period)
    if not (database := policy.rules.sources.compile_commands):
        return found
    warning = f"{database} describes today's build alone, so the history was measured without it."
    return structs.replace(found, warnings=[*found.warnings, warning])


def draft_policy(repository: Repository, request: Request, commits: int) -> draft.Draft:
    """Returns a first policy, with limits fitted to the last commits."""
    now = compare.compare(repository, ranges.resolve(repository, Selection()))
    files = now.head.files
    clues = Clues(lambda paths: now.blobs.read({path: files[path] for path in paths}), marked_vendored(repository))
    exclude = folders_to_exclude(files, clues)
    sources = Sources(exclude=Globs(exclude) if exclude else None)
    scanner = Scanner(now.blobs, open_cache(repository, request), request.progress)
    tracked = Snapshot(files, now.head.links)
    graph = sides_of(_unchanged(now, tracked), scanner, layout_of(Policy(Rules(sources=sources))), None).head
    include_dirs, doubtful_dirs = settling_folders(graph)
    scanner.save(files.values)

    policy = Policy(Rules(sources=structs.replace(sources, include_dirs=include_dirs)))
    found = _replay(repository, request, policy, Period(commits=commits))
    samples = [
        draft.Sample(step.commit.id, step.commit.subject, step.rebuild_percent, step.spread_percent, step.cause)
        for step in found.steps
    ]
    notes = [note for note in (found.cut_short, *found.warnings) if note]
    return draft.Draft(samples, draft.fit_limits(samples), exclude, include_dirs, doubtful_dirs, notes)


def _replay(repository: Repository, request: Request, policy: Policy, period: Period) -> History:
    line = mainline.with_contents(repository, mainline.main_line(repository, period))
    if line.tip is None:
        return History(start="", before=Total(0, 0.0), steps=[])
    commits, layout = line.commits[::-1], layout_of(policy)
    tip = compare.compare(repository, ranges.Range(line.tip, line.tip, ""))
    scanner = Scanner(tip.blobs, open_cache(repository, request), request.progress)
    accounts, components, platform = _accounts(tip, scanner, layout, policy)
    scanner.save(tip.head.files.values)  # Old versions would only slow every later check.

    start = commits[0].parent if commits else line.tip
    replay = _Replay(compare.compare(repository, ranges.Range(start, start, "")), scanner, layout, accounts)
    before, steps, unseen = replay.ledger.total, [], dict[str, str]()
    scanner.progress = no_progress  # One bar, for the commits.
    for commit, comparison in zip(commits, series.comparisons(repository, commits), strict=True):
        steps.append(replay.step(commit, comparison))
        unseen |= {spot.path: spot.message for spot in comparison.blind_spots}
        if len(steps) % _COLLECT_EVERY == 0:
            gc.collect()  # The command runs without the collector, and each step leaves graphs behind.
        request.progress("Replaying commits", len(steps), len(commits))
    return History(
        start=start,
        before=before,
        steps=steps,
        components=components,
        platform=platform,
        cut_short=line.cut_short,
        warnings=list(_summarised(unseen)),
    )


class _Replay:
    """The graph and the sums at the commit that was replayed last."""

    def __init__(self, first: Comparison, scanner: Scanner, layout: Layout, accounts: Accounts) -> None:
        self._scanner, self._layout, self._accounts = scanner, layout, accounts
        self._sides, self.ledger = self._opened(first)

    def step(self, commit: Commit, comparison: Comparison) -> Step:
        """Moves on to the next commit, and returns what it did."""
        seconds = self.ledger.total.seconds
        # The check of a commit may see its parent in another way, as when a submodule lacks the older version.
        if comparison.base != self._sides.head.files.snapshot:
            self._sides, self.ledger = self._opened(comparison)
        gap = self.ledger.total.seconds - seconds
        self._scanner.blobs = comparison.blobs
        self._sides = sides = self._sides.next(comparison.head, comparison.changes)
        self.ledger, step = enter(self.ledger, commit, sides, find_rebuilt(sides, self._layout.rebuilds_all))
        old = comparison.base.files
        self._scanner.forget([old[path] for change in comparison.changes for path in change.paths if path in old])
        return structs.replace(step, parts=structs.replace(step.parts, other=step.parts.other + gap))

    def _opened(self, comparison: Comparison) -> tuple[ChangeSides, Ledger]:
        """Returns the graph and the sums at a comparison's base, worked out afresh."""
        self._scanner.blobs = comparison.blobs
        sides = sides_of(_unchanged(comparison, comparison.base), self._scanner, self._layout, None)
        return sides, open_ledger(sides.head, self._accounts)


def _accounts(
    tip: Comparison, scanner: Scanner, layout: Layout, policy: Policy
) -> tuple[Accounts, list[str], str | None]:
    """Returns the sums to keep, the components' names and the platform to show: the dearest at the end."""
    graph = sides_of(_unchanged(tip, tip.head), scanner, layout, None).head
    costs, platforms = Costs(graph, all_units(graph)), alternatives(graph)
    totals = [costs.of(among) for _, among in platforms]
    shown = totals.index(max(totals))
    components = {component.name: component.units for component in policy.rules.components} or _top_folders(graph)
    platform = platforms[shown][0] if len(set(totals)) > 1 else None
    return Accounts(shown, list(components.values())), list(components), platform


def _top_folders(graph: Graph) -> Mapping[str, Selector]:
    """Returns the folders with the most units, at the first level where the units part."""
    units = list(graph.numbering.numbers)
    shared = commonpath(list(map(folder_of, units))) if units else ""
    root = f"{shared}/" if shared else ""
    inner = (unit.removeprefix(root).partition("/") for unit in units)
    counts = Counter(f"{root}{name}/" for name, slash, _ in inner if slash)
    return {folder: Globs([under(folder)]) for folder, _ in counts.most_common(_FOLDERS)}


def _summarised(messages: Mapping[str, str]) -> Iterator[str]:
    """Yields each message once, with the first of the paths that have it."""
    paths = defaultdict(list)
    for path, message in sorted(messages.items()):
        paths[message].append(path)
    for message, (first, *others) in paths.items():
        yield f"{first} (and {len(others):,} more): {message}" if others else f"{first}: {message}"


def _unchanged(comparison: Comparison, snapshot: Snapshot) -> Comparison:
    return structs.replace(comparison, base=snapshot, head=snapshot, changes=[])
