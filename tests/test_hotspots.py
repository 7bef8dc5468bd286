"""`hotspots`: the ranking by history, and savings that are exactly what the check then measures."""

import json

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import POLICY, Link, Repo, posix_only

from impact_check.analysis.hotspots import dearest_reach
from impact_check.analysis.savings import Savings
from impact_check.check import measure
from impact_check.request import Request

PADDING = "int pad(int a, int b);   " * 39 + " " * 24 + "\n"  # 1,000 bytes


def hotspots(repo, *arguments):
    result = repo.run("hotspots", "--format", "json", *arguments)
    assert result.code == 0, result.err
    return json.loads(result.out)


def including(*names):
    return "".join(f'#include "{name}"\n' for name in names)


def cuts(repo, *arguments):
    return [(cut["path"], cut["target"], cut["units"]) for cut in hotspots(repo, *arguments)["cuts"]]


def measured_saving(repo, cut, *arguments):
    before = (repo.path / cut["path"]).read_bytes()
    lines = before.splitlines(keepends=True)
    del lines[cut["line"] - 1]
    repo.write({cut["path"]: b"".join(lines)})
    growth = repo.report(*arguments)["growth"]["bytes"]
    repo.write({cut["path"]: before})
    return -growth


@st.composite
def projects(draw):
    """Any includes at all: cycles, repeats, empty and external headers, and units that include units."""
    names = [f"h{n}.h" for n in range(draw(st.integers(2, 8)))] + [f"u{n}.c" for n in range(draw(st.integers(1, 4)))]
    targets = st.lists(st.sampled_from([*names, "nowhere"]), max_size=3)
    return {name: (draw(targets), draw(st.sampled_from([0, 1, 2, 7]))) for name in names}


def read_by_units(project, without=None):
    """Each pair of a unit and a file that it reads, worked out the slow way."""
    lines = [(name, n, target) for name, (targets, _) in project.items() for n, target in enumerate(targets, 1)]
    graph = networkx.DiGraph([(name, target) for name, n, target in lines if (name, n) != without])
    graph.add_nodes_from(project)
    return {(u, file) for u in project if u.endswith(".c") for file in {u, *networkx.descendants(graph, u)}}


@settings(max_examples=50)
@given(project=projects())
def test_every_cut_is_found_and_saves_what_the_check_measures(tmp_path_factory, project):
    repo = Repo(tmp_path_factory.mktemp("cuts"))
    files = {name: including(*targets) + PADDING * padding for name, (targets, padding) in project.items()}
    repo.commit(files)
    expected, read = {}, read_by_units(project)
    for name, (targets, _) in project.items():
        for line, target in enumerate(targets, 1):
            lost = read - read_by_units(project, without=(name, line))
            if any(project[file][1] for _, file in lost if file in project):
                freed = sum(len(files.get(file, "")) for _, file in lost)
                own_line = len(including(target)) * sum(file == name for _, file in read)
                expected[name, line] = sum(file == target for _, file in lost), freed + own_line

    found = hotspots(repo, "--top", "100")["cuts"]
    assert {(cut["path"], cut["line"]): (cut["units"], cut["bytes"]) for cut in found} == expected
    for cut in found[:2]:
        assert measured_saving(repo, cut) == cut["bytes"]

    # The search may stop early only because its bounds never put a lesser cut before a greater.
    head = measure(Request(directory=str(repo.path))).impact.head
    savings = Savings(head, dearest_reach(head))
    weights = [
        savings.weigh(savings.losses(path, [target])) for path, target in savings.largest_first(lambda path: True)
    ]
    assert weights == sorted(weights, reverse=True)


def test_the_best_cuts_are_found_among_many(repo):
    files = {f"h{n}.h": PADDING * (n * 37 % 60 + 1) + including("common.h") for n in range(60)}
    repo.commit(files | {"common.h": PADDING * 500, "a.c": including(*files)})
    heaviest = sorted(files, key=lambda name: -len(files[name]))[:3]
    assert cuts(repo, "--top", "3") == [("a.c", name, 1) for name in heaviest]


@pytest.mark.parametrize("text", [b'#include "big.h" // why\r\nint x;\r\n', b'int x;\n  #  include "big.h"'])
def test_the_line_itself_is_counted_as_written(repo, text):
    repo.commit({"big.h": PADDING, "mid.h": text, "a.c": including("mid.h"), "b.c": including("mid.h")})
    cut = hotspots(repo)["cuts"][0]
    assert cut["path"] == "mid.h" and measured_saving(repo, cut) == cut["bytes"]


def test_a_generated_header_passes_on_what_it_includes(repo):
    repo.commit({".gitignore": "made.h\n", "made.h": including("big.h"), "big.h": PADDING, "a.c": including("made.h")})
    [cut] = hotspots(repo)["cuts"]
    assert cut["path"] == "a.c" and measured_saving(repo, cut) == cut["bytes"]


def test_a_line_that_leads_elsewhere_for_each_search_path_is_one_cut(repo):
    sources = {f"{side}.c": including("mid.h") for side in "ab"}
    repo.commit(sources | {"mid.h": "#include <port.h>\n", "a/port.h": PADDING, "b/port.h": PADDING * 2})
    database = [{"directory": str(repo.path), "file": f"{s}.c", "command": f"cc -I{s} -c {s}.c"} for s in "ab"]
    (path := repo.path.parent / "compile_commands.json").write_text(json.dumps(database))
    [cut] = [cut for cut in hotspots(repo, "--compile-commands", path)["cuts"] if cut["path"] == "mid.h"]
    assert cut["units"] == 2 and measured_saving(repo, cut, "--compile-commands", path) == cut["bytes"]


def test_excluded_files_and_forced_includes_are_not_offered(repo):
    policy = "sources: {exclude: [vendor/**], force_includes: [pch.h]}\n"
    files = {"vendor/lib.h": including("impl.h"), "vendor/impl.h": PADDING, "pch.h": PADDING}
    repo.commit(files | {POLICY: policy, "a.c": including("vendor/lib.h")})
    assert cuts(repo) == [("a.c", "vendor/lib.h", 1)]


@posix_only
def test_a_file_that_is_read_under_two_names_is_not_offered(repo):
    files = {"real.h": including("big.h"), "alias.h": Link("real.h"), "big.h": PADDING}
    repo.commit(files | {"a.c": including("real.h"), "b.c": including("alias.h")})
    assert {path for path, _, _ in cuts(repo)} == {"a.c", "b.c"}


def test_headers_are_ranked_by_units_times_edits_across_renames(repo):
    busy = "".join(f"int busy{n};\n" for n in range(30))
    repo.commit({"wide.h": "int a;", "old.h": busy, "b.c": including("wide.h"), "a.c": including("wide.h", "old.h")})
    repo.commit({"wide.h": "int b;", "old.h": busy + "int a;\n"})
    repo.commit({"old.h": busy + "int b;\n"})
    repo.commit({"old.h": None, "new.h": busy + "int b;\n", "a.c": including("wide.h", "new.h")})
    assert hotspots(repo)["headers"] == [
        {"path": "new.h", "units": 1, "edits": 3, "rebuilds": 3},
        {"path": "wide.h", "units": 2, "edits": 1, "rebuilds": 2},
    ]
    assert [header["edits"] for header in hotspots(repo, "--commits", "1")["headers"]] == [1, 0]


def test_the_text_says_what_it_assumes_and_what_history_it_lacks(repo, tmp_path):
    repo.commit({"a.h": PADDING, "a.c": including("a.h")})
    repo.commit({"a.h": PADDING * 2})
    text = repo.clone(tmp_path / "shallow", "--depth", "1").run("hotspots").out
    assert "assumes that the code compiles without that line" in text
    assert "no earlier commits" in text and "--unshallow" in text


@pytest.mark.parametrize(("length", "closed"), [(10_000, False), (2_000, True)])
def test_long_chains_and_cycles(repo, length, closed):
    files = {f"h{n}.h": including(f"h{(n + 1) % length}.h") for n in range(length if closed else length - 1)}
    files[f"h{length - 1}.h"] = files.get(f"h{length - 1}.h", "") + "int end;"
    repo.commit(files | {"a.c": including("h0.h"), "b.c": including("h0.h")})
    assert cuts(repo, "--top", "2") == [("h0.h", "h1.h", 2), ("h1.h", "h2.h", 2)]
    assert repo.run("why", f"h{length - 1}.h", "a.c").out.count("#include") == length
