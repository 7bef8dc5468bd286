"""Finds the line behind an edge. Only what a report shows needs one, so the scan does not keep them."""

from collections.abc import Iterable, Iterator

from impact_check.includes import lexer
from impact_check.includes.parallel import map_files
from impact_check.includes.resolve import AMBIGUOUS
from impact_check.includes.tree import SourceTree
from impact_check.includes.view import View
from impact_check.model.graph import Hop

_FORMS = {lexer.NEXT: "#include_next {}", lexer.PROBE: "__has_include({})"}


def _written(include: str) -> str:
    return _FORMS.get(include[0], "#include {}").format(include[1:])


class Lines:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._located: dict[str, list[tuple[str, int]]] = {}

    def read_ahead(self, paths: Iterable[str]) -> None:
        scanner, blobs = self._tree.scanner, self._tree.blobs(path for path in paths if path not in self._located)
        self._located |= map_files(lexer.located_includes, blobs, scanner.blobs, scanner.progress, "Lines")

    def hop(self, view: View, path: str, target: str, likely: bool) -> Hop:
        hops = [hop for hop in self.hops(view, path, likely) if hop.target == target]
        return min(hops, key=lambda hop: hop.conditional, default=Hop(path, target))

    def hops(self, view: View, path: str, likely: bool, naming: str = "") -> Iterator[Hop]:
        def targets(origin: str, include: str) -> Iterable[str]:
            resolver = view.resolver
            return resolver.likely(origin, [include]) if likely else resolver.possible(origin, include).targets

        for include, line in self._of(path):
            for target in targets(path, include) if naming in include.lower() else ():
                yield Hop(path, target, line, _written(include), include[0] == lexer.CONDITIONAL)
        for implied in sorted(view.implied.get(path, ())):
            first = next((line for include, line in self._of(path) if include[1:] == implied.operand), None)
            text = f"#include {implied.operand}" if implied.operand else f"-include {implied.include[2:-1]}"
            if not implied.operand and implied.include[0] == lexer.CONDITIONAL:
                text = "(in the recorded graph)"
            for target in targets(implied.origin, implied.include) if implied.likely or not likely else ():
                yield Hop(path, target, first, text, bool(implied.operand))

    def undecided(self, view: View, path: str) -> list[Hop]:
        resolver = view.resolver
        unsure = {
            include
            for include in self._tree.includes(path)
            if include[0] != lexer.PROBE
            and resolver.possible(path, include).doubt == AMBIGUOUS
            and not resolver.likely(path, [include])
        }
        located = self._of(path) if unsure else []
        return [Hop(path, include[2:-1], line, _written(include)) for include, line in located if include in unsure]

    def _of(self, path: str) -> list[tuple[str, int]]:
        if path not in self._located:
            self._located[path] = lexer.located_includes(self._tree.contents(path))
        return self._located[path]
