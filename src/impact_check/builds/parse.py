"""Turns a database into its steps. This is the slow part of reading one, so its result is cached."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterator

from msgspec import Struct

from impact_check.builds.checkout import Checkout
from impact_check.builds.commands import Command, read_command
from impact_check.builds.entries import Entry, read_entries
from impact_check.builds.flags import Values, folders_of, unknown_flag, values_of
from impact_check.builds.modules import ModuleMap, module_map_of
from impact_check.builds.precompiled import Precompiled, Prelude, prelude_of, products_of
from impact_check.builds.relocation import Relocation, find_relocation
from impact_check.builds.steps import Folders, Setting, Step, Steps, stamp
from impact_check.builds.targets import dialect_of, target_of, this_machine, triple_of
from impact_check.builds.toolchains import program_name
from impact_check.cache import digest
from impact_check.model.errors import CheckError
from impact_check.model.paths import is_header, is_source, name_of
from impact_check.model.sources import Target
from impact_check.model.words import count

_OTHER_SOURCES = (".s", ".asm", ".nasm", ".ino", ".hip", ".rc", ".f", ".F", ".f90", ".F90", ".ispc", ".swift")
_LINKED = (".o", ".obj", ".a", ".lib", ".so", ".dylib", ".lo", ".res", ".pcm")
_NAMED_IN_NOTE = 3


class _Draft(Struct, frozen=True):
    """A setting, before the steps that make its precompiled headers and modules are known."""

    folders: Folders | None
    prelude: Prelude
    undefines: tuple[str, ...]
    dialect: str
    target: Target
    modules: ModuleMap


class _Table[T: Hashable](dict[T, int]):
    """Numbers values in the order in which they are first looked up."""

    def __missing__(self, value: T) -> int:
        self[value] = len(self)
        return self[value]


def parse_database(location: str, checkout: Checkout) -> Steps:
    """Returns the steps that compile a unit, with paths on this machine."""
    stamps = {location: stamp(location)}
    entries = read_entries(location)
    relocation = find_relocation([(entry.directory, entry.file) for entry in entries], location, checkout)
    steps: list[Step] = []
    drafts, defines = _Table[_Draft](), _Table[tuple[str, ...]]()
    flag_files: dict[str, list[int]] = defaultdict(list)
    doubts: dict[str, set[str]] = defaultdict(set)
    makers: list[tuple[str, str, Prelude]] = []
    interfaces: dict[str, str] = {}

    for number, command, values, output in _compiling(entries, location, relocation):
        doubt = _doubt(command, values)
        draft = _draft(command, values, output, relocation, is_understood=not doubt)
        if doubt:
            doubts[doubt].add(command.source)
        for name in (*command.flag_files, *values["specs"], *values["data"]):
            flag_files[os.path.join(command.directory, name)].append(len(steps))
        stamps.update((path, stamp(path)) for path in (*command.flag_files, *draft.modules.files))
        makers += [(name, command.source, draft.prelude) for name in products_of(command.directory, output, values)]
        interfaces.update((path, command.source) for path in draft.modules.written)
        steps.append(Step(number, command.source, output, drafts[draft], defines[tuple(values["define"])]))
    if not steps:
        first = entries[0].file
        raise CheckError(f"{location} lists no units: neither entry 1 ({first}) nor any other runs a compiler.")

    precompiled, folders = Precompiled(makers, relocation), _Table[Folders]()
    settings = [
        Setting(
            folders[draft.folders] if draft.folders else None,
            draft.prelude.directory,
            precompiled.forced(draft.prelude, draft.folders),
            draft.undefines,
            draft.dialect,
            draft.target,
            tuple((name, interfaces[path]) for name, path in draft.modules.used if path in interfaces),
        )
        for draft in drafts
    ]
    identity = digest(repr(settings), repr(list(defines)), *(f"{step.setting} {step.defines}" for step in steps))
    stamps.update((path, stamp(path)) for path in precompiled.opened)
    notes = _notes(doubts, precompiled.guessed)
    return Steps(steps, settings, list(defines), list(folders), relocation, dict(flag_files), notes, stamps, identity)


def _compiling(
    entries: list[Entry], location: str, relocation: Relocation
) -> Iterator[tuple[int, Command, Values, str | None]]:
    """Yields the position, command, option values and absolute output of each entry that compiles its file."""
    for number, entry in enumerate(entries):
        try:
            command = read_command(entry, relocation, skipped=("ignored", "parsing"))
        except ValueError as error:
            raise CheckError(f"{location}: entry {number + 1} ({entry.file}): {error}. Generate it again.") from error
        if command:
            values = values_of(command)
            written = entry.output or "".join(values["output"][-1:])
            if _compiles(command, values, written):
                yield number, command, values, relocation.locate(command.directory, written) if written else None


def _compiles(command: Command, values: Values, output: str) -> bool:
    """Returns False for link steps, custom steps, and the entries that some tools add for editors."""
    source = command.source
    if is_source(source) or source.endswith(_OTHER_SOURCES):
        return True
    if source.endswith(_LINKED) or name_of(source) not in map(name_of, values["input"]):
        return False
    if not is_header(source):
        return bool(values["compile"] or values["language"]) or command.syntax.name not in ("gcc", "msvc")
    is_forced_to_be_source = any("header" not in language for language in values["language"])
    is_own_output = output.endswith((".gch", ".pch", ".pcm")) or ".gch/" in output or name_of(source) in output
    return bool(command.toolchain and output) and (is_own_output or is_forced_to_be_source)


def _draft(
    command: Command, values: Values, output: str | None, relocation: Relocation, *, is_understood: bool
) -> _Draft:
    target, is_native = Target(), False
    if toolchain := command.toolchain:
        here = "" if relocation.moves else this_machine(command.program)
        is_on_windows = relocation.windows or command.program.endswith(".exe")
        target = target_of(command.program, toolchain, values, "windows" if is_on_windows else here)
        is_native = bool(here) and not triple_of(toolchain, values)
    folders = folders_of(command, values, target, is_native=is_native, is_understood=is_understood)
    return _Draft(
        None if command.hidden else folders,
        prelude_of(command.directory, values),
        tuple(values["undefine"]),
        dialect_of(command.source, toolchain, values),
        target,
        module_map_of(command.directory, output, values),
    )


def _doubt(command: Command, values: Values) -> str:
    """Returns the part of a command that is not understood, if there is one."""
    if not command.toolchain:
        return f"the compiler {program_name(command.program)}"
    if command.hidden:
        return f"the flags in {command.hidden}"
    flag = unknown_flag(command, values)
    return flag and f"the flag {flag}"


def _notes(doubts: dict[str, set[str]], guessed: list[str]) -> tuple[str, ...]:
    """Returns what the report should say. `doubts` has each thing that is not understood, with its units."""
    notes = []
    if doubts:
        named = ", ".join(list(doubts)[:_NAMED_IN_NOTE])
        if len(doubts) > _NAMED_IN_NOTE:
            named += f" and {len(doubts) - _NAMED_IN_NOTE:,} more"
        units = count(len(set().union(*doubts.values())), "unit")
        notes.append(f"The compile database is not fully understood ({named}), so all candidates count for {units}.")
    if guessed:
        notes.append(f"No entry of the compile database makes {guessed[0]}, so its header is a guess. Run the build.")
    return tuple(notes)
