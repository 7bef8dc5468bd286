"""The include graph of the report can be placed whatever its shape."""

from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from impact_check.reports.html.layout import Box, Link, place

NAMES = st.sampled_from([letter * (3 * number + 1) for number, letter in enumerate("abcdefghijkl")])


@settings(max_examples=150)
@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=25))
def test_boxes_fit_and_never_overlap(edges):
    boxes = {name: Box(name, "header", "", name) for edge in edges for name in edge}
    diagram = place(boxes, {edge: Link(*edge, 1, "", "kept", 0) for edge in edges})
    assert len(diagram.curves) == len({(a, b) for a, b in edges if a != b})
    for box in diagram.boxes:
        assert 0 <= box.x <= diagram.width - box.width
        assert 0 <= box.y <= diagram.height - box.height
    for a, b in combinations(diagram.boxes, 2):
        assert a.x + a.width <= b.x or b.x + b.width <= a.x or abs(a.y - b.y) >= a.height
