"""Puts the other cores to work, where there is enough work to be worth starting them."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import batched, filterfalse
lazy from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
lazy from multiprocessing import current_process, get_context, parent_process
lazy from multiprocessing.context import BaseContext

from impact_check.model.change import Blobs, Progress

FILES_WORTH_A_POOL = 1_500
_CHUNK = 250


def map_files[T](
    function: Callable[[str, bytes], T],
    files: Mapping[str, str],
    blobs: Blobs,
    progress: Progress,
    task: str,
    effort: int = 1,
) -> dict[str, T]:
    """The function's answer for each file's path and contents, given the files' blob ids.

    `effort` is the function's time for a file, as a multiple of the time to scan its includes.
    """
    answers: dict[str, T] = {}
    if len(files) * effort >= FILES_WORTH_A_POOL and _cores() > 1:
        for chunk in _in_pool(partial(_map_chunk, function, blobs.from_disk()), list(files.items())):
            answers.update(chunk)
            progress(task, len(answers), len(files))
    rest = {path: files[path] for path in filterfalse(answers.__contains__, files)}
    for path, contents in blobs.read(rest):
        answers[path] = function(path, contents)
        progress(task, len(answers), len(files))
    return answers


def _cores() -> int:
    if current_process().daemon:  # It may have no children.
        return 1
    return min(os.process_cpu_count() or 1, 32)


def _context() -> BaseContext:
    """Returns the way to start workers. A fork needs no server and imports nothing again, but it is not always safe."""
    return get_context("fork" if sys.platform == "linux" and threading.active_count() == 1 else None)


def _in_pool[T](
    work: Callable[[Iterable[tuple[str, str]]], dict[str, T]], files: list[tuple[str, str]]
) -> Iterator[dict[str, T]]:
    size = min(_CHUNK, len(files) // (8 * _cores()) + 1)
    chunks = list(batched(files, size, strict=False))
    try:
        pool = ProcessPoolExecutor(min(_cores(), len(chunks)), _context(), initializer=_follow_parent)
        try:
            yield from pool.map(work, chunks)
        finally:
            pool.shutdown(cancel_futures=True)
    except BrokenProcessPool, OSError, NotImplementedError:
        return  # Some sandboxes allow no pool. The caller does whatever is left.


def _map_chunk[T](
    function: Callable[[str, bytes], T],
    from_disk: Callable[[str, str], bytes | None],
    files: Iterable[tuple[str, str]],
) -> dict[str, T]:
    return {path: function(path, contents) for path, blob in files if (contents := from_disk(path, blob)) is not None}


def _follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends with it even if it is killed."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
