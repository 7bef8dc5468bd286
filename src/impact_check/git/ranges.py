"""Turns a selection into the two ends of a range."""

import re
from enum import Enum

from msgspec import Struct

from impact_check.git.repository import Repository
from impact_check.model.change import Selection
from impact_check.model.errors import CheckError


class Uncommitted(Enum):
    INDEX = "the index"
    WORKING_TREE = "the working tree"


class Range(Struct, frozen=True):
    base: str  # the id of a commit or tree
    head: str | Uncommitted
    label: str


def between(base: str, head: str) -> Selection:
    """Two commits, by id."""
    return Selection(head, base=base, label=f"{base[:12]}..{head[:12]}")


def diff_command(base: str, head: str | Uncommitted) -> tuple[str, ...]:
    """The git command that compares two ends. Options may follow."""
    if isinstance(head, str):
        return "diff-tree", "-r", base, head
    staged = ("--cached", "--ita-invisible-in-index") if head is Uncommitted.INDEX else ()
    return "diff-index", *staged, base


def resolve(repository: Repository, selection: Selection) -> Range:
    revision = selection.revision
    head = Uncommitted.INDEX if selection.staged else Uncommitted.WORKING_TREE
    if selection.base:
        return Range(selection.base, _commit(repository, revision) if revision else head, selection.label)
    if revision is None:
        label = "the given files" if selection.files else f"{head.value} against HEAD"
        return Range(repository.find("HEAD") or repository.empty_tree, head, label)

    if not (ends := re.fullmatch(r"(.*?)(\.\.\.?)(.*)", revision)):
        return Range(_merge_base(repository, revision, "HEAD"), head, f"{head.value} against {revision}")

    if selection.staged:
        raise CheckError(f"--staged cannot be combined with the range {revision}. Give one of them.")
    first, dots, second = ends[1] or "HEAD", ends[2], ends[3] or "HEAD"
    if dots == "...":
        base = _merge_base(repository, first, second)
    else:
        base = repository.find(first) or repository.find(first, "tree") or _commit(repository, first)
    return Range(base, _commit(repository, second), revision)


def _commit(repository: Repository, revision: str) -> str:
    if found := repository.find(revision):
        return found
    steps_back = re.fullmatch(r"(.+?)(?:[~^]\d*)+", revision)
    if steps_back and repository.find(steps_back[1]):
        if repository.is_shallow:
            depth = sum(int(steps or 1) for steps in re.findall(r"~(\d*)|$", revision)) + revision.count("^")
            advice = f"This clone is shallow. Run: git fetch --deepen={max(depth - 1, 1)}"
        else:
            advice = "The history is not that long. To ask about files, use: impact-check --files PATH"
    elif revision.startswith("HEAD") and not repository.find("HEAD"):
        advice = "Nothing is committed yet. To check the first commit, use: impact-check --staged"
    elif repository.is_shallow:
        branch = revision.removeprefix("origin/")
        wanted = revision if branch == revision else f"+{branch}:refs/remotes/{revision}"
        advice = f"This clone is shallow. Run: git fetch --unshallow origin {wanted}"
    else:
        advice = "Check the spelling, or run git fetch. To ask about a file, use --files; --help lists the commands."
    raise CheckError(f"There is no commit {revision}. {advice}")


def _merge_base(repository: Repository, first: str, second: str) -> str:
    # Trying first saves two processes on every good run.
    if found := repository.ask("merge-base", "--end-of-options", first, second):
        return found
    _commit(repository, first), _commit(repository, second)
    advice = f"Their histories are unrelated. To compare them directly, use {first}..{second}"
    if repository.is_shallow:
        advice = "This clone is shallow. Run: git fetch --unshallow"
    raise CheckError(f"{first} and {second} have no common ancestor. {advice}")
