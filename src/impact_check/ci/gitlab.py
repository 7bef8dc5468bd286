"""On GitLab CI: the plan for a pipeline, from its predefined variables."""

from collections.abc import Mapping

from impact_check.ci.job import Job
from impact_check.ci.plan import Plan
from impact_check.request import Request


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
        return job.proposal(clone.branch(variable("MERGE_REQUEST_TARGET_BRANCH_NAME")) or base, base, head, labels)

    default_branch = variable("DEFAULT_BRANCH") or "HEAD"
    landed = variable("COMMIT_BRANCH") == default_branch or bool(variable("COMMIT_TAG"))
    return job.push(variable("COMMIT_BEFORE_SHA") or None, head, default_branch, landed=landed)
