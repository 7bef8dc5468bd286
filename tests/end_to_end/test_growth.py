"""Growth and its blame, forbidden dependencies and cycles."""

import pytest
from support import POLICY, Link, posix_only

pytestmark = pytest.mark.usefixtures("either_way")

BIG = "int big(int a, int b);   " * 39 + " " * 24 + "\n"  # 1,000 bytes
LINE = '#include "big.h"\n'
FILES = {
    "big.h": BIG,
    "core.h": "// core\n",
    "side.h": "// side\n",
    "a.c": '#include "core.h"\n#include "side.h"\n',
    "b.c": '#include "core.h"\n',
    "c.c": '#include "core.h"\n#include "big.h"\n',
}


def grow(repo, change, policy="growth: {fail: 0B}"):
    repo.commit(FILES | {POLICY: policy})
    repo.commit(change)
    return repo.report("HEAD~1")


def prices(report):
    return [(line["path"], line["line"], line["bytes"], line["units"]) for line in report["growth"]["includes"]]


def places(report):
    return [(finding["rule"], finding["path"], finding["line"]) for finding in report["findings"]]


def test_a_line_is_priced_net_of_what_its_units_already_read(repo):
    report = grow(repo, {"core.h": FILES["core.h"] + LINE})
    assert report["growth"]["bytes"] == 2000 + 3 * len(LINE)
    assert report["growth"]["units"] == 2
    assert prices(report) == [("core.h", 2, 2000, 2)]
    assert report["growth"]["text"] == [{"path": "core.h", "seconds": 0, "bytes": 3 * len(LINE), "units": 3}]
    assert [(hop["path"], hop["line"]) for hop in report["findings"][0]["chain"]] == [("a.c", 1), ("core.h", 2)]


def test_a_line_names_the_file_further_down_that_is_most_of_its_price(repo):
    grow(repo, {"thin.h": LINE, "side.h": '#include "thin.h"\n'})
    assert '#include "thin.h" adds 1.0 kB in 1 unit, mostly big.h' in repo.run("HEAD~1").out


def test_a_redundant_include_costs_nothing(repo):
    report = grow(repo, {"c.c": FILES["c.c"] + LINE, "b.c": FILES["b.c"] * 2})
    assert prices(report) == []
    assert report["growth"]["units"] == 0


def test_two_lines_that_bring_one_header_count_once_and_are_both_blamed(repo):
    report = grow(repo, {"core.h": LINE, "side.h": LINE})
    assert report["growth"]["bytes"] == 2000 + 4 * (len(LINE) - 8)
    assert prices(report) == [("core.h", 1, 2000, 2), ("side.h", 1, 1000, 1)]
    assert places(report)[:2] == [("growth", "core.h", 1), ("growth", "side.h", 1)]
    assert all(line["shared"] for line in report["growth"]["includes"])


def test_an_external_header_has_no_bytes_but_counts_its_units(repo):
    report = grow(repo, {"core.h": "#include <regex>\n"}, "growth: {fail: 2}")
    assert report["verdict"] == "fail"
    assert prices(report) == [("core.h", 1, 0, 3)]
    assert places(report) == [("growth", "core.h", 1)]


def test_a_reduction_is_good_news(repo):
    assert grow(repo, {"c.c": FILES["b.c"]})["growth"]["bytes"] == -1000 - len(LINE)
    assert "every build gets lighter" in repo.run("HEAD~1").out


def test_new_and_deleted_units_are_no_growth(repo):
    assert grow(repo, {"c.c": None, "new.c": LINE + "int n;\n" * 20})["growth"]["bytes"] == 0


def test_renames_gain_nobody_a_header(repo):
    report = grow(
        repo, {"big.h": None, "bag.h": BIG, "c.c": FILES["c.c"].replace("big", "bag"), "a.c": None, "z.c": FILES["a.c"]}
    )
    assert report["growth"]["bytes"] == 0
    assert report["growth"]["units"] == 0
    assert report["rebuild"]["units"] == ["c.c", "z.c"]


def test_a_renamed_unit_still_grows(repo):
    assert prices(grow(repo, {"a.c": None, "z.c": FILES["a.c"] + LINE})) == [("z.c", 3, 1000, 1)]


def test_the_carried_total_equals_a_fresh_one(repo):
    grow(repo, {"core.h": LINE, "b.c": None, "new.c": '#include "side.h"\nint n;\nint m;\nint k;\n'})
    repo.commit({"side.h": BIG})
    assert repo.report("HEAD~1") == repo.report("HEAD~1", "--no-cache")


def test_a_components_total_is_its_own_when_its_first_unit_moves_in(repo):
    policy = "components: [{name: part, units: [part/**], growth: {fail: 1%}}]"
    grow(repo, {"b.c": None, "part/b.c": FILES["b.c"], "core.h": LINE}, policy)
    repo.commit({"core.h": LINE * 2})
    assert repo.report("HEAD~1") == repo.report("HEAD~1", "--no-cache")


def test_a_component_has_its_own_share(repo):
    policy = (
        "components: [{name: one, units: [b.c], growth: {fail: 1%}}, {name: two, units: [c.c], growth: {fail: 0%}}]"
    )
    report = grow(repo, {"core.h": LINE}, policy)
    assert [(part["name"], part["growth_bytes"]) for part in report["components"]] == [("one", 1009), ("two", 9)]
    assert [finding["message"].partition(":")[0] for finding in report["findings"]] == ["growth in one"]


LAYERS = {
    "api/a.h": '#include "b.h"\n',
    "api/b.h": "",
    "api/debt.h": "#include <iostream>\n",
    "src/x.h": "",
    "util/u.h": "#include <iostream>\n",
}
FORBID = "forbid: [{from: [api/**], to: [src/**, <iostream>, <boost/**>], reason: Stay light.}]\nnew_cycles: warn"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"api/b.h": '\n#include "src/x.h"\n'}, [("forbid", "api/b.h", 2)]),
        ({"api/b.h": '#include "util/u.h"\n'}, [("forbid", "api/b.h", 1)]),
        ({"api/new.h": "#include <boost/a/b.hpp>\n"}, [("forbid", "api/new.h", 1)]),
        ({"api/debt.h": '#include <vector>\n#include "util/u.h"\n'}, []),
        ({"api/debt.h": None, "api/moved.h": LAYERS["api/debt.h"]}, []),
        ({"src/x.h": "#include <iostream>\n"}, []),
        ({"api/b.h": '#include "a.h"\n'}, [("cycle", "api/b.h", 1)]),
    ],
)
def test_only_new_dependencies_and_cycles_are_found(repo, change, expected):
    repo.commit(LAYERS | {POLICY: FORBID})
    repo.commit(change)
    assert places(repo.report("HEAD~1")) == expected


def test_a_forbidden_dependency_through_another_folder_names_the_line_and_the_chain(repo):
    repo.commit(LAYERS | {POLICY: FORBID, "api/b.h": '#include "util/v.h"\n', "util/v.h": ""})
    repo.write({"util/v.h": '#include "u.h"\n'})
    result = repo.run()
    assert result.code == 1
    assert "api/a.h:1 > api/b.h:1 > util/v.h:1 > util/u.h:1 > <iostream>" in result.out
    assert "Stay light." in result.out


@posix_only
@pytest.mark.parametrize("also", [{}, {"link.h": Link("src/x.h")}])
def test_old_debt_that_comes_into_use_and_stray_files_break_no_rule(repo, also):
    repo.commit(LAYERS | {POLICY: FORBID, "api/table.inc": "#include <iostream>\n"})
    repo.commit({"src/x.h": '#include "api/table.inc"\n'} | also)
    repo.write({"api/draft/b.h": '#include <iostream>\n#include "c.h"\n', "api/draft/c.h": '#include "b.h"\n'})
    assert places(repo.report("HEAD~1")) == []


def test_another_edge_in_an_old_cycle_passes(repo):
    repo.commit(
        {POLICY: "new_cycles: fail", "a.h": '#include "b.h"\n', "b.h": '#include "c.h"\n', "c.h": '#include "a.h"\n'}
    )
    repo.write({"a.h": '#include "b.h"\n#include "c.h"\n'})
    assert repo.report()["findings"] == []


TEXT = "".join(f"int declaration_{n};\n" for n in range(60))


@pytest.mark.parametrize(("extra", "verdict"), [("", "pass"), ("#include <regex>\n", "fail")])
def test_a_split_that_lightens_the_build_breaks_no_limit_on_units(repo, extra, verdict):
    files = {"all.h": TEXT + BIG, "a.h": '#include "all.h"\n', "a.c": '#include "a.h"\n'}
    repo.commit(files | {POLICY: "growth: {fail: 0}"})
    repo.commit({"part.h": "int declaration_0;\n" + extra, "a.h": '#include "part.h"\n'})
    report = repo.report("HEAD~1")
    assert report["growth"]["units"] == 1
    assert report["verdict"] == verdict


@pytest.mark.parametrize("library", ["vendor/lib.h", "lib.inc"])
def test_growth_goes_through_a_file_that_nothing_read_before(repo, library):
    policy = "sources: {exclude: [vendor]}\ngrowth: {fail: 1kB}\nforbid: [{from: [a.h], to: [<regex>]}]"
    repo.commit(
        {
            POLICY: policy,
            "a.c": '#include "a.h"\n',
            "a.h": "",
            library: LINE,
            "vendor/big.h": BIG + "#include <regex>\n",
        }
    )
    repo.commit({"a.h": (line := f'#include "{library}"\n')})
    report = repo.report("HEAD~1")
    assert report["growth"]["bytes"] == len(line + LINE + BIG + "#include <regex>\n")
    assert {place for place in places(report) if place[2]} == {("growth", "a.h", 1), ("forbid", "a.h", 1)}
    repo.commit({"a.c": '#include "a.h"\nint a;\n'})
    assert repo.report("HEAD~1") == repo.report("HEAD~1", "--no-cache")


@pytest.mark.parametrize("made", [None, "", LINE], ids=["not built", "built before", "built after"])
def test_a_template_is_priced_as_its_header(repo, made):
    repo.commit({"config.h.in": "", "big.h": BIG, "a.c": '#include "config.h"\n', ".gitignore": "config.h"})
    repo.write({"config.h.in": LINE, "config.h": made})
    assert prices(repo.report()) == [("config.h.in", 1, 1000, 1)]


def test_includes_that_the_build_writes_into_a_template_are_followed(repo):
    repo.commit(FILES | {"all.h.in": "@INCLUDES@\n", "a.c": '#include "all.h"\n', ".gitignore": "all.h"})
    repo.write({"all.h": '#include "side.h"\n', "side.h": LINE})
    assert prices(repo.report()) == [("side.h", 1, 1000, 1)]


def test_a_file_that_comes_into_reach_is_priced_as_it_is_now(repo):
    repo.commit(FILES | {"lighter.inc": LINE, "heavier.inc": ""})
    repo.write({"lighter.inc": "", "b.c": FILES["b.c"] + (line := '#include "lighter.inc"\n')})
    assert repo.report()["growth"]["bytes"] == len(line)
    repo.git("checkout", ".")
    repo.write({"heavier.inc": LINE, "b.c": FILES["b.c"] + (line := '#define M "heavier.inc"\n#include M\n')})
    assert repo.report()["growth"]["bytes"] == len(line + LINE + BIG)


@pytest.mark.parametrize("others", ["", ", {paths: [core.h], growth: {fail: 500B}}"])
def test_growth_that_takes_two_limits_together_counts_against_the_overall_one(repo, others):
    policy = "growth: {fail: 500B}\noverrides: [{paths: [api.h], growth: {fail: 500B}}" + others + "]"
    repo.commit(FILES | {POLICY: policy, "api.h": ""})
    repo.write({"core.h": '#include "api.h"\n', "api.h": LINE})
    report = repo.report()
    assert report["verdict"] == "fail"
    assert ("growth", "core.h", 1) in places(report)


def test_an_include_that_moves_out_of_an_override_is_no_growth(repo):
    policy = "growth: {fail: 500B}\noverrides: [{paths: [side.h], growth: {fail: 500B}}]"
    repo.commit(FILES | {POLICY: policy, "side.h": LINE})
    repo.write({"side.h": "", "a.c": FILES["a.c"] + LINE})
    assert repo.report()["findings"] == []


@posix_only
def test_a_file_that_is_read_under_two_names_counts_once(repo):
    repo.commit(FILES | {"link.h": Link("big.h"), POLICY: "growth: {fail: [0, 500B]}"})
    repo.commit({"c.c": FILES["c.c"] + (line := '#include "link.h"\n')})
    report = repo.report("HEAD~1")
    assert report["growth"]["bytes"] == len(line)
    assert report["growth"]["units"] == 0
    assert report["verdict"] == "pass"
    repo.commit({"big.h": BIG + "int x;\n"})
    assert repo.report("HEAD~1")["growth"]["bytes"] == len("int x;\n")
    assert repo.report("HEAD~1") == repo.report("HEAD~1", "--no-cache")


def test_a_new_library_is_blamed_on_the_line_that_brings_it_in(repo):
    library = {
        f"lib/{n}.h": "".join(f'#include "{m}.h"\n' for m in range(n + 1, min(n + 4, 200))) + "//" for n in range(200)
    }
    report = grow(repo, library | {"side.h": '#include "lib/0.h"\n'})
    assert prices(report)[0] == ("side.h", 1, sum(map(len, library.values())), 1)
    assert len(prices(report)) == 101


SCOPED = "growth: {fail: 500B}\nwaivers: [{paths: [vendor], reason: Theirs.}]\n"
SCOPED += "overrides: [{paths: [core.h], growth: {fail: 900B}}]"


def standing(report):
    return [(f["path"], f["policy_line"]) for f in report["findings"] if f["line"] and not f["waived"]]


def test_an_include_of_a_new_file_is_judged_by_the_includers_override(repo):
    assert standing(grow(repo, {"core.h": '#include "new.h"\n', "new.h": BIG}, SCOPED)) == [("core.h", 3)]


def test_a_waived_rename_offsets_nothing(repo):
    repo.commit(FILES | {POLICY: SCOPED, "vendor/old.h": BIG * 9, "side.h": '#include "vendor/old.h"\n'})
    repo.commit({"vendor/old.h": None, "vendor/new.h": BIG * 9, "side.h": '#include "vendor/new.h"\n' + LINE})
    assert standing(repo.report("HEAD~1")) == [("side.h", 1)]


def test_a_rename_under_an_override_gains_its_includers_nothing(repo):
    policy = "growth: {fail: 0}\noverrides: [{paths: [big.h, bag.h], growth: {fail: 0}}]"
    assert (
        grow(repo, {"big.h": None, "bag.h": BIG, "c.c": FILES["c.c"].replace("big", "bag")}, policy)["findings"] == []
    )


def test_a_waiver_covers_new_files_that_only_its_own_include_but_not_a_move_into_it(repo):
    repo.commit(
        FILES | {POLICY: SCOPED + "\nrebuild: {fail: 0}", "vendor/v.h": "", "side.h": '#include "vendor/v.h"\n'}
    )
    repo.commit({"vendor/v.h": '#include "new.h"\n', "new.h": "y" * 2000})
    assert repo.report("HEAD~1")["verdict"] == "pass"
    repo.commit({"big.h": None, "vendor/big.h": BIG})
    assert repo.report("HEAD~1")["verdict"] == "fail"


SHADOWED = {"api/a.h": '#include "x.h"\n', "api/x.h": "int shadow;\n", "src/x.h": '#include "api/a.h"\n'}


@pytest.mark.parametrize(
    ("base", "change", "expected"),
    [
        (SHADOWED, {"api/x.h": None}, [("forbid", "api/a.h", 1), ("cycle", "api/a.h", 1)]),
        (SHADOWED, {"api/x.h": None, "api/y.h": "int shadow;\n"}, [("forbid", "api/a.h", 1), ("cycle", "api/a.h", 1)]),
        (
            {"api/a.h": '#include "b.h"\n', "api/b.h": BIG},
            {"api/b.h": None, "src/b.h": BIG},
            [("forbid", "api/a.h", 1)],
        ),
        (
            {"x.h": '#include "y.h"\n', "y.h": '#include "x.h"\n', "a.c": ""},
            {"a.c": '#include "x.h"\n', "other/y.h": ""},
            [],
        ),
        (
            {"api/a.h": "", "b.h": "#include <iostream>\n"},
            {"api/a.h": '#include "b.h"\n', "b.h": "#include <iostream>\n#include <map>\n"},
            [("forbid", "api/a.h", 1)],
        ),
    ],
)
def test_what_is_new_when_files_move_or_old_lines_come_into_reach(repo, base, change, expected):
    repo.commit(base | {POLICY: FORBID})
    repo.commit(change)
    assert places(repo.report("HEAD~1")) == expected
