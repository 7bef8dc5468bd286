"""Reads blobs from the working tree, which costs a third of inflating them from a pack.

Scanning processes load this module, so it must not import GitPython.
"""

import hashlib
import os
import stat
import time
from typing import NamedTuple

from impact_check.model.errors import CheckError

MAX_FILE_BYTES = 512_000_000
_STAMP = "~"  # starts the id of contents that git does not hold
_CLOCK_TICK = 2  # seconds, on the coarsest file systems
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


class Clean(NamedTuple):
    """Git compared the working tree with both sides at this time, and all other files matched."""

    since: float
    doubted: frozenset[str]


def blob_id(contents: bytes, hash_name: str) -> str:
    hasher = hashlib.new(hash_name, b"blob %d\0" % len(contents), usedforsecurity=False)
    hasher.update(contents)
    return hasher.hexdigest()


def refuse_if_huge(path: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise CheckError(
            f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB for a source file. "
            "Split it, or list it under sources.exclude if nothing includes it."
        )


def _read(root: str, path: str) -> tuple[bytes, os.stat_result] | None:
    try:
        descriptor = os.open(f"{root}/{path}", _OPEN_FLAGS)
    except OSError:
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return None
        refuse_if_huge(path, status.st_size)
        return os.read(descriptor, status.st_size), status
    finally:
        os.close(descriptor)


def read_file(root: str, path: str) -> bytes | None:
    return found[0] if (found := _read(root, path)) else None


def read_blob(root: str, hash_name: str, clean: Clean | None, path: str, wanted: str) -> bytes | None:
    """The blob, if the file holds it. Where git's word for that is not enough, the hash is the proof."""
    if not (found := _read(root, path)):
        return b"" if wanted.startswith(_STAMP) else None
    contents, status = found
    vouched = clean and status.st_ctime < clean.since - _CLOCK_TICK and path not in clean.doubted
    if (vouched and b"\r" not in contents) or wanted.startswith(_STAMP) or blob_id(contents, hash_name) == wanted:
        return contents
    contents = contents.replace(b"\r\n", b"\n")
    return contents if blob_id(contents, hash_name) == wanted else None


def is_stamp(blob: str) -> bool:
    return blob.startswith(_STAMP)


def stamp(root: str, path: str) -> str:
    """An id that changes whenever the file does, without reading it."""
    try:
        status = os.stat(location := os.path.join(root, path))
    except OSError:
        return _STAMP
    # A file that was just written could change again and keep its times.
    settled = abs(time.time() - status.st_mtime) > _CLOCK_TICK
    facts = (location, status.st_size, status.st_mtime_ns, status.st_ctime_ns, settled or os.urandom(8))
    return _STAMP + blob_id(ascii(facts).encode(), "sha1")
