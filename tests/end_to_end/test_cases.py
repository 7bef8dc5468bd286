"""Small two-commit repositories, against gcc's answer.

A case holds the first commit (`base`), what the second does to it (`change`), what the build passes (`flags`,
`unit_flags`, `units`) and the truth (`affected`). No mode may miss a unit. The scan may add those in `allowed`;
so may the database, unless `flags_settle_it`; --exact may add none.
"""

import json
import os
import shlex
from pathlib import Path

import pytest
import yaml
from support import Link, needs

CASES = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text(encoding="utf-8"))
CXX = (".cc", ".cpp", ".cxx")


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


def contents(value):
    if not isinstance(value, dict):
        return value
    if "symlink" in value and os.name == "nt":
        pytest.skip("needs symbolic links")
    return Link(value["symlink"]) if "symlink" in value else value["text"].encode(value["encoding"])


def commit_case(repo, case):
    for files in (case["base"], case["change"]):
        repo.commit({name: contents(value) for name, value in files.items()})


def write_database(repo, case):
    present = [name for name, value in (case["base"] | case["change"]).items() if value is not None]
    entries = []
    for unit in case.get("units") or [name for name in present if name.endswith((".c", ".S", *CXX))]:
        flags = case.get("flags", []) + case.get("unit_flags", {}).get(unit, [])
        command = ["g++" if unit.endswith(CXX) else "gcc", *flags, "-o", f"{unit}.o", "-c", unit]
        form = {"arguments": command} if os.name == "nt" else {"command": shlex.join(command)}
        entries.append({"directory": str(repo.path), "file": unit, **form})
    path = repo.path.with_name("compile_commands.json")
    path.write_text(json.dumps(entries))
    return path


def assert_within(units, case, allowed):
    assert set(case["affected"]) <= set(units) <= {*case["affected"], *allowed}


@each([case for case in CASES if not case.get("needs_flags")])
def test_scan(repo, case):
    commit_case(repo, case)
    units = repo.affected("HEAD~1")
    assert_within(units, case, case.get("allowed", []))
    assert repo.report("HEAD~1..HEAD")["rebuild"]["units"] == units


@each(CASES)
def test_database(repo, case):
    commit_case(repo, case)
    units = repo.affected("HEAD~1", "--compile-commands", write_database(repo, case))
    assert_within(units, case, [] if case.get("flags_settle_it") else case.get("allowed", []))


@needs("gcc", "g++")
@each(CASES)
def test_exact(repo, case):
    commit_case(repo, case)
    assert_within(repo.affected("HEAD~1", "--compile-commands", write_database(repo, case), "--exact"), case, [])
