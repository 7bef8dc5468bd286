"""The policy file's shape. The JSON Schema for editors is made from these classes."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from impact_check.model.paths import is_external
from impact_check.model.report import Level, WaiverKind
from impact_check.policy.days import Day
from impact_check.policy.globs import Globs
from impact_check.policy.limits import Duration, GrowthLimits, Limits, ReachLimits, RebuildLimits

type Platform = Literal[
    "linux", "windows", "macos", "android", "ios", "freebsd", "netbsd", "openbsd", "cygwin", "emscripten", "none"
]
type Text = Annotated[str, Meta(pattern=r"\S")]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Gate[L: Limits](Section, frozen=True):
    """A limit is broken when the value is above it."""

    warn: L | None = None
    fail: L | None = None

    def __post_init__(self) -> None:
        for warn in self.warn.each if self.warn else ():
            for fail in self.fail.each if self.fail else ():
                if warn.measure == fail.measure and warn.value > fail.value:
                    raise ValueError(f"warn ({warn.text}) is above fail ({fail.text}). Swap them, or drop one.")


class Override(Section, frozen=True):
    """These changed files leave the overall total for one of their own. The last match wins."""

    paths: Globs
    rebuild: Gate[RebuildLimits] | None = None
    growth: Gate[GrowthLimits] | None = None


class Component(Section, frozen=True):
    """Further limits on a part of the units. Reports group by components."""

    name: Text
    units: Globs
    rebuild: Gate[RebuildLimits] | None = None
    growth: Gate[GrowthLimits] | None = None


class Forbid(Section, frozen=True):
    """New dependencies, direct or transitive. Write an external header as <name>."""

    source: Globs = field(name="from")
    target: Globs = field(name="to")
    reason: str = ""
    level: Level = "fail"


class Budget(Section, frozen=True):
    """Holds each file that matches. A change breaks it only by raising a value and leaving it above."""

    paths: Globs
    cost: Duration | None = None
    reach: ReachLimits | None = None
    level: Level = "fail"

    def __post_init__(self) -> None:
        if not self.cost and not self.reach:
            raise ValueError("This budget limits nothing. Add a cost (300ms), a reach (40%) or both.")
        if self.cost and self.paths.patterns and all(map(is_external, self.paths.patterns)):
            raise ValueError("No change can raise the cost of an external header. Give it a reach instead.")


class Waiver(Section, frozen=True):
    """The change is judged as if these files had not changed, through the last day given."""

    paths: Globs
    reason: Text
    until: Day | None = None


class Sources(Section, frozen=True):
    """What the units are and how their includes are found."""

    units: Globs | None = None
    exclude: Globs | None = None
    include_dirs: list[str] = []
    force_includes: list[Text] = []
    generated: dict[Text, Text] = {}
    rebuild_all: Globs | None = None
    compile_commands: Text | None = None
    graphs: list[Text] = []
    platforms: Annotated[list[Platform], Meta(min_length=1)] = field(
        default_factory=lambda: ["linux", "windows", "macos"]
    )
    weights: dict[Text, Duration] = {}


class Rules(Section, frozen=True):
    """The policy of impact-check. Every key is optional, and globs follow gitignore."""

    rebuild: Gate[RebuildLimits] | None = None
    growth: Gate[GrowthLimits] | None = None
    overrides: list[Override] = []
    components: list[Component] = []
    forbid: list[Forbid] = []
    budgets: list[Budget] = []
    new_cycles: Literal["allow", "warn", "fail"] = "allow"
    waivers: list[Waiver] = []
    waive_by: list[WaiverKind] = field(default_factory=lambda: ["trailer", "label"])
    sources: Sources = field(default_factory=Sources)


class Policy(Struct, frozen=True):
    rules: Rules = field(default_factory=Rules)
    name: str | None = None  # of the file; None if there is none
    lines: dict[str, int] = {}  # by place, such as `overrides[0].rebuild.warn`

    def line(self, place: str) -> int:
        """Of the place, or of the nearest one around it."""
        while place and place not in self.lines:
            place = place[: max(place.rfind("."), place.rfind("["), 0)]
        return self.lines.get(place, 1)


def json_schema() -> dict[str, Any]:
    def describe(kind: type) -> dict[str, Any]:
        if kind is Duration:
            return {"type": "string", "pattern": Duration.pattern, "description": "A time, such as 400ms."}
        if kind is Day:
            return {"type": "string", "description": "A date, such as 2027-06-30 or 30 June 2027."}
        if not issubclass(kind, Limits):
            return {"type": "array", "items": {"type": "string"}}
        one = [{"type": "integer", "minimum": 0}, {"type": "string", "pattern": kind.pattern}]
        return {"description": kind.examples, "anyOf": [*one, {"type": "array", "items": {"anyOf": one}}]}

    schema = msgspec.json.schema(Rules, schema_hook=describe)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
