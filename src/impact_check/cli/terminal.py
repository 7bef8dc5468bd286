"""Results go to standard output; progress and warnings to standard error."""

import os
import re
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

lazy from rich import console, progress

from impact_check.model.change import Progress, no_progress
from impact_check.model.errors import CheckError
from impact_check.model.words import printable
from impact_check.reports import logs

_PATIENCE = 0.4  # seconds before a bar appears
_REDRAW = 0.1
_kept: list[object] = []


def _inert_markup(page: str) -> str:
    """Returns the same page without `##[`. A script reads no entities, and holds names only as JSON."""
    parts = re.split(r"(?s)(<script\b.*?</script>)", page)
    return "".join(logs.inert_json(part) if at % 2 else part.replace("##[", "##&#91;") for at, part in enumerate(parts))


# What keeps a name from being a command to a CI log. The other formats escape names themselves, or must be exact.
_INERT: dict[str, Callable[[str], str]] = {
    "text": logs.inert,
    "dot": logs.inert,
    "json": logs.inert_json,
    "compile-commands": logs.inert_json,
    "svg": _inert_markup,
    "html": _inert_markup,
}


def style(options: Namespace) -> tuple[int | None, bool]:
    """The width to wrap at, if there is one, and whether to use colour."""
    environment = os.environ
    on_screen = not options.output and sys.stdout.isatty()
    width = int(columns) if (columns := environment.get("COLUMNS", "")).isdecimal() else 0
    if on_screen and not width:
        width = os.get_terminal_size(sys.stdout.fileno()).columns
    able = on_screen and environment.get("TERM") != "dumb" and (os.name != "nt" or "WT_SESSION" in environment)
    forced = bool(environment.get("FORCE_COLOR")) and not options.output
    return width or None, (able or forced) and not environment.get("NO_COLOR")


def write(text: str, options: Namespace) -> None:
    """In UTF-8 whatever the locale. A reader that has gone, such as `head`, is no error."""
    if options.output:
        save(text, os.path.join(options.directory, options.output))
        return
    if defuse := _INERT.get(getattr(options, "format", "text")):
        text = defuse(text)
    try:
        with suppress(BrokenPipeError):
            sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
            sys.stdout.buffer.flush()
    except OSError as error:
        raise CheckError(f"Cannot write to standard output: {error.strerror}.") from error


def save(text: str, path: str) -> None:
    """A regular file is replaced whole or not at all, so a full disk does not cost what it held."""
    target = os.path.realpath(path)
    is_device = path.startswith("/dev/") or (os.path.exists(path) and not os.path.isfile(path))
    draft = path if is_device else f"{target}.{os.getpid()}.draft"
    try:
        os.makedirs(os.path.dirname(draft) or ".", exist_ok=True)
        with open(draft, "wb") as file:
            file.write(text.encode(errors="surrogateescape"))
        if not is_device:
            os.replace(draft, target)
    except OSError as error:
        if not is_device:
            with suppress(OSError):
                os.unlink(draft)
        raise CheckError(f"Cannot write {os.path.normpath(path)}: {error.strerror}. Choose another place.") from error


def keep(value: object) -> None:
    """Freeing a large graph takes a twentieth of the run, and the process is about to end."""
    _kept[:] = [value]


def warn(messages: Iterable[str]) -> None:
    """Prints to standard error. If that is full, the messages are lost and the exit code stands."""
    with suppress(OSError):
        for message in messages:
            print(logs.inert(printable(message)), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """It appears only on a terminal, and only once the work has proved slow."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    due = time.monotonic() + _PATIENCE
    bar = None

    with ExitStack() as cleanup:

        def show(task: str, done: int, total: int) -> None:
            nonlocal bar, due
            if time.monotonic() < due:
                return
            if bar is None:
                # No refresh thread: the scan forks.
                screen = console.Console(stderr=True)
                bar = cleanup.enter_context(progress.Progress(console=screen, transient=True, auto_refresh=False))
                bar.add_task(task)
            bar.update(bar.task_ids[0], description=task, completed=done, total=total, refresh=True)
            due = time.monotonic() + _REDRAW

        yield show
