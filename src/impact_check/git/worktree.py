"""What only the working tree knows: the contents of edited files, and the untracked ones."""

import os
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, structs

from impact_check.git import disk
from impact_check.git.listing import ABSENT, LINK, SUBMODULE, Difference, Entry
from impact_check.git.repository import Repository, decode, encode
from impact_check.model.paths import BUILD_PRODUCTS, folder_of, from_root, is_header, is_source, name_of

_BUILD_MARKERS = {"CMakeCache.txt", "build.ninja", "compile_commands.json", "config.status"}
_MAX_NAMED = 100  # on one command line


class Untracked(Struct, frozen=True):
    fresh: frozenset[str]
    ambient: frozenset[str]
    links: dict[str, str]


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
    # Only git can apply the filters and line endings that it would on commit.
    quoted = b"".join(b'"%s"\n' % _escaped(difference.path) for difference in edited)
    blobs = decode(repository.run("hash-object", "--stdin-paths", feed=quoted)).split() if edited else []
    for difference, blob in zip(edited, blobs, strict=True):
        path, old = difference.path, difference.old.blob
        if blob != old and os.path.getsize(os.path.join(root, path)) <= disk.MAX_FILE_BYTES:
            if disk.blob_id(disk.read_file(root, path) or b"", hash_name) == old:
                blob = old  # committed with CRLF, which git then leaves alone
            elif disk.read_blob(root, hash_name, None, path, blob) is None:
                blob = disk.stamp(root, path)  # filtered, and git has not stored the result
        yield _with_id(difference, blob)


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

    def finish(tracked: Iterable[str], may_be_new: bool) -> Untracked:
        paths = _includable(listing())
        fresh: frozenset[str] = frozenset()
        if paths and may_be_new:
            built = _build_folders(paths, tracked)
            fresh = _unignored(repository, frozenset(path for path in paths if not path.startswith(built)))
        root = repository.root
        links = {
            path: "../" * path.count("/") + from_root(root, os.path.realpath(f"{root}/{path}"))
            for path in paths
            if os.path.islink(f"{root}/{path}")
        }
        return Untracked(fresh, paths - fresh, links)

    return finish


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
