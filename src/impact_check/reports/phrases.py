"""Sentences that several formats share. They are plain text: each format escapes them in its own way."""

from collections.abc import Iterator
from itertools import groupby
from shlex import quote

from impact_check.model import words
from impact_check.model.change import BlindSpot
from impact_check.model.graph import Chain
from impact_check.model.impact import Growth
from impact_check.model.ledger import Row, ledger
from impact_check.model.report import WAIVER_LABEL, WAIVER_TRAILER, Finding, Recorded, Report

NOTABLE_PERCENT = 0.1  # A report that passes does not explain a smaller growth.
_SLIGHT = 0.005  # of the growth, which its rounding hides
_ALIKE = 3  # blind spots of one kind that are named


def rebuild(report: Report) -> str:
    found = report.rebuild
    text = f"{len(found.units):,} of {words.count(report.units_total, 'unit')} ({words.percent(found.percent)})"
    if found.certain != len(found.units):
        text += f", {found.certain:,} certain"
    return text + (f", {words.about(found.seconds)} of CPU" if found.seconds else "")


def growth(report: Report) -> str:
    """Returns the growth as a share and a time, or what is known of it instead."""
    found = report.growth
    text = _cost(found) if found.seconds else f"none, though {gains(found)}" if found.units else "none"
    if report.limits_bytes and found.bytes:
        text = f"{text if found.seconds or found.units else 'no more parsing'}, {words.size(found.bytes)} of text"
    if found.unpriced:
        return f"{text}, not counting {_some(found.unpriced)}, which {'are' if found.unpriced[1:] else 'is'} unpriced"
    return f"{text}, so every build gets lighter" if found.seconds < 0 else text


def growth_details(report: Report) -> Iterator[str]:
    """Yields what else is known of the growth, beside its share and its time."""
    found = report.growth
    if found.units:
        yield gains(found)
    if found.platform:
        yield f"priced on {found.platform}"
    if found.build_percent:
        yield f"{words.percent(abs(found.build_percent))} of the real build"
    if report.limits_bytes and found.bytes:
        yield f"{words.size(found.bytes)} of text"
    if found.unpriced:
        yield f"no price for {_some(found.unpriced)}"


def _cost(found: Growth) -> str:
    platform = f" on {found.platform}" if found.platform else ""
    real = f", {words.percent(abs(found.build_percent))} of the real build" if found.build_percent else ""
    if found.seconds > 0:
        return f"{share(found)}{platform} ({parsing(found)}{real})"
    if found.unpriced:
        return f"not known: {words.about(found.seconds)} of parsing goes"
    return f"{share(found)}{platform} ({words.about(found.seconds)} less parsing{real})"


def share(found: Growth) -> str:
    """Returns the growth as a signed percentage."""
    size = words.percent(abs(found.percent))
    return size if size.startswith("<") else f"{'+' if found.seconds > 0 else '-'}{size}"


def parsing(found: Growth) -> str:
    return f"{words.about(found.seconds)} {'more' if found.seconds > 0 else 'less'} parsing in every build"


def gains(found: Growth) -> str:
    """Returns how many units gain a header, with the one that most of them gain. It is empty if none do."""
    if not found.units:
        return ""
    who = f"{words.count(found.units, 'unit')} {'gains' if found.units == 1 else 'gain'}"
    widest = max(found.includes, key=lambda line: line.units, default=None)
    if not widest:
        return f"{who} a header"
    if all(line.include.target == widest.include.target for line in found.includes):
        return f"{who} {widest.include.target}"
    return f"{who} headers such as {widest.include.target}"


def causes(report: Report, limit: int) -> list[Row]:
    """Returns the rows that add up to the growth, unless its findings already name all that matter."""
    rows = ledger(report.growth, limit)
    blamed = {place(finding) for finding in report.findings if finding.rule == "growth"}
    others = [row for row in rows if row.place not in blamed]
    is_slight = sum(abs(row.seconds) for row in others) < abs(report.growth.seconds) * _SLIGHT
    return [] if not others or (blamed and is_slight and not any(row.is_unpriced for row in others)) else rows


def local(report: Report) -> str | None:
    """Returns why a notable growth may break no limit, if most of it is what sources add to themselves."""
    found = report.growth
    if not report.policy or found.percent < NOTABLE_PERCENT or 2 * found.local_seconds <= found.seconds:
        return None
    time = words.duration(found.local_seconds)
    return f"Of the growth, {time} is what sources add to themselves alone. No limit counts that part."


def certainty(report: Report) -> str | None:
    """Returns what `certain` means, if the count has other units too."""
    if report.rebuild.certain == len(report.rebuild.units):
        return None
    return "Certain units read the change with no #if, macro or ambiguous name on the way."


def ambiguity(report: Report) -> str | None:
    found = report.rebuild
    if not found.ambiguous:
        return None
    names = ", ".join(found.ambiguous_names[:3])
    return (
        f"{found.ambiguous:,} of these units {'is' if found.ambiguous == 1 else 'are'} only likely or possible, since "
        f"ambiguous names are on the way ({names}). sources.include_dirs or --compile-commands would settle them."
    )


def recorded(found: Recorded) -> str:
    text = f"The recorded graph covers {words.count(found.covers, 'unit')}"
    if not found.only_there:
        return f"{text}, and adds none to the scan."
    more = f" and {len(found.only_there) - 5:,} more" if found.only_there[5:] else ""
    return f"{text}. Only it knows that this change affects {', '.join(found.only_there[:5])}{more}."


def notes(report: Report) -> list[str]:
    """Returns what to bear in mind about the two numbers, and what could be done next."""
    found = report.rebuild.recorded
    return list(filter(None, [ambiguity(report), recorded(found) if found else None, local(report), *report.hints]))


def blind_spots(spots: list[BlindSpot]) -> Iterator[str]:
    """Yields a line for each spot. Those that say the same share a line, and of many alike one stands for the rest."""
    kinds: dict[str, dict[str, list[str]]] = {}
    for spot in spots:
        kinds.setdefault(spot.kind or spot.path, {}).setdefault(spot.message, []).append(spot.path)
    for paths_by_message in kinds.values():
        lines = [f"blind spot: {_some(paths, _ALIKE)}: {message}" for message, paths in paths_by_message.items()]
        if len(lines) > _ALIKE:
            others = sum(map(len, list(paths_by_message.values())[1:]))
            lines = [f"{lines[0]} ({others:,} more like it are in the JSON report.)"]
        yield from lines


def _some(names: list[str], shown: int = 1) -> str:
    return ", ".join(names[:shown]) + (f" and {len(names) - shown:,} more" if names[shown:] else "")


def chain(hops: Chain) -> str:
    return " > ".join([*(hop.place for hop in hops), hops[-1].target])


def example(finding: Finding) -> Chain:
    """Returns the finding's chain, or none where it would be noise or repeat the finding's own line."""
    repeats = len(finding.chain) == 1 and bool(finding.detail)
    return () if finding.is_brief or repeats else finding.chain


def carriers(finding: Finding) -> Iterator[tuple[str, str]]:
    """Yields where each include that spreads a change is, and what it adds to those before it."""
    for at, carrier in enumerate(() if finding.is_brief else finding.carriers):
        units = f"{carrier.units:,} more" if at else words.count(carrier.units, "unit")
        yield carrier.include.place, f"{carrier.include.text} brings {units}".lstrip()


def why_command(report: Report, finding: Finding) -> str | None:
    """Returns the command that shows what a brief finding leaves out."""
    is_gone = any(change.path == finding.path and change.status == "deleted" for change in report.changes)
    return f"impact-check why {quote(finding.path)}" if finding.is_brief and finding.chain and not is_gone else None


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
