"""One report value, one module for each format."""

from importlib import import_module

from impact_check.model.report import Report

FORMATS = ("text", "json", "markdown", "github", "sarif", "gitlab", "html")


def render(report: Report, format: str) -> str:
    """Each format is loaded only when it is asked for."""
    text: str = import_module(f"{__name__}.{format}").render(report)
    return text
