"""Questions about the working tree as it stands. It is read as a check reads it, so the answers agree with one."""

import os

from msgspec import structs

from impact_check.analysis.gains import Side
from impact_check.analysis.hotspots import dearest_reach, rank_headers
from impact_check.analysis.loads import FilesAlone, reach_of
from impact_check.analysis.picture import draw_dependents, draw_includes
from impact_check.analysis.rebuild import all_units
from impact_check.analysis.why import why_read, why_read_by
from impact_check.check import Measurement, measure
from impact_check.git.edits import count_edits
from impact_check.git.mainline import recent_changes
from impact_check.git.named import did_you_mean
from impact_check.model.budget import Standing
from impact_check.model.errors import CheckError
from impact_check.model.exploration import Picture, Why
from impact_check.model.graph import Reading
from impact_check.model.paths import from_root, is_external
from impact_check.policy.layout import layout_of
from impact_check.request import Request

EDITS_FROM = 500  # commits
_CANDIDATES = 30


def why(request: Request, header: str, unit: str | None, top: int) -> Why:
    found = measure(request)
    header = find_file(found, request, header)
    if unit is None:
        answer = why_read(found.graph, header, top)
    else:
        answer = why_read_by(found.graph, find_file(found, request, unit), header, top)
    # "Nothing reads it" is only as sure as the includes that could be followed.
    unseen = [] if answer.units else [f"{spot.path}: {spot.message}" for spot in found.graph.unevaluated()[:3]]
    return structs.replace(answer, warnings=[*found.warnings, *unseen])


def standings(request: Request, names: list[str], top: int) -> tuple[list[Standing], list[str]]:
    """Returns today's cost and reach of the named headers, or of the hottest if none is named; and any warnings."""
    found = measure(request)
    graph = found.graph
    paths = list(dict.fromkeys(find_file(found, request, name) for name in names)) or _hottest(found)[:top]
    if not paths:
        raise CheckError("No unit includes a header of this repository, so there is nothing to hold. Name a file.")
    own = [path for path in paths if not is_external(path)]
    seconds = {cost.path: cost.after for cost in FilesAlone(found.sides, own).costs}
    whole, total = Side(graph, graph.reach(all_units(graph), Reading.PRICED)), len(graph.numbering.numbers)
    values = [Standing(path, seconds.get(path), reach_of(whole, path), total) for path in paths]
    found.save()
    return values, found.warnings


def picture(request: Request, name: str, *, reverse: bool, depth: int | None, limit: int) -> Picture:
    found = measure(request)
    draw = draw_dependents if reverse else draw_includes
    drawn = draw(found.graph, find_file(found, request, name), depth, limit)
    return structs.replace(drawn, warnings=found.warnings)


def _hottest(found: Measurement) -> list[str]:
    """Returns the project's own headers, in the order of `hotspots`."""
    history, _ = recent_changes(found.repository, EDITS_FROM)
    headers = rank_headers(found.graph, dearest_reach(found.graph), count_edits(history))
    is_excluded = layout_of(found.policy).is_excluded
    return [header.path for header in headers if not is_excluded(header.path)]


def find_file(found: Measurement, request: Request, name: str) -> str:
    """By its path from here or from the root, by an ending that only it has, or as an external header."""
    graph, root = found.graph, found.repository.root
    paths = [from_root(root, os.path.join(folder, name)) for folder in (request.directory, root)]
    for path in paths:
        if path in graph.index.records or (not path.startswith("../") and os.path.isfile(os.path.join(root, path))):
            return path
    spelling = name[1:-1] if is_external(name) else name
    endings = sorted(path for path in graph.files.listing.ending_in(spelling) if f"/{path}".endswith(f"/{spelling}"))
    if is_external(name) or not endings:
        external = f"<{spelling}>"
        if graph.dependents([external]).includers(external) or (is_external(name) and not endings):
            return external
    if len(endings) == 1:
        return endings[0]
    if endings:
        more = [f"and {len(endings) - _CANDIDATES:,} more"] if endings[_CANDIDATES:] else []
        question = f"{name} could be {len(endings):,} files. Name one of them:"
        raise CheckError("\n".join([question, *endings[:_CANDIDATES], *more]))
    if any(os.path.isdir(os.path.join(root, path)) for path in paths):
        raise CheckError(f"{name} is a folder. Name one file.")
    raise CheckError(
        f"There is no file {name} in this repository.{did_you_mean(spelling, sorted(graph.index.records))}"
    )
