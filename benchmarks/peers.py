"""Times impact-check beside its peers on any repository. It works in a temporary clone.

python benchmarks/peers.py REPOSITORY --header include/core.h [--compile-commands build/compile_commands.json]
"""

import argparse
import itertools
import json
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from timing import PRODUCT, git, medians, megabytes, seconds

POLICY = Path(__file__).resolve().parent.parent / "policy.example.yaml"
GREP = ["git", "grep", "-cP", r"^\s*#\s*include", "--", "*.c", "*.cc", "*.cpp", "*.cxx", "*.h", "*.hh", "*.hpp", "*.S"]
CHECK = [PRODUCT, "HEAD~1"]


class Bench:
    def __init__(self, clone, runs):
        self.clone, self.runs, self.edits, self.scan_deps = clone, runs, itertools.count(), None
        self.scanner = None  # clang-scan-deps' command, while it is timed again for each row
        self.grep, self.import_git = medians([GREP, [sys.executable, "-c", "import git"]], clone, runs)

    def append(self, path, line=None):
        with open(self.clone / path, "a") as file:
            file.write(f"\n{line}\n" if line else f"\n// edit {next(self.edits)}\n")

    def commit(self, path, line=None):
        self.append(path, line)
        git(self.clone, "commit", "-qam", "Edit")

    def forget(self, pattern="*"):
        for entry in (self.clone / ".git/impact-check").glob(pattern):
            entry.unlink()

    def row(self, name, time, grep=None, memory=None):
        cells = [name, f"{time:.3f} s", f"{time / (grep or self.grep):.2f}x", f"{time / self.import_git:.1f}x"]
        cells += [f"{self.scan_deps / time:.1f}x"] if self.scan_deps else []
        print(f"| {' | '.join(cells)} | {f'{memory:.0f} MB' if memory else ''} |", flush=True)

    def time(self, name, command, before=lambda: None, memory=False, runs=None):
        """The baseline runs turn about with the command, so that a slow spell of the machine hits both."""
        taken, grep = medians([command, GREP], self.clone, runs or self.runs, before)
        if self.scanner:
            self.scan_deps = seconds(self.scanner, self.clone)
        if memory:
            before()
        self.row(name, taken, grep, memory and megabytes(command, self.clone))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--header", required=True, help="a widely used header")
    parser.add_argument("--narrow", help="a header that few units read")
    parser.add_argument("--include", default="<regex>", help="what to add to the widely used header")
    parser.add_argument("--compile-commands", type=Path)
    parser.add_argument("--scan-deps-commands", type=Path, help="the same with only flags that clang knows, if needed")
    parser.add_argument("--only-checks", action="store_true", help="leave out the other commands and --exact")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        source, clone = options.repository.resolve(), Path(scratch).resolve() / "clone"
        git(scratch, "clone", "-q", source, clone)
        shutil.copy(POLICY, clone / ".impact-check.yaml")
        time.sleep(2)  # Git rereads files that are as new as its index, which those of a working checkout are not.
        git(clone, "status")
        bench, database = Bench(clone, options.runs), None
        if options.compile_commands:
            database, for_clang = Path(scratch, "compile_commands.json"), Path(scratch, "for_clang.json")
            originals = (options.compile_commands, options.scan_deps_commands or options.compile_commands)
            for copy, original in zip((database, for_clang), originals, strict=True):
                copy.write_text(re.sub(re.escape(str(source)) + r'(?=[/"\s])', str(clone), original.read_text()))
            scanner = shutil.which("clang-scan-deps") or sys.exit("clang-scan-deps is not on the PATH.")
            bench.scanner = [scanner, "-compilation-database", for_clang]
            [bench.scan_deps] = medians([bench.scanner], clone, 1)
        peers = [f"Against grep ({bench.grep:.3f} s)", f"Against `import git` ({bench.import_git:.3f} s)"]
        peers += [f"Faster than clang-scan-deps ({bench.scan_deps:.2f} s)"] if database else []
        print(f"| {source.name} | Time | {' | '.join(peers)} | Memory |\n" + "|---" * (len(peers) + 3) + "|")

        checks(bench, options, CHECK, "")
        if database:
            checks(bench, options, [*CHECK, "--compile-commands", database], ", with the database")
        bench.scanner = None
        if not options.only_checks:
            other_commands(bench, options.header)
        if database and not options.only_checks:
            random_headers(bench, database)


def checks(bench, options, check, suffix):
    start = git(bench.clone, "rev-parse", "HEAD").strip()
    bench.commit(options.header)
    bench.time(f"Wide header, no cache{suffix}", check, bench.forget, memory=True)
    # A new commit before each warm run: its own blobs and totals are never in the cache.
    bench.time(f"Wide header, warm{suffix}", check, lambda: bench.commit(options.header))
    if options.narrow:
        bench.time(f"Narrow header, warm{suffix}", check, lambda: bench.commit(options.narrow))
        bench.time(
            f"Narrow header with new code, warm{suffix}", check, lambda: bench.commit(options.narrow, "int f();")
        )

    def new_include():
        git(bench.clone, "reset", "-q", "--hard", start)
        bench.append(options.header)
        bench.commit(options.header, f"#include {options.include}")
        bench.forget("macros-*-head")  # What the last run worked out for this very include
        seconds([*check[:1], "affected", "HEAD~1..HEAD~1", *check[2:]], bench.clone)

    bench.time(f"New `{options.include}` in the wide header, warm{suffix}", check, new_include, memory=True)
    bench.time(f"The same with no cache{suffix}", check, bench.forget, memory=True)
    if not suffix:
        (bench.clone / "README.benchmark").write_text("Only this is staged.\n")
        git(bench.clone, "add", "README.benchmark")
        bench.time("`--staged`, a README alone", [PRODUCT, "--staged"])
    git(bench.clone, "reset", "-q", "--hard", start)
    bench.commit(options.header)


def other_commands(bench, header):
    for format in ("json", "markdown", "github", "sarif", "gitlab", "html"):
        bench.time(f"`--format {format}`", [*CHECK, "--format", format], runs=2)
    for arguments in (
        ["budget", header],
        ["affected", "HEAD~1"],
        ["why", header],
        ["graph", header, "--reverse"],
        ["hotspots"],
    ):
        bench.time(f"`{arguments[0]}`", [PRODUCT, *arguments], memory=arguments == ["hotspots"], runs=2)
    hook(bench, header)
    commits = min(int(git(bench.clone, "rev-list", "--first-parent", "--count", "HEAD")) - 1, 200)
    command = [PRODUCT, "init", "--force", "--policy", "../drafted.yaml"]
    bench.time(f"`init`, {commits} commits, no cache", command, bench.forget, runs=1)


def hook(bench, header):
    """The hook as pre-commit runs it, without the time that its first run takes to install it."""
    if pre_commit := shutil.which("pre-commit"):
        entry = {"id": "check", "name": "check", "entry": PRODUCT, "language": "system", "pass_filenames": False}
        config = bench.clone.parent / "hooks.json"
        config.write_text(json.dumps({"repos": [{"repo": "local", "hooks": [entry]}]}))
        bench.append(header)
        git(bench.clone, "add", header)
        bench.time("pre-commit, a wide header", [pre_commit, "run", "--config", config], runs=2)
        git(bench.clone, "commit", "-qm", "Edit")


def random_headers(bench, database):
    headers = random.Random(0).sample(git(bench.clone, "ls-files", "*.h", "*.hpp").splitlines(), 30)
    command, times = [PRODUCT, "--compile-commands", database], {"Database": {}, "`--exact`": {}}
    seconds(command, bench.clone)
    for header in headers:
        for name, extra in zip(times, ([], ["--exact"]), strict=True):
            bench.append(header)
            bench.forget("compiler-*")
            times[name][header] = seconds([*command, *extra], bench.clone)
        git(bench.clone, "checkout", "-q", header)
    for name, by_header in times.items():
        bench.row(f"{name}, median of 30 headers", statistics.median(by_header.values()))
        worst = max(by_header, key=by_header.get)
        bench.row(f"{name}, the worst ({Path(worst).name})", by_header[worst])


if __name__ == "__main__":
    main()
