"""The waivers that the commit messages of a range give."""

import re

from impact_check.git.ranges import Range
from impact_check.git.repository import Repository
from impact_check.model.report import WAIVER_TRAILER

# Any line counts, since squashing several commits leaves their trailers in mid-message; git also indents them.
_TRAILER = re.compile(
    rf"^((?: {{4}})?){WAIVER_TRAILER}[ \t]*:[ \t]*(?!<reason>)(\S.*(?:\n\1[ \t]+\S.*)*)", re.MULTILINE | re.IGNORECASE
)


def waiver_reasons(repository: Repository, ends: Range) -> list[str]:
    if ends.base != repository.empty_tree and not repository.find(ends.base):
        return []  # A tree has no history to leave out.
    head = ends.head if isinstance(ends.head, str) else "HEAD"
    commits = [head, f"^{ends.base}"]
    if repository.is_shallow and ends.base != repository.empty_tree:
        from impact_check.git.clone import Clone

        if not Clone(repository).is_connected(ends.base, head):
            commits.append("--ancestry-path")  # Any other commit may be the base's own, behind a cut.
    listing = repository.ask("rev-list", "--encoding=UTF-8", "--format=%B", *commits, "--")
    return list(dict.fromkeys(" ".join(reason.split()) for _, reason in _TRAILER.findall(listing or "")))
