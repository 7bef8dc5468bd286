"""The contents of files: from the working tree where it has them, else from git."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import batched

from impact_check.git import disk
from impact_check.git.objects import ObjectReader
from impact_check.git.repository import GitError, Repository, decode
from impact_check.model.change import Snapshot
from impact_check.model.errors import CheckError

_BATCH = 1_000  # blobs held in memory at once
# With these settings, git may call a file clean although it is not the blob.
_DISGUISING = r"^core\.(trustctime|checkstat|fsmonitor|ignorestat|attributesfile)$"


class RepositoryBlobs:
    def __init__(self, repository: Repository) -> None:
        self.root = repository.root
        self._ignores_case = repository.start("config", "--type=bool", "--default=false", "core.ignoreCase")
        self.owners = {"": repository}  # by folder: submodules have their own objects
        self._hash_name = repository.hash_name
        self.sides: tuple[Snapshot, ...] = ()
        self.unfiltered: dict[str, bytes] = {}  # by id: the real text of what git stores through a filter
        self.reader: ObjectReader | None = None  # for a caller that reads a few blobs at a time, many times
        self.clean: disk.Clean | None = None  # set if the head is the working tree, and git converts no files

    @cached_property
    def ignore_case(self) -> bool:
        return self._ignores_case().strip() == b"true"

    def from_disk(self) -> Callable[[str, str], bytes | None]:
        """Hashing is a third of a large scan, so it is spared for files that git has just found clean."""
        is_simple = len(self.owners) == 1 and os.name != "nt"  # Windows has no change time.
        is_trusted = self.clean and is_simple and not self.owners[""].ask("config", "--get-regexp", _DISGUISING)
        return partial(disk.read_blob, self.root, self._hash_name, self.clean if is_trusted else None)

    def versions(self, path: str) -> Iterator[str]:
        yield from (side.files[path] for side in self.sides if path in side.files and path not in side.links)
        yield self.identify(path)

    def identify(self, path: str) -> str:
        return disk.stamp(self.root, path)

    def read(self, files: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        stored: dict[str, list[str]] = defaultdict(list)
        for path, blob in files.items():
            if blob in self.unfiltered:
                yield path, self.unfiltered[blob]
            elif (contents := self._at_hand(path, blob)) is not None:
                yield path, contents
            else:
                stored[self._owner(path)].append(path)
        for folder, paths in stored.items():
            yield from read_stored(self.owners[folder], {path: files[path] for path in paths})

    def _at_hand(self, path: str, blob: str) -> bytes | None:
        """Returns the blob if it can be had without starting git."""
        # A replay reads old versions, which the disk seldom has.
        if self.reader and self._owner(path) == "" and (contents := self.reader.read(path, blob)) is not None:
            return contents
        return disk.read_blob(self.root, self._hash_name, None, path, blob)

    def _owner(self, path: str) -> str:
        """Returns the folder of the repository or submodule that holds a path."""
        return max(filter(path.startswith, self.owners), key=len)


def read_stored(repository: Repository, files: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    if len(files) > 8:
        prefetch(repository, set(files.values()))
    for batch in batched(files, _BATCH, strict=False):
        try:
            output = repository.run("cat-file", "--batch", feed=_lines([files[path] for path in batch]))
        except GitError as error:
            raise CheckError(f"{error}\n{_unavailable(batch[0])}") from error
        end = -1
        for path in batch:
            start = output.index(b"\n", end + 1) + 1
            size = output[end + 1 : start].split()[-1]
            if not size.isdigit():
                raise CheckError(_unavailable(path))
            disk.refuse_if_huge(path, int(size))
            end = start + int(size)
            yield path, output[start:end]


def prefetch(repository: Repository, blobs: set[str]) -> None:
    """A partial clone would fetch what it lacks one blob at a time, with a connection for each."""
    promisor = repository.ask("config", "--get-regexp", r"^remote\..*\.promisor$", "true")
    if not promisor:
        return
    present = repository.run("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    if missing := sorted(blobs.difference(decode(present).split())):
        remote = promisor.split()[0].removeprefix("remote.").removesuffix(".promisor")
        quietly = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc")
        command = ("fetch", *quietly, "--filter=blob:none", "--stdin", "--end-of-options", remote)
        try:
            repository.run("-c", "fetch.negotiationAlgorithm=noop", *command, feed=_lines(missing))
        except GitError as error:
            raise CheckError(f"{error}\n{_unavailable(f'{len(missing)} files')}") from error


def _lines(blobs: list[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()


def _unavailable(what: str) -> str:
    return (
        f"git does not have the contents of {what}. If this is a partial clone, run the check again "
        "when its remote can be reached; otherwise run git fsck."
    )
