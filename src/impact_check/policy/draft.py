"""A first policy for a repository: limits fitted to its history, and the folders to leave out. Pure."""

import json
import math
import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from impact_check.model.paths import folder_of, is_header, is_source, topmost

ENOUGH_COMMITS = 25  # With fewer, one in fifty rounds to none.
STOP_ONE_IN, WARN_ONE_IN = 50, 10

_VENDORED = r"(?:third|3rd)[-_]?party|vendor(?:ed)?|externals?|extern|_?deps"
_TEST_INPUT = r"inputs|test[-_]?(?:data|inputs?|files|cases)|fixtures"
_SET_APART = re.compile(
    rf"(?:[^/]+/)*?(?:{_VENDORED})/|(?:[^/]+/)*?[^/]*test[^/]*/(?:[^/]+/)*?(?:{_TEST_INPUT})/", re.I
)
_DATA = re.compile(r"(?:[^/]+/)*?(?:test[-_]?(?:data|inputs?)|fixtures)/", re.I)
# The sources in a lit or DejaGnu suite are fed to the tools under test, and no build compiles them.
_SUITE = re.compile(r"((?:[^/]+/)*?[^/]*(?<!unit)tests?(?:uite)?/)(?:lit\.[^/]*cfg[^/]*|(?:lib|config)/[^/]+\.exp)")


class Sample(Struct, frozen=True):
    """What one commit did. Both figures are percentages."""

    commit: str
    subject: str
    rebuild: float
    growth: float


class Limits(Struct, frozen=True):
    """The defaults are those of the example policy."""

    rebuild_warn: float = 25
    growth_warn: float = 0.25
    growth_fail: float = 1
    gainers: int = 100


class Draft(Struct, frozen=True):
    samples: list[Sample]
    limits: Limits | None  # None if history says too little
    exclude: list[str]
    include_dirs: list[str]
    doubtful_dirs: list[str]

    @property
    def stopped(self) -> list[Sample]:
        limit = (self.limits or Limits()).growth_fail
        return sorted((sample for sample in self.samples if sample.growth > limit), key=lambda one: -one.growth)


def folders_to_exclude(paths: Collection[str]) -> list[str]:
    """Globs for the topmost folders that hold vendored code or the inputs of tests."""
    folders = {folder_of(path) for path in paths if is_source(path) or is_header(path)}
    suites = tuple(
        {found[1] for path in paths if ("lit." in path or ".exp" in path) and (found := _SUITE.fullmatch(path))}
    )
    apart = {found[0] for folder in folders for pattern in (_SET_APART, _DATA) if (found := pattern.match(folder))}
    apart.update(suite for suite in suites if any(folder.startswith(suite) for folder in folders))
    outermost = topmost(apart)
    if all(path.startswith(outermost) for path in filter(is_source, paths)):
        return []  # Whatever its name, this is the project itself.
    return [re.sub(r"[][*?\\]|^[#!]", r"\\\g<0>", folder) + "**" for folder in outermost]


def fit_limits(samples: Sequence[Sample], units: int) -> Limits | None:
    if len(samples) < ENOUGH_COMMITS or not any(sample.growth > 0 for sample in samples):
        return None
    growth, rebuild = [sample.growth for sample in samples], [sample.rebuild for sample in samples]
    fail = _passing_all_but(growth, STOP_ONE_IN)
    return Limits(
        min(math.ceil(_passing_all_but(rebuild, WARN_ONE_IN)), 99),
        min(_passing_all_but(growth, WARN_ONE_IN), fail / 2),
        fail,
        min(max(units // 4, 5), 100),
    )


def _passing_all_but(values: list[float], one_in: int) -> float:
    """The roundest limit that one value in so many is above."""
    ranked = sorted(values, reverse=True)
    stopped = max(round(len(ranked) / one_in), 1)
    low, high = max(ranked[stopped], 0.01), ranked[stopped - 1]
    rounded = (round(math.ceil(round(low / step, 9)) * step, 4) for step in (5, 1, 0.5, 0.1, 0.05, 0.01, 0.001))
    # A limit far above the commits that pass would let through what this history never saw.
    return next((limit for limit in rounded if limit < high and limit <= 2 * low), math.ceil(low * 1000) / 1000)


def write(draft: Draft) -> str:
    limits = draft.limits or Limits()
    origin = "There was too little history to fit limits to, so these are the example's."
    if draft.limits:
        origin = (
            f"Fitted to the last {len(draft.samples)} commits, of which it would have stopped {len(draft.stopped)}."
        )
    lines = [
        f"# The policy of impact-check. {origin}",
        "",
        "# The units that a change recompiles, once. Any edit to a core header is wide, so this only warns.",
        f"rebuild: {{warn: {limits.rebuild_warn:g}%}}",
        "",
        f"# What a change adds to every later build. The {limits.gainers} are units that gain a header.",
        f"growth: {{warn: [{limits.growth_warn:g}%, {limits.gainers}], fail: {limits.growth_fail:g}%}}",
    ]
    if draft.exclude or draft.include_dirs or draft.doubtful_dirs:
        lines += ["", "sources:" if draft.exclude or draft.include_dirs else "# sources:"]
    if draft.exclude:
        lines += ["  # Vendored code and test inputs: no units here, but includes are still followed.", "  exclude:"]
        lines += [f"    - {_scalar(glob)}" for glob in draft.exclude]
    if draft.include_dirs:
        lines += ["  # Some names match several files. These folders win; check that they do in your build."]
        lines += [f"  include_dirs: [{', '.join(map(_scalar, draft.include_dirs))}]"]
    elif draft.doubtful_dirs:
        lines += [
            "  # Some names match several files, and all of them count. List a folder only if it wins for every unit:",
            "  # its files then hide their namesakes. These often win, but not always, so a compile database is safer.",
        ]
        lines += [f"  # include_dirs: [{', '.join(map(_scalar, draft.doubtful_dirs))}]"]
    return "\n".join(lines) + "\n"


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"[\w.][\w./*+-]*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())
