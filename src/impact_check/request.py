"""What a caller asks for, and the policy, cache and files that the request names."""

import os
from functools import partial

from msgspec import Struct, field

from impact_check.cache import Cache
from impact_check.git.repository import Repository
from impact_check.model.change import Progress, Selection, no_progress
from impact_check.model.report import WaiverKind
from impact_check.policy.load import find_policy
from impact_check.policy.schema import Policy
lazy from impact_check.git.stored import read_left_out


class Request(Struct, frozen=True, kw_only=True):
    directory: str = "."  # other paths are relative to it
    selection: Selection = field(default_factory=Selection)
    policy: str | Policy | None = None  # a file, or one already read; by default the repository's
    compile_commands: str | None = None
    exact: bool = False
    graphs: tuple[str, ...] = ()
    use_cache: bool = True
    waivers: tuple[tuple[WaiverKind, str], ...] = ()  # beyond the trailers in the range
    progress: Progress = no_progress


def load_policy(repository: Repository, request: Request) -> Policy:
    """Returns the policy that the request names, even if a sparse checkout leaves it out."""
    if isinstance(request.policy, Policy):
        return request.policy
    given = request.policy and os.path.join(request.directory, request.policy)
    return find_policy(repository.root, given, partial(_left_out, repository), open_cache(repository, request))


def _left_out(repository: Repository, location: str) -> bytes | None:
    if not os.path.exists(os.path.join(repository.git_dir, "info", "sparse-checkout")):
        return None
    return read_left_out(repository, location)


def open_cache(repository: Repository, request: Request) -> Cache:
    return Cache(os.path.join(repository.common_dir, "impact-check") if request.use_cache else None)


def located(
    request: Request, repository: Repository, typed: list[str | None], in_policy: list[str | None]
) -> list[str]:
    """What the user types is relative to where they stand; what the policy says, to the root."""
    places = ((request.directory, typed), (repository.root, in_policy))
    return [os.path.normpath(os.path.join(folder, path)) for folder, paths in places for path in paths if path]
