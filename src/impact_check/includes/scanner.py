"""Lexes each blob once, ever."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import chain

from impact_check.cache import Cache
from impact_check.includes import lexer
from impact_check.includes.parallel import map_files
from impact_check.includes.store import Store
from impact_check.model.change import Blobs, Progress


def _record(contents: bytes) -> str:
    return (b"%d%s" % (len(contents), lexer.includes(contents))).decode(errors="surrogateescape")


class Scanner:
    def __init__(self, blobs: Blobs, cache: Cache, progress: Progress) -> None:
        self.blobs, self.cache, self.progress = blobs, cache, progress
        self._includes, self._macros = Store(cache, "blobs"), Store(cache, "defines")

    def scan(self, paths: list[str], blob_ids: Mapping[str, str]) -> dict[str, str]:
        """Each file's record: its size and then its includes, one a line."""
        return self._known_or_read(self._includes, _record, paths, blob_ids, "Scanning")

    def macro_names(self, blob_ids: Mapping[str, str]) -> dict[str, str]:
        """The macros that each file may define, with spaces between."""
        return self._known_or_read(self._macros, lexer.macro_names, list(blob_ids), blob_ids, "Macros")

    def save(self, *in_use: Collection[str]) -> None:
        for store in (self._includes, self._macros):
            store.save(chain(*in_use))

    def save_macros(self, in_use: Collection[str]) -> None:
        self._macros.save(in_use)

    def _known_or_read(
        self, store: Store, lex: Callable[[bytes], str], paths: list[str], blob_ids: Mapping[str, str], task: str
    ) -> dict[str, str]:
        records, blobs = store.records, list(map(blob_ids.__getitem__, paths))
        with suppress(KeyError):
            return dict(zip(paths, map(records.__getitem__, blobs), strict=True))
        unknown = {blob: path for path, blob in zip(paths, blobs, strict=True) if blob not in records}
        files = dict(zip(unknown.values(), unknown, strict=True))
        scanned = map_files(lex, files, self.blobs, self.progress, task)
        store.add(dict(zip(map(files.__getitem__, scanned), scanned.values(), strict=True)))
        return dict(zip(paths, map(records.__getitem__, blobs), strict=True))
