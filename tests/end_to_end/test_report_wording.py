"""What the reports say: growth that is accounted for, and nothing that does not bear on the change."""

import json
import re

import pytest
from support import POLICY

PROJECT = {
    "core.h": '#include "big.h"\n',
    "side.h": "",
    "big.h": "int big();\n" * 3000,
    "extra.h": "int extra();\n" * 2000,
    "via.h": '#include "core.h"\n#include "side.h"\n',
    **dict.fromkeys(["a_test.cpp", "b.cpp", "c.cpp"], '#include "via.h"\n'),
}
COMMENT = {"core.h": PROJECT["core.h"] + "// A comment.\n"}
SAVING = {"core.h": "", "b.cpp": PROJECT["b.cpp"] + "// A comment.\n"}
TWICE = {"core.h": PROJECT["core.h"] + '#include "extra.h"\n', "side.h": '#include "extra.h"\n'}


@pytest.fixture
def project(repo):
    repo.commit(PROJECT)
    return repo


def test_the_headline_gives_the_cost_and_no_bytes(project):
    project.write({"side.h": "#include <regex>\n"})
    text = project.run().out
    assert re.search(r"growth \+[\d.]+%( on \w+)? \(about [\d.]+ m?s more parsing in every build\)", text)
    assert not re.search(r"\d [kM]?B\b", text)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_ninja_log_gives_the_share_of_the_real_build(project, tmp_path, format):
    units = [path for path in PROJECT if path.endswith(".cpp")]
    commands = [
        {"directory": str(tmp_path), "file": f"repo/{unit}", "command": f"c++ -c repo/{unit} -o {unit}.o"}
        for unit in units
    ]
    (tmp_path / "compile_commands.json").write_text(json.dumps(commands))
    (tmp_path / ".ninja_log").write_text("# ninja log v5\n" + "".join(f"0\t4000\t1\t{unit}.o\t0\n" for unit in units))
    project.write({"side.h": "#include <regex>\n"})
    seconds = project.report("--compile-commands", tmp_path)["growth"]["seconds"]
    text = project.run("--compile-commands", tmp_path, "--format", format).out
    share = re.search(r"([\d.]+)% of the real build", text)[1]
    assert float(share) == pytest.approx(100 * seconds / 12, rel=0.05)


def test_bytes_are_shown_where_a_limit_counts_them(project):
    project.commit({POLICY: "growth: {fail: 1MB}\n"})
    project.write(COMMENT)
    assert "growth no more parsing, +42 B of text" in project.run().out


@pytest.mark.parametrize("policy", [{}, {POLICY: "growth: {fail: 1%}\n"}], ids=["no policy", "passing"])
@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_saving_names_the_removed_include(project, policy, format):
    project.commit(policy)
    project.write(SAVING)
    assert re.search(r"core\.h:1.*big\.h.*gone from 3 units", project.run("--format", format).out)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_lines_that_bring_the_same_file_are_marked_and_their_overlap_is_a_row(project, format):
    project.write(TWICE)
    text = project.run("--format", format).out
    assert text.count("(overlaps another line)") == 2
    assert "what several lines bring counts only once" in text


@pytest.mark.parametrize("change", [SAVING, TWICE, TWICE | {"big.h": "int big();\n"}])
def test_the_parts_of_the_json_add_up_to_its_growth(project, change):
    project.write(change)
    growth = project.report()["growth"]
    parts = sum(part["seconds"] for key in ("includes", "removed", "text") for part in growth[key])
    assert parts + growth["remainder_seconds"] == pytest.approx(growth["seconds"], abs=1e-5)


def test_a_header_that_costs_nothing_is_named(project):
    project.commit({"empty.h": ""})
    project.write({"side.h": '#include "empty.h"\n'})
    assert "growth none, though 3 units gain empty.h" in project.run().out


def test_a_growth_that_no_limit_counts_says_so(project):
    project.commit({POLICY: "growth: {fail: 1%}\n"})
    project.write({"b.cpp": PROJECT["b.cpp"] + "#include <regex>\n"})
    result = project.run()
    assert result.code == 0
    assert "is what sources add to themselves alone" in result.out


def test_a_rebuild_warning_takes_two_lines(project):
    project.commit({POLICY: "rebuild: {warn: 1}\n"})
    project.write(COMMENT)
    _, _, warning, hint = project.run().out.splitlines()
    assert warning.startswith("WARN  rebuild: 3 of 3 units (100%), limit 1")
    assert hint.endswith("impact-check why core.h")


@pytest.mark.parametrize("format", ["github", "sarif", "gitlab"])
def test_a_rebuild_warning_names_no_include_beside_the_diff(project, format):
    project.commit({POLICY: "rebuild: {warn: 1}\n"})
    project.write(COMMENT)
    assert "via.h" not in project.run("--format", format).out


def test_a_rebuild_failure_has_its_includes_and_starts_its_chain_at_an_ordinary_source(project):
    project.commit({POLICY: "rebuild: {fail: 1}\n"})
    project.write(COMMENT)
    text = project.run().out
    assert 'via.h:1  #include "core.h" brings 3 units' in text
    assert "e.g. b.cpp:1 > via.h:1 > core.h" in text


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_supposed_edits_have_no_growth(project, format):
    project.commit({POLICY: "components: [{name: all, units: ['*.cpp']}]\nrebuild: {fail: 1}\n"})
    assert "growth" not in project.run("--files", "core.h", "--format", format).out.lower()


def test_the_json_says_whether_growth_was_measured(project):
    assert project.report()["growth"]["measured"] is True
    assert project.report("--files", "core.h")["growth"]["measured"] is False


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_certain_is_explained(project, format):
    project.commit({"d.cpp": '#ifdef CORE\n#include "core.h"\n#endif\n'})
    text = project.run("--files", "core.h", "--format", format).out
    assert "3 certain" in text
    assert "Certain units read the change with no" in text


@pytest.mark.parametrize(
    ("operand", "edited", "spots"),
    [("descrip", "core.h", []), ("descrip", "port.c", ["port.c"]), ("CONFIG_FILE", "core.h", ["port.c"])],
)
def test_an_include_with_no_value_is_named_only_if_it_could_hide_something(project, operand, edited, spots):
    project.commit({"port.c": f"#ifdef __VMS\n#include {operand}\n#endif\n"})
    assert [spot["path"] for spot in project.report("--files", edited)["blind_spots"]] == spots


def test_blind_spots_that_say_the_same_share_a_line(project):
    project.commit({"CMakeLists.txt": "", "lib/CMakeLists.txt": ""})
    assert "blind spot: CMakeLists.txt, lib/CMakeLists.txt: A build script" in project.run("HEAD~1").out
