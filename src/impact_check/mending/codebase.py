"""The files that a cut is planned on: who includes whom, and what each declares and uses."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct, structs

from impact_check.model.paths import Matcher, is_external, name_of
from impact_check.names.outline import Include, Outline

_LIBRARY = Outline()


class Cut(Struct, frozen=True, order=True):
    """One include line, to be removed."""

    path: str
    line: int
    target: str  # a file, or a library's header such as `<regex>`

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Codebase(Struct, frozen=True, dict=True):
    edges: Mapping[str, Sequence[str]]  # each file or library header: those that it includes
    read: Callable[[str], bytes]
    read_outline: Callable[[str], Outline]
    is_editable: Matcher  # False for vendored and generated files
    edited: dict[str, bytes] = {}  # the files that earlier cuts changed

    def targets(self, path: str) -> Sequence[str]:
        return self.edges.get(path, ())

    def includers(self, path: str) -> Sequence[str]:
        return self._includers.get(path, ())

    def contents(self, path: str) -> bytes:
        return self.edited[path] if path in self.edited else self.read(path)

    def outline(self, path: str) -> Outline:
        if is_external(path):
            return _LIBRARY
        return _outline_of(self.edited[path]) if path in self.edited else self.read_outline(path)

    def include_of(self, path: str, target: str, near: int = 0) -> Include | None:
        """Returns the line by which a file includes a target; None if a flag or a macro does that."""
        name = name_of(target.strip("<>")).lower()
        named = [one for one in self.outline(path).includes if name_of(one.spelling[1:-1]).lower() == name]

        def misfit(include: Include) -> tuple[bool, int]:
            is_its_ending = f"/{target.strip('<>')}".endswith("/" + include.spelling[1:-1].rpartition("../")[2])
            return not is_its_ending, abs(include.line - near)

        return min(named, key=misfit, default=None)

    def written(self, path: str) -> Iterable[tuple[str, Include]]:
        """Yields each target of a file with the line that names it."""
        for target in self.targets(path):
            if include := self.include_of(path, target):
                yield target, include

    def after(self, contents: Mapping[str, bytes], edges: Mapping[str, Sequence[str]]) -> "Codebase":
        """Returns the codebase with other text and includes for some files."""
        return structs.replace(
            self,
            edges=ChainMap(dict(edges), self.edges),  # type: ignore[arg-type]  # It is never written to.
            edited={**self.edited, **contents},
        )

    @cached_property
    def _includers(self) -> dict[str, list[str]]:
        includers = defaultdict(list)
        for path, targets in self.edges.items():
            for target in targets:
                includers[target].append(path)
        return includers


@lru_cache(maxsize=4096)
def _outline_of(contents: bytes) -> Outline:
    from impact_check.names.reading import read_outline

    return read_outline(contents)
