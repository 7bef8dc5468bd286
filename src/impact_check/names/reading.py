"""Turns a file's bytes into its outline. Importing this module loads tree-sitter."""

from impact_check.names.declarations import Declared
from impact_check.names.directives import part
from impact_check.names.outline import Declaration, Kind, Outline
from impact_check.names.syntax import parse
from impact_check.names.uses import Used

MAX_BYTES = 1_000_000  # Larger files are tables that a program wrote, and take seconds each.


def read_outline(contents: bytes) -> Outline:
    """Returns what the file includes, declares and uses, in all of its branches."""
    if len(contents) > MAX_BYTES or b"\0" in contents:
        return Outline(is_read=False)
    # One character for each byte keeps the offsets of the text and of the tree alike.
    text = contents.removeprefix(b"\xef\xbb\xbf").decode("ascii", "replace").replace("\ufffd", "_")
    parted = part(text.replace("\r\n", "\n"))
    parsed = parse(parted.code)
    try:
        declared, used = Declared(parsed), Used(parsed, parted.asides)
    except RecursionError:
        return Outline(is_read=False)
    macros = [Declaration(name, Kind.MACRO) for name in parted.macros]
    return Outline(
        includes=tuple(parted.includes),
        declarations=tuple(dict.fromkeys(one for one in declared.declarations + macros if one.name)),
        uses=tuple(used.uses),
        accessed=frozenset(used.accessed),
        leads={name: frozenset(variables) for name, variables in used.leads.items()},
        using=frozenset(used.using),
        openings=tuple(declared.openings),
        top=parted.top,
        effect=parted.effect or declared.effect,
        is_private=parted.is_private,
    )
