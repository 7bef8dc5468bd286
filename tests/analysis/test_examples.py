"""Which unit a report takes as its example."""

import pytest
from pyroaring import BitMap

from impact_check.analysis.examples import example_of


def chosen(*paths):
    return paths[example_of(BitMap(range(len(paths))), paths.__getitem__)]


@pytest.mark.parametrize(
    "path", ["tests/a.c", "db/db_test.cc", "src/ParserTests.cpp", "test_a.c", "docs/examples/a.c", "third_party/a.c"]
)
def test_a_test_or_the_like_is_passed_over(path):
    assert chosen(path, "z.c") == "z.c"


@pytest.mark.parametrize("path", ["src/latest.c", "attestation.c", "src/Document.cpp", "demon.c", "src/Contest.cpp"])
def test_a_word_inside_another_does_not_count(path):
    assert chosen(path, "z.c") == path


def test_a_test_serves_where_there_is_nothing_else():
    assert chosen("tests/a.c", "tests/b.c") == "tests/a.c"
