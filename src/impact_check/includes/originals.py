"""Which file of the repository a made header is priced as.

What the build made is the same on both sides, so an edit to its template or its original would cost nothing.
The build may be of either side, or of what is on disk now.
"""

from collections.abc import Iterator
from itertools import takewhile
from operator import eq

from impact_check.includes.generated import is_template
from impact_check.includes.tree import SourceTree
from impact_check.model.paths import folder_of, name_of


def original_of(tree: SourceTree, made: str) -> str | None:
    """The file that it is a copy of, or its template unless the build added includes."""
    if made not in tree.snapshot.ambient:
        return None
    name, tracked = name_of(made).lower(), tree.snapshot.files
    namesakes = [path for path in tree.by_name.get(name, ()) if path in tracked]
    templates = [path for path in tree.made_from.get(name, ()) if path in tracked and is_template(path)]
    if not namesakes and not templates:
        return None
    record = next(_records(tree, made))
    copied = [path for path in namesakes if record in _records(tree, path)]
    filled = [path for path in templates if _operands(record) <= _operands(*_records(tree, path))]
    return _most_alike(made, filled) or _most_alike(made, copied)


def _records(tree: SourceTree, path: str) -> Iterator[str]:
    for blob in tree.scanner.blobs.versions(path):
        yield tree.scanner.scan([path], {path: blob})[path]


def _operands(*records: str) -> set[str]:
    return {include[1:] for record in records for include in record.split("\n")[1:]}


def _most_alike(made: str, paths: list[str]) -> str | None:
    """The one whose folder has the longest ending in common with the made file's."""
    upward = folder_of(made).split("/")[::-1]
    shared = [sum(takewhile(bool, map(eq, upward, folder_of(path).split("/")[::-1]))) for path in paths]
    return paths[shared.index(max(shared))] if paths and shared.count(max(shared)) == 1 else None
