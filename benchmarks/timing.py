"""Times whole processes."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

PRODUCT = str(Path(sys.executable).with_name("impact-check"))
IDENTITY = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]


def git(folder, *arguments):
    return subprocess.check_output(["git", *IDENTITY, *map(str, arguments)], cwd=folder, text=True)


def seconds(command, folder, codes=(0, 1)):
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode not in codes:
        sys.exit(f"{command} failed: {done.stderr.decode()}")
    return time.perf_counter() - started


def medians(commands, folder, runs, before=lambda: None):
    """One round comes first and is not counted, so that the files are in the system's cache."""
    rounds = []
    for _ in range(runs + 1):
        before()
        rounds.append([seconds(command, folder) for command in commands])
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def megabytes(command, folder):
    """The peak of the proportional set size, summed over the process and its children. Linux only."""

    def held(process):
        try:
            children = "".join(task.read_text() for task in Path(f"/proc/{process}/task").glob("*/children"))
            own = Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        except OSError, IndexError:
            return 0
        return int(own) + sum(map(held, children.split()))

    running, peak = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while running.poll() is None:
        peak = max(peak, held(running.pid))
        time.sleep(0.02)
    return peak * 1024 / 1e6
