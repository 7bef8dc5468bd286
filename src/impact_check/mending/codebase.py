"""The files that a cut is planned on: who includes whom, and what each declares and uses."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol

from msgspec import Struct

from impact_check.model.paths import is_external, is_source, name_of
from impact_check.names.outline import Include, Outline
lazy from impact_check.names.reading import read_outline

_LIBRARY = Outline()


class Cut(Struct, frozen=True, order=True):
    """One include line, to be removed."""

    path: str
    line: int
    target: str  # a file, or a library's header such as `<regex>`

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Source(Protocol):
    """The files before any cut. A library's header, such as `<regex>`, counts as one."""

    def targets(self, path: str) -> Sequence[str]:
        """Returns what a file includes, in any branch."""

    def unsure(self, path: str) -> Collection[str]:
        """Returns those of its targets that some of its readers do not get from it."""

    def includers(self, path: str) -> Sequence[str]: ...

    def contents(self, path: str) -> bytes: ...

    def outline(self, path: str) -> Outline: ...

    def is_editable(self, path: str) -> bool:
        """Tells the project's own files from vendored and generated ones."""


class Codebase(Struct, frozen=True):
    """A source, with the cuts that were made so far."""

    source: Source
    edited: dict[str, bytes] = {}
    rewired: dict[str, Sequence[str]] = {}  # the new targets of some files

    def targets(self, path: str) -> Sequence[str]:
        return self.rewired[path] if path in self.rewired else self.source.targets(path)

    def unsure(self, path: str) -> Collection[str]:
        """Returns the targets that cannot be relied on. In a source, one #if around all the code hides none."""
        unsure = self.source.unsure(path)
        if not unsure or not is_source(path):
            return unsure
        return [target for target in unsure if not (line := self.include_of(path, target)) or line.conditional]

    def sure_targets(self, path: str) -> Sequence[str]:
        unsure = self.unsure(path)
        return [target for target in self.targets(path) if target not in unsure] if unsure else self.targets(path)

    def includers(self, path: str) -> Sequence[str]:
        if not self.rewired:
            return self.source.includers(path)
        unchanged = [includer for includer in self.source.includers(path) if includer not in self.rewired]
        return unchanged + [includer for includer, targets in self.rewired.items() if path in targets]

    def is_editable(self, path: str) -> bool:
        return not is_external(path) and self.source.is_editable(path)

    def contents(self, path: str) -> bytes:
        return self.edited[path] if path in self.edited else self.source.contents(path)

    def outline(self, path: str) -> Outline:
        if is_external(path):
            return _LIBRARY
        return _outline_of(self.edited[path]) if path in self.edited else self.source.outline(path)

    def include_of(self, path: str, target: str, near: int = 0) -> Include | None:
        """Returns the line by which a file includes a target; None if a flag or a macro does that."""
        spelled = target[1:-1] if is_external(target) else target
        name = name_of(spelled).lower()
        named = [one for one in self.outline(path).includes if name_of(one.spelling[1:-1]).lower() == name]

        def misfit(include: Include) -> tuple[bool, int]:
            is_its_ending = f"/{spelled}".endswith("/" + include.spelling[1:-1].rpartition("../")[2])
            return not is_its_ending, abs(include.line - near)

        return min(named, key=misfit, default=None)

    def written(self, path: str) -> Iterable[tuple[str, Include]]:
        """Yields each target of a file with the line that names it."""
        for target in self.targets(path):
            if include := self.include_of(path, target):
                yield target, include

    def after(self, contents: Mapping[str, bytes], edges: Mapping[str, Sequence[str]]) -> Codebase:
        """Returns the codebase with other text and includes for some files."""
        return Codebase(self.source, {**self.edited, **contents}, {**self.rewired, **edges})


@lru_cache(maxsize=4096)
def _outline_of(contents: bytes) -> Outline:
    return read_outline(contents)
