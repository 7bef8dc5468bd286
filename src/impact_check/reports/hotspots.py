"""The hot headers and the best cuts, for a terminal or a program."""

import json
from collections.abc import Iterator

from msgspec import structs

from impact_check.model import words
from impact_check.model.exploration import Hotspots, Usage
from impact_check.model.words import printable
from impact_check.reports.json import SCHEMA
from impact_check.reports.text import Page

_NAMES = 4
ASSUMPTION = (
    "Each saving is what remains once the files that need the header include it themselves. It rests on the names "
    "in the files, and no compiler has checked it: `impact-check fix` does that, and writes the patch."
)
NO_HEADERS = "There is no header here that a unit includes."
NO_CUTS = "No include was found that can be cut and would save anything. --all shows the dearest, and why each stays."


def has_edits(found: Hotspots) -> bool:
    return any(header.edits for header in found.headers)


def ranking(found: Hotspots) -> str:
    if found.commits and not has_edits(found):
        basis = f"units reached, since none was edited in the last {words.count(found.commits, 'commit')}"
    elif found.commits:
        basis = f"units reached times edits in the last {words.count(found.commits, 'commit')}"
    else:
        basis = "units reached, since there are no earlier commits to count edits in"
    return basis + (" (this clone is shallow: git fetch --unshallow brings more)" if found.shallow else "")


def weight(found: Hotspots) -> str:
    return f"parsing all {words.count(found.units_total, 'unit')} takes {words.about(found.seconds_total)}"


def usage(used: Usage) -> str:
    """Returns what the includer uses from an include, in a few words."""
    names = ", ".join(used.names[:_NAMES]) + (f" and {len(used.names) - _NAMES} more" if used.names[_NAMES:] else "")
    if used.verdict == "needed":
        return f"needed: {used.reason}"
    if used.verdict == "declaration":
        return f"a forward declaration would do: {names}"
    if used.verdict == "smaller":
        headers = [line.removeprefix("#include ") for line in used.instead if line.startswith("#")]
        shown = ", ".join(headers[:_NAMES]) + (f" and {len(headers) - _NAMES} more" if headers[_NAMES:] else "")
        declarations = " and forward declarations" if len(headers) < len(used.instead) else ""
        return f"{shown}{declarations} would do" + (f": {names}" if names else "")
    return "unused"


def as_text(found: Hotspots, page: Page) -> str:
    headers = _headers(found, page) if found.headers else [NO_HEADERS]
    return "\n".join([*headers, "", *_cuts(found, page)]) + "\n"


def as_json(found: Hotspots) -> str:
    data = {"schema": SCHEMA, **structs.asdict(found), "assumption": ASSUMPTION}
    data["headers"] = [structs.asdict(header) | {"rebuilds": header.rebuilds} for header in found.headers]
    data["cuts"] = [
        structs.asdict(cut.include)
        | {"units": cut.units, "seconds": round(cut.seconds, 6), "bytes": cut.bytes, "percent": round(cut.percent, 6)}
        | {"cost": round(cut.cost, 6), **structs.asdict(cut.usage)}
        | {"chain": [structs.asdict(hop) for hop in cut.chain]}
        for cut in found.cuts
    ]
    return json.dumps(data, indent=2) + "\n"


def _headers(found: Hotspots, page: Page) -> Iterator[str]:
    yield page.line(f"Hot headers, by {ranking(found)}", hang=0)
    yield ""
    yield "   rebuilds    units  edits  header" if has_edits(found) else "      units  header"
    for header in found.headers:
        figures = (
            f"{header.rebuilds:11,}{header.units:9,}{header.edits:7,}" if has_edits(found) else f"{header.units:11,}"
        )
        yield f"{figures}  {printable(header.path)}"


def _cuts(found: Hotspots, page: Page) -> Iterator[str]:
    if not found.cuts:
        yield page.line(NO_CUTS, hang=0)
        return
    yield page.line(f"Includes most worth cutting; {weight(found)}", hang=0)
    yield ""
    yield "      saves   share  units freed  include"
    for cut in found.cuts:
        line = printable(f"{cut.include.place}  {cut.include.text}") + "  (conditional)" * cut.include.conditional
        yield f"{words.duration(cut.seconds):>11}{words.percent(cut.percent):>8}{cut.units:13,}  {line}"
        yield page.paint(page.line(usage(cut.usage), 36), "dim")
    yield ""
    yield page.line(ASSUMPTION, hang=0)
