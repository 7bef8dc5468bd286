"""Compile databases that tests write by hand, or have CMake write."""

import json
import os
import re
import subprocess

from impact_check.builds.database import read_database
from impact_check.cache import Cache
from impact_check.git import compare, ranges
from impact_check.git.repository import Repository
from impact_check.model.change import Selection


def database(repo, *entries, directory=None, encoding="utf-8", at=None):
    """Returns the option that names a new database. Each entry is a unit and its command.

    It lies beside the repository, unless `at` names a folder.
    """
    rows = [{"directory": str(directory or repo.path), "file": unit, "command": command} for unit, command in entries]
    path = (repo.path / at if at else repo.path.parent) / "compile_commands.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(rows), encoding=encoding)
    return f"--compile-commands={path}"


def read(repo, option, cache=None):
    """Returns the database that the option names, as read for the uncommitted work."""
    repository = Repository(str(repo.path))
    comparison = compare.compare(repository, ranges.resolve(repository, Selection()))
    return read_database(option.partition("=")[2], comparison, Cache(cache and str(cache)))


def compilation(repo, command, unit="a.c"):
    """Returns the compilation of a database with this one command."""
    [only] = read(repo, database(repo, (unit, command))).build.compilations
    return only


def tool(repo, *words, env=None):
    """Returns what a build tool prints, run in the repository."""
    done = subprocess.run(words, cwd=repo.path, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def cmake_ninja(repo, *lines, languages="C", options=()):
    """Commits a project, builds it in `build`, and returns the option that names its database."""
    start = ["cmake_minimum_required(VERSION 3.16)", f"project(demo {languages})"]
    repo.commit({"CMakeLists.txt": "\n".join([*start, *lines]), ".gitignore": "/build"})
    tool(repo, "cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
    recompiled(repo)
    return "--compile-commands=build"


def recompiled(repo):
    """Runs Ninja in `build`, and returns the database's files that it compiled."""
    log = tool(repo, "ninja", "-j1", "-v", "-C", "build")
    ran = set(re.findall(r"^\[\d+/\d+\] (.*)", log, re.MULTILINE))
    written = {found[1] for line in ran if (found := re.search(r" -o (\S+)", line))}
    entries = json.loads((repo.path / "build/compile_commands.json").read_text())
    compiled = [entry for entry in entries if re.search(r" -o (\S+)", entry["command"])[1] in written]
    return sorted({os.path.relpath(os.path.join(entry["directory"], entry["file"]), repo.path) for entry in compiled})
