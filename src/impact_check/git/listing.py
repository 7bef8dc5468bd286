"""Parses git's listings of a tree and of a diff."""

import re
from collections.abc import Iterator

from msgspec import Struct

from impact_check.git.repository import decode

ABSENT, LINK, SUBMODULE = "000000", "120000", "160000"
RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--ignore-submodules=none", "--no-ext-diff", "--no-textconv")
# Exact renames are always found. Past this many others, git's quadratic search takes minutes.
RENAMES = ("-M", "-l2000")
_NOT_A_FILE = re.compile(r"\0(1[26]0000) \w+ (\w+)\t([^\0]*)")  # a link or a submodule: its mode, id and path


class Entry(Struct, frozen=True):
    mode: str
    blob: str


class Difference(Struct, frozen=True):
    path: str
    old: Entry
    new: Entry  # its id is all zeros where only the working tree has the contents
    old_path: str | None = None


class Tree(Struct):
    files: dict[str, str]
    links: dict[str, str]  # also in `files`
    submodules: dict[str, str]

    def changed(self, differences: list[Difference]) -> Tree:
        """Returns a copy with the differences laid over it."""
        tree = Tree(self.files.copy(), self.links.copy(), self.submodules.copy())
        entries = {difference.old_path: Entry(ABSENT, "") for difference in differences if difference.old_path}
        entries |= {difference.path: difference.new for difference in differences}
        for path, entry in entries.items():
            _place(tree.files, path, entry, entry.mode not in (ABSENT, SUBMODULE))
            _place(tree.links, path, entry, entry.mode == LINK)
            _place(tree.submodules, path, entry, entry.mode == SUBMODULE)
        return tree


def _place(kind: dict[str, str], path: str, entry: Entry, belongs: bool) -> None:
    if belongs:
        kind[path] = entry.blob
    else:
        kind.pop(path, None)


def parse_tree(output: bytes) -> Tree:
    """Returns the tree that `ls-tree -r -z` lists. Its entries are `100644 blob ID<tab>PATH`."""
    text = "\0" + decode(output)
    tree = Tree({}, {}, {})
    for mode, blob, path in _NOT_A_FILE.findall(text):
        (tree.links if mode == LINK else tree.submodules)[path] = blob
    entries = text.split("\0")[1:-1]
    if tree.submodules:
        entries = [entry for entry in entries if not entry.startswith(SUBMODULE)]
    if entries:
        tab = entries[0].index("\t")
        path_part, blob_part = slice(tab + 1, None), slice(len("100644 blob "), tab)
        tree.files = {entry[path_part]: entry[blob_part] for entry in entries}
    return tree


def parse_differences(fields: Iterator[str]) -> Iterator[Difference]:
    """From the NUL-separated fields of a raw diff."""
    for field in fields:
        if field:
            old_mode, new_mode, old_blob, new_blob, status = field.lstrip("\n:").split()
            old_path = next(fields) if status.startswith("R") else None
            yield Difference(next(fields), Entry(old_mode, old_blob), Entry(new_mode, new_blob), old_path)


def parse_diff(output: bytes) -> list[Difference]:
    return list(parse_differences(iter(decode(output).split("\0"))))
