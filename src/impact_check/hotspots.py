"""`hotspots`: the headers that cause the most rebuilds, and the includes that are worth cutting and can be cut."""

import heapq
import os
from collections.abc import Iterator, Sequence

from msgspec import Struct

from impact_check.analysis.cost import MICROSECONDS, tally
from impact_check.analysis.hotspots import Candidate, Pricer, rank_headers
from impact_check.analysis.rebuild import all_units
from impact_check.check import Measurement, measure
from impact_check.git.edits import count_edits
from impact_check.git.mainline import recent_changes
from impact_check.mending.needs import Plan, first_look, plan_dependents, plan_includer
from impact_check.mending.verdicts import usage_of
from impact_check.model.change import Progress
from impact_check.model.errors import CheckError
from impact_check.model.exploration import Cut, Hotspots
from impact_check.model.graph import Hop, Reading
from impact_check.model.paths import Matcher, from_root
from impact_check.request import Request, open_cache
from impact_check.workshop import Workshop, cut_of

_TRIES_FOR_A_ROW = 200  # includes that are looked at, dearest first, for each row that is asked for
_ALL_BUT = 0.95


class Query(Struct, frozen=True):
    top: int = 10
    commits: int = 500
    paths: tuple[str, ...] = ()  # files and folders, as the user names them
    with_needed: bool = False


def hotspots(request: Request, query: Query) -> Hotspots:
    """Returns both lists, for the working tree."""
    found = measure(request)
    graph, is_wanted = found.graph, _within(found, request, query.paths)
    request.progress("History", 0, 1)
    history, cut_short = recent_changes(found.repository, query.commits)
    workshop, pricer = open_workshop(found, request), Pricer(graph)
    cuts = best_cuts(workshop, pricer, query, is_wanted, request.progress)
    workshop.save()
    found.save()
    headers = rank_headers(graph, pricer.reach, count_edits(history))
    return Hotspots(
        units_total=len(graph.numbering.numbers),
        seconds_total=pricer.total / MICROSECONDS,
        bytes_total=tally(graph, pricer.reach, graph.files.sizes).of(pricer.reach.among),
        commits=len(history),
        shallow=found.repository.is_shallow and len(history) < query.commits,
        headers=[header for header in headers if is_wanted(header.path)][: query.top],
        cuts=cuts,
        warnings=[*found.warnings, cut_short] if cut_short and not found.repository.is_shallow else found.warnings,
    )


def open_workshop(found: Measurement, request: Request) -> Workshop:
    """Returns the workshop for all units."""
    reach = found.graph.reach(all_units(found.graph), Reading.PRICED)
    return Workshop(found, reach, open_cache(found.repository, request))


def best_cuts(workshop: Workshop, pricer: Pricer, query: Query, is_wanted: Matcher, progress: Progress) -> list[Cut]:
    """Returns the cuts that save most once the files that need a header include it, with one for each chain."""
    chosen: list[Candidate] = []
    cuts: list[Cut] = []
    for candidate, plan in _best_first(workshop, pricer, query, is_wanted, chosen):
        progress("Cuts", len(chosen), query.top)
        if plan.obstacle and query.with_needed:
            cuts.append(pricer.row(candidate, usage_of(plan)))
        elif not plan.obstacle and not pricer.repeats(candidate, chosen):
            chosen.append(candidate)
            cuts.append(pricer.row(candidate, usage_of(plan)))
        if len(cuts) == query.top:
            break
    return cuts


def _best_first(
    workshop: Workshop, pricer: Pricer, query: Query, is_wanted: Matcher, chosen: Sequence[Candidate]
) -> Iterator[tuple[Candidate, Plan]]:
    """Yields the includes by what remains of their saving, and one that is needed by what it costs.

    Files are parsed only for an include whose whole cost could still beat the best that are known, and that the
    cuts `chosen` so far have not made pointless.
    """
    codebase = workshop.codebase()
    candidates = pricer.candidates(
        lambda path: is_wanted(path) and workshop.is_editable(path),
        lambda path, target: query.with_needed or not first_look(codebase, cut_of(Hop(path, target))),
        limit=_TRIES_FOR_A_ROW * max(query.top, 10),
    )
    known: list[tuple[int, int, Candidate, Plan]] = []
    for number, candidate in enumerate(candidates):
        while known and -known[0][0] >= candidate.saved:
            yield heapq.heappop(known)[2:]
        if pricer.shared(candidate.losses, chosen) > _ALL_BUT * candidate.cost:
            continue
        sample = pricer.sample(candidate)
        plan = plan_includer(workshop.codebase(sample), cut_of(candidate.include))
        plan = plan if plan.obstacle else plan_dependents(plan)
        if plan.obstacle:
            yield pricer.unsaved(candidate), plan
        elif (mended := pricer.mended(candidate, sample, plan.added())).saved > 0:
            heapq.heappush(known, (-mended.saved, number, mended, plan))
    for _, _, candidate, plan in sorted(known):
        yield candidate, plan


def _within(found: Measurement, request: Request, names: Sequence[str]) -> Matcher:
    """Returns a test for the files at or below the named paths, or for all files if none is named."""
    root, prefixes = found.repository.root, []
    for name in names:
        place = os.path.join(request.directory, name)
        path = from_root(root, place)
        if path.startswith("..") or not os.path.exists(place):
            raise CheckError(f"There is no file or folder {name} in this repository. Name one from where you are.")
        prefixes.append(f"{path}/" if path else "")
    starts = tuple(prefixes or [""])
    return lambda path: f"{path}/".startswith(starts)
