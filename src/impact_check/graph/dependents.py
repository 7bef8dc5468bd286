"""The units that may read some files, and how sure that is."""

from collections.abc import Iterable
from functools import cache

from pyroaring import BitMap

from impact_check.graph.solve import Solution
from impact_check.graph.tree import Tree
from impact_check.graph.upward import Incoming
from impact_check.model.graph import Dependents, Readers
from impact_check.model.numbering import Numbering


def find_dependents(
    incoming: Incoming,
    tree: Tree,
    numbering: Numbering,
    paths: Iterable[str],
    solution: Solution | None,
    imports: list[tuple[BitMap, BitMap]],
) -> Dependents:
    """`imports` pairs the compilations of each module's interface with those that import it, in a build's solution."""
    numbers = numbering.numbers

    def names(path: str) -> list[str]:
        return [path, *tree.links().get(path, ())]

    def numbers_of(files: set[str]) -> BitMap:
        return BitMap(list(map(numbers.__getitem__, numbers.keys() & files)))

    starts = {name for path in paths for name in names(path)}
    above = incoming.above(starts)
    included = incoming.all.keys() & starts

    @cache
    def every_files_readers() -> Readers:
        return incoming.readers(above, numbers)

    def readers(name: str) -> BitMap:
        if solution:
            return numbering.units_of(_with_importers(solution.readers.get(name, BitMap()), imports))
        if name not in incoming.all:
            return numbers_of({name})
        if included == {name}:  # The usual case, and much quicker than the readers of every file on the way.
            return numbers_of(above if len(starts) == 1 else incoming.above([name]))
        return every_files_readers()[name]

    settled, ambiguous = incoming.ambiguity(starts, above)
    return Dependents(
        files=above - incoming.groups.keys() if incoming.groups else above,
        units=cache(lambda path: BitMap.union(BitMap(), *map(readers, names(path)))),
        includers=lambda path: set().union(*map(incoming.includers, names(path))),
        certain=numbers_of(incoming.surely_above(starts)),
        settled=numbers_of(settled),
        ambiguous=ambiguous,
    )


def _with_importers(compilations: BitMap, imports: list[tuple[BitMap, BitMap]]) -> BitMap:
    """The compilations, and all that import the modules of any."""
    while more := [
        some for interface, some in imports if interface.intersect(compilations) and not some <= compilations
    ]:
        compilations = compilations.union(*more)
    return compilations
