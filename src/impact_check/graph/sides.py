"""The graphs at the base and the head of a change, and their variants. Nothing else makes two graphs that compare."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import structs
from pyroaring import BitMap

from impact_check.graph import causes, making, readers, units
from impact_check.graph.alone import setting_for_files
from impact_check.graph.certainty import with_steady_conditions
from impact_check.graph.compilations import language_of
from impact_check.graph.delta import Delta
from impact_check.graph.extras import Extras, Kind, joined, possible_edge
from impact_check.graph.graph import IncludeGraph, Parts
from impact_check.graph.macros import MacroValues, with_no_build
from impact_check.graph.making import Setting, make_graph
from impact_check.graph.steady import SteadyResolver
from impact_check.graph.switches import with_own_macros
from impact_check.graph.tree import Tree
from impact_check.graph.upward import Incoming
from impact_check.model.change import Change, Comparison, Snapshot
from impact_check.model.graph import Edge, Hop, Reach, Reading
from impact_check.model.sources import Build, Layout
from impact_check.scan.scanner import Scanner


def sides_of(comparison: Comparison, scanner: Scanner, layout: Layout, build: Build | None) -> ChangeSides:
    """The sides of a comparison. Its changes gain the untracked files that the head reads."""
    base = Tree(comparison.base, scanner, layout)
    if comparison.head is comparison.base:
        return _sides(base, base, comparison.changes, build, None)
    sides = _sides(base, _next_tree(base, comparison.head, comparison.changes, build), comparison.changes, build, None)
    changes = {change.path: change for change in comparison.changes}
    for path in _read_by_tracked_files(sides.head):
        changes[path] = Change(path, "modified" if path in changes else "added")
    return sides.with_changes([changes[path] for path in sorted(changes)])


class ChangeSides:
    """It implements `model.graph.Sides`, which says what each method returns."""

    def __init__(
        self, base: IncludeGraph, head: IncludeGraph, changes: Sequence[Change], setting: Setting, build: Build | None
    ) -> None:
        self.base, self.head, self.changes, self._setting, self._build = base, head, changes, setting, build
        self._renamed = {change.old_path: change.path for change in changes if change.old_path}
        self._delta = Delta(base, head, changes)

    def next(self, snapshot: Snapshot, changes: Sequence[Change]) -> ChangeSides:
        """The sides of the change that follows this one, as in a replay of history."""
        base = self.head.files
        sides = _sides(base, _next_tree(base, snapshot, changes, self._build), changes, self._build, self.head)
        self.head.borrow_edges(self.base, self.rewired)
        sides.base.borrow_edges(self.head)
        if (units := self.base.units_followed()) and sides.base.is_numbered_like(self.head):
            sides.base.adopt(self.reach(units, Reading.PRICED)[1], Reading.PRICED)
        return sides

    def trial(self, texts: Mapping[str, bytes]) -> ChangeSides:
        """The sides of a supposed edit to some files of the head."""
        head = self._like_head(self.head.files.with_texts(texts))
        changes = [Change(path, "modified") for path in sorted(texts)]
        return ChangeSides(self.head, head, changes, self._setting, self._build)

    def with_changes(self, changes: Sequence[Change]) -> ChangeSides:
        return ChangeSides(self.base, self.head, changes, self._setting, self._build)

    def with_recorded(self, includes: Mapping[str, Iterable[str]]) -> ChangeSides:
        """The same sides, whose possible reading also has the edges that another tool recorded."""
        extras = {path: [possible_edge(Kind.RECORDED, target) for target in some] for path, some in includes.items()}
        base, head = (make_graph(side.files, side.numbering, self._setting, recorded=extras) for side in self._both)
        return self._with(base, head)

    @property
    def rewired(self) -> set[str]:
        return self._delta.rewired

    @property
    def rewired_anywhere(self) -> set[str]:
        return self._delta.rewired_anywhere

    @property
    def only_adds_edges(self) -> bool:
        return self._delta.only_adds_edges

    def dangling(self) -> list[Hop]:
        return self._delta.dangling()

    def reach(self, units: BitMap, reading: Reading) -> tuple[Reach, Reach]:
        """The head's is the base's, followed again only for the compilations that lose an edge."""
        before, among = self.base.reach(units, reading), self.head.compilations_of(units, reading)
        self.head.borrow_edges(self.base, self.rewired)
        changed, again = [], among - before.among
        for path in self.rewired:
            if old := before.readers[path]:
                changed.append(path)
                again |= _losing(before.flows(path), self.head.edges(path, reading), old) & among
        if not (changed or again or self._renamed) and self.head.is_numbered_like(self.base):
            return before, self.head.adopt(before, reading)
        found = readers.kept(before.readers, among - again, self.head.numbering, among)
        changed += filter(self.head.numbering.numbers.__contains__, self._renamed.values())
        return before, self.head.resumed(found, among, again, changed, reading)

    def comparable(self, units: BitMap, held: Collection[Change] = ()) -> ChangeSides:
        base, head = self._both
        if base is head:
            return self
        kept = {change.path: change.old_path or change.path for change in held if change.status != "added"}
        if kept:
            head = self._like_head(head.files.with_blobs({path: base.files.blob(old) for path, old in kept.items()}))
        if kept or self._delta.moved:
            head = self._steadied(head, held)
        head = with_steady_conditions(base, head)
        if units and (edited := self._delta.edited_macros):
            base, head = (with_own_macros(side, units, edited) for side in (base, head))
        return self._with(base, head) if (base, head) != self._both else self

    def alone(self, paths: Collection[str], *, every_command: bool = False) -> ChangeSides:
        files, old_names = sorted(paths), self._delta.old_names
        setting = setting_for_files(files, self._both, old_names, every_command=every_command)
        setting = structs.replace(setting, borrows_macros=every_command or bool(self.head.platforms))
        graphs: list[IncludeGraph] = []
        for side, names in ((self.base, [old_names.get(path, path) for path in files]), (self.head, files)):
            numbering = setting.numbering({name: number for number, name in enumerate(names) if name in side.files})
            like = graphs[0] if graphs else None
            if setting.borrows_macros:
                resolver = making.resolver_for(side.files, setting.compilations, like)
                values = MacroValues(_in_every_branch(side))
                extras = {} if every_command else setting.compilations.extras(side.files, numbering)
                graphs.append(
                    IncludeGraph(Parts(side.files, numbering, setting.compilations, resolver, extras, values))
                )
            else:
                graphs.append(make_graph(side.files, numbering, setting, like=like))
        return ChangeSides(graphs[0], graphs[1], self.changes, setting, self._build)

    def including(self, paths: Collection[str]) -> set[str]:
        head = self.head
        if head.platforms:
            return head.incoming.above(paths) - head.incoming.groups.keys()
        tree, extras = head.files, _in_every_branch(head)
        index = tree.index.extended(head.index.records, tree.records)
        incoming = Incoming(tree, index, head.parts.resolver, extras, head.interfaces)
        guessed = Incoming(tree, index, tree.guesser, extras, head.interfaces)
        return {path for one in (incoming, guessed) for path in one.above(paths) if path in tree}

    def cause(self, hop: Hop) -> Hop:
        return causes.cause_of(hop, self.base, self.head, self._delta.old_names)

    @property
    def _both(self) -> tuple[IncludeGraph, IncludeGraph]:
        return self.base, self.head

    def _with(self, base: IncludeGraph, head: IncludeGraph) -> ChangeSides:
        return ChangeSides(base, head, self.changes, self._setting, self._build)

    def _like_head(self, tree: Tree) -> IncludeGraph:
        if self._setting.borrows_macros:
            return IncludeGraph(structs.replace(self.head.parts, tree=tree))
        return make_graph(tree, self.head.numbering, self._setting, like=self.head)

    def _steadied(self, head: IncludeGraph, held: Collection[Change]) -> IncludeGraph:
        """The head with a steady resolver, and with the text of deleted files for the includes that still name them."""
        base = self.base
        deleted = {path: base.files.blob(path) for path in self._delta.moved if path not in head.files}
        held_moves = {path for change in held if change.status != "modified" for path in change.paths}
        resolver = SteadyResolver(
            (base.files, base.parts.resolver),
            (head.files, head.parts.resolver),
            renamed=self._renamed,
            moved_names=self._delta.moved_names,
            held_moves=held_moves,
            changed={change.path for change in self.changes}.difference(change.path for change in held),
        )
        tree = head.files.with_blobs({path: blob for path, blob in deleted.items() if not base.files.is_link(path)})
        return IncludeGraph(structs.replace(head.parts, tree=tree, resolver=resolver))


def _next_tree(base: Tree, snapshot: Snapshot, changes: Sequence[Change], build: Build | None) -> Tree:
    if not build:
        base.index  # noqa: B018  # The head's is patched from it.
    return base.updated(snapshot, [path for change in changes for path in change.paths])


def _sides(
    base: Tree, head: Tree, changes: Sequence[Change], build: Build | None, like: IncludeGraph | None
) -> ChangeSides:
    """The head's units are numbered in order. A renamed one keeps its number if it keeps its language."""
    renamed = {change.old_path: change.path for change in changes if change.old_path}
    renamed = {old: new for old, new in renamed.items() if language_of(old) == language_of(new)}
    if build:
        newcomers = [change.path for change in changes if change.path not in base]
        old_commands = units.commands_in(base, build, ())
        commands = units.commands_in(head, build, newcomers) if head.listing is not base.listing else old_commands
    old, new = (sorted(old_commands), sorted(commands)) if build else (base.sources, head.sources)
    numbers = old_numbers = dict(zip(new, range(len(new)), strict=True))
    names = new
    if old != new:
        names = [*new, *(unit for unit in old if renamed.get(unit, unit) not in numbers)]
        every_number = dict(zip(names, range(len(names)), strict=True))
        old_numbers = {unit: every_number[name if (name := renamed.get(unit)) in numbers else unit] for unit in old}
    if build:
        listed = [commands.get(unit) or old_commands[unit] for unit in names]
        setting = making.for_commands(names, listed, build.identity)
    else:
        setting = making.for_platforms(names, base.layout.platforms)
    numbering = setting.numbering(numbers)
    slots = (None, None) if like else ("base", "head")  # A replay's solutions are not worth keeping.
    old_numbering = numbering if old_numbers is numbers else setting.numbering(old_numbers)
    old_graph = make_graph(base, old_numbering, setting, like=like, slot=slots[0])
    new_graph = old_graph if head is base else make_graph(head, numbering, setting, like=old_graph, slot=slots[1])
    return ChangeSides(old_graph, new_graph, changes, setting, build)


def _read_by_tracked_files(head: IncludeGraph) -> list[str]:
    """The untracked files that git would add, and that a tracked file or a listed unit leads to."""
    named = head.files.snapshot.fresh.intersection(head.index.records) if head.files.snapshot.fresh else ()
    if not head.platforms:
        return sorted(named)
    return [path for path in sorted(named) if any(map(head.files.is_tracked, head.incoming.above([path])))]


def _losing(flows: Mapping[str, BitMap], edges: list[Edge], readers: BitMap) -> BitMap:
    """The compilations that followed one of a file's edges, and follow none to that target now."""
    lost = dict(flows)
    for edge in edges:
        if edge.target in lost:
            lost[edge.target] = lost[edge.target] - (readers if edge.holds_for is None else edge.holds_for)
    return BitMap.union(BitMap(), *lost.values())


def _in_every_branch(graph: IncludeGraph) -> Extras:
    """The edges of computed includes, whichever compilation gives the macro its value, or none."""
    own = graph.parts.macros.extras
    if graph.platforms:
        return own
    guessed = with_no_build(graph.files, graph.numbering, {}, like=None, is_rewired=True, slot="head").extras
    return joined(guessed, {path: [structs.replace(one, holds_for=None) for one in some] for path, some in own.items()})
