"""Compile times from Ninja's log. It is read directly, because `ninja -t` may delete one of another version."""

import os
from collections import defaultdict

from impact_check.builds.database import Database


def compile_times(database: Database) -> dict[str, float]:
    """Seconds for each unit that the log beside the database has; empty if there is none."""
    folder = os.path.dirname(database.location)
    by_output = {}
    try:
        with open(os.path.join(folder, ".ninja_log"), encoding="utf-8", errors="replace") as log:
            for line in log:
                match line.split("\t"):
                    case [start, end, _, output, _] if start.isdecimal() and end.isdecimal() and len(line) < 10_000:
                        by_output[output] = max(float(end) - float(start), 0) / 1000  # The last build wins.
    except OSError:
        return {}
    real = {os.path.normpath(os.path.join(folder, output)): seconds for output, seconds in by_output.items()}
    times: dict[str, float] = defaultdict(float)
    for unit, made in dict.fromkeys(zip(database.units, database.outputs, strict=True)):
        if made and (seconds := real.get(os.path.normpath(made), real.get(os.path.realpath(made)))) is not None:
            times[unit] += seconds
    return dict(times)
