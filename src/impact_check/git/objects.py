"""Reads blobs through one git process that stays open. A replay would otherwise start several for every commit."""

from impact_check.git import disk
from impact_check.git.repository import Repository


class ObjectReader:
    """The process ends when the reader is dropped."""

    def __init__(self, repository: Repository) -> None:
        self._process = repository.start("cat-file", "--batch", feed=b"")

    def read(self, path: str, blob: str) -> bytes | None:
        """Returns the blob, or None if this repository does not have it."""
        requests, answers = self._process.pipes
        try:
            requests.write(f"{blob}\n".encode())
            requests.flush()
        except OSError:
            return None
        size = answers.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            return None
        disk.refuse_if_huge(path, int(size))
        return answers.read(int(size) + 1)[:-1]
