"""Nothing that the compiler would read is silently left out, however git hides it."""

import pytest
from support import POLICY, Link, Repo, needs, posix_only

FILES = {"core.h": "int a;\n", "a.c": '#include "core.h"\n', "b.c": '#include "kit.h"\n', "README": ""}
EDIT = {"core.h": "long a;\n"}
KIT = '#include "core.h"\n'
STRICT = "rebuild: {fail: 0}\n"


def blind_spots(report):
    return [spot["path"] for spot in report["blind_spots"]]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_to_a_flagged_file_is_a_change(repo, flag):
    repo.commit(FILES)
    repo.git("update-index", flag, "core.h")
    assert repo.affected() == []
    repo.write(EDIT)
    assert repo.affected() == ["a.c"]
    assert repo.affected("--staged") == []


@pytest.mark.parametrize(("flag", "units"), [("--assume-unchanged", ["a.c"]), ("--skip-worktree", [])])
def test_a_missing_flagged_file_is_deleted_unless_the_checkout_is_meant_to_lack_it(repo, flag, units):
    repo.commit(FILES)
    repo.git("update-index", flag, "core.h")
    repo.write({"core.h": None})
    assert repo.affected() == units


@pytest.mark.parametrize("options", [[], ["--policy", "ci/limits.yaml"]])
def test_a_policy_outside_a_sparse_checkout_applies(repo, options):
    repo.commit(FILES | {POLICY: STRICT, "ci/limits.yaml": STRICT})
    repo.git("sparse-checkout", "set", "--no-cone", "*.c", "*.h")
    repo.write(EDIT)
    assert repo.run(*options).code == 1


@posix_only
def test_so_does_one_that_a_link_leads_to(repo):
    repo.commit(FILES | {POLICY: Link("ci/limits.yaml"), "ci/limits.yaml": STRICT})
    repo.git("sparse-checkout", "set", "--cone", "src")
    repo.write(EDIT)
    assert repo.run().code == 1


def test_a_policy_that_was_deleted_from_a_sparse_checkout_does_not(repo):
    repo.commit(FILES | {POLICY: STRICT})
    repo.git("sparse-checkout", "set", "--no-cone", "*.c", "*.h", POLICY)
    repo.write(EDIT | {POLICY: None})
    assert repo.run().code == 0


@pytest.mark.parametrize("ignored", ["deps/", ""])
def test_includes_are_followed_through_a_kit_with_its_own_repository(repo, ignored):
    repo.commit(FILES | {".gitignore": ignored})
    Repo(repo.path / "deps/kit").write({"include/kit.h": KIT, "kit.c": KIT})
    repo.write(EDIT)
    assert repo.affected() == ["a.c", "b.c"]


def test_a_linked_worktree_inside_the_checkout_is_no_kit(repo):
    repo.commit(FILES)
    repo.git("worktree", "add", "-q", "branches/topic")
    repo.write(EDIT | {"branches/topic/kit.h": '#include "../../core.h"\n'})
    assert repo.affected() == ["a.c"]


@pytest.fixture
def filtered(repo):
    repo.git("config", "filter.hide.clean", "base64")
    repo.git("config", "filter.hide.smudge", "base64 -d")
    repo.commit(FILES | {".gitattributes": "kit.h filter=hide\n", "kit.h": KIT})
    return repo


@needs("base64")
@pytest.mark.parametrize("selection", ["HEAD~1", "HEAD~1..HEAD"])
def test_a_filtered_header_is_read_as_the_compiler_reads_it(filtered, selection):
    filtered.commit(EDIT)
    report = filtered.report(selection)
    assert report["rebuild"]["units"] == ["a.c", "b.c"]
    assert blind_spots(report) == []


@needs("base64")
def test_a_filtered_header_grows_by_its_edit_alone(filtered):
    filtered.write({"kit.h": KIT + "int b;\n"})
    assert filtered.report()["growth"]["bytes"] == 7
    filtered.commit()
    filtered.commit({"kit.h": ""})
    assert filtered.report("HEAD~2..HEAD~1")["growth"]["bytes"] == 7


@needs("base64")
def test_a_filtered_header_with_no_text_is_a_blind_spot_for_changed_headers(filtered, tmp_path):
    clone = filtered.clone(tmp_path / "clone")
    clone.write({"README": "More.\n"})
    assert blind_spots(clone.report()) == []
    clone.write(EDIT)
    assert blind_spots(clone.report()) == ["kit.h"]


@needs("git-lfs")
def test_git_lfs(repo, tmp_path):
    repo.git("lfs", "install", "--local", "--skip-repo")
    repo.git("lfs", "track", "kit.h")
    repo.commit(FILES | {"kit.h": KIT})
    repo.commit(EDIT)
    assert repo.affected("HEAD~1") == ["a.c", "b.c"]
    assert blind_spots(repo.clone(tmp_path / "pointers").report("HEAD~1")) == ["kit.h"]


@pytest.fixture
def without_submodule(repo, tmp_path):
    (kit := Repo(tmp_path / "kit")).commit({"kit.h": KIT})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", kit.path, "ext")
    repo.commit(FILES)
    return repo.clone(tmp_path / "clone")


def test_an_absent_submodule_is_a_blind_spot_for_a_changed_header(without_submodule):
    assert blind_spots(without_submodule.report("--files", "core.h")) == ["ext"]
    without_submodule.write(EDIT)
    [spot] = without_submodule.report()["blind_spots"]
    assert "git submodule update --init" in spot["message"]


def test_an_absent_submodule_does_not_bear_on_other_changes(without_submodule):
    without_submodule.write({"README": "More.\n", "a.c": "int a;\n"})
    assert blind_spots(without_submodule.report()) == []


def test_a_submodule_that_another_tool_filled_is_followed(without_submodule):
    without_submodule.write(EDIT | {"ext/kit.h": KIT})
    report = without_submodule.report()
    assert report["rebuild"]["units"] == ["a.c", "b.c"]
    assert blind_spots(report) == []
