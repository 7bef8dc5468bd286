"""Forbidden dependencies that the head has and the base did not, in any branch and under any command."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct
from pyroaring import BitMap

from impact_check.analysis.gains import CHAINS, Gains
from impact_check.analysis.rebuild import new_names
from impact_check.model.change import Change
from impact_check.model.graph import Chain, Graph, Hop, Reading, Sides
from impact_check.model.impact import Dependency
from impact_check.model.paths import Matcher, is_external

_ANY_EXTERNAL = ("<\1.h>", "<\1/\1.hpp>")  # Only a glob that is all wildcards matches these.


class _Offence(Struct, frozen=True):
    """An include of something banned. A file that reaches its includer depends on that."""

    path: str
    banned: tuple[str, ...]  # what it reads; several where its name could be any of them
    readers: BitMap  # compilations
    target: str = ""  # of its edge, if it has one
    operand: str = ""  # else how it is spelled


def written_gains(sides: Sides, held: Collection[Change], paths: Iterable[str]) -> Gains:
    """What files gain in any branch, each compiled alone. Untracked files that nothing includes are left out."""
    changed = {change.path for change in sides.changes}
    files = sides.head.files
    alone = sides.alone([p for p in paths if files.is_tracked(p) or (p in changed and p in files)], every_command=True)
    units = BitMap(alone.head.numbering.numbers.values())
    return Gains.of(alone.comparable(BitMap(), held), units, Reading.EVERY_BRANCH)


def find_dependencies(sides: Sides, held: Collection[Change], source: Matcher, target: Matcher) -> list[Dependency]:
    """Each added line through which a file in `source` comes to depend on one in `target`."""
    if not sides.rewired_anywhere:
        return []
    gains = written_gains(sides, held, filter(source, sides.including(sides.rewired_anywhere)))
    old, new = gains.old, gains.new
    changed = sorted({*gains.nodes, *sides.rewired_anywhere})
    if not (suspects := [one for p in changed for one in _offences(new.graph, p, new.reach.readers[p], target)]):
        return []
    numbering, renamed = new.reach.numbering, new_names(sides.changes)
    # A file that moves into the rule's scope brings no old debt with it.
    moved_in = (now for was, now in renamed.items() if now in numbering.numbers and not source(was))
    newcomers, debts = BitMap(map(numbering.numbers.__getitem__, moved_in)), defaultdict[str, BitMap](BitMap)
    for path in old.reach.files:
        for offence in _offences(old.graph, path, old.reach.readers[path], target):
            for name in offence.banned:
                debts[renamed.get(name, name)] |= numbering.units_of(offence.readers) - newcomers

    def is_new_line(offence: _Offence) -> bool:
        before = _offences(old.graph, gains.old_name(offence.path), offence.readers, target)
        return {renamed.get(name, name) for one in before for name in one.banned}.isdisjoint(offence.banned)

    found: dict[Hop, list[tuple[_Offence, BitMap]]] = defaultdict(list)
    brought = {edge[1]: set(gains.below(edge[1], gains.nodes)) for edge in gains.gaining_edges}
    for offence in suspects:
        indebted = BitMap.union(BitMap(), *(debts[name] for name in offence.banned))
        if not (readers := offence.readers - numbering.compilations_of(indebted)):
            continue
        own = numbering.compilations_of_file(offence.path)
        if (readers & own) or (offence.path in sides.rewired_anywhere and is_new_line(offence)):
            found[_line(gains, offence)].append((offence, readers))
        for path, included, gaining in gains.gaining_edges:
            if offence.path in brought[included] and (some := readers & gaining):
                found[gains.hop(path, included)].append((offence, some))
    lines = sorted(found, key=lambda hop: (hop.path, hop.line or 0, hop.target))
    return [_dependency(gains, hop, found[hop], with_chain=rank < CHAINS) for rank, hop in enumerate(lines)]


def _offences(graph: Graph, path: str, readers: BitMap, target: Matcher) -> Iterator[_Offence]:
    """The file's includes of something banned, for some of its readers."""
    if not readers or is_external(path):
        return
    named = set()
    for edge in graph.edges(path, Reading.EVERY_BRANCH):
        flow = readers if edge.holds_for is None else readers & edge.holds_for
        if flow and (name := next(filter(target, (edge.target, graph.files.holder(edge.target))), None)):
            named.add(name.lower())
            yield _Offence(path, (name,), flow, target=edge.target)
    doubts = graph.doubts(path)
    for operand, candidates in doubts.undecided:
        if all(map(target, candidates)):
            yield _Offence(path, candidates, readers, operand=operand)
    # A stub or a copy does not lift a ban on a library. A ban on every external header is none on the project's own.
    for operand, name in doubts.searched if not any(map(target, _ANY_EXTERNAL)) else ():
        if name.lower() not in named and (banned := next(filter(target, (name, name.lower())), None)):
            yield _Offence(path, (banned,), readers, operand=operand)


def _line(gains: Gains, offence: _Offence) -> Hop:
    if offence.target:
        return gains.hop(offence.path, offence.target)
    graph = gains.new.graph
    hops = graph.hops(offence.path, Reading.EVERY_BRANCH) + graph.hops(offence.path, Reading.POSSIBLE)
    hop = next((hop for hop in hops if offence.operand in hop.text), None)
    return Hop(offence.path, offence.banned[0], *((hop.line, hop.text, hop.conditional) if hop else ()))


def _dependency(gains: Gains, hop: Hop, offences: list[tuple[_Offence, BitMap]], *, with_chain: bool) -> Dependency:
    graph, numbering = gains.new.graph, gains.new.reach.numbering
    first, readers = min(offences, key=lambda pair: pair[0].banned)
    example = readers.min()
    start = numbering.unit_of(example)
    sources = [
        numbering.units[number] for number in numbering.units_of(BitMap.union(BitMap(), *(s for _, s in offences)))
    ]
    chain: Chain = ()
    if with_chain:
        chain = (*graph.chain(start, hop.path, Reading.EVERY_BRANCH, example), hop)
        if (last := _line(gains, first)) != hop:
            chain += (*graph.chain(hop.target, first.path, Reading.EVERY_BRANCH, example), last)
    targets = sorted({" or ".join(offence.banned[:3]) for offence, _ in offences})
    return Dependency(hop, sorted(sources, key=start.__ne__), targets, chain)
