"""Compares the price of an added #include with what it costs the compiler. It works in a temporary clone.

python benchmarks/prices.py REPOSITORY --compile-commands build/compile_commands.json [--keep times.json]

Library headers and the project's own are forced, one at a time, into a few units. The truth is the rise in their CPU
time under -fsyntax-only. impact-check gets no compile database.
"""

import argparse
import itertools
import json
import math
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import PRODUCT, git

C_HEADERS = "math.h pthread.h signal.h netdb.h stdint.h immintrin.h zlib.h openssl/evp.h openssl/ssl.h"
CXX_HEADERS = """
    algorithm chrono fstream functional future iostream map memory mutex random regex sstream unordered_map immintrin.h
    boost/format.hpp boost/optional.hpp boost/algorithm/string.hpp boost/filesystem.hpp boost/signals2.hpp
"""
LINES_OF_EACH_KIND = 9
C_ROUNDS, CXX_ROUNDS = 5, 3
SLOWEST_UNIT = 1.0  # seconds
COSTLY = 10  # percent
CHEAP_ERROR = 6  # points


def compile_command(entry):
    words = entry.get("arguments") or shlex.split(entry["command"])
    return [*words[: words.index("-o")], "-w", entry["file"]]


def cpu_seconds(entry, line):
    """Returns the time to parse the unit after the line, or infinity if it no longer compiles."""
    with tempfile.NamedTemporaryFile("w", suffix=".h") as probe:
        print(line, file=probe, flush=True)
        command = [*compile_command(entry), "-fsyntax-only", "-include", probe.name]
        compiler = subprocess.Popen(command, cwd=entry["directory"], stderr=subprocess.DEVNULL)
        _, compiler.returncode, usage = os.wait4(compiler.pid, 0)
    return math.inf if compiler.returncode else usage.ru_utime + usage.ru_stime


def slowdown(units, line, rounds):
    """Returns by how many percent the line slows the units, or None if one of them no longer compiles.

    Each run with the line directly follows one without, so that a slow spell of the machine hits both.
    """
    rises = []
    for _ in range(rounds):
        before = after = 0
        for unit in units:
            before += cpu_seconds(unit, "")
            after += cpu_seconds(unit, line)
        if after == math.inf:
            return None
        rises.append(100 * (after / before - 1))
    return round(statistics.median(rises), 1)


def headers_read(entry, repository):
    rule = subprocess.run([*compile_command(entry), "-MM"], cwd=entry["directory"], capture_output=True, text=True)
    paths = {Path(entry["directory"], word).resolve() for word in rule.stdout.split() if word.endswith((".h", ".hpp"))}
    return {path for path in paths if path.is_relative_to(repository)}


def measure(repository, database, count, choose):
    """Returns some units, and by how many percent each of some lines slows them."""
    entries = [entry for entry in json.loads(database.read_text()) if Path(entry["file"]).is_relative_to(repository)]
    entries = choose.sample(entries, min(len(entries), 20))
    reads = {entry["file"]: headers_read(entry, repository) for entry in entries}
    quick = (entry for entry in entries if reads[entry["file"]] and cpu_seconds(entry, "") < SLOWEST_UNIT)
    units = list(itertools.islice(quick, count)) or sys.exit("None of the sampled units is quick enough to time.")
    unread = sorted(set().union(*reads.values()) - set.intersection(*(reads[unit["file"]] for unit in units)))

    is_c = units[0]["file"].endswith(".c")
    libraries = (C_HEADERS if is_c else CXX_HEADERS).split()
    lines = [f"#include <{name}>" for name in choose.sample(libraries, LINES_OF_EACH_KIND)]
    lines += [f'#include "{path}"' for path in choose.sample(unread, min(len(unread), LINES_OF_EACH_KIND))]

    rises = {line: slowdown(units, line, C_ROUNDS if is_c else CXX_ROUNDS) for line in lines}
    return {
        "units": [Path(entry["file"]).relative_to(repository).as_posix() for entry in units],
        "percent": {line.replace(f"{repository}/", ""): rise for line, rise in rises.items() if rise is not None},
    }


def prices(repository, units, lines):
    """Yields the growth that impact-check reports for each line, in percent."""
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        git(scratch, "clone", "-q", repository, clone)
        sources = {"units": [f"/{unit}" for unit in units], "force_includes": ["probe.h"]}
        (clone / ".impact-check.yaml").write_text(json.dumps({"sources": sources}))
        (clone / "probe.h").touch()
        git(clone, "add", "--force", "probe.h", ".impact-check.yaml")
        git(clone, "commit", "-qm", "Add a probe")
        for line in lines:
            (clone / "probe.h").write_text(f"{line}\n")
            yield json.loads(subprocess.check_output([PRODUCT, "--format", "json"], cwd=clone))["growth"]["percent"]


def report(truths, priced):
    ratios, errors = [], []
    print("| Line | Compiler | Priced |\n|---|---|---|")
    for (line, truth), price in zip(truths.items(), priced, strict=True):
        print(f"| `{line}` | {truth:.1f}% | {price:.1f}% |")
        if truth >= COSTLY:
            ratios.append(price / truth)
        else:
            errors.append(abs(price - truth))
    print()
    for factor in (2, 1.5):
        right = sum(1 / factor <= ratio <= factor for ratio in ratios)
        print(f"{right} of {len(ratios)} lines that cost {COSTLY}% or more are priced within a factor of {factor}.")
    right = sum(error <= CHEAP_ERROR for error in errors)
    print(f"{right} of {len(errors)} cheaper lines are priced within {CHEAP_ERROR} points.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--compile-commands", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="a file for the compiler's times; if it exists, they come from it")
    parser.add_argument("--units", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    repository = options.repository.resolve()
    if options.keep and options.keep.exists():
        measured = json.loads(options.keep.read_text())
    else:
        measured = measure(repository, options.compile_commands, options.units, random.Random(options.seed))
        if options.keep:
            options.keep.write_text(json.dumps(measured, indent=1))
    report(measured["percent"], prices(repository, measured["units"], measured["percent"]))


if __name__ == "__main__":
    main()
