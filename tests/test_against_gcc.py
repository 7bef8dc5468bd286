"""Generated projects and edits, against `gcc -M` at both commits."""

import tempfile

import pytest
from hypothesis import given, settings
from projects import CONDITIONAL_FORMS, FORMS, edits, gcc_reads
from support import Repo, needs

pytestmark = needs("gcc")


def measure(edit):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = Repo(folder)
        repo.commit(edit[0])
        before = gcc_reads(repo.path)
        repo.commit(edit[1])
        after = gcc_reads(repo.path)
        report = repo.report("HEAD~1")
        assert report == repo.report("HEAD~1") == repo.report("HEAD~1", "--no-cache")
    affected = [unit for unit in after if edit[1].keys() & {*after[unit], *before.get(unit, ())}]
    return report, affected, before, after


@settings(max_examples=80)
@given(edits())
def test_rebuild_and_growth_equal_gccs(edit):
    report, affected, before, after = measure(edit)
    assert report["rebuild"]["units"] == affected
    grown = sum(sum(after[unit].values()) - sum(before[unit].values()) for unit in before)
    total = sum(sum(files.values()) for files in before.values())
    assert report["growth"]["bytes"] == grown
    assert report["growth"]["units"] == sum(bool(after[unit].keys() - before[unit].keys()) for unit in before)
    assert not total or report["growth"]["percent"] == pytest.approx(100 * grown / total, abs=1e-5)
    assert bool(report["growth"]["includes"]) == bool(report["growth"]["units"])


@settings(max_examples=50)
@given(edits([*FORMS, *CONDITIONAL_FORMS], namesakes=True))
def test_rebuild_is_never_too_low_among_namesakes_and_conditions(edit):
    report, affected, _, _ = measure(edit)
    assert set(affected) <= set(report["rebuild"]["units"])
