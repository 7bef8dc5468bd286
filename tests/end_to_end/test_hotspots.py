"""`hotspots`: the ranking by history, what each include is needed for, and savings that a check then measures."""

import json

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import POLICY, Link, Repo, posix_only

from impact_check.analysis.hotspots import Pricer
from impact_check.check import measure
from impact_check.model.exploration import Usage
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

    head = measure(Request(directory=str(repo.path))).impact.head
    pricer = Pricer(head)
    candidates = list(pricer.candidates(lambda path: True, lambda path, target: True, limit=1000))
    rows = [pricer.row(pricer.mended(one, pricer.sample(one), {}), Usage("unused")) for one in candidates]
    assert {(row.include.path, row.include.line): (row.units, row.bytes) for row in rows} == expected
    # The search may stop early only because its bounds never put a lesser cut before a greater.
    assert [one.cost for one in candidates] == sorted((one.cost for one in candidates), reverse=True)
    for cut in hotspots(repo)["cuts"][:2]:
        assert measured_saving(repo, cut) == cut["bytes"]


def test_the_best_cuts_are_found_among_many(repo):
    files = {f"h{n}.h": PADDING * (n * 37 % 60 + 1) + including("common.h") for n in range(60)}
    repo.commit(files | {"common.h": PADDING * 500, "a.c": including(*files)})
    heaviest = sorted(files, key=lambda name: -len(files[name]))[:3]
    assert cuts(repo, "--top", "3") == [("a.c", name, 1) for name in heaviest]


@pytest.mark.parametrize("text", [b'#include "big.h" // why\r\nextern int x;\r\n', b'\n  #  include "big.h"'])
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
    assert "no compiler has checked it" in text
    assert "no earlier commits" in text
    assert "--unshallow" in text
    assert "rebuilds" not in text


@pytest.mark.parametrize(("length", "closed"), [(10_000, False), (2_000, True)])
def test_long_chains_and_cycles(repo, length, closed):
    files = {f"h{n}.h": including(f"h{(n + 1) % length}.h") for n in range(length if closed else length - 1)}
    files[f"h{length - 1}.h"] = files.get(f"h{length - 1}.h", "") + "int end();"
    repo.commit(files | {"a.c": including("h0.h"), "b.c": including("h0.h")})
    assert cuts(repo, "--top", "1") == [("h0.h", "h1.h", 2)]
    assert repo.run("why", f"h{length - 1}.h", "a.c").out.count("#include") == length


ENGINE = "class Engine { public: void start(); };\n" + PADDING * 20
USERS = {f"{name}.cpp": including("car.h") + "Car car;\n" for name in "abcd"}


def garage(repo, car, **others):
    repo.commit(USERS | {"engine.h": ENGINE, "car.h": including("engine.h") + car} | others)


@pytest.mark.parametrize(
    ("car", "verdict", "text"),
    [
        ("class Car {};", "unused", "unused"),
        ("class Car { Engine* engine; };", "declaration", "a forward declaration would do: Engine"),
        ("class Car { Engine engine; };", "needed", "needed: car.h:2 holds an Engine by value"),
    ],
)
def test_each_row_says_what_is_used(repo, car, verdict, text):
    garage(repo, car)
    assert hotspots(repo, "--all")["cuts"][0]["verdict"] == verdict
    assert text in repo.run("hotspots", "--all").out


def test_a_smaller_header_keeps_its_share(repo):
    garage(repo, "class Car { Oil oil; };", **{"oil.h": "struct Oil {};" + PADDING * 20})
    repo.commit({"engine.h": including("oil.h") + ENGINE})
    [cut] = hotspots(repo)["cuts"]
    assert cut["instead"] == ['#include "oil.h"']
    repo.write({"car.h": including("oil.h") + "class Car { Oil oil; };"})
    assert repo.report()["growth"]["seconds"] == pytest.approx(-cut["seconds"], rel=0.01)


def test_a_saving_is_what_remains_once_those_who_need_the_header_include_it(repo):
    garage(repo, "class Car { Engine* engine; };", **{"a.cpp": including("car.h") + "Car car; Engine spare;"})
    [cut] = hotspots(repo)["cuts"]
    assert cut["units"] == 3
    assert cut["seconds"] == pytest.approx(cut["cost"] * 3 / 4, rel=0.01)


def test_many_units_are_sampled(repo):
    users = {f"u{n}.cpp": including("car.h") + "Car car;" + "Engine spare;" * (n % 2) for n in range(400)}
    garage(repo, "class Car {};", **users)
    assert hotspots(repo)["cuts"][0]["units"] == pytest.approx(204, rel=0.2)


def test_a_chain_has_one_row(repo):
    garage(repo, "class Car {};", **{"engine.h": including("piston.h") + "class Engine {};", "piston.h": PADDING * 20})
    assert cuts(repo) == [("car.h", "engine.h", 4)]


def test_a_library_header_is_a_row_like_any_other(repo):
    repo.commit(USERS | {"car.h": "#include <regex>\nstruct Car { std::string name; };"})
    [cut] = hotspots(repo)["cuts"]
    assert cut["target"] == "<regex>"
    assert cut["instead"] == ["#include <string>"]
    repo.write({"car.h": "#include <string>\nstruct Car { std::string name; };"})
    assert repo.report()["growth"]["seconds"] == pytest.approx(-cut["seconds"], rel=0.01)


@pytest.mark.parametrize(
    "files",
    [
        {"car.h": including("engine.h") + "class Car { Engine engine; };"},
        {"car.h": including("engine.h", "body.h"), "body.h": "class Car {};"},
        {"car.h": including("config.h") + "class Car {};", "config.h": "#define A 1\n#include <regex>\n"},
        {"car.h": '#ifdef __VMS\n#include "engine.h"\n#endif\nclass Car {};'},
        {"car.h": '#include "engine.h"  // IWYU pragma: keep\nclass Car {};'},
        {"car.h": '#include "engine.h"  // IWYU pragma: export\nclass Car {};'},
    ],
    ids=["needed", "umbrella", "configuration", "dead branch", "keep", "export"],
)
def test_what_is_left_out(repo, files):
    repo.commit(USERS | {"engine.h": ENGINE} | files)
    assert not [cut for cut in cuts(repo) if not cut[0].endswith(".cpp")]


def test_paths_narrow_both_lists(repo):
    garage(
        repo,
        "class Car {};",
        **{"tools/t.cpp": including("t.h"), "tools/t.h": PADDING, "tools2/u.c": including("tools/t.h")},
    )
    found = hotspots(repo, "tools")
    assert [cut["path"] for cut in found["cuts"]] == ["tools/t.cpp"]
    assert [header["path"] for header in found["headers"]] == ["tools/t.h"]
    assert "no file or folder nowhere" in repo.run("hotspots", "nowhere").err


def test_a_second_run_parses_nothing(repo):
    garage(repo, "class Car {};")
    first = repo.spawn("hotspots")
    second = repo.spawn("hotspots", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert second.out == first.out
    assert "tree_sitter" not in second.err


def test_no_declaration_is_asked_for_a_class_that_the_file_still_reads(repo):
    others = {"oil.h": "class Oil {};", "engine.h": "class Oil;\n" + ENGINE}
    garage(repo, including("oil.h") + "class Car { Oil* oil; };", **others)
    assert hotspots(repo)["cuts"][0]["verdict"] == "unused"


def test_a_header_with_many_includers_is_priced_for_the_widest_and_the_narrowest(repo):
    headers = {f"h{n}.h": including("engine.h") + f"int f{n}();" for n in range(40)}
    units = {f"u{n}.cpp": including(f"h{n}.h") + f"int a = f{n}();" for n in range(40)}
    repo.commit(headers | units | {"engine.h": ENGINE})
    assert sorted(cuts(repo, "--top", "50")) == sorted((path, "engine.h", 1) for path in headers)
