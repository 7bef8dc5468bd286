"""Sorts the folders of a build into the repository's, the build's, other projects' and installed ones."""

import os
from collections.abc import Iterable
from functools import cache

from impact_check.builds.checkout import Checkout, is_above, is_outside
from impact_check.builds.steps import Folders
from impact_check.model.paths import BUILD_PRODUCTS, topmost
from impact_check.model.sources import SearchPath

_SYSTEM = ("/usr/", "/opt/homebrew/", "/nix/store/", "/Library/", "/Applications/")
# They hold most of a build's folders. Whatever is included from one is on a search path, or named by a command.
_PRIVATE = {".git", "CMakeFiles", ".deps", ".libs"}
_NEVER_INCLUDED = (*BUILD_PRODUCTS, ".cmake", ".order", ".gch", ".pch")


def build_folders(checkout: Checkout, location: str, directories: Iterable[str]) -> tuple[str, ...]:
    """Returns where the compilers run, and the top of that build. A folder that holds tracked sources is not one."""
    real = {checkout.real(directory) + "/" for directory in directories}
    above = {directory[: at + 1] for directory in real for at, letter in enumerate(directory[:-1]) if letter == "/"}
    home = checkout.real(os.path.dirname(location)) + "/"
    tops = {folder for folder in above if folder == home or os.path.isfile(folder + "CMakeCache.txt")}
    folders = map(checkout.folder, real | tops)
    return topmost(folder for folder in folders if not is_above(folder) and not checkout.holds_sources(folder))


def search_paths(
    all_folders: list[Folders], checkout: Checkout, built: tuple[str, ...], windows: bool
) -> list[SearchPath]:
    """Returns the search path for each of a database's sets of folders. Equal ones are the same object."""
    own_places = (checkout.root + "/", *(os.path.normpath(os.path.join(checkout.root, top)) + "/" for top in built))

    @cache
    def names(place: str, ignores_case: bool) -> list[str]:
        folder = checkout.folder(place)
        return checkout.names(checkout.as_tracked(folder) if ignores_case else folder)

    @cache
    def is_elsewhere(place: str) -> bool:
        folder = checkout.folder(place)
        return is_outside(folder) and not folder.startswith(built) and not is_above(folder)

    @cache
    def is_installed(place: str, is_system: bool) -> bool:
        """A kit that is named with -I, such as an RTOS, is not, since it often includes its user's configuration."""
        if not is_elsewhere(place) or os.path.normpath(place).startswith(own_places):  # such as Bazel's linked output
            return False
        return is_system or (checkout.real(place) + "/").startswith(_SYSTEM)

    def search_path(folders: Folders) -> SearchPath:
        ignores_case = folders.ignores_case or windows or checkout.ignores_case
        installed, foreign = [], set()

        def listed(places: tuple[str, ...], *, is_system: bool) -> tuple[str, ...]:
            kept = []
            for place in places:
                if is_installed(place, is_system):
                    installed.append(checkout.real(place) + "/")
                    continue
                kept += names(place, ignores_case)
                if is_elsewhere(place):
                    foreign.add(checkout.folder(place))
            return tuple(dict.fromkeys(kept))

        quoted, include = listed(folders.quoted, is_system=False), listed(folders.include, is_system=False)
        system = listed(folders.system, is_system=True)
        installed += folders.defaults
        after = listed(folders.after, is_system=True)
        libraries = tuple(dict.fromkeys(installed))
        embedded, frameworks = listed(folders.embedded, is_system=False), listed(folders.frameworks, is_system=False)
        return SearchPath(
            quoted,
            tuple(folder for folder in include if folder not in system) + system,  # A system folder takes that place.
            after,
            tuple(sorted(foreign)),
            folders.ancestors,
            libraries,
            embedded,
            frameworks,
            ignores_case,
            folders.has_standard_library,
            folders.is_understood,
        )

    distinct: dict[SearchPath, SearchPath] = {}
    return [distinct.setdefault(search, search) for search in map(search_path, all_folders)]


def list_files(root: str, folders: Iterable[str]) -> tuple[set[str], dict[str, str]]:
    """Returns the files in and below the folders that could be included, and the targets of those that are links."""
    files, links, pending = set(), {}, list(seen := set(folders))
    for folder in pending:
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                for item in listing:
                    if item.is_dir(follow_symlinks=False):
                        if item.name not in _PRIVATE and (inner := f"{folder}{item.name}/") not in seen:
                            pending.append(inner)
                    elif not item.name.endswith(_NEVER_INCLUDED):
                        files.add(folder + item.name)
                        if item.is_symlink():
                            links[folder + item.name] = os.path.realpath(item.path)
        except OSError, ValueError:
            continue  # not made yet, or no name that a folder can have
    return files, links
