"""Gives each dialect its graph of files, and each file its weight."""

from functools import cache

from . import compiler, fitting, tracing
from .catalogue import LIBC, LIBRARIES, Library
from .packages import WORK

USUAL_CXX = "c++17"


def priced(dialect: str) -> tuple[tracing.Graph, dict[str, float]]:
    """Returns the graph of every library that the dialect can use, and the microseconds of each node."""
    if dialect in ("c", USUAL_CXX):
        return _measured(dialect)

    # Other libraries differ little from one standard to the next, except in what they read of the standard library.
    graph, weights = _measured(dialect, libc_alone=True)
    usual_graph, usual_weights = _measured(USUAL_CXX)
    others = {key: node for key, node in usual_graph.items() if node.family != LIBC.name}
    return others | graph, usual_weights | weights


def startup(library: Library, dialect: str) -> int:
    """Returns the microseconds that the library's compiler takes over an empty unit."""
    name = f"{library.cross_compiler or 'gcc'} {dialect}"
    return compiler.best_times({name: (compiler.command(library, dialect),)}, WORK / "times.json")[name]


def times_of(library: Library, dialect: str, graph: tracing.Graph) -> dict[str, int]:
    """Returns what each timed header adds to an empty unit, by its key in the graph."""
    command = compiler.command(library, dialect)
    names = [name for name in library.timed.split() if f"<{name}>" in graph]
    jobs = {f"{dialect} <{name}>": (command, compiler.unit([name])) for name in names}
    empty = startup(library, dialect)
    return {job.split()[1]: time - empty for job, time in compiler.best_times(jobs, WORK / "times.json").items()}


@cache
def _measured(dialect: str, libc_alone: bool = False) -> tuple[tracing.Graph, dict[str, float]]:
    language = compiler.language_of(dialect)
    libraries = [LIBC] if libc_alone else [library for library in LIBRARIES if language in library.languages]
    graphs = {library: tracing.graph_of(library, dialect) for library in libraries}
    whole = {key: node for graph in graphs.values() for key, node in graph.items()}
    times = {library: times_of(library, dialect, graph) for library, graph in graphs.items()}
    prices = fitting.fit_prices(whole, {key: time for each in times.values() for key, time in each.items()})

    weights: dict[str, float] = {}
    for library, graph in graphs.items():
        estimates = {key: float(node.counts @ prices) for key, node in graph.items()}
        weights |= fitting.corrected(whole, estimates, times[library], weights)
    return whole, weights
