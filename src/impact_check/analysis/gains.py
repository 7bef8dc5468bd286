"""What some roots read at the head that they did not at the base, and which added includes bring it."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from pyroaring import BitMap

from impact_check.model.graph import Graph, Hop, Reach
from impact_check.model.walk import walk


class Gains:
    def __init__(
        self,
        base: Graph,
        head: Graph,
        old_roots: Mapping[str, int],
        roots: Mapping[str, int],
        renamed: dict[str, str],
    ) -> None:
        """A root that is on both sides has the same number on both."""
        self._base, self._head, self._renamed = base, head, renamed
        self.old_name = {new: old for old, new in renamed.items()}
        self.after: Reach = head.reach(roots)
        same = old_roots == roots and head.covers(base) and base.covers(head)
        self.before: Reach = self.after if same else base.reach(old_roots)

    def readers_before(self, path: str) -> BitMap:
        """Of a file as the head names it."""
        return self.before.readers[self.old_name.get(path, path)]

    @cached_property
    def gained(self) -> dict[str, BitMap]:
        """Each included file that has new readers, and those readers."""
        if self.before is self.after:
            return {}
        pairs = ((path, readers - self.readers_before(path)) for path, readers in self.after.readers.items())
        return {path: readers for path, readers in pairs if readers}

    def added_edges(self) -> Iterator[tuple[str, str]]:
        if self.before is self.after:
            return
        for path in sorted(filter(self.after.includes.__contains__, self._head.rewired(self._base))):
            old = self.before.includes.get(self.old_name.get(path, path), ())
            had = {self._renamed.get(target, target) for target in old}
            yield from ((path, target) for target in dict.fromkeys(self.after.includes[path]) if target not in had)

    def brought(self, path: str, target: str, among: BitMap) -> dict[str, BitMap]:
        """The files that an added include brings, each with the roots that it is new to."""
        if target not in self.gained or not (roots := self.gained[target] & self.after.readers[path] & among):
            return {}

        def onward(file: str) -> Iterator[str]:
            return (t for t in self.after.includes[file] if t in self.gained and self.gained[t].intersect(roots))

        return {file: self.gained[file] & roots for file in walk([target], onward)}

    def hop(self, path: str, target: str) -> Hop:
        return next((hop for hop in self._head.hops(path, likely=True) if hop.target == target), Hop(path, target))
