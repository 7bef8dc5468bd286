"""Code that git stores through a filter, such as git-lfs or git-crypt. Its blobs are not what the compiler reads."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from impact_check.git import disk
from impact_check.git.listing import Tree
from impact_check.git.repository import GitError, Repository, decode, encode
from impact_check.git.worktree import stored_ids
from impact_check.model.change import BlindSpot
from impact_check.model.paths import ends_in, is_header, is_source

_FRAGMENTS = (".inc", ".def")
_NO_FILTER = ("unspecified", "unset", "set")
_ADVICE = "Check out its contents, for example with: git lfs pull"


def is_includable(path: str) -> bool:
    return is_header(path) or path.endswith(_FRAGMENTS)


def may_convert(repository: Repository, paths: Iterable[str]) -> bool:
    """Says whether any attributes could make a checked-out file differ from its blob, line endings aside.

    Asking git about each file would take as long as listing them, so the few files of attributes are read first.
    """
    texts = [disk.read_file(repository.root, path) for path in filter(ends_in(".gitattributes"), paths)]
    texts.append(disk.read_file(repository.common_dir, "info/attributes") or b"")
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    texts.append(disk.read_file(settings, "git/attributes") or b"")
    return any(text is None or re.search(rb"\s(filter=|ident\b|working-tree-encoding=)", text) for text in texts)


def filtered_code(repository: Repository, trees: Collection[Tree]) -> list[str]:
    """Returns the sources and headers that have a filter."""
    paths = {path for tree in trees for path in tree.files if path not in tree.links}
    code = sorted(path for path in paths if is_includable(path) or is_source(path))
    feed = encode("".join(f"{path}\0" for path in code))
    answers = decode(repository.run("check-attr", "-z", "--stdin", "filter", feed=feed)).split("\0")
    return [path for path, value in zip(answers[:-1:3], answers[2::3], strict=True) if value not in _NO_FILTER]


def unfilter(
    repository: Repository, paths: list[str], trees: Collection[Tree], contents: dict[str, bytes]
) -> Iterator[BlindSpot]:
    """Gives each path in the trees the id of its real text, and yields the paths whose text is not to be had.

    Text that is not on the disk is put in `contents`, by id.
    """
    root = repository.root
    present = [path for path in paths if os.path.isfile(os.path.join(root, path))]
    stored = dict(zip(present, stored_ids(repository, present), strict=True))
    for path in paths:
        having = [tree for tree in trees if path in tree.files]
        texts = {}
        for blob in sorted({tree.files[path] for tree in having}):
            is_on_disk = disk.is_stamp(blob) or blob == stored.get(path)
            text = disk.read_file(root, path) if is_on_disk else _checked_out(repository, path, blob)
            if text is not None and _looks_like_code(text):
                texts[blob] = text
        if any(tree.files[path] not in texts for tree in having):
            yield BlindSpot(
                path, f"git stores this file through a filter, and its text is missing. {_ADVICE}", "filter"
            )
        for tree in having:
            # One version stands in for a missing one, or the whole file would seem to come or go.
            text = texts.get(tree.files[path], next(iter(texts.values()), b""))
            tree.files[path] = disk.blob_id(text, repository.hash_name)
            contents[tree.files[path]] = text


def _checked_out(repository: Repository, path: str, blob: str) -> bytes | None:
    with suppress(GitError):
        return repository.run("cat-file", "--filters", f"--path={path}", blob)
    return None


def _looks_like_code(text: bytes) -> bool:
    """A pointer, a cipher or an encoding does not."""
    if b"\0" in text:
        return b"include" in text  # A compiler passes over a stray NUL.
    return not text.strip() or bool(re.search(rb"[;#{(,*]|// ", text))
