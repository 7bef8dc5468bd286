"""The hot headers and the best cuts, for a terminal or a program."""

import json
from collections.abc import Iterator

from msgspec import structs

from impact_check.model import words
from impact_check.model.exploration import Hotspots
from impact_check.model.words import printable
from impact_check.reports.json import SCHEMA
from impact_check.reports.text import Page

ASSUMPTION = (
    "Each saving is net of every other route to the same headers, and assumes that the code compiles without "
    "that line. Savings overlap, so do not add them up."
)
NO_HEADERS = "No unit includes a file of this repository."
NO_CUTS = "No single include line would save anything."


def ranking(found: Hotspots) -> str:
    if found.commits:
        basis = f"units reached times edits in the last {words.count(found.commits, 'commit')}"
    else:
        basis = "units reached, since there are no earlier commits to count edits in"
    return basis + (" (this clone is shallow: git fetch --unshallow brings more)" if found.shallow else "")


def weight(found: Hotspots) -> str:
    return f"parsing all {words.count(found.units_total, 'unit')} takes about {words.duration(found.seconds_total)}"


def as_text(found: Hotspots, page: Page) -> str:
    return "\n".join(_lines(found, page) if found.headers else [NO_HEADERS]) + "\n"


def as_json(found: Hotspots) -> str:
    data = {"schema": SCHEMA, **structs.asdict(found), "assumption": ASSUMPTION}
    data["headers"] = [structs.asdict(header) | {"rebuilds": header.rebuilds} for header in found.headers]
    data["cuts"] = [
        structs.asdict(cut.include)
        | {"units": cut.units, "seconds": round(cut.seconds, 6), "bytes": cut.bytes, "percent": round(cut.percent, 6)}
        | {"chain": [structs.asdict(hop) for hop in cut.chain]}
        for cut in found.cuts
    ]
    return json.dumps(data, indent=2) + "\n"


def _lines(found: Hotspots, page: Page) -> Iterator[str]:
    yield page.line(f"Hot headers, by {ranking(found)}", hang=0)
    yield ""
    yield "   rebuilds    units  edits  header"
    for header in found.headers:
        yield f"{header.rebuilds:11,}{header.units:9,}{header.edits:7,}  {printable(header.path)}"
    yield ""
    if not found.cuts:
        yield NO_CUTS
        return
    yield page.line(f"Includes most worth cutting; {weight(found)}", hang=0)
    yield ""
    yield "      saves   share  units freed  include"
    for cut in found.cuts:
        line = printable(f"{cut.include.place}  {cut.include.text}") + "  (conditional)" * cut.include.conditional
        yield f"{words.duration(cut.seconds):>11}{words.percent(cut.percent):>8}{cut.units:13,}  {line}"
    yield ""
    yield page.line(ASSUMPTION, hang=0)
