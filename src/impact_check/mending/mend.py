"""Plans some cuts one on top of another, proves them together, and learns from each failure until none is left."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Protocol

from msgspec import Struct

from impact_check.mending.codebase import Codebase, Cut
from impact_check.mending.editing import carry_out
from impact_check.mending.needs import Need, Plan, plan_dependents, plan_includer, without_spare_declarations
from impact_check.mending.patch import Edit
from impact_check.mending.prover import Failure, Job, Prover
from impact_check.mending.repair import Repair, last_resorts
from impact_check.model.paths import is_external, is_source
from impact_check.model.walk import walk


class Project(Protocol):
    """What is known of the build."""

    def jobs_reading(self, paths: Collection[str]) -> list[Job]:
        """Returns each compilation that may read any of the files. The same one is always the same object."""

    def files_of(self, units: Collection[str]) -> Iterable[str]:
        """Returns the files that the units may read."""

    def is_compiled(self, path: str) -> bool:
        """Tells whether any compilation reads the file."""


class Step(Struct, frozen=True):
    """A cut that was made."""

    plan: Plan
    codebase: Codebase  # after it


class Mending(Struct, frozen=True):
    steps: list[Step]
    refused: dict[Cut, str]  # with the reason
    edits: dict[str, Edit]
    proven: list[Job]
    unprovable: dict[Job, str]
    unbuilt: list[str]  # files that read a cut line, but that no proven compilation reads


def mend(
    codebase: Codebase,
    cuts: Sequence[Cut],
    project: Project,
    prover: Prover,
    is_worthwhile: Callable[[Codebase, Step], bool],
    *,
    is_named: bool = False,
) -> Mending:
    """Returns the edits that make as many of the cuts as can be proven."""
    search = _Search(codebase, cuts, project, prover, is_named)
    while steps := search.steps():
        if failures := search.check(steps):
            search.learn(steps, failures)
        elif not search.refuse_unproven(steps) and not search.refuse_idle(steps, is_worthwhile):
            break
    edits = _edits(codebase, steps)
    jobs = project.jobs_reading(edits)
    read = prover.files_read(jobs)
    dependents = walk([step.plan.cut.path for step in steps], codebase.includers)
    return Mending(
        steps,
        {cut: search.refused[cut] for cut in cuts if cut in search.refused},
        edits,
        proven=[job for job in jobs if job not in prover.unprovable],
        unprovable={job: prover.unprovable[job] for job in jobs if job in prover.unprovable},
        unbuilt=sorted({*dependents, *edits} - read - {job.unit for job in jobs}),
    )


def _edits(original: Codebase, steps: Sequence[Step]) -> dict[str, Edit]:
    edited = steps[-1].codebase.edited if steps else {}
    return {path: Edit(original.contents(path), contents) for path, contents in edited.items()}


def _is_for_less(plan: Plan, need: Need) -> tuple[bool, bool]:
    """Returns a key that sorts first the needs which undo most of a cut: headers that take back all of it."""
    return bool(need.forward) or need.header != plan.cut.target, is_source(need.path)


class _Search:
    def __init__(self, codebase: Codebase, cuts: Sequence[Cut], project: Project, prover: Prover, is_named: bool):
        self._codebase, self._project, self._prover, self._is_named = codebase, project, prover, is_named
        self._learnt: dict[Cut, list[Need]] = {cut: [] for cut in cuts}
        self._planned: list[Step] = []  # the first few steps, which still hold
        self.refused: dict[Cut, str] = {}

    def steps(self) -> list[Step]:
        """Returns a step for each cut that is not refused, given what is learnt so far."""
        done = {step.plan.cut for step in self._planned}
        for cut in [cut for cut in self._learnt if cut not in done and cut not in self.refused]:
            codebase = self._planned[-1].codebase if self._planned else self._codebase
            plan = plan_includer(codebase, cut, is_named=self._is_named)
            if not plan.obstacle:
                plan = plan_dependents(plan, is_compiled=self._project.is_compiled, known=self._learnt[cut])
                plan = without_spare_declarations(plan, self._learnt[cut])
            if plan.obstacle:
                self.refused[cut] = plan.obstacle
            else:
                self._planned.append(Step(plan, codebase.after(carry_out(plan), plan.edges())))
        return list(self._planned)

    def check(self, steps: list[Step], jobs: list[Job] | None = None) -> list[Failure]:
        edits = _edits(self._codebase, steps)
        jobs = jobs or self._project.jobs_reading(edits)
        files = self._project.files_of({job.unit for job in jobs})
        self._prover.copy((path for path in files if not is_external(path)), self._codebase.contents)
        return self._prover.check(jobs, edits)

    def learn(self, steps: list[Step], failures: list[Failure]) -> None:
        """Adds at least one need, or refuses a cut. So the search ends."""
        has_learnt = False
        for failure in failures:
            suspects = [steps[count - 1].plan for count in self._suspects(steps, failure.job)]
            for plan, need in Repair(steps[-1].codebase, suspects).needs(failure.problems):
                has_learnt |= self._add(plan, need)
        if not has_learnt:
            plan, failure = self._first_to_fail(steps, failures[0])
            problem = failure.problems[0]
            if not any(self._add(plan, need) for need in last_resorts(plan, failure.job.unit, problem)):
                self._refuse(plan.cut, f"{failure.job.unit} fails without it, at {problem}")

    def refuse_unproven(self, steps: list[Step]) -> bool:
        """Refuses the first cut that no compilation could prove, and tells whether there was one."""
        for cut in (step.plan.cut for step in steps):
            jobs = self._project.jobs_reading([cut.path])
            if cut.path not in self._prover.files_read(jobs):
                causes = (
                    f"{job.unit}: {self._prover.unprovable[job]}" for job in jobs if job in self._prover.unprovable
                )
                self._refuse(cut, f"nothing proves it, since {next(causes, f'no unit of the build reads {cut.path}')}")
                return True
        return False

    def refuse_idle(self, steps: list[Step], is_worthwhile: Callable[[Codebase, Step], bool]) -> bool:
        """Refuses the first cut that saves nothing once all is mended, and tells whether there was one."""
        for before, step in zip([self._codebase, *(step.codebase for step in steps)], steps, strict=False):
            if not is_worthwhile(before, step):
                need = min(step.plan.needs, key=partial(_is_for_less, step.plan), default=None)
                example = f" ({need.reason})" if need else ""
                self._refuse(
                    step.plan.cut, f"it saves nothing, since each unit gets or needs the header anyway{example}"
                )
                return True
        return False

    def _suspects(self, steps: list[Step], job: Job) -> list[int]:
        """Returns the numbers, from 1, of the steps that change the includes of a file that the job reads."""
        read = set(self._project.files_of([job.unit]))
        return [count for count, step in enumerate(steps, 1) if not read.isdisjoint(step.plan.edges())]

    def _first_to_fail(self, steps: list[Step], failure: Failure) -> tuple[Plan, Failure]:
        """Returns the cut with which the job starts to fail, and how it then fails."""
        suspects = self._suspects(steps, failure.job)
        for count in suspects[:-1]:
            if failures := self.check(steps[:count], [failure.job]):
                return steps[count - 1].plan, failures[0]
        return steps[suspects[-1] - 1 if suspects else -1].plan, failure

    def _add(self, plan: Plan, need: Need) -> bool:
        """Tells whether the need was new."""
        known = (*plan.needs, *self._learnt[plan.cut])
        if any((one.path, one.header, one.forward) == (need.path, need.header, need.forward) for one in known):
            return False
        self._learnt[plan.cut].append(need)
        self._forget_from(plan.cut)
        return True

    def _refuse(self, cut: Cut, reason: str) -> None:
        self.refused[cut] = reason
        self._forget_from(cut)

    def _forget_from(self, cut: Cut) -> None:
        planned = [step.plan.cut for step in self._planned]
        if cut in planned:
            del self._planned[planned.index(cut) :]
