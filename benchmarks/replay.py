"""Times `history` against warm checks of the same commits, compares their figures, and measures its memory.

    python benchmarks/replay.py REPOSITORY [--long 5000]

Times are CPU seconds, those of git included. Linux or macOS only.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
from typing import NamedTuple

from timing import PRODUCT

SAMPLE = 20


class Run(NamedTuple):
    data: dict
    seconds: float
    megabytes: float


def run(folder, *arguments):
    process = subprocess.Popen([PRODUCT, *arguments, "--format", "json"], cwd=folder, stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{arguments} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(json.loads(output), usage.ru_utime + usage.ru_stime, peak / 1e6)


def warm_check(folder, commit):
    span = f"{commit['id']}~1..{commit['id']}"
    run(folder, span)
    return run(folder, span)


def is_equal(commit, check):
    growth = check["growth"]
    return (
        commit["units_total"] == check["units_total"]
        and abs(commit["growth_seconds"] - growth["seconds"]) < 1e-5
        and abs(commit["growth_percent"] - growth["percent"]) < 1e-5
        and (commit["include"] is None) == (not growth["includes"])
        and all(growth["includes"][0][key] == value for key, value in (commit["include"] or {}).items())
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("--long", type=int, metavar="N", help="also measure the memory for N commits")
    options = parser.parse_args()
    folder = options.repository

    year = run(folder, "history")
    commits = year.data["commits"]
    print(f"history: {len(commits)} commits in {year.seconds:.1f} s and {year.megabytes:.0f} MB")

    counted = run(folder, "history", "HEAD..HEAD").data["start"]["seconds_total"]
    summed = year.data["start"]["seconds_total"] + sum(year.data["parts"].values())
    print(f"the start plus the parts: {summed:.3f} s; a fresh count at the end: {counted:.3f} s")

    chosen = random.Random(0).sample(commits, min(SAMPLE, len(commits)))
    checks = [warm_check(folder, commit) for commit in chosen]
    unequal = [commit["id"] for commit, check in zip(chosen, checks, strict=True) if not is_equal(commit, check.data)]
    print(f"{len(chosen) - len(unequal)} of {len(chosen)} random commits equal their checks", *unequal)
    usual = statistics.mean(check.seconds for check in checks)
    print(f"their warm checks take {usual:.2f} s on average, so history takes {year.seconds / usual:.0f} checks")

    if options.long:
        long = run(folder, "history", "--commits", str(options.long))
        print(f"history: {len(long.data['commits'])} commits in {long.seconds:.1f} s and {long.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
