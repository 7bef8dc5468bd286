"""`fix`: chooses the includes to cut, has them mended and proven, and prices the patch."""

import os
import tempfile
from collections.abc import Collection, Iterable
from functools import cache

from msgspec import Struct
from pyroaring import BitMap

from impact_check.advice import blamed_include
from impact_check.analysis.hotspots import Pricer
from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import find_rebuilt
from impact_check.builds.database import Database
from impact_check.check import Measurement, measure
from impact_check.explore import find_file
from impact_check.hotspots import Query, best_cuts, open_workshop
from impact_check.mending.codebase import Codebase
from impact_check.mending.mend import Mending, Step, mend
from impact_check.mending.patch import apply, as_patch
from impact_check.mending.prover import Job, Prover
from impact_check.mending.verdicts import usage_of
from impact_check.model.errors import CheckError
from impact_check.model.fix import Fix, Made, Refused, Unproven
from impact_check.model.graph import Hop, Reading
from impact_check.model.impact import Detail, Growth
from impact_check.model.paths import is_external, is_source
from impact_check.model.walk import walk
from impact_check.request import Request
from impact_check.verdict import conclude
from impact_check.workshop import Workshop, cut_of


class Order(Struct, frozen=True):
    """What to cut, and how. With no places and no `top`, it is the includes that break the change's limits."""

    places: tuple[tuple[str, int], ...] = ()  # files as the user names them, and lines
    top: int = 0
    apply: bool = False
    workers: int = 1


def fix(request: Request, order: Order) -> Fix:
    """Returns a proven patch for as many of the includes as can be cut, and why each of the others stays."""
    found = measure(request)
    if not (database := found.database):
        raise CheckError(
            "fix proves its patch with the build's own commands. Add --compile-commands PATH.\n"
            "CMake writes them with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON."
        )
    workshop = open_workshop(found, request)
    includes, for_cost, unmendable = _chosen(found, request, order, workshop)
    hops = {cut_of(hop): hop for hop in includes}
    paths = {hop.path for hop in includes}
    codebase = workshop.codebase(sorted(paths | found.sides.including(paths)))
    prices, build = _Prices(found), _Build(workshop, database)

    def is_worthwhile(before: Codebase, step: Step) -> bool:
        # Of two lines that bring one header, the first saves nothing until the second is cut too.
        is_repeated = step.plan.cut.target in step.plan.loss.kept and not order.top
        return hops[step.plan.cut] not in for_cost or is_repeated or prices.saving(before, step.codebase)[0] > 0

    with tempfile.TemporaryDirectory(prefix="impact-check-") as folder:
        prover = Prover(folder, found.repository.root, build.folders, order.workers, request.progress)
        mending = mend(codebase, list(hops), build, prover, is_worthwhile, is_named=not order.top)
    workshop.save()
    befores = [codebase, *(step.codebase for step in mending.steps)]
    made = [
        _made(hops[step.plan.cut], step, prices.saving(before, step.codebase), mending)
        for before, step in zip(befores, mending.steps, strict=False)
    ]
    if order.apply:
        apply(found.repository.root, mending.edits)
    return Fix(
        patch=as_patch(mending.edits),
        files=sorted(mending.edits),
        applied=order.apply and bool(mending.edits),
        made=made,
        refused=[Refused(hops[cut], reason) for cut, reason in mending.refused.items()],
        unmendable=unmendable,
        compiled=len(mending.proven),
        unproven=sorted({Unproven(job.unit, reason) for job, reason in mending.unprovable.items()}),
        unbuilt=mending.unbuilt,
        warnings=found.warnings,
    )


def _chosen(
    found: Measurement, request: Request, order: Order, workshop: Workshop
) -> tuple[list[Hop], list[Hop], list[str]]:
    """Returns the includes to cut; those of them that must save time; and the failures that blame no include."""
    graph = found.graph
    if order.places:
        return [_include_at(found, request, name, line) for name, line in order.places], [], []
    if order.top:
        pricer = Pricer(graph)
        rows = best_cuts(workshop, pricer, Query(order.top), lambda path: True, request.progress)
        return [row.include for row in rows], [row.include for row in rows], []
    findings = [finding for finding in conclude(found, request).findings if not finding.waived]
    blamed = [(finding, hop) for finding in findings if (hop := blamed_include(graph, finding))]
    forbidden = [hop for finding, hop in blamed if finding.rule in ("forbid", "cycle")]
    mendable = {finding.summary for finding, _ in blamed}
    others = [finding.summary for finding in findings if finding.level == "fail" and finding.summary not in mendable]
    includes = list({hop.place: hop for _, hop in blamed}.values())
    places = {hop.place for hop in forbidden}
    return includes, [hop for hop in includes if hop.place not in places], list(dict.fromkeys(others))


def _include_at(found: Measurement, request: Request, name: str, line: int) -> Hop:
    path = find_file(found, request, name)
    hops = [hop for hop in found.graph.hops(path, Reading.EVERY_BRANCH) if hop.line]
    if hop := next((hop for hop in hops if hop.line == line), None):
        return hop
    lines = list(dict.fromkeys(str(hop.line) for hop in hops))
    others = f"Its includes are on line{'s' if lines[1:] else ''} {', '.join(lines)}." if lines else "It has none."
    raise CheckError(f"{path}:{line} is not an include. {others}")


def _made(hop: Hop, step: Step, saving: tuple[float, float], mending: Mending) -> Made:
    last = mending.steps[-1].codebase
    is_gone = hop.target not in walk([hop.path], lambda path: () if is_external(path) else last.targets(path))
    return Made(
        include=hop,
        seconds=saving[0],
        percent=saving[1],
        instead=usage_of(step.plan).instead,
        moved_to=sorted({need.path for need in step.plan.needs} - {hop.path}),
        is_held_by_forbid=is_gone and not is_source(hop.path),
    )


class _Prices:
    """Prices edits as a check would."""

    def __init__(self, found: Measurement) -> None:
        self._sides = found.sides
        self._growth = cache(self._measure)

    def saving(self, before: Codebase, after: Codebase) -> tuple[float, float]:
        """Returns the seconds and the percentage that every build saves."""
        old, new = (self._growth(frozenset(codebase.edited.items())) for codebase in (before, after))
        return old.seconds - new.seconds, old.percent - new.percent

    def _measure(self, texts: frozenset[tuple[str, bytes]]) -> Growth:
        if not texts:
            return Growth()
        trial = self._sides.trial(dict(texts))
        return ChangeImpact(trial, find_rebuilt(trial), None).growth(detail=Detail.TOTALS)


class _Build:
    """It implements `mending.mend.Project`, which says what each method returns."""

    def __init__(self, workshop: Workshop, database: Database) -> None:
        self._graph, self._reach = workshop.graph, workshop.reach
        self._jobs = [Job(unit, command) for unit, command in database.commands(self._graph.numbering.numbers)]
        self.folders = sorted({os.path.dirname(database.location), *(job.command.directory for job in self._jobs)})
        self._readers = cache(lambda path: self._graph.dependents([path]).units(path))

    def jobs_reading(self, paths: Collection[str]) -> list[Job]:
        units, numbers = BitMap.union(BitMap(), *map(self._readers, paths)), self._graph.numbering.numbers
        return [job for job in self._jobs if numbers[job.unit] in units]

    def files_of(self, units: Collection[str]) -> Iterable[str]:
        numbers = BitMap(map(self._graph.numbering.numbers.__getitem__, units))
        return [path for path in self._graph.reach(numbers, Reading.POSSIBLE).files if path in self._graph.files]

    def is_compiled(self, path: str) -> bool:
        return bool(self._reach.readers[path])
