"""Every selection, in every kind of checkout."""

import os
import shutil

import pytest
from support import Link, Repo, linux_only, posix_only, run

FILES = {"a.h": "int a;\n", "b.h": "int b;\n", "src/a.c": '#include "../a.h"\n', "src/b.c": '#include "../b.h"\n'}
EDIT_A, EDIT_B = {"a.h": "long a;\n"}, {"b.h": "long b;\n"}


@pytest.fixture
def edited(repo):
    repo.commit(FILES)
    repo.commit(EDIT_A)
    return repo


def test_selections(edited):
    assert edited.affected() == []
    edited.write(EDIT_B)
    assert edited.affected() == ["src/b.c"]
    assert edited.affected("--staged") == []
    assert edited.affected("HEAD~1") == ["src/a.c", "src/b.c"]
    assert edited.affected("HEAD~1..HEAD") == edited.affected("HEAD~1..") == ["src/a.c"]
    assert edited.affected("--files", "a.h") == ["src/a.c"]
    edited.git("add", "-A")
    edited.write({"b.h": FILES["b.h"]})
    assert edited.affected("--staged") == ["src/b.c"]
    assert edited.affected() == []


def test_a_branch_is_compared_from_its_merge_base_unless_two_dots_say_otherwise(edited):
    edited.git("checkout", "-qb", "init", "HEAD~1")
    edited.commit(EDIT_B)
    assert edited.affected("main") == edited.affected("main...init") == ["src/b.c"]
    assert edited.affected("main..init") == ["src/a.c", "src/b.c"]
    assert edited.run("check", "init").code == 0
    edited.git("merge", "-q", "--no-edit", "main")
    assert edited.affected("HEAD~1") == ["src/a.c"]
    assert edited.affected("HEAD^2") == ["src/b.c"]


def test_first_commit(repo):
    repo.write(FILES)
    repo.git("add", "-A")
    assert repo.affected("--staged") == repo.affected() == ["src/a.c", "src/b.c"]
    repo.commit()
    assert "history is not that long" in repo.run("HEAD~1").err


def test_statuses(repo):
    repo.commit(FILES | {"old.h": "int something_long_enough;\n"})
    repo.commit({"a.h": None, "old.h": None, "new.h": "int something_long_enough;\n", "c.c": "", **EDIT_B})
    assert repo.report("HEAD~1")["changes"] == [
        {"path": "a.h", "status": "deleted", "units": 1},
        {"path": "b.h", "status": "modified", "units": 1},
        {"path": "c.c", "status": "added", "units": 1},
        {"path": "new.h", "status": "renamed", "units": 0, "old_path": "old.h"},
    ]


@posix_only
def test_a_touch_or_a_new_mode_is_no_change(edited):
    os.utime(edited.path / "a.h", (1, 1))
    (edited.path / "b.h").chmod(0o755)
    assert edited.report()["changes"] == []


@posix_only
def test_type_changes(edited):
    edited.write({"a.h": Link("b.h")})
    assert edited.affected() == ["src/a.c"]
    edited.commit()
    edited.commit(EDIT_B)
    assert edited.affected("HEAD~1") == ["src/a.c", "src/b.c"]
    edited.write({"b.h": None, "b.h/inner.h": ""})
    assert edited.affected() == ["src/a.c", "src/b.c"]


@posix_only
@pytest.mark.parametrize("spelling", ["<current/x.h>", "<x.h>"])
def test_a_link_to_a_folder_is_retargeted(repo, spelling):
    repo.commit({"v1/x.h": "", "v2/x.h": "", "inc/current": Link("../v1"), "a.c": f"#include {spelling}\n", "b.c": ""})
    repo.commit({"inc/current": Link("../v2")})
    assert repo.affected("HEAD~1") == ["a.c"]


@posix_only
def test_link_loops_lead_nowhere(repo):
    repo.commit(
        {
            "x.h": Link("y.h"),
            "y.h": Link("x.h"),
            "d": Link("d/e"),
            "a.h": "",
            "a.c": '#include "x.h"\n#include "d/a.h"\n#include "a.h"\n',
        }
    )
    assert repo.affected("--files", "a.h") == ["a.c"]


def test_start_in_a_subdirectory_of_a_linked_worktree(edited, tmp_path):
    edited.git("worktree", "add", "-q", tmp_path / "linked")
    assert run("-C", tmp_path / "linked/src", "affected", "HEAD~1").out == "src/a.c\n"
    assert run("-C", tmp_path / "linked/src", "affected", "--files", "../b.h", "a.c").out == "src/a.c\nsrc/b.c\n"


def test_files_takes_a_folder_and_suggests_names(edited):
    assert edited.affected("--files", "src") == ["src/a.c", "src/b.c"]
    assert "Did you mean src/b.c?" in edited.run("--files", "b.c").err


@pytest.mark.parametrize("options", [["--object-format=sha256"], []])
def test_sha256_index_v4_and_hostile_settings(tmp_path, options):
    repo = Repo(tmp_path, *options)
    settings = "index.version=4 core.splitIndex=true diff.relative=true diff.renames=copies diff.noprefix=true"
    settings += " diff.external=false color.ui=always core.quotepath=true log.showSignature=true core.abbrev=5"
    for setting in f"{settings} status.showUntrackedFiles=no diff.ignoreSubmodules=all core.autocrlf=true".split():
        repo.git("config", *setting.split("="))
    repo.commit(FILES)
    repo.commit(EDIT_A)
    repo.write(EDIT_B)
    assert run("-C", tmp_path / "src", "affected", "HEAD~1").out == "src/a.c\nsrc/b.c\n"


@linux_only
@pytest.mark.parametrize("name", ["new\nline", 'tab\t\\"', "-dash", ":(glob)*", "caf\udce9", "\x1b[31mred"])
def test_odd_file_names(repo, name):
    repo.commit({"a.h": "", f"{name}.c": '#include "a.h"\n'})
    repo.write({"a.h": "int a;\n", f"{name}.c": '#include "a.h"\nint b;\n'})
    assert repo.affected() == repo.report()["rebuild"]["units"] == [f"{name}.c"]
    assert repo.run().out.replace("\n", "").isprintable()


def test_a_header_is_found_in_any_letter_case(repo):
    repo.commit({"inc/Widget.h": "", "a.c": "#include <widget.h>\n", "b.c": '#include "Inc\\WIDGET.H"\n'})
    repo.git("config", "core.ignoreCase", "false")
    assert repo.affected("--files", "inc/Widget.h") == ["a.c", "b.c"]  # It may have been written on Windows.
    repo.git("config", "core.ignoreCase", "true")
    assert repo.affected("--files", "inc/Widget.h") == ["a.c", "b.c"]


def test_a_shallow_clone_names_the_command_that_mends_it(edited, tmp_path):
    edited.commit()
    clone = edited.clone(tmp_path / "clone", "--depth=1")
    result = clone.run("HEAD~2")
    assert result.code == 2
    clone.git(*result.err.partition("Run: git ")[2].split())
    assert clone.affected("HEAD~2") == ["src/a.c"]


def test_a_shallow_clone_without_the_other_branch(edited, tmp_path):
    edited.git("checkout", "-qb", "topic")
    edited.commit(EDIT_B)
    clone = edited.clone(tmp_path / "clone", "--depth=1")
    clone.git(*clone.run("origin/main").err.partition("Run: git ")[2].split())
    assert clone.affected("origin/main") == ["src/b.c"]


def test_sparse_partial_clone(repo, tmp_path):
    units = {f"far/u{n:02}.c": f'#include "a.h"\nint u{n};\n' for n in range(20)}
    repo.commit(FILES | units)
    repo.commit(EDIT_A)
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "--sparse-index", "src")
    offline = Repo(shutil.copytree(clone.path, tmp_path / "offline"))
    offline.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    assert clone.affected("HEAD~1") == [*units, "src/a.c"]
    result = offline.run("HEAD~1")
    assert result.code == 2
    assert "partial clone" in result.err


def test_a_submodule_bump(repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"x.h": "", "y.h": "", "x.c": '#include "x.h"\n'})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.commit({"a.c": "#include <x.h>\n", "b.c": "#include <y.h>\n"})
    Repo(repo.path / "lib").commit({"x.h": "int x;\n"})
    assert repo.affected() == ["a.c", "lib/x.c"]
    repo.git("add", "lib")
    in_a_hook = {"GIT_INDEX_FILE": ".git/index", "GIT_DIR": str(repo.path / ".git")}
    assert repo.spawn("affected", "--staged", env=in_a_hook).out == "a.c\nlib/x.c\n"
    repo.commit()
    assert repo.affected("HEAD~1..HEAD") == ["a.c", "lib/x.c"]
    (repo.path / "lib/y.h").write_text("int y;\n")
    assert repo.affected() == repo.spawn("affected", env=in_a_hook).out.split() == ["b.c"]
    [spot] = repo.clone(tmp_path / "bare").report("HEAD~1")["blind_spots"]
    assert spot["path"] == "lib"
    assert "not checked out" in spot["message"]


def test_a_hook_in_a_linked_worktree_may_start_in_a_subdirectory(edited, tmp_path):
    edited.git("worktree", "add", "-q", tmp_path / "linked")
    (linked := Repo(tmp_path / "linked")).write({"a.h": "char a;\n"})
    in_a_hook = {"GIT_DIR": linked.git("rev-parse", "--absolute-git-dir")}
    assert linked.spawn("-C", "src", "affected", env=in_a_hook).out == "src/a.c\n"


def test_a_moved_submodule_is_a_rename_of_its_files(repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"x.h": "int x;\n", "gone.h": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.commit({"a.c": "#include <x.h>\n"})
    repo.git("mv", "lib", "ext")
    Repo(repo.path / "ext").commit({"x.h": "long x;\n", "gone.h": None})
    repo.commit()
    report = repo.report("HEAD~1")
    assert report == repo.report("HEAD~1", "--no-cache")
    assert [(change["path"], change["status"]) for change in report["changes"][1:]] == [
        ("ext/x.h", "renamed"),
        ("lib/gone.h", "deleted"),
    ]
    assert report["rebuild"]["units"] == ["a.c"]
    assert report["growth"]["bytes"] == 1
    assert report["blind_spots"] == []


def test_conflicts(edited):
    edited.git("checkout", "-qb", "topic", "HEAD~1")
    edited.commit({"a.h": "char a;\n"})
    edited.git("merge", "main", check=False)
    assert edited.affected() == ["src/a.c"]
    assert "a.h has an unresolved conflict" in edited.run("--staged").err


def test_untracked_files(repo):
    repo.commit({".gitignore": "out/\n", "deep.h": "", "a.c": '#include "made.h"\n', "b.c": '#include "new.h"\n'})
    repo.write({"out/made.h": '#include "../deep.h"\n', "stray.c": '#include "deep.h"\n', "unused.h": ""})
    assert repo.report()["changes"] == []
    assert repo.affected("--files", "deep.h") == ["a.c"]
    repo.write({"new.h": "int twelve_;\n"})
    report = repo.report()
    assert report["changes"] == [{"path": "new.h", "status": "added", "units": 1}]
    assert report["growth"]["bytes"] == 13
    assert report["units_total"] == 2
    assert repo.report("--staged")["changes"] == []


def test_a_compile_database_makes_a_build_folder_only_of_one_without_sources(repo):
    repo.commit({"src/a.c": '#include "new.h"\n#include "made.h"\n', "out/README": ""})
    repo.write(dict.fromkeys(["src/compile_commands.json", "src/new.h", "out/compile_commands.json", "out/made.h"], ""))
    assert [change["path"] for change in repo.report()["changes"]] == ["src/new.h"]


@posix_only
@pytest.mark.parametrize("strays", [0, 150])
def test_a_new_file_is_found_whatever_its_name_and_the_callers_pathspec_settings(repo, monkeypatch, strays):
    names = [":top.h", "[a]/new.h", "deep/er/other.h"]
    repo.commit({".gitignore": "made.h\n", "a.c": "".join(f'#include "{name}"\n' for name in [*names, "made.h"])})
    repo.write(dict.fromkeys([*names, "deep/made.h", *(f"note{n}" for n in range(strays))], ""))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert [change["path"] for change in repo.report()["changes"]] == names


def test_errors_name_the_next_step(edited, tmp_path):
    edited.git("checkout", "-q", "--orphan", "unrelated")
    edited.commit(message="Another root")
    for result, advice in [
        (edited.run("nowhere"), "Check the spelling"),
        (edited.run("main"), "use main..HEAD"),
        (edited.run("--staged", "main..main"), "Give one of them"),
        (run("-C", tmp_path), "in a git checkout"),
        (run("-C", tmp_path / "missing"), "not a folder"),
        (edited.spawn(env={"PATH": str(tmp_path)}), "git was not found"),
    ]:
        assert result.code == 2
        assert result.out == ""
        assert advice in result.err
