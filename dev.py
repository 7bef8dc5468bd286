"""Sets up a private environment in .venv, then runs the example or the tests.

python dev.py demo
python dev.py test [pytest's options, such as --cov=impact_check]
python dev.py lint
python dev.py lock [--upgrade]    (writes the Action's lock, after a change to the dependencies)
"""

import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from example import history

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "requirements-action.txt"
# The Action writes no HTML, shows no progress bar and needs no time zones.
NOT_IN_ACTION = {"jinja2", "rich", "squarify", "tzdata"}


def run(program, *arguments, cwd=ROOT):
    path = os.pathsep.join([str(PROGRAMS), os.environ["PATH"]])
    return subprocess.run([PROGRAMS / program, *arguments], cwd=cwd, env=os.environ | {"PATH": path}).returncode


def install(extra=None):
    """Does nothing if pyproject.toml is as it was at the last install."""
    receipt, wanted = ENVIRONMENT / f"installed-{extra or 'base'}", (ROOT / "pyproject.toml").read_bytes()
    if receipt.exists() and receipt.read_bytes() == wanted:
        return
    print("Installing into .venv ...", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    if run("python", "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]" if extra else "."):
        sys.exit("The install failed. pip's message above says why.")
    receipt.write_bytes(wanted)


def demo():
    install()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        history.create(folder)
        codes = []
        for revision, subject in zip(("HEAD~2..HEAD~1", "HEAD~1"), history.COMMITS, strict=True):
            print(f"\n$ impact-check {revision}    # {subject}", flush=True)
            codes.append(run("impact-check", revision, cwd=folder))
        if codes != [0, 1]:  # The second commit is meant to fail.
            return 1
        if not history.configure(folder):
            print("\nWith g++ or clang++ installed, this demo goes on to mend that commit with `impact-check fix`.")
            return 0
        print("\n$ impact-check fix HEAD~1 --compile-commands build", flush=True)
        return run("impact-check", "fix", "HEAD~1", "--compile-commands", "build", cwd=folder)


def test(*options):
    install("test")
    return run("pytest", "--numprocesses=auto", *options)


def lint():
    install("lint")
    return max(run("ruff", "check"), run("ruff", "format", "--check"), run("mypy"), run("lint-imports"))


def action_requirements():
    """Returns those dependencies in pyproject.toml that a run of the Action can load."""
    import tomllib  # An older Python gets as far as the message below.

    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [line for line in dependencies if re.match(r"[\w.-]+", line)[0].lower() not in NOT_IN_ACTION]


def lock_header():
    """Returns the lock's first lines. They name what it was made from, so that a test can tell when it is stale."""
    lines = ["Written by `python dev.py lock`, for these dependencies in pyproject.toml:", *action_requirements()]
    return "".join(f"# {line}\n" for line in lines)


def lock(*options):
    """Pins the Action's libraries for every platform and Python. Those that still fit keep their versions."""
    install("test")
    with tempfile.TemporaryDirectory() as folder:
        (wanted := Path(folder, "wanted.in")).write_text("\n".join(action_requirements()))
        pinning = ("--universal", "--python-version=3.15", "--generate-hashes", "--only-binary=:all:")
        plain = ("--quiet", "--no-header", "--no-annotate", *(f"--no-emit-package={name}" for name in NOT_IN_ACTION))
        if code := run("uv", "pip", "compile", *pinning, *plain, "--output-file", LOCK, *options, wanted):
            return code
    LOCK.write_text(lock_header() + LOCK.read_text(), newline="\n")
    return 0


if __name__ == "__main__":
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("impact-check needs Python 3.15 or later.")
    command = {"demo": demo, "test": test, "lint": lint, "lock": lock}.get("".join(sys.argv[1:2]))
    sys.exit(int(command(*sys.argv[2:])) if command else __doc__)
