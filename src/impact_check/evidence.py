"""What other tools know of the build. A plain check has none of it, and then loads none of their readers."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from impact_check.analysis.rebuild import Rebuilt
from impact_check.cache import Cache
from impact_check.git.ranges import Range
from impact_check.git.repository import Repository
from impact_check.graph.graph import IncludeGraph
from impact_check.graph.sides import ChangeSides
from impact_check.model.change import BlindSpot, Comparison
from impact_check.model.errors import CheckError
from impact_check.model.report import Recorded
from impact_check.model.sources import Build
from impact_check.policy.schema import Policy
from impact_check.request import Request, located
lazy from impact_check import corroborate
lazy from impact_check.builds.database import Database
lazy from impact_check.builds.ninja import compile_times


class Refined(Struct, frozen=True):
    rebuilt: Rebuilt
    head: IncludeGraph  # with the recorded edges
    blind_spots: Sequence[BlindSpot] = ()
    recorded: Recorded | None = None


class Evidence(Struct, frozen=True):
    request: Request
    repository: Repository
    cache: Cache
    comparison: Comparison  # with the build's own files, if there is a build
    graphs: list[str]  # where Doxygen's output lies
    warnings: Sequence[str] = ()
    database: Database | None = None
    times: Mapping[str, float] | None = None  # each unit's last compile

    @property
    def build(self) -> Build | None:
        return self.database.build if self.database else None

    @property
    def flag_files(self) -> Mapping[str, Sequence[str]]:
        return self.database.build.flag_files if self.database else {}

    def refine(self, sides: ChangeSides, scanned: Rebuilt, ends: Range) -> Refined:
        """Returns the rebuild as the compiler narrows it and as recorded graphs widen it, where those are asked for."""
        if not self.database and not self.graphs:
            return Refined(scanned, sides.head)
        rebuilt, head, blind_spots, recorded = scanned, sides.head, [], None
        if self.database:
            corroborate.refuse_other_tree(self.database, sides)
            blind_spots += corroborate.not_generated(self.database, sides)
        if self.database and self.request.exact:
            corroborate.require_on_disk(self.repository, ends, sides.head)
            progress = self.request.progress
            rebuilt, failures = corroborate.ask_the_compiler(rebuilt, sides.head, self.database, self.cache, progress)
            blind_spots += failures
        if self.graphs:
            rebuilt, recorded, head = corroborate.add_recorded(rebuilt, scanned, sides, self.graphs, self.cache)
        return Refined(rebuilt, head, blind_spots, recorded)


def gather_evidence(
    request: Request, repository: Repository, policy: Policy, comparison: Comparison, cache: Cache
) -> Evidence:
    """Returns the compile database and the recorded graphs that the request or else the policy names."""
    sources = policy.rules.sources
    graphs = located(request, repository, [*request.graphs], [*sources.graphs])
    wanted = located(request, repository, [request.compile_commands], [sources.compile_commands])
    if not wanted and request.exact:
        raise CheckError("--exact needs the compilers' commands. Add --compile-commands PATH.")
    if not wanted:
        return Evidence(request, repository, cache, comparison, graphs)
    is_required = bool(request.compile_commands or request.exact)
    if not (database := corroborate.open_database(wanted[0], comparison, cache, required=is_required)):
        warning = f"{sources.compile_commands} is not built yet, so the sources were scanned instead."
        return Evidence(request, repository, cache, comparison, graphs, [warning])
    completed, notes = corroborate.with_build_files(comparison, database), database.build.notes
    return Evidence(request, repository, cache, completed, graphs, notes, database, compile_times(database))
