"""Loading a policy, judging by it, and waivers."""

import json
import re

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import POLICY, PROJECT

from impact_check.model.errors import CheckError
from impact_check.policy.load import parse_policy
from impact_check.policy.schema import json_schema

EXAMPLE = (PROJECT / "policy.example.yaml").read_text()
EXAMPLE_SWITCHED_ON = re.sub(r"(?m)^# (?=\w+:( fail)?$|  )", "", EXAMPLE)
FILES = {"core.h": "", "api/api.h": "", "lib/a.c": '#include "core.h"\n', "lib/b.c": '#include "core.h"\n'}
FILES |= {"app/c.c": '#include "core.h"\n#include "api.h"\n', "app/d.c": '#include "api.h"\n'}
CORE, API = {"core.h": "int x;\n"}, {"api/api.h": "int y;\n"}


def judged(repo, policy, change=CORE, message="Change"):
    repo.commit(FILES)
    repo.commit(change, message)
    repo.write({POLICY: policy})
    return repo.report("HEAD~1")


@pytest.mark.parametrize("text", [EXAMPLE, EXAMPLE_SWITCHED_ON])
def test_the_example_loads_and_fits_the_schema(text):
    rules = parse_policy(text.encode(), "example").rules
    assert rules.growth.fail.each[0].value == 1
    assert bool(rules.forbid and rules.sources.generated) == (text != EXAMPLE)
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)), json_schema())


def test_the_shipped_schema_is_current_and_rejects_a_typo():
    assert json.loads((PROJECT / "policy.schema.json").read_text()) == json_schema()
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"rebuild": {"fial": 3}}, json_schema())


@pytest.mark.parametrize(
    ("policy", "verdict"),
    [
        ("", "pass"),
        ("# only a comment\nsources:\n", "pass"),
        ("rebuild: {fail: 3}", "pass"),
        ("rebuild: {fail: 2}", "fail"),
        ("rebuild: {fail: 75%}", "pass"),
        ("rebuild: {warn: 74.9 %, fail: [10, 90%]}", "warn"),
        ("rebuild: {fail: [10, 50%]}", "fail"),
        ("growth: {fail: 21B}", "pass"),
        ("growth: {fail: 0.02 kB}", "fail"),
        ("growth: {fail: 0}", "pass"),
        ("components: [{name: app, units: [app/], rebuild: {fail: 50%}}]", "pass"),
        ("components: [{name: lib, units: [lib/], rebuild: {fail: 99%}}]", "fail"),
        ("rebuild: &limit {fail: 9}\ngrowth: {<<: *limit, warn: 1B}", "warn"),
    ],
)
def test_a_limit_is_broken_only_above_it(repo, policy, verdict):
    assert judged(repo, policy)["verdict"] == verdict
    assert repo.run("HEAD~1").code == (verdict == "fail")


@pytest.mark.parametrize(
    ("overrides", "lines"),
    [
        ("", [1]),
        ("- {paths: [core.h], rebuild: {fail: 3}}", []),
        ("- {paths: [core.h], rebuild: {fail: 2}}", [3]),
        ('- {paths: ["*.h"], rebuild: {fail: 0}}\n- {paths: ["*.h"], rebuild: {fail: 4}}', []),
        ("- {paths: [core.h], growth: {fail: 20B}}", [1, 3]),
    ],
)
def test_overridden_files_leave_the_total_for_their_own(repo, overrides, lines):
    report = judged(repo, f"rebuild: {{fail: 2}}\noverrides:\n{overrides}", CORE | API)
    assert [finding["policy_line"] for finding in report["findings"]] == lines


@pytest.mark.parametrize(
    ("policy", "line", "advice"),
    [
        ("\nrebiuld: {fail: 3}", 2, "Did you mean rebuild?"),
        ("sources:\n  include-dirs: [a]", 2, "Did you mean include_dirs?"),
        ("rebuild:\n  fail: 1\n  fail: 2", 3, "already given on line 2"),
        ("rebuild: 300", 1, "{warn: ...}"),
        ("rebuild: {fail:300}", 1, "space after each colon"),
        ("rebuild: {fail: 1,000}", 1, "no comma"),
        ("rebuild:\n  fail:\n", 2, "empty"),
        ("rebuild:\n  warn: 1\n  fail: -3", 3, "not a limit"),
        ("rebuild: {fail: 20MB}", 1, "compile time"),
        ("rebuild: {fail: true}", 1, "not a limit"),
        ("growth: {fail: 10km}", 1, "bytes"),
        ("growth: {fail: 0.5}", 1, "Did you mean 0.5%?"),
        ("rebuild: {fail: 300%}", 1, "Did you mean 300 units?"),
        ("rebuild: {warn: 9, fail: 3}", 1, "Swap"),
        ("sources:\n  exclude: vendor/**", 2, '["vendor/**"]'),
        ("sources:\n  units: [*.c]", 2, "in quotes"),
        ("sources:\n  units:\n    - !a.c", 3, "in quotes"),
        ("sources:\n  exclude: [third\\party]", 2, "forward slashes"),
        ("sources:\n  generated: {a.x: '{base}.h'}", 2, "{stem}"),
        ("sources:\n\tunits: []", 2, "tabs"),
        ("new_cycles: fial", 1, "Did you mean fail?"),
        ("waivers:\n  - paths: [a]", 2, "reason is missing"),
        ("waivers:\n  - paths: [a]\n    reason: ' '", 3, "not be empty"),
        ("waivers:\n  - paths: [a]\n    reason: r\n    until: 03/04/2027", 4, "year-month-day"),
        ("components:\n- {name: a, units: [a]}\n- {name: a, units: [b]}", 3, "already a component"),
        ("- rebuild", 1, "keys with values"),
        ("a: &a [*a]", 1, "nested more than"),
        pytest.param("a: " + "[" * 5000, 1, "nested more than", id="deep"),
        (
            "a: &a [x,x,x,x,x,x,x,x]\n"
            + "".join(f"{b}: &{b} [{f'*{a},' * 8}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)),
            1,
            "fewer aliases",
        ),
    ],
)
def test_a_fault_gives_the_file_the_line_and_the_fix(repo, policy, line, advice):
    repo.commit({POLICY: policy})
    result = repo.run()
    assert result.code == 2
    assert result.out == ""
    assert f"{POLICY}:{line}: " in result.err
    assert advice in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_policy_as_windows_saves_it(repo, encoding):
    assert (
        judged(repo, "# Größe\r\nrebuild:  \r\n  fail: 25 %  \r\n".encode(encoding))["findings"][0]["policy_line"] == 3
    )


def test_finding_the_policy(repo):
    repo.commit(FILES | {".impact-check.yml": "rebuild: {fail: 0}", "lax.yaml": ""})
    assert repo.run("--files", "core.h").code == 1
    assert repo.run("--files", "core.h", "--policy", "lax.yaml").code == 0
    assert "Cannot read the policy" in repo.run("--policy", "missing.yaml").err
    repo.write({POLICY: ""})
    assert "Merge them" in repo.run().err


def test_a_policy_below_the_root_gets_a_warning(repo):
    repo.commit({f"sub/{POLICY}": "rebuild: {fail: 0}", "sub/a.c": ""})
    assert "Move it to the repository's root" in repo.run("-C", repo.path / "sub").out


def test_what_does_nothing_gets_a_warning(repo):
    policy = "sources:\n  exclude:\n  - api\n  - vendr/**\n  include_dirs: [inc]\nrebuild: {fail: 9min}"
    first, second, third = judged(repo, policy)["warnings"]
    assert first.startswith(f"{POLICY}:4: vendr/** matches no file")
    assert second.startswith(f"{POLICY}:5: inc matches no file")
    assert ".ninja_log" in third


WAIVER = "rebuild: {fail: 2}\ngrowth: {fail: 20B}\nwaivers: [{paths: [core.h], reason: Planned., until: %s}]"


def test_a_waived_file_is_judged_as_unchanged_and_stays_visible(repo):
    report = judged(repo, WAIVER % "2999-01-01", CORE | API)
    assert report["verdict"] == "pass"
    assert len(report["rebuild"]["units"]) == 4
    assert {(finding["rule"], finding["waiver"]) for finding in report["findings"]} == {
        ("rebuild", "Planned."),
        ("growth", "Planned."),
    }
    assert "reason: Planned." in repo.run("HEAD~1").out


def test_a_waiver_does_not_cover_other_files(repo):
    report = judged(repo, WAIVER % "2999-01-01", CORE | {"api/api.h": "int yyyyyyyyyy;\n"})
    assert [finding["path"] for finding in report["findings"] if not finding["waived"]] == ["api/api.h"]


def test_an_expired_waiver_says_so(repo):
    report = judged(repo, WAIVER % "2020-01-01")
    assert report["verdict"] == "fail"
    assert "expired on 2020-01-01" in report["warnings"][0]


@pytest.mark.parametrize(
    ("message", "accepted", "reason"),
    [
        ("Edit\n\nImpact-Waiver: Needed for\n  the port.", "[trailer]", "Needed for the port."),
        ("Edit\n\nimpact-waiver: Short.\nSigned-off-by: Test", "[trailer, label]", "Short."),
        ("Edit\n\nImpact-Waiver:\nSigned-off-by: Test", "[trailer]", None),
        ("Squashed:\n\n    Edit\n\n    Impact-Waiver: Needed.\n    Signed-off-by: Test", "[trailer]", "Needed."),
        ("Edit\n\nImpact-Waiver: <reason>", "[trailer]", None),
        ("Explain the Impact-Waiver: trailer", "[trailer]", None),
        ("Edit\n\nImpact-Waiver: Needed.", "[label]", None),
    ],
)
def test_trailers(repo, message, accepted, reason):
    report = judged(repo, f"rebuild: {{fail: 2}}\nwaive_by: {accepted}", message=message)
    assert report["findings"][0]["waiver"] == reason
    assert report["verdict"] == ("pass" if reason else "fail")
    repo.commit({"core.h": "long x;\n"})
    assert repo.report("HEAD~1")["verdict"] == "fail"


def test_a_shallow_clone_does_not_take_an_old_trailer_for_the_ranges_own(repo, tmp_path):
    repo.commit({POLICY: "rebuild: {fail: 0}", "a.c": ""}, "Start\n\nImpact-Waiver: Long ago.")
    repo.git("branch", "topic")
    repo.commit({"notes": "1"}), repo.commit({"notes": "2"})
    repo.git("checkout", "-q", "topic")
    repo.commit({"a.c": "int a;\n"})
    clone = repo.clone(tmp_path / "clone", "--depth=2", "--no-single-branch")
    assert clone.report("origin/main..HEAD")["verdict"] == repo.report("main..HEAD")["verdict"] == "fail"
    clone.commit({"a.c": "long a;\n"}, "Edit\n\nImpact-Waiver: Now.")
    assert clone.report("HEAD~1")["verdict"] == "pass"


PIECES = [
    "rebuild",
    "sources",
    "waivers",
    "paths",
    "fail",
    "exclude",
    "generated",
    "forbid",
    ":",
    ": ",
    " ",
    "\n",
    "\n  ",
    "- ",
]
PIECES += ["[", "]", "{", "}", ",", "5", "%", "&a ", "*a", "<<", "!", "'", "\\", "~", "\0", "? ", "/", "!!int "]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_loads_or_is_refused_with_a_line(text):
    try:
        assert parse_policy(text.encode(), "p").name == "p"
    except CheckError as error:
        assert re.match(r"p:\d+: ", str(error))


@pytest.mark.parametrize(
    "policy", ["", "sources: {exclude: [api]}", "growth: {}", "components: [{name: a, units: [app]}]"]
)
def test_a_policy_with_no_rules_says_that_nothing_was_judged(repo, policy):
    [warning] = judged(repo, policy)["warnings"]
    assert "has no rules, so nothing was judged" in warning


@pytest.mark.parametrize("policy", ["new_cycles: warn", "overrides: [{paths: [api], rebuild: {warn: 9}}]"])
def test_any_one_rule_is_enough(repo, policy):
    assert judged(repo, policy)["warnings"] == []


@pytest.mark.usefixtures("either_way")
def test_forbid_sees_a_module_move_into_a_banned_folder(repo):
    policy = "forbid: [{from: [app/**], to: [private/**]}]"
    repo.commit({"box.cppm": "export module box;\n", "app/a.cpp": "import box;\n", POLICY: policy})
    repo.commit({"box.cppm": None, "private/box.cppm": "export module box;\n"})
    assert repo.report("HEAD~1")["verdict"] == "fail"
