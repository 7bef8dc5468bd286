"""What the step from one tree to the next can have changed in the graph."""

from collections.abc import Collection

from msgspec import Struct

from impact_check.includes.standard import STANDARD_HEADERS
from impact_check.includes.tree import SourceTree
from impact_check.model.paths import name_of


class Edit(Struct, frozen=True):
    paths: set[str]  # the touched files, and the links to them
    names: set[str]  # of the files that came or went
    rewired: set[str]  # the files whose written includes may lead elsewhere


def compare_trees(old: SourceTree, new: SourceTree, touched: Collection[str], *, built: bool) -> Edit:
    """As far as the trees are scanned so far."""
    paths = {
        *touched,
        *(alias for path in touched for side in (old, new) for alias in side.links.aliases.get(path, ())),
    }
    moved = {path for path in paths if (path in old.files) != (path in new.files)}
    names = old.names(moved) | new.names(moved)
    rewired = {path for path in paths if old.includes(path) != new.includes(path)}
    # Along a build's search path, any system header may read a file that bears a standard name.
    if built and not names.isdisjoint(map(name_of, STANDARD_HEADERS)):
        rewired.update(new.records)
    rewired.update(*(new.users.get(include, ()) for name in names for include in new.spellings.get(name, ())))
    return Edit(paths, names, rewired)
