"""The truth of #if expressions, against gcc."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap
from support import needs

from impact_check.preprocess import macros
from impact_check.preprocess.conditions import truth_of
from impact_check.preprocess.states import State

ONE = BitMap([0])
DEFINITIONS = {"A": "A 3", "Z": "Z 0", "LOOSE": "LOOSE 1 || 0", "SUM": "SUM 1 - 1", "F": "F(x) ((x) * 2)"}


def truth(test):
    """True, False or None, where UNKNOWN may be anything and other names are undefined."""

    def states(name):
        if name == "UNKNOWN":
            return [State(None, ONE), State(macros.UNKNOWN_MACRO, ONE)]
        return [State(macros.parse(DEFINITIONS.get(name, "")), ONE)]

    found = truth_of(test, states, ONE)
    assert found.true or found.false
    return None if found.true and found.false else bool(found.true)


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("defined A && !defined(B)", True),
        ("defined UNKNOWN && defined B", False),
        ("UNKNOWN > 2 || A == 3", True),
        ("UNKNOWN > 2 || A == 4", None),
        ("F(A) == 6 && 010 == 8 && 0x10 == 1'6", True),
        ("B", False),
        ("B(1)", None),
        ("LOOSE && 0", None),
        ("-1 > 0u", None),
        ("1 / Z", None),
        ("'a' == 97", None),
        ("true", None),
        ("(" * 3000 + "1" + ")" * 3000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_what_is_sure_is_settled(test, expected):
    assert truth(test) is expected


ATOMS = st.sampled_from(["0", "1", "7", "2u", "A", "Z", "B", "LOOSE", "SUM", "F(A)", "defined A", "defined(B)"])
SIGNS = st.sampled_from(["&&", "||", "&&", "||", "==", "!=", "<", ">=", "+", "-", "*", "&", "|", "^"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, SIGNS, inner),
        st.builds("{} {}".format, st.sampled_from("!-~"), inner),
        st.builds("({})".format, inner),
        st.builds("({} ? {} : {})".format, inner, inner, inner),
    ),
    max_leaves=7,
)


@needs("gcc")
@settings(max_examples=30)
@given(st.lists(EXPRESSIONS, min_size=30, max_size=30))
def test_what_is_settled_is_what_gcc_finds(tests):
    text = "".join(f"#define {definition}\n" for definition in DEFINITIONS.values())
    text += "".join(f"#if {test}\nyes\n#else\nno\n#endif\n" for test in tests)
    answers = subprocess.run(["gcc", "-E", "-P", "-w", "-"], input=text, text=True, capture_output=True).stdout.split()
    for test, answer in zip(tests, answers, strict=True):
        assert truth(test) in (None, answer == "yes"), test
