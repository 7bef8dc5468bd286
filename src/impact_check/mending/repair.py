"""Turns the compiler's complaints into the includes that the analysis of names missed."""

import re
from collections.abc import Iterator, Sequence

from impact_check.mending.codebase import Codebase
from impact_check.mending.diagnostics import Problem
from impact_check.mending.drift import macros_behind
from impact_check.mending.needs import Need, Plan
from impact_check.model.paths import is_external, name_of
from impact_check.model.walk import walk
from impact_check.names import libraries
from impact_check.names.outline import How, Kind, Outline, Use

# After the first error, only these are more likely to be causes than consequences.
_ABOUT_A_MISSING_NAME = re.compile(
    r"""
    not\ (?:been\ )?declared | undeclared | incomplete | undefined | unknown\ type | does\ not\ name | storage\ size
    | implicit\ declaration | no\ (?:template|type)\ named | of\ 'std' | namespace\ 'std'
    | no\ previous | is\ not\ defined
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(r"""['"]([^'"]*)['"]""")
_NAME = re.compile(r"(std::(?:__\w+::)?)?\b([A-Za-z_]\w*)")


def named_needs(codebase: Codebase, plans: Sequence[Plan], problems: list[Problem]) -> list[tuple[Plan, Need]]:
    """Returns an include for each missing name that the messages quote, with the cut that took the name away.

    If there is none, it tries the words of the first problem's line. `codebase` has all the edits so far.
    """
    found: dict[tuple[str, str], tuple[Plan, Need]] = {}
    for problem in problems:
        if _ABOUT_A_MISSING_NAME.search(problem.message) or "flips in" in problem.message:
            said = problem.message.partition("; did you mean")[0]
            for plan, need in _first_need(codebase, plans, problem, " ".join(_QUOTED.findall(said))):
                found.setdefault((need.path, need.header), (plan, need))
    if found:
        return list(found.values())
    first = problems[0]
    words = macros_behind(first, codebase.contents(first.path)) + " " + " ".join(_QUOTED.findall(first.message))
    return _first_need(codebase, plans, first, words)


def last_resorts(plan: Plan, unit: str, problem: Problem) -> Iterator[Need]:
    """Yields the whole of the cut header: for the file that failed, and then for the unit."""
    for path in (problem.path, unit):
        if path not in plan.loss.files and plan.loss.codebase.is_editable(path):
            yield Need(path, plan.cut.target, _reason(problem))


def _first_need(codebase: Codebase, plans: Sequence[Plan], problem: Problem, text: str) -> list[tuple[Plan, Need]]:
    """Returns at most one: for the first name in the text that is lost to the problem's file."""
    if not codebase.is_editable(problem.path):
        return []
    has = walk([problem.path], codebase.targets)
    for std, name in _NAME.findall(text):
        for plan, header in _headers_for(plans, Use(name, "std" if std else "", How.USES, problem.line)):
            # What a library's header brings is only roughly known, so only a direct include counts.
            if header not in (codebase.targets(problem.path) if is_external(header) else has):
                return [(plan, Need(problem.path, header, _reason(problem), name))]
    return []


def _headers_for(plans: Sequence[Plan], use: Use) -> Iterator[tuple[Plan, str]]:
    for plan in reversed(plans):
        offers = plan.loss.offers(use)
        definitions = [offer for offer in offers if offer.declaration.kind is not Kind.FORWARD]
        for offer in (definitions or offers)[:1]:
            yield plan, plan.loss.face(offer.header)
    standard = libraries.providers(use, Outline())
    for plan in reversed(plans):
        for header in [header for header in standard if header in plan.loss.files][:1]:
            yield plan, header
    if standard and plans and not any(header in plan.loss.files for plan in plans for header in standard):
        yield plans[-1], standard[0]


def _reason(problem: Problem) -> str:
    place = f"{name_of(problem.path)}:{problem.line}" if problem.line else name_of(problem.path)
    return f"without it, at {place}: {problem.message}"
