"""What the Action exchanges with GitHub's runner: inputs, outputs, the job summary and git's settings."""

import os
from base64 import b64encode
from collections.abc import Mapping, MutableMapping
from json import dumps
from pathlib import Path
from tempfile import mkdtemp, mkstemp

from msgspec import Struct

from impact_check.git.repository import NoRepository, Repository, encode, require_git
from impact_check.model.errors import CheckError
from impact_check.model.report import Report
from impact_check.model.words import printable
from impact_check.reports import json
from impact_check.request import Request

TOKEN_VARIABLE = "INPUT_TOKEN"
_OLDEST_GIT = (2, 32)  # for settings in the environment
SUMMARY_BYTES = 1024 * 1024  # A larger summary is thrown away.


class Inputs(Struct, frozen=True):
    request: Request
    base: str | None
    comment: bool
    report_only: bool | None  # None leaves it to the event


def read_inputs(environment: Mapping[str, str]) -> Inputs:
    def text(name: str) -> str | None:
        return environment.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip() or None

    def switch(name: str, default: str) -> bool | None:
        known = dict.fromkeys(("true", "false", default))
        if (value := (text(name) or default).lower()) not in known:
            raise CheckError(f"The input {name} is {text(name)!r}. Make it {' or '.join(known)}.")
        return None if value == "auto" else value == "true"

    directory = text("working-directory") or "."
    if not os.path.isdir(directory):
        raise CheckError(f"The input working-directory is {directory!r}, which is not a folder. Check the path.")
    request = Request(
        directory=directory,
        policy=text("policy"),
        compile_commands=text("compile-commands"),
        exact=bool(switch("exact", "false")),
    )
    return Inputs(request, text("base"), bool(switch("comment", "true")), switch("report-only", "auto"))


def configure_git(directory: str, token: str, environment: MutableMapping[str, str]) -> None:
    """Lets git read the checkout and fetch from this server. The settings last only as long as this process."""

    def setting(key: str, value: str) -> None:
        at = int(environment.get("GIT_CONFIG_COUNT") or 0)
        environment.update({f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value})
        environment["GIT_CONFIG_COUNT"] = str(at + 1)

    require_git(_OLDEST_GIT)
    _trust_checkout(environment)
    try:
        repository = Repository(directory)
    except NoRepository as error:
        raise CheckError(f"{error}\nIn a workflow, run actions/checkout first, or set working-directory.") from error
    # Committed files could pose as a repository, whose settings name programs. Only git 2.38 can refuse that itself.
    if Path(directory).resolve().is_relative_to(Path(repository.git_dir).resolve()):
        raise CheckError(f"The files in {repository.git_dir} pose as a git repository. Remove them from the checkout.")
    server = environment.get("GITHUB_SERVER_URL", "").rstrip("/")
    # A second header, beside one that the checkout kept, would be refused.
    if token and server and not repository.ask("config", "--get-urlmatch", "http.extraheader", f"{server}/"):
        secret = b64encode(f"x-access-token:{token}".encode()).decode()
        setting(f"http.{server}/.extraheader", f"Authorization: Basic {secret}")


def _trust_checkout(environment: MutableMapping[str, str]) -> None:
    """In a container job, another user owns the checkout. Before 2.38, git allows that only in a global file."""
    home = environment.get("HOME", "~")
    usual = [f"{environment.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config", f"{home}/.gitconfig"]
    own = [environment["GIT_CONFIG_GLOBAL"]] if environment.get("GIT_CONFIG_GLOBAL") else usual
    includes = "".join(f"path = {dumps(path, ensure_ascii=False)}\n" for path in own)  # Git quotes as JSON does.
    descriptor, location = mkstemp(prefix="impact-check-", suffix=".gitconfig", dir=environment.get("RUNNER_TEMP"))
    with open(descriptor, "wb") as file:
        file.write(encode(f"[include]\n{includes}[safe]\ndirectory = *\n"))
    environment["GIT_CONFIG_GLOBAL"] = location


def save_results(report: Report, environment: Mapping[str, str]) -> dict[str, object]:
    """Writes the report and the unit list outside the checkout, and returns the Action's outputs."""
    folder = Path(mkdtemp(prefix="impact-check-", dir=environment.get("RUNNER_TEMP")))
    units = report.rebuild.units
    (report_path := folder / "report.json").write_bytes(json.render(report).encode())
    lines = "".join((printable(unit) if "\n" in unit else unit) + "\n" for unit in units)
    (units_path := folder / "units.txt").write_bytes(encode(lines))
    return {
        "verdict": report.verdict,
        "affected-count": len(units),
        "affected-percent": f"{round(report.rebuild.percent, 2):g}",
        "growth-percent": _decimal(report.growth.percent),
        "growth-seconds": _decimal(report.growth.seconds),
        "growth-bytes": report.growth.bytes,
        "report-path": report_path,
        "units-path": units_path,
    }


def _decimal(number: float) -> str:
    """Returns a number as a workflow or a shell can read it: to three places, with no exponent and no -0."""
    return f"{number:z.3f}".rstrip("0").rstrip(".")


def hand_over(outputs: Mapping[str, object], summary: str, environment: Mapping[str, str]) -> None:
    assignments = "".join(f"{name}={value}\n" for name, value in outputs.items())
    for variable, text in (("GITHUB_OUTPUT", assignments), ("GITHUB_STEP_SUMMARY", summary)):
        if location := environment.get(variable):
            with open(location, "ab") as file:
                file.write(encode(text))
