"""What the page's script needs for the treemap and the table of units. Files are named by position."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import commonpath

import squarify  # type: ignore[import-untyped]

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.routes import Routes
from impact_check.model.paths import folder_of
from impact_check.model.report import Report
from impact_check.model.words import printable
from impact_check.reports.why import marks

UNTOUCHED, REBUILT, IN_DOUBT = range(3)
_WIDTH, _HEIGHT = 2.4, 1.0  # the shape that the map has on a desktop


def unit_data(report: Report, impact: ChangeImpact, routes: Routes) -> dict[str, object]:
    files = {path: number for number, path in enumerate(dict.fromkeys([*impact.units, *routes.steps]))}
    rebuilt = {unit: IN_DOUBT if unit in routes.unlikely else REBUILT for unit in report.rebuild.units}
    # Thousands of files hold the same line, so each wording is stored once.
    wordings: dict[tuple[str, str], int] = {}
    steps: dict[int, tuple[int, int | None, int] | None] = {}
    for path, step in routes.steps.items():
        steps[files[path]] = None
        if step:
            wording = wordings.setdefault((printable(step.include.text), "; ".join(marks(step))), len(wordings))
            steps[files[path]] = files[step.include.target], step.include.line, wording
    return {
        "files": [printable(path) for path in files],
        "states": [rebuilt.get(unit, UNTOUCHED) for unit in impact.units],
        "steps": steps,
        "wordings": list(wordings),
        "folders": _treemap(impact.units),
    }


def _treemap(units: Sequence[str]) -> list[dict[str, object]]:
    """Folders, each after its parent and with its box as a share of the parent's.

    The units that lie in a folder itself are a child with no name. The script lays them out as a grid.
    """
    folders: list[dict[str, object]] = []
    queue = [(-1, "", list(range(len(units))), [0.0, 0.0, 1.0, 1.0], _WIDTH, _HEIGHT)] if units else []
    for position, (parent, path, members, box, width, height) in enumerate(queue):
        children = defaultdict(list)
        for number in members:
            children[units[number][: units[number].find("/", len(path)) + 1]].append(number)
        folder = {"parent": parent, "path": printable(path), "box": [round(share, 5) for share in box]}
        if parent >= 0 and (not path or list(children) == [""]):
            folders.append(folder | {"units": members})
            continue
        folders.append(folder)
        names = sorted(children, key=lambda name: -len(children[name]))
        areas = squarify.normalize_sizes([len(children[name]) for name in names], width, height)
        for name, at in zip(names, squarify.squarify(areas, 0, 0, width, height), strict=True):
            shares = [at["x"] / width, at["y"] / height, at["dx"] / width, at["dy"] / height]
            inside = children[name]
            # Skipping to the folder that they all share leaves out those that hold only another folder.
            shared = name and commonpath([folder_of(units[number]) for number in inside]) + "/"
            queue.append((position, shared, inside, shares, at["dx"], at["dy"]))
    return folders
