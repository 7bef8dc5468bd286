"""The same check, for Python callers. Import these names from `impact_check`."""

import os
from collections.abc import Iterable
from typing import TypedDict, Unpack

lazy import networkx

from impact_check.analysis.cost import MICROSECONDS
from impact_check.analysis.rebuild import all_units
from impact_check.check import measure
from impact_check.model.change import Selection
from impact_check.model.errors import CheckError
from impact_check.model.graph import Graph, Reading
from impact_check.model.paths import is_external
from impact_check.model.report import Report
from impact_check.model.walk import walk
from impact_check.request import Request
from impact_check.verdict import check

type StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The command line's options. Other paths are relative to `repository`."""

    repository: StrPath
    staged: bool
    files: Iterable[StrPath]
    policy: StrPath
    compile_commands: StrPath
    exact: bool
    graphs: Iterable[StrPath]
    cache: bool


def run_check(revision: str | None = None, **options: Unpack[Options]) -> Report:
    """Judges a change. A failed policy is the report's verdict; a check that cannot be made raises CheckError."""
    return check(_request(revision, options))


def affected_units(revision: str | None = None, **options: Unpack[Options]) -> list[str]:
    return measure(_request(revision, options)).affected


def include_graph(revision: str | None = None, **options: Unpack[Options]) -> networkx.DiGraph[str]:
    """All that the units read at the head, in the likely reading. Nodes have `seconds`, `bytes` and `unit`."""
    found = measure(_request(revision, options)).graph
    reach = found.reach(all_units(found), Reading.LIKELY)
    paths = sorted(reach.files)
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    for path, size, weight in zip(
        paths, found.files.sizes(list(map(found.files.holder, paths))), _seconds(found, paths), strict=True
    ):
        graph.add_node(path, bytes=size, seconds=weight, unit=path in found.numbering.numbers)
    graph.add_edges_from((path, target) for path in paths for target in reach.includes(path))
    return graph


def _seconds(graph: Graph, paths: list[str]) -> list[float]:
    """The time to parse each file's own text. A library header's is that of all that it reads."""
    priced = graph.reach(all_units(graph), Reading.PRICED)
    own = dict(zip(paths, graph.weights(list(map(graph.files.holder, paths))), strict=True))
    for header in filter(is_external, paths):
        reader = priced.readers[header][:1]
        parts = walk([header], lambda node: [to for to, flow in priced.flows(node).items() if flow & reader])  # noqa: B023
        own[header] = sum(graph.weights(list(parts)))
    return [weight / MICROSECONDS for weight in own.values()]


def _request(revision: str | None, options: Options) -> Request:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"Unknown option: {min(unknown)}")
    files, graphs = _paths(options.get("files", ())), _paths(options.get("graphs", ()))
    if files and (revision or options.get("staged")):
        raise CheckError("files stands alone: give it, or a revision or staged.")
    policy, database = options.get("policy"), options.get("compile_commands")
    return Request(
        directory=os.fspath(options.get("repository", ".")),
        selection=Selection(revision, options.get("staged", False), files),
        policy=os.fspath(policy) if policy else None,
        compile_commands=os.fspath(database) if database else None,
        exact=options.get("exact", False),
        graphs=graphs,
        use_cache=options.get("cache", True),
    )


def _paths(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    return (os.fspath(given),) if isinstance(given, str | os.PathLike) else tuple(os.fspath(path) for path in given)
