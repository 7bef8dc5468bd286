"""A build-impact gate for C and C++ repositories."""

# Every command and scanning process imports this package, and most need none of these.
lazy from impact_check.api import affected_units, include_graph, run_check
lazy from impact_check.model.errors import CheckError
lazy from impact_check.model.report import Report

__all__ = ["CheckError", "Report", "affected_units", "include_graph", "run_check"]
