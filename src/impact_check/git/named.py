"""Files that the user names, as with --files."""

import os
from collections.abc import Iterable
lazy from difflib import get_close_matches

from impact_check.git.compare import with_blind_spots
from impact_check.model.change import Change, Comparison
from impact_check.model.errors import CheckError
from impact_check.model.paths import from_root, name_of


def suppose_edited(comparison: Comparison, directory: str, names: Iterable[str]) -> Comparison:
    """The head on both sides, with the named files, or all those in a named folder, as its changes."""
    head, root = comparison.head, comparison.blobs.root
    paths = set()
    for name in names:
        path = from_root(root, location := os.path.join(directory, name))
        if path not in head.files and not os.path.lexists(location):
            path = from_root(root, os.path.join(root, name))  # as git and our own reports print it
        if path in head.files or os.path.isfile(os.path.join(root, path)):
            paths.add(path)
        elif inside := [file for file in head.files if file.startswith(f"{path}/".lstrip("/"))]:
            paths.update(inside)
        else:
            raise CheckError(f"There is no file {name} in this repository.{did_you_mean(name, head.files)}")
    changes = [Change(path, "modified") for path in sorted(paths)]
    return with_blind_spots(Comparison(head, head, changes, [], comparison.blobs, comparison.unreadable))


def did_you_mean(name: str, paths: Iterable[str]) -> str:
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(name_of(path).lower(), []).append(path)
    wanted = name_of(name).lower()
    close = [wanted] if wanted in by_name else get_close_matches(wanted, by_name, cutoff=0.8)
    found = [path for match in close for path in by_name[match]][:5]
    return f" Did you mean {' or '.join(found)}?" if found else " Check the path."
