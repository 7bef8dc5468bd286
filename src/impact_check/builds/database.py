"""Reads compile_commands.json: the real units, each with its own flags, and the files that the build made."""

import json
import os
from collections.abc import Collection, Iterator
from functools import cache, partial

import msgspec
from msgspec import Struct, structs

from impact_check.builds import folders
from impact_check.builds.commands import Command, read_command
from impact_check.builds.flags import read_flags
from impact_check.cache import digest
from impact_check.model.change import Comparison
from impact_check.model.errors import CheckError
from impact_check.model.paths import is_source
from impact_check.model.sources import Build, Compilation, SearchPath

FILE_NAME = "compile_commands.json"
MAX_BYTES = 1_000_000_000


class Entry(Struct, frozen=True, omit_defaults=True):
    directory: str
    file: str
    command: str | None = None
    arguments: list[str] | None = None
    output: str | None = None


class Database(Struct, frozen=True):
    location: str
    entries: list[Entry]  # with absolute folders
    units: list[str]  # of each entry
    outputs: list[str | None]  # of each entry, absolute
    build: Build

    def commands(self, units: Collection[str]) -> Iterator[tuple[str, Command]]:
        for unit, entry in zip(self.units, self.entries, strict=True):
            if unit in units:
                yield unit, _command(entry)

    def filtered(self, units: Collection[str]) -> str:
        """A compile database of these units alone."""
        kept = [entry for unit, entry in zip(self.units, self.entries, strict=True) if unit in units]
        fields = [{key: value for key, value in structs.asdict(entry).items() if value is not None} for entry in kept]
        return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def locate(path: str) -> str | None:
    location = os.path.join(path, FILE_NAME) if os.path.isdir(path) else path
    return os.path.realpath(location) if os.path.isfile(location) else None


def read_database(location: str, comparison: Comparison) -> Database:
    entries, changes, root = _entries(location), comparison.changes, comparison.blobs.root
    tracked = sorted(comparison.base.files | comparison.head.files)
    folder_path = cache(partial(folders.folder_path, root))
    directories = {entry.directory for entry in entries}
    built = folders.build_folders(root, location, directories, [path for path in tracked if is_source(path)])
    unknown = set(built)  # to git, so their files must be listed
    # Whether the database is older or newer than a rename, a unit is compiled the same way on both sides.
    other_name = {a: b for change in changes if change.old_path for a, b in (change.paths, change.paths[::-1])}
    both_names = folders.with_other_name(other_name, (comparison.base.files, comparison.head.files))

    @cache
    def search_path(directory: str, msvc: bool, *lists: tuple[str, ...]) -> SearchPath:
        quoted, before, system, after = (
            list({name: None for folder in some for name in both_names(folder_path(os.path.join(directory, folder)))})
            for some in lists
        )
        others = {f for f in quoted + before + system + after if folders.is_outside(f) and not f.startswith(built)}
        others = {folder for folder in others if not folders.is_above(folder)}
        # A kit that is named with -I, such as an RTOS, often includes its user's configuration.
        foreign = sorted(f for f in others.intersection(quoted + before) if not folders.is_system(root, f))
        # A folder that is also a system folder takes that place.
        ordered = [folder for folder in before if folder not in system] + system
        kept = [tuple(f for f in some if f not in others or f in foreign) for some in (quoted, ordered, after)]
        unknown.update(
            f for some in kept for f in some if not folders.is_above(f) and not folders.holds_any(f, tracked)
        )
        return SearchPath(kept[0], kept[1], kept[2], tuple(foreign), msvc)

    compilations, outputs = [], []
    for number, entry in enumerate(entries, 1):
        try:
            command = _command(entry)
        except ValueError as error:
            raise CheckError(f"{location}: entry {number} ({entry.file}): {error}. Generate it again.") from error
        flags, written = read_flags(command)
        directory, name = os.path.split(os.path.join(entry.directory, entry.file.replace("\\", "/")))
        lists = flags.quoted, flags.before_system, flags.system, flags.after_system
        search = search_path(entry.directory, command.msvc, *lists) if command.complete else None
        unit = folder_path(directory) + name
        compilations.append(Compilation(unit, search, folder_path(entry.directory), flags.forced, flags.defines))
        outputs.append(os.path.join(entry.directory, output) if (output := entry.output or written) else None)

    units = [compilation.unit for compilation in compilations]
    files, links = folders.list_files(root, unknown)
    files.update(unit for unit in units if folders.is_outside(unit) and os.path.isfile(os.path.join(root, unit)))
    # Outside the build, an untracked file that git would add is a new one.
    files.difference_update(tracked, (path for path in comparison.head.fresh if not path.startswith(built)))
    links = {link: target for link, target in links.items() if link in files}
    compilations += [structs.replace(one, unit=other_name[one.unit]) for one in compilations if one.unit in other_name]
    numbers: dict[object, int] = {}
    kinds = [str(numbers.setdefault(structs.astuple(one)[1:], len(numbers))) for one in compilations]
    identity = digest(repr(list(numbers)), *kinds, *(compilation.unit for compilation in compilations))
    return Database(location, entries, units, outputs, Build(compilations, frozenset(files), links, identity))


def _entries(location: str) -> list[Entry]:
    try:
        if os.path.getsize(location) > MAX_BYTES:
            raise CheckError(f"{location} is over the limit of {MAX_BYTES // 10**6} MB for a compile database.")
        with open(location, "rb") as file:
            contents = file.read()
        entries = msgspec.convert(json.loads(contents.decode(json.detect_encoding(contents), "replace")), list[Entry])
    except OSError as error:
        raise CheckError(f"Cannot read {location}: {error.strerror}.") from error
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise CheckError(f"{location} is not a compile database: {error}. Generate it again.") from error
    if not entries:
        raise CheckError(f"{location} lists no units. Generate it again from a clean build.")
    absolute = cache(lambda directory: os.path.normpath(os.path.join(os.path.dirname(location), directory)))
    return [structs.replace(entry, directory=absolute(entry.directory)) for entry in entries]


def _command(entry: Entry) -> Command:
    return read_command(entry.directory, entry.arguments or entry.command or "")
