"""What a database says, in the compact form that is cached. Paths are absolute, and know nothing of git."""

import os

from msgspec import Struct

from impact_check.builds.relocation import Relocation
from impact_check.model.sources import Target


class Folders(Struct, frozen=True, array_like=True, cache_hash=True):
    """Where a command searches, by the kind of flag that names each folder."""

    quoted: tuple[str, ...]
    include: tuple[str, ...]
    system: tuple[str, ...]
    after: tuple[str, ...]
    embedded: tuple[str, ...]
    frameworks: tuple[str, ...]
    defaults: tuple[str, ...]  # the compiler's own
    ancestors: bool
    ignores_case: bool
    has_standard_library: bool
    is_understood: bool


class Setting(Struct, frozen=True, array_like=True):
    """What many steps share. The fields are those of `Compilation`."""

    folders: int | None  # a position in `Steps.folders`
    directory: str
    forced: tuple[str, ...]
    undefines: tuple[str, ...]
    dialect: str
    target: Target
    modules: tuple[tuple[str, str], ...]


class Step(Struct, frozen=True, array_like=True, gc=False):
    """One entry that compiles a unit."""

    entry: int  # its position in the database
    source: str
    output: str | None
    setting: int  # a position in `Steps.settings`
    defines: int  # and in `Steps.defines`


class Steps(Struct, frozen=True):
    steps: list[Step]
    settings: list[Setting]
    defines: list[tuple[str, ...]]
    folders: list[Folders]
    relocation: Relocation
    flag_files: dict[str, list[int]]  # the positions in `steps` of those that name each
    notes: tuple[str, ...]
    stamps: dict[str, str]  # of every file that was read for this
    identity: str


def stamp(path: str) -> str:
    """Returns text that changes whenever the file does. It is empty if there is no such file."""
    try:
        status = os.stat(path)
    except OSError, ValueError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
