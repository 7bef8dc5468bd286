"""The estimate of a large build's cost."""

import random

import pytest

from impact_check.analysis import cost
from impact_check.analysis.rebuild import all_units
from impact_check.check import measure
from impact_check.request import Request


def test_the_estimate_is_near_the_exact_sum(repo, monkeypatch):
    chance = random.Random(1)
    headers = {f"h{n}.h": "int f(int);\n" * chance.randrange(20, 200) for n in range(300)}
    units = {
        f"u{n}.c": "".join(f'#include "{name}"\n' for name in chance.sample(sorted(headers), 20)) for n in range(900)
    }
    repo.commit(headers | units)
    monkeypatch.setattr(cost, "_FOLLOWED", 300)
    monkeypatch.setattr(cost, "_WEIGHED", 200)
    graph = measure(Request(directory=str(repo.path))).graph
    linux = graph.numbering.layer(0)
    exact = cost.Costs(graph, all_units(graph)).of(linux)
    assert cost.Estimate(graph, all_units(graph)).of(linux) == pytest.approx(exact, rel=0.02)
