"""A build-impact gate for C and C++ repositories."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from impact_check.api import affected_units, include_graph, run_check
    from impact_check.model.errors import CheckError
    from impact_check.model.report import Report

__all__ = ["CheckError", "Report", "affected_units", "include_graph", "run_check"]


def __getattr__(name: str) -> object:
    """The API is loaded on first use, since every command and scanning process imports this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("impact_check.api"), name)
