"""A base that already holds whatever a change merges in, so that only its own edits are judged.

Where no commit is such a base, one is made up. It is stored as loose objects that nothing refers to.
"""

import os
from functools import partial, reduce
from tempfile import TemporaryDirectory

from impact_check.git.listing import RAW_DIFF, Entry, parse_diff
from impact_check.git.ranges import Uncommitted, diff_command
from impact_check.git.repository import GitError, Repository, decode, encode

_IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "impact-check"), ("EMAIL", "impact-check@invalid"))
}


def base_of_new_commits(repository: Repository, head: str, known: list[str]) -> str:
    """What `head` builds on, given the commits (or `--remotes`) that are not its doing."""
    listing = repository.text("rev-list", "--boundary", head, "--not", *known, "--").split()
    if not listing:
        return head
    if not (starts := [commit[1:] for commit in listing if commit.startswith("-")]):
        return repository.empty_tree
    return merged(repository, repository.text("merge-base", "--independent", *starts).split(), head)


def merged(repository: Repository, parents: list[str], head: str | Uncommitted) -> str:
    """The parents as git would merge them, but with each file that `head` takes whole from one of them."""
    if len(parents) == 1:
        return parents[0]
    own = set.intersection(*(set(_edits(repository, parent, head)) for parent in parents))
    with TemporaryDirectory() as folder:
        scratch = Repository(repository.root, _IDENTITY | {"GIT_INDEX_FILE": os.path.join(folder, "index")})
        automatic = reduce(partial(_automatic_merge, scratch), parents)
        taken = {path: entry for path, entry in _edits(repository, automatic, head).items() if path not in own}
        scratch.run("read-tree", automatic)
        entries = "".join(f"{entry.mode} {entry.blob}\t{path}\0" for path, entry in taken.items())
        scratch.run("update-index", "-z", "--index-info", feed=encode(entries))
        # With parents, the waivers in their history stay out of the range.
        return _commit(scratch, scratch.text("write-tree", "--missing-ok"), *parents)


def _commit(repository: Repository, tree: str, *parents: str) -> str:
    lineage = [word for parent in parents for word in ("-p", parent)]
    return repository.text("commit-tree", "--no-gpg-sign", "-m", "Merge", *lineage, tree)


def _automatic_merge(repository: Repository, ours: str, theirs: str) -> str:
    """A conflict keeps the lines of both sides. Before git 2.39, or with no common ancestor, it is just ours."""
    try:
        answer = repository.run("merge-tree", "--stdin", feed=f"{ours} {theirs}\n".encode())
    except GitError:
        return ours
    return _commit(repository, decode(answer).split("\0")[1], ours, theirs)


def _edits(repository: Repository, base: str, head: str | Uncommitted) -> dict[str, Entry]:
    differences = parse_diff(repository.run(*diff_command(base, head), *RAW_DIFF, "--no-renames", "--"))
    return {difference.path: difference.new for difference in differences}
