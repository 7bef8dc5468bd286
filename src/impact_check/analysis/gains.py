"""What some roots read at the head that they did not at the base, and which added includes bring it."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from pyroaring import BitMap

from impact_check.model.graph import Graph, Hop, Reach
from impact_check.model.walk import walk

CHAINS = 100  # Only the first lines of a list get an example chain, since each costs a search.


class Gains:
    def __init__(
        self, base: Graph, head: Graph, old_roots: Mapping[str, int], roots: Mapping[str, int], renamed: dict[str, str]
    ) -> None:
        """A root that is on both sides has the same number on both."""
        self._base, self._head, self._renamed = base, head, renamed
        self._old_names = {new: old for old, new in renamed.items()}
        self._linked = {name: names for names in head.linked() for name in names}
        self._hops: dict[str, dict[str, Hop]] = {}
        self.after: Reach = head.reach(roots)
        same = old_roots == roots and head.covers(base) and base.covers(head)
        self.before: Reach = self.after if same else base.reach(old_roots)

    def old_name(self, path: str) -> str:
        return self._old_names.get(path, path)

    def names(self, path: str) -> Sequence[str]:
        """The file that holds the text, and then the links to it."""
        return self._linked.get(path, (path,))

    def readers_before(self, path: str) -> BitMap:
        """Of a file as the head names it."""
        return self.before.readers[self.old_name(path)]

    @cached_property
    def unlike(self) -> set[str]:
        """At least the included files that have other readers now. The sides share the bitmaps of most others."""
        before, after = self.before.readers, self.after.readers
        return {path for path, some in after.items() if before.get(path) is not some} | (before.keys() - after.keys())

    @cached_property
    def gained(self) -> dict[str, BitMap]:
        """Each included file that has new readers, and those readers."""
        if self.before is self.after:
            return {}
        paths = filter(self.after.readers.__contains__, sorted(self.unlike.union(self._old_names)))
        pairs = ((path, self.after.readers[path] - self.readers_before(path)) for path in paths)
        return {path: readers for path, readers in pairs if readers}

    @cached_property
    def new_text(self) -> dict[str, BitMap]:
        """The same, without the readers that had the file under another name."""
        return self.gained | {
            path: self.gained[path].difference(*map(self.readers_before, self._linked[path]))
            for path in self.gained.keys() & self._linked.keys()
        }

    def added_edges(self) -> Iterator[tuple[str, str]]:
        if self.before is self.after:
            return
        for path in sorted(filter(self.after.includes.__contains__, self._head.rewired(self._base))):
            old = self.before.includes.get(self.old_name(path)) or self._base.targets(self.old_name(path))
            had = {self._renamed.get(target, target) for target in old}
            yield from ((path, target) for target in dict.fromkeys(self.after.includes[path]) if target not in had)

    def gaining_edges(self, among: BitMap) -> Iterator[tuple[str, str, BitMap]]:
        """Each added include whose target is new to some of the roots that read it, and those roots."""
        for path, target in self.added_edges():
            if target in self.gained and (roots := self.gained[target] & self.after.readers[path] & among):
                yield path, target, roots

    def below(self, target: str, within: Container[str]) -> list[str]:
        """The file, and what it brings with it."""
        return list(walk([target], lambda file: filter(within.__contains__, self.after.includes[file])))

    def hop(self, path: str, target: str) -> Hop:
        if path not in self._hops:
            self._hops[path] = {hop.target: hop for hop in reversed(self._head.hops(path, likely=True))}
        if hop := self._hops[path].get(target):
            return hop
        return next(iter(self._head.chain(path, target, likely=True)), Hop(path, target))
