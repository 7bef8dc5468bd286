"""On GitLab CI: the plan for a pipeline, from its predefined variables."""

from collections.abc import Mapping

from msgspec import structs

from impact_check.ci.job import Job
from impact_check.ci.plan import Plan
from impact_check.git.clone import Clone
from impact_check.request import Request

_UNREACHABLE = "The job cannot read the target branch, so the policy is that of the commit where this request left it."


def plan(request: Request, environment: Mapping[str, str]) -> Plan:
    def variable(name: str) -> str:
        return environment.get(f"CI_{name}", "")

    job = Job(request)
    clone = job.clone
    head = clone.commit(variable("COMMIT_SHA") or "HEAD")
    labels = variable("MERGE_REQUEST_LABELS").split(",")
    if merged_into := variable("MERGE_REQUEST_TARGET_BRANCH_SHA"):  # a merged-results pipeline
        target = clone.commit(merged_into)
        return job.proposal(target, target, head, labels)
    if fork := variable("MERGE_REQUEST_DIFF_BASE_SHA"):
        base = clone.commit(fork)
        # A fork's pipeline runs in the fork, whose branch of that name is the author's to change.
        project = variable("MERGE_REQUEST_PROJECT_URL")
        is_fork = project not in ("", variable("PROJECT_URL"))
        target_project = Clone(clone.repository, project) if is_fork else clone
        tip = target_project.branch(variable("MERGE_REQUEST_TARGET_BRANCH_NAME"))
        proposal = job.proposal(tip or base, base, head, labels)
        return proposal if tip else structs.replace(proposal, notes=(_UNREACHABLE, *proposal.notes))

    default_branch = variable("DEFAULT_BRANCH") or "HEAD"
    landed = variable("COMMIT_BRANCH") == default_branch or bool(variable("COMMIT_TAG"))
    return job.push(variable("COMMIT_BEFORE_SHA") or None, head, default_branch, landed=landed)
