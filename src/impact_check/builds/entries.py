"""Loads the entries of compile_commands.json."""

import json
import os

import msgspec
from msgspec import Struct

from impact_check.builds.relocation import is_absolute
from impact_check.model.errors import CheckError

MAX_BYTES = 1_000_000_000


class Entry(Struct, omit_defaults=True, gc=False):
    directory: str
    file: str
    command: str | None = None
    arguments: list[str] | None = None
    output: str | None = None


def read_entries(location: str) -> list[Entry]:
    """Returns the entries as they are written, but with absolute directories. There is at least one."""
    try:
        if os.path.getsize(location) > MAX_BYTES:
            raise CheckError(f"{location} is over the limit of {MAX_BYTES // 10**6} MB for a compile database.")
        with open(location, "rb") as file:
            entries = _decoded(file.read())
    except OSError as error:
        raise CheckError(f"Cannot read {location}: {error.strerror}.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise CheckError(f"{location} is not a compile database: {error}. Generate it again.") from error
    if not entries:
        raise CheckError(f"{location} lists no units. Generate it again from a clean build.")
    for number, entry in enumerate(entries, 1):
        if "\0" in entry.directory + entry.file:
            raise CheckError(f"{location}: entry {number} has a NUL in its path. Generate it again.")
        if not is_absolute(entry.directory.replace("\\", "/")):
            entry.directory = os.path.normpath(os.path.join(os.path.dirname(location), entry.directory))
    return entries


def _decoded(contents: bytes) -> list[Entry]:
    try:
        return msgspec.json.decode(contents, type=list[Entry])
    except msgspec.DecodeError, UnicodeDecodeError:  # Windows tools write byte order marks, UTF-16 and code pages.
        return msgspec.convert(json.loads(contents.decode(json.detect_encoding(contents), "replace")), list[Entry])
