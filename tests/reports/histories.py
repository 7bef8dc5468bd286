"""Histories made from plain values, for the reports that show them."""

from datetime import date, timedelta

from impact_check.model.graph import Hop
from impact_check.model.history import Cause, Commit, History, Parts, Step, Total

REGEX = Hop("include/core.h", "<regex>", 7, "#include <regex>")


def history_of(growths, subjects=None, **fields):
    """A build of 100 s with a commit a day. Each grows it by so many seconds, all in the component `src`."""
    steps, seconds = [], 100.0
    for at, growth in enumerate(growths, 1):
        day = (date(2026, 1, 1) + timedelta(days=at)).isoformat()
        commit = Commit(f"{at:04}" * 10, f"{at - 1:04}" * 10, day, (subjects or {}).get(at, f"Step {at}"))
        share, seconds = 100 * growth / seconds, seconds + growth
        step = Step(
            commit=commit,
            total=Total(10, seconds, (seconds - 30, 30)),
            parts=Parts(headers=growth),
            growth_seconds=growth,
            growth_percent=share,
            spread_percent=share,
            rebuild_percent=100,
            include=REGEX if growth > 0 else None,
            cause=Cause(REGEX.path, growth, 8, REGEX) if growth else None,
        )
        steps.append(step)
    before = Total(10, 100.0, (70, 30))
    return History(start="0000" * 10, before=before, steps=steps, components=["src", "tests"], **fields)
