"""The files for which computed includes are evaluated.

Each include is evaluated for the units that read it, with the definitions in the files that they may read.
In a tree like Linux that would mean searching every header, so each of the two steps has a bound.
"""

from collections.abc import Mapping
from functools import partial

from impact_check.cache import digest
from impact_check.includes.tree import COMPUTED, SourceTree
from impact_check.includes.view import View
from impact_check.includes.views import Views
from impact_check.model.graph import Readers

# With more files than this above an include, it is evaluated for its direct includers instead of its units.
# With more than this in reach, definitions are taken from the likely reading instead of the possible one.
MAX_FILES = 4_000


def computed_includes(tree: SourceTree) -> list[tuple[str, str]]:
    includes = [include for include in tree.spellings.get(COMPUTED, ()) if not include.startswith("__FILE__", 1)]
    return sorted({(path, include) for include in includes for path in tree.users.get(include, ())})


class Scope:
    def __init__(self, views: Views) -> None:
        """The views must not have the values of any macro yet."""
        self._views = views
        self.roots, self._leading = _roots(views)
        self.numbers = {root: number for number, root in enumerate(self.roots)}
        parts = views.split(self.numbers, every_search=True)
        self._wide = {view for view, some in parts if len(view.closure(some, MAX_FILES)) > MAX_FILES}
        searches = [(search, view in self._wide) for search, view in views.by_search.items()]
        forced = [views.implied.get(root) for root in self.roots]
        self.identity = digest(repr([self.roots, sorted(self._leading), searches, forced]))

    def readers(self, roots: Mapping[str, int]) -> Readers:
        readers = Readers(roots)
        for view, some in self._views.split(roots, every_search=True):
            targets_of = partial(self._narrowly, view) if view in self._wide else view.possible
            readers.absorb(view.reach(some, targets_of).readers)
        return readers

    def _narrowly(self, view: View, path: str) -> list[str]:
        """The likely reading, with whatever else it takes to miss no computed include."""
        if path in view.implied:
            return view.possible(path)
        if path in self._leading:
            return [*view.likely(path), *self._leading.intersection(view.possible(path))]
        return view.likely(path)


def _roots(views: Views) -> tuple[list[str], set[str]]:
    """The files to evaluate for, and those on the way from them to a computed include."""
    edges, units = views.incoming(), set(views.units)
    limit = None if views.build else MAX_FILES
    holders = {path for path, _ in computed_includes(views.tree)}
    roots, leading = set[str](), set(holders)
    for some in [holders] if limit is None or len(edges.above(holders, limit)) <= limit else [{h} for h in holders]:
        above = edges.above(some, limit)
        if limit is None or len(above) <= limit:
            roots |= units & above
            leading |= above
        else:
            roots.update(units & some, *map(edges.files_including, some))
            leading |= roots
    return sorted(roots), leading
