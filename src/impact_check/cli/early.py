"""Sets git to work before a command's own code is loaded, since both take a good part of a check."""

from collections.abc import Iterator
from contextlib import contextmanager

from impact_check.cli.hosts import host_of_process
from impact_check.cli.options import guess_selection
from impact_check.git import process
from impact_check.git.compare import start_early
from impact_check.model.change import Selection

_SELECTING = ("check", "affected", "fix")
_EXPLORING = ("why", "hotspots", "graph")  # These read the working tree.


@contextmanager
def asking_git(command: str, arguments: list[str]) -> Iterator[None]:
    """Starts the git commands that this command is likely to need. A wrong guess costs only their time."""
    directory, selection = guess_selection(arguments)
    host = host_of_process() if selection == Selection() else None
    if command in _EXPLORING:
        start_early(directory, Selection())
    elif command in _SELECTING and host in (None, "hook"):  # A CI job may have to fetch first.
        start_early(directory, Selection(staged=True) if host else selection)
    try:
        yield
    finally:
        process.forget_early()
