"""Finds where a build's paths lie on this machine, if it ran in a container or on another machine."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from impact_check.builds.checkout import Checkout
from impact_check.model.paths import folder_of

_SAMPLE = 200  # units that vote on where the checkout was
_CONVINCING = 3  # matching units, if most of the build is another project's


class Relocation(Struct, frozen=True):
    """Turns the paths that a database spells into paths on this machine."""

    moves: tuple[tuple[str, str], ...] = ()  # a folder then and now, both ending in `/`; the first that fits applies
    windows: bool = False  # The build ran there.

    def locate(self, directory: str, path: str) -> str:
        """Returns the absolute path of a file that a command in `directory`, on this machine, spells so."""
        path = self.move(path)
        return path if is_absolute(path) else f"{directory}/{path}"

    def move(self, path: str, old_directory: str = "") -> str:
        """Returns the path with forward slashes, and moved if it is absolute or climbs out of `old_directory`."""
        path = path.replace("\\", "/")
        if self.moves and old_directory and path.startswith(".."):  # The build and the sources may have moved apart.
            path = posixpath.normpath(old_directory.replace("\\", "/") + "/" + path)
        if self.windows:
            path = re.sub(r"^(?:/cygdrive)?/([A-Za-z])/", r"\1:/", path)  # as MSYS and Cygwin spell drives
        for old, new in self.moves:
            start = f"{path}/"[: len(old)]
            if start == old or (self.windows and start.lower() == old.lower()):
                return (new + path[len(old) :]).rstrip("/")
        return path


def is_absolute(path: str) -> bool:
    """Returns whether a path with forward slashes is absolute on any system."""
    return path.startswith("/") or path[1:3] == ":/"


def find_relocation(steps: Sequence[tuple[str, str]], location: str, checkout: Checkout) -> Relocation:
    """Returns the moves that put the database's units in this checkout; none if they are there or nothing does.

    `steps` has each entry's absolute directory and its file.
    """
    plain = Relocation(windows=os.name == "nt" or steps[0][0][1:2] == ":")

    def is_ours(path: str) -> bool:
        is_tracked = checkout.is_tracked(checkout.as_tracked(path) if plain.windows else path)
        return is_tracked or os.path.isfile(os.path.join(checkout.root, path))

    def spelled(directory: str, file: str) -> str:
        return posixpath.normpath(plain.locate(plain.move(directory), file))

    top = plain.move(checkout.root).rstrip("/") + "/"
    places = (plain.move(os.path.realpath(spelled(*step))) for step in steps if is_absolute(plain.move(step[0])))
    if (os.name == "nt" or not plain.windows) and any(p.startswith(top) and is_ours(p[len(top) :]) for p in places):
        return plain

    build = _common_folder({posixpath.normpath(plain.move(directory)) for directory, _ in steps})
    files = sorted({spelled(*step) for step in steps})
    old = _old_root(files[:: len(files) // _SAMPLE + 1], build, is_ours)
    if old is None:
        return plain
    # Another checkout on this machine has a build of its own, unless that was copied here along with the sources.
    here = plain.move(os.path.dirname(location)) + "/"
    if not here.startswith(top) and any(file.startswith(old) and os.path.isfile(file) for file in files):
        return plain
    moved = Relocation(((old, top),), plain.windows)
    if old.startswith(build) or here == top or (build.startswith(old) and os.path.isdir(moved.move(build))):
        return moved
    return Relocation(((_old_build(build, here), here), (old, top)), plain.windows)


def _old_root(files: list[str], build: str, is_ours: Callable[[str], bool]) -> str | None:
    """Returns the folder under which most of the files have paths of this checkout."""
    votes: Counter[str] = Counter()
    for file in files:
        votes.update(file[: slash.end()] for slash in re.finditer("/", file) if is_ours(file[slash.end() :]))
    if not votes:
        return None
    old = max(votes, key=lambda folder: (votes[folder], -len(folder)))
    # What the build generates may not be here.
    written = [file for file in files if old.startswith(build) or not file.startswith(build)]
    inside = sum(file.startswith(old) for file in written)
    is_convincing = 2 * votes[old] >= len(written) or votes[old] >= _CONVINCING
    return old if 2 * votes[old] >= inside and is_convincing else None


def _old_build(build: str, here: str) -> str:
    """Returns the folder that held the database. All compilers may have run in a folder below it."""
    tops = (build[: slash.end()] for slash in re.finditer("/", build))
    return next(top for top in tops if top == build or os.path.isdir(here + build[len(top) :]))


def _common_folder(folders: set[str]) -> str:
    first, *others = (folder.rstrip("/") + "/" for folder in folders)
    while not all(other.startswith(first) for other in others):
        first = folder_of(first[:-1])
    return first
