"""A first policy for a repository: limits fitted to its history, and the text of the file. Pure."""

import json
import math
import re
from collections.abc import Sequence

from msgspec import Struct

from impact_check.model.history import Cause

ENOUGH_COMMITS = 25  # With fewer, one in fifty rounds to none.
STOP_ONE_IN, WARN_ONE_IN = 50, 10


class Sample(Struct, frozen=True):
    """What one commit did. Both figures are percentages."""

    commit: str
    subject: str
    rebuild: float
    growth: float  # that which spreads
    cause: Cause | None = None


class Limits(Struct, frozen=True):
    """Percentages. The defaults are those of the example policy."""

    rebuild_warn: float = 25
    growth_warn: float = 0.25
    growth_fail: float = 1


# However calm a history was, a tighter limit would stop changes that nobody minds.
FLOOR = Limits(rebuild_warn=25, growth_warn=0.25, growth_fail=0.5)


class Draft(Struct, frozen=True):
    samples: list[Sample]
    limits: Limits | None  # None if history says too little
    exclude: list[str]
    include_dirs: list[str]
    doubtful_dirs: list[str]
    notes: list[str] = []  # on what the replay could not see

    @property
    def stopped(self) -> list[Sample]:
        limit = (self.limits or Limits()).growth_fail
        return sorted((sample for sample in self.samples if sample.growth > limit), key=lambda one: -one.growth)


def fit_limits(samples: Sequence[Sample]) -> Limits | None:
    """Returns the limits that few of these commits break, but none under the floor; None for too few commits."""
    if len(samples) < ENOUGH_COMMITS:
        return None
    growth, rebuild = [sample.growth for sample in samples], [sample.rebuild for sample in samples]
    fail = _passing_all_but(growth, STOP_ONE_IN, FLOOR.growth_fail)
    return Limits(
        rebuild_warn=min(math.ceil(_passing_all_but(rebuild, WARN_ONE_IN, FLOOR.rebuild_warn)), 99),
        growth_warn=min(_passing_all_but(growth, WARN_ONE_IN, FLOOR.growth_warn), fail / 2),
        growth_fail=fail,
    )


def _passing_all_but(values: list[float], one_in: int, floor: float) -> float:
    """Returns the roundest limit that one value in so many is above, or the floor if that is higher."""
    ranked = sorted(values, reverse=True)
    stopped = max(round(len(ranked) / one_in), 1)
    low, high = ranked[stopped], ranked[stopped - 1]
    if low <= floor:
        return floor
    rounded = (round(math.ceil(round(low / step, 9)) * step, 4) for step in (5, 1, 0.5, 0.1, 0.05, 0.01))
    # A limit far above the commits that pass would let through what this history never saw.
    return next((limit for limit in rounded if limit < high and limit <= 2 * low), math.ceil(low * 100) / 100)


def write(draft: Draft) -> str:
    """Returns the text of the policy file."""
    limits = draft.limits or Limits()
    origin = "There was too little history to fit limits to, so these are the example's."
    if draft.limits:
        stopped = len(draft.stopped) or "none"
        origin = f"Fitted to the last {len(draft.samples)} commits, of which it would have stopped {stopped}."
    lines = [
        f"# The policy of impact-check. {origin}",
        "",
        "# The units that a change recompiles, once. Any edit to a core header is wide, so this only warns.",
        f"rebuild: {{warn: {limits.rebuild_warn:g}%}}",
        "",
        "# What a change adds to every later build, as a share of the build's cost.",
        f"growth: {{warn: {limits.growth_warn:g}%, fail: {limits.growth_fail:g}%}}",
    ]
    if draft.exclude or draft.include_dirs or draft.doubtful_dirs:
        lines += ["", "sources:" if draft.exclude or draft.include_dirs else "# sources:"]
    if draft.exclude:
        lines += ["  # Vendored code and test inputs: no units here, but includes are still followed.", "  exclude:"]
        lines += [f"    - {scalar(glob)}" for glob in draft.exclude]
    if draft.include_dirs:
        lines += ["  # Some names match several files. These folders win; check that they do in your build."]
        lines += [f"  include_dirs: [{', '.join(map(scalar, draft.include_dirs))}]"]
    elif draft.doubtful_dirs:
        lines += [
            "  # Some names match several files, and all of them count. List a folder only if it wins for every unit:",
            "  # its files then hide their namesakes. These often win, but not always, so a compile database is safer.",
        ]
        lines += [f"  # include_dirs: [{', '.join(map(scalar, draft.doubtful_dirs))}]"]
    return "\n".join(lines) + "\n"


def scalar(text: str) -> str:
    """Returns the text as YAML, in quotes only if it needs them."""
    plain = re.fullmatch(r"[\w.][\w./*+-]*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())
