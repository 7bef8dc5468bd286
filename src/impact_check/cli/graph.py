"""`impact-check graph`: a picture of what a file includes, or of what includes it."""

import os
import shutil
import subprocess

from impact_check import explore
from impact_check.cli import terminal
from impact_check.cli.options import add_build, add_format, format_from, new_parser, positive, request_from
from impact_check.model.change import Selection
from impact_check.model.errors import CheckError
from impact_check.reports.picture import as_dot, as_mermaid

_PATIENCE = 120  # seconds for Graphviz, whose time explodes on a large and dense graph


def main(arguments: list[str]) -> int:
    parser = new_parser("graph")
    parser.add_argument("file", metavar="FILE", help="a path, or a file's name")
    parser.add_argument("--reverse", action="store_true", help="draw the files that include it instead")
    parser.add_argument("--depth", type=positive, metavar="N", help="follow at most N includes")
    parser.add_argument(
        "--max-nodes", type=positive, default=40, metavar="N", help="fold by folder above N nodes (default: 40)"
    )
    add_format(parser, "dot", "mermaid", "svg")
    add_build(parser)
    options = parser.parse_args(arguments)
    options.format = format_from(parser, options)

    with terminal.progress_bar() as progress:
        request = request_from(options, Selection(), progress)
        picture = explore.picture(
            request, options.file, reverse=options.reverse, depth=options.depth, limit=options.max_nodes
        )
    text = as_mermaid(picture) if options.format == "mermaid" else as_dot(picture)
    terminal.write(_as_svg(text) if options.format == "svg" else text, options)
    if (files := sum(node.files for node in picture.nodes)) > len(picture.nodes):
        terminal.warn([f"note: {files:,} files are folded into {len(picture.nodes)} nodes; see --depth, --max-nodes."])
    terminal.warn(f"warning: {warning}" for warning in picture.warnings)
    return 0


def _as_svg(dot: str) -> str:
    program = shutil.which("dot")
    # A relative result lies in the current folder, where a repository could have put it.
    if not program or not os.path.isabs(program):
        raise CheckError("SVG needs Graphviz, and its dot was not found. Install it, or use --format dot or mermaid.")
    advice = "Draw less with --depth or --max-nodes, or use --format dot."
    try:
        done = subprocess.run([program, "-Tsvg"], input=dot.encode(), capture_output=True, timeout=_PATIENCE)
    except subprocess.TimeoutExpired as error:
        raise CheckError(f"Graphviz did not finish in {_PATIENCE} seconds. {advice}") from error
    if done.returncode:
        raise CheckError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}\n{advice}")
    return done.stdout.decode()
