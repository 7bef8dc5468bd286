"""The include graph of one snapshot: a tree, its compilations, and what macros decide."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from pyroaring import BitMap

from impact_check.graph import readers, units
from impact_check.graph.compilations import Compilations
from impact_check.graph.dependents import find_dependents
from impact_check.graph.edges import IMPORTS, TEXTUAL, Edges, Follow, every_target, is_junction, likely_target
from impact_check.graph.extras import Extras, joined
from impact_check.graph.index import IncludeIndex
from impact_check.graph.lines import Lines
from impact_check.graph.macros import MacroValues
from impact_check.graph.modules import Interfaces
from impact_check.graph.tree import Tree
from impact_check.graph.upward import Incoming
from impact_check.graph.weights import Weights
from impact_check.libraries.table import startup
from impact_check.model.change import BlindSpot
from impact_check.model.graph import Chain, Dependents, Doubts, Edge, Hop, Reach, Readers, Reading
from impact_check.model.numbering import Numbering
from impact_check.model.paths import is_external, is_internal, name_of
from impact_check.model.walk import trail, walk
from impact_check.preprocess.context import MacroContext, Sources
from impact_check.preprocess.predefined import is_open
from impact_check.resolve.resolution import MISSING, Resolver, external, tidy
from impact_check.scan.facts import Condition, Directive, Include, assemblers_spellings, include_at

_MOST = 8  # Units that are over an eighth of the files read most of the rest.


class Parts(Struct, frozen=True):
    """All that a graph is made from. A variant of a graph is one with some of these replaced."""

    tree: Tree
    numbering: Numbering
    compilations: Compilations
    resolver: Resolver
    extras: Extras  # from flags, settings and recorded graphs
    macros: MacroValues


class IncludeGraph:
    """It implements `model.graph.Graph`, which says what each method returns."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.files, self.numbering = parts, parts.tree, parts.numbering
        self.platforms: Sequence[str] = parts.compilations.platforms
        self.lines = Lines(parts.tree)
        self._weights = Weights(parts.tree, parts.resolver, has_build=not self.platforms)
        self._edges: dict[Reading, Edges] = {}
        self._gates: dict[Condition, BitMap | None] = {}
        self._reaches: dict[Reading, list[Reach]] = {}

    @cached_property
    def extras(self) -> Extras:
        return joined(self.parts.extras, self.parts.macros.extras)

    @cached_property
    def index(self) -> IncludeIndex:
        """The includes of every file that a unit may read."""
        tree = self.files
        if solution := self.parts.macros.of_build:
            return IncludeIndex().extended((node for node in solution.readers if node[0] not in "<\0"), tree.records)
        names = {extra.include.name for extra in set().union(*self.extras.values())}
        return tree.index.extended(tree.listing.namesakes(names), tree.records, tree.listing.namesakes)

    @cached_property
    def incoming(self) -> Incoming:
        parts = self.parts
        return Incoming(parts.tree, self.index, parts.resolver, self.extras, self.interfaces, parts.macros.of_build)

    def dependents(self, paths: Iterable[str]) -> Dependents:
        solution = self.parts.macros.of_build
        imports = self.interfaces.importers(solution) if solution else []
        return find_dependents(self.incoming, self.files, self.numbering, paths, solution, imports)

    def reach(self, units: BitMap, reading: Reading) -> Reach:
        among = self.compilations_of(units, reading)
        known, found = self._reaches.get(reading, []), readers.no_readers(self.numbering, among)
        nearest = max(known, key=lambda one: (len(one.among & among), -len(one.among)), default=None)
        if nearest and nearest.among == among:
            return nearest
        new = among
        if nearest and 2 * len(nearest.among & among) > len(among):
            new = among - nearest.among
            found = readers.kept(nearest.readers, among - new, self.numbering, among)
        return self.resumed(found, among, new, (), reading)

    def compilations_of(self, units: BitMap, reading: Reading) -> BitMap:
        """The units' compilations. Only prices differ by platform, so one platform serves the other readings."""
        among = self.numbering.compilations_of(units)
        return among & self.numbering.layer(0) if self.platforms and reading is not Reading.PRICED else among

    def resumed(self, found: Readers, among: BitMap, new: BitMap, changed: Iterable[str], reading: Reading) -> Reach:
        """The reach that follows from some readers, once the new compilations and the changed files are followed."""
        edges = self.edges_in(reading)
        is_wide = len(self.numbering.units_of(new)) * _MOST > len(self.index.records)
        starts = readers.start(found, edges, self.numbering, new, self.index if is_wide else None) if new else set()
        starts.update(changed)
        readers.propagate(found, starts, readers.discover(starts, edges, among))
        included = {node: some for node, some in found.items() if not is_junction(node)}
        self._reaches.setdefault(reading, []).append(reach := Reach(self.numbering, among, included, edges.from_node))
        return reach

    def edges(self, path: str, reading: Reading) -> list[Edge]:
        return self.edges_in(reading).from_node(path)

    def edges_in(self, reading: Reading) -> Edges:
        if reading not in self._edges:
            follow = {
                Reading.POSSIBLE: lambda: Follow((*TEXTUAL, *IMPORTS, Directive.PROBE), every_target, True),
                Reading.LIKELY: lambda: Follow((*TEXTUAL, *IMPORTS), likely_target),
                Reading.PRICED: lambda: Follow(
                    TEXTUAL,
                    likely_target,
                    libraries=self.parts.compilations.dialects,
                    platforms={name: self.numbering.layer(at) for at, name in enumerate(self.platforms)},
                ),
                Reading.EVERY_BRANCH: lambda: Follow((*TEXTUAL, *IMPORTS), likely_target),
            }[reading]()
            is_gated = reading is Reading.PRICED or (not self.platforms and reading is not Reading.EVERY_BRANCH)
            extras, gate = self.extras, self._gate if is_gated else None
            self._edges[reading] = Edges(
                self.files, self.parts.resolver, follow, lambda path: extras.get(path, ()), gate, self.interfaces
            )
        return self._edges[reading]

    def borrow_edges(self, other: IncludeGraph, but: Collection[str] = ()) -> None:
        """Spares working out again the priced edges that another graph has, and that differ only for some files."""
        if self is other or not self.platforms or self.parts.macros.never or other.parts.macros.never:
            return
        mine, theirs = ((graph.numbering.all, graph.parts.compilations.dialects) for graph in (self, other))
        self.edges_in(Reading.PRICED).borrow(other.edges_in(Reading.PRICED), but, is_numbered_alike=mine == theirs)

    def units_followed(self) -> BitMap:
        """The units of the widest priced reach that has been worked out."""
        known = (reach.among for reach in self._reaches.get(Reading.PRICED, ()))
        return self.numbering.units_of(max(known, key=len, default=BitMap()))

    def is_numbered_like(self, other: IncludeGraph) -> bool:
        return self.numbering.all == other.numbering.all and self.numbering.numbers == other.numbering.numbers

    def adopt(self, reach: Reach, reading: Reading) -> Reach:
        """Returns another graph's reach as this one's. They must be numbered alike, and have the same edges in it."""
        own = Reach(self.numbering, reach.among, reach.readers, self.edges_in(reading).from_node)
        self._reaches.setdefault(reading, []).append(own)
        return own

    def hops(self, path: str, reading: Reading, to: str | None = None) -> list[Hop]:
        return self.lines.hops(path, self.edges_in(reading), self._built_readers(path), to)

    def candidates(self, hop: Hop) -> set[str]:
        return self.lines.targets(hop, self.edges_in(Reading.POSSIBLE), self._built_readers(hop.path))

    def prepare_hops(self, paths: Collection[str]) -> None:
        self.lines.prepare(paths)

    def chain(self, start: str, goal: str, reading: Reading, compilation: int | None = None) -> Chain:
        solution = self.parts.macros.of_build
        own = self.numbering.compilations_of_file(start) or (solution and solution.readers.get(start))
        tries = [compilation] if compilation is not None else list(own[:8]) if own else [None]
        for number in tries:
            parents = walk([start], lambda path: self._followed(path, reading, number), goal=goal)  # noqa: B023
            for end in (goal, *self.files.links().get(goal, ())):
                if files := trail(parents, end):
                    return tuple(self._hop(path, target, reading, number) for path, target in pairwise(files))
        return ()

    def weights(self, nodes: Collection[str]) -> list[int]:
        return self._weights.of(nodes)

    def startup(self, compilations: BitMap) -> int:
        dialects = self.parts.compilations.dialects.items()
        return sum(startup(dialect) * compilations.intersection_cardinality(some) for dialect, some in dialects)

    def doubts(self, path: str) -> Doubts:
        if is_internal(path) or is_external(path):
            return Doubts(is_unpriced=self._weights.is_unpriced(path))
        undecided, searched = [], []
        lines = [(path, include) for include in map(include_at, self.files.lines(path))]
        for origin, include in (*lines, *((extra.origin, extra.include) for extra in self.extras.get(path, ()))):
            resolution = self.parts.resolver.resolve(origin, include)
            for choice in resolution.choices if include.directive is not Directive.PROBE else ():
                if choice.candidates and (not choice.likely or choice.doubt == MISSING):
                    undecided.append((include.operand, choice.candidates))
                if not resolution.is_neighbour and choice.targets:
                    searched.append((include.operand, external(tidy(include.spelling))))
        return Doubts(undecided, searched, self._weights.is_unpriced(path))

    def unlisted_targets(self, path: str) -> set[str]:
        tree, name = self.files, name_of(path).lower()
        inputs = set(tree.listing.made_from.get(name, ()))
        if path not in tree:
            return inputs
        if tree.is_built(path):  # A stale copy lacks what its original has gained.
            originals = filter(tree.is_tracked, tree.listing.by_name.get(name, ()))
            inputs.update(original for original in originals if tree.contents(original) != tree.contents(path))
        includes = list(map(include_at, tree.lines(path)))
        unlisted = [include for include in includes if include.directive in IMPORTS]
        if any(include.is_quoted for include in includes):
            for_assembler = assemblers_spellings(tree.contents(path))
            unlisted += [include for include in includes if include.spelling in for_assembler]
        edges = self.edges_in(Reading.POSSIBLE)
        found = edges.through_junctions(edge for include in unlisted for edge in edges.of_line(path, include))
        return inputs.union(edge.target for edge in found)

    def is_probed(self, path: str) -> bool:
        names = (*self.files.listing.names([path]), "")
        return any(include_at(line).directive is Directive.PROBE for line, _ in self.index.naming(names))

    def is_sought(self, name: str) -> bool:
        bearers = self.files.listing.by_name.get(name, ())
        return bool(self.index.naming([name])) and not any(map(self.files.is_tracked, bearers))

    def unevaluated(self) -> list[BlindSpot]:
        message = "#include {} has no known value, so what it reads is not counted."
        return [BlindSpot(path, message.format(macro), "macro") for path, macro in self.parts.macros.unevaluated]

    def bundled(self, unit: str) -> list[str]:
        return units.bundled(self.files, unit)

    @cached_property
    def interfaces(self) -> Interfaces:
        return Interfaces(lambda: self.index, self.parts.compilations, self.numbering)

    @cached_property
    def _context(self) -> MacroContext:
        """What is known of macros before any file is read: little but the names of platforms."""
        commands = self.parts.compilations.commands
        return MacroContext(commands, Sources(unreadable=commands.all))

    def _gate(self, path: str, include: Include) -> BitMap | None:
        everyone = self.numbering.all
        if (never := self.parts.macros.never.get((path, include.line))) is not None:
            return everyone - never if never else None
        if self.parts.macros.of_build and path in self.parts.macros.of_build.readers:
            return None
        if include.condition not in self._gates and is_open(include.condition) and self.platforms:
            self._gates[include.condition] = None
        elif include.condition not in self._gates:
            true = self._context.truth(path, include.condition).true
            self._gates[include.condition] = None if everyone <= true else true
        return self._gates[include.condition]

    def _built_readers(self, path: str) -> BitMap | None:
        solution = self.parts.macros.of_build
        return solution.readers.get(path) if solution else None

    def _followed(self, path: str, reading: Reading, compilation: int | None) -> list[str]:
        edges = self.edges(path, reading)
        return [e.target for e in edges if compilation is None or e.holds_for is None or compilation in e.holds_for]

    def _hop(self, path: str, target: str, reading: Reading, compilation: int | None) -> Hop:
        hops = self.lines.hops(
            path, self.edges_in(reading), None if compilation is None else BitMap([compilation]), target
        )
        return min(hops, key=lambda hop: hop.conditional, default=Hop(path, target))
