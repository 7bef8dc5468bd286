"""The first half of the pipeline: range > two snapshots > two graphs > impact."""

import os
from itertools import chain

from msgspec import Struct

from impact_check.analysis.blind_spots import find_blind_spots
from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.rebuild import find_rebuilt
from impact_check.evidence import gather_evidence
from impact_check.git import compare, ranges
from impact_check.git.named import suppose_edited
from impact_check.git.repository import Repository
from impact_check.graph.graph import IncludeGraph
from impact_check.graph.sides import ChangeSides, sides_of
from impact_check.model.change import BlindSpot
from impact_check.model.report import Recorded
from impact_check.policy.layout import idle_entries, layout_of
from impact_check.policy.load import misplaced
from impact_check.policy.schema import Policy
from impact_check.request import Request, load_policy, open_cache
from impact_check.scan.scanner import Scanner
lazy from impact_check.builds.database import Database


class Measurement(Struct, frozen=True):
    """A change and its impact, not yet judged."""

    repository: Repository
    range: ranges.Range
    policy: Policy
    sides: ChangeSides
    graph: IncludeGraph  # the head's, with any recorded edges
    impact: ChangeImpact
    blind_spots: list[BlindSpot]
    warnings: list[str]
    database: Database | None
    recorded: Recorded | None

    @property
    def affected(self) -> list[str]:
        return [self.impact.units[number] for number in self.impact.rebuild.units]

    def save(self) -> None:
        """Keeps what has been scanned and weighed so far, for later runs."""
        base, head = self.sides.base.files, self.sides.head.files
        head.scanner.save(lambda: chain(base.snapshot.files.values(), head.snapshot.files.values()))


def measure(request: Request) -> Measurement:
    """Returns the change that the request names, with its impact."""
    repository = Repository(request.directory)
    ends = ranges.resolve(repository, request.selection)
    policy, cache = load_policy(repository, request), open_cache(repository, request)
    layout = layout_of(policy)
    comparison = compare.compare(repository, ends)
    if request.selection.files:
        comparison = suppose_edited(comparison, request.directory, request.selection.files)

    evidence = gather_evidence(request, repository, policy, comparison, cache)
    scanner = Scanner(comparison.blobs, cache, request.progress)
    sides = sides_of(evidence.comparison, scanner, layout, evidence.build)
    rebuilt = find_rebuilt(sides, layout.rebuilds_all, evidence.flag_files)
    refined = evidence.refine(sides, rebuilt, ends)
    impact = ChangeImpact(sides, refined.rebuilt, evidence.times)

    blind_spots = {*comparison.blind_spots, *refined.blind_spots, *find_blind_spots(sides.head, impact.rebuild, layout)}
    warnings = list(evidence.warnings)
    if os.path.realpath(request.directory) != repository.root:
        warnings += misplaced(policy, request.directory)
    warnings += idle_entries(policy, sides.head.files.listing.paths, sides.base.files.listing.paths)
    measurement = Measurement(
        repository,
        ends,
        policy,
        sides,
        refined.head,
        impact,
        sorted(blind_spots),
        warnings,
        evidence.database,
        refined.recorded,
    )
    measurement.save()
    return measurement
