"""The includes of many files, indexed by the name that they ask for, so that a walk can go upward."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import filterfalse

from msgspec import Struct

from impact_check.resolve.listing import Index, patched
from impact_check.scan import facts


class IncludeIndex(Struct, frozen=True):
    records: dict[str, str] = {}  # of the files that it covers
    files_with: Index = {}  # line of a record: the files that have it
    lines_naming: Index = {}  # name: the lines that ask for it. Those of computed includes are under "".

    def extended(
        self,
        paths: Iterable[str],
        records_of: Callable[[list[str]], dict[str, str]],
        namesakes: Callable[[Iterable[str]], list[str]] = lambda names: [],
        without: Collection[str] = (),
    ) -> IncludeIndex:
        """The index less some files, and with others: these, whatever bears a name that they include, and so on."""
        records, files_with, lines_naming = self.records.copy(), self.files_with, self.lines_naming
        dropped = {path: records.pop(path) for path in records.keys() & without}
        while (paths := list(filterfalse(records.__contains__, paths))) or dropped:
            added = records_of(paths)
            records.update(added)
            # Most edits leave a file's includes alone, and then the indexes stay the very same.
            for path in added.keys() & dropped.keys():
                if facts.lines_in(added[path]) == facts.lines_in(dropped[path]):
                    del added[path], dropped[path]
            by_line, by_name = files_by_line(added), defaultdict(list)
            for line in filterfalse(files_with.__contains__, by_line):
                by_name[facts.name_in(line)].append(line)
            files_with = patched(files_with, files_by_line(dropped), by_line)
            lines_naming = patched(lines_naming, by_name, by_name)
            paths, dropped = namesakes(by_name), {}
        return IncludeIndex(records, files_with, lines_naming)

    def naming(self, names: Iterable[str]) -> Iterable[tuple[str, list[str]]]:
        """Each line that asks for one of the names, and the files that have it."""
        lines = (line for name in names for line in self.lines_naming.get(name, ()))
        return [(line, self.files_with[line]) for line in lines if line in self.files_with]


def files_by_line(records: Mapping[str, str]) -> Index:
    index = defaultdict(list)
    for path, lines in zip(records, map(facts.lines_in, records.values()), strict=True):
        for line in lines:
            index[line].append(path)
    return index
