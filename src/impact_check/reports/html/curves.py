"""What the history page's script draws: the curves, and the words for each step."""

from impact_check.model import words
from impact_check.model.history import History, Step
from impact_check.reports import history as phrases


def curve_data(history: History) -> dict[str, object]:
    """Returns a curve for the whole build and each component, with a point before the first step and after each."""
    totals = [history.before, *(step.total for step in history.steps)]
    curves = [[total.seconds for total in totals], *zip(*(total.by_component for total in totals), strict=True)]
    return {
        "names": ["The whole build", *map(words.printable, history.components)],
        "curves": [[round(seconds, 4) for seconds in curve] for curve in curves],
        "steps": [_step(step) for step in history.steps],
    }


def _step(step: Step) -> dict[str, object]:
    parts = [f"{words.signed_duration(seconds)} {name}" for name, seconds in phrases.causes(step.parts) if seconds]
    return {
        "id": step.commit.id,
        "date": step.commit.date,
        "subject": words.printable(step.commit.subject),
        "parts": ", ".join(parts) or "No change in cost",
        "cause": step.cause and list(map(words.printable, phrases.explain(step.cause))),
    }
