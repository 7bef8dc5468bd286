"""Ways through the graph: who includes whom, how sure an include is, and each unit's route to a change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import structs
from pyroaring import BitMap

from impact_check.model.exploration import Step
from impact_check.model.graph import Graph, Hop, Reading
from impact_check.model.paths import is_external, name_of
from impact_check.model.walk import walk


def step(graph: Graph, path: str, target: str) -> Step:
    """The include of the target that is most sure to be read."""
    likely = graph.hops(path, Reading.LIKELY, target)
    # Failing both, it names a symbolic link to the target.
    choices = likely or graph.hops(path, Reading.POSSIBLE, target) or graph.chain(path, target, Reading.POSSIBLE)[:1]
    hop = min(choices, key=lambda hop: hop.conditional, default=Hop(path, target))
    name = _bare_name(target)
    namesakes = {edge.target for edge in graph.edges(path, Reading.POSSIBLE) if _bare_name(edge.target) == name}
    if len(namesakes) > 1:  # They may be those of several lines.
        namesakes &= {other.target for other in graph.hops(path, Reading.POSSIBLE) if other.line == hop.line}
    return Step(structs.replace(hop, target=target), max(len(namesakes), 1), bool(likely))


class Routes:
    """One chain from each unit to a changed file. Chains that meet go on together, so they form trees."""

    def __init__(self, steps: dict[str, Step | None], units: Collection[str]) -> None:
        self.steps = steps  # each file's next include; a changed file has none
        self._includers: dict[str, list[str]] = defaultdict(list)
        for path, step in steps.items():
            if step:
                self._includers[step.include.target].append(path)
        # The files whose chain needs an ambiguous name to mean a file that is not its likeliest
        self.unlikely = self._above(path for path, s in steps.items() if s and s.candidates > 1 and not s.likely).keys()
        self.traffic = self._chains_on(units)
        self.likely_traffic = self._chains_on([unit for unit in units if unit not in self.unlikely] or units)

    def busiest(self, ends: Iterable[str]) -> list[Hop]:
        """The includes on likely chains to some changed files. None comes before the one that it leads on to."""
        files = sorted(filter(self.likely_traffic.get, self._above(ends)), key=lambda path: -self.likely_traffic[path])
        return [step.include for path in files if (step := self.steps.get(path))]

    def _chains_on(self, units: Iterable[str]) -> Counter[str]:
        """How many of the units' chains each file is on."""
        chains = Counter(units)
        for path, target in reversed(self._above(path for path, step in self.steps.items() if not step).items()):
            if target is not None:
                chains[target] += chains[path]
        return chains

    def _above(self, paths: Iterable[str]) -> dict[str, str | None]:
        return walk(paths, lambda path: self._includers.get(path, ()))


def find_routes(graphs: Sequence[Graph], changed: Collection[str], units: Collection[str]) -> Routes:
    """A shortest likely chain where there is one, or else a possible one; in the first graph that has either."""
    onward: dict[str, tuple[Graph, str] | None] = dict.fromkeys(changed)

    def extend(graph: Graph, includers: Callable[[str], Iterable[str]]) -> None:
        for path, target in walk(list(onward), lambda path: sorted(includers(path))).items():
            if target is not None:
                onward[path] = graph, target

    for graph in graphs:
        numbers = graph.numbering.numbers
        if rest := {unit for unit in units if unit not in onward and unit in numbers}:
            likely = graph.reach(BitMap(map(numbers.__getitem__, rest)), Reading.LIKELY).includers
            extend(graph, lambda path: likely.get(path, ()))  # noqa: B023
        if not rest <= onward.keys():
            extend(graph, graph.dependents(changed).includers)

    def following(path: str) -> list[str]:
        return [way[1]] if (way := onward[path]) else []

    used = walk([unit for unit in units if unit in onward], following)
    return Routes({path: step(way[0], path, way[1]) if (way := onward[path]) else None for path in used}, units)


def _bare_name(path: str) -> str:
    return name_of(path[1:-1] if is_external(path) else path).lower()
