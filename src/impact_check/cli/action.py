"""What action.yml runs. Its inputs and the event are in the environment."""

import os
from argparse import Namespace
from contextlib import suppress

from impact_check.cache import digest
from impact_check.ci import github, runner
from impact_check.ci.comment import CommentError, Thread
from impact_check.cli import terminal
from impact_check.cli.main import COULD_NOT_CHECK, run
from impact_check.model.errors import CheckError
from impact_check.reports import github as annotations
from impact_check.reports import markdown


def main() -> int:
    token, inputs = os.environ.pop(runner.TOKEN_VARIABLE, "").strip(), None
    try:
        return _check(inputs := runner.read_inputs(os.environ), token)
    except Exception as error:
        message = str(error) if isinstance(error, CheckError) else f"Unexpected {type(error).__name__}: {error}"
        _log(annotations.command("error", message, title="impact-check could not check"))
        runner.hand_over({"verdict": "error"}, summary := markdown.could_not_check(message), os.environ)
        if inputs:
            with suppress(CheckError):  # An old comment must not stand for this run.
                _comment(inputs, token, summary, create=False)
        return COULD_NOT_CHECK


def _check(inputs: runner.Inputs, token: str) -> int:
    runner.configure_git(inputs.request.directory, token, os.environ)
    plan = github.plan(inputs.request, os.environ, inputs.base)
    measurement, report = plan.carry_out()
    enforced = not (plan.landed if inputs.report_only is None else inputs.report_only)

    _log(annotations.render(plan.placed(report, measurement), labels=plan.labels, enforced=enforced))
    summary = markdown.render(report, labels=plan.labels, enforced=enforced, limit=runner.SUMMARY_BYTES)
    runner.hand_over(runner.save_results(report, os.environ), summary, os.environ)
    if report.findings or plan.notes:
        _comment(inputs, token, markdown.render(report, enforced=enforced), create=True)
    else:
        _comment(inputs, token, markdown.resolved(report), create=False)
    return 1 if enforced and report.verdict == "fail" else 0


def _comment(inputs: runner.Inputs, token: str, text: str, *, create: bool) -> None:
    pull = github.read_event(os.environ).pull_request if inputs.comment and token else None
    if not pull or not pull.number:
        return
    thread = Thread(os.getenv("GITHUB_API_URL", ""), token, os.getenv("GITHUB_REPOSITORY", ""), pull.number)
    # Checks of one request with different settings each keep a comment of their own.
    request = inputs.request
    settings = digest(request.directory, str(request.policy), str(request.compile_commands))
    try:
        thread.publish(f"<!-- impact-check {settings[:8]} -->", text, create=create)
    except CommentError as error:
        _log(annotations.command("notice", f"{error}. The report is in the job summary.", title="No comment"))


def _log(text: str) -> None:
    terminal.write(text, Namespace(output=None, format="github"))


if __name__ == "__main__":
    run(main)
