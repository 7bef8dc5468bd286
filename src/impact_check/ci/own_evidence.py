"""A request must not supply the evidence that it is judged on, such as a compile database that it commits."""

import os
from collections.abc import Collection, Iterable

from msgspec import structs

from impact_check.git.repository import Repository
from impact_check.policy.schema import Policy
from impact_check.request import Request, load_policy, located

_BESIDE_DATABASE = ".ninja_log"


def without_own_evidence(
    repository: Repository, request: Request, changed: Collection[str]
) -> tuple[Request, tuple[str, ...]]:
    """Returns the request without the database or graphs that the changed paths touch, and notes that say so."""
    policy = load_policy(repository, request)
    sources, notes = policy.rules.sources, []
    databases = located(request, repository, [request.compile_commands], [sources.compile_commands])
    if databases and (path := first_touching(repository.root, changed, _files_of(databases[0]))):
        request = without_database(request, policy)
        policy = load_policy(repository, request)
        notes.append(
            f"This request changes {path}, so the compile database was set aside and the sources were scanned."
        )
    graphs = located(request, repository, [*request.graphs], [*sources.graphs])
    if path := first_touching(repository.root, changed, graphs):
        policy = _with_sources(policy, graphs=[])
        request = structs.replace(request, graphs=())
        notes.append(f"This request changes {path}, so the recorded graphs were set aside.")
    return structs.replace(request, policy=policy), tuple(notes)


def without_database(request: Request, policy: Policy) -> Request:
    """Returns the request as it would be if neither it nor its policy named a compile database."""
    scanning = _with_sources(policy, compile_commands=None)
    return structs.replace(request, policy=scanning, compile_commands=None, exact=False)


def first_touching(root: str, changed: Iterable[str], locations: Collection[str]) -> str | None:
    """Returns a changed path that is one of the places on disk, lies inside one, or is a link on the way to one."""
    places = tuple(_comparable(os.path.realpath(os.path.join(root, location))) for location in locations)
    for path in changed if places else ():
        folder, name = os.path.split(os.path.join(root, path))
        itself = os.path.join(os.path.realpath(folder), name)
        for meaning in map(_comparable, (itself, os.path.realpath(itself))):
            if meaning.startswith(places) or any(place.startswith(meaning) for place in places):
                return path
    return None


def _files_of(database: str) -> list[str]:
    """Its folder may be the root, where other files change all the time."""
    file = database if os.path.isfile(database) else os.path.join(database, "compile_commands.json")
    return [file, os.path.join(os.path.dirname(os.path.realpath(file)), _BESIDE_DATABASE)]


def _comparable(place: str) -> str:
    """With a closing separator, so that a prefix is a folder; in one case, as some disks have it."""
    return os.path.join(place, "").casefold()


def _with_sources(policy: Policy, **settings: object) -> Policy:
    sources = structs.replace(policy.rules.sources, **settings)
    return structs.replace(policy, rules=structs.replace(policy.rules, sources=sources))
