"""The build's cost over a stretch of history, for a terminal or a program."""

import json
from collections.abc import Iterator

from msgspec import structs

from impact_check.model import words
from impact_check.model.history import Cause, History, Parts, Step, Total
from impact_check.reports.json import SCHEMA
from impact_check.reports.text import Page

NO_COMMITS = "There is no commit to replay in this period. To choose another, give A..B, --since or --commits."
PART_NAMES = {
    "new_units": "new units",
    "removed_units": "removed units",
    "headers": "growth through headers",
    "sources": "sources' own growth",
    "other": "not growth: changed guesses and unreadable submodules",
}
_BARS = "▁▂▃▄▅▆▇█"
_TREND_WIDTH = 60
_DIGITS = 6  # A weight is a whole number of microseconds.


def headline(history: History) -> str:
    before, after = history.before.seconds, history.after.seconds
    first, last = history.steps[0].commit.date, history.steps[-1].commit.date
    period = f"{words.count(len(history.steps), 'commit')}, " + (
        f"{first} to {last}" if first != last else f"on {last}"
    )
    if round(after - before, _DIGITS) == 0:
        return f"The build's cost did not change in {period}"
    share = f" {words.percent(abs(100 * (after - before) / before))}" if before else ""
    return f"The build's cost {'rose' if after > before else 'fell'}{share} in {period}"


def meaning(history: History) -> str:
    cost = "Cost is the estimated CPU time to parse every unit once"
    if not history.platform:
        return f"{cost}."
    growth = "A commit's growth is that of its own check, so it is for the platform that grew by the largest share."
    return f"{cost}, on {history.platform}, the dearest platform. {growth}"


def elsewhere(step: Step, history: History) -> str:
    """Returns words for a step's platform, if that is not the platform of the totals."""
    return f" (on {step.platform})" if step.platform not in (None, history.platform) else ""


def share(part: float, whole: float = 100) -> str:
    """Returns a percentage with its sign, or nothing where the whole is nothing."""
    if not whole:
        return ""
    size = abs(100 * part / whole)
    return ("-" if part < 0 else "+") + words.percent(size) if size >= 0.01 else "0%"


def causes(parts: Parts) -> list[tuple[str, float]]:
    """Returns the name and the seconds of each part. Those that seldom occur are left out where they are nothing."""
    named = [(key, name, round(getattr(parts, key), _DIGITS)) for key, name in PART_NAMES.items()]
    return [(name, seconds) for key, name, seconds in named if seconds or key not in ("removed_units", "other")]


def explain(cause: Cause) -> tuple[str, str]:
    """Returns the place to look at, and what it did."""
    cost = f"{words.signed_duration(cause.seconds)} in {words.count(cause.units, 'unit')}"
    if cause.include is None:
        return cause.path, f"its own code, {cost}"
    line = cause.include.text or cause.include.target
    removed = " removed" if cause.seconds < 0 else ""
    mostly = f", mostly {cause.mostly}" if cause.mostly else ""
    alike = f" (and {words.count(cause.alike, 'more line')} like it)" if cause.alike else ""
    return cause.include.place, f"{line}{removed}, {cost}{mostly}{alike}"


def trend(history: History, width: int) -> str:
    """Returns a row of bars, from the lowest cost in the period to the highest."""
    costs = [history.before.seconds, *(step.total.seconds for step in history.steps)]
    columns = min(width, len(costs))
    shown = [costs[round(column * (len(costs) - 1) / (columns - 1))] for column in range(columns)]
    low, spread = min(shown), max(shown) - min(shown)
    return "".join(_BARS[round((cost - low) / spread * (len(_BARS) - 1)) if spread else 0] for cost in shown)


def as_text(history: History, page: Page, top: int) -> str:
    lines = list(_lines(history, page, top)) if history.steps else [page.line(NO_COMMITS, hang=0)]
    if history.cut_short:
        lines = [*lines, "", page.line(history.cut_short, hang=0)] if history.steps else [page.line(history.cut_short)]
    return "\n".join(lines) + "\n"


def as_json(history: History) -> str:
    def total(found: Total) -> dict[str, object]:
        components = zip(history.components, found.by_component, strict=True)
        return {
            "units_total": found.units,
            "seconds_total": round(found.seconds, _DIGITS),
            "components": {name: round(seconds, _DIGITS) for name, seconds in components},
        }

    data = {
        "schema": SCHEMA,
        "platform": history.platform,
        "start": {"id": history.start} | total(history.before),
        "parts": _parts(history.parts),
        "commits": [_commit(step) | total(step.total) for step in history.steps],
        "cut_short": history.cut_short or None,
        "warnings": history.warnings,
    }
    return json.dumps(data, indent=2) + "\n"


def _commit(step: Step) -> dict[str, object]:
    cause = step.cause and structs.asdict(step.cause) | {
        "seconds": round(step.cause.seconds, _DIGITS),
        "include": step.cause.include and structs.asdict(step.cause.include),
    }
    return {
        "id": step.commit.id,
        "date": step.commit.date,
        "subject": step.commit.subject,
        "growth_seconds": round(step.growth_seconds, _DIGITS),
        "growth_percent": round(step.growth_percent, _DIGITS),
        "platform": step.platform,
        "parts": _parts(step.parts),
        "include": step.include and structs.asdict(step.include),
        "cause": cause,
    }


def _parts(parts: Parts) -> dict[str, float]:
    return {name: round(seconds, _DIGITS) + 0.0 for name, seconds in structs.asdict(parts).items()}  # never -0.0


def _lines(history: History, page: Page, top: int) -> Iterator[str]:
    before, after = history.before, history.after
    yield page.line(f"{headline(history)}.", hang=0)
    yield ""
    yield "       cost    units"
    yield f"{words.duration(before.seconds):>11}{before.units:9,}  before, at {history.start[:10]}"
    yield f"{words.duration(after.seconds):>11}{after.units:9,}  after, at {history.steps[-1].commit.id[:10]}"
    yield ""
    yield f"  {trend(history, _TREND_WIDTH)}"
    yield ""
    yield "     change    share  cause"
    for name, seconds in causes(history.parts):
        yield f"{words.signed_duration(seconds):>11}{share(seconds, before.seconds):>9}  {name}"
    for title, steps in (("dearest", history.dearest()), ("best", history.best())):
        if steps:
            yield ""
            yield f"     growth    share  {title} commits"
        for step in steps[:top]:
            yield from _step(step, history, page)
    yield ""
    yield page.line(meaning(history), hang=0)


def _step(step: Step, history: History, page: Page) -> Iterator[str]:
    figures = f"{words.signed_duration(step.growth_seconds):>11}{share(step.growth_percent):>9}  "
    commit, margin = step.commit, len(figures)
    title = f"{commit.id[:10]} {commit.date} {commit.subject}{elsewhere(step, history)}"
    yield figures + page.line(title, margin)[margin:]
    if step.cause:
        yield page.paint(page.line("  ".join(explain(step.cause)), margin + 2), "dim")
