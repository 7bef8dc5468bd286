"""Under pre-commit or prek: what is being committed or pushed, and what the hook says about it."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import structs

from impact_check.ci.plan import Plan
from impact_check.git import merges, ranges
from impact_check.git.repository import Repository, decode
from impact_check.model.change import Selection
from impact_check.model.report import WAIVER_TRAILER, Report
from impact_check.model.words import printable
from impact_check.request import Request

_SKIP = "SKIP=impact-check git"
_PUSHING = "PRE_COMMIT_REMOTE_NAME"  # No variable names the stage.


def plan(request: Request, environment: Mapping[str, str]) -> Plan:
    repository = Repository(request.directory)
    first, last = environment.get("PRE_COMMIT_FROM_REF"), environment.get("PRE_COMMIT_TO_REF")
    if environment.get(_PUSHING):
        selection = _pushed(repository, first, last or environment.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD")
    elif first and last:
        selection = Selection(f"{first}...{last}")
    elif incoming := _incoming(repository, environment):
        base = merges.merged(repository, ["HEAD", *incoming], ranges.Uncommitted.INDEX)
        selection = Selection(staged=True, base=base, label="this merge's own edits")
    else:
        selection = Selection(staged=True)
    return Plan(structs.replace(request, selection=selection))


def _pushed(repository: Repository, first: str | None, last: str) -> Selection:
    """After a merge or a rebase, pre-commit's range also holds other people's published commits."""
    head = repository.text("rev-parse", "--verify", "--end-of-options", f"{last}^{{commit}}")
    known = ["--remotes", first] if first else ["--remotes"]
    return ranges.between(merges.base_of_new_commits(repository, head, known), head)


def _incoming(repository: Repository, environment: Mapping[str, str]) -> list[str]:
    """Returns the commits being merged. Git names them in a file only once the merge has stopped."""
    if (stopped := Path(repository.git_dir, "MERGE_HEAD")).exists():
        return stopped.read_text().split()
    if (squash := Path(repository.git_dir, "SQUASH_MSG")).exists():
        return _squashed(repository, squash.read_bytes())
    return [name.removeprefix("GITHEAD_") for name in environment if name.startswith("GITHEAD_")]


def _squashed(repository: Repository, draft: bytes) -> list[str]:
    """Returns the tips of `git merge --squash`, which leaves only a draft message that lists all of their commits."""
    commits = re.findall(rb"(?m)^commit ([0-9a-f]{40,64})\b", draft)
    if not commits:
        return []
    listing = decode(repository.run("rev-list", "--no-walk", "--parents", "--stdin", feed=b"\n".join([*commits, b""])))
    families = [line.split() for line in listing.splitlines()]
    parents = {parent for family in families for parent in family[1:]}
    return [family[0] for family in families if family[0] not in parents]


def message(report: Report, text: str, environment: Mapping[str, str]) -> str:
    """The text report as the hook prints it. pre-commit shows it on every run, so it is usually empty."""
    if report.verdict == "fail":
        return text + _way_through(report, environment)
    if report.policy and not report.changes:
        return f"{text}      {printable(report.policy)} is valid\n"
    return text if report.findings or report.blind_spots or report.warnings or not report.policy else ""


def _way_through(report: Report, environment: Mapping[str, str]) -> str:
    if environment.get(_PUSHING):
        return f"To push it as it is: {_SKIP} push\n"
    if environment.get("PRE_COMMIT_TO_REF"):
        return "To leave this check out, set SKIP=impact-check\n"
    if "trailer" not in report.waive_by:
        return f"To commit it as it is: {_SKIP} commit\n"
    return (
        "This hook runs before there is a message, so skip it here and leave the waiver for CI:\n"
        f'  {_SKIP} commit --trailer "{WAIVER_TRAILER}: <reason>"\n'
    )
