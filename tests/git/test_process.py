"""Git is run through a part of GitPython, and some commands are started early."""

import os
import subprocess
import sys

import pytest
from support import posix_only

from impact_check.git import process
from impact_check.git.repository import Repository


@pytest.mark.parametrize("imports", ["impact_check.git.process, git", "git, impact_check.git.process"])
def test_a_caller_still_gets_the_whole_of_gitpython(repo, imports):
    commit = repo.commit()
    script = f"import {imports}; print(git.Repo.GitCommandWrapperType().rev_parse('HEAD'))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=repo.path, text=True).strip() == commit


def test_an_early_answer_is_used_once(repo):
    first, repository = repo.commit(), Repository(str(repo.path))
    with process.starting_early():
        repository.find("HEAD")
    second = repo.commit()
    assert repository.find("HEAD") == first
    assert repository.find("HEAD") == second


@posix_only
@pytest.mark.parametrize("arguments", [[], ["HEAD~1"], ["affected", "--staged"], ["why", "a.h"]])
def test_starting_early_runs_no_listing_twice(repo, tmp_path, arguments):
    repo.commit({"a.c": '#include "a.h"\n', "a.h": ""})
    repo.commit({"a.h": "int a;\n"})
    assert repo.spawn(*arguments, env={"GIT_TRACE": str(tmp_path / "trace")}).code == 0
    assert (tmp_path / "trace").read_text().count("git ls-tree") == 1


@posix_only
def test_an_old_git_is_refused(repo, tmp_path):
    (old := tmp_path / "git").write_text("#!/bin/sh\necho git version 2.29.2\n")
    old.chmod(0o755)
    result = repo.spawn(env={"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    assert result.code == 2
    assert "git 2.29.2 is too old. Install git 2.30 or later." in result.err
