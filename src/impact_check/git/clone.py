"""Fetches the commits that a CI job's clone lacks. No ref moves, and a full clone never becomes shallow."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from impact_check.git.listing import RAW_DIFF, SUBMODULE, parse_diff
from impact_check.git.ranges import diff_command
from impact_check.git.repository import GitError, Repository
from impact_check.model.errors import CheckError

_REMOTE = "origin"
_DEPTHS = (2, 8, 32, 128, 512, 2048, 2**31 - 1)  # The last is git's word for everything.
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc")


class Clone:
    """A job's clone. `remote` is the name or the address of where it gets what it lacks."""

    def __init__(self, repository: Repository, remote: str = _REMOTE) -> None:
        self.repository, self._remote = repository, remote

    def commit(self, name: str) -> str:
        """A commit that is here already, or one named by its full id."""
        if not (found := self._find(name)):
            if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name):
                raise CheckError(f"There is no commit {name}, here or on {self._remote}. Check the name.")
            self._fetch([name], depth=1)
        return found or self.repository.text("rev-parse", "--verify", f"{name}^{{commit}}")

    def branch(self, name: str) -> str | None:
        """The tip of one of the remote's branches; HEAD is its default one."""
        known = self._find(f"refs/remotes/{self._remote}/{name}")
        if known and not self.repository.is_shallow:
            return known
        # A shallow job updates only its own branch, so the others may be left from an earlier job.
        return self._remote_ref(name if name == "HEAD" else f"refs/heads/{name}") or known

    def revision(self, name: str) -> str:
        """Whatever a user may write: a branch, a tag or an id, with or without steps such as `~2`."""
        stem = re.sub(r"([~^]\d*)+$", "", name)
        start = (
            self._find(stem)
            or self.branch(stem.removeprefix(f"{_REMOTE}/").removeprefix("refs/heads/"))
            or self._remote_ref(f"refs/tags/{stem.removeprefix('refs/tags/')}")
            or self.commit(stem)
        )
        wanted = start + name.removeprefix(stem)
        self._deepen([start], until=lambda: bool(self._find(wanted)))
        return self.commit(wanted)

    def parents(self, commit: str) -> list[str]:
        """Even those that a shallow clone hides."""
        header = self.repository.text("cat-file", "commit", commit).partition("\n\n")[0]
        return re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def connect(self, first: str, second: str) -> bool:
        """Fetches enough to tell which commits only one of the two has. False if nothing was missing."""
        return self._deepen([first, second], until=lambda: self.is_connected(first, second))

    def is_connected(self, first: str, second: str) -> bool:
        """A merge base is not enough: a commit that seems to be one side's own may lie behind a cut on the other.

        It cannot if every cut is among its ancestors, or older than it.
        """
        listing = self.repository.text("rev-list", "--timestamp", "--parents", f"{first}...{second}", "--")
        own = {commit: (time, parents) for time, commit, *parents in map(str.split, listing.splitlines())}
        return not any(
            self._cuts(f"--max-age={time}", commit, first, second, "--not", *parents)
            for commit, (time, parents) in own.items()
            if own.keys().isdisjoint(parents)
        )

    def merge_base(self, first: str, second: str) -> str | None:
        self.connect(first, second)
        return self.repository.ask("merge-base", first, second)

    def fetch_submodules(self, base: str, head: str) -> None:
        """Both versions of each that moved. One that cannot be had is left for the check to name."""
        for moved in parse_diff(self.repository.run(*diff_command(base, head), *RAW_DIFF, "--no-renames", "--")):
            if moved.old.mode == moved.new.mode == SUBMODULE and (inner := self.repository.submodule(moved.path)):
                with suppress(GitError):
                    clone = Clone(inner)
                    clone.fetch_submodules(clone.commit(moved.old.blob), clone.commit(moved.new.blob))

    def _find(self, name: str) -> str | None:
        """Returns a commit only if it is here. In a partial clone, rev-parse would fetch it with all its history."""
        without_fetching = ("rev-list", "--missing=allow-any", "--max-count=1", "--end-of-options")
        return self.repository.ask(*without_fetching, f"{name}^{{commit}}", "--") or None

    def _remote_ref(self, ref: str) -> str | None:
        listing = self.repository.ask("ls-remote", "--end-of-options", self._remote, ref) or ""
        found = re.search(rf"^(\w+)\t{re.escape(ref)}$", listing, re.MULTILINE)
        return self.commit(found[1]) if found else None

    def _cuts(self, *revisions: str) -> set[str]:
        """The commits among these whose parents were left out of the clone."""
        shallow = Path(self.repository.common_dir, "shallow")
        if not shallow.exists():
            return set()
        return set(shallow.read_text().split()).intersection(self.repository.text("rev-list", *revisions, "--").split())

    def _deepen(self, tips: list[str], until: Callable[[], bool]) -> bool:
        fetched = False
        for depth in _DEPTHS:
            if not (cuts := self._cuts(*tips)) or until():
                break
            # Not --deepen, which passes over what no branch reaches, such as a superseded test merge.
            self._fetch(cuts, depth)
            fetched = True
        return fetched

    def _fetch(self, commits: Collection[str], depth: int) -> None:
        limit = [f"--depth={depth}"] if self.repository.is_shallow else []
        try:
            feed = "".join(f"{commit}\n" for commit in commits).encode()
            self.repository.run(*_FETCH, *limit, "--stdin", "--end-of-options", self._remote, feed=feed)
        except GitError as error:
            raise GitError(
                f"This clone lacks history at {min(commits)[:12]}. {error}\n"
                f"Let the job read from {self._remote}, or clone all history (fetch-depth: 0; on GitLab, GIT_DEPTH: 0)."
            ) from error
