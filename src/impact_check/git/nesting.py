"""Puts the comparisons of submodules into that of their repository."""

from collections.abc import Callable

from msgspec import structs

from impact_check.model.change import Change, Comparison, Snapshot


def under(folder: str, part: Comparison) -> Comparison:
    if not folder:
        return part
    base, head = (_with_paths(side, folder.__add__) for side in (part.base, part.head))
    changes = [Change(folder + c.path, c.status, c.old_path and folder + c.old_path) for c in part.changes]
    unreadable = [structs.replace(spot, path=folder + spot.path) for spot in part.unreadable]
    return structs.replace(part, base=base, head=head, changes=changes, unreadable=unreadable)


def renamed(part: Comparison, was: str, now: str) -> Comparison:
    """The same, if its folder had another name at the base."""

    def old(path: str) -> str:
        return was + path.removeprefix(now)

    changes = [change for change in part.changes if change.status == "added"]
    changes += [Change(old(change.path), "deleted") for change in part.changes if change.status == "deleted"]
    new_name = {change.old_path: change.path for change in part.changes if change.old_path}
    kept = {path: new_name.get(path, path) for path in part.base.files}
    changes += [Change(name, "renamed", old(path)) for path, name in kept.items() if name in part.head.files]
    base = structs.replace(_with_paths(part.base, old), ambient=part.base.ambient)
    return structs.replace(part, base=base, changes=changes)


def _with_paths(side: Snapshot, name: Callable[[str], str]) -> Snapshot:
    return Snapshot(
        {name(path): blob for path, blob in side.files.items()},
        {name(path): target for path, target in side.links.items()},
        frozenset(map(name, side.fresh)),
        frozenset(map(name, side.ambient)),
    )


def joined(parts: list[Comparison]) -> Comparison:
    def join(sides: list[Snapshot]) -> Snapshot:
        if len(sides) == 1:
            return sides[0]
        return Snapshot(
            {path: blob for side in sides for path, blob in side.files.items()},
            {path: target for side in sides for path, target in side.links.items()},
            frozenset().union(*(side.fresh for side in sides)),
            frozenset().union(*(side.ambient for side in sides)),
        )

    return Comparison(
        join([part.base for part in parts]),
        join([part.head for part in parts]),
        sorted((change for part in parts for change in part.changes), key=lambda change: change.path),
        [spot for part in parts for spot in part.blind_spots],
        parts[0].blobs,
        [spot for part in parts for spot in part.unreadable],
    )
