"""Generated projects and edits, against `gcc -M` at both commits."""

import json
import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st
from projects import CONDITIONAL_FORMS, FORMS, edits, gcc_reads
from support import POLICY, Repo, needs

pytestmark = needs("gcc")


def measure(edit, database):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = Repo(folder)
        repo.commit(edit[0])
        before = gcc_reads(repo.path)
        repo.commit(edit[1])
        after = gcc_reads(repo.path)
        entries = [{"directory": str(repo.path), "file": unit, "command": f"gcc -DON -I. -c {unit}"} for unit in after]
        repo.write({POLICY: "forbid: [{from: ['*.c'], to: [h0.h]}]", ".git/compile_commands.json": json.dumps(entries)})
        arguments = ["HEAD~1", *["--compile-commands=.git"] * database]
        report = repo.report(*arguments)
        assert report == repo.report(*arguments) == repo.report(*arguments, "--no-cache")
    affected = [unit for unit in after if edit[1].keys() & {*after[unit], *before.get(unit, ())}]
    return report, affected, before, after


@settings(max_examples=80)
@given(edits(), st.booleans())
def test_rebuild_growth_and_forbid_equal_gccs(edit, database):
    report, affected, before, after = measure(edit, database)
    assert report["rebuild"]["units"] == affected
    grown = sum(sum(after[unit].values()) - sum(before[unit].values()) for unit in before)
    assert report["growth"]["bytes"] == grown
    assert report["growth"]["units"] == sum(bool(after[unit].keys() - before[unit].keys()) for unit in before)
    assert bool(report["growth"]["includes"]) == bool(report["growth"]["units"])
    gained = {path for unit in after for path in after[unit].keys() - before.get(unit, {}).keys()}
    assert (report["verdict"] == "fail") == any(path.endswith("h0.h") for path in gained)


@settings(max_examples=50)
@given(edits([*FORMS, *CONDITIONAL_FORMS], namesakes=True), st.booleans())
def test_rebuild_is_never_too_low_among_namesakes_and_conditions(edit, database):
    report, affected, _, _ = measure(edit, database)
    assert set(affected) <= set(report["rebuild"]["units"])
