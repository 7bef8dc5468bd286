"""Expanding macros."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impact_check.preprocess import macros


def expand(operand, *definitions):
    table = {macro.name: macro for macro in filter(None, map(macros.parse, definitions))}
    return macros.header_name(operand, table.get)


@pytest.mark.parametrize(
    ("operand", "definitions", "expected"),
    [
        ("S(D/a.h)", ["S(x) T(x)", "T(x) #x", "D lib"], '"lib/a.h"'),
        ("T(D/a.h)", ["T(x) # x", "D lib"], '"D/a.h"'),
        ("S(a, b)", ["S(x, y) <x ## y.h>"], "<ab.h>"),
        ("S(a.h)", ["S(args...) T(args)", "T(...) #__VA_ARGS__"], '"a.h"'),
        ("A()", ['A() "a.h"'], '"a.h"'),
        ("A", ["A B", "B A"], None),
        ("S", ["S(x) #x"], None),
    ],
)
def test_macro_expansion(operand, definitions, expected):
    assert expand(operand, *definitions) == expected


def test_a_macro_that_doubles_without_end_is_given_up():
    with pytest.raises(macros.TooComplex):
        expand("M0", *(f"M{n} M{n + 1} M{n + 1}" for n in range(60)))


WORDS = st.lists(st.sampled_from(["A", "B", "x", "(", ")", ",", "#", "##", " ", '"', "<", ">", "..."]), max_size=9).map(
    "".join
)


@settings(max_examples=1500)
@given(WORDS, WORDS, WORDS)
def test_any_macro_expands_or_is_given_up(operand, first, second):
    try:
        name = expand(f"A({operand})", f"A(x){first}", f"B{second}")
    except macros.TooComplex:
        return
    assert name is None or name[0] + name[-1] in ('""', "<>")
