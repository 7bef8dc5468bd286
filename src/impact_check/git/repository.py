"""A checkout, and the git commands that run in it. Only plumbing is used, since users' settings reshape the rest."""

import os
import re
from functools import cached_property
from pathlib import Path

from impact_check.git import process
from impact_check.git.process import GitError as GitError
from impact_check.model.errors import CheckError

OLDEST_GIT = (2, 30)  # for `rev-parse --end-of-options`

# No optional lock: checking must never write the index. No prompt: it must never wait for one.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_DIFF_OPTS": ""}
# Hooks inherit these from a caller such as Magit, and they change what our own pathspecs mean.
_ENVIRONMENT |= {f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}


class NoRepository(GitError):
    pass


def decode(output: bytes) -> str:
    return output.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def require_git(oldest: tuple[int, int]) -> None:
    """Refuses an older git, which would take newer options for revisions, or ignore them."""
    version = re.search(r"(\d+)\.(\d+)\S*", decode(process.start(os.curdir, ("version",), {}, None)()))
    if version and (int(version[1]), int(version[2])) < oldest:
        raise CheckError(f"git {version[0]} is too old. Install git {oldest[0]}.{oldest[1]} or later.")


def _linked_worktree_around(folder: str, git_dir: str) -> str | None:
    """A hook there inherits GIT_DIR, and git then takes whichever folder it starts in for the top."""
    if not (pointer := Path(git_dir, "gitdir")).is_file():
        return None
    top = Path(git_dir, decode(pointer.read_bytes()).removesuffix("\n")).parent.resolve()
    return str(top) if Path(folder).is_relative_to(top) else None


class Repository:
    def __init__(self, directory: str, environment: dict[str, str] | None = None) -> None:
        if not os.path.isdir(directory):
            raise CheckError(f"{directory} is not a folder. Check the path given to -C.")
        self.root = directory
        self._environment = _ENVIRONMENT | (environment or {})
        questions = ("--show-object-format", "--is-shallow-repository", "--absolute-git-dir")
        places = self.start("rev-parse", *questions, "--git-common-dir", "--show-toplevel")
        require_git(OLDEST_GIT)
        try:
            answers = decode(places()).removesuffix("\n")
        except GitError as error:
            raise NoRepository(f"{error}\nRun impact-check in a git checkout, or name one with -C.") from error
        self.hash_name, shallow, self.git_dir, common_dir, root = answers.split("\n", 4)
        self.is_shallow = shallow == "true"
        self.common_dir = os.path.realpath(os.path.join(directory, common_dir))
        self.root = os.path.realpath(root)
        if "GIT_DIR" in os.environ and "GIT_WORK_TREE" not in os.environ | self._environment:
            self.root = _linked_worktree_around(self.root, self.git_dir) or self.root

    def start(self, *arguments: str, feed: bytes | None = None) -> process.Process:
        """Starts a command, so that several can run at once. Call the result for its output."""
        return process.start(self.root, arguments, self._environment, feed)

    def run(self, *arguments: str, feed: bytes | None = None) -> bytes:
        return self.start(*arguments, feed=feed)()

    def text(self, *arguments: str) -> str:
        return decode(self.run(*arguments)).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """For a command that answers "no" by failing."""
        try:
            return self.text(*arguments)
        except GitError:
            return None

    def find(self, revision: str, kind: str = "commit") -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{{kind}}}")

    @cached_property
    def empty_tree(self) -> str:
        return decode(self.run("hash-object", "-t", "tree", "--stdin", feed=b"")).strip()

    def submodule(self, path: str) -> Repository | None:
        """None unless it is checked out."""
        folder = os.path.join(self.root, path)
        if not os.path.exists(marker := os.path.join(folder, ".git")):
            return None
        # Inside a hook these variables point at the outer repository.
        inner = Repository(folder, {"GIT_DIR": marker, "GIT_WORK_TREE": folder})
        inner._environment["GIT_INDEX_FILE"] = os.path.join(inner.git_dir, "index")
        return inner
