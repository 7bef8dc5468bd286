"""What is worth keeping about one graph between runs, under a key that stands for all that it is made from."""

from collections.abc import Callable, Collection
from functools import cached_property

from impact_check.cache import digest
from impact_check.includes.expansion import Expansions
from impact_check.includes.originals import original_of
from impact_check.includes.views import Views


class Memory:
    def __init__(self, views: Views) -> None:
        self._views, self._cache = views, views.tree.scanner.cache
        self._figures: dict[str, int] = {}

    def figure(self, name: str, compute: Callable[[], int]) -> int:
        if name not in self._figures:
            key = f"figure-{digest(name, self._tracked, self._untracked())}"
            if (figure := self._cache.get(key, int)) is None:
                self._cache.put(key, figure := compute())
            self._figures[name] = figure
        return self._figures[name]

    def expansions(self) -> Expansions | None:
        untracked, found = self._cache.get(self._macros_key, tuple[str, Expansions]) or ("", None)
        return found if found and untracked == self._untracked(found.names) else None

    def keep(self, found: Expansions) -> None:
        self._cache.put(self._macros_key, (self._untracked(found.names), found))

    def _untracked(self, names: Collection[str] = ()) -> str:
        """The state of the untracked files that are included, or that the names may lead to."""
        tree = self._views.tree
        tree.scan_named(names)
        fresh, made = (sorted(tree.blobs(some).items()) for some in (tree.snapshot.fresh, tree.snapshot.ambient))
        return digest(repr([fresh, made, [original_of(tree, path) for path, _ in made]]))

    @cached_property
    def _macros_key(self) -> str:
        """Which untracked files matter is known only from the entry, so it holds their state itself."""
        tree = self._views.tree
        return f"macros-{digest(self._tracked, *sorted(tree.blobs(tree.snapshot.fresh)))}"

    @cached_property
    def _tracked(self) -> str:
        tree, build = self._views.tree, self._views.build
        settings = (tree.layout.identity, tree.scanner.blobs.ignore_case, sorted(tree.snapshot.links.items()))
        built = [build.identity, *self._views.units] if build else []
        return digest(repr(settings), *built, "\0".join(tree.snapshot.files), "".join(tree.snapshot.files.values()))
