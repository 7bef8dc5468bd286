"""The options that commands share, and the request that they add up to."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from typing import Any

from impact_check.cli.main import COMMANDS
from impact_check.model.change import Progress, Selection
from impact_check.request import Request


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("impact-check", version("impact-check"))
        parser.exit()


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def new_parser(command: str, epilog: str | None = None) -> ArgumentParser:
    parser = ArgumentParser(
        prog="impact-check" if command == "check" else f"impact-check {command}",
        description=COMMANDS[command].removesuffix(" (the default)"),
        epilog=epilog,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.add_argument("-C", dest="directory", default=".", metavar="DIR", help="run as if started in DIR")
    parser.add_argument("--policy", metavar="FILE", help="default: .impact-check.yaml at the root")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    return parser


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


def add_selection(parser: ArgumentParser) -> None:
    parser.add_argument(
        "revision",
        nargs="?",
        metavar="REV | A..B | A...B",
        help="the working tree against its merge base with REV; or two commits. Default: uncommitted work",
    )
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
