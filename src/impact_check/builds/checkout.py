"""Relates places on disk to the repository."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from impact_check.model.change import Comparison
from impact_check.model.paths import is_source, relative_to


def is_outside(path: str) -> bool:
    """Returns whether a path from the root leaves the repository."""
    return path.startswith(("../", "/")) or path[1:3] == ":/"


def is_above(folder: str) -> bool:
    """Returns whether the checkout is in the folder, or is the folder."""
    return not folder.strip("./")


class Checkout:
    """The repository on disk, and the paths that git tracks on either side of a change."""

    def __init__(self, comparison: Comparison) -> None:
        self.root = comparison.blobs.root
        self.ignores_case = comparison.blobs.ignore_case
        self._base, self._head = comparison.base.files, comparison.head.files
        self._changes = comparison.changes
        self._top = self.root.replace(os.sep, "/").rstrip("/") + "/"
        self._real: dict[str, str] = {}
        self._folders: dict[str, str] = {}
        # Whether the database is older or newer than a rename, a unit is compiled the same way on both sides.
        renames = {change.old_path: change.path for change in comparison.changes if change.old_path}
        self.other_name = renames | {new: old for old, new in renames.items()}

    def is_tracked(self, path: str) -> bool:
        return path in self._head or path in self._base

    def folder(self, place: str) -> str:
        """Returns the path from the root, with its closing slash, of an absolute folder. Links are resolved."""
        if (path := self._folders.get(place)) is None:
            real = self.real(place) + "/"
            if real.startswith(self._top):
                path = real[len(self._top) :]
            else:
                path = real if real[1:3] == ":/" and os.name != "nt" else relative_to(self.root, real) + "/"
            self._folders[place] = path
        return path

    def file(self, place: str) -> str:
        """Returns the path from the root of an absolute file, which may itself be a link."""
        folder, _, name = place.rpartition("/")
        return self.folder(folder) + name

    def real(self, place: str) -> str:
        """Returns `os.path.realpath`, without a closing slash. It looks at each folder once for all calls."""
        if (real := self._real.get(place)) is None:
            parent, slash, name = place.rpartition("/")
            if os.name == "nt":
                real = os.path.realpath(place).replace(os.sep, "/").rstrip("/")
            elif not slash:
                real = place
            elif name in ("", "."):
                real = self.real(parent)
            elif name == "..":
                real = self.real(parent).rpartition("/")[0]
            elif os.path.islink(real := f"{self.real(parent)}/{name}"):
                real = os.path.realpath(real).rstrip("/")
            self._real[place] = real
        return real

    def holds_files(self, folder: str) -> bool:
        """Returns whether git tracks anything in the folder."""
        return not is_outside(folder) and bool(_under(folder, self._tracked))

    def holds_sources(self, folder: str) -> bool:
        """Returns whether git tracks a source file in the folder."""
        return not is_outside(folder) and any(is_source(self._tracked[at]) for at in _under(folder, self._tracked))

    def as_tracked(self, path: str) -> str:
        """Returns a file or folder in the letter case that git has, for a build on a disk that ignores case."""
        if is_outside(path) or not path or self.is_tracked(path):
            return path
        folded, spelled = self._folded
        found = _under(path.lower(), folded)
        if not found or not (path.endswith("/") or folded[found[0]] == path.lower()):
            return path
        return path if path.endswith("/") and self.holds_files(path) else spelled[found[0]][: len(path)]

    def names(self, folder: str) -> list[str]:
        """Returns a folder and, if one side lacks it because its files were renamed, the name that it has there."""
        renamed = [self._renamed[at] for at in _under(folder, self._renamed)]
        if not renamed or all(_under(folder, side) for side in self._sides):
            return [folder]
        moves = ((path.removeprefix(folder), self.other_name[path]) for path in renamed)
        return [folder, *sorted({new.removesuffix(rest) for rest, new in moves if f"/{new}".endswith(f"/{rest}")})]

    @cached_property
    def _tracked(self) -> list[str]:
        gone = [path for change in self._changes for path in change.paths if path in self._base]
        return sorted([*self._head, *gone])  # Git lists them in order, so this is one pass.

    @cached_property
    def _folded(self) -> tuple[list[str], list[str]]:
        spelled = sorted(self._tracked, key=str.lower)
        return [path.lower() for path in spelled], spelled

    @cached_property
    def _renamed(self) -> list[str]:
        return sorted(self.other_name)

    @cached_property
    def _sides(self) -> list[list[str]]:
        return [sorted(self._base), sorted(self._head)]


def _under(start: str, paths: Sequence[str]) -> range:
    """Returns the positions of the sorted paths that start so."""
    return range(bisect_left(paths, start), bisect_left(paths, start + "\U0010ffff"))
