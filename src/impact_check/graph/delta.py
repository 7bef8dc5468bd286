"""Where the graphs at the base and the head of a change differ. It looks only at what the change touches."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import structs

from impact_check.graph import causes
from impact_check.graph.extras import Extra
from impact_check.graph.graph import IncludeGraph
from impact_check.model.change import Change
from impact_check.model.graph import Hop
from impact_check.resolve.resolution import MISSING
from impact_check.scan.facts import Directive, include_at, is_conditional, lines_of


class Delta:
    def __init__(self, base: IncludeGraph, head: IncludeGraph, changes: Sequence[Change]) -> None:
        self.base, self.head, self.changes, self._both = base, head, changes, (base, head)
        self.old_names = {change.path: change.old_path or change.path for change in changes}

    @cached_property
    def rewired(self) -> set[str]:
        """At least the files whose edges differ, among those that a unit may read."""
        base, head = self._both
        if base is head:
            return set()
        edited = {path for path in self._touched if base.files.lines(path) != head.files.lines(path)}
        naming = (paths for side in self._both for _, paths in side.index.naming(self.moved_names))
        extras = (
            {*base.extras, *head.extras}
            if self.moved or base.parts.macros.extras is not head.parts.macros.extras
            else ()
        )
        old, new = base.parts.macros.never, head.parts.macros.never
        return edited.union(
            self.moved,
            *(naming if self.moved else ()),
            *(paths for _, paths in (head.index.naming(self._moved_modules) if self._moved_modules else ())),
            (path for path in extras if self._differ(base.extras.get(path, ()), head.extras.get(path, ()))),
            (line[0] for line in (old.keys() | new.keys() if old is not new else ()) if old.get(line) != new.get(line)),
        )

    @cached_property
    def rewired_anywhere(self) -> set[str]:
        """The same, among all files."""
        names = self._moved_modules | (self.moved_names if self.moved else set())
        naming = self.head.files.index.naming(names) if names else ()
        return self.rewired.union(*(paths for _, paths in naming))

    @cached_property
    def only_adds_edges(self) -> bool:
        """True only if the head has every edge of the base."""
        base, head = self._both
        keeps_macros = base.parts.macros.is_within(head.parts.macros)
        kept = (set(base.files.lines(path)) <= set(head.files.lines(path)) for path in self._touched)
        return base is head or (not self.moved and keeps_macros and all(kept))

    def dangling(self) -> list[Hop]:
        """The head's includes of files that the change deleted or renamed."""
        found = []
        for line, paths in self.head.index.naming(self.moved_names) if self.moved else ():
            for path in filter(self.head.files.is_tracked, paths):
                include = include_at(line)
                now = self.head.parts.resolver.resolve(path, include)
                if any(choice.doubt == MISSING for choice in now.choices):
                    before = self.base.parts.resolver.resolve(self.old_names.get(path, path), include)
                    gone = [one.likely for one in before.choices if one.likely in self.moved]
                    places = [one.line for one in self.head.lines.includes(path) if one.fact is include] if gone else []
                    found += [
                        Hop(path, gone[0] or "", place, include.text, bool(include.condition)) for place in places
                    ]
        return sorted(set(found), key=lambda hop: (hop.path, hop.line))

    @cached_property
    def _touched(self) -> set[str]:
        """The changed paths, and the links to them."""
        paths = {path for change in self.changes for path in change.paths}
        return paths.union(*(side.files.links().get(path, ()) for side in self._both for path in paths))

    @cached_property
    def moved(self) -> set[str]:
        """The paths that came or went, and the links that lead elsewhere."""
        old, new = self.base.files.listing, self.head.files.listing
        relinked = {link for link, _ in old.link_texts.items() ^ new.link_texts.items()}
        relinked.update(link for link, _ in old.links.holders.items() ^ new.links.holders.items())
        return relinked.union(path for path in self._touched if (path in old.paths) != (path in new.paths))

    @cached_property
    def moved_names(self) -> set[str]:
        """The names of the includes that may lead elsewhere because of what moved."""
        names = set().union(*(side.files.listing.names(self.moved) for side in self._both))
        if any(side.incoming.is_reached_by_any_name(self.moved) for side in self._both):
            names.update(*(side.index.lines_naming for side in self._both))
        return names

    @cached_property
    def _moved_modules(self) -> set[str]:
        """The C++20 modules that other files provide than before."""
        old, new = (
            {(path, line) for path in self._touched for line in lines_of(Directive.MODULE, side.files.lines(path))}
            for side in self._both
        )
        return {include_at(line).name for _, line in old ^ new}

    @cached_property
    def edited_macros(self) -> frozenset[str]:
        """The macros that some condition tests, and whose definitions the change edits."""
        code = {path: old for path, old in self.old_names.items() if path in self.head.index.records}
        is_tested = any(map(is_conditional, self.head.index.files_with))
        return causes.edited_macros(self.base.files, self.head, code) if is_tested else frozenset()

    def _differ(self, old: Sequence[Extra], new: Sequence[Extra]) -> bool:
        is_moved = bool(self.moved) and any(extra.include.name in self.moved_names for extra in new)
        return is_moved or list(map(structs.astuple, old)) != list(map(structs.astuple, new))
