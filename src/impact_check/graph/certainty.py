"""Keeps the base's verdict on a condition where the head differs only in how much is known.

An unknown condition is priced as true. A change may make one unknown without touching its macros, for example by adding
an include to a configuration header. Like a change of guess, that is no change to the build.
"""

import re
from collections import defaultdict
from functools import cache

from msgspec import structs
from pyroaring import BitMap

from impact_check.graph.graph import IncludeGraph
from impact_check.graph.memory import Solved
from impact_check.model.walk import walk
from impact_check.scan.facts import include_at, names_in

_WORD = re.compile(r"[A-Za-z_]\w*")
type _ByText = dict[str, BitMap]  # the readers of each way to define one macro


def with_steady_conditions(base: IncludeGraph, head: IncludeGraph) -> IncludeGraph:
    """The head, with the base's truth wherever a compilation reads the same definitions of a condition's macros."""
    old, new = base.parts.macros.solved, head.parts.macros.solved
    if head.platforms or not old or not new or old is new:
        return head
    before, after, nobody = _by_macro(old), _by_macro(new), BitMap()

    @cache
    def words_in(name: str) -> set[str]:
        return {word for side in (before, after) for text in side.get(name, ()) for word in _WORD.findall(text)}

    @cache
    def redefining(name: str) -> BitMap:
        """The compilations that read other definitions of the macro than before, or of one that it rests on."""
        pairs = [(before.get(word, {}), after.get(word, {})) for word in walk([name], words_in)]
        changes = (was.get(text, nobody) ^ now.get(text, nobody) for was, now in pairs for text in {*was, *now})
        return nobody.union(nobody, *changes)

    steadied, is_needed = {}, False
    for (path, line), was in old.solution.never.items():
        now = new.solution.never.get((path, line))
        if differing := (was ^ (now or nobody)) & old.solution.readers[path]:
            names = names_in(include_at(line).condition)
            if steady := differing.difference(nobody, *map(redefining, names)):
                steadied[path, line] = (now or nobody) ^ steady
                is_needed |= now is not None and steady.intersect(new.solution.readers[path])
    if not is_needed:
        return head
    macros = structs.replace(head.parts.macros, never=head.parts.macros.never | steadied)
    return IncludeGraph(structs.replace(head.parts, macros=macros))


def _by_macro(solved: Solved) -> dict[str, _ByText]:
    found: dict[str, _ByText] = defaultdict(lambda: defaultdict(BitMap))
    for path, definitions in solved.inputs.definitions.items():
        for name, text in definitions.items():
            found[name][text] |= solved.solution.readers[path]
    return found
