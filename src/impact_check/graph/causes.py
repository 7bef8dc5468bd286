"""Finds the edits to conditions and macros through which a change switches includes on or off."""

import re
from collections.abc import Collection, Iterator, Mapping

from impact_check.graph.graph import IncludeGraph
from impact_check.graph.tree import Tree
from impact_check.model.graph import Hop
from impact_check.scan import facts, scanner
from impact_check.scan.facts import Definition, Include, Located

_NAME = re.compile(r"[A-Za-z_]\w*")


def edited_macros(base: Tree, graph: IncludeGraph, old_names: Mapping[str, str]) -> frozenset[str]:
    """The tested macros whose definitions differ in the changed files. `old_names` has each file's at the base."""
    head = graph.files
    defined = base.facts(scanner.macro_names, old_names.values()), head.facts(scanner.macro_names, old_names)
    tested = tested_macros(graph) if any(names for side in defined for names in side.values()) else set()
    # Searching for the names is far quicker than lexing the definitions, and few files define a tested macro.
    old_names = {
        path: old_name
        for path, old_name in old_names.items()
        if not tested.isdisjoint(f"{defined[0].get(old_name, '')} {defined[1].get(path, '')}".split())
    }
    before, after = base.facts(scanner.definitions, old_names.values()), head.facts(scanner.definitions, old_names)
    edited = set[str]()
    for path, old_name in old_names.items():
        if (old := before.get(old_name, "")) != (new := after.get(path, "")):
            names = facts.defined_in(old) | facts.defined_in(new)
            text = facts.text_of_definitions
            edited.update(name for name in names if text(old, name) != text(new, name))
    return frozenset(edited & tested)


def tested_macros(graph: IncludeGraph) -> set[str]:
    """The names in the conditions of all includes."""
    return set(_NAME.findall(facts.conditions_in(graph.index.files_with)))


def cause_of(hop: Hop, base: IncludeGraph, head: IncludeGraph, old_names: Mapping[str, str]) -> Hop:
    """The edited line through which the head follows an include. It is the include, unless the base had that too."""
    now = next((one for one in head.lines.includes(hop.path) if one.line == hop.line), None)
    old_name = old_names.get(hop.path, hop.path)
    if not now or all(facts.include_at(line).operand != now.fact.operand for line in base.files.lines(old_name)):
        return hop
    before = [one for one in base.lines.includes(old_name) if one.fact.operand == now.fact.operand]
    if (test := _edited_test(now, before)) is not None:
        return Hop(hop.path, hop.target, *test, conditional=True)
    tested = facts.names_in(now.fact.condition)
    edits = list(_edited_definitions(base.files, head.files, old_names))
    direct = [(path, one) for path, one in edits if one.fact.name in tested]
    if not direct and tested:  # It may be through another macro that is tested, or that one of these is defined as.
        consulted = head.parts.macros.solved.inputs.macros if head.parts.macros.solved else frozenset()
        direct = [(path, one) for path, one in edits if one.fact.name in consulted]
    for path, one in direct[:1]:
        text = f"#define {one.fact.text}" if one.fact.text else f"#undef {one.fact.name}"
        return Hop(path, hop.target, one.line or None, text if one.line else f"dropping {text}", conditional=True)
    return hop


def _edited_test(now: Located[Include], before: list[Located[Include]]) -> tuple[int, str] | None:
    known = {text for one in before for _, text in one.tests}
    return next(((line, text) for line, text in now.tests if text not in known), None)


def _edited_definitions(
    base: Tree, head: Tree, old_names: Mapping[str, str]
) -> Iterator[tuple[str, Located[Definition]]]:
    """The definitions that the changed files gained, and then with no line those that they lost."""
    lost = []
    for path, old_name in old_names.items():
        if _definitions(base, old_name) != _definitions(head, path):
            old, new = (
                facts.located_definitions(tree.contents(name)) for tree, name in ((base, old_name), (head, path))
            )
            yield from ((path, one) for one in _only_in(new, old))
            lost += [(path, Located(one.fact, 0, [])) for one in _only_in(old, new)]
    yield from lost


def _only_in(these: list[Located[Definition]], those: Collection[Located[Definition]]) -> list[Located[Definition]]:
    others = {one.fact for one in those}
    return [one for one in these if one.fact not in others]


def _definitions(tree: Tree, path: str) -> str:
    return tree.facts(scanner.definitions, [path]).get(path, "")
