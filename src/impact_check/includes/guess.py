"""Resolves includes with no build to ask: a candidate is any file whose path ends in the spelling."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial

from impact_check.includes.resolve import (
    AMBIGUOUS,
    DOUBTFUL,
    SURE,
    Name,
    Reading,
    Resolver,
    external,
    is_absolute,
    tidy,
)
from impact_check.includes.standard import STANDARD_HEADERS
from impact_check.includes.tree import SourceTree
from impact_check.model.paths import folder_of

_INCLUDE_FOLDERS = ("/include/", "/inc/", "/Include/", "/Inc/", "/includes/")
_Views = dict[str, list[tuple[str, str]]]  # folder: the candidates in view of its files, each with its root


class GuessingResolver(Resolver):
    def __init__(self, tree: SourceTree, searched: Collection[str] = ()) -> None:
        """`searched` are the folders that a build has on any search path."""
        super().__init__(tree)
        self._searched = searched
        self._endings: dict[str, dict[str, list[str]]] = {}

    def _search(self, name: Name) -> Reading:
        for folder in ("",) if is_absolute(name) else self.tree.layout.include_dirs:
            if found := self._locate(folder, name):
                # The build may put a header of its own making before the one in that folder.
                hit = self._hit(found, name)
                return Reading((*dict.fromkeys([*hit.targets, *self._inputs(name)]),), SURE, hit.likely)

        roots, others = self.candidates(name)
        standard = name.spelling in STANDARD_HEADERS
        if len(roots) == 1 and not standard and not others:
            return Reading((*roots,), SURE, *roots)
        favoured = {path: root for path, root in roots.items() if root in self._searched} or roots
        fallback = next(iter(favoured)) if len(favoured) == 1 else None
        if standard or not roots:
            made = [path for path in others if path in self.tree.snapshot.ambient]
            fallback = self._template(name) or (made[0] if len(made) == 1 and not standard else external(name))
            others.append(external(name))
        choices = len(roots) + standard + len(self._inputs(name))
        doubt = AMBIGUOUS if choices > 1 else SURE if roots else DOUBTFUL

        likely = fallback
        if favoured and (standard or len(favoured) > 1):
            views = _views(favoured, only_include_folders=standard and not name.quoted)
            likely = _nearest(views, fallback, "")
            name.scopes = tuple(folder for folder, seen in views.items() if seen[1:] or seen[0][0] != likely)
            name.in_scope = partial(_nearest, views, fallback) if name.scopes else None
        return Reading((*roots, *others), doubt, likely)

    def _search_next(self, includer: str, name: Name) -> Reading:
        roots, others = self.candidates(name)
        rest = [path for path in roots if path != includer]
        sole = len(rest) == 1 and name.spelling not in STANDARD_HEADERS
        likely = rest[0] if sole else external(name)
        return Reading((*rest, *others, external(name)), AMBIGUOUS if len(rest) > 1 else DOUBTFUL, likely)

    def candidates(self, name: Name) -> tuple[dict[str, str], list[str]]:
        """The repository's candidates, each with the folder that it would be found in; then the rest."""
        tree, spelling = self.tree, name.spelling if name.plain else tidy(name.spelling)
        roots = {path: path[: -len(spelling)] for path in self._ending_in(spelling, name.quoted)}
        others = list(self._inputs(name))
        if not name.plain:
            for root in self._roots_through_links(spelling):
                if found := self._locate(root, Name(spelling, False, False)):
                    roots.setdefault(found[0], root)
                    others += found[1:]
        if tree.links.to_folder:  # The search path may name the link instead of the folder.
            others += [link for root in roots.values() for link in tree.links.to_folder.get(root, ())]
        if tree.snapshot.ambient:
            others += [path for path in roots if path in tree.snapshot.ambient]
            roots = {path: root for path, root in roots.items() if path not in tree.snapshot.ambient}
        if len(roots) > 1:
            kept = {path: root for path, root in roots.items() if not tree.layout.is_excluded(path)}
            if kept or spelling in STANDARD_HEADERS:
                roots = kept
        return roots, others

    def _ending_in(self, spelling: str, quoted: bool) -> list[str]:
        lower = spelling.lower()
        base = lower.rpartition("/")[2]
        alike = self.tree.by_name.get(base, [])
        if len(alike) == 1 and alike[0].endswith("/" + spelling):
            return alike
        if len(alike) > 16:  # An index keeps thousands of namesakes from costing their square.
            alike = self._by_ending(base).get(lower, [])
        elif base != lower:
            alike = [path for path in alike if f"/{path.lower()}".endswith(f"/{lower}")]
        if self._ignore_case:
            return alike
        exact = [path for path in alike if path.endswith(spelling)]
        # A project written on Windows may be checked on Linux.
        return exact or (alike if quoted and lower not in STANDARD_HEADERS else [])

    def _by_ending(self, base: str) -> dict[str, list[str]]:
        if base not in self._endings:
            index = self._endings[base] = defaultdict(list)
            for path in self.tree.by_name[base]:
                parts = path.lower().split("/")
                for first in range(len(parts)):
                    index["/".join(parts[first:])].append(path)
        return self._endings[base]

    def _roots_through_links(self, spelling: str) -> list[str]:
        parts = spelling.split("/")
        starts = ["/".join(parts[: end + 1]) for end, part in enumerate(parts[:-1]) if part in self._link_names]
        return [path[: -len(start)] for start in starts for path in self._ending_in(start, quoted=False)]


def _views(roots: dict[str, str], *, only_include_folders: bool) -> _Views:
    """A candidate under P/X is in view of the files under P. A folder named `include` beats its siblings."""
    named: _Views = defaultdict(list)
    unnamed: _Views = defaultdict(list)
    for path, root in roots.items():
        if f"/{root}".endswith(_INCLUDE_FOLDERS):
            named[folder_of(root[:-1])].append((path, root))
            # Its own files see it first too, before a copy further down such as Linux's include/uapi.
            named[root].append((path, root))
        elif not only_include_folders:
            unnamed[folder_of(root[:-1])].append((path, root))
    return {**unnamed, **named}


def _nearest(views: _Views, fallback: str | None, includer: str) -> str | None:
    folder = folder_of(includer)
    while folder and folder not in views:
        folder = folder_of(folder[:-1])
    in_view = views.get(folder, [])
    if len(in_view) > 1:
        around = [(len(root), path) for path, root in in_view if includer.startswith(root)]
        return max(around)[1] if around else fallback
    return in_view[0][0] if in_view else fallback
