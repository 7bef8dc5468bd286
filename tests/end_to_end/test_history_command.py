"""`impact-check history`, against the check of each commit and a fresh count of each version."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import POLICY, Repo

CODE = "".join(f"template <class T> struct S{n} {{ T value; }};\n" for n in range(50))
START = {"inc/core.h": CODE, "src/a.cpp": '#include "core.h"\n', "src/b.cpp": '#include "core.h"\n', "test/t.cpp": ""}
STORY = {
    "Spread": {"inc/core.h": "#include <regex>\n" + CODE},
    "Add a unit": {"test/u.cpp": '#include "core.h"\n'},
    "Grow a source": {"test/t.cpp": "#include <map>\n"},
    "Document": {"README": "Words."},
    "Cut": {"inc/core.h": CODE},
    "Remove a unit": {"src/b.cpp": None},
    "Move a unit": {"src/a.cpp": None, "test/a.cpp": '#include "core.h"\n'},
}


@pytest.fixture
def story(repo):
    repo.commit(START)
    for subject, change in STORY.items():
        repo.commit(change, subject)
    return repo


def history(repo, *arguments):
    result = repo.run("history", *arguments, "--format", "json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def by_subject(repo, *arguments):
    return {commit["subject"]: commit for commit in history(repo, *arguments)["commits"]}


def assert_agrees(repo):
    """Each step equals its check, each total equals a fresh count, and the parts add up."""
    found = history(repo, "--commits", "100")
    assert found["commits"]
    total = found["start"]["seconds_total"]
    for commit in found["commits"]:
        check = repo.report(f"{commit['id']}~1..{commit['id']}")
        assert commit["units_total"] == check["units_total"]
        assert commit["growth_seconds"] == pytest.approx(check["growth"]["seconds"], abs=1e-6)
        assert commit["growth_percent"] == pytest.approx(check["growth"]["percent"], abs=1e-5)
        total += sum(commit["parts"].values())
        assert commit["seconds_total"] == pytest.approx(total, abs=1e-4)
        if commit is not found["commits"][-1]:
            assert commit["seconds_total"] == history(repo, f"{commit['id']}..HEAD")["start"]["seconds_total"]
    assert total == pytest.approx(history(repo, "HEAD..HEAD")["start"]["seconds_total"], abs=1e-4)


def test_every_step_equals_its_check(story):
    assert_agrees(story)


def test_commits_come_oldest_first(story):
    assert list(by_subject(story)) == list(STORY)
    assert list(by_subject(story, "HEAD~3..HEAD~1")) == ["Cut", "Remove a unit"]


@pytest.mark.parametrize(
    ("subject", "parts"),
    [
        ("Spread", ["headers"]),
        ("Add a unit", ["new_units"]),
        ("Grow a source", ["sources"]),
        ("Document", []),
        ("Remove a unit", ["removed_units"]),
        ("Move a unit", []),
    ],
)
def test_each_kind_of_change_has_its_part(story, subject, parts):
    assert [name for name, seconds in by_subject(story)[subject]["parts"].items() if seconds] == parts


def test_the_text_names_the_line_of_the_dearest_and_of_the_best(story):
    dearest, best = story.run("history").out.split("dearest commits")[1].split("best commits")
    assert "inc/core.h:1  #include <regex>, +" in dearest
    assert "inc/core.h:1  #include <regex> removed, -" in best


def test_the_cause_names_the_weight_below_it_and_counts_the_lines_like_it(repo):
    repo.commit({"a.cpp": "", "b.cpp": "", "thin.h": "#include <regex>\n"})
    repo.commit({"a.cpp": '#include "thin.h"\n', "b.cpp": '#include "thin.h"\n'})
    assert "in 1 unit, mostly <regex> (and 1 more line like it)" in repo.run("history").out


def test_the_end_is_what_hotspots_reports(story):
    hotspots = json.loads(story.run("hotspots", "--format", "json").out)
    assert history(story)["commits"][-1]["seconds_total"] == pytest.approx(hotspots["seconds_total"], abs=1e-3)


def test_components_follow_a_unit_that_moves(story):
    story.write({POLICY: "components: [{name: lib, units: [src/]}, {name: tests, units: [test/]}]"})
    commits = by_subject(story)
    assert commits["Spread"]["components"]["lib"] > commits["Cut"]["components"]["lib"] > 0
    assert commits["Move a unit"]["components"] == {"lib": 0, "tests": commits["Move a unit"]["seconds_total"]}


def test_top_folders_stand_in_for_components(story):
    assert list(history(story, "HEAD~4..HEAD~3")["start"]["components"]) == ["src/", "test/"]


def test_the_page_is_chosen_by_its_suffix(story, tmp_path):
    story.run("history", "--output", tmp_path / "page.html")
    assert "Dearest commits" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_uncommitted_work_is_neither_read_nor_touched(story):
    before = history(story)
    story.write({"inc/core.h": "#include <future>\n"})
    assert history(story) == before
    assert story.git("status", "--porcelain") == "M inc/core.h"


@pytest.mark.parametrize(("since", "count"), [("2 weeks ago", 7), ("1 January 2000", 7), ("2999-01-01", 0)])
def test_since(story, since, count):
    assert len(history(story, "--since", since)["commits"]) == count


@pytest.mark.parametrize(
    "arguments", [["--since", "03/04/2027"], ["--since", "soon"], ["--commits", "0"], ["no..HEAD"]]
)
def test_bad_bounds_are_refused(story, arguments):
    result = story.run("history", *arguments)
    assert result.code == 2
    assert "Unexpected" not in result.err


@pytest.mark.parametrize("format", ["text", "html"])
@pytest.mark.parametrize("commits", [0, 1])
def test_too_little_history_is_no_error(repo, commits, format):
    for _ in range(commits):
        repo.commit(START)
    assert "no commit to replay" in repo.run("history", "--format", format).out


def test_a_history_that_starts_without_units(repo):
    repo.commit({"README": ""})
    repo.commit(START)
    assert_agrees(repo)
    assert "cost rose in 1 commit" in repo.run("history").out


def test_a_shallow_clone_ends_it_with_a_sentence(story, tmp_path):
    shallow = story.clone(tmp_path / "shallow", "--depth", "3")
    assert list(by_subject(shallow)) == ["Remove a unit", "Move a unit"]
    assert "This clone is shallow" in shallow.run("history").out
    assert "This clone is shallow" in shallow.run("init", "--dry-run").err


@pytest.mark.parametrize("command", [["history"], ["hotspots"], ["init", "--dry-run"], ["budget"]])
def test_missing_objects_end_it_without_gits_error(story, tmp_path, command):
    story.git("config", "uploadpack.allowFilter", "true")
    partial = story.clone(tmp_path / "partial", "--filter=tree:0")
    shutil.move(story.path, tmp_path / "gone")
    result = partial.run(*command)
    assert result.code == 0, result.err
    assert command == ["budget"] or "This clone lacks objects" in result.out + result.err


def test_submodules_count_as_in_the_check(story, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"lib.h": CODE * 20, "lib.cpp": '#include "lib.h"\n'})
    story.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    story.commit({"inc/core.h": '#include "lib.h"\n'})
    story.commit({"inc/core.h": '#include "lib.h"\nint more;\n'})
    Repo(story.path / "lib").commit({"lib.h": CODE * 30})
    story.commit(message="Update the library")
    story.commit({"test/t.cpp": '#include "lib.h"\n'})
    assert by_subject(story)["Update the library"]["cause"]["path"] == "lib/lib.h"
    assert_agrees(story)


def test_a_submodule_that_lacks_an_old_commit_is_named_and_the_parts_still_add_up(story, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"lib.h": CODE})
    story.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    story.write({"inc/core.h": '#include "lib.h"\n'})
    story.git("commit", "-m", "Add the library", "--include", "inc/core.h")
    library.clone(story.path / "lib")
    story.commit(message="Update the library")
    found = history(story, "--commits", "3")
    change = found["commits"][-1]["seconds_total"] - found["start"]["seconds_total"]
    assert sum(found["parts"].values()) == pytest.approx(change, abs=1e-4)
    assert "lacks commit" in found["warnings"][0]


PATHS = ["a/x.h", "b/x.h", "a/y.h", "z.h", "a/one.cpp", "b/two.cpp", "three.c"]
LINES = ['#include "x.h"', '#include "y.h"', '#include "z.h"', "#include <vector>", "struct S { int s; };"]
LINES += ["#ifdef _WIN32\n#include <windows.h>\n#endif", "#ifdef ON\n#include <map>\n#endif", "#define ON"]
TEXTS = st.none() | st.lists(st.sampled_from(LINES), max_size=3).map("\n".join)


@settings(max_examples=12)
@given(st.lists(st.dictionaries(st.sampled_from(PATHS), TEXTS, min_size=1, max_size=3), min_size=4, max_size=6))
def test_any_history_agrees_with_its_checks(tmp_path_factory, changes):
    repo = Repo(tmp_path_factory.mktemp("history"))
    repo.commit({"z.h": '#include "x.h"\n', "a/x.h": CODE, "b/two.cpp": '#include "z.h"\n'})
    for change in changes:
        repo.commit(change)
    assert_agrees(repo)
