"""The hook as the manual installs it, run by real pre-commit from real `git commit` and `git push`."""

import sys

import pytest
from hosting import CORE, FAILS, FILES, GROWS, HARMLESS, HOME, WAIVED, WARNS, execute, release, shared_folder, snippet
from support import POLICY, Repo, needs

PRE_COMMIT = [sys.executable, "-m", "pre_commit"]
SKIP = {"SKIP": "impact-check"}


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    return {".pre-commit-config.yaml": snippet("hooks:").replace(HOME, release(tmp_path_factory).as_uri())}


@pytest.fixture(scope="session")
def store(tmp_path_factory, config):
    with shared_folder(tmp_path_factory, "pre-commit") as folder:
        (installer := Repo(tmp_path_factory.mktemp("installer"))).commit(config)
        code, log = execute([*PRE_COMMIT, "install-hooks"], installer.path, {"PRE_COMMIT_HOME": folder})
        assert code == 0, log
    return folder


class Work(Repo):
    def commit(self, files=None, message="Change"):
        """Past the hook."""
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "-m", message)

    def attempt(self, *arguments, **environment):
        return execute(["git", *arguments], self.path, environment)

    def try_commit(self, files, *options):
        self.write(files)
        self.git("add", "-A")
        return self.attempt("commit", "-m", "Change", *options)

    def pre_commit(self, *arguments):
        return execute([*PRE_COMMIT, *arguments], self.path)


@pytest.fixture
def empty(tmp_path, store, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(store))
    work = Work(tmp_path / "work")
    assert work.pre_commit("install", "-t", "pre-commit", "-t", "pre-merge-commit", "-t", "pre-push")[0] == 0
    work.git("init", "-q", "--bare", tmp_path / "remote.git")
    work.git("remote", "add", "origin", tmp_path / "remote.git")
    return work


@pytest.fixture
def work(empty, config):
    empty.commit(FILES | config)
    empty.git("push", "-q", "--no-verify", "origin", "main")
    return empty


def test_a_commit_with_nothing_to_say_is_quiet(work):
    code, log = work.try_commit(HARMLESS, "--quiet")
    assert code == 0
    assert [line for line in log.splitlines() if not line.startswith(("impact-check...", "- "))] == []
    assert "Passed" in log


def test_a_passing_commit_shows_its_warning(work):
    code, log = work.try_commit(WARNS)
    assert code == 0
    assert "WARN  rebuild: 2 of 4 units" in log


def test_the_way_through_that_a_failure_names_works_up_to_the_push(work):
    code, log = work.try_commit(GROWS)
    assert code == 1
    assert "core.h:3" in log
    assert 'SKIP=impact-check git commit --trailer "Impact-Waiver: <reason>"' in log

    assert work.attempt("commit", "-m", "Grow", "--trailer", "Impact-Waiver: Needed", **SKIP)[0] == 0
    code, log = work.attempt("push", "origin", "main")
    assert code == 0
    assert "reason: Needed" in log


def test_only_the_staged_part_of_a_file_is_judged(work):
    work.write(FAILS)
    work.git("add", "core.h")
    work.write(GROWS)
    code, log = work.attempt("commit", "-m", "Part")
    assert code == 1
    assert "FAIL  rebuild:" in log
    assert "FAIL  growth:" not in log
    assert (work.path / "core.h").read_text() == GROWS["core.h"]


def test_commit_path_and_commit_all_are_judged_by_their_own_index(work):
    work.write(FAILS | HARMLESS)
    assert work.attempt("commit", "-a", "-m", "All")[0] == 1
    assert work.attempt("commit", "-m", "Wide", "core.h")[0] == 1
    work.git("add", "core.h")
    assert work.attempt("commit", "-m", "Narrow", "d.cpp")[0] == 0


def test_a_commit_that_only_deletes_is_judged(work):
    code, log = work.try_commit({"core.h": None})
    assert code == 1
    assert "core.h (deleted)" in log


def test_the_first_commit_and_the_first_push_are_judged(empty, config):
    code, log = empty.try_commit(FILES | config)
    assert code == 1
    assert "4 of 4 units" in log
    empty.commit()
    code, log = empty.attempt("push", "origin", "main")
    assert code == 1
    assert "4 of 4 units" in log


def test_a_linked_worktree_is_judged_by_its_own_changes(work, tmp_path):
    work.git("worktree", "add", "-q", tmp_path / "linked")
    work.write(FAILS)
    work.git("add", "-A")
    linked = Work(tmp_path / "linked")
    assert linked.try_commit(HARMLESS)[0] == 0
    assert "FAIL  growth" in linked.try_commit(GROWS)[1]


def diverge(work, theirs, ours):
    """Publishes `theirs` on main, and leaves `ours` checked out on the branch topic."""
    work.git("branch", "topic")
    work.commit(theirs)
    work.git("push", "-q", "--no-verify", "origin", "main")
    work.git("switch", "-q", "topic")
    work.commit(ours)


def test_a_clean_merge_is_not_blamed_even_for_a_file_that_both_sides_changed(work):
    diverge(work, GROWS, FAILS)
    code, log = work.attempt("merge", "--no-edit", "main")
    assert code == 0, log
    assert "Passed" in log


def test_a_squashed_merge_is_judged_by_its_own_edits(work):
    work.git("branch", "topic")
    work.commit(GROWS)
    work.commit(HARMLESS)
    work.git("switch", "-q", "topic")
    work.commit(FAILS)
    work.git("merge", "--squash", "main")
    code, log = work.try_commit(WARNS)
    assert code == 0, log
    assert "pair.h" in log
    assert "core.h" not in log


def test_nor_is_a_merge_of_several_branches(work):
    for branch, files in (("one", WARNS), ("two", GROWS)):
        work.git("switch", "-qc", branch, "main")
        work.commit(files)
    work.git("switch", "-q", "main")
    work.commit(FAILS)
    code, log = work.attempt("merge", "--no-edit", "one", "two")
    assert code == 0, log
    assert "Passed" in log


def test_a_conflicted_merge_is_judged_by_its_own_edits(work):
    diverge(work, GROWS | {"d.cpp": "int theirs;\n"}, HARMLESS)
    assert "CONFLICT" in work.attempt("merge", "main")[1]
    code, log = work.try_commit({"d.cpp": "int both;\n", "pair.h": "int pair();\n" * 100})
    assert code == 1
    assert "pair.h" in log
    assert "core.h" not in log
    assert work.try_commit({"pair.h": FILES["pair.h"]})[0] == 0


def test_a_conflict_resolved_by_taking_one_side_is_no_edit(work):
    diverge(work, GROWS, {"core.h": CORE.replace("two", "2")})
    assert "CONFLICT" in work.attempt("merge", "main")[1]
    assert work.try_commit(GROWS)[0] == 0


def test_a_push_is_judged_by_its_commits_not_by_the_checkout(work):
    work.git("switch", "-qc", "topic")
    work.commit(FAILS)
    work.commit(HARMLESS)
    work.git("switch", "-q", "main")
    code, log = work.attempt("push", "origin", "topic")
    assert code == 1
    assert "4 of 4 units" in log
    assert "SKIP=impact-check git push" in log
    assert work.attempt("push", "origin", "topic", **SKIP)[0] == 0


@pytest.mark.parametrize("catch_up", [("merge", "--no-verify", "--no-edit"), ("rebase",)], ids=lambda words: words[0])
def test_a_push_is_not_blamed_for_catching_up(work, catch_up):
    diverge(work, GROWS, HARMLESS)
    work.git("push", "-q", "--no-verify", "origin", "topic")
    work.git(*catch_up, "main")
    work.commit(WARNS)
    code, log = work.attempt("push", "--force", "origin", "topic")
    assert "core.h" not in log
    assert "pair.h" in log
    assert code == (catch_up == ("rebase",))  # The rebased d.cpp is pushed anew, and makes a third unit.


def test_a_waiver_that_is_merged_in_does_not_cover_the_push(work):
    work.git("branch", "topic")
    work.commit(WARNS, WAIVED)
    work.git("push", "-q", "--no-verify", "origin", "main")
    work.git("switch", "-q", "topic")
    work.commit(HARMLESS)
    work.git("push", "-q", "--no-verify", "origin", "topic")
    work.git("merge", "--no-verify", "--no-edit", "main")
    work.commit(FAILS)
    assert work.attempt("push", "origin", "topic")[0] == 1


def test_from_ref_and_to_ref_name_the_range(work):
    work.commit(FAILS)
    work.commit(HARMLESS)
    assert work.pre_commit("run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")[0] == 0
    code, log = work.pre_commit("run", "--from-ref", "HEAD~2", "--to-ref", "HEAD~1")
    assert code == 1
    assert "3 of 4 units" in log


def test_all_files_validates_the_policy_even_in_ci(work, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    code, log = work.pre_commit("run", "--all-files")
    assert code == 0
    assert "no change to judge" in log
    work.commit({POLICY: "rebiuld: {fail: 1}\n"})
    code, log = work.pre_commit("run", "--all-files")
    assert code == 1
    assert "Did you mean rebuild?" in log


@needs("prek", "uv")
def test_prek_runs_the_hook_too(tmp_path, config, monkeypatch):
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))
    work = Work(tmp_path / "work")
    work.commit(FILES | config)
    work.git("clone", "-q", "--bare", ".", tmp_path / "remote.git")
    work.git("remote", "add", "-f", "origin", tmp_path / "remote.git")
    assert execute(["prek", "install", "-t", "pre-commit", "-t", "pre-push"], work.path)[0] == 0
    code, log = work.try_commit(WARNS)
    assert code == 0, log
    assert "WARN  rebuild" in log
    assert "SKIP=impact-check git commit" in work.try_commit(FAILS)[1]
    work.commit()
    code, log = work.attempt("push", "origin", "main")
    assert code == 1, log
    assert "SKIP=impact-check git push" in log
