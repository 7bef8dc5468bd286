"""The example policy of the first release still loads, and still means the same."""

import re
from pathlib import Path

from impact_check.policy.load import parse_policy

RELEASED = Path(__file__).with_name("released-example.yaml").read_text()
EVERY_KEY_ON = re.sub(r"(?m)^# (?=\w+:( fail)?$|  )", "", RELEASED)


def test_it_loads_with_every_key_on():
    policy = parse_policy(EVERY_KEY_ON.encode(), "released")
    keys = {"rebuild", "growth", "waive_by", "overrides", "components", "forbid", "new_cycles", "waivers", "sources"}
    assert keys <= policy.lines.keys()


def test_its_count_of_units_is_still_a_limit():
    limits = parse_policy(RELEASED.encode(), "released").rules.growth.warn.each
    assert [limit.measure for limit in limits] == ["percent", "units"]
