"""Which hook or CI service, if any, says what to check. Its code is loaded only then."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from impact_check.model.change import Selection
from impact_check.request import Request

if TYPE_CHECKING:
    from impact_check.ci.plan import Plan

# The hook comes first, since CI can run pre-commit.
_HOSTS = {"PRE_COMMIT": "hook", "GITHUB_ACTIONS": "github", "GITLAB_CI": "gitlab"}


def host_of(request: Request) -> str | None:
    """A selection that the user made always wins."""
    if request.selection != Selection():
        return None
    return next((host for variable, host in _HOSTS.items() if os.environ.get(variable) in ("1", "true")), None)


def plan_for(host: str, request: Request) -> "Plan":
    plan: Plan = import_module(f"impact_check.ci.{host}").plan(request, os.environ)
    return plan
