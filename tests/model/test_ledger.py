"""The rows of a growth add up to it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_check.model.graph import Hop
from impact_check.model.impact import Blame, Growth, OwnText
from impact_check.model.ledger import figure, ledger

SECONDS = st.integers(1, 10**8).map(lambda microseconds: microseconds / 1e6)


def line(seconds, target="b.h"):
    return Blame(Hop("a.h", target, 1, f"#include <{target}>"), seconds, 0, 3, False, ())


@given(st.lists(SECONDS), st.lists(SECONDS), st.lists(SECONDS), SECONDS, st.integers(1, 5))
def test_rows_add_up_whatever_is_left_out(added, removed, text, total, limit):
    growth = Growth(
        seconds=total,
        includes=[line(seconds) for seconds in added],
        removed=[line(-seconds) for seconds in removed],
        text=[OwnText("c.h", seconds, 0, 1) for seconds in text],
    )
    rows = ledger(growth, limit)
    assert sum(row.seconds for row in rows) == pytest.approx(total, abs=1e-6)
    assert len(rows) <= limit + 2


def test_a_large_saving_comes_before_a_small_cost():
    growth = Growth(seconds=-8, includes=[line(2)], removed=[line(-10)])
    assert [row.figure for row in ledger(growth, 5)] == ["-10 s", "+2.0 s"]


def test_a_header_with_no_price_is_not_shown_as_free():
    [row] = ledger(Growth(includes=[line(0, "<acme.h>")], unpriced=["<acme.h>"]), 5)
    assert row.figure == "unpriced"


def test_a_small_time_is_not_rounded_to_nothing():
    assert figure(-0.00025) == "-0.25 ms"
