"""Gives the facts of blobs, and works out each only once, ever."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from impact_check.cache import Cache
from impact_check.model.change import Blobs, Progress
from impact_check.scan import facts, lexer
from impact_check.scan.pool import map_files
from impact_check.scan.store import Store
lazy from impact_check.scan.weight import weigh

type Fact = Callable[[str, bytes], str]  # from a file's path and contents


def includes(path: str, contents: bytes) -> str:
    return facts.record_of(contents)


def line_numbers(path: str, contents: bytes) -> str:
    return facts.numbered_record_of(contents)


def macro_names(path: str, contents: bytes) -> str:
    return facts.macro_names_of(contents)


def definitions(path: str, contents: bytes) -> str:
    return facts.definitions_record_of(contents)


def weight(path: str, contents: bytes) -> str:
    return str(weigh(lexer.as_utf8(contents)))


_TASKS: dict[Fact, str] = {
    includes: "Scanning",
    line_numbers: "Lines",
    macro_names: "Macros",
    definitions: "Definitions",
    weight: "Weighing",
}


class Scanner:
    """Each kind of fact has a store of its own, so that a command loads only those that it needs."""

    def __init__(self, blobs: Blobs, cache: Cache, progress: Progress) -> None:
        self.blobs, self.cache, self.progress = blobs, cache, progress
        self._stores = {fact: Store(cache, fact.__name__) for fact in _TASKS}

    def scan(self, fact: Fact, files: Mapping[str, str]) -> dict[str, str]:
        """One kind of fact for each file, given the files' blob ids."""
        if not files:
            return {}
        store = self._stores[fact]
        with suppress(KeyError):
            return dict(zip(files, map(store.records.__getitem__, files.values()), strict=True))
        unknown = {blob: path for path, blob in files.items() if blob not in store.records}
        unread = dict(zip(unknown.values(), unknown, strict=True))
        found = map_files(fact, unread, self.blobs, self.progress, _TASKS[fact], 3 if fact is weight else 1)
        store.add(dict(zip(map(unread.__getitem__, found), found.values(), strict=True)))
        return dict(zip(files, map(store.records.__getitem__, files.values()), strict=True))

    def forget(self, blobs: Collection[str]) -> None:
        """Drops the unsaved facts of blobs that are no longer in use, so that a long replay's memory stays flat."""
        for store in self._stores.values():
            store.forget(blobs)

    def save(self, in_use: Callable[[], Iterable[str]]) -> None:
        """Writes what is new to the cache. If that is tidied, the facts of the blobs in use are kept."""
        for store in self._stores.values():
            store.save(in_use)
