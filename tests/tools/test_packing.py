"""Packing the library table keeps each header's price."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.library_table.packing import TOLERANCE, pack
from tools.library_table.tracing import Node, closure

FILES = [f"file{number}" for number in range(10)]
HEADERS = [f"<{name}>" for name in "abcde"]

nodes = st.builds(Node, st.sampled_from(["one", "two"]), st.none(), st.sets(st.sampled_from(FILES), max_size=3))
graphs = st.fixed_dictionaries(dict.fromkeys(FILES + HEADERS, nodes))
weightings = st.fixed_dictionaries(dict.fromkeys(FILES + HEADERS, st.sampled_from([0, 30, 900, 50_000])))


@given(graphs, weightings)
def test_each_header_keeps_its_price_within_the_tolerance(graph, weights):
    parts = {f"{family}:{key}": part for family, each in pack(graph, weights).items() for key, part in each.items()}
    packed = {id: Node("", None, set(includes)) for id, (_, includes) in parts.items()}
    share, floor = TOLERANCE
    for header in HEADERS:
        price = sum(weights[key] for key in closure(graph, header))
        packed_price = sum(parts[id][0] for id in closure(packed, f"{graph[header].family}:{header}"))
        assert packed_price == pytest.approx(price, abs=share * price + floor)
