"""Why a header is read, for a terminal or a program."""

import json
from collections.abc import Iterator

from msgspec import structs

from impact_check.model import words
from impact_check.model.exploration import Step, Why
from impact_check.model.words import printable
from impact_check.reports.json import SCHEMA
from impact_check.reports.text import Page

_COLUMN = 72  # A longer place does not push the other rows' text aside.


def as_text(why: Why, page: Page) -> str:
    return "\n".join(_includers(why, page) if why.unit is None else _chains(why, page)) + "\n"


def as_json(why: Why) -> str:
    data = {"schema": SCHEMA, **structs.asdict(why)}
    data["includers"] = [_step(row.step) | {"units": row.units, "only": row.only} for row in why.includers]
    data["chains"] = [[_step(step) for step in chain] for chain in why.chains]
    if why.unit is not None:
        data = {key: data[key] for key in ("schema", "header", "unit", "chains", "warnings")} | {
            "reads": bool(why.units)
        }
    return json.dumps(data, indent=2) + "\n"


def marks(step: Step) -> list[str]:
    found = ["conditional"] if step.include.conditional else []
    if step.candidates > 1:
        found.append(f"ambiguous: {'the likeliest' if step.likely else 'one'} of {step.candidates:,}")
    return found


def _step(step: Step) -> dict[str, object]:
    return structs.asdict(step.include) | {"candidates": step.candidates, "likely": step.likely}


def _includers(why: Why, page: Page) -> Iterator[str]:
    if not why.units:
        yield page.line(f"No unit reads {why.header}.")
        return
    share = words.percent(100 * why.units / why.units_total)
    yield page.line(f"{why.header} is read by {why.units:,} of {words.count(why.units_total, 'unit')} ({share}).")
    if why.ambiguous:
        yield page.line(
            f"Ambiguous names decide {why.ambiguous:,} of them; with each name's likeliest file, the count is "
            f"{why.likely:,}. sources.include_dirs or --compile-commands would settle them.",
            hang=0,
        )
    if not why.includers:
        return
    yield ""
    yield "    units     only  direct includer"
    for row, line in zip(why.includers, _aligned([row.step for row in why.includers], page), strict=True):
        yield f"{row.units:9,}{row.only:9,}  {line}"
    if rest := why.includers_total - len(why.includers):
        yield f"{'':20}and {rest:,} more; --top shows them"
    yield page.paint(page.line("only: the units that get the header through no other includer", 4), "dim")
    for chain in why.chains:
        yield from ("", "For example:", *_chain(chain, page))


def _chains(why: Why, page: Page) -> Iterator[str]:
    if not why.chains:
        yield page.line(f"{why.unit} {'is' if why.units else 'does not read'} {why.header}.")
        return
    first, *others = why.chains
    verb = "may read" if any(marks(step) for step in first) else "reads"
    yield page.line(f"{why.unit} {verb} {why.header} through {words.count(len(first), 'include')}:")
    yield from _chain(first, page)
    for chain in others:
        yield from ("", f"Also through {len(chain):,}:", *_chain(chain, page))


def _chain(chain: list[Step], page: Page) -> Iterator[str]:
    yield from (f"  {line}" for line in _aligned(chain, page))
    yield f"  {printable(chain[-1].include.target)}"


def _aligned(steps: list[Step], page: Page) -> Iterator[str]:
    places = [printable(step.include.place) for step in steps]
    width = max((len(place) for place in places if len(place) <= _COLUMN), default=0)
    for place, step in zip(places, steps, strict=True):
        notes = page.paint(f"  ({'; '.join(marks(step))})", "WARN") if marks(step) else ""
        yield f"{place:{width}}  {printable(step.include.text)}".rstrip() + notes
