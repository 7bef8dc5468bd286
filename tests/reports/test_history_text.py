"""The history as text and as JSON."""

import json

from histories import history_of

from impact_check.reports.history import as_json, as_text, headline, trend
from impact_check.reports.text import Page

HISTORY = history_of([2, 0, 12, -4, 0])


def text_of(history, width=None, top=5):
    return as_text(history, Page(width, False), top)


def test_the_headline_gives_the_direction_and_the_days():
    assert headline(HISTORY) == "The build's cost rose 10% in 5 commits, 2026-01-02 to 2026-01-06"
    assert headline(history_of([-5])) == "The build's cost fell 5% in 1 commit, on 2026-01-02"
    assert "did not change" in headline(history_of([3, -3]))


def test_the_dearest_come_first_and_savings_stand_apart():
    dearest, best = text_of(HISTORY).split("dearest commits")[1].split("best commits")
    assert dearest.index("Step 3") < dearest.index("Step 1")
    assert "include/core.h:7  #include <regex>, +12" in dearest
    assert "#include <regex> removed, -4" in best
    assert "Step 2" not in dearest + best


def test_top_shortens_the_lists():
    assert "Step 1" not in text_of(HISTORY, top=1)


def test_the_trend_runs_from_the_lowest_cost_to_the_highest():
    assert trend(HISTORY, 60) == "▁▂▂█▆▆"
    assert trend(history_of([0] * 500), 10) == "▁" * 10


def test_a_subject_cannot_command_the_terminal_and_wraps():
    text = text_of(history_of([1], {1: "\x1b[2J " + "word " * 30}), width=70)
    assert "\x1b" not in text
    assert max(map(len, text.splitlines())) <= 70


def test_an_empty_period_says_what_to_do():
    assert "--since" in text_of(history_of([]))
    assert text_of(history_of([], cut_short="This clone is shallow.")) == "This clone is shallow.\n"


def test_json_has_every_commit_oldest_first():
    commits = json.loads(as_json(HISTORY))["commits"]
    assert [commit["seconds_total"] for commit in commits] == [102, 102, 114, 110, 110]
    assert commits[0]["include"]["line"] == 7
    assert commits[0]["components"] == {"src": 72, "tests": 30}
    assert commits[1]["include"] is None
