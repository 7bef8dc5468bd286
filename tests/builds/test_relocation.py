"""Databases that were written under another path."""

import pytest
from databases import database, read
from support import posix_only

from impact_check.model.sources import Target


@pytest.fixture(autouse=True)
def committed(repo):
    repo.commit({"src/a.c": "", "src/b.c": "", "a.c": "", "Inc/x.h": "", ".gitignore": "build"})


def entries(top, compiler="gcc", flags=""):
    return [(f"{top}/src/{name}", f"{compiler} -I{top}/Inc {flags} -c {top}/src/{name}") for name in ("a.c", "b.c")]


@pytest.mark.parametrize("build", ["/mounted/project/build", "/mounted/project", "/elsewhere/out"])
def test_the_checkout_is_found_under_another_path(repo, build):
    found = read(repo, database(repo, *entries("/mounted/project"), directory=build, at="build"))
    assert found.units == ["src/a.c", "src/b.c"]
    assert found.build.compilations[0].search.before_system == ("Inc/",)


def test_the_build_folder_moves_with_its_database(repo):
    repo.write({"build/lib/flags.rsp": "-I/out/made", "build/made/config.h": ""})
    found = read(repo, database(repo, *entries("/mounted", flags="@flags.rsp"), directory="/out/lib", at="build"))
    assert found.build.compilations[0].search.before_system == ("Inc/", "build/made/")
    assert "build/made/config.h" in found.build.files


def test_another_machines_compiler_is_not_taken_for_this_ones(repo):
    [first, _] = read(repo, database(repo, *entries("/mounted"), directory="/mounted")).build.compilations
    assert first.target == Target("", "", "")
    assert first.search.installed == ()


@posix_only
@pytest.mark.parametrize("folder", [r"C:\Work\proj\Inc", "c:/work/proj/inc", "/c/Work/proj/Inc", r"..\INC"])
def test_a_database_from_windows(repo, folder):
    rows = [(rf"C:\Work\proj\SRC\{name}", f"gcc -I{folder} -c {name}") for name in ("a.c", "b.c")]
    rows.append(("C:/Work/proj/src/a.c", "gcc -c a.c"))
    found = read(repo, database(repo, *rows, directory=r"C:\Work\proj\build"))
    first = found.build.compilations[0]
    assert found.units == ["src/a.c", "src/b.c", "src/a.c"]
    assert first.search.before_system == ("Inc/",)
    assert first.search.ignores_case


def test_one_namesake_does_not_make_another_project_ours(repo):
    rows = [(f"/other/{name}", f"gcc -c /other/{name}") for name in ("lib/a.c", "x.c", "y.c")]
    assert read(repo, database(repo, *rows, directory="/other/build")).parsed.relocation.moves == ()


def test_a_build_that_was_copied_along_with_its_checkout_is_the_copys(repo, tmp_path):
    original = repo.clone(tmp_path / "original").path
    found = read(repo, database(repo, *entries(original), directory=original / "build", at="build"))
    assert found.units == ["src/a.c", "src/b.c"]
