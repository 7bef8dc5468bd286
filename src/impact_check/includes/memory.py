"""What is worth keeping about one graph between runs, under a key that stands for all that it is made from."""

from collections.abc import Callable
from functools import cached_property

from impact_check.cache import digest
from impact_check.includes.views import Views


class Memory:
    def __init__(self, views: Views) -> None:
        self._views, self._cache = views, views.tree.scanner.cache
        self._figures: dict[str, int] = {}

    def figure(self, name: str, compute: Callable[[], int]) -> int:
        if name not in self._figures:
            key = self.key(f"figure-{digest(name)[:12]}")
            if (figure := self._cache.get(key, int)) is None:
                self._cache.put(key, figure := compute())
            self._figures[name] = figure
        return self._figures[name]

    def key(self, kind: str) -> str:
        tree = self._views.tree
        untracked = [sorted(tree.blobs(some).items()) for some in (tree.snapshot.fresh, tree.snapshot.ambient)]
        return f"{kind}-{digest(self._tracked, repr(untracked))}"

    @cached_property
    def _tracked(self) -> str:
        tree, build = self._views.tree, self._views.build
        settings = (tree.layout.identity, tree.scanner.blobs.ignore_case, sorted(tree.snapshot.links.items()))
        built = [build.identity, *self._views.units] if build else []
        return digest(repr(settings), *built, "\0".join(tree.snapshot.files), "".join(tree.snapshot.files.values()))
