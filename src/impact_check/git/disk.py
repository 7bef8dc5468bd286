"""Reads blobs from the working tree, which costs a third of inflating them from a pack.

Scanning processes load this module, so it must not import GitPython.
"""

import hashlib
import os
import stat
import time

from impact_check.model.errors import CheckError

MAX_FILE_BYTES = 512_000_000
_STAMP = "~"  # starts the id of contents that git does not hold
_CLOCK_TICK = 2  # seconds, on the coarsest file systems
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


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


def read_file(root: str, path: str) -> bytes | None:
    try:
        descriptor = os.open(os.path.join(root, path), _OPEN_FLAGS)
    except OSError:
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return None
        refuse_if_huge(path, status.st_size)
        return os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)


def read_blob(root: str, hash_name: str, path: str, wanted: str) -> bytes | None:
    """The blob, if the file holds it.

    The hash is the proof. Git's word that a file is clean is not enough for a cache: it says so under
    assume-unchanged and filters too, and the file may have changed since.
    """
    contents = read_file(root, path)
    if wanted.startswith(_STAMP):
        return contents or b""
    if contents is None or blob_id(contents, hash_name) == wanted:
        return contents
    contents = contents.replace(b"\r\n", b"\n")
    return contents if blob_id(contents, hash_name) == wanted else None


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
