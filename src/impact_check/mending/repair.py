"""Turns the compiler's complaints into the includes that the analysis of names missed."""

import re
from collections.abc import Iterator, Sequence

from impact_check.mending.codebase import Codebase
from impact_check.mending.diagnostics import Problem
from impact_check.mending.drift import macros_behind
from impact_check.mending.loss import Loss
from impact_check.mending.needs import Need, Plan
from impact_check.model.paths import is_external, name_of
from impact_check.model.walk import walk
from impact_check.names import libraries
from impact_check.names.outline import Declaration, How, Kind, Outline, Use

# After the first error, only these are more likely to be causes than consequences.
_ABOUT_A_MISSING_NAME = re.compile(
    r"""
    not\ (?:been\ )?declared | undeclared | incomplete | undefined | unknown\ type | does\ not\ name | storage\ size
    | implicit\ declaration | no\ (?:template|type)\ named | of\ 'std' | namespace\ 'std'
    | flips\ in | no\ previous | is\ not\ defined
    """,
    re.VERBOSE,
)
# In C, a prototype that is the first to name a struct declares another one, which nothing else can see.
_UNDECLARED_TAG = re.compile(r"'(?P<type>(?:struct|union) (?P<name>\w+))' (?:declared inside|will not be visible)")
# For C, gcc names the variable whose type is incomplete, and not the type.
_NOT_MISSING = re.compile(r"(?:field|variable|storage size of) '\w+'|; did you mean.*")
_TAG = re.compile(r"\b(?:struct|union|enum)\s+(\w+)")
_QUOTED = re.compile(r"""['"]([^'"]*)['"]""")
_NAME = re.compile(r"(std::(?:__\w+::)?)?\b([A-Za-z_]\w*)")


class Repair:
    """Finds what was missing, among all that the cut headers read: a name may also have come too late."""

    def __init__(self, codebase: Codebase, plans: Sequence[Plan]) -> None:
        """`codebase` has all the edits so far, and `plans` are the cuts that may be at fault."""
        self._codebase = codebase
        self._losses = [(plan, plan.loss) for plan in reversed(plans)]
        self._losses += [(plan, Loss(plan.loss.codebase, plan.cut, "all")) for plan in reversed(plans)]

    def needs(self, problems: list[Problem]) -> list[tuple[Plan, Need]]:
        """Returns a need for each name that the problems show to be missing, with the cut that took it away."""
        found: dict[tuple[str, str], tuple[Plan, Need]] = {}
        for problem in problems:
            if _ABOUT_A_MISSING_NAME.search(problem.message):
                for plan, need in self._first_need(problem, self._missing(problem)):
                    found.setdefault((need.path, need.header), (plan, need))
        if needs := [*found.values(), *self._declarations(problems)]:
            return needs
        first = problems[0]
        words = macros_behind(first, self._codebase.contents(first.path))
        return self._first_need(first, " ".join([words, *_QUOTED.findall(first.message)]))

    def _missing(self, problem: Problem) -> str:
        """Returns the text that holds the missing name: what the message quotes, or else the types in its line."""
        if named := _QUOTED.findall(_NOT_MISSING.sub("", problem.message)):
            return " ".join(named)
        return " ".join(_TAG.findall(macros_behind(problem, self._codebase.contents(problem.path))))

    def _declarations(self, problems: list[Problem]) -> Iterator[tuple[Plan, Need]]:
        """Yields the structs that a file took for granted while it was always read after their declaration."""
        for problem in problems:
            tag = _UNDECLARED_TAG.search(problem.message)
            if tag and self._losses and self._codebase.is_editable(problem.path):
                plan, forward = self._losses[0][0], Declaration(tag["name"], Kind.FORWARD, (), f"{tag['type']};")
                yield plan, Need(problem.path, plan.cut.target, _reason(problem), tag["name"], forward)

    def _first_need(self, problem: Problem, text: str) -> list[tuple[Plan, Need]]:
        """Returns at most one: for the first name in the text that the problem's file does not get."""
        codebase, path = self._codebase, problem.path
        if not codebase.is_editable(path):
            return []
        has = walk([path], codebase.sure_targets)
        for std, name in _NAME.findall(text):
            for plan, header in self._headers_for(Use(name, "std" if std else "", How.USES, problem.line)):
                # What a library's header brings is only roughly known, so only a direct include counts.
                if header not in codebase.targets(path) and (is_external(header) or header not in has):
                    return [(plan, Need(path, header, _reason(problem), name))]
        return []

    def _headers_for(self, use: Use) -> Iterator[tuple[Plan, str]]:
        """Yields the header with the name, from the latest cut that reads one."""
        standard = libraries.providers(use, Outline())
        for plan, loss in self._losses:
            offers = [offer for offer in loss.offers(use) if offer.declaration.kind is not Kind.FORWARD]
            headers = [offer.header for offer in offers] + [header for header in standard if header in loss.files]
            if headers:
                yield plan, loss.face(headers[0])
                return
        if standard and self._losses:
            yield self._losses[0][0], standard[0]


def last_resorts(plan: Plan, unit: str, problem: Problem) -> Iterator[Need]:
    """Yields the whole of the cut header: for the file that failed, and then for the unit."""
    codebase = plan.loss.codebase
    below = walk([plan.cut.target], codebase.targets)
    for path in (problem.path, unit):
        if (path == plan.cut.path or path not in below) and codebase.is_editable(path):
            yield Need(path, plan.cut.target, _reason(problem))


def _reason(problem: Problem) -> str:
    place = f"{name_of(problem.path)}:{problem.line}" if problem.line else name_of(problem.path)
    return f"without it, at {place}: {problem.message}"
