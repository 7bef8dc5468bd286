"""Fits the prices in scan/weight.py to gcc's times on real projects, and prints them. It needs the `tools` extra.

python -m tools.fit_weights BUILD/compile_commands.json ...
"""

import json
import os
import random
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import lsq_linear

from impact_check.libraries import table
from impact_check.scan import weight

from .library_table import compiler
from .library_table.packages import WORK

UNITS, HEADERS = 5, 12  # of each project
C_UNITS = 45  # They are quick, and their own code is a smaller share of their time.
# These are too small a share of a project's time to be fitted well. The floors are about their cost in libraries.
FLOORS = {"definitions": 1.0, "commas": 0.5, "statements": 2.0, "blocks": 20.0, "scopes": 6.0, "templates": 30.0}
_EVENT = re.compile(r'^# \d+ "([^"<]+)"|^#include [<"]([^>"]+)', re.MULTILINE)


@dataclass
class Sample:
    """A unit, or a header that is included alone."""

    command: list[str]
    source: bytes
    folder: str
    files: set[str]  # that it reads, outside the system's folders
    library_cost: int


def samples_of(database: Path) -> Iterator[tuple[str, Sample]]:
    """Yields some units of a project and some headers that they read, by path."""
    choose = random.Random(0)
    entries = json.loads(database.read_text())
    readers = {}
    for number, entry in enumerate(choose.sample(entries, min(len(entries), 2 * UNITS))):
        unit = sample(entry, entry["file"])
        readers |= dict.fromkeys(unit.files - {entry["file"]}, entry)
        if number < UNITS:
            yield entry["file"], unit
    c_entries = [entry for entry in entries if entry["file"].endswith(".c")]
    for entry in random.Random(0).sample(c_entries, min(len(c_entries), C_UNITS)):
        yield entry["file"], sample(entry, entry["file"])
    for header in choose.sample(sorted(readers), min(len(readers), HEADERS)):
        yield header, sample(readers[header], header)


def sample(entry: dict, path: str) -> Sample:
    language = "c" if entry["file"].endswith(".c") else "c++"
    words = shlex.split(entry["command"])
    command = [*words[: words.index("-o")], "-w", "-x", language, "-"]
    source = f'#include "{path}"\n'.encode()
    output = subprocess.run([*command, "-E", "-dI"], input=source, cwd=entry["directory"], capture_output=True).stdout

    files, names, is_own = set(), set(), False
    for file, name in _EVENT.findall(output.decode(errors="replace")):
        if file:
            is_own = not file.startswith("/usr/") and os.path.isfile(file)
            files |= {os.path.normpath(file)} if is_own else set()
        elif is_own:
            names.add(name)
    names = {name for name in names if not any(file.endswith(f"/{name}") for file in files)}  # as with a bundled gtest

    standard = re.search(r"-std=\w+(\+\+\w+)", entry["command"])
    dialect = table.dialect_of("c" + standard[1] if standard else language)
    return Sample(command, source, entry["directory"], files, library_cost(names, dialect))


def library_cost(names: set[str], dialect: str) -> int:
    reached, pending = set(), [table.first_part(name, dialect) for name in names]
    while pending:
        part = pending.pop()
        if part and part not in reached:
            reached.add(part)
            pending.extend(table.part(part).includes)
    return table.startup(dialect) + sum(table.part(part).microseconds for part in reached)


def timed_samples(database: Path) -> list[tuple[Sample, int]]:
    samples = dict(samples_of(database))
    jobs = {path: (each.command, each.source, each.folder) for path, each in samples.items()}
    WORK.mkdir(parents=True, exist_ok=True)
    return [(samples[path], time) for path, time in compiler.best_times(jobs, WORK / "project-times.json").items()]


def fit(projects: list[list[tuple[Sample, int]]]) -> None:
    """Prints the prices with the least relative error.

    Each project has a factor of its own on its libraries' cost, for its flags and for the machine's speed at the time.
    """
    rows = []
    for own_factor, timed in zip(np.eye(len(projects)), projects, strict=True):
        for each, time in timed:
            counts = [weight.count_features(Path(file).read_bytes()) for file in each.files]
            totals = [sum(count[feature] for count in counts) for feature in weight.PRICES]
            rows.append(np.array([*own_factor * each.library_cost, *totals]) / time)

    floors = [0] * len(projects) + [FLOORS.get(feature, 0) for feature in weight.PRICES]
    solution = lsq_linear(np.array(rows), np.ones(len(rows)), (floors, np.inf), method="bvls").x
    factors, prices = np.split(solution, [len(projects)])
    for feature, price in zip(weight.PRICES, prices / np.median(factors), strict=True):
        print(f"{feature:>16} {price:8.1f}")


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    fit([timed_samples(Path(database)) for database in sys.argv[1:]])
