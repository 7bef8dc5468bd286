"""What the page's script needs for the treemap and the table of units. Files are named by position."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from posixpath import commonpath

import squarify  # type: ignore[import-untyped]
from pyroaring import BitMap, FrozenBitMap

from impact_check.analysis.impact import ChangeImpact
from impact_check.analysis.routes import Routes, Steps
from impact_check.model.exploration import Step
from impact_check.model.paths import folder_of
from impact_check.model.words import printable
from impact_check.reports.html.layout import Box
from impact_check.reports.why import marks

UNTOUCHED, CERTAIN, LIKELY, POSSIBLE = range(4)
_WIDTH, _HEIGHT = 2.4, 1.0  # the shape that the map has on a desktop
type _EncodedSteps = dict[int, tuple[int, int | None, int] | None]  # file: its target, line and wording


def unit_data(impact: ChangeImpact, routes: Routes, boxes: Sequence[Box]) -> dict[str, object]:
    """Returns the units, their states and chains, the treemap, and what choosing each box lists."""
    files = _Numbering[str](impact.units)
    wordings = _Numbering[tuple[str, str]]()  # Thousands of files hold the same line, so each is stored once.
    usual = routes.steps

    def encoded(steps: Steps) -> _EncodedSteps:
        return {files[path]: encoded_step(step) if step else None for path, step in steps.items()}

    def encoded_step(step: Step) -> tuple[int, int | None, int]:
        hop = step.include
        return files[hop.target], hop.line, wordings[printable(hop.text), "; ".join(marks(step))]

    def choice(box: Box) -> dict[str, object]:
        detours = {path: step for path, step in box.steps.items() if path not in usual or usual[path] != step}
        return {
            "path": printable(box.path),
            "filter": printable(_filter(box)),
            "units": _bits(box.units),
            "detours": encoded(detours),
        }

    data = {
        "states": _states(impact, routes),
        "steps": encoded(usual),
        "causes": {number: files[path] for number, path in _unchained(impact, usual).items()},
        "boxes": [choice(box) for box in boxes],
        "folders": _treemap(impact.units),
    }
    return data | {"files": [printable(path) for path in files], "wordings": list(wordings)}


class _Numbering[Key](dict[Key, int]):
    """Gives each new key the next number."""

    def __init__(self, keys: Iterable[Key] = ()) -> None:
        super().__init__((key, number) for number, key in enumerate(keys))

    def __missing__(self, key: Key) -> int:
        return self.setdefault(key, len(self))


def _filter(box: Box) -> str:
    """Returns the words for the table's filter while the box is chosen."""
    if box.kind == "rest":
        return f"{box.label} of {box.path}"
    verb = {"added": "gaining", "removed": "losing"}.get(box.kind.split()[0], "through")
    return f"{verb} {box.path}"


def _states(impact: ChangeImpact, routes: Routes) -> list[int]:
    unlikely = routes.unlikely()
    states = [UNTOUCHED] * len(impact.units)
    for number in impact.rebuilt(impact.changes):
        if number in impact.rebuild.certain:
            states[number] = CERTAIN
        else:
            states[number] = POSSIBLE if impact.units[number] in unlikely else LIKELY
    return states


def _unchained(impact: ChangeImpact, steps: Steps) -> dict[int, str]:
    """Returns, for each rebuilt unit that has no chain, a changed file that rebuilds it."""
    waiting = BitMap(number for number in impact.rebuilt(impact.changes) if impact.units[number] not in steps)
    causes: dict[int, str] = {}
    for change in impact.changes:
        causes |= dict.fromkeys(impact.rebuilt([change]) & waiting, change.path)
    return causes


def _bits(units: FrozenBitMap) -> str:
    """Returns a hexadecimal digit for every four units, with the lowest bit for the first."""
    digits = [0] * (units.max() // 4 + 1 if units else 0)
    for number in units:
        digits[number // 4] |= 1 << number % 4
    return "".join(f"{digit:x}" for digit in digits)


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
