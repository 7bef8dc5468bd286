"""On GitHub Actions: the event that started the job, and the plan for it."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from impact_check.ci.job import Job
from impact_check.ci.plan import Plan
from impact_check.model.errors import CheckError
from impact_check.request import Request

_PAST_REVIEW = ("refs/tags/", "refs/heads/gh-readonly-queue/")


class Side(Struct, frozen=True):
    sha: str = "HEAD"
    ref: str = ""


class Label(Struct, frozen=True):
    name: str


class PullRequest(Struct, frozen=True):
    base: Side
    head: Side = Side()
    number: int | None = None
    labels: list[Label] = []


class MergeGroup(Struct, frozen=True):
    base_sha: str
    head_sha: str = "HEAD"


class Project(Struct, frozen=True):
    default_branch: str = "HEAD"


class Event(Struct, frozen=True):
    """The parts of any event's payload that matter here."""

    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    repository: Project = Project()
    ref: str | None = None
    before: str | None = None
    after: str | None = None
    forced: bool = False
    deleted: bool = False


def read_event(environment: Mapping[str, str]) -> Event:
    try:
        return msgspec.json.decode(Path(environment.get("GITHUB_EVENT_PATH", "")).read_bytes(), type=Event)
    except (OSError, msgspec.DecodeError) as error:
        raise CheckError(
            f"Cannot read the job's event from GITHUB_EVENT_PATH: {error}\nName a range, such as origin/main...HEAD"
        ) from error


def plan(request: Request, environment: Mapping[str, str], base: str | None = None) -> Plan:
    event, job = read_event(environment), Job(request, base)
    commit = job.clone.commit
    if event.pull_request:
        return _pull_request(job, event.pull_request)
    if group := event.merge_group:
        parent = commit(group.base_sha)
        return job.proposal(parent, parent, commit(group.head_sha), labels=None)

    default_branch = event.repository.default_branch
    if event.deleted:
        return job.push(commit("HEAD"), commit("HEAD"), default_branch, landed=True)
    ref = event.ref or environment.get("GITHUB_REF", "")
    landed = ref.removeprefix("refs/heads/") == default_branch or ref.startswith(_PAST_REVIEW)
    before = None if event.forced and not landed else event.before  # A rewritten branch is judged whole.
    return job.push(before, commit(event.after or "HEAD"), default_branch, landed=landed)


def _pull_request(job: Job, pull: PullRequest) -> Plan:
    """The event's base.sha can lag behind, and would then blame the request for other people's commits."""
    clone, labels = job.clone, [label.name for label in pull.labels]
    checked_out = clone.commit("HEAD")
    parents = clone.parents(checked_out)
    if parents[1:] == [pull.head.sha]:  # the test merge
        target = clone.commit(parents[0])
        return structs.replace(job.proposal(target, target, checked_out, labels), reviewed=pull.head.sha)
    target = clone.branch(pull.base.ref) or clone.commit(pull.base.sha)
    return job.proposal(target, None, clone.commit(pull.head.sha), labels)
