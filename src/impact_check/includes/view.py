"""The graph as the units that share one search path see it. Edges are resolved when they are asked for."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, filterfalse

from msgspec import Struct

from impact_check.includes.readers import find_readers, update_readers
from impact_check.includes.resolve import Reading, Resolver
from impact_check.includes.tree import Index
from impact_check.model.graph import Reach, Readers
from impact_check.model.walk import walk

_MOST = 8  # Roots that are over an eighth of the files read most of the rest.


class Implied(Struct, frozen=True, order=True, array_like=True):
    """An include that is not written out in the file that makes it: a forced one, or a macro's value."""

    origin: str  # it is resolved as if it stood here
    include: str
    likely: bool = True
    operand: str = ""  # the macro, as written


class _Includes(Mapping[str, Sequence[str]]):
    """What each file that is read includes, resolved only when it is asked for."""

    def __init__(self, readers: Readers, targets_of: Callable[[str], list[str]]) -> None:
        self._read, self._targets_of = {**readers.roots, **readers}, targets_of

    def __getitem__(self, path: str) -> Sequence[str]:
        if path not in self._read:
            raise KeyError(path)
        return self._targets_of(path)

    def __contains__(self, path: object) -> bool:
        return path in self._read

    def __iter__(self) -> Iterator[str]:
        return iter(self._read)

    def __len__(self) -> int:
        return len(self._read)


class View:
    def __init__(self, resolver: Resolver, implied: Mapping[str, list[Implied]]) -> None:
        self.resolver, self.tree, self.implied = resolver, resolver.tree, implied
        self._likely: dict[str, list[str]] = {}
        self._written: tuple[Index, Index] | None = None  # the tree's index of includes, and what it resolves to
        self._wide: Reach | None = None  # the last one, which the twin builds on
        self._twin: View | None = None
        self._differing: Collection[str] = ()

    def borrow(self, twin: "View | None", differing: Collection[str]) -> None:
        """Shares the work with a view that has the same edges, except from the differing files."""
        self._twin, self._differing = twin, differing

    def overridden(self, likely: dict[str, list[str]]) -> "View":
        view = View(self.resolver, self.implied)
        view._likely = likely
        view.borrow(self, set(likely))
        return view

    def forget(self, paths: Iterable[str]) -> None:
        self._wide = None
        for path in paths:
            self._likely.pop(path, None)

    def likely(self, path: str) -> list[str]:
        view = self if self._twin is None or path in self._differing else self._twin
        if (targets := view._likely.get(path)) is None:
            targets = view._likely[path] = view.resolver.likely(path, view.tree.includes(path))
            for implied in view.implied.get(path, ()):
                targets += view.resolver.likely(implied.origin, [implied.include] * implied.likely)
        return targets

    def possible(self, path: str) -> list[str]:
        return list(chain.from_iterable(reading.targets for reading in self._readings(path)))

    def reach(self, roots: Mapping[str, int], targets_of: Callable[[str], list[str]] | None = None) -> Reach:
        if targets_of is None and len(roots) * _MOST > len(self.tree.records):
            return self._wide_reach(roots)
        targets_of = targets_of or self.likely
        queue = list(zip(roots, map(targets_of, roots), strict=True))
        includers: Index = defaultdict(list)
        for path, targets in queue:
            for target in targets:
                sources = includers[target]
                if not sources and target not in roots:
                    queue.append((target, targets_of(target)))
                sources.append(path)
        return Reach(find_readers(includers, roots), dict(queue), includers)

    def _wide_reach(self, roots: Mapping[str, int]) -> Reach:
        if self._wide is None or self._wide.readers.roots != roots:
            if self._twin:
                old = self._twin._wide_reach(roots)
                changed = self._includers_unlike(self._twin, old.includers)
                includers = {**old.includers, **changed}
                readers = update_readers(old.readers, includers, walk(changed, self.likely))
            else:
                readers = find_readers(includers := self._all_likely_includers(), roots)
            self._wide = Reach(readers, _Includes(readers, self.likely), includers)
        return self._wide

    def _includers_unlike(self, twin: "View", includers: Mapping[str, list[str]]) -> Index:
        """The includers here, of the files that have others in the twin."""
        lost, won = defaultdict[str, set[str]](set), defaultdict[str, list[str]](list)
        for path in self._differing:
            old, new = set(twin.likely(path)), set(self.likely(path))
            for target in old - new:
                lost[target].add(path)
            for target in new - old:
                won[target].append(path)
        return {
            target: [*filterfalse(lost[target].__contains__, includers.get(target, ())), *won[target]]
            for target in lost.keys() | won.keys()
        }

    def _all_likely_includers(self) -> Index:
        implied = defaultdict(list)
        for path in self.implied:
            for target in self.likely(path):
                implied[target].append(path)
        written = self.written_includers()
        return written | {target: written.get(target, []) + paths for target, paths in implied.items()}

    def written_includers(self) -> Index:
        """There are ten times fewer names than includes, so the whole graph is quickest resolved by name."""
        if self._written is None or self._written[0] is not self.tree.users:
            includers: Index = defaultdict(list)
            for include, users in self.tree.users.items():
                for target, some in self.resolver.likely_by_target(include, users):
                    includers[target] += some
            self._written = self.tree.users, dict(includers)
        return self._written[1]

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
        for include in self.tree.includes(path):
            yield self.resolver.possible(path, include)
        for implied in self.implied.get(path, ()):
            yield self.resolver.possible(implied.origin, implied.include)
