"""A trailer waives the range up to its commit, and what follows is judged from there."""

import pytest
from support import POLICY

WAIVER = "Log\n\nImpact-Waiver: Every unit logs"
HEAVY = '#include "heavy.h"\n'
HUGE = '#include "huge.h"\n'


@pytest.fixture
def project(repo):
    units = {f"u{number}.c": '#include "core.h"\n' for number in range(4)}
    headers = {"core.h": "", "heavy.h": "int heavy();\n" * 100, "huge.h": "int huge();\n" * 1000}
    repo.commit(units | headers | {POLICY: "growth: {fail: 1kB}\n"})
    repo.git("tag", "start")
    return repo


@pytest.fixture
def waived(project):
    project.commit({"core.h": HEAVY}, WAIVER)
    return project


def standing(report):
    return [(finding["path"], finding["line"]) for finding in report["findings"] if not finding["waived"]]


def test_a_waived_failure_is_headed_waived(waived):
    result = waived.run("start")
    assert result.code == 0
    assert result.out.startswith("WAIVED  rebuild 4 of 4")


def test_a_trailer_covers_earlier_commits(project):
    project.commit({"core.h": HEAVY})
    project.commit(message=WAIVER)
    assert project.report("start..HEAD")["verdict"] == "pass"


def test_a_later_commit_under_the_limit_passes(waived):
    waived.commit({"core.h": HEAVY + "int more;\n"})
    assert waived.report("start..HEAD")["verdict"] == "pass"


@pytest.mark.parametrize("selection", [["start"], ["start..HEAD"], ["start", "--staged"]])
def test_a_later_commit_over_the_limit_fails_for_its_own_line(waived, selection):
    waiver = waived.git("rev-parse", "--short=7", "HEAD")
    waived.commit({"core.h": HEAVY + HUGE})
    report = waived.report(*selection)
    assert standing(report) == [("core.h", 2)]
    assert f"since the waiver in {waiver}" in report["findings"][0]["message"]
    assert [finding["line"] for finding in report["findings"] if finding["waived"]] == [1]


def test_an_uncommitted_edit_is_judged(waived):
    waived.write({"core.h": HEAVY + HUGE})
    assert waived.run("start").code == 1
    assert waived.run("start", "--staged").code == 0


def test_a_second_waiver_covers_what_the_first_did_not(waived):
    waived.commit({"core.h": HEAVY + HUGE}, WAIVER)
    assert waived.run("start").code == 0


def test_a_waiver_on_a_merged_branch_covers_that_branch_alone(waived):
    waived.git("switch", "-qc", "other", "start")
    waived.commit({"u0.c": '#include "core.h"\nint more;\n'})
    waived.git("merge", "-q", "--no-edit", "main")
    assert waived.run("start").code == 0
    waived.git("switch", "-qC", "other", "start")
    waived.commit({"heavy.h": "int heavy();\n" * 100 + HUGE})
    waived.git("merge", "-q", "--no-edit", "main")
    assert standing(waived.report("start")) == [("heavy.h", 101)]


def test_what_is_merged_in_from_the_base_is_not_a_later_commit(waived):
    waived.git("switch", "-qc", "trunk", "start")
    waived.commit({"heavy.h": "int heavy();\n" * 100 + HUGE})
    waived.git("switch", "-q", "main")
    waived.git("merge", "-q", "--no-edit", "trunk")
    report = waived.report("trunk...main")
    assert report["findings"]
    assert report["verdict"] == "pass"


def test_a_waiver_never_fails_a_rule_that_the_whole_range_keeps(project):
    project.commit({"core.h": HUGE, POLICY: "growth: {fail: 1kB}\nrebuild: {warn: 1}\n"})
    project.commit({"core.h": ""}, WAIVER)
    project.commit({"core.h": HUGE + "int more;\n"})
    assert project.report("HEAD~2")["verdict"] == "warn"


@pytest.mark.parametrize("key", ["Impact Waiver", "impact_waiver"])
def test_the_key_may_be_typed_in_other_ways(project, key):
    project.commit({"core.h": HEAVY}, f"Log\n\n{key}: Every unit logs")
    assert project.report("start")["verdict"] == "pass"


@pytest.mark.parametrize("reason", ["", "<reason>"])
def test_a_trailer_with_no_reason_is_named(project, reason):
    project.commit({"core.h": HEAVY}, f"Log\n\nImpact-Waiver: {reason}")
    report = project.report("start")
    assert report["verdict"] == "fail"
    assert "gives no reason" in report["warnings"][0]
