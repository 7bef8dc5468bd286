"""A naive model of the engine: plain sets, no cache, and one compilation at a time.

A file is a list of statements, and a snapshot maps paths to files.
"""

import posixpath
from typing import NamedTuple


class Include(NamedTuple):
    name: str
    quoted: bool
    test: str = ""  # "ifdef X" or "ifndef X"


class Define(NamedTuple):
    name: str


class Code(NamedTuple):
    lines: int


class Command(NamedTuple):
    """With no `folders`, there is no compile database: any file of a name may be meant, and every branch counts."""

    unit: str
    folders: tuple[str, ...] | None = None
    defines: frozenset[str] = frozenset()


def text_of(path, statements):
    lines = ["#pragma once" if path.endswith(".h") else f"/* {path[-3:]} */"]
    for statement in statements:
        match statement:
            case Include(name, quoted, test):
                line = f'#include "{name}"' if quoted else f"#include <{name}>"
                lines += [f"#{test}", line, "#endif"] if test else [line]
            case Define(name):
                lines.append(f"#define {name}")
            case Code(count):
                lines += ["int declared(int);"] * count
    return "\n".join(lines) + "\n"


def targets(snapshot, command, includer, include):
    beside = posixpath.join(posixpath.dirname(includer), include.name)
    if include.quoted and beside in snapshot:
        return [beside]
    if command.folders is None:
        return [path for path in snapshot if posixpath.basename(path) == include.name]
    return [path for folder in command.folders if (path := f"{folder}/{include.name}") in snapshot][:1]


def may_be_true(test, command, defined):
    if not test or command.folders is None:
        return True
    keyword, name = test.split()
    return name in command.defines | defined if keyword == "ifdef" else name not in command.defines


def reads(snapshot, command):
    """Every file that one compilation may read."""
    read, before = {command.unit}, set()
    while read != before:
        before = set(read)
        statements = [(path, statement) for path in before for statement in snapshot[path]]
        defined = {statement.name for _, statement in statements if isinstance(statement, Define)}
        for path, statement in statements:
            if isinstance(statement, Include) and may_be_true(statement.test, command, defined):
                read.update(targets(snapshot, command, path, statement))
    return read


def pairs(base, head, commands, old_names):
    """For each command of the head: itself, what it read at the base (None for a new unit), and what it reads now."""
    for command in commands:
        if command.unit in head:
            old = command._replace(unit=old_names.get(command.unit, command.unit))
            yield command, reads(base, old) if old.unit in base else None, reads(head, command)


def rebuilt(base, head, commands, old_names):
    changed = {path for path in base.keys() | head.keys() if base.get(path) != head.get(path)}
    found = pairs(base, head, commands, old_names)
    return sorted({command.unit for command, old, new in found if changed & {*new, *(old or ())}})


def growth(base, head, commands, old_names, measure, real=None):
    """The head's sum of `measure(path, statements)` over all that is read, less the base's.

    If the head holds files back, a file that the `real` head does not read costs what it did before.
    """
    total = 0
    for command, old, new in pairs(base, head, commands, old_names):
        if old is not None:
            unreal = new - reads(real, command) if real else set()
            total += sum(measure(path, head[path]) for path in new - unreal)
            total -= sum(measure(path, base[path]) for path in old - unreal)
    return total


def holding(base, head, paths):
    """The head, with the old text of some edited files."""
    return head | {path: base[path] for path in paths if path in base and path in head}
