"""Reads compile_commands.json: the real units, each with its own flags, and the files that the build made."""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

import msgspec
from msgspec import Struct, structs

from impact_check.builds.commands import Command, read_command
from impact_check.builds.flags import read_flags
from impact_check.cache import digest
from impact_check.model.change import Change
from impact_check.model.errors import CheckError
from impact_check.model.paths import BUILD_PRODUCTS, from_root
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


def read_database(location: str, root: str, changes: Sequence[Change]) -> Database:
    entries = _entries(location)
    folder_path = cache(partial(_folder_path, root))
    build_folders = _build_folders(root, location, {entry.directory for entry in entries})
    followed = tuple(map(folder_path, build_folders))

    @cache
    def search_path(directory: str, msvc: bool, *lists: tuple[str, ...]) -> SearchPath:
        def kept(folders: tuple[str, ...]) -> list[str]:
            paths = (folder_path(os.path.join(directory, folder)) for folder in folders)
            return [p for p in dict.fromkeys(paths) if p.startswith(followed) or not _is_outside(p)]

        quoted, before, system, after = map(kept, lists)
        # A folder that is also a system folder takes that place.
        ordered = [folder for folder in before if folder not in system] + system
        return SearchPath(tuple(quoted), tuple(ordered), tuple(after), msvc)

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
    files, links = _list_outside(root, [folder for folder in followed if _is_outside(folder)])
    files.update(unit for unit in units if _is_outside(unit) and os.path.isfile(os.path.join(root, unit)))
    # Whether the database is older or newer than a rename, the unit is compiled the same way on both sides.
    other_name = {a: b for change in changes if change.old_path for a, b in (change.paths, change.paths[::-1])}
    compilations += [structs.replace(one, unit=other_name[one.unit]) for one in compilations if one.unit in other_name]
    numbers: dict[object, int] = {}
    kinds = [str(numbers.setdefault(structs.astuple(one)[1:], len(numbers))) for one in compilations]
    identity = digest(repr(list(numbers)), *kinds, *(compilation.unit for compilation in compilations))
    return Database(location, entries, units, outputs, Build(compilations, frozenset(files), links, followed, identity))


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


def _folder_path(root: str, folder: str) -> str:
    return f"{path}/" if (path := from_root(root, os.path.realpath(folder))) else ""


def _is_outside(path: str) -> bool:
    return path.startswith("../") or os.path.isabs(path)


def _build_folders(root: str, location: str, directories: set[str]) -> list[str]:
    """Where the compilers run, and the top of that build. A folder that holds the checkout is not one."""
    real = {os.path.realpath(directory) + os.sep for directory in directories}
    tops = {os.path.dirname(location) + os.sep}
    for directory in real:
        while (parent := os.path.dirname(directory)) != directory:
            if os.path.isfile(os.path.join(directory := parent, "CMakeCache.txt")):
                tops.add(directory + os.sep)
    holding = {top for top in tops if any(directory.startswith(top) for directory in real)}
    folders: list[str] = []
    for folder in sorted(real | holding):
        if not (root + os.sep).startswith(folder) and not (folders and folder.startswith(folders[-1])):
            folders.append(folder)
    return folders


def _list_outside(root: str, folders: list[str]) -> tuple[set[str], dict[str, str]]:
    files, links, pending = set(), {}, list(folders)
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
