"""Compile times from Ninja's log. It is read directly, because `ninja -t` may delete one of another version."""

import os
from collections import defaultdict
from functools import cache

from impact_check.builds.database import Database

_MAX_DIGITS = 15


def compile_times(database: Database) -> dict[str, float]:
    """Returns the seconds of each unit that the log beside the database has; nothing if there is no log."""
    folder = os.path.dirname(database.location)
    try:
        with open(os.path.join(folder, ".ninja_log"), encoding="utf-8", errors="replace") as log:
            rows = [line.split("\t") for line in log]
    except OSError:
        return {}
    by_output = {row[3]: row for row in rows if len(row) == 5}  # The last build wins.

    @cache
    def from_log(directory: str) -> str:
        """Returns a folder as Ninja spells it."""
        path = os.path.relpath(os.path.realpath(directory), folder).replace(os.sep, "/")
        return "" if path == "." else path + "/"

    top = folder.replace(os.sep, "/") + "/"
    times: dict[str, float] = defaultdict(float)
    outputs = (step.output for step in database.parsed.steps)
    for unit, output in dict.fromkeys(zip(database.units, outputs, strict=True)):
        if not output:
            continue
        directory, _, name = output.rpartition("/")
        row = by_output.get(output.removeprefix(top)) or by_output.get(output)
        if row := row or by_output.get(from_log(directory) + name):
            start, end = row[:2]
            if start.isdecimal() and end.isdecimal() and len(start + end) <= 2 * _MAX_DIGITS:
                times[unit] += max(int(end) - int(start), 0) / 1000
    return dict(times)
