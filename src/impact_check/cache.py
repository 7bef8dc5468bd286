"""A folder of small files that only ever saves time: whatever goes wrong with it is a miss.

Entries are MessagePack behind a checksum. They appear by rename, so concurrent runs need no lock.
"""

import hashlib
import os
import zlib
from contextlib import suppress

from msgspec import DecodeError, msgpack

VERSION = "0.1.0"  # the package's, which takes too long to look up
FORMAT = b"%s/14" % VERSION.encode()  # Raise it whenever the meaning of any entry changes between releases.
MAX_BYTES = 256_000_000
MAX_ENTRIES = 2_000


def digest(*parts: str) -> str:
    text = "\0".join(parts).encode(errors="surrogateescape")
    return hashlib.sha1(text, usedforsecurity=False).hexdigest()


def _checksum(key: str, payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload, zlib.crc32(FORMAT + key.encode())).to_bytes(4)


class Cache:
    """With no folder, it stores nothing. Keys must be fit for file names."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._trimmed = False

    def get[T](self, key: str, shape: type[T]) -> T | None:
        if self._folder:
            path = os.path.join(self._folder, key)
            with suppress(OSError, DecodeError), open(path, "rb") as file:
                stored = memoryview(file.read())
                if stored[:4] == _checksum(key, stored[4:]):
                    with suppress(OSError):
                        os.utime(path)  # Entries in use are the last to be dropped.
                    return msgpack.decode(stored[4:], type=shape)
        return None

    def put(self, key: str, value: object) -> None:
        if not self._folder:
            return
        draft = f"draft-{os.urandom(8).hex()}"
        # A file name that is not UTF-8 cannot be stored as a string.
        with suppress(OSError, UnicodeEncodeError):
            payload = msgpack.encode(value)
            os.makedirs(self._folder, exist_ok=True)
            self._trim_once()
            with open(os.path.join(self._folder, draft), "wb") as file:
                file.write(_checksum(key, payload))
                file.write(payload)
            os.replace(os.path.join(self._folder, draft), os.path.join(self._folder, key))
        self.drop(draft)

    def drop(self, key: str) -> None:
        if self._folder:
            with suppress(OSError):
                os.unlink(os.path.join(self._folder, key))

    def keys(self, prefix: str = "") -> list[str]:
        if self._folder:
            with suppress(OSError):
                return sorted(name for name in os.listdir(self._folder) if name.startswith(prefix))
        return []

    def _trim_once(self) -> None:
        if self._trimmed:
            return
        self._trimmed = True
        entries = []
        for key in self.keys():
            with suppress(OSError):
                status = os.stat(os.path.join(self._folder or "", key))
                entries.append((status.st_mtime_ns, status.st_size, key))
        total = 0
        for position, (_, size, key) in enumerate(sorted(entries, reverse=True)):
            total += size
            if total > MAX_BYTES or position >= MAX_ENTRIES:
                self.drop(key)
