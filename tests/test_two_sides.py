"""The head's graph is made from the base's. It must give what two graphs made from scratch give."""

import os
import random
import tempfile
from unittest import mock

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import POLICY, Link, Repo, posix_only

import impact_check
from impact_check.check import measure
from impact_check.includes import scope
from impact_check.includes.expansion import expand
from impact_check.model.change import Selection
from impact_check.request import Request

NAMES = ["a.h", "b.h", "t.inc", "u.c", "v.c"]
PATHS = [folder + name for folder in ("src/", "include/", "vendor/") for name in NAMES]
LINES = [form.format(name) for name in NAMES[:3] for form in ('#include "{}"\n', "#include <{}>\n", '#define M "{}"\n')]
LINES += ["#include M\n", "#include <regex>\n", '#include "vendor/a.h"\n', "int padding;\n"]
TEXT = st.lists(st.sampled_from(LINES), max_size=4).map("".join)
CONTENTS = st.one_of(TEXT, TEXT, TEXT, TEXT, st.none(), st.sampled_from([Link("../include/a.h"), Link("b.h")]))


def reads(repo):
    """For each unit, the size of each file that it reads, under any name."""
    graph = impact_check.include_graph("HEAD..HEAD", repository=repo.path, cache=False)
    real = {path: os.path.realpath(repo.path / path) if (repo.path / path).exists() else path for path in graph}
    units = [path for path, is_unit in graph.nodes(data="unit") if is_unit]
    return {
        unit: {real[path]: graph.nodes[path]["bytes"] for path in {unit, *networkx.descendants(graph, unit)}}
        for unit in units
    }


@posix_only
@settings(max_examples=100)
@given(
    st.dictionaries(st.sampled_from(PATHS), CONTENTS, min_size=8),
    st.dictionaries(st.sampled_from(PATHS), CONTENTS, min_size=1, max_size=3),
)
def test_growth_is_the_difference_of_two_whole_graphs(base, change):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = Repo(folder)
        repo.commit(base | {POLICY: "sources: {exclude: [vendor]}"})
        before = reads(repo)
        repo.commit(change)
        after, report = reads(repo), repo.report("HEAD~1")
    old_name = {one["path"]: one["old_path"] for one in report["changes"] if "old_path" in one}
    pairs = {unit: (before[old], after[unit]) for unit in after if (old := old_name.get(unit, unit)) in before}
    assert report["growth"]["bytes"] == sum(sum(new.values()) - sum(old.values()) for old, new in pairs.values())
    assert {unit for unit, (old, new) in pairs.items() if old != new} <= set(report["rebuild"]["units"])


def macro_values(repo, revision):
    head = measure(Request(directory=repo.path, selection=Selection(revision), use_cache=False)).graph
    return {path: set(head.hops(path, likely=False)) for path in head.units}, set(head.implied), head.unevaluated()


@pytest.mark.parametrize("bound", [scope.MAX_FILES, 3])
def test_the_values_of_macros_are_those_of_a_graph_made_from_scratch(repo, monkeypatch, bound):
    monkeypatch.setattr(scope, "MAX_FILES", bound)
    chance = random.Random(bound)
    paths = [folder + stem + suffix for folder in ("src/", "include/") for stem in "abcdef" for suffix in (".h", ".c")]
    forms = ['#include "{}.h"\n'] * 3 + ['#define M "{}.h"\n', "#define M <{}.h>\n", "#include M\n", "int {};\n"]

    def contents():
        lines = [chance.choice(forms).format(chance.choice("abcdef")) for _ in range(chance.randrange(3))]
        return None if chance.random() < 0.3 else "".join(lines)

    repo.commit({path: contents() for path in paths})
    for _ in range(80):
        repo.commit({chance.choice(paths): contents()})
        assert macro_values(repo, "HEAD~1..HEAD") == macro_values(repo, "HEAD..HEAD")


WITH_A_MACRO = {"a.c": '#include "m.h"\n#include M\n', "m.h": '#define M "x.h"\n', "b.c": "", "b.h": ""}


@pytest.mark.parametrize(
    ("change", "expansions"),
    [
        ({"b.c": '#include "b.h"\n', "new.c": "", "b.h": None}, 1),
        ({"m.h": '#define M "x.h"\n#define OTHER\n'}, 1),
        ({"m.h": '#define M "b.h"\n'}, 2),
        ({"m.h": '#define M "x.h"\n#include "b.h"\n'}, 2),
        ({"x.h": ""}, 2),
        ({"b.c": '#include "a.c"\n'}, 2),
    ],
)
def test_macros_are_expanded_again_only_for_a_change_that_bears_on_them(repo, change, expansions):
    repo.commit(WITH_A_MACRO)
    repo.commit(change)
    with mock.patch("impact_check.includes.graph.expand", wraps=expand) as spy:
        repo.affected("HEAD~1")
    assert spy.call_count == expansions


def test_todays_head_serves_as_tomorrows_base_in_spite_of_a_stray_file(repo):
    repo.commit(WITH_A_MACRO)
    repo.write({"notes.txt": ""})
    with mock.patch("impact_check.includes.graph.expand", wraps=expand) as spy:
        for text in ("int b;\n", "long b;\n"):
            repo.write({"b.c": text})
            repo.git("commit", "-qam", "Edit")
            repo.affected("HEAD~1")
    assert spy.call_count == 1
