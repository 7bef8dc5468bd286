"""Sentences that several formats share. They are plain text: each format escapes them in its own way."""

from collections.abc import Iterator
from itertools import groupby

from impact_check.model import words
from impact_check.model.change import BlindSpot
from impact_check.model.graph import Chain
from impact_check.model.report import WAIVER_LABEL, WAIVER_TRAILER, Finding, Recorded, Report


def rebuild(report: Report) -> str:
    found = report.rebuild
    text = f"{len(found.units):,} of {words.count(report.units_total, 'unit')} ({words.percent(found.percent)})"
    if found.certain != len(found.units):
        text += f", {found.certain:,} certain"
    return text + (f", about {words.duration(found.seconds)} of CPU" if found.seconds else "")


def growth(report: Report) -> str:
    found = report.growth
    gains = f"{words.count(found.units, 'unit')} gain{'s' * (found.units == 1)} a header"
    platform = f" on {found.platform}" if found.platform else ""
    unpriced = f", and {found.unpriced[0]} is unpriced" if found.unpriced else ""
    if not found.seconds:
        return (gains if found.units else "none") + unpriced
    share, time = words.percent(abs(found.percent)), words.duration(found.seconds)
    about = time if time.startswith("under") else f"about {time}"
    if found.seconds < 0 and unpriced:
        return f"not known: {about} of parsing goes{unpriced}"
    if found.seconds < 0:
        return f"-{share}{platform} ({about} less parsing), so every build gets lighter"
    return f"+{share}{platform} ({about} more parsing in every build){unpriced}"


def ambiguity(report: Report) -> str | None:
    found = report.rebuild
    if not found.ambiguous:
        return None
    names = ", ".join(found.ambiguous_names[:3])
    return (
        f"{found.ambiguous:,} of these units count{'s' * (found.ambiguous == 1)} only through ambiguous names "
        f"({names}). sources.include_dirs or --compile-commands would settle them."
    )


def recorded(found: Recorded) -> str:
    text = f"The recorded graph covers {words.count(found.covers, 'unit')}"
    if not found.only_there:
        return f"{text}, and adds none to the scan."
    more = f" and {len(found.only_there) - 5:,} more" if found.only_there[5:] else ""
    return f"{text}. Only it knows that this change affects {', '.join(found.only_there[:5])}{more}."


def notes(report: Report) -> list[str]:
    """What to bear in mind about the count, and what could be done next."""
    found = report.rebuild.recorded
    return list(filter(None, [ambiguity(report), recorded(found) if found else None, *report.hints]))


def blind_spots(spots: list[BlindSpot]) -> Iterator[str]:
    """Of many that are alike, one stands for the rest."""
    kinds: dict[str, list[BlindSpot]] = {}
    for spot in spots:
        kinds.setdefault(spot.kind or spot.path, []).append(spot)
    for alike in kinds.values():
        shown = alike if len(alike) <= 3 else alike[:1]
        more = f" ({len(alike) - 1:,} more like it are in the JSON report.)" if shown != alike else ""
        yield from (f"blind spot: {spot.path}: {spot.message}{more}" for spot in shown)


def chain(hops: Chain) -> str:
    return " > ".join([*(hop.place for hop in hops), hops[-1].target])


def carriers(finding: Finding) -> Iterator[tuple[str, str]]:
    """Where each include that spreads a change is, and what it adds to those before it."""
    for at, carrier in enumerate(finding.carriers):
        units = f"{carrier.units:,} more" if at else words.count(carrier.units, "unit")
        yield carrier.include.place, f"{carrier.include.text} brings {units}".lstrip()


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.line else finding.path


def by_rule(findings: list[Finding]) -> list[list[Finding]]:
    """The findings of each broken rule together."""
    return [list(some) for _, some in groupby(findings, lambda f: (f.summary, f.policy_line, f.level, f.waiver))]


def way_out(report: Report, fix: str, *, labels: bool = False) -> str:
    """How to fix a failure, and how to waive it. `labels` says that there is a pull request to label."""
    ways = []
    if "trailer" in report.waive_by:
        ways.append(f'an "{WAIVER_TRAILER}: <reason>" line in its commit message')
    if "label" in report.waive_by and (labels or not ways):
        ways.append(f"the label {WAIVER_LABEL} on its pull request")
    return f"{fix}, or waive this change with {' or '.join(ways) or f'an entry under waivers in {report.policy}'}."
