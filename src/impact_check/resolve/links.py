"""Follows a path through a snapshot's symbolic links, as the operating system would."""

import os
from collections.abc import Container, Mapping

from msgspec import Struct

from impact_check.model.paths import from_root

MAX_LINKS = 40  # as on Linux; a longer chain is a loop, and leads nowhere


class Links(Struct, frozen=True):
    holders: dict[str, str | None]  # link: the file that holds its text
    aliases: dict[str, list[str]]  # file or link: the links to files that lead through it
    to_folder: dict[str, list[str]]  # folder: the links that lead to it
    dangling: set[str]  # those that lead to no file of the repository, and that a compiler passes over


def follow(path: str, links: Mapping[str, str], root: str, *, last: bool) -> tuple[str, list[str]] | None:
    """Where the path leads, and the links on the way. A link in last place is followed only if `last`."""
    done: list[str] = []
    passed: list[str] = []
    ahead = _parts(path, root)
    while ahead:
        part = ahead.pop()
        if part == ".." and done and done[-1] != "..":
            done.pop()
        elif (here := "/".join([*done, part])) in links and (ahead or last):
            passed.append(here)
            if len(passed) > MAX_LINKS:
                return None
            if os.path.isabs(links[here]):
                done = []
            ahead += _parts(links[here], root)
        else:
            done.append(part)
    found = "/".join(done)
    # A path that leaves the repository may come back into it.
    return _reentered(root, found) if found.startswith("../") else found, passed


def _reentered(root: str, path: str) -> str:
    """The path of the repository's file, if this way out of the checkout leads back to one."""
    place = os.path.normpath(os.path.join(root, path))
    return place[len(root) + 1 :].replace(os.sep, "/") if f"{place}{os.sep}".startswith(root + os.sep) else path


def _parts(path: str, root: str) -> list[str]:
    relative = from_root(root, path) if os.path.isabs(path) else path
    return [part for part in reversed(relative.split("/")) if part not in ("", ".")]


def index_links(links: Mapping[str, str], files: Container[str], root: str) -> Links:
    """Where each link leads, and which links lead to each file and folder."""
    index = Links(dict.fromkeys(links), {}, {}, set())
    for link in links:
        end, passed = follow(link, links, root, last=True) or (None, [])
        if end is not None and end in files:
            index.holders[link] = end
            for step in (*passed[1:], end):
                index.aliases.setdefault(step, []).append(link)
        elif end is not None:
            index.to_folder.setdefault(f"{end}/".lstrip("/"), []).extend(passed)
        if index.holders[link] is None and not (end or "").startswith("../"):
            index.dangling.add(link)
    return index
