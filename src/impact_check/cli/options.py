"""The options that commands share, and the request that they add up to."""

import os
from argparse import (
    REMAINDER,
    Action,
    ArgumentError,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from typing import Any
lazy from importlib.metadata import version

from impact_check.cli.main import COMMANDS
from impact_check.model.change import Progress, Selection
lazy from impact_check.request import Request

_FORMAT_BY_SUFFIX = {
    ".json": "json",
    ".md": "markdown",
    ".sarif": "sarif",
    ".html": "html",
    ".htm": "html",
    ".dot": "dot",
    ".gv": "dot",
    ".mmd": "mermaid",
    ".svg": "svg",
    # No command writes these, and text under such a name would pass for a damaged file.
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".pdf": "pdf",
}


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        print("impact-check", version("impact-check"))
        parser.exit()


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def split_command(arguments: list[str]) -> tuple[str, list[str]]:
    """Returns the command and its arguments. The command is the first word that no shared option takes as a value."""
    words = _shared_options(arguments, REMAINDER).words
    if not words or words[0] not in COMMANDS:
        return "check", arguments
    return words[0], arguments[: -len(words)] + words[1:]


def guess_selection(arguments: list[str]) -> tuple[str, Selection]:
    """Returns the folder and the selection that a command's arguments seem to name, before its parser is loaded."""
    options = _shared_options(arguments, "?")
    return options.directory, Selection(options.words or None, options.staged, tuple(options.files or ()))


def _shared_options(arguments: list[str], words: str) -> Namespace:
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    _add_common(parser)
    _add_state(parser)
    add_evidence(parser)
    add_output(parser)
    parser.add_argument("--format")
    parser.add_argument("words", nargs=words)
    try:
        return parser.parse_known_args(arguments)[0]
    except ArgumentError:
        return parser.parse_args([])  # The command's own parser reports it, with the usage.


def new_parser(command: str, epilog: str | None = None) -> ArgumentParser:
    parser = ArgumentParser(
        prog="impact-check" if command == "check" else f"impact-check {command}",
        description=COMMANDS[command].removesuffix(" (the default)"),
        epilog=epilog,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    _add_common(parser)
    return parser


def _add_common(parser: ArgumentParser) -> None:
    parser.add_argument("-C", dest="directory", default=".", metavar="DIR", help="run as if started in DIR")
    parser.add_argument("--policy", metavar="FILE", help="default: .impact-check.yaml at the root")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def add_build(parser: ArgumentParser) -> None:
    parser.add_argument("--compile-commands", metavar="PATH", help="a compile_commands.json, or its folder")


def add_evidence(parser: ArgumentParser) -> None:
    add_build(parser)
    parser.add_argument("--exact", action="store_true", help="run the compiler on the units in doubt")
    parser.add_argument(
        "--graph", action="append", metavar="PATH", help="Doxygen's XML or include maps, to add to the scan"
    )


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("--output", metavar="FILE", help="write to FILE instead of standard output")


def add_format(parser: ArgumentParser, *formats: str) -> None:
    """Adds --format and --output. The first format is the default, and `format_from` gives the one to use."""
    parser.add_argument("--format", choices=formats, help=f"default: what the suffix of --output says, or {formats[0]}")
    parser.set_defaults(formats=formats)
    add_output(parser)


def format_from(parser: ArgumentParser, options: Namespace, **instead: str) -> str:
    """Returns the format that was named, or that of the output's suffix. `instead` renames one, as in json="sarif"."""
    formats: tuple[str, ...] = options.formats
    suggested = _FORMAT_BY_SUFFIX.get(os.path.splitext(options.output or "")[1].lower(), formats[0])
    chosen: str = options.format or instead.get(suggested, suggested)
    if chosen not in formats:
        parser.error(f"this command cannot write {chosen}. Rename the output, or add --format: {', '.join(formats)}")
    options.format = chosen  # `terminal.write` escapes by it.
    return chosen


def add_selection(parser: ArgumentParser) -> None:
    parser.add_argument(
        "revision",
        nargs="?",
        metavar="REV | A..B | A...B",
        help="the working tree against its merge base with REV; or two commits. Default: uncommitted work",
    )
    _add_state(parser)


def _add_state(parser: ArgumentParser) -> None:
    parser.add_argument("--staged", action="store_true", help="the index, instead of the working tree")
    parser.add_argument("--files", nargs="+", action="extend", metavar="PATH", help="suppose an edit to these")


def selection_from(parser: ArgumentParser, options: Namespace) -> Selection:
    if options.files and (options.revision or options.staged):
        parser.error("--files stands alone: give it, or a revision or --staged")
    return Selection(options.revision, options.staged, tuple(options.files or ()))


def request_from(options: Namespace, selection: Selection, progress: Progress) -> Request:
    return Request(
        directory=options.directory,
        selection=selection,
        policy=options.policy,
        compile_commands=getattr(options, "compile_commands", None),
        exact=getattr(options, "exact", False),
        graphs=tuple(getattr(options, "graph", None) or ()),
        use_cache=not options.no_cache,
        progress=progress,
    )
