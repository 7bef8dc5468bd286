"""Writes edits out: as a patch for `git apply`, or into the working tree."""

import difflib
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from msgspec import Struct

from impact_check.mending.editing import lines_of
from impact_check.model.errors import CheckError


class Edit(Struct, frozen=True):
    before: bytes
    after: bytes


def as_patch(edits: Mapping[str, Edit]) -> bytes:
    """Returns a unified diff with paths from the repository's root."""
    patch = []
    for path, edit in sorted(edits.items()):
        old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
        patch.append(b"diff --git %s %s\n" % (old, new))
        for line in difflib.diff_bytes(difflib.unified_diff, lines_of(edit.before), lines_of(edit.after), old, new):
            patch.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(patch)


def apply(root: str, edits: Mapping[str, Edit]) -> None:
    """Writes every edit or none. Raises CheckError if a file is no longer as it was when it was read."""
    places = {os.path.realpath(os.path.join(root, path)): path for path in edits}
    drafts = {place: f"{place}.{os.getpid()}.draft" for place in places}
    replaced: dict[str, bytes] = {}
    try:
        found = {place: _as_on_disk(place, path, edits[path]) for place, path in places.items()}
        for place, edit in found.items():
            _write_like(drafts[place], place, edit.after)
        with _uninterrupted():
            try:
                for place, edit in found.items():
                    os.replace(drafts[place], place)
                    replaced[place] = edit.before
            except OSError:
                for place, before in replaced.items():
                    _write_like(drafts[place], place, before)
                    os.replace(drafts[place], place)
                raise
    except OSError as error:
        raise CheckError(f"Cannot write {error.filename}: {error.strerror}. No file was changed.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                os.unlink(draft)


def _as_on_disk(place: str, path: str, edit: Edit) -> Edit:
    """Returns the edit with the line endings that git gave the file when it checked it out."""
    with suppress(FileNotFoundError), open(place, "rb") as file:
        contents = file.read()
        if contents == edit.before:
            return edit
        if contents == edit.before.replace(b"\n", b"\r\n"):
            return Edit(contents, edit.after.replace(b"\n", b"\r\n"))
    raise CheckError(f"{path} on disk is not the file that the patch was made for, so no file was changed. Run again.")


def _write_like(draft: str, model: str, contents: bytes) -> None:
    with open(draft, "wb") as file:
        file.write(contents)
    shutil.copymode(model, draft)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignores Ctrl-C for the moment that the renames take."""
    can = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM) if can}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _quoted(name: str) -> bytes:
    """Returns a path as git writes it in a patch."""
    raw = os.fsencode(name)
    if all(32 < byte < 127 and byte not in b'"\\' for byte in raw):
        return raw
    escaped = (b"%c" % byte if 32 <= byte < 127 and byte not in b'"\\' else b"\\%03o" % byte for byte in raw)
    return b'"' + b"".join(escaped) + b'"'
