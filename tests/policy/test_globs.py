"""The shortcuts for globs give the answers of pathspec, which they spare."""

import time

from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import PathSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from impact_check.policy.globs import Globs

NAMES = ["a", "ab", "b", "a.c", "b.h"]
PARTS = [*NAMES, "*", "**", "*.c", "a*", "?", "[ab]", "a**"]
PATHS = st.lists(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4).map("/".join), unique=True)
PATTERN = st.tuples(
    st.sampled_from(["", "", "/", "!", "!/"]),
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "/"]),
).map("".join)


@settings(max_examples=600)
@given(st.lists(PATTERN, max_size=3), PATHS)
def test_every_way_to_match_agrees_with_pathspec(patterns, paths):
    globs, reference = Globs(patterns), PathSpec.from_lines(GitIgnoreSpecPattern, patterns, backend="simple")
    expected = [position for position, path in enumerate(paths) if reference.match_file(path)]
    assert globs.select(paths) == expected
    assert [position for position, path in enumerate(paths) if globs(path)] == expected


@given(PATTERN, PATHS)
def test_a_pattern_is_unused_if_it_matches_nothing(pattern, paths):
    is_used = any(map(Globs([pattern.removeprefix("!")]), paths))
    assert list(Globs([pattern]).unused(dict.fromkeys(paths))) == ([] if is_used else [pattern])


def test_external_headers_match_only_patterns_in_angle_brackets():
    paths = ["<boost/any.hpp>", "<boost/config.hpp>", "<vector>", "boost/any.hpp"]
    assert Globs(["<boost/**>", "!<boost/config.hpp>"]).select(paths) == [0]
    assert Globs(["*"]).select(paths) == [3]


def test_many_components_cost_less_than_a_few_passes_over_the_units():
    paths = sorted(f"src/part{number % 200}/unit{number}.c" for number in range(32_000))
    components, everything = [Globs([f"src/part{number}/**"]) for number in range(200)], Globs(["*.c"])
    start = time.process_time()
    assert sum(map(everything, paths)) == len(paths)
    one_pass = time.process_time() - start
    assert sum(len(component.select(paths)) for component in components) == len(paths)
    assert time.process_time() - start < 20 * max(one_pass, 0.01)
