"""Ways through the graph: who includes whom, how sure an include is, and each unit's route to a change."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from msgspec import Struct, structs

from impact_check.analysis.rebuild import Rebuilt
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
    namesakes = [other for other in graph.candidates(hop) if _bare_name(other) == _bare_name(target)]
    return Step(structs.replace(hop, target=target), max(len(namesakes), 1), bool(likely))


type Steps = dict[str, Step | None]  # each file's next include; the end of a chain has none


class Routes(Struct, frozen=True):
    """One chain from each of some files to the nearest of some ends. Chains that meet go on together."""

    steps: Steps

    def unlikely(self) -> Collection[str]:
        """Returns the files whose chain needs an ambiguous name to mean a file that is not its likeliest."""
        includers = defaultdict(list)
        for path, step in self.steps.items():
            if step:
                includers[step.include.target].append(path)
        doubtful = (path for path, step in self.steps.items() if step and step.candidates > 1 and not step.likely)
        return walk(doubtful, lambda path: includers.get(path, ())).keys()


class Router:
    """Finds chains to the changed files of a rebuild, and to files that lead to them. It keeps what it looks up."""

    def __init__(self, rebuilt: Rebuilt) -> None:
        self._rebuilt = rebuilt
        self._steps: dict[tuple[str, str], Step] = {}

    def routes(self, starts: Collection[str], ends: Collection[str], like: Steps | None = None) -> Routes:
        """Returns a shortest likely chain where there is one, or else a possible one. The head is tried first.

        A chain begins as it does in `like` where it can, which spares finding its first line again.
        """
        onward: dict[str, tuple[Graph, str] | None] = dict.fromkeys(ends)
        for graph, includers in self._readings():
            for path, target in walk(list(onward), includers).items():
                if target is not None:
                    onward[path] = graph, target
            if all(start in onward for start in starts):
                break

        passed = {way[1] for way in onward.values() if way}  # A chain that joins one of these cannot loop.
        for path, first in (like or {}).items():
            way = None if path in passed else onward.get(path)
            if way and first and first.likely and first.include.target in passed:
                onward[path] = way[0], first.include.target

        def following(path: str) -> list[str]:
            way = onward[path]
            return [way[1]] if way else []

        used = walk([start for start in starts if start in onward], following)
        for graph, _ in self._rebuilt.walks:
            graph.prepare_hops([path for path in used if (way := onward[path]) and way[0] is graph])
        return Routes({path: self._step(path, onward[path]) for path in used})

    def _step(self, path: str, way: tuple[Graph, str] | None) -> Step | None:
        if way is None:
            return None
        graph, target = way
        if (path, target) not in self._steps:
            self._steps[path, target] = step(graph, path, target)
        return self._steps[path, target]

    def _readings(self) -> Iterator[tuple[Graph, Callable[[str], Iterable[str]]]]:
        """Yields each graph with its likely includers, and then with its possible ones."""
        for graph, found in self._rebuilt.walks:
            likely = graph.reach(self._rebuilt.scanned, Reading.LIKELY).includers
            yield graph, partial(_in_order, likely.get)
            yield graph, partial(_in_order, found.includers)


def _in_order(includers: Callable[[str], Iterable[str] | None], path: str) -> list[str]:
    return sorted(includers(path) or ())


def _bare_name(path: str) -> str:
    return name_of(path[1:-1] if is_external(path) else path).lower()
