"""Which hook or CI service, if any, says what to check. Its code is loaded only then."""

import os
from importlib import import_module

from impact_check.model.change import Selection
lazy from impact_check.ci.plan import Plan
lazy from impact_check.request import Request

# The hook comes first, since CI can run pre-commit.
_HOSTS = {"PRE_COMMIT": "hook", "GITHUB_ACTIONS": "github", "GITLAB_CI": "gitlab"}


def host_of(request: Request) -> str | None:
    """Returns the host that says what to check. A selection that the user made always wins."""
    return host_of_process() if request.selection == Selection() else None


def host_of_process() -> str | None:
    return next((host for variable, host in _HOSTS.items() if os.environ.get(variable) in ("1", "true")), None)


def plan_for(host: str, request: Request) -> Plan:
    plan: Plan = import_module(f"impact_check.ci.{host}").plan(request, os.environ)
    return plan
