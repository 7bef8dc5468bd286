"""The limits that `init` fits to a history."""

from hypothesis import given
from hypothesis import strategies as st

from impact_check.policy.draft import Draft, Sample, fit_limits, write
from impact_check.policy.load import parse_policy


def samples(growths):
    return [Sample(f"{n:040x}", "Change", 0, growth) for n, growth in enumerate(growths)]


def drafted(growths):
    return Draft(samples(growths), fit_limits(samples(growths)), [], [], [])


@given(st.lists(st.floats(-100, 1000), min_size=25, max_size=120))
def test_any_history_gives_a_policy_that_loads_and_is_not_under_the_floor(growths):
    rules = parse_policy(write(drafted(growths)).encode(), "policy").rules
    assert rules.growth.fail.each[0].value >= 0.5


def test_a_calm_history_stops_nothing():
    assert drafted([0.001 * n for n in range(200)]).stopped == []


def test_a_history_in_which_nothing_grew_gets_the_floor():
    assert fit_limits(samples([0] * 30)).growth_fail == 0.5


def test_a_restless_history_stops_one_commit_in_fifty():
    assert [sample.growth for sample in drafted([0.3] * 90 + [0.9] * 8 + [4, 7]).stopped] == [7, 4]
