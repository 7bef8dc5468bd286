"""Reads both ends of a range, submodules included. The head is the base with the diff laid over it."""

import time
from collections.abc import Iterable, Iterator, Mapping

from msgspec import structs

from impact_check.git import nesting, worktree
from impact_check.git.blobs import RepositoryBlobs, read_stored
from impact_check.git.disk import Clean
from impact_check.git.listing import ABSENT, RAW_DIFF, RENAMES, Difference, Tree, parse_diff, parse_tree
from impact_check.git.ranges import Range, Uncommitted, diff_command
from impact_check.git.repository import Repository, decode
from impact_check.model.change import BlindSpot, Change, Comparison, Snapshot
from impact_check.model.errors import CheckError


def compare(repository: Repository, ends: Range) -> Comparison:
    comparison = _compare(repository, ends.base, ends.head, "", blobs := RepositoryBlobs(repository))
    blobs.sides = comparison.head, comparison.base
    return comparison


def _compare(
    repository: Repository, base: str, head: str | Uncommitted, folder: str, blobs: RepositoryBlobs
) -> Comparison:
    command = (*diff_command(base, head), *RAW_DIFF)
    started = time.time()
    diff = repository.start(*command, "--no-renames", "--")
    listing = repository.start("ls-tree", "-r", "-z", "--full-tree", base)
    finish_untracked = worktree.start_untracked(repository)

    old = parse_tree(listing())
    differences = parse_diff(diff())
    if head is Uncommitted.INDEX:
        _refuse_conflicts(differences, repository)
    elif head is Uncommitted.WORKING_TREE and not folder:
        blobs.clean = Clean(started, frozenset(difference.path for difference in differences))
    new = old.changed(list(worktree.identify_edits(repository, differences)))
    changes = list(find_changes(old, new, (difference.path for difference in differences)))
    if {"added", "deleted"} <= {change.status for change in changes}:
        renames = parse_diff(repository.run(*command, *RENAMES, "--diff-filter=R", "--"))
        changes = pair_renames(changes, renames)

    untracked = finish_untracked(new.files, head is Uncommitted.WORKING_TREE)
    # What either side tracks is not the same on both, whatever lies on disk.
    ambient = frozenset(p for p in untracked.ambient if p not in old.files and p not in new.files)
    loose_links = {path: target for path, target in untracked.links.items() if path in ambient}
    fresh_links = {path: target for path, target in untracked.links.items() if path in untracked.fresh}
    old_links = link_targets(repository, old.links)
    edited_links = dict(new.links.items() - old.links.items())
    new_links = {path: old_links[path] for path in new.links if path not in edited_links}
    if head is Uncommitted.WORKING_TREE:
        new_links |= {path: worktree.link_text(repository.root, path) for path in edited_links}
    else:
        new_links |= link_targets(repository, edited_links)

    parts = [
        nesting.under(
            folder,
            Comparison(
                Snapshot(old.files, old_links | loose_links, ambient=ambient),
                Snapshot(new.files, new_links | loose_links | fresh_links, untracked.fresh, ambient),
                changes,
                [],
                blobs,
            ),
        )
    ]
    inner = {path: repository.submodule(path) for path in old.submodules.keys() | new.submodules.keys()}
    came_from = _moved_submodules(old.submodules, new.submodules, inner)
    for path in sorted(inner.keys() - came_from.values()):
        commits = old.submodules.get(came_from.get(path, path)), new.submodules.get(path)
        part = _submodule(inner[path], folder + path, *commits, head is Uncommitted.WORKING_TREE, blobs)
        if path in came_from:
            was, now = f"{folder}{came_from[path]}/", f"{folder}{path}/"
            blobs.owners |= {was + at.removeprefix(now): one for at, one in blobs.owners.items() if at.startswith(now)}
            part = nesting.renamed(part, was, now)
        parts.append(part)
    return nesting.joined(parts)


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
            return Comparison(Snapshot({}), Snapshot({}), [], [], blobs)
        message = "This submodule changed but is not checked out. Run: git submodule update --init"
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
