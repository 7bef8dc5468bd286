"""Reads compile_commands.json: the real units, each with its own flags, and the files that the build made."""

import os
from collections.abc import Collection, Iterator
from functools import cached_property

import msgspec
from msgspec import Struct, structs

from impact_check.builds.checkout import Checkout, is_above, is_outside
from impact_check.builds.folders import build_folders, list_files, search_paths
from impact_check.builds.steps import Setting, Steps, stamp
from impact_check.cache import Cache, digest
from impact_check.model.change import Comparison
from impact_check.model.paths import folder_of
from impact_check.model.sources import Build, Compilation, SearchPath, Target
lazy from impact_check.builds.commands import Command, read_command
lazy from impact_check.builds.entries import Entry, read_entries
lazy from impact_check.builds.parse import parse_database
lazy from impact_check.builds.precompiled import with_forced

FILE_NAME = "compile_commands.json"


class Database(Struct, frozen=True, dict=True):
    """A compile database. Its commands are loaded only if they are asked for."""

    location: str
    parsed: Steps
    units: list[str]  # of each step
    build: Build

    @cached_property
    def entries(self) -> list[Entry]:
        """The entry of each step."""
        entries = read_entries(self.location)
        return [entries[step.entry] for step in self.parsed.steps]

    def commands(self, units: Collection[str]) -> Iterator[tuple[str, Command]]:
        """Yields each command of these units, with the text of its precompiled headers forced in instead."""
        for unit, entry, step in zip(self.units, self.entries, self.parsed.steps, strict=True):
            if unit in units and (command := read_command(entry, self.parsed.relocation)):
                yield unit, with_forced(command, self.parsed.settings[step.setting].forced)

    def filtered(self, units: Collection[str]) -> str:
        """Returns a compile database of these units alone."""
        kept = [entry for unit, entry in zip(self.units, self.entries, strict=True) if unit in units]
        return msgspec.json.format(msgspec.json.encode(kept), indent=2).decode() + "\n"


def locate(path: str) -> str | None:
    """Returns the real path of the database that is this file or lies in this folder."""
    location = os.path.join(path, FILE_NAME) if os.path.isdir(path) else path
    return os.path.realpath(location) if os.path.isfile(location) else None


def read_database(location: str, comparison: Comparison, cache: Cache) -> Database:
    """Returns the database, with paths from the root that hold for both sides of the comparison."""
    checkout = Checkout(comparison)
    parsed = _parsed(location, checkout, cache)
    built = build_folders(checkout, location, {setting.directory for setting in parsed.settings})
    searches = search_paths(parsed.folders, checkout, built, parsed.relocation.windows)
    units = [checkout.file(step.source) for step in parsed.steps]
    if any(search.ignores_case for search in searches):
        units = list(map(checkout.as_tracked, units))

    targets: dict[Target, Target] = {}
    templates = [_template(setting, searches, targets, checkout) for setting in parsed.settings]
    compilations = [
        structs.replace(templates[step.setting], unit=unit, defines=parsed.defines[step.defines])
        for unit, step in zip(units, parsed.steps, strict=True)
    ]
    other_name = checkout.other_name
    compilations += [structs.replace(one, unit=other_name[one.unit]) for one in compilations if one.unit in other_name]

    forced = {os.path.join(setting.directory, name) for setting in parsed.settings for name in setting.forced}
    named = [*units, *(checkout.file(place) for place in forced if os.path.isfile(place))]
    files, links = _untracked(checkout, built, searches, named)
    # Outside the build, an untracked file that git would add is a new one.
    files.difference_update(path for path in comparison.head.fresh if not path.startswith(built))

    flag_files = {
        path: sorted({units[number] for number in numbers})
        for place, numbers in parsed.flag_files.items()
        if checkout.is_tracked(path := checkout.file(place))
    }
    places = [*(template.folder for template in templates), *(compilation.unit for compilation in compilations)]
    identity = digest(parsed.identity, repr(searches), *places)
    links = {link: target for link, target in links.items() if link in files} | _old_places(parsed, checkout)
    build = Build(compilations, frozenset(files), links, identity, flag_files, parsed.notes)
    return Database(location, parsed, units, build)


def _parsed(location: str, checkout: Checkout, cache: Cache) -> Steps:
    key = f"database-{digest(location, checkout.root)}"
    parsed = cache.get(key, Steps)
    if parsed is None or any(stamp(path) != before for path, before in parsed.stamps.items()):
        parsed = parse_database(location, checkout)
        cache.put(key, parsed)
    return parsed


def _old_places(parsed: Steps, checkout: Checkout) -> dict[str, str]:
    """Returns each folder that has moved since the build as a link, since generated files include absolute paths."""
    moves = ((checkout.folder(old), new) for old, new in parsed.relocation.moves)
    return {old.rstrip("/"): new for old, new in moves if is_outside(old) and not is_above(old)}


def _template(
    setting: Setting, searches: list[SearchPath], targets: dict[Target, Target], checkout: Checkout
) -> Compilation:
    """Returns a compilation that lacks only its unit and its macros."""
    return Compilation(
        unit="",
        search=None if setting.folders is None else searches[setting.folders],
        folder=checkout.folder(setting.directory),
        forced=setting.forced,
        undefines=setting.undefines,
        dialect=setting.dialect,
        target=targets.setdefault(setting.target, setting.target),
        modules=tuple((name, checkout.file(source)) for name, source in setting.modules),
    )


def _untracked(
    checkout: Checkout, built: tuple[str, ...], searches: list[SearchPath], named: list[str]
) -> tuple[set[str], dict[str, str]]:
    """Returns the files and links that git does not know: in the build, on search paths, or `named` by commands."""
    unknown = [path for path in named if not checkout.is_tracked(path)]
    folders = {folder for folder in map(folder_of, unknown) if folder.startswith(built)}
    for search in searches:
        folders.update(search.quoted, search.before_system, search.after_system, search.embedded, search.frameworks)
    unlisted = [folder for folder in folders if not is_above(folder) and not checkout.holds_files(folder)]
    files, links = list_files(checkout.root, [*built, *unlisted])
    files.update(path for path in unknown if is_outside(path) and os.path.isfile(os.path.join(checkout.root, path)))
    return {path for path in files if not checkout.is_tracked(path)}, links
