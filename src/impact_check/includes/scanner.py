"""Lexes each blob once, ever. A record is the blob's size and then its includes, one a line."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice

from impact_check.cache import Cache
from impact_check.includes import lexer
from impact_check.includes.parallel import map_files
from impact_check.model.change import Blobs, Progress

_SEGMENT = "blobs-"
_MAX_SEGMENTS = 16
_SPARE_RECORDS = 30_000  # kept beyond those in use, for other branches


def _record(contents: bytes) -> str:
    return (b"%d%s" % (len(contents), lexer.includes(contents))).decode(errors="surrogateescape")


class Scanner:
    """Each run adds one small segment to the cache, so runs neither rewrite it nor undo each other."""

    def __init__(self, blobs: Blobs, cache: Cache, progress: Progress) -> None:
        self.blobs, self.cache, self.progress = blobs, cache, progress
        self._segments = cache.keys(_SEGMENT)
        self._unsaved: dict[str, str] = {}

    @cached_property
    def _records(self) -> dict[str, str]:
        records: dict[str, str] = {}
        for key in self._segments:
            if segment := self.cache.get(key, tuple[list[str], bytes]):
                records.update(zip(segment[0], segment[1].decode(errors="surrogateescape").split("\0"), strict=True))
            else:
                self.cache.drop(key)
        return records

    def scan(self, paths: list[str], blob_ids: Mapping[str, str]) -> dict[str, str]:
        """Each file's record."""
        records, blobs = self._records, list(map(blob_ids.__getitem__, paths))
        with suppress(KeyError):
            return dict(zip(paths, map(records.__getitem__, blobs), strict=True))
        unknown = {blob: path for path, blob in zip(paths, blobs, strict=True) if blob not in records}
        files = dict(zip(unknown.values(), unknown, strict=True))
        scanned = map_files(_record, files, self.blobs, self.progress, "Scanning")
        new = dict(zip(map(files.__getitem__, scanned), scanned.values(), strict=True))
        records.update(new)
        self._unsaved.update(new)
        return dict(zip(paths, map(records.__getitem__, blobs), strict=True))

    def save(self, in_use: Iterable[str]) -> None:
        if not self._unsaved:
            return
        records, replaced = self._unsaved, []
        if len(self._segments) >= _MAX_SEGMENTS:
            records = dict(islice(reversed(self._records.items()), _SPARE_RECORDS))
            records.update((blob, self._records[blob]) for blob in in_use if blob in self._records)
            replaced = self._segments
        text = "\0".join(records.values()).encode(errors="surrogateescape")
        self.cache.put(_SEGMENT + os.urandom(8).hex(), (list(records), text))
        for key in replaced:
            self.cache.drop(key)
        self._unsaved = {}
