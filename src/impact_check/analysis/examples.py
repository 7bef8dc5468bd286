"""Which unit a report takes as its example."""

import re
from collections.abc import Callable

from pyroaring import BitMap

# A path with one of these as a word, such as `tests/a.c`, `a_test.cc` or `ParserTests.cpp`.
_AUXILIARY = re.compile(
    r"""
      (?<![A-Za-z]) (?i: (unit)?test(s|ing|suite)? | examples? | samples? | demos? | bench(marks?)? | fuzz(ers?|ing)?
                       | docs? | documentation | third[-_]?party | vendor ) (?![a-z])
    | (?<=[a-z0-9]) (Tests?|Benchmarks?) (?![a-z])
    """,
    re.VERBOSE,
)


def example_of(numbers: BitMap, path_of: Callable[[int], str]) -> int:
    """Returns the first of the numbers that is an ordinary source, and failing that a test or the like."""
    return next((number for number in numbers if not _AUXILIARY.search(path_of(number))), numbers.min())
