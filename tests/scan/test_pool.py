"""The scan's process pool."""

import multiprocessing
import os

import pytest

from impact_check.git.blobs import RepositoryBlobs
from impact_check.git.repository import Repository
from impact_check.model.change import no_progress
from impact_check.scan import pool

pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="needs two cores")


def who_reads(path, contents):
    return os.getpid(), contents


def refuse(path, contents):
    if multiprocessing.parent_process():
        raise ValueError(path)


@pytest.fixture(params=multiprocessing.get_all_start_methods())
def scan(request, repo, monkeypatch):
    """Maps a function over two files, in a pool that is started in each of the ways that Python has."""
    monkeypatch.setattr(pool, "FILES_WORTH_A_POOL", 1)
    repo.commit({"a.h": "a", "b.h": "b"})
    files = {path: repo.git("rev-parse", f"HEAD:{path}") for path in ("a.h", "b.h")}
    monkeypatch.setattr(pool, "_context", lambda: multiprocessing.get_context(request.param))
    blobs = RepositoryBlobs(Repository(str(repo.path)))
    return lambda function: pool.map_files(function, files, blobs, no_progress, "")


def test_the_work_is_done_in_other_processes(scan):
    answers = scan(who_reads)
    assert [contents for _, contents in answers.values()] == [b"a", b"b"]
    assert os.getpid() not in {process for process, _ in answers.values()}


def test_an_error_in_another_process_is_not_hidden(scan):
    with pytest.raises(ValueError, match=r"a\.h"):
        scan(refuse)
