"""Which paths Doxygen's names stand for. Either may be the longer: roots are absolute, and pages are bare names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from impact_check.builds.doxygen.drawing import Node, ends_in, tidy
from impact_check.builds.doxygen.pages import decode
from impact_check.model.paths import name_of
from impact_check.model.recording import Recording

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_UPWARD = re.compile(r"^(\.\./)+")


def place_in(files: Collection[str], nodes: Collection[Node]) -> dict[Node, list[str]]:
    """The repository's paths for each node: every candidate, or none."""
    names = {node: _UPWARD.sub("", node.path) or decode(node.page) for node in nodes}
    wanted = set(map(name_of, names.values()))
    relevant = {path for path in files if name_of(path) in wanted}
    by_ending = _by_ending(relevant)
    fits = {
        name: {*by_ending.get(name, ()), *relevant.intersection(_endings(name))}
        for name in {names[node] for node in nodes if node.path}
    }
    # /ci/src/a.h may be src/a.h or a.h. The other paths show where the checkout was.
    votes = Counter(_shift(name, path) for name, paths in fits.items() for path in paths)

    def place(name: str) -> list[str]:
        best = max(fits[name], key=lambda path: (votes[_shift(name, path)], -abs(len(path) - len(name))), default="")
        return [best] if best and ends_in(name, best) else by_ending.get(name, [])

    return {node: place(name) if node.path else by_ending.get(name, []) for node, name in names.items()}


def place_alone(nodes: Collection[Node]) -> dict[Node, list[str]]:
    """With no repository, a file bears the fullest name that any graph gives it."""
    by_page = defaultdict(set)
    for node in nodes:
        if node.path:
            by_page[node.page].add(node.path)
    by_ending = _by_ending({path for paths in by_page.values() for path in paths})
    unpaged = by_page.pop("", set())
    paged = {page: _by_ending(_fullest(paths)) for page, paths in by_page.items() if decode(page)}

    def place(node: Node) -> list[str]:
        name = node.path or decode(node.page)
        if same := paged.get(node.page, {}).get(name):
            return same
        if node.path:
            return [name]
        # A path that has another page is this file only if the graphs are of different runs.
        candidates = by_ending.get(name, [])
        return candidates if unpaged.intersection(candidates) else [*candidates, name]

    return {node: place(node) if node.path or decode(node.page) else [] for node in nodes}


def matching(name: str, recording: Recording) -> list[str]:
    """The recording's files that a user's full path or bare name may mean."""
    name = _UPWARD.sub("", tidy(name))
    namesakes = [path for path in recording.files if name_of(path) == name_of(name)]
    if "/" in name and name in namesakes:
        return [name]
    found = [path for path in namesakes if ends_in(path, name) or ends_in(name, _UPWARD.sub("", path))]
    if not found and _ABSOLUTE.match(name):  # Two machines' paths agree only below the checkout.
        by_ending = _by_ending(filter(_ABSOLUTE.match, namesakes))
        found = next((by_ending[ending] for ending in _endings(name) if ending in by_ending), [])
    return sorted(found)


def _endings(path: str) -> list[str]:
    """From the whole path down to its last part."""
    return [path, *(path[slash.end() :] for slash in re.finditer("/", path))]


def _by_ending(paths: Iterable[str]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for path in paths:
        for ending in _endings(path):
            index[ending].append(path)
    return dict(index)


def _fullest(paths: set[str]) -> set[str]:
    return paths.difference(*(_endings(path)[1:] for path in paths))


def _shift(name: str, path: str) -> tuple[str, str]:
    """The folders that each has in front of what they share."""
    shared = min(len(name), len(path))
    return name[:-shared], path[:-shared]
