"""The range and the policy for each kind of CI job, whichever service runs it."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from msgspec import structs

from impact_check.ci.base_policy import choose_policy
from impact_check.ci.own_evidence import without_own_evidence
from impact_check.ci.plan import Plan
from impact_check.git import merges, ranges
from impact_check.git.clone import Clone
from impact_check.git.repository import GitError, Repository
from impact_check.model.errors import CheckError
from impact_check.model.report import WAIVER_LABEL
from impact_check.request import Request


class Job:
    """`chosen_base` is the user's, and takes the place of the base that the event implies."""

    def __init__(self, request: Request, chosen_base: str | None = None) -> None:
        self._request, self._chosen_base = request, chosen_base
        self._repository = Repository(request.directory)
        self.clone = Clone(self._repository)

    def proposal(self, target: str, base: str | None, head: str, labels: Iterable[str] | None) -> Plan:
        """A request to merge `head` into `target`, from `base` if that is known. A queue has no labels."""
        base = base or self._fork_point(target, head)
        policy, notes = choose_policy(self._repository, self._request, target, base, head)
        waived = any(label.strip().lower() == WAIVER_LABEL for label in labels or ())
        request = structs.replace(
            self._between(self._chosen(head) or base, head),
            policy=policy,
            waivers=(("label", f"the label {WAIVER_LABEL}"),) if waived else (),
        )
        # From the fork point, whatever base the user chose: that is what the request's author wrote.
        changed = list(merges.edits(self._repository, base, head))
        request, set_aside = without_own_evidence(self._repository, request, changed)
        return Plan(
            request,
            (*notes, *set_aside),
            labels=labels is not None,
            landed=labels is None,
            fetch_messages=partial(self.clone.connect, base, head),
            proposed=changed,
        )

    def push(self, before: str | None, head: str, default_branch: str, *, landed: bool) -> Plan:
        """A push, or with no `before` a run by hand. It has `landed` on the default branch, or as a tag."""
        base = self._chosen(head)
        if not base:
            fork = self._fork_from_previous(before, head)
            if landed:
                base = fork or self._parent(head)
            else:
                base = self._branch_base(before if fork == before else None, head, default_branch)
        return Plan(self._between(base, head), landed=landed)

    def _between(self, base: str, head: str) -> Request:
        self.clone.fetch_submodules(base, head)
        return structs.replace(self._request, selection=ranges.between(base, head))

    def _chosen(self, head: str) -> str | None:
        return self._fork_point(self.clone.revision(self._chosen_base), head) if self._chosen_base else None

    def _fork_point(self, target: str, head: str) -> str:
        if found := self.clone.merge_base(target, head):
            return found
        raise CheckError(f"{head[:12]} has no common ancestor with {target[:12]}. Name another base.")

    def _fork_from_previous(self, before: str | None, head: str) -> str | None:
        """`before` is all zeros for a new branch, and may be gone after a force push."""
        previous = None
        if before and before.strip("0"):
            with suppress(GitError):
                previous = self.clone.commit(before)
        return previous and self.clone.merge_base(previous, head)

    def _parent(self, head: str) -> str:
        parents = self.clone.parents(head)
        if not parents:
            return self._repository.empty_tree
        self.clone.connect(parent := self.clone.commit(parents[0]), head)
        return parent

    def _branch_base(self, previous: str | None, head: str, default_branch: str) -> str:
        """What is on the default branch is not this branch's doing, even if this push merges or fast-forwards to it."""
        if not (trunk := self.clone.branch(default_branch)):
            raise CheckError(f"Cannot fetch the default branch, {default_branch}. Let the job read it, or name a base.")
        self.clone.connect(trunk, head)
        return merges.base_of_new_commits(self._repository, head, [trunk, previous or trunk])
