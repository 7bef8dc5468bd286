"""Puts what a file needs from an include into words."""

from impact_check.mending.editing import forward_text
from impact_check.mending.needs import Plan, without_spare_declarations
from impact_check.mending.spelling import spell
from impact_check.model.exploration import Usage


def usage_of(plan: Plan) -> Usage:
    """Returns what the file with the line uses from it, and what would do instead."""
    codebase, path = plan.loss.codebase, plan.cut.path
    own = [need for need in plan.needs if need.path == path]
    if not plan.obstacle:
        own = without_spare_declarations(Plan(plan.cut, plan.loss, own)).needs
    names = list(dict.fromkeys(need.name for need in own if need.name))
    if plan.obstacle:
        return Usage("needed", names, reason=plan.obstacle)
    headers = [f"#include {spell(codebase, path, header)}" for header in plan.added().get(path, [])]
    declarations = list(dict.fromkeys(forward_text(need.forward) for need in own if need.forward))
    if headers:
        return Usage("smaller", names, [*headers, *declarations])
    return Usage("declaration" if declarations else "unused", names, declarations)
