"""Lists of globs, which follow gitignore."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from re import Pattern

from impact_check.model.paths import is_external


class Globs:
    """A matcher for paths. A pattern such as `<iostream>` or `<boost/**>` matches external headers."""

    def __init__(self, written: object = ()) -> None:
        if isinstance(written, str):
            raise ValueError(f'Expected a list. Did you mean ["{written}"]?')
        if not isinstance(written, list | tuple) or not all(isinstance(one, str) for one in written):
            raise ValueError('Expected a list of globs, such as ["src/**"].')
        self.patterns = [one.strip() for one in written]
        self._compiled = [_compile(pattern) for pattern in self.patterns]

    def __call__(self, path: str) -> bool:
        outside = is_external(path)
        subject = path[1:-1] if outside else path
        for regex, selects in self._last_first[outside]:
            if regex.search(subject):
                return selects
        return False

    def select(self, paths: Sequence[str]) -> list[int]:
        """Returns the positions of the paths that match, in ascending order."""
        return [position for position, path in enumerate(paths) if self(path)]

    def __repr__(self) -> str:
        return repr(self.patterns)

    def unused(self, paths: Iterable[str]) -> Iterator[str]:
        for pattern, (regex, _, outside) in zip(self.patterns, self._compiled, strict=True):
            if not outside and not any(map(regex.search, paths)):
                yield pattern

    @cached_property
    def _last_first(self) -> dict[bool, list[tuple[Pattern[str], bool]]]:
        return {kind: [one[:2] for one in reversed(self._compiled) if one[2] == kind] for kind in (False, True)}


def _compile(pattern: str) -> tuple[Pattern[str], bool, bool]:
    """The expression, whether a match selects or (after `!`) deselects, and whether it is external."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    negation, glob = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    outside = is_external(glob)
    if "\\" in glob and "/" not in glob and glob.partition("\\")[2][:1] not in "#![]? ":
        raise ValueError(f"Write folders with forward slashes: {pattern.replace(chr(92), '/')}")
    glob = f"/{glob[1:-1]}" if outside else glob[1:] if glob.startswith("./") else glob
    try:
        compiled = GitIgnoreSpecPattern(negation + glob)
    except ValueError as error:
        raise ValueError(f"{pattern!r} is not a valid glob.") from error
    if compiled.regex is None:
        raise ValueError(f"{pattern!r} is not a valid glob. Remove it, or write it as in .gitignore.")
    return compiled.regex, bool(compiled.include), outside
