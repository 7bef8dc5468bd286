"""The two readings of the graph, the policy's `sources`, and blind spots."""

import pytest
from support import POLICY, Link, posix_only

from impact_check.graph import scope

BIG = "x" * 999 + "\n"


def spots(repo, *arguments):
    return {spot["path"]: spot["message"] for spot in repo.report(*arguments)["blind_spots"]}


def test_rebuild_takes_every_candidate_and_says_what_would_settle_it(repo):
    repo.commit({"one/x.h": "", "two/x.h": "", "a.c": "#include <x.h>\n", "b.c": '#include "two/x.h"\n'})
    rebuild = repo.report("--files", "two/x.h")["rebuild"]
    assert rebuild["units"] == ["a.c", "b.c"]
    assert rebuild["certain"] == 1
    assert rebuild["ambiguous"] == 1
    assert "(<x.h>). sources.include_dirs" in repo.run("--files", "two/x.h").out
    repo.write({POLICY: "sources: {include_dirs: [./one/]}"})
    assert repo.affected("--files", "two/x.h") == ["b.c"]


@pytest.mark.parametrize(
    ("unit", "include", "price"),
    [
        ("arch/arm/boot.c", "<asm/io.h>", 1000),
        ("arch/x86/boot.c", "<asm/io.h>", 2000),
        ("drivers/net.c", "<asm/io.h>", 0),
        ("drivers/net.c", "<core/mm.h>", 3000),
        ("tools/perf.c", "<core/mm.h>", 4000),
        ("include/core/inline.c", "<core/mm.h>", 3000),
        ("drivers/net.c", "<sole.h>", 6000),
        ("drivers/net.c", "<string.h>", 0),
    ],
)
def test_growth_takes_the_nearest_candidate_in_view(repo, unit, include, price):
    headers = ["arch/arm/include/asm/io.h", "arch/x86/include/asm/io.h", "include/core/mm.h", "tools/include/core/mm.h"]
    headers += ["include/uapi/core/mm.h", "far/away/sole.h", "far/away/string.h"]
    repo.commit({path: BIG * (at + 1) for at, path in enumerate(headers)} | {unit: ""})
    repo.write({unit: (line := f"#include {include}\n")})
    assert repo.report()["growth"]["bytes"] == price + len(line)
    assert (unit in spots(repo)) == (not price and "io.h" in include)


def test_excluded_files_are_no_units_and_the_last_candidates(repo):
    files = {
        "vendor/x.h": "",
        "vendor/only.h": '#include "deep.h"\n',
        "vendor/v.c": "#include <x.h>\n",
        "inc/deep.h": "",
    }
    repo.commit(
        files | {"inc/x.h": "", "a.c": "#include <x.h>\n#include <only.h>\n", POLICY: "sources: {exclude: [vendor]}"}
    )
    assert repo.affected("--files", "vendor/x.h") == []
    assert repo.affected("--files", "inc/x.h") == repo.affected("--files", "inc/deep.h") == ["a.c"]


def test_units_forced_includes_and_rebuild_all(repo):
    policy = 'sources: {units: ["*.x", "!skip.x"], force_includes: [pch.h], rebuild_all: [flags.cmake]}'
    repo.commit(
        {
            POLICY: policy,
            "a.x": "",
            "b.x": "",
            "skip.x": "",
            "c.c": "",
            "pch.h": '#include "p.h"\n',
            "p.h": "",
            "flags.cmake": "",
        }
    )
    assert repo.affected("--files", "p.h") == repo.affected("--files", "flags.cmake") == ["a.x", "b.x"]
    repo.write({"p.h": BIG, "flags.cmake": "x"})
    assert repo.report()["growth"]["bytes"] == 2000
    assert spots(repo) == {}


@pytest.mark.parametrize(
    "template", ["config.h.in", "config.h.cmake", "config.h.cmake.in", "config.hin", "config.in.h"]
)
def test_templates_are_understood(repo, template):
    repo.commit(
        {f"cmake/{template}": '#include "deep.h"\n', "deep.h": "", "a.c": '#include "gen/config.h"\n', "b.c": ""}
    )
    assert repo.affected("--files", f"cmake/{template}") == repo.affected("--files", "deep.h") == ["a.c"]
    repo.write({f"cmake/{template}": None})
    assert repo.affected() == ["a.c"]


def test_generated_headers_follow_their_inputs_and_those_imports(repo):
    policy = 'sources: {generated: {"*.proto": "{stem}.pb.h"}}'
    repo.commit(
        {POLICY: policy, "api/user.proto": 'import "api/id.proto";\n', "api/id.proto": "", "api/other.proto": ""}
    )
    repo.commit({"a.cc": '#include "gen/user.pb.h"\n', "b.cc": '#include "other.pb.h"\n'})
    assert repo.affected("--files", "api/user.proto") == repo.affected("--files", "api/id.proto") == ["a.cc"]


MACRO = {
    "pick.h": '#ifndef PORT\n#define PORT "usual.h"\n#endif\n#include PORT\n',
    "config.h": '#define PORT "mine.h"\n',
    "usual.h": "",
    "mine.h": '#define NEXT "last.h"\n#include NEXT\n',
    "last.h": "",
    "a.c": '#include "config.h"\n#include "pick.h"\n',
    "b.c": '#include "pick.h"\n',
}


@pytest.mark.parametrize("bound", [scope.MAX_ABOVE, 1])
def test_a_macro_takes_its_values_from_what_each_unit_reads(repo, monkeypatch, bound):
    monkeypatch.setattr(scope, "MAX_ABOVE", bound)
    repo.commit(MACRO)
    assert repo.affected("--files", "last.h") == ["a.c"]
    assert repo.affected("--files", "usual.h") == ["a.c", "b.c"]


def test_a_new_value_of_a_macro_is_a_new_edge(repo):
    repo.commit(
        {"config.h": '#define PORT "a.h"\n', "a.h": "", "b.h": BIG, "u.c": '#include "config.h"\n#include PORT\n'}
    )
    assert repo.affected("--files", "b.h") == []
    repo.write({"config.h": '#define PORT "b.h"\n'})
    [line] = repo.report()["growth"]["includes"]
    assert line["path"] == "u.c"
    assert line["line"] == 2
    assert line["bytes"] == 1000
    assert repo.affected("--files", "b.h") == ["u.c"]


def test_blind_spots_are_named_only_where_they_bear_on_the_change(repo):
    files = {"odd.c": "#include UNKNOWN\n", "a.c": '#include "a.h"\n', "a.h": "", "lone.h": "", "README": ""}
    repo.commit(files | {"CMakeLists.txt": ""})
    assert spots(repo, "--files", "README", "a.c") == {}
    assert "#include UNKNOWN" in spots(repo, "--files", "a.h")["odd.c"]
    assert "No unit" in spots(repo, "--files", "lone.h")["lone.h"]
    assert "build script" in spots(repo, "--files", "CMakeLists.txt")["CMakeLists.txt"]


def test_a_template_counts_beside_a_pinned_header_and_is_named_if_nothing_reads_it(repo):
    files = {"include/config.h": "", "unix/config-cmake.h.in": "", "other.h.in": "", "a.c": "#include <config.h>\n"}
    repo.commit(files | {POLICY: "sources: {include_dirs: [include]}"})
    assert repo.affected("--files", "unix/config-cmake.h.in") == ["a.c"]
    assert "sources.generated" in spots(repo, "--files", "other.h.in")["other.h.in"]


def test_a_wide_rebuild_names_its_carrier_with_a_chain_through_it(repo):
    files = {"core.h": '#include "loop.h"\n', "loop.h": '#include "core.h"\n', "mid.h": '#include "core.h"\n'}
    files |= {"a.c": '#include "core.h"\n#include "mid.h"\n', "b.c": '#include "mid.h"\n', "c.c": '#include "core.h"\n'}
    repo.commit(files | {POLICY: "rebuild: {warn: 1}"})
    [finding] = repo.report("--files", "core.h")["findings"]
    assert [(carrier["path"], carrier["units"]) for carrier in finding["carriers"]] == [("mid.h", 2)]
    assert [hop["path"] for hop in finding["chain"]] == ["b.c", "mid.h"]


def test_a_macros_value_is_priced_only_for_the_units_that_likely_read_its_include(repo):
    files = {"x/include/t.h": "", "y/include/t.h": "#include M\n", "heavy.h": "x" * 1000, "light.h": ""}
    repo.commit(files | {"x/v.c": '#define M "heavy.h"\n#include <t.h>\n'})
    repo.write({"y/u.c": '#define M "light.h"\n#include <t.h>\n', "x/v.c": '#define M "heavy.h"\n#include <t.h>\n\n'})
    repo.commit()
    assert repo.report("HEAD~1")["growth"]["bytes"] == 1
    assert repo.affected("--files", "heavy.h") == ["x/v.c"]


@posix_only
def test_a_file_that_changes_with_its_link_has_the_links_readers(repo):
    repo.commit({"a.h": "", "n/a.h": Link("../a.h"), "n/u.c": '#include "a.h"\n'})
    report = repo.report("--files", "a.h", "n/a.h")
    assert [change["units"] for change in report["changes"]] == [1, 1]
    assert report["blind_spots"] == []


@pytest.mark.parametrize(
    ("source", "header"),
    [("api/a.proto", "api/a.pb.h"), ("a.fbs", "a_generated.h"), ("parse.y", "parse.tab.h"), ("Main.ui", "ui_Main.h")],
)
def test_the_products_of_common_generators_need_no_setting(repo, source, header):
    repo.commit({source: 'import "base.proto";\n', "base.proto": "", "u.c": f'#include "{header}"\n', "v.c": ""})
    assert repo.affected("--files", source) == repo.affected("--files", "base.proto") == ["u.c"]


def test_the_input_of_another_generator_is_a_blind_spot(repo):
    repo.commit({"lex.l": "", "read.def": "", "u.c": '#include "read.def"\n'})
    assert spots(repo, "--files", "lex.l", "read.def").keys() == {"lex.l"}


NAMESAKES = {"one/x.h": "", "two/x.h": "", "one/x.c": '#include "x.h"\n', "big.h": ""}
NAMESAKES |= {"one/all.h": "#include <x.h>\n", "two/all.h": ""} | {f"t{n}.c": "#include <all.h>\n" for n in range(3)}


def test_the_ambiguous_name_that_decides_is_the_one_that_is_named(repo):
    repo.commit(NAMESAKES)
    assert repo.report("--files", "two/x.h")["rebuild"]["ambiguous_names"] == ["<x.h>"]


def test_units_that_growth_leaves_out_for_an_ambiguous_name_are_a_blind_spot(repo):
    repo.commit(NAMESAKES)
    repo.write({"one/x.h": "int x;\n"})
    assert spots(repo) == {}
    repo.write({"one/x.h": '#include "big.h"\n'})
    assert "Growth leaves out 3 units" in spots(repo)["one/x.h"]


@posix_only
def test_deleting_the_file_behind_a_link_rebuilds_the_links_readers(repo):
    repo.commit({"a.h": "", "n/link.h": Link("../a.h"), "n/u.c": '#include "link.h"\n'})
    repo.write({"a.h": None})
    assert repo.affected() == ["n/u.c"]


@pytest.mark.parametrize(
    ("spelling", "units"), [("geo/task.h", ["a.c"]), ("mach/task.h", []), ("sys/time.h", []), ("boost/any.hpp", [])]
)
def test_an_unresolved_include_may_be_any_namesake_unless_it_is_a_librarys(repo, spelling, units):
    header = f"test/{spelling.partition('/')[2]}"
    repo.commit({header: "", "a.c": f"#include <{spelling}>\n"})
    assert repo.affected("--files", header) == units
