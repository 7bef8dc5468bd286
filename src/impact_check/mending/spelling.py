"""Chooses how a file names a header that it must now include."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from impact_check.mending.codebase import Codebase
from impact_check.model.paths import folder_of, is_external, shared_start
from impact_check.model.walk import walk

_ENOUGH_EXAMPLES = 20


class _Style(Struct, frozen=True):
    """How one include names its target."""

    root: str  # the folder in which it is found
    brackets: str
    folder: str  # its target's

    def name(self, header: str) -> str:
        return self.brackets[0] + header.removeprefix(self.root) + self.brackets[1]


def spell(codebase: Codebase, path: str, header: str) -> str:
    """Returns the name with its quotes or brackets, in a style that is known to find files from there.

    The file's own includes show its style. Failing them, those of other files that it reads show the search path.
    """
    if is_external(header):
        return header
    own = [style for style in _styles(codebase, path) if header.startswith(style.root)]
    own.sort(key=lambda style: (shared_start(style.folder, header), style.root), reverse=True)
    if own and own[0].folder == folder_of(header):
        return own[0].name(header)
    usual = _usual_roots(codebase, header)
    others = (
        style
        for other in walk([path], codebase.targets)
        for style in _styles(codebase, other)
        if _is_searched(style, other) and header.startswith(style.root)
    )
    for styles in (own, others):
        if style := next((style for style in styles if not usual or style.root in usual), None):
            return style.name(header)
    return own[0].name(header) if own else '"' + posixpath.relpath(f"/{header}", f"/{folder_of(path)}") + '"'


def _styles(codebase: Codebase, path: str) -> Iterator[_Style]:
    for target, include in codebase.written(path):
        name = include.spelling[1:-1]
        if not is_external(target) and f"/{target}".endswith(f"/{name}"):
            yield _Style(target.removesuffix(name), include.spelling[0] + include.spelling[-1], folder_of(target))


def _is_searched(style: _Style, path: str) -> bool:
    """Tells whether the include works through the search path, and so from any folder."""
    return style.brackets == "<>" or style.root != folder_of(path)


def _usual_roots(codebase: Codebase, header: str) -> set[str]:
    """Returns the search folders through which most other files name the header."""
    roots = Counter[str]()
    for includer in codebase.includers(header)[:_ENOUGH_EXAMPLES]:
        include = codebase.include_of(includer, header)
        if include and f"/{header}".endswith(f"/{include.spelling[1:-1]}"):
            style = _Style(header.removesuffix(include.spelling[1:-1]), include.spelling[0] + include.spelling[-1], "")
            roots[style.root] += _is_searched(style, includer)
    return {root for root, uses in roots.items() if 4 * uses > roots.total()}
