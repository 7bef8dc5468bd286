"""Which include folders would settle a tree's ambiguous names."""

from collections import Counter, defaultdict

from impact_check.graph.graph import IncludeGraph
from impact_check.resolve.resolution import AMBIGUOUS
from impact_check.resolve.standard import STANDARD_HEADERS
from impact_check.scan.facts import Directive, Include, include_at

_WORTH_A_LINE = 0.05  # of all the ambiguous includes


def settling_folders(graph: IncludeGraph) -> tuple[list[str], list[str]]:
    """The folders that are the likely choice wherever they hold a candidate; then those that are only often.

    Listing one of the second kind would hide real dependencies on the other candidates.
    """
    guesser, listing = graph.files.guesser, graph.files.listing
    includers: dict[Include, list[str]] = defaultdict(list)
    for line, paths in graph.index.files_with.items():
        includers[include_at(line)] += paths
    for extra in set().union(*graph.extras.values()):
        includers[extra.include].append(extra.origin)
    votes, disputed = Counter[str](), set[str]()
    for include, paths in includers.items():
        groups = guesser.resolve_all(paths, include) if include.directive is Directive.INCLUDE else ()
        chosen = Counter[str | None]()
        for resolution, some in groups:
            chosen.update({choice.likely: len(some) for choice in resolution.choices if choice.doubt == AMBIGUOUS})
        folders = guesser.candidates(include)[0] if chosen else {}
        is_generated = not listing.made_from.keys().isdisjoint(listing.names(folders))
        disputed.update(folder for path, folder in folders.items() if chosen[path] < chosen.total() or is_generated)
        if include.spelling not in STANDARD_HEADERS:
            votes.update({folder: chosen[path] + chosen[None] // len(folders) + 1 for path, folder in folders.items()})
    ranked = sorted(votes, key=lambda folder: (-votes[folder], folder))
    ranked = [folder for folder in ranked if votes[folder] >= _WORTH_A_LINE * votes.total()]
    safe = [folder.rstrip("/") or "." for folder in ranked if folder not in disputed]
    return safe, [folder.rstrip("/") or "." for folder in ranked if folder in disputed][:3]
