"""Refines the advice of a failing check with what the includer really uses. A passing check never loads this."""

import shlex

from msgspec import structs
from pyroaring import BitMap

from impact_check.check import Measurement
from impact_check.mending.needs import plan_includer
from impact_check.mending.verdicts import usage_of
from impact_check.model.exploration import Usage
from impact_check.model.graph import Graph, Hop, Reading
from impact_check.model.paths import is_external, name_of
from impact_check.model.report import Finding
from impact_check.request import Request, open_cache
from impact_check.workshop import Workshop, cut_of

_ADVISED = 5  # findings. Each costs a parse of the headers that its include brings.
_LINES = 3


def advise(findings: list[Finding], measurement: Measurement, request: Request) -> list[Finding]:
    """Returns the findings, with a better `fix` for the dearest includes that fail a limit on cost."""
    graph = measurement.graph
    failing = [one for one in findings if one.rule in ("growth", "budget") and one.level == "fail" and not one.waived]
    includes = {(one.path, one.line): hop for one in failing[:_ADVISED] if (hop := blamed_include(graph, one))}
    numbers = graph.numbering.numbers
    examples = BitMap(numbers[hop.path] for one in failing[:_ADVISED] for hop in one.chain[:1] if hop.path in numbers)
    workshop = Workshop(measurement, graph.reach(examples, Reading.PRICED), open_cache(measurement.repository, request))
    command, advice = _command(request, measurement), {}
    for place, hop in includes.items():
        plan = plan_includer(workshop.codebase(), cut_of(hop))
        # With no name to show for it, an obstacle says nothing about how to mend the change.
        reason = next((need.reason for need in plan.needs if need.name), "")
        if reason or not plan.obstacle:
            advice[place] = _sentence(hop, structs.replace(usage_of(plan), reason=reason), command)
    workshop.save()
    return [
        structs.replace(one, fix=advice.get((one.path, one.line), one.fix)) if one in failing[:_ADVISED] else one
        for one in findings
    ]


def blamed_include(graph: Graph, finding: Finding) -> Hop | None:
    """Returns the include on the line of a finding, if there is one."""
    if not finding.line or finding.rule == "rebuild" or finding.path not in graph.files:
        return None
    hops = (*finding.chain, *graph.hops(finding.path, Reading.EVERY_BRANCH))
    on_the_line = (hop for hop in hops if (hop.path, hop.line) == (finding.path, finding.line))
    return next((hop for hop in on_the_line if hop.text.endswith(('"', ">"))), None)


def _sentence(hop: Hop, usage: Usage, command: str) -> str:
    includer, header = name_of(hop.path), hop.target if is_external(hop.target) else name_of(hop.target)
    if usage.verdict == "needed":
        return f"{usage.reason}, so it needs {header}. Move that code into a source file, or into a header of its own"
    if usage.verdict == "unused":
        return f"{includer} uses nothing from {header}. Cut the include with `{command}`"
    lines = " and ".join(f"`{line}`" for line in usage.instead[:_LINES])
    more = f" and {len(usage.instead) - _LINES} more" if usage.instead[_LINES:] else ""
    return f"In {includer}, {lines}{more} would do instead of {header}. Make that change with `{command}`"


def _command(request: Request, measurement: Measurement) -> str:
    """Returns the command that mends this change. In CI it is meant for the author's checkout.

    It leaves out `--staged`, since a failed `git commit -a` leaves its edits in the working tree alone.
    """
    selection = request.selection
    words = ["impact-check", "fix"]
    if start := selection.base[:12] if selection.base else selection.revision:
        words.append(start)
    if isinstance(request.policy, str):
        words += ["--policy", request.policy]
    if request.compile_commands or not measurement.policy.rules.sources.compile_commands:
        words += ["--compile-commands", request.compile_commands or "BUILD_DIR"]
    return " ".join(word if word.replace("~", "").isalnum() else shlex.quote(word) for word in words)
