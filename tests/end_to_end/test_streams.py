"""How the process ends and what it prints: exit code 1 is only for a failed policy, and names stay text in a log."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from support import COMMAND, POLICY, linux_only, needs

from impact_check.scan.pool import FILES_WORTH_A_POOL

NAMES = ["##[error]x.c", "::error::y.c"]


@linux_only
@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("2>&-", 0),
        ("--output out.json >&-", 0),
        ("--output out.json <&- >&- 2>&-", 0),
        ("affected 2>/dev/full", 0),
        (">&-", 2),
        (">/dev/full 2>/dev/full", 2),
        ("nowhere 2>/dev/full", 2),
        ("nowhere 2>&-", 2),
        ("--unknown 2>/dev/full", 2),
        ("--files a.c 2>&-", 1),
    ],
)
def test_a_closed_or_full_stream_is_no_verdict(repo, line, code):
    repo.commit({"a.c": "", POLICY: "rebuild: {fail: 0}\nsources: {exclude: [unused]}\n"})
    done = subprocess.run(f"{shlex.join(COMMAND)} {line}", shell=True, cwd=repo.path, capture_output=True)
    assert done.returncode == code


def test_a_broken_installation_is_no_verdict(repo, tmp_path):
    (tmp_path / "msgspec.py").write_text("raise ImportError('damaged')")
    result = repo.spawn(env={"PYTHONPATH": str(tmp_path)})
    assert result.code == 2
    assert "damaged" in result.err


@pytest.fixture
def odd(repo):
    repo.commit({"h.h": "int h;\n", "##[error]z.h": '#include "h.h"\n'})
    repo.commit(dict.fromkeys(NAMES, '#include "##[error]z.h"\n'))
    repo.commit({"h.h": "long h;\n"}, "##[error]in a subject")
    return repo


@linux_only
@pytest.mark.parametrize(
    "line",
    [
        *(f"HEAD~2 --format {format}" for format in ("text", "json", "markdown", "sarif", "gitlab", "html")),
        *(
            f"{command} --format {format}"
            for command in ("why h.h", "hotspots", "history")
            for format in ("text", "json")
        ),
        *(f"graph h.h --reverse --format {format}" for format in ("dot", "mermaid")),
        pytest.param("graph h.h --reverse --format svg", marks=needs("dot")),
        "affected HEAD~1",
        "budget ##[error]z.h",
        "init --dry-run",
    ],
)
def test_no_command_prints_a_name_as_a_log_command(odd, monkeypatch, line):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    result = odd.run(*line.split())
    assert result.code == 0
    assert "##[" not in result.out + result.err
    assert not [line for line in result.out.splitlines() if line.lstrip().startswith("::")]


@linux_only
def test_other_tools_still_get_the_exact_names(odd, monkeypatch):
    assert odd.run("affected", "HEAD~1").out.splitlines() == NAMES
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert odd.affected("HEAD~1") == NAMES
    assert "##[error]z.h" in str(json.loads(odd.run("why", "h.h", "--format", "json").out))


@linux_only
def test_a_large_scan_leaves_no_temporary_folder(repo, tmp_path_factory):
    """With a second thread, the pool starts through a server, which keeps its socket in one."""
    repo.commit({f"u{number}.c": f'#include "a.h"\nint u{number};\n' for number in range(FILES_WORTH_A_POOL)})
    repo.write({"a.h": ""})
    thread = "import threading as t; t.Thread(target=t.Event().wait, daemon=True).start()"
    script = f"{thread}; import impact_check.cli.main as c; c.run()"
    scratch = tmp_path_factory.mktemp("t")
    subprocess.run([sys.executable, "-c", script], cwd=repo.path, env=os.environ | {"TMPDIR": str(scratch)}, check=True)
    assert list(scratch.iterdir()) == []
