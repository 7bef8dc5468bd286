"""Counts how often each file was edited."""

from collections import Counter

from impact_check.git.listing import Difference


def count_edits(history: list[list[Difference]]) -> Counter[str]:
    """Returns the number of commits that changed each file, under the name that it has now."""
    edits = Counter[str]()
    current: dict[str, str] = {}
    for differences in history:
        changed = [d for d in differences if d.old_path or d.old.blob != d.new.blob]
        edits.update(current.get(d.path, d.path) for d in changed)
        # Before a rename, the new name was another file's or nobody's.
        renamed = {d.old_path: current.get(d.path, d.path) for d in changed if d.old_path}
        current |= {d.path: "" for d in changed if d.old_path} | renamed
    return edits
