"""What only the working tree knows: the contents of edited files, and the untracked ones."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from msgspec import Struct, structs

from impact_check.git import disk
from impact_check.git.listing import ABSENT, LINK, SUBMODULE, Difference, Entry, Tree
from impact_check.git.repository import Repository, decode, encode
from impact_check.model.paths import BUILD_PRODUCTS, folder_of, from_root, is_header, is_source, name_of

_BUILD_MARKERS = {"CMakeCache.txt", "build.ninja", "compile_commands.json", "config.status"}
_FILE = "100644"
_MAX_NAMED = 100  # on one command line


class Untracked(Struct, frozen=True):
    fresh: frozenset[str]
    ambient: frozenset[str]
    links: dict[str, str]


def flagged_files(listing: bytes) -> dict[str, bool]:
    """Returns the files of `ls-files -v -z` whose edits git does not look for, and whether each may be absent.

    They are marked assume-unchanged, or skip-worktree as in a sparse checkout.
    """
    return {decode(path): tag != b"h" for tag, path in re.findall(rb"\0([hsS]) ([^\0]*)", b"\0" + listing)}


def with_hidden_edits(
    root: str, differences: list[Difference], old: Tree, flagged: Mapping[str, bool]
) -> list[Difference]:
    """Returns the differences, with each flagged file as one that may be edited. The compiler knows no flags."""
    by_path = {difference.path: difference for difference in differences}
    is_folder = cache(os.path.isdir)  # A sparse checkout lacks whole folders.
    for path, may_be_absent in flagged.items():
        location = f"{root}/{path}"
        if is_folder(folder_of(location)) and os.path.lexists(location):
            mode = LINK if path in old.links or os.path.islink(location) else _FILE
        elif may_be_absent:
            continue
        else:
            mode = ABSENT
        if mode != _FILE or os.path.isfile(location):
            by_path[path] = Difference(path, Entry(mode, old.files.get(path, "")), Entry(mode, "0"))
    return list(by_path.values())


def identify_edits(repository: Repository, differences: list[Difference]) -> Iterator[Difference]:
    """Gives edited files their ids. Git also lists files that were only touched, or it could not tell."""
    root, hash_name = repository.root, repository.hash_name
    edited = []
    for difference in differences:
        if difference.new.mode in (ABSENT, SUBMODULE) or difference.new.blob.strip("0"):
            yield difference
        elif difference.new.mode == LINK:
            yield _with_id(difference, disk.blob_id(encode(link_text(root, difference.path)), hash_name))
        else:
            edited.append(difference)
    blobs = stored_ids(repository, [difference.path for difference in edited])
    for difference, blob in zip(edited, blobs, strict=True):
        path, old = difference.path, difference.old.blob
        if blob != old and os.path.getsize(os.path.join(root, path)) <= disk.MAX_FILE_BYTES:
            if disk.blob_id(disk.read_file(root, path) or b"", hash_name) == old:
                blob = old  # committed with CRLF, which git then leaves alone
            elif disk.read_blob(root, hash_name, None, path, blob) is None:
                blob = disk.stamp(root, path)  # filtered, and git has not stored the result
        yield _with_id(difference, blob)


def stored_ids(repository: Repository, paths: list[str]) -> list[str]:
    """Returns the ids that files on disk would get in a commit. Only git can apply its filters and line endings."""
    quoted = b"".join(b'"%s"\n' % _escaped(path) for path in paths)
    return decode(repository.run("hash-object", "--stdin-paths", feed=quoted)).split() if paths else []


def _with_id(difference: Difference, blob: str) -> Difference:
    return structs.replace(difference, new=Entry(difference.new.mode, blob))


def _escaped(path: str) -> bytes:
    return encode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


def link_text(root: str, path: str) -> str:
    """With core.symlinks off, a link is a file that holds its target."""
    location = os.path.join(root, path)
    if os.path.islink(location):
        return os.readlink(location).replace(os.sep, "/")
    return decode(disk.read_file(root, path) or b"")


def start_untracked(repository: Repository) -> Callable[[Iterable[str], bool], Untracked]:
    """The result takes the tracked files, and whether others can be new ones, as they can in the working tree."""
    listing = repository.start("ls-files", "-z", "--others")
    return lambda tracked, may_be_new: _untracked(repository, listing(), tracked, may_be_new)


def _untracked(repository: Repository, listing: bytes, tracked: Iterable[str], may_be_new: bool) -> Untracked:
    root, paths = repository.root, _includable(listing)
    fresh: frozenset[str] = frozenset()
    if paths and may_be_new:
        built = _build_folders(paths, tracked)
        fresh = _unignored(repository, frozenset(path for path in paths if not path.startswith(built)))
    # Git names a repository inside this one, such as a kit that the build cloned, but not its files.
    for folder in [name for name in decode(listing).split("\0") if name.endswith("/")]:
        if not _is_linked_worktree(repository, folder):
            paths |= files_under(root, folder)
    links = {
        path: "../" * path.count("/") + from_root(root, os.path.realpath(f"{root}/{path}"))
        for path in paths
        if os.path.islink(f"{root}/{path}")
    }
    return Untracked(fresh, paths - fresh, links)


def files_under(root: str, folder: str) -> frozenset[str]:
    """Returns the files in a folder that could be included, and its links to folders."""
    found = []
    for place, folders, names in os.walk(f"{root}/{folder}"):
        prefix = place[len(root) + 1 :].replace(os.sep, "/").rstrip("/")
        folders[:] = [name for name in folders if name != ".git"]
        names += [name for name in folders if os.path.islink(f"{place}/{name}")]
        found += [f"{prefix}/{name}" for name in names if not name.endswith(BUILD_PRODUCTS) and name != ".git"]
    return frozenset(found)


def _is_linked_worktree(repository: Repository, folder: str) -> bool:
    """Another branch of this very project is no kit: it would give every header a namesake."""
    pointer = decode(disk.read_file(repository.root, f"{folder}.git") or b"").removeprefix("gitdir:").strip()
    git_dir = os.path.realpath(os.path.join(repository.root, folder, pointer))
    return os.path.dirname(git_dir) == os.path.join(repository.common_dir, "worktrees")


def _build_folders(untracked: Iterable[str], tracked: Iterable[str]) -> tuple[str, ...]:
    """A folder of tracked sources is not one, although editors want a link to the compile database there."""
    marked = tuple({folder_of(path) for path in untracked if name_of(path) in _BUILD_MARKERS} - {""})
    if not marked:
        return ()
    code = [path for path in tracked if path.startswith(marked) and (is_source(path) or is_header(path))]
    return tuple(folder for folder in marked if not any(path.startswith(folder) for path in code))


def _unignored(repository: Repository, paths: frozenset[str]) -> frozenset[str]:
    """Naming the top folders that hold the paths spares git a second walk through all the others."""
    if not paths:
        return paths
    tops = {f":(literal){path.partition('/')[0]}" for path in paths}
    command = ("ls-files", "-z", "--others", "--exclude-standard", "--", *(tops if len(tops) <= _MAX_NAMED else ()))
    return paths & _includable(repository.run(*command))


def _includable(output: bytes) -> frozenset[str]:
    skipped = (*BUILD_PRODUCTS, "/")  # a closing slash marks another repository
    return frozenset(path for path in decode(output).split("\0") if path and not path.endswith(skipped))
