"""Lists of globs, which follow gitignore."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from operator import methodcaller

lazy from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from impact_check.model.paths import is_external

_ALWAYS_VALID = re.compile(r"[./*]*\w[\w./*+-]*")
_WILDCARDS = re.compile(r"[*?]+")


class Globs:
    """A matcher for paths. A pattern such as `<iostream>` or `<boost/**>` matches external headers."""

    def __init__(self, written: object = ()) -> None:
        if isinstance(written, str):
            raise ValueError(f'Expected a list. Did you mean ["{written}"]?')
        if not isinstance(written, list | tuple) or not all(isinstance(one, str) for one in written):
            raise ValueError('Expected a list of globs, such as ["src/**"].')
        self.patterns = [one.strip() for one in written]
        self._globs = [_Glob(pattern) for pattern in self.patterns]

    def __call__(self, path: str) -> bool:
        outside = is_external(path)
        subject = path[1:-1] if outside else path
        for matches, selects in self._last_first[outside]:
            if matches(subject):
                return selects
        return False

    def __repr__(self) -> str:
        return repr(self.patterns)

    def select(self, paths: Sequence[str]) -> list[int]:
        """Returns the positions of the paths that match, in ascending order.

        Pass the same unchanged list each time: it is indexed once, and a glob then costs only what it matches.
        """
        index, selected = _index_of(paths), set[int]()
        for glob in self._globs:
            (selected.update if glob.selects else selected.difference_update)(index.matching(glob))
        return sorted(selected)

    def unused(self, paths: Collection[str]) -> Iterator[str]:
        """Yields the patterns for the repository's files that match none of the paths."""
        for pattern, glob in zip(self.patterns, self._globs, strict=True):
            if not glob.is_external and next(_index_of(paths).matching(glob), None) is None:
                yield pattern

    @cached_property
    def _last_first(self) -> dict[bool, list[tuple[Callable[[str], object], bool]]]:
        return {
            kind: [(glob.matches, glob.selects) for glob in reversed(self._globs) if glob.is_external == kind]
            for kind in (False, True)
        }


class _Glob:
    """One pattern. It is compiled on first use, unless that is the only way to tell that it is valid."""

    def __init__(self, pattern: str) -> None:
        self._pattern, self.selects = pattern, not pattern.startswith("!")
        glob = pattern.removeprefix("!")
        if "\\" in glob and "/" not in glob and glob.partition("\\")[2][:1] not in "#![]? ":
            raise ValueError(f"Write folders with forward slashes: {pattern.replace(chr(92), '/')}")
        self.is_external = is_external(glob)
        self._glob = f"/{glob[1:-1]}" if self.is_external else glob[1:] if glob.startswith("./") else glob
        self.prefix = self.fragment = ""  # what every match starts with, and something that it contains
        if _ALWAYS_VALID.fullmatch(self._glob) and "//" not in self._glob:
            literals = _WILDCARDS.split(self._glob.lstrip("/"))
            self.prefix = literals[0] if "/" in self._glob.rstrip("/") else ""
            self.fragment = max((literal.strip("/") for literal in literals), key=len)
        else:
            self.matches = self._compile()

    @cached_property
    def matches(self) -> Callable[[str], object]:
        is_folder = self.prefix.endswith("/") and self._glob.lstrip("/") in (self.prefix, f"{self.prefix}**")
        return methodcaller("startswith", self.prefix) if is_folder else self._compile()

    def _compile(self) -> Callable[[str], object]:
        try:
            regex = GitIgnoreSpecPattern(self._glob if self.selects else f"!{self._glob}").regex
        except ValueError as error:
            raise ValueError(f"{self._pattern!r} is not a valid glob.") from error
        if regex is None:
            raise ValueError(f"{self._pattern!r} is not a valid glob. Remove it, or write it as in .gitignore.")
        return regex.search


class _Index:
    """Finds the paths that have a glob's literal text, so that the others need not be tried."""

    def __init__(self, paths: Collection[str]) -> None:
        self.source = paths
        self._paths = list(paths)

    def matching(self, glob: _Glob) -> Iterator[int]:
        """Returns the positions of the paths that match, in any order."""
        paths, matches = self._paths, glob.matches
        if glob.is_external:
            return (at for at in self._starting("<") if is_external(paths[at]) and matches(paths[at][1:-1]))
        if glob.prefix:  # No external header starts with one.
            return (at for at in self._starting(glob.prefix) if matches(paths[at]))
        return (at for at in self._containing(glob.fragment) if matches(paths[at]) and not is_external(paths[at]))

    def _starting(self, prefix: str) -> Iterable[int]:
        def start(position: int) -> str:
            return self._paths[position][: len(prefix)]

        return self._order[bisect_left(self._order, prefix, key=start) : bisect_right(self._order, prefix, key=start)]

    def _containing(self, fragment: str) -> Iterator[int]:
        text, ends = self._joined
        found = text.find(fragment)
        while 0 <= found < len(text):
            yield (position := bisect_right(ends, found))
            found = text.find(fragment, ends[position])

    @cached_property
    def _order(self) -> list[int]:
        return sorted(range(len(self._paths)), key=self._paths.__getitem__)

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        """The paths as one text, and where each ends. A fragment that spans two only costs a needless try."""
        return "".join(self._paths), list(accumulate(map(len, self._paths)))


_last_index = _Index(())


def _index_of(paths: Collection[str]) -> _Index:
    global _last_index
    index = _last_index
    if index.source is not paths:
        index = _last_index = _Index(paths)
    return index


def under(folder: str) -> str:
    """Returns the glob for everything in a folder, which is given with its closing slash."""
    return escaped(folder) + "**"


def escaped(path: str) -> str:
    """Returns the path with a backslash before whatever a glob would take for more than text."""
    return re.sub(r"[][*?\\]|^[#!]", r"\\\g<0>", path)
