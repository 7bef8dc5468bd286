"""Times the whole Action under act, turn about with the Action of another commit, with empty caches.

python benchmarks/action.py REPOSITORY --header include/core.h --against COMMIT
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import git

PROJECT = Path(__file__).resolve().parent.parent
WORKFLOW = """
on: workflow_dispatch
jobs:
  check:
    runs-on: here
    steps:
      - uses: timed/action@v1
        with: {{working-directory: "{clone}", base: HEAD~1, comment: "false", report-only: "true"}}
"""


def seconds_of_action(action, clone, scratch):
    """The time of a job that has no other step. It includes act's own start."""
    shutil.rmtree(clone / ".git/impact-check", ignore_errors=True)
    (workflow := scratch / "workflow.yml").write_text(WORKFLOW.format(clone=clone))
    offline = ("--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-")
    with tempfile.TemporaryDirectory() as cache:
        places = ("--action-cache-path", cache, "--local-repository", f"timed/action@v1={action}")
        command = ["act", "workflow_dispatch", "-W", workflow, "-P", "here=-self-hosted", *offline, *places]
        settings = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1", "PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1"}
        started = time.perf_counter()
        done = subprocess.run(command, cwd=clone, env=settings, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--header", required=True, help="a widely used header")
    parser.add_argument("--against", required=True, help="a commit of impact-check")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        scratch, clone = Path(folder), Path(folder, "clone")
        git(scratch, "clone", "-q", options.repository.resolve(), clone)
        with open(clone / options.header, "a") as header:
            header.write("\nint added();\n")
        git(clone, "commit", "-qam", "Edit")
        actions = {commit: scratch / f"action{at}" for at, commit in enumerate(("HEAD", options.against))}
        for commit, action in actions.items():
            git(scratch, "clone", "-q", "--no-checkout", PROJECT, action)
            git(action, "checkout", "-q", git(PROJECT, "rev-parse", commit).strip())
        rounds = [[seconds_of_action(one, clone, scratch) for one in actions.values()] for _ in range(options.runs)]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"HEAD {ours:.1f} s, {options.against} {theirs:.1f} s: {theirs / ours:.1f}x faster")


if __name__ == "__main__":
    main()
