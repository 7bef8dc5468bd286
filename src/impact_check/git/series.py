"""The comparison of each commit of a series with its parent, as the check of that commit would make it."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from impact_check.git import mainline, worktree
from impact_check.git.blobs import RepositoryBlobs
from impact_check.git.compare import compare, find_changes, pair_renames
from impact_check.git.listing import LINK, SUBMODULE, Difference, Tree
from impact_check.git.objects import ObjectReader
from impact_check.git.ranges import Range
from impact_check.git.repository import Repository
from impact_check.model.change import Comparison
from impact_check.model.history import Commit


def comparisons(repository: Repository, commits: Sequence[Commit]) -> Iterator[Comparison]:
    """Yields a comparison for each of the commits, which come oldest first. Only the last one is kept.

    Most commits only touch ordinary files, and patch the snapshot before them. The others go the check's own way.
    """
    untracked = worktree.start_untracked(repository)((), False).ambient
    reader = ObjectReader(repository)
    previous: Comparison | None = None
    for commit, differences in zip(commits, mainline.differences(repository, commits), strict=False):
        is_ordinary = all(_is_ordinary(difference, untracked) for difference in differences)
        if previous and is_ordinary:
            comparison = _patched(previous, differences)
        else:
            comparison = compare(repository, Range(commit.parent, commit.id, ""))
        blobs = comparison.blobs
        assert isinstance(blobs, RepositoryBlobs)
        blobs.reader = reader
        yield comparison
        # What a check makes of a submodule or an untracked file depends on both ends, so it is not handed on.
        # Nor is code that git stores through a filter, whose next version must be passed through it too.
        previous = comparison if is_ordinary and not blobs.unfiltered else None


def _is_ordinary(difference: Difference, untracked: frozenset[str]) -> bool:
    is_file = {difference.old.mode, difference.new.mode}.isdisjoint((LINK, SUBMODULE))
    return is_file and untracked.isdisjoint((difference.path, difference.old_path))


def _patched(previous: Comparison, differences: list[Difference]) -> Comparison:
    base = previous.head
    old = Tree(base.files, {}, {})
    new = old.changed(differences)
    paths = (path for difference in differences for path in (difference.old_path, difference.path) if path)
    changes = pair_renames(list(find_changes(old, new, paths)), differences)
    changes.sort(key=lambda change: change.path)
    return structs.replace(previous, base=base, head=structs.replace(base, files=new.files), changes=changes)
