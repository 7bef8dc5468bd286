"""The folders of a build that git does not know, and the files in them."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

from impact_check.model.paths import BUILD_PRODUCTS, from_root, topmost

_SYSTEM = ("/usr/", "/opt/homebrew/", "/nix/store/", "/Library/", "/Applications/")


def folder_path(root: str, folder: str) -> str:
    return f"{path}/" if (path := from_root(root, os.path.realpath(folder))) else ""


def is_outside(path: str) -> bool:
    return path.startswith("../") or os.path.isabs(path)


def is_above(folder: str) -> bool:
    """Whether the checkout is in it."""
    return not folder.strip("./")


def is_system(root: str, folder: str) -> bool:
    return (os.path.normpath(os.path.join(root, folder)) + "/").startswith(_SYSTEM)


def holds_any(folder: str, sorted_paths: Sequence[str]) -> bool:
    at = bisect_left(sorted_paths, folder)
    return at < len(sorted_paths) and sorted_paths[at].startswith(folder)


def with_other_name(other_name: Mapping[str, str], sides: Iterable[Iterable[str]]) -> Callable[[str], list[str]]:
    """Gives a folder and, if one side lacks it because its files were renamed, the name that it has there."""
    renamed, listings = sorted(other_name), [sorted(side) for side in sides if other_name]

    def names(folder: str) -> list[str]:
        if not holds_any(folder, renamed) or all(holds_any(folder, paths) for paths in listings):
            return [folder]
        moves = ((path.removeprefix(folder), other_name[path]) for path in renamed if path.startswith(folder))
        return [
            folder,
            *sorted({other.removesuffix(rest) for rest, other in moves if f"/{other}".endswith(f"/{rest}")}),
        ]

    return cache(names)


def build_folders(root: str, location: str, directories: set[str], sources: Sequence[str]) -> tuple[str, ...]:
    """Where the compilers run, and the top of that build. A folder that holds tracked sources is not one."""
    real = {os.path.realpath(directory) + os.sep for directory in directories}
    tops = {os.path.dirname(location) + os.sep}
    for directory in real:
        while (parent := os.path.dirname(directory)) != directory:
            if os.path.isfile(os.path.join(directory := parent, "CMakeCache.txt")):
                tops.add(directory + os.sep)
    holding = {top for top in tops if any(directory.startswith(top) for directory in real)}
    folders = (folder_path(root, folder) for folder in real | holding)
    return topmost(folder for folder in folders if not is_above(folder) and not holds_any(folder, sources))


def list_files(root: str, folders: Iterable[str]) -> tuple[set[str], dict[str, str]]:
    """The files, and the targets of those that are links."""
    files, links, pending = set(), {}, list(topmost(folders))
    for folder in pending:
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                for item in listing:
                    if item.is_dir(follow_symlinks=False):
                        pending += [f"{folder}{item.name}/"] * (item.name != ".git")
                    elif not item.name.endswith(BUILD_PRODUCTS):
                        files.add(folder + item.name)
                        if item.is_symlink():
                            links[folder + item.name] = os.path.realpath(item.path)
        except OSError:
            continue  # not made yet
    return files, links
