"""Budgets: a change breaks one only by raising a value and leaving it above."""

import json

import pytest
import yaml
from support import POLICY

HEAVY = "".join(f"template <class T> struct S{n} {{ std::vector<T> items; }};\n" for n in range(4000))
PROJECT = {
    "include/api.h": '#include "detail.h"\n',
    "include/detail.h": "",
    "include/heavy.h": HEAVY,
    "include/util.h": "",
    "a.cpp": '#include "api.h"\n',
    "b.cpp": '#include "util.h"\n',
    "c.cpp": '#include "util.h"\n',
    "d.cpp": '#include "heavy.h"\n',
}
COST = "budgets:\n  - paths: [include/api.h]\n    cost: 50ms\n"
REACH = "budgets:\n  - paths: [include/heavy.h]\n    reach: 2\n"
DEARER = {"include/detail.h": "\n#include <regex>\n"}
WIDER = {"include/util.h": '#include "heavy.h"\n'}


def judged(repo, policy, change, *, before=None, message="Change"):
    repo.commit(PROJECT | (before or {}) | {POLICY: policy})
    repo.commit(change, message)
    return repo.report("HEAD~1")


def places(report):
    return [(finding["path"], finding["line"]) for finding in report["findings"]]


def hops(finding):
    return [finding["chain"][0]["path"], *(hop["target"] for hop in finding["chain"])]


def test_cost_is_blamed_on_the_line_below_the_header(repo, either_way):
    report = judged(repo, COST, DEARER)
    assert report["verdict"] == "fail"
    assert places(report) == [("include/detail.h", 2)]
    (finding,) = report["findings"]
    assert finding["rule"] == "budget"
    assert finding["policy_line"] == 3
    assert hops(finding) == ["include/api.h", "include/detail.h", "<regex>"]


def test_cost_is_blamed_on_code_below_the_header(repo, either_way):
    (finding,) = judged(repo, COST, {"include/detail.h": HEAVY})["findings"]
    assert "its own code" in finding["message"]
    assert hops(finding) == ["include/api.h", "include/detail.h"]


def test_a_header_is_priced_alone_whatever_its_units_read_already(repo, either_way):
    report = judged(repo, COST, DEARER, before={"a.cpp": '#include <regex>\n#include "api.h"\n'})
    assert report["growth"]["seconds"] == 0
    assert report["verdict"] == "fail"


def test_a_header_that_no_unit_reads_is_held_too(repo, either_way):
    assert judged(repo, COST, DEARER, before={"a.cpp": ""})["verdict"] == "fail"


def test_a_rise_within_the_budget_passes(repo):
    assert judged(repo, COST.replace("50ms", "1min"), DEARER)["findings"] == []


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"include/api.h": '// Words.\n#include "detail.h"\n'}, id="a comment"),
        pytest.param({"include/api.h": '#include "detail.h"\n#include <regex>\n'}, id="a redundant include"),
        pytest.param({"include/detail.h": "#include <vector>\n"}, id="a fall that stays above"),
        pytest.param({"b.cpp": '#include "api.h"\n'}, id="a new reader"),
        pytest.param({"include/api.h": None, "include/new.h": '#include "detail.h"\n'}, id="a rename"),
    ],
)
def test_old_debt_stops_nothing(repo, either_way, change):
    policy = "budgets: [{paths: [api.h, new.h], cost: 1ms}]"
    assert judged(repo, policy, change, before=DEARER)["findings"] == []


def test_adding_to_old_debt_fails_and_shows_the_rise(repo):
    (finding,) = judged(repo, COST, {"include/api.h": '#include "detail.h"\nint x;\n'}, before=DEARER)["findings"]
    after, before = (float(part.split()[-1].replace(",", "")) for part in finding["message"].split(" ms")[:2])
    assert after > before


def test_each_file_that_matches_is_held_by_itself_and_a_new_one_too(repo):
    change = {"include/fresh.h": HEAVY + "int fresh;\n", "include/README": HEAVY * 2, "include/util.h": "int x;\n"}
    assert places(judged(repo, COST.replace("api.h", "**"), change)) == [("include/fresh.h", None)]


def test_one_line_that_breaks_it_for_many_files_is_one_finding(repo):
    (finding,) = judged(repo, COST.replace("api.h", "**"), DEARER)["findings"]
    assert "1 more file" in finding["message"]


def test_reach_is_blamed_on_the_line_that_spreads_the_header(repo, either_way):
    (finding,) = judged(repo, REACH, WIDER)["findings"]
    assert "reaches 3 of" in finding["message"]
    assert "to 2 more units" in finding["message"]
    assert hops(finding) == ["b.cpp", "include/util.h", "include/heavy.h"]


def test_reach_counts_a_new_unit(repo, either_way):
    report = judged(repo, REACH, {"e.cpp": '\n#include "util.h"\n'}, before=WIDER)
    assert places(report) == [("e.cpp", 2)]
    assert hops(report["findings"][0]) == ["e.cpp", "include/util.h", "include/heavy.h"]


@pytest.mark.parametrize(("limit", "verdict"), [("3", "pass"), ("75%", "pass"), ("74%", "fail"), ("[9, 50%]", "fail")])
def test_reach_is_broken_above_its_limit(repo, limit, verdict):
    assert judged(repo, REACH.replace("2", limit), WIDER)["verdict"] == verdict


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"a.cpp": None}, id="another unit goes"),
        pytest.param({"d.cpp": "", "a.cpp": '#include "heavy.h"\n'}, id="one reader for another"),
        pytest.param({"e.cpp": '#include "heavy.h"\n', "f.cpp": "int f;", "g.cpp": "int g;"}, id="the share falls"),
        pytest.param({"include/heavy.h": HEAVY * 2}, id="the header grows"),
    ],
)
def test_old_reach_stops_nothing(repo, change):
    assert judged(repo, REACH.replace("2", "10%"), change, before=WIDER)["findings"] == []


def test_an_external_header_has_a_reach(repo, either_way):
    report = judged(
        repo, "budgets: [{paths: [<regex>], reach: 1, level: warn}]", {"include/util.h": "#include <regex>"}
    )
    assert report["verdict"] == "warn"
    assert places(report) == [("include/util.h", 1)]


@pytest.mark.parametrize(("policy", "change"), [(COST, DEARER), (REACH, WIDER)])
def test_a_trailer_waives_it(repo, policy, change):
    report = judged(repo, policy, change, message="Change\n\nImpact-Waiver: Needed.")
    assert [finding["waiver"] for finding in report["findings"]] == ["Needed."]


@pytest.mark.parametrize(("policy", "change"), [(COST, DEARER), (REACH, WIDER)])
def test_an_entry_waives_it(repo, either_way, policy, change):
    report = judged(repo, f"{policy}waivers: [{{paths: [detail.h, util.h], reason: Known.}}]", change)
    assert [finding["waiver"] for finding in report["findings"]] == ["Known."]


def test_an_entry_waives_only_its_own_files(repo):
    change = DEARER | {"include/api.h": '#include "detail.h"\n#include "heavy.h"\n'}
    report = judged(repo, COST + "waivers: [{paths: [detail.h], reason: Known.}]", change)
    assert [finding["path"] for finding in report["findings"] if not finding["waived"]] == ["include/api.h"]


def test_a_waived_new_unit_does_not_count_against_others(repo):
    change = {"new.cpp": '#include "heavy.h"\n', "b.cpp": '#include "heavy.h"\n'}
    assert judged(repo, REACH + "waivers: [{paths: [new.cpp], reason: Known.}]", change)["verdict"] == "pass"


@pytest.mark.parametrize("format", ["text", "markdown", "github", "gitlab", "sarif", "html"])
def test_every_format_shows_it(repo, format):
    judged(repo, COST, DEARER)
    result = repo.run("HEAD~1", "--format", format)
    assert result.code == 1
    assert "budget" in result.out
    assert "50ms" in result.out


def test_sarif_lists_the_rule(repo):
    judged(repo, COST, DEARER)
    (run,) = json.loads(repo.run("HEAD~1", "--format", "sarif").out)["runs"]
    assert run["results"][0]["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]


@pytest.mark.parametrize(
    ("budget", "debt"), [("{paths: [api.h], cost: 5s}", DEARER), ("{paths: [heavy.h], reach: 80%}", WIDER)]
)
def test_a_gain_gets_a_tighter_budget_that_holds_it(repo, budget, debt):
    (hint,) = judged(repo, f"budgets: [{budget}]", PROJECT, before=debt)["hints"]
    tighter = hint.rpartition(" to ")[2]
    assert tighter in repo.run("HEAD~1").out
    repo.commit({POLICY: f"budgets: [{budget.partition(',')[0]}, {tighter}}}]"})
    repo.commit(debt)
    assert repo.run("HEAD~1").code == 1


def test_a_loose_budget_is_not_mentioned_to_those_who_gained_nothing(repo):
    assert judged(repo, COST.replace("50ms", "1min"), {"include/detail.h": "int x;\n"})["hints"] == []


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{paths: [a.h]}", "limits nothing"),
        ("{paths: [a.h], cost: 300}", "such as 400ms"),
        ("{paths: [a.h], cost: 5%}", "such as 400ms"),
        ("{paths: [a.h], reach: 3s}", "percentage of all units"),
        ("{paths: [a.h], reach: 140%}", "140 units"),
        ("{paths: [a.h], costs: 1s}", "Did you mean cost?"),
        ("{paths: [<regex>], cost: 1s}", "Give it a reach"),
        ("{cost: 1s}", "paths is missing"),
    ],
)
def test_a_senseless_budget_is_refused_with_its_line(repo, entry, message):
    repo.commit({POLICY: f"budgets:\n  - {entry}\n"})
    result = repo.run()
    assert result.code == 2
    assert f"{POLICY}:2" in result.err
    assert message in result.err


def test_a_budget_for_no_file_gets_a_warning(repo):
    (warning,) = judged(repo, COST.replace("api.h", "typo.h"), DEARER)["warnings"]
    assert "include/typo.h matches no file" in warning


def test_the_command_prints_budgets_that_leave_a_little_room(repo, either_way):
    repo.commit(PROJECT | {"include/api.h": '#include "detail.h"\n#include <string>\n'})
    repo.commit({POLICY: repo.run("budget", "include/api.h", "heavy.h", "<string>").out})
    repo.write({"include/detail.h": "int small;\n"})
    assert repo.report()["verdict"] == "pass"
    repo.write(DEARER | WIDER)
    assert places(repo.report()) == [("include/detail.h", 2), ("include/util.h", 1)]


def test_the_command_takes_the_hottest_headers_by_default(repo):
    repo.commit(PROJECT)
    repo.commit({"include/util.h": "int x;\n"})
    (budget,) = yaml.safe_load(repo.run("budget", "--top", "1").out)["budgets"]
    assert budget["paths"] == ["include/util.h"]
    assert budget["reach"] == "53%"


def test_the_command_holds_one_file_whatever_its_name(repo):
    repo.commit({"[a] b.h": "", "sub/[a] b.h": "", "a.cpp": '#include "[a] b.h"\n'})
    repo.commit({POLICY: repo.run("budget", "[a] b.h").out})
    repo.write({"sub/[a] b.h": HEAVY})
    assert repo.run().code == 0
    repo.write({"[a] b.h": HEAVY})
    assert repo.run().code == 1


def test_the_command_names_a_file_that_is_not_there(repo):
    repo.commit(PROJECT)
    assert "Did you mean" in repo.run("budget", "include/appi.h").err


def test_a_unit_that_changes_its_language_can_break_a_budget(repo):
    core, unit = "#ifdef __cplusplus\n#include <regex>\n#endif\n", '#include "core.h"\n'
    policy = "budgets: [{paths: [<regex>], reach: 1}]"
    repo.commit({"core.h": core, "a.cpp": unit, "z.c": unit + "int z;\n", POLICY: policy})
    repo.git("mv", "z.c", "z.cpp")
    assert repo.report()["verdict"] == "fail"
