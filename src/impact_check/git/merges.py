"""A base that already holds whatever a change merges in, so that only its own edits are judged.

Where no commit is such a base, one is made up. It is stored as loose objects that nothing refers to.
"""

import os
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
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
    own = set.intersection(*(set(edits(repository, parent, head)) for parent in parents))
    with TemporaryDirectory() as folder:
        scratch = Repository(repository.root, _IDENTITY | {"GIT_INDEX_FILE": os.path.join(folder, "index")})
        automatic = reduce(partial(_automatic_merge, scratch), parents)
        taken = {path: entry for path, entry in edits(repository, automatic, head).items() if path not in own}
        # With parents, the waivers in their history stay out of the range.
        return _commit(scratch, _tree_with(scratch, automatic, taken), *parents)


def _commit(repository: Repository, tree: str, *parents: str) -> str:
    lineage = [word for parent in parents for word in ("-p", parent)]
    return repository.text("commit-tree", "--no-gpg-sign", "-m", "Merge", *lineage, tree)


def _automatic_merge(repository: Repository, ours: str, theirs: str) -> str:
    """Returns a merge in which a conflict keeps the lines of both sides. With no common ancestor, it is just ours."""
    if not (ancestor := repository.ask("merge-base", ours, theirs)):
        return ours
    try:
        tree = decode(repository.run("merge-tree", "--stdin", feed=f"{ours} {theirs}\n".encode())).split("\0")[1]
    except GitError:
        tree = _merge_file_by_file(repository, ancestor, ours, theirs)
    return _commit(repository, tree, ours, theirs)


def _merge_file_by_file(repository: Repository, ancestor: str, ours: str, theirs: str) -> str:
    """Returns the merged tree where git is older than 2.39, and can merge only in a checkout. It sees no renames."""
    our_edits, entries = edits(repository, ancestor, ours), edits(repository, ancestor, theirs)
    for path in our_edits.keys() & entries.keys():
        with suppress(GitError), TemporaryDirectory() as folder:  # What cannot be merged is taken from theirs.
            versions = [Path(folder, name) for name in ("ours", "ancestor", "theirs")]
            for version, commit in zip(versions, (ours, ancestor, theirs), strict=True):
                version.write_bytes(repository.run("cat-file", "blob", f"{commit}:{path}"))
            text = repository.run("merge-file", "--stdout", "--union", *map(str, versions))
            blob = decode(repository.run("hash-object", "-w", "--stdin", feed=text)).strip()
            entries[path] = Entry(entries[path].mode, blob)
    return _tree_with(repository, ours, entries)


def _tree_with(repository: Repository, commit: str, entries: dict[str, Entry]) -> str:
    """Returns a commit's tree with these entries laid over it. The repository must have an index of its own."""
    repository.run("read-tree", commit)
    listing = "".join(f"{entry.mode} {entry.blob}\t{path}\0" for path, entry in entries.items())
    repository.run("update-index", "-z", "--index-info", feed=encode(listing))
    return repository.text("write-tree", "--missing-ok")


def edits(repository: Repository, base: str, head: str | Uncommitted) -> dict[str, Entry]:
    """Returns what the head has at each path where it differs from the base."""
    differences = parse_diff(repository.run(*diff_command(base, head), *RAW_DIFF, "--no-renames", "--"))
    return {difference.path: difference.new for difference in differences}
