"""Growth is the compiler's time, and limits judge only what the author can move."""

import json
import re

import pytest
from support import POLICY, Link, posix_only

HEAVY = "int heavy(int a, int b);\n" * 600
LINE = '#include "heavy.h"\n'
CORE = "include/app/core.h"


@pytest.fixture
def project(repo):
    """Ten units read the core header. Nothing reads the heavy one, and the policy stops it."""
    units = {f"src/u{n}.cpp": f'#include "app/core.h"\nint f{n};\n' for n in range(10)}
    repo.commit(units | {CORE: "int core();\n", "lib/heavy.h": HEAVY, POLICY: "growth: {fail: 5%}"})
    return repo


def after(repo, *changes):
    for change in changes:
        repo.commit(change)
    return repo.report("HEAD~1")


def messages(report):
    return " ".join(spot["message"] for spot in report["blind_spots"])


@pytest.mark.usefixtures("either_way")
class TestWithAndWithoutADatabase:
    def test_two_headers_that_bring_a_third_overlap(self, project):
        two = {"lib/a.h": LINE, "lib/b.h": LINE}
        growth = after(project, two, {CORE: '#include "../../lib/a.h"\n#include "../../lib/b.h"\n'})["growth"]
        assert [line["shared"] for line in growth["includes"]] == [True, True]

    def test_the_example_chain_starts_at_an_ordinary_source(self, project):
        first = {"a_test/first.cpp": '#include "app/core.h"\n'}
        finding = after(project, first, {CORE: "#include <regex>\n"})["findings"][0]
        assert finding["chain"][0]["path"] == "src/u0.cpp"

    def test_comments_are_free(self, project):
        growth = after(project, {CORE: "int core();\n" + "// Call f(x); then { g(y); }\n" * 3000})["growth"]
        assert growth["percent"] == growth["seconds"] == 0

    def test_a_library_header_has_a_price_and_a_deleted_comment_pays_for_none_of_it(self, project):
        report = after(project, {CORE: "// why\n" * 3000}, {CORE: "#include <regex>\n"})
        assert report["verdict"] == "fail"
        assert report["growth"]["includes"][0]["target"] == "<regex>"

    def test_library_headers_that_overlap_are_paid_for_once(self, project):
        alone = after(project, {CORE: "#include <string>\n"})["growth"]["seconds"]
        both = after(project, {CORE: "#include <regex>\n"}, {CORE: "#include <regex>\n#include <string>\n"})
        assert both["growth"]["seconds"] < alone / 10

    def test_what_a_source_adds_to_itself_is_reported_and_breaks_no_limit(self, project):
        report = after(project, {"src/u1.cpp": "#include <regex>\n" + HEAVY})
        assert report["verdict"] == "pass"
        assert report["growth"]["local_seconds"] == report["growth"]["seconds"] > 0

    def test_a_source_that_gets_lighter_beside_it_does_not_hide_what_spreads(self, project):
        project.commit({"src/u1.cpp": '#include "app/core.h"\n' + HEAVY})
        assert after(project, {"src/u1.cpp": '#include "app/core.h"\n', CORE: LINE})["verdict"] == "fail"

    def test_a_source_that_other_units_include_does_spread(self, project):
        project.commit({CORE: '#include "../../src/part.cpp"\n', "src/part.cpp": ""})
        assert after(project, {"src/part.cpp": LINE})["verdict"] == "fail"

    def test_a_deleted_header_that_is_still_included_is_no_saving_and_is_named(self, project):
        report = after(project, {CORE: LINE}, {"lib/heavy.h": None})
        assert report["growth"]["seconds"] == report["growth"]["units"] == 0
        assert 'Line 1: #include "heavy.h" now leads nowhere' in messages(report)

    def test_a_renamed_header_that_is_still_included_by_its_old_name_is_no_growth(self, project):
        report = after(project, {CORE: LINE}, {"lib/heavy.h": None, "lib/weighty.h": HEAVY})
        assert report["growth"]["seconds"] == report["growth"]["units"] == 0

    def test_an_unknown_header_is_unpriced_and_nothing_is_called_lighter(self, project):
        report = after(project, {CORE: LINE}, {CORE: "#include <acme/sdk.h>\n"})
        assert "<acme/sdk.h> is unpriced" in messages(report)
        assert "lighter" not in project.run("HEAD~1").out

    def test_the_policy_may_weigh_an_unknown_header(self, project):
        policy = 'growth: {fail: 3s}\nsources: {weights: {"<acme/**>": 400ms}}'
        report = after(project, {POLICY: policy}, {CORE: "int core();\n#include <acme/sdk.h>\n"})
        assert report["growth"]["seconds"] == 4
        assert report["verdict"] == "fail"
        assert report["blind_spots"] == []

    def test_a_removed_include_is_listed_with_its_saving(self, project):
        growth = after(project, {CORE: LINE}, {CORE: ""})["growth"]
        assert growth["removed"][0]["seconds"] == growth["seconds"] < 0


def test_deleting_an_unused_mock_is_no_growth(project):
    project.commit({CORE: LINE, "lib/heavy.h": None, "lib/a/heavy.h": HEAVY, "tools/b/heavy.h": ""})
    assert after(project, {"tools/b/heavy.h": None})["growth"]["seconds"] == 0


@pytest.mark.parametrize("namesake", ["src/mocks/app/core.h", "src/other/app/core.h", "other/x/heavy.h"])
def test_a_new_namesake_hides_no_growth(project, namesake):
    assert after(project, {CORE: LINE, namesake: "int m;\n"})["verdict"] == "fail"


def test_an_ignored_header_passes_growth_on(project):
    kit = '#if __has_include("opts.h")\n#include "opts.h"\n#endif\n'
    project.commit({".gitignore": "deps", "deps/kit.h": kit, CORE: '#include "kit.h"\n'})
    assert after(project, {"include/opts.h": LINE})["verdict"] == "fail"


@pytest.mark.parametrize("folder", ["build/gen", "../installed"])
def test_a_header_that_only_the_build_has_is_weighed_from_the_disk(project, folder):
    project.commit({".gitignore": "build", f"{folder}/big.h": HEAVY})
    flags = f"-Iinclude -isystem {folder}"
    entries = [{"directory": str(project.path), "file": "src/u0.cpp", "command": f"c++ {flags} -c src/u0.cpp"}]
    project.write({CORE: "#include <big.h>\n", "build/compile_commands.json": json.dumps(entries)})
    assert project.report("--compile-commands=build")["verdict"] == "fail"


@pytest.mark.parametrize(
    ("policy", "change", "advice"),
    [
        ("growth: {fail: 5%}", {CORE: LINE}, "core.h uses nothing from heavy.h"),
        ("growth: {warn: 5%}", {CORE: LINE}, "Move the include into the source files"),
        ("growth: {fail: 5%}", {CORE: HEAVY}, "Move the new code"),
        ("growth: {fail: 1kB}", {CORE: "int core();\n" + "// why\n" * 500}, "costs no compile time"),
        ("growth: {fail: 5%}\nsources: {exclude: [include]}", {CORE: HEAVY}, "another project's code"),
        ("rebuild: {fail: 1}", {CORE: "int other();\n"}, f"Split {CORE}"),
        ("rebuild: {fail: 1}", {CORE: None}, f"{CORE} is deleted"),
    ],
)
def test_advice_is_true_of_the_case(project, policy, change, advice):
    assert advice in after(project, {POLICY: policy}, change)["findings"][0]["fix"]


BAN_BOOST, BAN_SOURCES = "[<boost/**>]", "[src/**]"


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("ban", "files", "text"),
    [
        (BAN_BOOST, {"tests/stubs/boost/asio.hpp": ""}, "#include <boost/asio.hpp>\n"),
        ("[<acme/**>]", {"copy/acme/sdk.h": ""}, "#include <acme/sdk.h>\n"),
        (BAN_BOOST, {}, '#define H "boost/regex.hpp"\n#include H\n'),
        (BAN_BOOST, {}, "#include <Boost\\Regex.hpp>\n"),
        (BAN_BOOST, {}, '#include "./boost//regex.hpp"\n'),
        (BAN_BOOST, {}, "import <boost/regex.hpp>;\n"),
        (BAN_SOURCES, {"src/a/util.h": "", "src/b/util.h": ""}, '#include "util.h"\n'),
        (BAN_SOURCES, {"src/Detail.h": ""}, "#include <detail.h>\n"),
        (BAN_SOURCES, {"src/box.cppm": "export module box;\n"}, "import box;\n"),
        pytest.param(
            BAN_SOURCES, {"src/d.h": "", "lib/d.h": Link("../src/d.h")}, "#include <lib/d.h>\n", marks=posix_only
        ),
    ],
)
def test_forbid_holds_whatever_the_spelling_or_the_route(project, ban, files, text):
    policy = f"forbid: [{{from: [include/**], to: {ban}}}]"
    report = after(project, files | {POLICY: policy}, {CORE: text})
    assert [finding["path"] for finding in report["findings"]] == [CORE]
    assert after(project, {CORE: text + "#include <vector>\n"})["findings"] == []


def test_a_ban_on_every_external_header_is_none_on_the_projects_own(project):
    report = after(project, {POLICY: "forbid: [{from: [include/**], to: [<**>]}]"}, {CORE: "#include <lib/heavy.h>\n"})
    assert report["findings"] == []


def test_a_cost_that_hangs_on_an_unknown_condition_says_so(project):
    project.commit({"lib/optional.h": "int f();\n#if WITH_REGEX\n#include <regex>\n#endif\n"})
    project.commit({CORE: '#include "optional.h"\n'})
    assert "mostly <regex> (under an #if at lib/optional.h:3)" in project.run("HEAD~1").out


def test_a_finding_says_when_it_leaves_out_what_sources_add_to_themselves(project):
    source = '#include "app/core.h"\n#include <future>\n#include <random>\n'
    report = after(project, {CORE: "#include <regex>\n", "src/u0.cpp": source})
    assert "without what sources add to themselves" in report["findings"][0]["message"]


def test_a_broken_limit_never_looks_equal_to_the_value(project):
    percent = after(project, {CORE: "#include <regex>\n"})["growth"]["percent"]
    project.write({POLICY: f"growth: {{fail: {percent - 0.001:.3f}%}}"})
    message = project.report("HEAD~1..HEAD")["findings"][0]["message"]
    shown, limit = map(float, re.findall(r"([\d.]+)%", message)[:2])
    assert shown > limit


def test_every_line_that_leads_nowhere_is_counted(project):
    project.git("mv", CORE, "include/app/other.h")
    project.write({f"src/u{n}.cpp": "\n" * (n % 5) + '#include "app/core.h"\n' for n in range(10)})
    assert "(8 more like it" in project.run().out


@pytest.mark.parametrize("command", ["why", "budget"])
def test_a_library_header_that_nothing_reads_can_be_asked_about(project, command):
    assert project.run(command, "<regex>").code == 0
