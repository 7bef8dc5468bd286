"""The Action's logic, and the bare command in CI, on shallow clones of a local remote."""

import json
import os
import sys
import time
from base64 import b64encode
from contextlib import chdir
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple
from unittest.mock import patch

import pytest
import yaml
from hosting import (
    BOT,
    CORE,
    FAILS,
    FILES,
    GROWS,
    HARMLESS,
    TOKEN,
    WAIVED,
    WARNS,
    Api,
    Remote,
    execute,
    serving,
    snippet,
)
from support import COMMAND, POLICY, Link, Repo, captured, needs, posix_only

from impact_check.cli.action import main

MERGE = "refs/pull/7/merge"
ZEROS = "0" * 40
LOOSE = {POLICY: "rebuild: {fail: 100}\n"}
CHECKOUTS = pytest.mark.parametrize("ref", [MERGE, "topic", "main"], ids=["test merge", "head", "target"])


class Run(NamedTuple):
    code: int
    log: str
    outputs: dict
    summary: str
    clone: Repo

    @property
    def report(self):
        return json.loads(Path(self.outputs["report-path"]).read_text())

    @property
    def changed(self):
        assert self.code != 2, self.log
        return [change["path"] for change in self.report["changes"]]


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path / "remote")


@pytest.fixture
def api():
    with serving(Api()) as server:
        yield server


@pytest.fixture
def action(remote, api, tmp_path):
    def run(event, ref=MERGE, *, clone=None, environment=None, **inputs):
        folder = Path(mkdtemp(dir=tmp_path))
        clone = clone or remote.check_out(ref, folder / "checkout")
        (folder / "event").write_text(json.dumps(event))
        variables = {
            "GITHUB_EVENT_PATH": folder / "event",
            "GITHUB_OUTPUT": folder / "outputs",
            "GITHUB_STEP_SUMMARY": folder / "summary",
            "GITHUB_API_URL": api.url,
            "GITHUB_REPOSITORY": "acme/widget",
            "RUNNER_TEMP": folder,
        } | {f"INPUT_{name.upper()}": value for name, value in ({"token": TOKEN} | inputs).items()}
        variables = {name: str(value) for name, value in (variables | (environment or {})).items()}
        with patch.dict(os.environ, variables), chdir(clone.path):
            code, out, err = captured(main)
        log = out + err
        summary = (folder / "summary").read_text("utf-8")
        assert TOKEN not in log + summary
        assert clone.git("status", "--porcelain") == ""
        outputs = dict(line.split("=", 1) for line in (folder / "outputs").read_text().splitlines())
        return Run(code, log, outputs, summary, clone)

    return run


def pad(remote, branch, commits):
    for number in range(commits):
        remote.on(branch, message=f"{branch} {number}")


@CHECKOUTS
def test_a_pull_request_is_judged_by_its_own_changes(remote, action, ref):
    remote.on("main", WARNS)
    remote.on("topic", GROWS)
    run = action(remote.pull_request(), ref)
    assert run.code == 1
    assert run.changed == ["core.h"]
    assert "::error file=core.h,line=3," in run.log
    assert "Build impact: fail" in run.summary
    growth = 3 * (len(FILES["heavy.h"]) + len(GROWS["core.h"]) - len(FILES["core.h"]))
    expected = {"verdict": "fail", "affected-count": "3", "affected-percent": "75", "growth-bytes": str(growth)}
    assert expected.items() <= run.outputs.items()
    assert Path(run.outputs["units-path"]).read_text() == "a.cpp\nb.cpp\nc.cpp\n"


def test_the_growth_outputs_are_those_of_the_report(remote, action):
    remote.on("topic", {"core.h": CORE + "#include <regex>\n"})
    run = action(remote.pull_request())
    growth = run.report["growth"]
    assert growth["seconds"] > 0.1
    assert float(run.outputs["growth-seconds"]) == pytest.approx(growth["seconds"], abs=0.001)
    assert float(run.outputs["growth-percent"]) == pytest.approx(growth["percent"], abs=0.01)


def test_no_growth_is_a_plain_zero(remote, action):
    remote.on("topic", {"README.md": "More.\n"})
    assert action(remote.pull_request()).outputs["growth-seconds"] == "0"


def test_a_passing_test_merge_fetches_one_commit(remote, action):
    pad(remote, "main", 3)
    remote.on("topic", HARMLESS)
    run = action(remote.pull_request())
    assert run.code == 0
    assert run.clone.git("cat-file", "--batch-all-objects", "--batch-check").count(" commit ") == 2
    assert run.clone.git("for-each-ref") == ""


def test_finding_the_merge_base_leaves_old_history_unfetched(remote, action):
    pad(remote, "main", 12)
    remote.git("branch", "-f", "topic")
    remote.on("main", FAILS)
    remote.on("topic", HARMLESS)
    run = action(remote.pull_request(), "topic")
    assert run.changed == ["d.cpp"]
    assert run.clone.git("cat-file", "-t", remote.first, check=False) == ""


@CHECKOUTS
def test_a_sparse_blobless_checkout_leaves_old_history_unfetched(remote, action, tmp_path, ref):
    remote.git("config", "uploadpack.allowFilter", "true")
    pad(remote, "main", 12)
    remote.git("branch", "-f", "topic")
    remote.on("main", WARNS)
    remote.on("topic", FAILS)
    event = remote.pull_request()
    clone = remote.check_out(ref, tmp_path / "checkout", "--depth=1", "--filter=blob:none")
    clone.git("sparse-checkout", "set", "--no-cone", "/README.md")
    assert action(event, clone=clone).code == 1
    assert remote.first not in clone.git("cat-file", "--batch-all-objects", "--batch-check")


@pytest.mark.parametrize("theirs", ["// new\n" * 5 + CORE, CORE.partition("\n")[2]], ids=["longer", "shorter"])
def test_an_annotation_has_the_line_of_the_requests_head(remote, action, theirs):
    remote.on("main", {"core.h": theirs})
    remote.on("topic", {"core.h": CORE + '#include "heavy.h"\n'})
    assert "::error file=core.h,line=7,title=impact-check growth" in action(remote.pull_request()).log


def test_an_annotation_has_the_name_that_the_request_knows(remote, action):
    remote.on("main", {"core.h": None, "lib/core.h": CORE})
    remote.on("topic", GROWS)
    assert "::error file=core.h,line=3,title=impact-check growth" in action(remote.pull_request()).log


def test_a_full_clone_needs_no_remote_and_stays_full(remote, action, tmp_path):
    remote.on("topic", FAILS)
    event = remote.pull_request()
    clone = remote.clone(tmp_path / "full", "--branch", "topic")
    remote.git("branch", "later", "topic")
    later = remote.on("later", HARMLESS)
    assert action(remote.push("later", remote.tip("topic")), clone=clone).changed == ["d.cpp"]
    assert clone.git("rev-list", "--count", later) == "3"
    clone.git("remote", "set-url", "origin", tmp_path / "gone")
    assert action(event, clone=clone).changed == ["core.h"]


@CHECKOUTS
def test_a_trailer_deep_in_the_request_waives(remote, action, ref):
    remote.on("topic", FAILS, WAIVED)
    pad(remote, "topic", 10)
    run = action(remote.pull_request(), ref)
    assert run.code == 0
    assert "Agreed with the build team" in run.summary


@CHECKOUTS
def test_a_trailer_in_the_history_of_the_base_does_not(remote, action, ref):
    remote.on("topic", FAILS)
    remote.on("main", WARNS, WAIVED)
    remote.git("switch", "-q", "topic")
    remote.git("merge", "-q", "--no-edit", "main")
    pad(remote, "main", 10)
    run = action(remote.pull_request(), ref)
    assert run.code == 1
    assert run.changed == ["core.h"]


@CHECKOUTS
def test_a_trailer_does_not_waive_a_later_commit(remote, action, ref):
    remote.on("main", {"core.h": "// Edited on the base too.\n" + CORE})
    remote.on("topic", FAILS, WAIVED)
    remote.on("topic", HARMLESS)
    assert action(remote.pull_request(), ref).code == 0
    remote.on("topic", {"core.h": FAILS["core.h"] + '#include "heavy.h"\n'})
    assert action(remote.pull_request(), ref).code == 1


def test_trailers_are_found_after_the_test_merge_was_superseded(remote, action, tmp_path):
    remote.on("topic", FAILS, WAIVED)
    event = remote.pull_request()
    clone = remote.check_out(MERGE, tmp_path / "checkout")
    remote.git("update-ref", "-d", MERGE)
    assert action(event, clone=clone).outputs["verdict"] == "pass"


def test_the_label_waives_where_the_policy_accepts_it(remote, action):
    remote.on("topic", FAILS)
    assert action(remote.pull_request("bug")).code == 1
    assert action(remote.pull_request("bug", "impact-waiver")).code == 0
    remote.on("main", {POLICY: FILES[POLICY] + "waive_by: [trailer]\n"})
    run = action(remote.pull_request("impact-waiver"))
    assert run.code == 1
    assert "does not accept a label" in run.summary


@CHECKOUTS
@pytest.mark.parametrize(
    ("edit", "verb"),
    [(LOOSE, "edits"), ({POLICY: None}, "deletes"), ({POLICY: None, ".impact-check.yml": ""}, "edits")],
)
def test_a_request_cannot_loosen_its_own_gate(remote, action, ref, edit, verb):
    remote.on("topic", FAILS | edit)
    run = action(remote.pull_request(), ref)
    assert run.code == 1
    assert f"This request {verb} the policy" in run.summary


def database(folder, *flags):
    rows = [{"directory": str(folder), "file": f"{unit}.cpp", "arguments": ["c++", *flags]} for unit in "abcd"]
    return json.dumps(rows)


# The growth shows only if lib/ is searched.
IN_LIB = {"heavy.h": None, "lib/heavy.h": FILES["heavy.h"]}


def start_from(remote, files):
    remote.on("main", files)
    remote.git("branch", "-f", "topic")


@posix_only
@pytest.mark.parametrize(
    ("named", "files"),
    [
        ("build", {"build/compile_commands.json": database("..")}),
        (".", {"compile_commands.json": database(".")}),
        ("build", {"build": Link("mine"), "mine/compile_commands.json": database("..")}),
        ("build", {"build": Link("fixture")}),
        ("build", {"build/compile_commands.json": "not even JSON"}),
    ],
    ids=["committed", "at the root", "behind a link", "a link to an old one", "broken"],
)
def test_a_request_cannot_bring_its_own_database(remote, action, named, files):
    policy = f"growth: {{fail: 1kB}}\nsources: {{compile_commands: {named}}}\n"
    start_from(remote, IN_LIB | {POLICY: policy, "fixture/compile_commands.json": database("..")})
    remote.on("topic", GROWS | files)
    run = action(remote.pull_request())
    assert run.code == 1
    assert "database was set aside" in run.summary


def test_nor_edit_the_one_that_the_job_names(remote, action):
    start_from(remote, IN_LIB | {POLICY: "growth: {fail: 1kB}\n", "compile_commands.json": database(".", "-Ilib")})
    remote.on("topic", HARMLESS)
    assert action(remote.pull_request(), compile_commands=".").report["warnings"] == []
    remote.on("topic", GROWS | {"compile_commands.json": database(".")})
    assert action(remote.pull_request(), compile_commands=".", exact="true").code == 1


def test_nor_hide_an_include_by_editing_a_response_file(remote, action):
    policy = "growth: {fail: 1kB}\nsources: {compile_commands: .}\n"
    start_from(remote, IN_LIB | {POLICY: policy, "compile_commands.json": database(".", "@flags"), "flags": "-Ilib"})
    remote.on("topic", {"flags": "-Ilib -O2"})
    assert action(remote.pull_request()).report["warnings"] == []
    remote.on("topic", GROWS | {"flags": "-O2"})
    run = action(remote.pull_request())
    assert run.code == 1
    assert "holds compiler flags" in run.summary


def test_nor_bring_its_own_graph(remote, action):
    start_from(remote, {POLICY: FILES[POLICY] + "sources: {graphs: [xml]}\n"})
    remote.on("topic", FAILS | {"xml/index.xml": "<doxygenindex/>"})
    run = action(remote.pull_request())
    assert run.code == 1
    assert "graphs were set aside" in run.summary


def test_a_branch_from_before_the_policy_is_judged_by_it(remote, action):
    remote.on("main", {POLICY: None})
    remote.git("branch", "-f", "topic")
    remote.on("main", {POLICY: FILES[POLICY]})
    remote.on("topic", FAILS)
    run = action(remote.pull_request(), "topic")
    assert run.code == 1
    assert run.report["warnings"] == []


@pytest.mark.parametrize("old", [None, "rebiuld: 1\n"], ids=["none", "broken"])
def test_the_request_that_brings_the_first_usable_policy_is_judged_by_it(remote, action, old):
    remote.on("main", {POLICY: old})
    remote.git("branch", "-f", "topic")
    remote.on("topic", FAILS | {POLICY: FILES[POLICY]})
    run = action(remote.pull_request())
    assert run.code == 1
    assert "judged by it" in run.summary


def test_a_request_that_breaks_the_policy_is_an_error(remote, action):
    remote.on("topic", {POLICY: "rebiuld: 1\n"})
    run = action(remote.pull_request(), report_only="true")
    assert run.code == 2
    assert run.outputs == {"verdict": "error"}
    assert "Did you mean" in run.summary


def test_the_policy_input_is_read_from_the_base_too(remote, action):
    remote.on("main", {"ci/limits.yaml": "rebuild: {fail: 0}\n"})
    remote.git("branch", "-f", "topic")
    remote.on("topic", HARMLESS | {"ci/limits.yaml": ""})
    run = action(remote.pull_request(), working_directory="ci", policy="limits.yaml")
    assert run.code == 1
    assert run.report["policy"] == "ci/limits.yaml"


def test_a_push_is_judged_from_the_old_tip(remote, action):
    before = remote.on("topic", WARNS)
    remote.on("topic", FAILS)
    remote.on("topic", HARMLESS)
    run = action(remote.push("topic", before), "topic")
    assert run.code == 1
    assert run.changed == ["core.h", "d.cpp"]


@pytest.mark.parametrize("kind", ["created", "forced", "forced and gone", "dispatched"])
def test_a_branch_with_no_usable_old_tip_is_judged_against_the_default_branch(remote, action, kind):
    other = remote.on("main", WARNS)
    remote.on("topic", FAILS)
    remote.on("topic", HARMLESS)
    event = {
        "created": remote.push("topic", ZEROS, created=True),
        "forced": remote.push("topic", other, forced=True),
        "forced and gone": remote.push("topic", "1" * 40),
        "dispatched": {"ref": "refs/heads/topic", "inputs": None, "repository": {"default_branch": "main"}},
    }[kind]
    run = action(event, "topic")
    assert run.code == 1
    assert run.changed == ["core.h", "d.cpp"]


@pytest.mark.parametrize("fast_forward", [False, True])
def test_a_push_is_not_blamed_for_merging_the_default_branch(remote, action, fast_forward):
    remote.on("main", GROWS)
    remote.git("switch", "-q", "topic")
    before = remote.first if fast_forward else remote.on("topic", WARNS)
    remote.git("merge", "-q", "--no-edit", "main")
    remote.on("topic", HARMLESS)
    assert action(remote.push("topic", before), "topic").changed == ["d.cpp"]


def test_the_push_of_a_merge_queue_only_reports(remote, action):
    remote.git("branch", queue := "gh-readonly-queue/main/pr-7-abc")
    remote.on(queue, FAILS)
    run = action(remote.push(queue, "0" * 40), queue)
    assert run.code == 0
    assert run.outputs["verdict"] == "fail"


@posix_only
@pytest.mark.parametrize("inputs", [{}, {"policy": "shared/policy.yaml"}])
def test_a_policy_in_a_submodule_is_read_from_the_base_too(remote, action, tmp_path, inputs):
    local = ("-c", "protocol.file.allow=always")
    (shared := Repo(tmp_path / "shared")).commit({"policy.yaml": FILES[POLICY]})
    remote.git(*local, "submodule", "add", "-q", shared.path.as_uri(), "shared")
    remote.commit({POLICY: Link("shared/policy.yaml")})
    remote.git("switch", "-qC", "topic")
    shared.commit({"policy.yaml": "rebuild: {fail: 100}\n"})
    remote.git("-C", "shared", "pull", "-q")
    remote.commit(FAILS)
    event = remote.pull_request()
    clone = remote.check_out(MERGE, tmp_path / "checkout")
    clone.git(*local, "submodule", "update", "-q", "--init", "--depth=1")
    run = action(event, clone=clone, **inputs)
    assert run.code == 1
    assert "edits the policy" in run.summary


def test_deleting_the_named_policy_is_an_error_that_replaces_the_comment(remote, action, api):
    remote.on("topic", FAILS)
    action(remote.pull_request(), policy=POLICY)
    remote.on("topic", {POLICY: None})
    assert action(remote.pull_request(), policy=POLICY).code == 2
    [comment] = api.comments
    assert "Change the job too" in comment["body"]


def test_a_deleted_branch_has_no_change(remote, action):
    assert action(remote.push("topic", remote.first, deleted=True, after=ZEROS), "main").changed == []


@pytest.mark.parametrize("kind", ["push", "forced", "queue", "tag"])
def test_what_is_past_review_only_reports_unless_told_otherwise(remote, action, api, kind):
    head = remote.on("main", FAILS)
    event = {
        "push": remote.push("main", remote.first),
        "forced": remote.push("main", "1" * 40, forced=True),
        "queue": {"merge_group": {"base_sha": remote.first, "head_sha": head}},
        "tag": remote.push("main", ZEROS, ref="refs/tags/v1"),
    }[kind]
    run = action(event, "main")
    assert run.code == 0
    assert run.outputs["verdict"] == "fail"
    assert run.changed == ["core.h"]
    assert "::error" not in run.log
    assert "report only" in run.summary
    assert action(event, "main", report_only="false").code == 1
    assert api.calls == []


@pytest.mark.parametrize("base", ["v1", "origin/old", "HEAD~2", "main~2", "id"])
def test_the_base_input_takes_any_revision(remote, action, base):
    start = remote.on("main", WARNS)
    remote.git("tag", "-am", "One", "v1")
    remote.git("branch", "old")
    remote.on("main", FAILS)
    remote.on("main", HARMLESS)
    assert action({"ref": "refs/heads/main"}, "main", base=start if base == "id" else base).changed == [
        "core.h",
        "d.cpp",
    ]


def test_the_old_commit_of_a_shallow_submodule_is_fetched(remote, action, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"one.c": "int one;\n", "two.c": "int two;\n"})
    local = ("-c", "protocol.file.allow=always")
    remote.git(*local, "submodule", "add", library.path.as_uri(), "library")
    before = remote.commit()
    library.commit({"two.c": "long two;\n"})
    remote.git("-C", "library", "pull", "-q")
    remote.commit()
    clone = remote.check_out("main", tmp_path / "checkout")
    clone.git(*local, "submodule", "update", "--init", "--depth=1")
    assert action(remote.push("main", before), clone=clone).changed == ["library/two.c"]


@pytest.mark.parametrize(
    ("inputs", "complaint"),
    [
        ({"comment": "maybe"}, "Make it true or false"),
        ({"report_only": "1"}, "true or false or auto"),
        ({"working_directory": "nowhere"}, "working-directory is 'nowhere'"),
        ({"base": "--upload-pack=x"}, "There is no commit --upload-pack=x"),
        ({"policy": "none.yaml"}, "Cannot read the policy none.yaml"),
    ],
)
def test_a_bad_input_is_named(remote, action, inputs, complaint):
    remote.on("topic", HARMLESS)
    run = action(remote.pull_request(), **inputs)
    assert run.code == 2, run.log
    assert complaint in run.log


@needs("c++")
def test_the_compile_database_is_used_and_the_compiler_only_on_request(remote, action, tmp_path):
    remote.on("main", {".gitignore": "build/\n", "b.cpp": '#if __SIZEOF_INT__ == 3\n#include "core.h"\n#endif\n'})
    remote.on("topic", FAILS)
    event, clone = remote.pull_request(), remote.check_out(MERGE, tmp_path / "checkout")
    built = [{"directory": str(clone.path), "file": unit, "command": f"c++ -c {unit}"} for unit in ("a.cpp", "b.cpp")]
    clone.write({"build/compile_commands.json": json.dumps(built)})
    assert action(event, clone=clone, compile_commands="build").report["rebuild"]["units"] == ["a.cpp", "b.cpp"]
    assert action(event, clone=clone, compile_commands="build", exact="true").report["rebuild"]["units"] == ["a.cpp"]


def test_an_unreachable_remote_is_an_error_not_a_pass(remote, action, tmp_path):
    remote.on("topic", HARMLESS)
    event = remote.pull_request()
    clone = remote.check_out(MERGE, tmp_path / "checkout")
    clone.git("remote", "set-url", "origin", tmp_path / "gone")
    run = action(event, clone=clone)
    assert run.code == 2
    assert "fetch-depth: 0" in run.log


@pytest.mark.parametrize("kept", [None, "Basic kept"])
def test_git_sends_the_token_only_if_the_checkout_kept_no_credentials(remote, action, tmp_path, kept):
    sent = []

    class Recorder(SimpleHTTPRequestHandler):
        def log_request(self, *status):
            sent.append(self.headers.get_all("Authorization"))

    remote.on("topic", HARMLESS)
    event = remote.pull_request()
    clone = remote.check_out(MERGE, tmp_path / "checkout")
    with serving(HTTPServer(("127.0.0.1", 0), partial(Recorder, directory=tmp_path))) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        clone.git("remote", "set-url", "origin", f"{url}/acme/widget")
        if kept:
            clone.git("config", f"http.{url}/.extraheader", f"AUTHORIZATION: {kept}")
        run = action(event, clone=clone, environment={"GITHUB_SERVER_URL": url})
    secret = b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    assert sent == [[kept or f"Basic {secret}"]]
    assert secret not in run.log + (clone.path / ".git/config").read_text()


def test_a_checkout_that_another_user_owns_is_read(remote, action, tmp_path):
    remote.on("topic", FAILS)
    event, clone = remote.pull_request(), remote.clone(tmp_path / "full")
    assert action(event, clone=clone, environment={"GIT_TEST_ASSUME_DIFFERENT_OWNER": 1}).changed == ["core.h"]


def test_committed_files_are_not_taken_for_a_repository(remote, action):
    config = "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n"
    remote.on("topic", {"lib/HEAD": "ref: refs/heads/x\n", "lib/config": config, "lib/objects/x": "", "lib/refs/x": ""})
    run = action(remote.pull_request(), working_directory="lib")
    assert run.code == 2
    assert "pose as a git repository" in run.log


def test_one_comment_is_posted_updated_and_resolved(remote, action, api):
    def after(files):
        remote.on("topic", files)
        action(remote.pull_request())
        return [comment["body"].splitlines()[1].split(": ")[1] for comment in api.comments]

    assert after({"README.md": "More.\n"}) == []
    assert after(WARNS) == ["warn"]
    assert after(FAILS) == ["fail"]
    assert after(FILES | HARMLESS) == ["resolved"]
    assert after({}) == ["resolved"]
    assert api.writes == ["POST", "PATCH", "PATCH"]


@pytest.mark.parametrize("author", [BOT, {"login": "release-manager"}], ids=["job token", "personal token"])
def test_our_comment_is_found_on_a_later_page_and_a_copy_is_left_alone(remote, action, api, author):
    api.user = author
    remote.on("topic", WARNS)
    action(remote.pull_request())
    body = api.comments.pop()["body"]
    for _ in range(230):
        api.add(body, {"login": "visitor"})
    api.add(body, author)
    remote.on("topic", FAILS)
    action(remote.pull_request())
    assert [comment["body"] == body for comment in api.comments] == [True] * 230 + [False]


def test_checks_with_different_policies_keep_their_own_comments(remote, action, api):
    remote.on("main", {"other.yaml": "rebuild: {warn: 0}\n"})
    remote.on("topic", FAILS)
    event = remote.pull_request()
    action(event, comment="false")
    assert api.calls == []
    for inputs in ({}, {"policy": "other.yaml"}, {}):
        action(event, **inputs)
    assert api.writes == ["POST", "POST"]


@pytest.mark.parametrize(
    ("method", "status", "headers", "hint"),
    [
        ("POST", 403, {}, "pull-requests: write"),
        ("POST", 422, {}, "422"),
        ("POST", 429, {}, "try again"),
        ("GET", 403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 9000)}, "try again"),
        ("GET", 502, {}, "502"),
        ("GET", 200, {}, "no usable answer"),
    ],
)
def test_a_refusal_costs_only_the_comment(remote, action, api, method, status, headers, hint):
    api.refusals[method] = [(status, headers)]
    remote.on("topic", WARNS)
    run = action(remote.pull_request())
    assert run.code == 0
    assert run.outputs["verdict"] == "warn"
    assert api.comments == []
    assert hint in run.log.partition("::notice title=No comment::")[2]


def test_a_short_rate_limit_is_waited_out(remote, action, api):
    api.refusals["POST"] = [(429, {"retry-after": "1"})]
    remote.on("topic", FAILS)
    assert action(remote.pull_request()).code == 1
    assert api.writes == ["POST", "POST"]
    assert len(api.comments) == 1


def test_an_outage_or_a_malformed_token_keeps_a_failure_a_failure(remote, action):
    with Api() as stopped:
        pass
    remote.on("topic", FAILS)
    for options in ({"environment": {"GITHUB_API_URL": stopped.url}}, {"token": f"{TOKEN}\nmore"}):
        run = action(remote.pull_request(), **options)
        assert run.code == 1
        assert "No comment" in run.log


def test_the_bare_command_follows_the_event_and_a_selection_wins(remote, tmp_path):
    remote.on("topic", FAILS | LOOSE)
    (tmp_path / "event").write_text(json.dumps(remote.pull_request()))
    clone = remote.check_out(MERGE, tmp_path / "checkout")
    environment = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(tmp_path / "event")}
    assert clone.spawn(env=environment).code == 1
    assert "no change to judge" in clone.spawn("--staged", env=environment).out
    result = clone.spawn(env={"GITHUB_ACTIONS": "true"})
    assert result.code == 2
    assert "Name a range" in result.err


def merge_request(remote, ref):
    return {
        "GITLAB_CI": "true",
        "CI_COMMIT_SHA": remote.tip(ref),
        "CI_COMMIT_BEFORE_SHA": ZEROS,
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": remote.first,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": remote.tip("main") if ref == MERGE else "",
    }


@posix_only
@needs("impact-check")
@pytest.mark.parametrize("ref", ["topic", MERGE], ids=["detached", "merged results"])
def test_the_gitlab_recipe(remote, tmp_path, ref):
    remote.on("main", WARNS)
    remote.on("topic", FAILS | LOOSE)
    remote.pull_request()
    clone = remote.check_out(ref, tmp_path / "checkout")
    job = yaml.safe_load(snippet("codequality"))["impact-check"]
    script = ["sh", "-ec", "\n".join(job["script"])]
    assert execute(script, clone.path, merge_request(remote, ref))[0] == 1
    [issue] = json.loads((clone.path / job["artifacts"]["reports"]["codequality"]).read_text())
    assert issue["location"] == {"path": "core.h", "lines": {"begin": 6}}
    labels = {"CI_MERGE_REQUEST_LABELS": "bug,impact-waiver"}
    assert execute(script, clone.path, merge_request(remote, ref) | labels)[0] == 0


@pytest.mark.parametrize("is_readable", [True, False])
def test_a_gitlab_fork_is_judged_by_the_target_projects_policy(remote, tmp_path, is_readable):
    fork = remote.clone(tmp_path / "fork")
    head = fork.commit(FAILS | LOOSE)
    remote.on("main", {POLICY: "# Moved on.\n" + FILES[POLICY]})
    job = fork.clone(tmp_path / "job", "--depth=20")
    variables = merge_request(remote, "topic") | {
        "CI_COMMIT_SHA": head,
        "CI_PROJECT_URL": fork.path.as_uri(),
        "CI_MERGE_REQUEST_PROJECT_URL": (remote.path if is_readable else tmp_path / "private").as_uri(),
    }
    result = job.spawn(env=variables)
    assert result.code == 1
    assert f"{POLICY}:{2 if is_readable else 1}" in result.out
    assert ("cannot read the target branch" in result.out) != is_readable


@posix_only
@needs("impact-check")
def test_the_gitlab_recipe_leaves_a_report_on_the_default_branch(remote, tmp_path):
    job = yaml.safe_load(snippet("codequality"))["impact-check"]
    assert {"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH", "allow_failure": True} in job["rules"]
    remote.on("main", HARMLESS)
    clone = remote.check_out("main", tmp_path / "checkout")
    variables = {"GITLAB_CI": "true", "CI_COMMIT_BRANCH": "main", "CI_DEFAULT_BRANCH": "main"}
    execute(["sh", "-ec", "\n".join(job["script"])], clone.path, variables)
    assert json.loads((clone.path / "code-quality.json").read_text()) == []


@pytest.mark.parametrize(("new_branch", "code"), [(True, 1), (False, 0)])
def test_a_gitlab_branch_pipeline(remote, tmp_path, new_branch, code):
    before = remote.on("topic", FAILS)
    variables = {
        "GITLAB_CI": "true",
        "CI_COMMIT_SHA": remote.on("topic", HARMLESS),
        "CI_COMMIT_BEFORE_SHA": ZEROS if new_branch else before,
        "CI_COMMIT_BRANCH": "topic",
        "CI_DEFAULT_BRANCH": "main",
    }
    assert execute(COMMAND, remote.check_out("topic", tmp_path / "checkout").path, variables)[0] == code


@pytest.mark.parametrize("hook", [False, True])
def test_a_local_run_loads_no_code_for_ci(remote, hook):
    remote.write({"README.md": "More.\n"})
    remote.git("add", "-A")
    script = "import sys; from impact_check.cli.main import main; main([]); print(*sys.modules)"
    loaded = set(execute([sys.executable, "-c", script], remote.path, {"PRE_COMMIT": int(hook)})[1].split())
    ci = {name.removeprefix("impact_check.") for name in loaded if name.startswith("impact_check.ci")}
    assert ci == ({"ci", "ci.hook", "ci.plan"} if hook else {"ci", "ci.plan"})
    assert "impact_check.reports.text" in loaded
    assert not loaded & {"http.client", "impact_check.git.clone", "impact_check.reports.markdown"}
