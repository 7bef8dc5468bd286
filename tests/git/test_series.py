"""A series of comparisons equals those that checks make one by one."""

from support import Link, Repo, posix_only

from impact_check.git.compare import compare
from impact_check.git.mainline import main_line
from impact_check.git.ranges import Range
from impact_check.git.repository import Repository
from impact_check.git.series import comparisons
from impact_check.model.history import Period


def assert_equal_to_checks(repo):
    repository = Repository(str(repo.path))
    commits = main_line(repository, Period(commits=100)).commits[::-1]
    assert commits
    for commit, stepped in zip(commits, comparisons(repository, commits), strict=True):
        checked = compare(repository, Range(commit.parent, commit.id, ""))
        assert stepped.base == checked.base
        assert stepped.head == checked.head
        assert stepped.changes == checked.changes
        assert stepped.blind_spots == checked.blind_spots


def test_edits_renames_and_files_that_are_now_untracked(repo):
    text = "".join(f"int line{n};\n" for n in range(20))
    for files in (
        {"a.c": "", "b.h": text},
        {"a.c": "int a;\n"},
        {"b.h": None, "c.h": text + "int more;\n", "0.h": ""},
        {},
        {"config.h": "int tracked;\n"},
        {"a.c": "int b;\n"},
        {"config.h": None},
        {"a.c": None},
        {"d.c": ""},
    ):
        repo.commit(files)
    repo.write({"config.h": "int generated;\n"})
    assert_equal_to_checks(repo)


@posix_only
def test_links(repo):
    for files in ({"a.h": ""}, {"b.h": ""}, {"l.h": Link("a.h")}, {"c.h": ""}, {"l.h": Link("b.h")}, {"l.h": ""}, {}):
        repo.commit(files)
    assert_equal_to_checks(repo)


def test_submodules(repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"lib.h": ""})
    repo.commit({"a.c": ""})
    repo.commit({"b.c": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    for name in ("c.c", "d.c", "e.c"):
        repo.commit({name: ""})
    Repo(repo.path / "lib").commit({"lib.h": "int more;\n"})
    for name in ("f.c", "g.c", "h.c"):
        repo.commit({name: ""})
    assert_equal_to_checks(repo)
    assert_equal_to_checks(repo.clone(tmp_path / "without the submodule"))
