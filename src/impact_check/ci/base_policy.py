"""A pull request is judged by the policy of its target, so that it cannot loosen its own gate."""

import os
from typing import NamedTuple

from impact_check.git.repository import Repository
from impact_check.git.stored import read_at
from impact_check.model.errors import CheckError
from impact_check.model.paths import from_root
from impact_check.policy.load import FILE_NAMES, parse_policy
from impact_check.policy.schema import Policy
from impact_check.request import Request


class Choice(NamedTuple):
    policy: str | Policy | None  # as a request takes it
    notes: tuple[str, ...] = ()


def choose_policy(repository: Repository, request: Request, target: str, base: str, head: str) -> Choice:
    """`base` is where the request forked from `target`, whose policy may have moved on since."""
    names: tuple[str, ...] = FILE_NAMES
    if isinstance(request.policy, str):
        names = (from_root(repository.root, os.path.join(request.directory, request.policy)),)
        if names[0].startswith("../") or os.path.isabs(names[0]):
            return Choice(request.policy)
    standing, before, after = (_stored(repository, commit, names) for commit in (target, base, head))

    if before == after:
        return Choice(_parse(standing) if standing else request.policy)
    # Read even where it judges nothing: once merged, a broken policy would stop every later request.
    proposed = _parse(after)
    if not after and request.policy:
        raise CheckError(f"This request deletes {names[0]}, which the job names as its policy. Change the job too.")
    if not standing:
        return Choice(proposed, (f"This request adds {proposed.name}, and is judged by it.",) if after else ())
    try:
        policy = _parse(standing)
    except CheckError:
        return Choice(proposed, ("The base's policy cannot be read, so this request is judged by its own.",))
    verb = "edits" if after else "deletes"
    return Choice(policy, (f"This request {verb} the policy, {policy.name}. It is judged by the base's version.",))


def _stored(repository: Repository, commit: str, names: tuple[str, ...]) -> dict[str, bytes]:
    return {name: text for name in names if (text := read_at(repository, commit, name)) is not None}


def _parse(files: dict[str, bytes]) -> Policy:
    if len(files) > 1:
        raise CheckError(f"Both {' and '.join(files)} exist. Merge them into one.")
    return next((parse_policy(contents, name) for name, contents in files.items()), Policy())
