"""The head's graph is made from the base's. It must give what two graphs made from scratch give."""

import tempfile

import networkx
from hypothesis import given, settings
from hypothesis import strategies as st
from support import POLICY, Link, Repo, posix_only

import impact_check

NAMES = ["a.h", "b.h", "t.inc", "u.c", "v.c"]
PATHS = [folder + name for folder in ("src/", "include/", "vendor/") for name in NAMES]
LINES = [form.format(name) for name in NAMES[:3] for form in ('#include "{}"\n', "#include <{}>\n", '#define M "{}"\n')]
LINES += ["#include M\n", "#include <regex>\n", '#include "vendor/a.h"\n', "int padding;\n"]
TEXT = st.lists(st.sampled_from(LINES), max_size=4).map("".join)
CONTENTS = st.one_of(TEXT, TEXT, TEXT, TEXT, st.none(), st.sampled_from([Link("../include/a.h"), Link("b.h")]))


def reads(repo, revision):
    graph = impact_check.include_graph(f"{revision}..{revision}", repository=repo.path, cache=False)
    units = [path for path, is_unit in graph.nodes(data="unit") if is_unit]
    return {
        unit: {path: graph.nodes[path]["bytes"] for path in {unit, *networkx.descendants(graph, unit)}}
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
        repo.commit(change)
        before, after, report = reads(repo, "HEAD~1"), reads(repo, "HEAD"), repo.report("HEAD~1")
    old_name = {one["path"]: one["old_path"] for one in report["changes"] if "old_path" in one}
    pairs = {unit: (before[old], after[unit]) for unit in after if (old := old_name.get(unit, unit)) in before}
    assert report["growth"]["bytes"] == sum(sum(new.values()) - sum(old.values()) for old, new in pairs.values())
    assert {unit for unit, (old, new) in pairs.items() if old != new} <= set(report["rebuild"]["units"])
