"""Starts git through GitPython, so that commands run side by side, and while Python still imports."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec
from typing import IO, TYPE_CHECKING

from impact_check.model.errors import CheckError

if TYPE_CHECKING:
    from git import Git

_PROGRAM = os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git")


class GitError(CheckError):
    pass


def _import_runner() -> type[Git]:
    """Returns GitPython's command runner, without the object model that its package would load first.

    That would be a fifth of a small check. Nothing stays in `sys.modules`, so a later `import git` is whole.
    """
    unloaded = [spec for name in ("git", "gitdb") if name not in sys.modules and (spec := find_spec(name))]
    hollow = {spec.name: module_from_spec(spec) for spec in unloaded}  # packages whose __init__.py has not run
    sys.modules.update(hollow)
    try:
        from git.cmd import Git

        return Git
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] in hollow]:
            del sys.modules[name]


_Git = _import_runner()


class Process:
    """A running git command. Call it for its output."""

    def __init__(self, folder: str, arguments: tuple[str, ...], environment: Mapping[str, str], feed: bytes | None):
        self.started = time.time()
        self._name, self._feed = arguments[0], feed
        self._streams: tuple[bytes, bytes] | None = None
        source = subprocess.DEVNULL if feed is None else subprocess.PIPE
        try:
            # GitPython ends the process if this object is dropped first.
            self._handle = _Git(folder).execute(
                [_PROGRAM, *arguments], as_process=True, istream=source, env=dict(environment)
            )
        except Exception as error:
            if isinstance(error.__cause__, FileNotFoundError):
                raise CheckError("git was not found. Install it, or put it on the PATH.") from error
            raise

    @property
    def pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        """Its input and output, for a command that answers one line at a time. It must have been given a feed."""
        process = self._handle.proc
        assert process and process.stdin and process.stdout
        return process.stdin, process.stdout

    def __call__(self) -> bytes:
        process = self._handle.proc
        assert process
        output, errors = self._streams = self._streams or process.communicate(self._feed)
        if process.returncode:
            raise GitError(f"git {self._name} failed: {errors.decode(errors='surrogateescape').strip()}")
        return output


_early: dict[object, Process] = {}
_is_early = False


def start(folder: str, arguments: tuple[str, ...], environment: Mapping[str, str], feed: bytes | None) -> Process:
    """Returns a running command: the one that was started early, if there is one, or else a new one."""
    key = folder, arguments, tuple(environment.items()), feed
    process = _early.pop(key, None) or Process(folder, arguments, environment, feed)
    if _is_early:
        _early[key] = process
    return process


@contextmanager
def starting_early() -> Iterator[None]:
    """Keeps each command that is started inside, for the next caller that starts the same one."""
    global _is_early
    _is_early = True
    try:
        yield
    finally:
        _is_early = False


def forget_early() -> None:
    """Ends the early commands that nobody asked for, whose answers would go stale."""
    _early.clear()
