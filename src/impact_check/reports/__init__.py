"""One report value, one module for each format."""

from importlib import import_module

from impact_check.model.report import Report
from impact_check.reports import logs

FORMATS = ("text", "json", "markdown", "github", "sarif", "gitlab", "html")
BY_LINE = ("github", "sarif", "gitlab")  # A review shows these beside the diff.
_AS_JSON = ("json", "sarif", "gitlab")


def render(report: Report, format: str) -> str:
    """Each format is loaded only when it is asked for."""
    text: str = import_module(f"{__name__}.{format}").render(report)
    return logs.inert_json(text) if format in _AS_JSON else text
