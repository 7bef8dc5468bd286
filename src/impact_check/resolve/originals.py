"""Which files of the repository a header in the build's output was made from.

The build's output is the same at the base and the head, so an edit to a header's template or original would cost
nothing if the header were priced itself. The build may be of either side, or of what is on disk now.
"""

from collections.abc import Iterator

from impact_check.model.paths import folder_of, name_of, shared_start
from impact_check.resolve.generated import is_template
from impact_check.resolve.listing import Listing
from impact_check.scan import facts, scanner
from impact_check.scan.scanner import Scanner

_TELLING_LINES = 8  # A copy with this many has kept a quarter of them, however stale it is.


def original_of(listing: Listing, scanning: Scanner, output: str) -> str | None:
    """The file that the output is a copy of, or its template unless the build added includes."""
    name = name_of(output).lower()
    namesakes = [path for path in listing.by_name.get(name, ()) if path in listing.tracked]
    templates = [path for path in listing.made_from.get(name, ()) if path in listing.tracked and is_template(path)]
    if not namesakes and not templates:
        return None
    record = next(_records(scanning, output))
    copied = [path for path in namesakes if record in _records(scanning, path)]
    filled = [path for path in templates if _operands(record) <= _operands(*_records(scanning, path))]
    return _most_alike(output, filled) or _most_alike(output, copied)


def possible_originals(listing: Listing, scanning: Scanner, output: str, spelling: str) -> list[str]:
    """The files that the output may be a copy of, however stale."""
    name = name_of(output).lower()
    namesakes = [path for path in listing.by_name.get(name, ()) if path in listing.tracked]
    if not namesakes or name in map(facts.name_in, facts.lines_in(next(_records(scanning, output)))):
        return []  # It only passes its readers on to a namesake.
    alike = [path for path in listing.ending_in(spelling) if path in listing.tracked] if "/" in spelling else []
    if not alike and name not in listing.made_from:
        alike = [best] if (best := _most_alike(output, namesakes)) else namesakes
    lines = next(_lines(scanning, output)) if alike else set()
    if len(lines) < _TELLING_LINES:
        return alike
    return [path for path in alike if any(4 * len(lines & other) >= len(lines) for other in _lines(scanning, path))]


def _lines(scanning: Scanner, path: str) -> Iterator[set[bytes]]:
    """The file's lines in each version that the build may have seen."""
    for blob in scanning.blobs.versions(path):
        yield from (set(contents.splitlines()) for _, contents in scanning.blobs.read({path: blob}))


def _records(scanning: Scanner, path: str) -> Iterator[str]:
    """The file's record in each version that the build may have seen."""
    for blob in scanning.blobs.versions(path):
        yield scanning.scan(scanner.includes, {path: blob})[path]


def _operands(*records: str) -> set[str]:
    return {facts.include_at(line).operand for record in records for line in facts.lines_in(record)}


def _most_alike(output: str, paths: list[str]) -> str | None:
    """The one path whose folder has the longest ending in common with the output's."""
    upward = folder_of(output).split("/")[::-1]
    shared = [shared_start(upward, folder_of(path).split("/")[::-1]) for path in paths]
    return paths[shared.index(max(shared))] if paths and shared.count(max(shared)) == 1 else None
