"""Keeps some text for each blob between runs."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

from impact_check.cache import Cache

_MAX_SEGMENTS = 16
_SPARE_RECORDS = 30_000  # kept beyond those in use, for other branches


class Store:
    """Each run adds one small segment to the cache, so runs neither rewrite it nor undo each other."""

    def __init__(self, cache: Cache, kind: str) -> None:
        self._cache, self._prefix = cache, f"{kind}-"
        self._segments: list[str] = []
        self._unsaved: dict[str, str] = {}

    @cached_property
    def records(self) -> dict[str, str]:
        """By blob id."""
        records: dict[str, str] = {}
        for key in self._cache.keys(self._prefix):
            if segment := self._cache.get(key, tuple[list[str], bytes]):
                records.update(zip(segment[0], segment[1].decode(errors="surrogateescape").split("\0"), strict=True))
                self._segments.append(key)
            else:
                self._cache.drop(key)
        return records

    def add(self, records: dict[str, str]) -> None:
        self.records.update(records)
        self._unsaved.update(records)

    def forget(self, blobs: Iterable[str]) -> None:
        """Drops those of the blobs' records that have not been saved."""
        for blob in blobs:
            if self._unsaved.pop(blob, None) is not None:
                del self.records[blob]

    def save(self, in_use: Callable[[], Iterable[str]]) -> None:
        if not self._unsaved:
            return
        records, replaced = self._unsaved, []
        if len(self._segments) >= _MAX_SEGMENTS:
            records = dict(islice(reversed(self.records.items()), _SPARE_RECORDS))
            records.update((blob, self.records[blob]) for blob in in_use() if blob in self.records)
            replaced = self._segments
        text = "\0".join(records.values()).encode(errors="surrogateescape")
        self._cache.put(self._prefix + os.urandom(8).hex(), (list(records), text))
        for key in replaced:
            self._cache.drop(key)
        self._unsaved = {}
        self._segments = [key for key in self._segments if key not in replaced]
