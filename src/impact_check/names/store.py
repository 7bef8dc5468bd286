"""Remembers outlines by blob id, so that a file is parsed once."""

from collections.abc import Callable
from itertools import islice

from msgspec import Raw, msgpack

from impact_check.cache import Cache
from impact_check.names.outline import Outline
lazy from impact_check.names.reading import read_outline

_ENTRY = "outlines-9"  # Raise the number when the same bytes would give another outline.
_SPARE = 20_000  # outlines that are kept although this run did not use them


class OutlineStore:
    """One cache entry holds them all, and each is decoded only when it is asked for."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._stored = cache.get(_ENTRY, dict[str, Raw]) or {}
        self._used: dict[str, Outline] = {}
        self._decoder = msgpack.Decoder(Outline)

    def __contains__(self, blob: str) -> bool:
        return blob in self._used or blob in self._stored

    def get(self, blob: str, contents: Callable[[], bytes]) -> Outline:
        """Returns the outline of a blob. Only one that is new is read, and loads the parser."""
        if blob not in self._used:
            if blob in self._stored:
                self._used[blob] = self._decoder.decode(self._stored[blob])
            else:
                self._used[blob] = read_outline(contents())
        return self._used[blob]

    def save(self) -> None:
        if self._used.keys() - self._stored.keys():
            spare = ((blob, stored) for blob, stored in self._stored.items() if blob not in self._used)
            self._cache.put(_ENTRY, {**self._used, **dict(islice(spare, _SPARE))})
