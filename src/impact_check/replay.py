"""Replays recent history to draft a policy. Each commit's graph is made from the one before it."""

from collections.abc import Iterator

from msgspec import structs

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import find_rebuilt
from impact_check.git import compare, history, ranges
from impact_check.git.attributes import marked_vendored
from impact_check.git.blobs import RepositoryBlobs
from impact_check.git.repository import Repository
from impact_check.graph.settling import settling_folders
from impact_check.graph.sides import sides_of
from impact_check.model.change import Comparison, Selection, Snapshot, no_progress
from impact_check.model.impact import Detail
from impact_check.model.sources import Layout
from impact_check.policy import draft
from impact_check.policy.globs import Globs
from impact_check.policy.layout import layout_of
from impact_check.policy.schema import Policy, Rules, Sources
from impact_check.policy.vendored import Clues, folders_to_exclude
from impact_check.request import Request, open_cache
from impact_check.scan.scanner import Scanner


def draft_policy(repository: Repository, request: Request, commits: int) -> draft.Draft:
    now = compare.compare(repository, ranges.resolve(repository, Selection()))
    scanner = Scanner(now.blobs, open_cache(repository, request), request.progress)
    files = now.head.files
    clues = Clues(lambda paths: now.blobs.read({path: files[path] for path in paths}), marked_vendored(repository))
    exclude = folders_to_exclude(files, clues)
    sources = Sources(exclude=Globs(exclude) if exclude else None)
    tracked = Snapshot(now.head.files, now.head.links)
    graph = sides_of(Comparison(tracked, tracked, [], [], now.blobs), scanner, _layout(sources), None).head
    include_dirs, doubtful_dirs = settling_folders(graph)

    # Old versions of a clean file are not the file on disk, so git's word for it no longer holds.
    scanner.blobs = RepositoryBlobs(repository)
    layout = _layout(structs.replace(sources, include_dirs=include_dirs))
    samples = list(_samples(repository, history.recent_commits(repository, commits)[::-1], scanner, layout))
    scanner.save(now.head.files.values)
    return draft.Draft(samples, draft.fit_limits(samples), exclude, include_dirs, doubtful_dirs)


def _layout(sources: Sources) -> Layout:
    return layout_of(Policy(Rules(sources=sources)))


def _samples(
    repository: Repository, commits: list[history.Commit], scanner: Scanner, layout: Layout
) -> Iterator[draft.Sample]:
    if not commits:
        return
    steps = history.replay(repository, commits)
    first = next(steps)[0]
    sides = sides_of(Comparison(first, first, [], [], scanner.blobs), scanner, layout, None)
    progress, scanner.progress = scanner.progress, no_progress  # One bar, for the commits.
    for done, (commit, (snapshot, changes)) in enumerate(zip(commits, steps, strict=True), 1):
        sides = sides.next(snapshot, changes)
        impact = ChangeImpact(sides, find_rebuilt(sides, layout.rebuilds_all))
        share = 100 * len(impact.rebuild.units) / max(len(impact.units), 1)
        yield draft.Sample(commit.id, commit.subject, share, impact.spreading(detail=Detail.PERCENT).percent)
        progress("Replaying commits", done, len(commits))
