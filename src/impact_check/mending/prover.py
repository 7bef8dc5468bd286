"""Proves that edits compile and change nothing else, with each unit's own compiler and flags."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache, partial

from msgspec import Struct

from impact_check.builds.commands import Command
from impact_check.mending import compiler
from impact_check.mending.diagnostics import Problem, read_diagnostics
from impact_check.mending.drift import find_drift, read_preprocessed
from impact_check.mending.patch import Edit
from impact_check.mending.scratch import Scratch
from impact_check.model.change import Progress
from impact_check.model.paths import relative_to


class Job(Struct, frozen=True, eq=False):
    """One compilation."""

    unit: str
    command: Command


class Failure(Struct, frozen=True):
    job: Job
    problems: list[Problem]


class _Pass(Struct, frozen=True):
    """It holds for as long as the edits to the files that were read stay the same."""

    reads: frozenset[str]
    edits: dict[str, Edit]


class _UnprovableError(Exception):
    """The unit is no witness for or against the edits."""


class Prover:
    def __init__(self, folder: str, root: str, tops: Sequence[str], workers: int, progress: Progress) -> None:
        """It works in `folder`. `tops` are the build's folders."""
        self._root, self._workers, self._progress = root, workers, progress
        self._before = Scratch(os.path.join(folder, "before"), [root, *tops])
        self._after = Scratch(os.path.join(folder, "after"), [root, *tops])
        self._copied: set[str] = set()
        self._edits: Mapping[str, Edit] = {}
        self._passes: dict[Job, _Pass] = {}
        self._failed: set[Job] = set()
        self._baselines: dict[Job, tuple[int, list[Problem]]] = {}
        self._locate = cache(self._find)
        self.unprovable: dict[Job, str] = {}  # with the reason, such as an error that it had before

    def copy(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        """Adds files, as they are before the edits, to both scratch trees."""
        for path in set(paths) - self._copied:
            for scratch in (self._before, self._after):
                scratch.put(os.path.join(self._root, path), read(path))
            self._copied.add(path)

    def check(self, jobs: Sequence[Job], edits: Mapping[str, Edit]) -> list[Failure]:
        """Returns nothing if every job that can be a witness passes. It starts no more once one has failed."""
        self._write(edits)
        due = [job for job in jobs if job not in self.unprovable and not self._has_passed(job)]
        # Those that failed before, or were edited, are the likeliest to fail.
        due.sort(key=lambda job: (job not in self._failed, job.unit not in edits))
        for folder in {job.command.directory for job in due}:
            self._before.enter(folder)
            self._after.enter(folder)
        found: list[Failure] = []

        def attempt(job: Job) -> None:
            try:
                if not found and (problems := self._problems(job)):
                    found.append(Failure(job, problems))
            except (_UnprovableError, compiler.CompilerError) as error:
                self.unprovable[job] = str(error)

        pool = ThreadPoolExecutor(self._workers)
        try:
            futures = as_completed([pool.submit(attempt, job) for job in due])
            for done, future in enumerate(futures, len(jobs) - len(due) + 1):
                future.result()
                if not found:
                    self._progress("Compiling", done, len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        self._failed.update(failure.job for failure in found)
        return sorted(found, key=lambda failure: failure.job.unit)

    def files_read(self, jobs: Iterable[Job]) -> set[str]:
        """Returns the repository's files that those of the jobs which passed have read."""
        return {path for job in jobs if self._has_passed(job) for path in self._passes[job].reads}

    def _write(self, edits: Mapping[str, Edit]) -> None:
        for path, edit in self._edits.items():
            if path not in edits:
                self._after.put(os.path.join(self._root, path), edit.before)
        self.copy(edits, lambda path: edits[path].before)
        for path, edit in edits.items():
            self._after.put(os.path.join(self._root, path), edit.after)
        self._edits = edits
        self._locate.cache_clear()

    def _has_passed(self, job: Job) -> bool:
        known = self._passes.get(job)
        return known is not None and known.edits == self._edits_among(known.reads)

    def _edits_among(self, paths: frozenset[str]) -> dict[str, Edit]:
        return {path: edit for path, edit in self._edits.items() if path in paths}

    def _problems(self, job: Job) -> list[Problem]:
        if reason := compiler.obstacle(job.command):
            raise _UnprovableError(reason)
        if problems := self._new_diagnostics(job):
            return problems
        before, after = (
            read_preprocessed(self._preprocess(job, scratch), partial(self._locate, scratch, job.command.directory))
            for scratch in (self._before, self._after)
        )
        if job.unit not in after.pieces:
            raise _UnprovableError(f"{job.command.program} does not mark the lines that it preprocesses")
        if problems := list(find_drift(job.unit, before, after, self._edits)):
            return problems
        reads = frozenset(after.pieces)
        self._passes[job] = _Pass(reads, self._edits_among(reads))
        return []

    def _preprocess(self, job: Job, scratch: Scratch) -> str:
        code, text = compiler.preprocess(job.command, scratch)
        if code:
            raise _UnprovableError("it could not be preprocessed before the cut")
        return text

    def _new_diagnostics(self, job: Job) -> list[Problem]:
        """A new warning counts as an error does: in C it may be all that a lost prototype causes."""
        code, problems = self._parse(job, self._after)
        if not code and not problems:
            return []
        if job not in self._baselines:
            self._baselines[job] = self._parse(job, self._before)
        old_code, old = self._baselines[job]
        if old_code:
            cause = next((problem for problem in old if problem.is_error), "the compiler failed")
            raise _UnprovableError(f"it did not compile before the cut: {cause}")
        # The wording of a warning may name a type by another alias, so they are counted by file.
        spare = Counter(problem.path for problem in old)
        grown = Counter(problem.path for problem in problems) - spare
        said = {(problem.path, problem.message) for problem in old}
        new = [problem for problem in problems if problem.is_error or problem.path in grown]
        new.sort(key=lambda problem: (problem.path, problem.message) in said)
        return new or ([Problem(job.unit, 0, "the compiler failed without a message")] if code else [])

    def _parse(self, job: Job, scratch: Scratch) -> tuple[int, list[Problem]]:
        code, output = compiler.parse(job.command, scratch)
        return code, read_diagnostics(output, job.unit, partial(self._locate, scratch, job.command.directory))

    def _find(self, scratch: Scratch, directory: str, name: str) -> str | None:
        """Returns the repository's path for a name that a compiler printed, or None if it is another's file."""
        place = os.path.join(scratch.enter(directory), name)
        path = relative_to(self._root, scratch.original(place))
        if scratch is self._after and path in self._edits and not scratch.holds(place):
            raise _UnprovableError(f"it reads {path} by a way that leads past the scratch copy")
        return path if path in self._copied or (not path.startswith("../") and os.path.isfile(place)) else None
