"""The commits of a period on the first-parent line, as far back as the clone has them, and what each changed."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import batched, takewhile

from msgspec import Struct

from impact_check.git import ranges
from impact_check.git.blobs import prefetch
from impact_check.git.listing import RAW_DIFF, RENAMES, Difference, parse_differences
from impact_check.git.repository import GitError, Repository, decode
from impact_check.model.change import Selection
from impact_check.model.errors import CheckError
from impact_check.model.history import Commit, Period
from impact_check.model.paths import HEADER_SUFFIXES, MODULE_SUFFIXES, UNIT_SUFFIXES, ends_in

DEFAULT_COMMITS = 1_000
_YEAR = timedelta(days=365)
_BATCH = 100  # commits whose differences are held at once
_EXACT_RENAMES = ("-M100%",)  # These are found without reading a file.
_is_code = ends_in(*UNIT_SUFFIXES, *MODULE_SUFFIXES, *HEADER_SUFFIXES, ".inc", ".def", ".in")
_REV_LIST = ("rev-list", "--first-parent", "--encoding=UTF-8")


class MainLine(Struct, frozen=True):
    tip: str | None  # None if nothing is committed yet
    commits: list[Commit]  # newest first. A repository's first commit is no change, and is left out.
    cut_short: str = ""  # why it does not reach as far back as was asked


def main_line(repository: Repository, period: Period) -> MainLine:
    """Returns the commits of the period. With no bounds, that is the year before HEAD or `DEFAULT_COMMITS`."""
    tip, stops = _ends(repository, period.revision)
    if tip is None:
        return MainLine(None, [])
    if period == Period():
        last_day = repository.text(*_REV_LIST, "-n1", "--format=%cs", tip, "--").split()[-1]
        period = Period(since=date.fromisoformat(last_day) - _YEAR, commits=DEFAULT_COMMITS)

    def newest(count: int) -> list[Commit] | None:
        return _list_commits(repository, [tip, *stops], period.since, count)

    wanted = 2**31 - 1 if period.commits is None else period.commits
    commits = newest(wanted)
    if commits is None:
        commits = newest(_most(wanted, lambda count: newest(count) is not None)) or []
        return MainLine(tip, commits, _lacking(commits[-1].parent if commits else tip))
    if commits and not commits[-1].parent:
        oldest = commits.pop().id
        if "\nparent " in repository.text("cat-file", "commit", oldest).partition("\n\n")[0]:
            advice = "To go further back, run: git fetch --unshallow"
            return MainLine(tip, commits, f"This clone is shallow, so its history starts at {oldest[:10]}. {advice}")
    return MainLine(tip, commits)


def with_contents(repository: Repository, line: MainLine) -> MainLine:
    """Returns the part of the line whose code git can read. A partial clone fetches what it lacks in one go."""
    if line.tip is None or not line.commits:
        return line
    versions = [line.tip, *(commit.parent for commit in line.commits)]
    if not (missing := _missing(repository, versions)):
        return line
    # What the tip lacks too lies outside a sparse checkout, and may never be read.
    unneeded = _missing(repository, [line.tip])
    for _ in ("trees", "their blobs"):
        with suppress(CheckError):
            prefetch(repository, missing - unneeded)
        if not (missing := _missing(repository, versions)) - unneeded:
            return line

    def is_readable(changed: list[Difference]) -> bool:
        return not any(one.old.blob in missing and _is_code(one.old_path or one.path) for one in changed)

    count = sum(1 for _ in takewhile(is_readable, differences(repository, line.commits)))
    return line if count == len(line.commits) else MainLine(line.tip, line.commits[:count], _lacking(versions[count]))


def differences(repository: Repository, commits: Sequence[Commit]) -> Iterator[list[Difference]]:
    """Yields what each commit changed, in the order given. It ends before the first whose trees git cannot read."""
    for batch in batched(commits, _BATCH, strict=False):
        if found := _differences(repository, batch, RENAMES):
            yield from found
            continue
        for commit in batch:
            found = _differences(repository, [commit], RENAMES) or _differences(repository, [commit], _EXACT_RENAMES)
            if not found:
                return
            yield from found


def recent_changes(repository: Repository, count: int) -> tuple[list[list[Difference]], str]:
    """Returns what each of the last commits changed, newest first, and why they are fewer if the clone lacks some."""
    line = main_line(repository, Period(commits=count))
    found = list(differences(repository, line.commits))
    return found, line.cut_short if len(found) == len(line.commits) else _lacking(line.commits[len(found)].id)


def _ends(repository: Repository, revision: str | None) -> tuple[str | None, list[str]]:
    """Returns the newest commit, and the arguments that make rev-list stop at the range's base."""
    if revision is None:
        return repository.find("HEAD"), []
    ends = ranges.resolve(repository, Selection(revision if ".." in revision else f"{revision}..HEAD"))
    assert isinstance(ends.head, str)
    return ends.head, [f"^{ends.base}"]


def _list_commits(repository: Repository, revisions: list[str], since: date | None, count: int) -> list[Commit] | None:
    """Returns up to so many commits, newest first, or None if git lacks one. One without parents has "" for it."""
    first_day = since.isoformat() if since else ""
    # Git stops by the clock, and a day begins in each committer's own time zone. So it gets a margin.
    age = [f"--max-age={max((since - date(1970, 1, 3)).days, 0) * 86_400}"] if since else []
    listing = repository.ask(*_REV_LIST, f"-n{count}", *age, "--format=%H %P%x00%cs%x00%s", *revisions, "--")
    if listing is None:
        return None
    commits = []
    for line in listing.split("\n")[1::2]:
        ids, day, subject = line.split("\0", 2)
        commit, parent, *_ = [*ids.split(), ""]
        commits.append(Commit(commit, parent, day, subject))
    while commits and commits[-1].date < first_day:
        commits.pop()
    return commits


def _missing(repository: Repository, commits: list[str]) -> set[str]:
    """Returns the trees and blobs of these commits that the clone lacks, without fetching any."""
    command = ("rev-list", "--objects", "--missing=print", "--quiet", "--no-walk", "--stdin")
    output = repository.run(*command, feed="".join(f"{commit}\n" for commit in commits).encode())
    return {line[1:] for line in decode(output).split("\n") if line.startswith("?")}


def _differences(repository: Repository, commits: Sequence[Commit], renames: Sequence[str]) -> list[list[Difference]]:
    """Returns what each commit changed, or nothing if git lacks an object that this takes."""
    pairs = "".join(f"{commit.id} {commit.parent}\n" for commit in commits)
    try:
        output = repository.run("diff-tree", "--stdin", "--always", "-r", *RAW_DIFF, *renames, feed=pairs.encode())
    except GitError:
        return []
    fields: dict[str, list[str]] = {commit.id: [] for commit in commits}
    current: list[str] = []
    for field in decode(output).split("\0"):
        if field in fields:
            current = fields[field]
        elif field:
            current.append(field)
    return [list(parse_differences(iter(some))) for some in fields.values()]


def _most(limit: int, works: Callable[[int], bool]) -> int:
    """Returns the largest count up to the limit that works, given that every smaller one then does."""
    return bisect_left(range(1, limit + 1), True, key=lambda count: not works(count))


def _lacking(oldest: str) -> str:
    return (
        f"This clone lacks objects from before {oldest[:10]}, so its history starts there. "
        "If it is a partial clone, run this again when its remote can be reached; otherwise run git fsck."
    )
