"""A private copy of the files that a compiler reads, so that a trial never touches the user's tree or build."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

_PRECOMPILED = (".gch", ".pch")  # One would stand in for the header that it was made from.
_INCLUDE = re.compile(rb'(#[ \t]*include[ \t]*["<])([^">\n]+)')


class Scratch:
    """Mirrors the disk below one folder. What is put there is a copy, and all else is a link to the original.

    Relative paths such as `-I../include` therefore work as they do in the build.
    """

    def __init__(self, folder: str, tops: Iterable[str]) -> None:
        """`tops` are the checkout and the build's folders. A path outside them stays as it is."""
        self._folder = os.path.realpath(folder)
        self._tops = tuple(os.path.join(os.path.realpath(top), "") for top in tops)
        self._opened: set[str] = set()
        self._copied: dict[str, bytes] = {}

    def path(self, place: str) -> str:
        """Returns where a compiler finds the copy of an absolute path."""
        real = os.path.realpath(place)
        if not any(os.path.join(real, "").startswith(top) or top.startswith(real + os.sep) for top in self._tops):
            return place
        # A file that is a link keeps its own folder, since quoted includes start there.
        folder, name = os.path.split(place)
        return self._mirrored(real if os.path.isdir(real) else os.path.join(os.path.realpath(folder), name))

    def original(self, place: str) -> str:
        """Returns the real path that a copy stands for."""
        real = os.path.realpath(place)
        if not self.holds(real):
            return real
        inner = real.removeprefix(self._folder)
        return f"{inner[1]}:{inner[2:]}" if os.name == "nt" else inner

    def holds(self, place: str) -> bool:
        """Tells whether a path leads to a copy rather than to an original."""
        return os.path.realpath(place).startswith(self._folder + os.sep)

    def enter(self, folder: str) -> str:
        """Returns the mirror of a folder, made so that nothing written there reaches the original."""
        self._open(os.path.realpath(folder))
        return self._mirrored(os.path.realpath(folder))

    def put(self, place: str, contents: bytes) -> None:
        folder, name = os.path.split(os.path.realpath(place))
        copy = os.path.join(self.enter(folder), name)
        if self._copied.get(copy) != contents:
            with suppress(FileNotFoundError):
                os.unlink(copy)
            with open(copy, "xb") as file:  # This mode never writes through a link.
                file.write(_INCLUDE.sub(self._redirected, contents))
            self._copied[copy] = contents

    def _redirected(self, include: re.Match[bytes]) -> bytes:
        """Unity files and precompiled headers name the project's files by absolute path."""
        name = os.fsdecode(include[2])
        return include[1] + os.fsencode(self.path(name) if os.path.isabs(name) else name)

    def _mirrored(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        return os.path.normpath(os.path.join(self._folder, drive[:1], rest.lstrip(os.sep)))

    def _open(self, folder: str) -> None:
        """Replaces the link to a folder with a real one that has a link for each entry."""
        if folder in self._opened:
            return
        if (parent := os.path.dirname(folder)) != folder:
            self._open(parent)
        mirror = self._mirrored(folder)
        if os.path.islink(mirror):
            os.unlink(mirror)
        os.makedirs(mirror, exist_ok=True)
        self._opened.add(folder)
        # Where links cannot be made, as is usual on Windows, the copies alone have to do.
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.endswith(_PRECOMPILED):
                    target = self._mirrored(os.path.realpath(entry.path)) if entry.is_symlink() else entry.path
                    with suppress(FileExistsError):
                        os.symlink(target, os.path.join(mirror, entry.name))
