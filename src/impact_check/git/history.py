"""Recent commits, and the snapshot before each of them."""

from collections.abc import Iterator

from msgspec import Struct

from impact_check.git.compare import find_changes, link_targets, pair_renames
from impact_check.git.listing import (
    RAW_DIFF,
    RENAMES,
    Difference,
    parse_differences,
    parse_tree,
)
from impact_check.git.repository import Repository, decode
from impact_check.model.change import Change, Snapshot

_REV_LIST = ("rev-list", "--encoding=UTF-8")


class Commit(Struct, frozen=True):
    id: str
    subject: str
    differences: list[Difference]  # against its first parent


def recent_commits(repository: Repository, limit: int) -> list[Commit]:
    """The main line up to HEAD, newest first. A merge counts as one change; the first commit as none."""
    if not repository.find("HEAD"):
        return []
    listing = repository.text(*_REV_LIST, "--first-parent", f"-n{limit}", "--format=%H %P%x00%s", "HEAD", "--")
    subjects, pairs = {}, []
    for line in listing.split("\n")[1::2]:
        ids, _, subject = line.partition("\0")
        commit, *parents = ids.split()
        if parents:
            subjects[commit] = subject
            pairs.append(f"{commit} {parents[0]}\n")
    options = (*RAW_DIFF, *RENAMES)
    output = repository.run("diff-tree", "--stdin", "--always", "-r", *options, feed="".join(pairs).encode())
    fields: dict[str, list[str]] = {}
    for field in decode(output).split("\0"):
        if field in subjects:
            current = fields[field] = []
        elif field:
            current.append(field)
    return [Commit(id, subjects[id], list(parse_differences(iter(fields[id])))) for id in subjects]


def replay(repository: Repository, commits: list[Commit]) -> Iterator[tuple[Snapshot, list[Change]]]:
    """The oldest commit's parent with no changes; then each commit, oldest first, with what it changed."""
    tree = parse_tree(repository.run("ls-tree", "-r", "-z", "--full-tree", f"{commits[0].id}^"))
    links = link_targets(repository, tree.links)
    yield Snapshot(tree.files, links), []
    for commit in commits:
        parent, tree = tree, tree.changed(commit.differences)
        if parent.links != tree.links:
            links = link_targets(repository, tree.links)
        paths = (path for d in commit.differences for path in (d.old_path, d.path) if path)
        yield Snapshot(tree.files, links), pair_renames(list(find_changes(parent, tree, paths)), commit.differences)
