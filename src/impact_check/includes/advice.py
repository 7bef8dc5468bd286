"""Which include folders would settle a tree's ambiguous names."""

from collections import Counter

from impact_check.includes.guess import GuessingResolver
from impact_check.includes.lexer import NEXT, PROBE
from impact_check.includes.resolve import AMBIGUOUS
from impact_check.includes.standard import STANDARD_HEADERS
from impact_check.includes.tree import SourceTree
from impact_check.includes.view import Implied

_WORTH_A_LINE = 0.05  # of all the ambiguous includes


def settling_folders(tree: SourceTree, implied: list[Implied]) -> tuple[list[str], list[str]]:
    """The folders that are the likely choice wherever they hold a candidate; then those that are only often.

    Listing one of the second kind would hide real dependencies on the other candidates.
    """
    resolver, votes, disputed = GuessingResolver(tree), Counter[str](), set[str]()
    for include, users in (*tree.users.items(), *((edge.include, [edge.origin]) for edge in implied)):
        for reading, some in resolver.readings(include, users) if include[0] not in (NEXT, PROBE) else ():
            if reading.doubt != AMBIGUOUS:
                continue
            roots, _ = resolver.candidates(name := resolver.name(include))
            generated = not tree.made_from.keys().isdisjoint(tree.names(roots))
            chosen = Counter(target for user in some for target in resolver.likely(user, [include]) or [""])
            disputed.update(root for path, root in roots.items() if chosen[path] < len(some) or generated)
            if name.spelling not in STANDARD_HEADERS:
                votes.update({root: chosen[path] + chosen[""] // len(roots) + 1 for path, root in roots.items()})
    ranked = sorted(votes, key=lambda root: (-votes[root], root))
    ranked = [root for root in ranked if votes[root] >= _WORTH_A_LINE * votes.total()]
    safe = [root.rstrip("/") or "." for root in ranked if root not in disputed]
    return safe, [root.rstrip("/") or "." for root in ranked if root in disputed][:3]
