"""The dates that a waiver's `until` takes."""

from datetime import date

import pytest

from impact_check.model.errors import CheckError
from impact_check.policy.load import parse_policy


def until(written):
    policy = parse_policy(f"waivers:\n- paths: [a]\n  reason: r\n  until: {written}".encode(), "policy")
    return policy.rules.waivers[0].until


@pytest.mark.parametrize(
    "written",
    ["2027-06-30", "2027/06/30", "2027.6.30", "20270630", "30 June 2027", "Jun 30th, 2027", "30/06/2027", "6/30/2027"],
)
def test_a_date_that_can_mean_only_one_day(written):
    assert until(written) == date(2027, 6, 30)


@pytest.mark.parametrize("written", ["2027/04/03", "2027-4-3", "3 April 2027", "April 3, 2027", "2027-04-03T10:00Z"])
def test_a_small_day_is_clear_after_the_year_or_beside_a_name(written):
    assert until(written) == date(2027, 4, 3)


def test_equal_day_and_month_are_clear():
    assert until("04/04/2027") == date(2027, 4, 4)


@pytest.mark.parametrize(
    "written", ["03/04/2027", "3.4.2027", "30/06/27", "June 2027", "30 June", "2027", "2027-02-30", "soon", "[2027]"]
)
def test_any_other_is_refused_with_its_line(written):
    with pytest.raises(CheckError, match=r"policy:4: .*only one day"):
        until(written)
