"""Throwaway git repositories, and the command run in them."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from impact_check.cli.main import main

PROJECT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "impact_check"]
POLICY = ".impact-check.yaml"

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX file names, links or signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


class Link(NamedTuple):
    target: str


class Result(NamedTuple):
    code: int
    out: str
    err: str


def run(*arguments):
    """The command, in this process."""
    return captured(lambda: main([str(argument) for argument in arguments]))


def captured(command):
    out, err = io.TextIOWrapper(io.BytesIO()), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            code = command()
        except SystemExit as stop:
            code = stop.code
    out.flush()
    return Result(code, out.buffer.getvalue().decode(errors="surrogateescape"), err.getvalue())


class Repo:
    def __init__(self, path, *init_options):
        self.path = Path(path).resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main", *init_options)

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.path, capture_output=True)
        assert not (check and done.returncode), done.stderr.decode()
        return done.stdout.decode(errors="surrogateescape").strip()

    def write(self, files):
        """Each value is text, bytes, a Link, or None to delete the file."""
        for name, contents in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(contents, Link):
                path.symlink_to(contents.target)
            elif contents is not None:
                path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), path)
        return Repo(path)

    def run(self, *arguments):
        return run("-C", self.path, *arguments)

    def spawn(self, *arguments, env=None):
        """The command, as a process of its own."""
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)], cwd=self.path, env=os.environ | (env or {}), capture_output=True
        )
        return Result(done.returncode, done.stdout.decode(errors="surrogateescape"), done.stderr.decode())

    def report(self, *arguments):
        result = self.run(*arguments, "--format", "json")
        assert result.code in (0, 1), result.err
        return json.loads(result.out)

    def affected(self, *arguments):
        result = self.run("affected", "-z", *arguments)
        assert result.code == 0, result.err
        return result.out.split("\0")[:-1]
