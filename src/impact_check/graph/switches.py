"""Evaluates, for prices, the conditions that test a macro whose #define a change edits.

Most conditions are unknown: with no build any flag may define any macro, and with one the order of files is seldom
sure. But such a macro is plainly set in the code, before it is tested, and the edit may switch includes on or off.
"""

from functools import partial

from msgspec import structs
from pyroaring import BitMap

from impact_check.graph.definitions import library_readers
from impact_check.graph.graph import IncludeGraph
from impact_check.model.graph import Reading
from impact_check.model.paths import is_external
from impact_check.preprocess.context import MacroContext, Sources
from impact_check.resolve.generated import is_template
from impact_check.resolve.resolution import library_name
from impact_check.scan import facts, scanner
from impact_check.scan.pool import map_files

_ROUNDS = 10  # for definitions whose conditions lead back to themselves


def with_own_macros(graph: IncludeGraph, units: BitMap, macros: frozenset[str]) -> IncludeGraph:
    """The graph with the conditions on some macros evaluated for some units. No unknown flag defines them."""
    tree, reach = graph.files, graph.reach(units, Reading.PRICED)
    blobs = {path: tree.blob(path) for path in reach.files if path in tree and not tree.is_link(path)}
    defining = map_files(partial(facts.may_define, macros), blobs, tree.scanner.blobs, tree.scanner.progress, "Macros")
    records = tree.facts(scanner.definitions, sorted(filter(defining.__getitem__, defining)))

    def definitions(name: str) -> list[tuple[str, facts.Definition]]:
        return [(path, one) for path in records if name in macros for one in facts.definitions_in(records[path], name)]

    unknown = (
        node for node in reach.readers if is_template(node) or (is_external(node) and not library_name(node[1:-1]))
    )
    unreadable = BitMap.union(BitMap(), *map(reach.readers.__getitem__, unknown))
    # Their definitions come first, as if forced. A guard's does not: it is tested to see whether to include its file.
    first = {path: reach.readers[path] for path, record in records.items() if facts.guard_in(record) not in macros}
    sources = Sources(reach.readers, definitions, library_readers(reach.readers), unreadable, first, first)
    commands = structs.replace(
        graph.parts.compilations.commands, all=reach.among, unknown=reach.among, unflagged=macros
    )
    conditional = map(facts.include_at, filter(facts.is_conditional, graph.index.files_with))
    switched = [include for include in conditional if not macros.isdisjoint(facts.names_in(include.condition))]
    context = None
    for _ in range(_ROUNDS):
        context = MacroContext(commands, sources, context)
        never = {
            (path, include.line): reach.among - context.truth(path, include.condition).true
            for include in switched
            for path in graph.index.files_with[include.line]
        }
        if context.is_final():
            known = graph.parts.macros.never
            never = known | {place: some | known.get(place, BitMap()) for place, some in never.items()}
            return IncludeGraph(structs.replace(graph.parts, macros=structs.replace(graph.parts.macros, never=never)))
    return graph
