"""The manual's workflow, run by act on this machine; and the linters' view of every workflow."""

import json
import re
import shutil
from textwrap import dedent

import pytest
import yaml
from hosting import FAILS, FILES, GROWS, TOKEN, WARNS, Api, Remote, execute, release, serving, snippet
from support import POLICY, PROJECT, linux_only, needs

# Python would run these if the Action let it import from the checkout.
TRAPS = {f"{name}.py": "raise SystemExit('ran code of the repository')\n" for name in ("venv", "pip", "impact_check")}
EVENTS = {  # what is checked out, the event's name, and whether a failure fails the job
    "test merge": ("refs/pull/7/merge", "pull_request", True),
    "head": ("topic", "pull_request", True),
    "new branch": ("topic", "push", True),
    "force push": ("topic", "push", True),
    "default branch": ("main", "push", False),
    "queue": ("refs/pull/7/merge", "merge_group", False),
    "by hand": ("topic", "workflow_dispatch", True),
}


def workflow(clone):
    """The snippet, with a step after it that shows the outputs."""
    document = yaml.safe_load(snippet("runs-on").replace("\non:\n", '\n"on":\n'))
    document["on"] |= {"workflow_dispatch": None, "push": None}
    steps = document["jobs"]["impact-check"]["steps"]
    steps[0] = {"run": f"cp -a '{clone.path}/.' ."}  # act's own checkout loses git's empty folders.
    steps[-1]["id"] = "impact"
    show = """
        echo "got ${{ steps.impact.outputs.verdict }} ${{ steps.impact.outputs.affected-count }}" \\
          "${{ steps.impact.outputs.affected-percent }} ${{ steps.impact.outputs.growth-bytes }}" \\
          $(cat "${{ steps.impact.outputs.units-path }}") $(grep range "${{ steps.impact.outputs.report-path }}")
        echo "grew ${{ steps.impact.outputs.growth-percent }}% ${{ steps.impact.outputs.growth-seconds }} s"
        echo "shallow $(git rev-parse --is-shallow-repository)"
    """
    steps.append({"if": "always()", "run": show})
    return yaml.safe_dump(document)


@linux_only
@needs("act")
@pytest.mark.parametrize("case", EVENTS)
def test_act_runs_the_workflow(case, tmp_path, tmp_path_factory):
    ref, name, enforced = EVENTS[case]
    remote = Remote(tmp_path / "remote")
    for _ in range(12):
        fork = remote.on("main", TRAPS)
    remote.git("branch", "-f", "topic")
    target = remote.on("main", WARNS)
    remote.on("topic", FAILS)
    remote.on("topic", GROWS)
    event = remote.pull_request()
    if case == "default branch":
        remote.git("merge", "-q", "refs/pull/7/merge")
    event = {
        "new branch": remote.push("topic", "0" * 40, created=True),
        "force push": remote.push("topic", "1" * 40, forced=True),
        "default branch": remote.push("main", target),
        "queue": {"merge_group": {"base_sha": target, "head_sha": remote.tip("refs/pull/7/merge")}},
        "by hand": {"ref": "refs/heads/topic", "repository": {"default_branch": "main"}},
    }.get(case, event)
    (tmp_path / "event.json").write_text(json.dumps(event))
    clone, action = remote.check_out(ref, tmp_path / "checkout"), release(tmp_path_factory)

    with serving(Api()) as api:
        (tmp_path / "workflow.yml").write_text(workflow(clone))
        code, log = execute(
            [
                *("act", name, "-W", tmp_path / "workflow.yml", "-e", tmp_path / "event.json"),
                *("-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
                *("--action-offline-mode", "--no-cache-server", "--action-cache-path", tmp_path / "act"),
                *("--local-repository", f"YOUR-ORG/impact-check@v0.1.0={action}"),
                *("-s", f"GITHUB_TOKEN={TOKEN}", "--insecure-secrets"),  # unmasked, so that a leak would show
                *("--env", f"GITHUB_API_URL={api.url}", "--env", "GITHUB_REPOSITORY=acme/widget"),
            ],
            clone.path,
            {"ACT_DISABLE_VERSION_CHECK": "1"},
        )
    base = fork if ref == "topic" else target
    assert re.search(rf'got fail 3 75 \d+ a.cpp b.cpp c.cpp "range": "{base[:12]}\.\.', log), log
    assert re.search(r"grew [\d.]+% [\d.]+ s", log)
    assert bool(code) == enforced
    assert "shallow true" in log
    assert f"::{'error' if enforced else 'warning'} file=core.h,line=3" in log
    assert len(api.comments) == (name == "pull_request")
    assert TOKEN not in log


@needs("actionlint")
def test_actionlint_is_clean(repo):
    """The snippet is pointed at a copy of action.yml, so that its inputs are checked too."""
    repo.write({".github/workflows/snippet.yml": re.sub(r"YOUR-ORG/\S+", "./", snippet("runs-on"))})
    shutil.copy(PROJECT / "action.yml", repo.path)
    shutil.copytree(PROJECT / ".github", repo.path / ".github", dirs_exist_ok=True)
    code, log = execute(["actionlint"], repo.path)
    assert code == 0, log


@needs("zizmor")
def test_zizmor_is_clean(tmp_path):
    code, log = execute(["zizmor", "--offline", "--strict-collection", "action.yml", ".github/workflows"], PROJECT)
    assert code == 0, log
    # The manual names versions by tag, for its readers to pin.
    (tmp_path / "zizmor.yml").write_text("rules: {unpinned-uses: {config: {policies: {'*': ref-pin}}}}")
    (tmp_path / "snippet.yml").write_text(snippet("runs-on"))
    code, log = execute(["zizmor", "--offline", "--config", "zizmor.yml", "snippet.yml"], tmp_path)
    assert code == 0, log


@pytest.fixture
def install(tmp_path):
    """Runs the Action's first step by itself, from a copy whose lock can be replaced."""
    script = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][0]["run"]
    (action := tmp_path / "action").mkdir()
    shutil.copytree(PROJECT / "src", action / "src")

    def run(lock):
        (action / "requirements-action.txt").write_text(lock)
        variables = {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": action, "GITHUB_OUTPUT": tmp_path / "outputs"}
        return execute(["bash", "-eo", "pipefail", "-c", script], tmp_path, variables)

    return run


@linux_only
def test_a_library_with_another_hash_is_refused_with_exit_code_2(install):
    code, log = install(f"mslex==1.3.0 --hash=sha256:{'0' * 64}\n")
    assert code == 2
    assert "DO NOT MATCH THE HASHES" in log


@linux_only
def test_a_second_use_in_one_job_installs_nothing(install, monkeypatch):
    lock = re.search(r"(?ms)^mslex==.*?[^\\]$", (PROJECT / "requirements-action.txt").read_text())[0]
    assert install(lock)[0] == 0
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert install(lock)[0] == 0


@linux_only
def test_the_locked_libraries_are_enough_for_every_kind_of_finding(install, tmp_path):
    code, log = install((PROJECT / "requirements-action.txt").read_text())
    assert code == 0, log
    rules = """
        new_cycles: fail
        forbid: [{from: ["*.cpp"], to: [heavy.h]}]
        waivers: [{paths: [README.md], reason: Words., until: 30 June 2999}]
    """
    remote = Remote(tmp_path / "remote", FILES | {POLICY: FILES[POLICY] + dedent(rules)})
    remote.on("topic", GROWS | {"heavy.h": '#include "core.h"\n#include <regex>\n' + FILES["heavy.h"]})
    (tmp_path / "event.json").write_text(json.dumps(remote.pull_request()))
    clone = remote.check_out("refs/pull/7/merge", tmp_path / "checkout")
    python = (tmp_path / "outputs").read_text().splitlines()[-1].removeprefix("python=")
    variables = {"GITHUB_EVENT_PATH": tmp_path / "event.json", "RUNNER_TEMP": tmp_path}
    rows = [{"directory": str(clone.path), "file": f"{unit}.cpp", "command": f"c++ -c {unit}.cpp"} for unit in "abcd"]
    (tmp_path / "compile_commands.json").write_text(json.dumps(rows))
    for inputs in ({}, {"INPUT_COMPILE_COMMANDS": tmp_path}):
        code, log = execute([python, "-I", "-m", "impact_check.cli.action"], clone.path, variables | inputs)
        assert code == 1, log
        assert set(re.findall(r"::error .*?title=impact-check (\w+)", log)) == {"rebuild", "growth", "forbid", "cycle"}
