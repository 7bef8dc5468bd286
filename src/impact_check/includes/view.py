"""The graph as the units that share one search path see it. Edges are resolved when they are asked for."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain

from msgspec import Struct

from impact_check.includes.readers import find_readers
from impact_check.includes.resolve import Reading, Resolver
from impact_check.includes.tree import Index
from impact_check.model.graph import Reach
from impact_check.model.walk import walk


class Implied(Struct, frozen=True, order=True, array_like=True):
    """An include that is not written out in the file that makes it: a forced one, or a macro's value."""

    origin: str  # it is resolved as if it stood here
    include: str
    likely: bool = True
    operand: str = ""  # the macro, as written


class View:
    def __init__(self, resolver: Resolver, implied: Mapping[str, list[Implied]]) -> None:
        self.resolver, self.tree, self.implied = resolver, resolver.tree, implied
        self._likely: dict[str, list[str]] = {}
        self._twin: View | None = None
        self._differing: Collection[str] = ()

    def borrow(self, twin: "View | None", differing: Collection[str]) -> None:
        """Shares the work with a view that has the same edges, except from the differing files."""
        self._twin, self._differing = twin, differing

    def forget(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._likely.pop(path, None)

    def likely(self, path: str) -> list[str]:
        view = self if self._twin is None or path in self._differing else self._twin
        if (targets := view._likely.get(path)) is None:
            targets = view._likely[path] = view.resolver.likely(path, view.tree.includes.get(path, ()))
            for implied in view.implied.get(path, ()):
                targets += view.resolver.likely(implied.origin, [implied.include] * implied.likely)
        return targets

    def possible(self, path: str) -> list[str]:
        return list(chain.from_iterable(reading.targets for reading in self._readings(path)))

    def reach(self, roots: Mapping[str, int], targets_of: Callable[[str], list[str]] | None = None) -> Reach:
        targets_of = targets_of or self.likely
        queue = list(zip(roots, map(targets_of, roots), strict=True))
        includers: Index = defaultdict(list)
        for path, targets in queue:
            for target in targets:
                sources = includers[target]
                if not sources and target not in roots:
                    queue.append((target, targets_of(target)))
                sources.append(path)
        return Reach(find_readers(includers, roots), dict(queue))

    def closure(self, roots: Iterable[str], limit: int | None = None) -> Collection[str]:
        """Every file that the roots may read. A reading that many includes share is followed once."""
        followed: set[Reading] = set()

        def onward(path: str) -> Iterator[str]:
            for reading in self._readings(path):
                if reading not in followed:
                    followed.add(reading)
                    yield from reading.targets

        return walk(roots, onward, limit)

    def _readings(self, path: str) -> Iterator[Reading]:
        for include in self.tree.includes.get(path, ()):
            yield self.resolver.possible(path, include)
        for implied in self.implied.get(path, ()):
            yield self.resolver.possible(implied.origin, implied.include)
