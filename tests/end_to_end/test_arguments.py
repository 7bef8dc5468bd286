"""Which command the arguments name, and which format it writes."""

import json

import pytest


@pytest.fixture
def edited(repo):
    repo.commit({"a.c": '#include "a.h"\n', "a.h": "", "b.c": ""})
    repo.write({"a.h": "int a;\n"})
    repo.git("add", "a.h")
    return repo


@pytest.mark.parametrize("options", [["--no-cache"], ["--staged"], ["--format", "text"], ["--format=text", "-C", "."]])
def test_options_may_come_before_the_command(edited, options):
    assert edited.spawn(*options, "affected").out == "a.c\n"


def test_the_value_of_an_option_is_never_the_command(edited):
    edited.write({"affected": "rebuild: {fail: 0}\n"})
    assert edited.run("--policy", "affected").code == 1
    assert edited.run("--policy", "affected", "affected").out == "a.c\n"


def test_a_branch_that_is_named_like_a_command_can_be_checked(edited):
    edited.git("branch", "init")
    assert edited.report("check", "init")["range"] == "the working tree against init"


def test_an_option_without_its_value_shows_the_usage(edited):
    result = edited.run("--policy")
    assert result.code == 2
    assert "[--staged]" in result.err
    assert "expected one argument" in result.err


@pytest.mark.parametrize("command", [["check"], ["why", "a.h"]])
def test_the_suffix_of_the_output_picks_the_format(edited, command):
    edited.run(*command, "--output", "out.JSON")
    assert isinstance(json.loads((edited.path / "out.JSON").read_text()), dict)


def test_affected_writes_a_database_to_a_json_file(edited, tmp_path):
    rows = [{"directory": str(edited.path), "file": unit, "arguments": ["cc", "-c", unit]} for unit in ("a.c", "b.c")]
    (tmp_path / "compile_commands.json").write_text(json.dumps(rows))
    edited.run("affected", "--compile-commands", tmp_path, "--output", "few.json")
    assert json.loads((edited.path / "few.json").read_text()) == rows[:1]


def test_a_suffix_that_the_command_cannot_write_is_refused_unless_a_format_is_named(edited):
    assert "cannot write html" in edited.run("why", "a.h", "--output", "why.html").err
    assert not (edited.path / "why.html").exists()
    assert edited.run("why", "a.h", "--output", "why.html", "--format", "text").code == 0
