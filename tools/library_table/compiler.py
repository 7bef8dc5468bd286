"""Runs gcc on a library's headers."""

import json
import os
import re
import subprocess
from pathlib import Path

from .catalogue import Library
from .packages import WORK, root_of, search_path

# The newest dialect stands for C++20 and all that follows, so headers such as <expected> must not be empty in it.
STANDARDS = {"c": "gnu17", "c++14": "gnu++14", "c++17": "gnu++17", "c++20": "gnu++23"}
STUBS = WORK / "stubs"
LEAST_RUNS, MOST_RUNS = 2, 10
ENOUGH_TIME = 700_000  # microseconds of runs, after which a job needs no more
_MISSING = re.compile(r"fatal error: ([\w/+-][\w./+-]*): No such file")


def language_of(dialect: str) -> str:
    return "c" if dialect == "c" else "c++"


def command(library: Library, dialect: str) -> list[str]:
    """Returns a command that reads a unit from standard input, and sees only the unpacked packages."""
    language = language_of(dialect)
    program = str(root_of(library) / library.cross_compiler) if library.cross_compiler else "gcc"
    folders = [f"-isystem{folder}" for folder in [*search_path(library, language), STUBS]]
    options = ["-x", language, f"-std={STANDARDS[dialect]}", "-O2", "-w", "-nostdinc", *library.flags.split()]
    return [program, *options, *folders, "-"]


def unit(names: list[str]) -> bytes:
    return "".join(f"#include <{name}>\n" for name in names).encode()


def preprocess(library: Library, dialect: str, names: list[str]) -> bytes:
    """Returns the preprocessed text of these headers, with its #include lines. What no package has is left empty."""
    options = ["-E", "-dI", "-fno-canonical-system-headers", "-ftrack-macro-expansion=0"]
    while True:
        done = subprocess.run(command(library, dialect) + options, input=unit(names), capture_output=True)
        missing = _MISSING.search(done.stderr.decode(errors="replace"))
        if not missing or (STUBS / missing[1]).exists():
            return done.stdout
        (STUBS / missing[1]).parent.mkdir(parents=True, exist_ok=True)
        (STUBS / missing[1]).touch()


def microseconds(command: list[str], source: bytes = b"", folder: str | None = None) -> int | None:
    """Returns the CPU time that the command takes to parse its input, or None if that does not compile."""
    child = subprocess.Popen([*command, "-fsyntax-only"], cwd=folder, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    with child.stdin:
        child.stdin.write(source)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    return None if child.returncode else round(1e6 * (usage.ru_utime + usage.ru_stime))


def best_times(jobs: dict[str, tuple], record: Path) -> dict[str, int]:
    """Returns the least time of each job that compiles. A job is the arguments of `microseconds`.

    The jobs take turns, so that a slow spell of the machine spoils one run of each. Runs are kept in the record, and
    are not made again.
    """
    runs = json.loads(record.read_text()) if record.exists() else {}
    for done in range(MOST_RUNS):
        for name, job in jobs.items():
            times = runs.setdefault(name, [])
            if len(times) == done and None not in times and (done < LEAST_RUNS or sum(times) < ENOUGH_TIME):
                times.append(microseconds(*job))
                record.write_text(json.dumps(runs))
    return {name: min(runs[name]) for name in jobs if None not in runs[name]}
