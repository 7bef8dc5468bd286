"""One file as a commit has it, through symbolic links and into submodules."""

import os
import re
from pathlib import PurePosixPath
from posixpath import dirname, join, normpath

from impact_check.git.clone import Clone
from impact_check.git.compare import link_targets
from impact_check.git.listing import parse_tree
from impact_check.git.repository import Repository, encode
from impact_check.model.paths import from_root


def read_at(repository: Repository, commit: str, path: str) -> bytes | None:
    answer = repository.run("cat-file", "--batch", "--follow-symlinks", feed=encode(f"{commit}:{path}\n"))
    header, _, contents = answer.partition(b"\n")
    if re.fullmatch(rb"\w+ blob \d+", header):
        return contents[:-1]
    # Git does not look into a submodule.
    links = parse_tree(repository.run("ls-tree", "-z", commit, "--", f":(literal){path}")).links
    for target in link_targets(repository, links).values():
        path = normpath(join(dirname(path), target))
    for folder in [] if path.startswith(("/", "../")) else map(str, PurePosixPath(path).parents[:-1]):
        pinned = parse_tree(repository.run("ls-tree", "-z", commit, "--", f":(literal){folder}")).submodules
        if pinned and (inner := repository.submodule(folder)):
            return read_at(inner, Clone(inner).commit(pinned[folder]), path.removeprefix(f"{folder}/"))
    return None


def read_left_out(repository: Repository, location: str) -> bytes | None:
    """Returns the committed contents of a place on disk, if it is empty only because the checkout is sparse."""
    path = from_root(repository.root, os.path.realpath(location))
    entry = repository.ask("ls-files", "-t", "--", f":(literal){path}") or ""
    return read_at(repository, "HEAD", path) if entry.startswith("S ") else None
