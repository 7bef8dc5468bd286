"""What users read, and the Python API."""

import os
import re
import subprocess
import sys
import zipfile

import pytest
from support import COMMAND, PROJECT, Repo, posix_only

import impact_check
from example import history
from impact_check.cli import check


@pytest.fixture
def shop(tmp_path):
    history.create(tmp_path)
    return Repo(tmp_path)


def test_the_readme_shows_the_real_output(shop):
    readme = (PROJECT / "README.md").read_text(encoding="utf-8")
    passing, failing = shop.run("HEAD~2..HEAD~1"), shop.spawn("HEAD~1", env={"COLUMNS": "100"})
    assert passing.code == 0
    assert len(passing.out.splitlines()) == 2
    assert failing.code == 1
    assert f"$ impact-check HEAD~1\n{failing.out}```" in readme


def test_no_policy_reports_and_points_to_init(shop):
    shop.write({".impact-check.yaml": None})
    result = shop.run("HEAD~1")
    assert result.code == 0
    assert "impact-check init" in result.out
    assert "4  include/shop/item.h" in result.out


def test_a_narrow_terminal_wraps_between_words(shop):
    lines = shop.spawn("HEAD~1", env={"COLUMNS": "40"}).out.splitlines()
    assert max(map(len, lines)) <= 40
    assert " ".join(lines).split() == shop.run("HEAD~1").out.split()


@posix_only
@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(shop, environment, coloured):
    screen, terminal = os.openpty()
    subprocess.run(
        [*COMMAND, "HEAD~1"], cwd=shop.path, stdout=terminal, env=os.environ | {"TERM": "xterm"} | environment
    )
    os.close(terminal)  # Or the read would wait for ever if nothing was written.
    assert (b"\x1b[" in os.read(screen, 10_000)) == coloured


@posix_only
def test_a_closed_pipe_keeps_the_verdict_and_is_quiet(shop):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "HEAD~1"], cwd=shop.path, stdout=writer, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr == b""


def test_output_goes_to_a_file_and_is_the_same_every_time(shop):
    outputs = {shop.spawn("HEAD~1", "--format", "json", env={"PYTHONHASHSEED": seed}).out for seed in "123"}
    assert shop.run("HEAD~1", "--format", "json", "--output", "out/report.json").out == ""
    assert outputs == {(shop.path / "out/report.json").read_text()}
    assert "Cannot write" in shop.run("--output", "src").err


def test_an_unexpected_error_is_short_and_offers_the_traceback(shop, monkeypatch):
    monkeypatch.setattr(check, "main", lambda _: 1 / 0)
    result = shop.run()
    assert result.code == 2
    assert "IMPACT_CHECK_DEBUG=1" in result.err
    assert "Traceback" not in result.err
    monkeypatch.setenv("IMPACT_CHECK_DEBUG", "1")
    assert "Traceback" in shop.run().err


def test_a_plain_check_loads_no_heavy_library(shop):
    listing = shop.spawn("HEAD~1", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    loaded = {line.rpartition("|")[2].strip() for line in listing.splitlines()}
    assert "git.cmd" in loaded
    assert loaded.isdisjoint(
        {"git.repo", "dateutil", "networkx", "rich", "jinja2", "pathspec", "multiprocessing", "urllib.request"}
    )


def test_api(shop):
    report = impact_check.run_check("HEAD~1", repository=shop.path)
    assert report.verdict == "fail"
    assert report.growth.includes[0].include.place == "include/shop/item.h:2"
    assert impact_check.affected_units(repository=shop.path, files=["src/tax.cpp"]) == ["src/tax.cpp"]
    graph = impact_check.include_graph(repository=shop.path)
    assert list(graph["src/tax.cpp"]) == ["include/shop/money.h"]
    assert graph.nodes["src/tax.cpp"]["unit"] is True
    with pytest.raises(impact_check.CheckError):
        impact_check.run_check("nowhere", repository=shop.path)


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, PROJECT], check=True)
    source = PROJECT / "src"
    files = [path for path in (source / "impact_check").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    assert {path.relative_to(source).as_posix() for path in files} <= set(
        zipfile.ZipFile(next(tmp_path.iterdir())).namelist()
    )


def test_the_readme_has_the_snippets_that_the_hook_and_action_tests_use():
    readme, page = ((PROJECT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/hook-and-ci.md"))
    assert re.findall(r"```yaml.*?```", readme, re.S) == re.findall(r"```yaml.*?```", page, re.S)[:2]
