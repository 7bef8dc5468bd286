"""Reads both ends of a range, submodules included. The head is the base with the diff laid over it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from msgspec import structs

from impact_check.git import filters, nesting, process, worktree
from impact_check.git.blobs import RepositoryBlobs, read_stored
from impact_check.git.disk import Clean
from impact_check.git.listing import ABSENT, RAW_DIFF, RENAMES, Difference, Tree, parse_diff, parse_tree
from impact_check.git.ranges import Range, Uncommitted, diff_command, resolve
from impact_check.git.repository import Repository, decode
from impact_check.model.change import BlindSpot, Change, Comparison, Selection, Snapshot
from impact_check.model.errors import CheckError

_CHECK_OUT = "Run: git submodule update --init (in a workflow, give actions/checkout submodules: recursive)"


class _Listings(NamedTuple):
    """The commands that read one repository, running side by side."""

    diff: process.Process
    untracked: Callable[[Iterable[str], bool], worktree.Untracked]
    tree: process.Process
    flags: process.Process | None  # They matter only in the working tree.


def compare(repository: Repository, ends: Range) -> Comparison:
    """Returns the two snapshots of a range, and the changes between them."""
    comparison = _compare(repository, ends.base, ends.head, "", blobs := RepositoryBlobs(repository))
    blobs.sides = comparison.head, comparison.base
    return with_blind_spots(comparison)


def start_early(directory: str, selection: Selection) -> None:
    """Sets git to work on a comparison that is about to be asked for. Any error is left for that call to report."""
    with suppress(CheckError), process.starting_early():
        ends = resolve(repository := Repository(directory), selection)
        RepositoryBlobs(repository)
        _start_listings(repository, ends.base, ends.head)


def with_blind_spots(comparison: Comparison) -> Comparison:
    """Adds the unreadable code that bears on the change. It could include any header that changed."""
    changed = {path for change in comparison.changes for path in change.paths}
    changes_header = any(map(filters.is_includable, changed))
    named = {spot.path for spot in comparison.blind_spots}
    spots = [s for s in comparison.unreadable if (changes_header or s.path in changed) and s.path not in named]
    return structs.replace(comparison, blind_spots=[*comparison.blind_spots, *spots])


def _start_listings(repository: Repository, base: str, head: str | Uncommitted) -> _Listings:
    return _Listings(
        repository.start(*diff_command(base, head), *RAW_DIFF, "--no-renames", "--"),
        worktree.start_untracked(repository),
        repository.start("ls-tree", "-r", "-z", "--full-tree", base),
        repository.start("ls-files", "-z", "-v") if head is Uncommitted.WORKING_TREE else None,
    )


def _compare(
    repository: Repository, base: str, head: str | Uncommitted, folder: str, blobs: RepositoryBlobs
) -> Comparison:
    listings, on_disk = _start_listings(repository, base, head), head is Uncommitted.WORKING_TREE
    flagged = worktree.flagged_files(listings.flags()) if listings.flags else {}
    old = parse_tree(listings.tree())
    differences = parse_diff(listings.diff())
    if head is Uncommitted.INDEX:
        _refuse_conflicts(differences, repository)
    elif on_disk:
        differences = worktree.with_hidden_edits(repository.root, differences, old, flagged)
    new = old.changed(list(worktree.identify_edits(repository, differences)))
    changes = list(find_changes(old, new, (difference.path for difference in differences)))
    if {"added", "deleted"} <= {change.status for change in changes}:
        renames = parse_diff(repository.run(*diff_command(base, head), *RAW_DIFF, *RENAMES, "--diff-filter=R", "--"))
        changes = pair_renames(changes, renames)

    untracked = listings.untracked(new.files, on_disk)
    converts = filters.may_convert(repository, chain(new.files, untracked.fresh, untracked.ambient))
    filtered = filters.filtered_code(repository, (old, new)) if converts else []
    unreadable = list(filters.unfilter(repository, filtered, (old, new), blobs.unfiltered))
    if on_disk and not folder and not converts:
        blobs.clean = Clean(listings.diff.started, frozenset(difference.path for difference in differences))

    own = Comparison(*_snapshots(repository, old, new, untracked, on_disk), changes, [], blobs, unreadable)
    return nesting.joined([nesting.under(folder, own), *_submodules(repository, old, new, on_disk, folder, blobs)])


def _snapshots(
    repository: Repository, old: Tree, new: Tree, untracked: worktree.Untracked, on_disk: bool
) -> tuple[Snapshot, Snapshot]:
    """Returns the base and the head, with their untracked files and the targets of their links."""
    # What either side tracks is not the same on both, whatever lies on disk.
    ambient = frozenset(p for p in untracked.ambient if p not in old.files and p not in new.files)
    loose_links = {path: target for path, target in untracked.links.items() if path in ambient}
    fresh_links = {path: target for path, target in untracked.links.items() if path in untracked.fresh}
    old_links = link_targets(repository, old.links)
    edited_links = dict(new.links.items() - old.links.items())
    new_links = {path: old_links[path] for path in new.links if path not in edited_links}
    if on_disk:
        new_links |= {path: worktree.link_text(repository.root, path) for path in edited_links}
    else:
        new_links |= link_targets(repository, edited_links)
    return (
        Snapshot(old.files, old_links | loose_links, ambient=ambient),
        Snapshot(new.files, new_links | loose_links | fresh_links, untracked.fresh, ambient),
    )


def _submodules(
    repository: Repository, old: Tree, new: Tree, on_disk: bool, folder: str, blobs: RepositoryBlobs
) -> Iterator[Comparison]:
    inner = {path: repository.submodule(path) for path in old.submodules.keys() | new.submodules.keys()}
    came_from = _moved_submodules(old.submodules, new.submodules, inner)
    for path in sorted(inner.keys() - came_from.values()):
        commits = old.submodules.get(came_from.get(path, path)), new.submodules.get(path)
        part = _submodule(inner[path], folder + path, *commits, on_disk, blobs)
        if path in came_from:
            was, now = f"{folder}{came_from[path]}/", f"{folder}{path}/"
            blobs.owners |= {was + at.removeprefix(now): one for at, one in blobs.owners.items() if at.startswith(now)}
            part = nesting.renamed(part, was, now)
        yield part


def _moved_submodules(
    old: Mapping[str, str], new: Mapping[str, str], inner: Mapping[str, Repository | None]
) -> dict[str, str]:
    """For each added one that has a removed one's commit, the path of that one."""
    removed, came_from = sorted(old.keys() - new.keys()), {}
    for path in sorted(new.keys() - old.keys()):
        if (clone := inner[path]) and (was := next((other for other in removed if clone.find(old[other])), None)):
            came_from[path] = removed.pop(removed.index(was))
    return came_from


def _submodule(
    inner: Repository | None,
    path: str,
    old: str | None,
    new: str | None,
    on_disk: bool,
    blobs: RepositoryBlobs,
) -> Comparison:
    if inner is None:
        if old == new:
            return _absent_submodule(path, blobs)
        message = f"This submodule changed but is not checked out. {_CHECK_OUT}"
        if not new:
            message = "This submodule was removed, so the units that read its files cannot be seen."
        change = Change(path, "modified" if old and new else "added" if new else "deleted")
        return Comparison(Snapshot({}), Snapshot({}), [change], [BlindSpot(path, message)], blobs)

    blobs.owners[f"{path}/"] = inner
    missing = [c for c in {old, None if on_disk else new} if c and not inner.find(c)]
    base = old if old and old not in missing else inner.empty_tree
    head: str | Uncommitted = new or inner.empty_tree
    if new and (on_disk or new in missing):
        head = Uncommitted.WORKING_TREE
    if missing and old == new and not on_disk:
        return _compare(inner, "HEAD", "HEAD", f"{path}/", blobs)  # unchanged: any version will do
    if missing:
        message = f"This submodule lacks commit {missing[0][:12]}, so all of its files count as changed."
        comparison = _compare(inner, inner.empty_tree, head, f"{path}/", blobs)
        spot = BlindSpot(path, f"{message} Run git fetch in it.")
        return structs.replace(comparison, blind_spots=[*comparison.blind_spots, spot])
    return _compare(inner, base, head, f"{path}/", blobs)


def _absent_submodule(path: str, blobs: RepositoryBlobs) -> Comparison:
    """Returns an unchanged submodule that git has not checked out. Another tool may have put its files there."""
    side = Snapshot({}, ambient=worktree.files_under(blobs.root, path))
    message = f"This submodule is not checked out, so what it includes is not counted. {_CHECK_OUT}"
    return Comparison(side, side, [], [], blobs, [] if side.ambient else [BlindSpot(path, message, "submodule")])


def _refuse_conflicts(differences: list[Difference], repository: Repository) -> None:
    if any(d.new.mode == ABSENT for d in differences) and (paths := repository.text("ls-files", "-uz")):
        first = paths.partition("\t")[2].partition("\0")[0]
        raise CheckError(f"{first} has an unresolved conflict. Resolve it, git add it, and check again.")


def find_changes(old: Tree, new: Tree, paths: Iterable[str]) -> Iterator[Change]:
    """A new mode alone is no change: nothing is recompiled for it."""
    for path in dict.fromkeys(paths):
        before, after = old.files.get(path), new.files.get(path)
        if before != after or (path in old.links) != (path in new.links):
            yield Change(path, "modified" if before and after else "added" if after else "deleted")


def pair_renames(changes: list[Change], differences: Iterable[Difference]) -> list[Change]:
    by_path = {change.path: change for change in changes}
    for difference in differences:
        if difference.old_path in by_path and difference.path in by_path:
            del by_path[difference.old_path]
            by_path[difference.path] = Change(difference.path, "renamed", difference.old_path)
    return list(by_path.values())


def link_targets(repository: Repository, links: dict[str, str]) -> dict[str, str]:
    return {path: decode(target) for path, target in read_stored(repository, links)}
