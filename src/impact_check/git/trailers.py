"""The waivers that the commit messages of a range give."""

import re
from collections.abc import Collection

from impact_check.git.ranges import Range, Uncommitted
from impact_check.git.repository import Repository
from impact_check.model.change import Selection
from impact_check.model.report import WAIVER_TRAILER
lazy from impact_check.git.clone import Clone
lazy from impact_check.git.merges import base_of_new_commits

# Any line counts, since squashing several commits leaves their trailers in mid-message; git also indents them.
_KEY = WAIVER_TRAILER.replace("-", "[-_ ]")
_TRAILER = re.compile(
    rf"^((?: {{4}})?){_KEY}[ \t]*:[ \t]*((?!<reason>)\S.*(?:\n\1[ \t]+\S.*)*)?", re.MULTILINE | re.IGNORECASE
)


def waivers_in(repository: Repository, ends: Range) -> dict[str, list[str]]:
    """Returns the reasons that each commit of the range gives, newest first. Commits with none are left out.

    A trailer that lacks a reason gives an empty one.
    """
    if not repository.find(ends.base) and ends.base != repository.empty_tree:
        return {}  # A tree has no history to leave out.
    commits = [_last_commit(ends), f"^{ends.base}"]
    may_be_cut = repository.is_shallow and ends.base != repository.empty_tree
    if may_be_cut and not Clone(repository).is_connected(ends.base, _last_commit(ends)):
        commits.append("--ancestry-path")  # Any other commit may be the base's own, behind a cut.
    listing = repository.ask("rev-list", "--encoding=UTF-8", "--format=%x00%H%x00%B%x00", *commits, "--") or ""
    fields = listing.split("\0")
    reasons = {commit: _reasons(message) for commit, message in zip(fields[1::3], fields[2::3], strict=True)}
    return {commit: given for commit, given in reasons.items() if given}


def after_waivers(repository: Repository, ends: Range, waived: Collection[str]) -> Selection | None:
    """Returns the part of the range that comes after the waived commits, or None if they end it."""
    known = [*waived] if ends.base == repository.empty_tree else [*waived, ends.base]
    base = base_of_new_commits(repository, repository.find(_last_commit(ends)) or "HEAD", known)
    if isinstance(ends.head, Uncommitted):
        return Selection(staged=ends.head is Uncommitted.INDEX, base=base)
    return None if base == ends.head else Selection(ends.head, base=base)


def _last_commit(ends: Range) -> str:
    return ends.head if isinstance(ends.head, str) else "HEAD"


def _reasons(message: str) -> list[str]:
    return [" ".join(reason.split()) for _, reason in _TRAILER.findall(message)]
