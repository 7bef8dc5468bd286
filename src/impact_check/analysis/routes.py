"""Ways through the graph: who includes whom, how sure an include is, and each unit's route to a change."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import structs

from impact_check.analysis.rebuild import Side
from impact_check.model.exploration import Step
from impact_check.model.graph import Graph, Hop
from impact_check.model.paths import is_external, name_of
from impact_check.model.walk import walk


def possible_includers(side: Side, paths: Collection[str]) -> Mapping[str, set[str]]:
    """Of the files, and of every file that leads to them."""
    above = side.graph.dependents(paths, side.numbers).files
    return side.graph.dependents(above.union(paths), side.numbers).includers


def step(graph: Graph, path: str, target: str) -> Step:
    """The include of the target that is most sure to be read."""
    name = _bare_name(target)
    for naming in (name, ""):  # A template, for one, is included under another name.
        possible = graph.hops(path, likely=False, naming=naming)
        likely = [hop for hop in graph.hops(path, likely=True, naming=naming) if hop.target == target]
        if choices := likely or [hop for hop in possible if hop.target == target]:
            break
    else:  # It names a symbolic link to the target.
        choices = [structs.replace(hop, target=target) for hop in graph.chain(path, target, likely=False)[:1]]
    hop = min(choices, key=lambda hop: hop.conditional, default=Hop(path, target))
    namesakes = {other.target for other in possible if other.line == hop.line and _bare_name(other.target) == name}
    return Step(hop, max(len(namesakes), 1), bool(likely))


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


def find_routes(sides: Sequence[Side], changed: Collection[str], units: Collection[str]) -> Routes:
    """A shortest likely chain where there is one, or else a possible one; on the first side that has either."""
    onward: dict[str, tuple[Graph, str] | None] = dict.fromkeys(changed)

    def extend(graph: Graph, includers: Mapping[str, Iterable[str]]) -> None:
        for path, target in walk(list(onward), lambda path: sorted(includers.get(path, ()))).items():
            if target is not None:
                onward[path] = graph, target

    for side in sides:
        if rest := {unit: side.numbers[unit] for unit in units if unit not in onward and unit in side.numbers}:
            extend(side.graph, side.graph.reach(rest).includers)
        if not rest.keys() <= onward.keys():
            extend(side.graph, possible_includers(side, changed))

    def following(path: str) -> list[str]:
        return [way[1]] if (way := onward[path]) else []

    used = walk([unit for unit in units if unit in onward], following)
    for side in sides:
        side.graph.read_ahead(path for path in used if (way := onward[path]) and way[0] is side.graph)
    return Routes({path: step(way[0], path, way[1]) if (way := onward[path]) else None for path in used}, units)


def _bare_name(path: str) -> str:
    return name_of(path[1:-1] if is_external(path) else path).lower()
