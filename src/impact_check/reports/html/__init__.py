"""Pages for a browser. Each is one file that loads nothing else, so it works offline and as a CI artifact."""

import re
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.routes import Router
from impact_check.model import words
from impact_check.model.exploration import Hotspots
from impact_check.model.history import History
from impact_check.model.ledger import ledger
from impact_check.model.report import Report
from impact_check.reports import history as history_phrases
from impact_check.reports import hotspots, phrases
from impact_check.reports.html.curves import curve_data
from impact_check.reports.html.diagram import draw
from impact_check.reports.html.units import unit_data

_CAUSES = 5  # of the growth; the rest share a row


def render(report: Report, impact: ChangeImpact) -> str:
    router = Router(impact.rebuild)
    routes = router.routes(report.rebuild.units, [path for change in impact.changes for path in change.paths])
    diagram = draw(report, impact, router, routes.steps)
    data = unit_data(impact, routes, diagram.boxes if diagram else [])
    return _page(
        "report.html", report=report, causes=ledger(report.growth, _CAUSES), diagram=diagram, data=data, phrases=phrases
    )


def render_hotspots(found: Hotspots) -> str:
    return _page("hotspots.html", found=found, phrases=hotspots)


def render_history(found: History, top: int) -> str:
    return _page("history.html", history=found, top=top, data=curve_data(found), phrases=history_phrases)


def _page(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_printable,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"number": "{:,}".format, "of": words.count, "breakable": _breakable, "advice": _advice}
    environment.filters |= {"signed_duration": words.signed_duration, "about": words.about}
    environment.filters |= {"size": words.size, "percent": words.percent, "duration": words.duration}
    return environment.get_template(template).render(values, asset=_asset)


def _printable(value: object) -> object:
    return words.printable(value) if type(value) is str else value


def _breakable(text: str) -> Markup:
    """Returns the text with leave to wrap after each slash, so that a path does not break inside a name."""
    return Markup("/<wbr>").join(words.printable(text).split("/"))


def _advice(text: str) -> Markup:
    """Returns the text with each command in backticks set as code."""
    parts = re.split(r"`(impact-check [^`]+)`", text)
    pieces = (
        Markup("<code>{}</code>").format(_breakable(part)) if at % 2 else _breakable(part)
        for at, part in enumerate(parts)
    )
    return Markup().join(pieces)


def _asset(name: str) -> Markup:
    return Markup((files(__name__) / "templates" / name).read_text(encoding="utf-8"))
