"""The result of a check. Every format is written from this one value."""

from typing import Literal

from msgspec import Struct

from impact_check.model.change import BlindSpot, Status
from impact_check.model.graph import Chain
from impact_check.model.impact import Carrier, Growth

type Level = Literal["warn", "fail"]
type Verdict = Literal["pass", "warn", "fail"]
type Rule = Literal["rebuild", "growth", "forbid", "cycle", "budget"]
type WaiverKind = Literal["trailer", "label"]

WAIVER_TRAILER = "Impact-Waiver"
WAIVER_LABEL = "impact-waiver"


class Finding(Struct, frozen=True, kw_only=True):
    """One place to look. A rule that several lines break has a finding for each, with one summary."""

    rule: Rule
    level: Level
    summary: str  # what was measured, against which limit
    policy_line: int
    path: str
    line: int | None = None
    detail: str = ""  # this place's part in it
    chain: Chain = ()
    carriers: list[Carrier] = []
    fix: str
    waiver: str | None = None  # the reason

    @property
    def waived(self) -> bool:
        return self.waiver is not None

    @property
    def is_brief(self) -> bool:
        """Whether a line or two is enough. The includes behind a wide rebuild are seldom the author's to mend."""
        return self.rule == "rebuild" and (self.level == "warn" or self.waived)

    @property
    def message(self) -> str:
        return f"{self.summary}: {self.detail}" if self.detail else self.summary


class Recorded(Struct, frozen=True):
    """What a recorded graph contributed."""

    covers: int  # units
    only_there: list[str]  # affected units that the scan did not find


class Rebuild(Struct, frozen=True):
    units: list[str]
    percent: float
    certain: int  # units reached through unconditional, resolved includes alone
    ambiguous: int = 0  # units that count only because a name has several candidates
    ambiguous_names: list[str] = []  # the most used first
    seconds: float | None = None
    recorded: Recorded | None = None


class ChangedFile(Struct, frozen=True):
    path: str
    status: Status
    units: int
    old_path: str | None = None


class Component(Struct, frozen=True):
    name: str
    units_total: int
    rebuild: int
    growth_bytes: int
    growth_seconds: float


class Report(Struct, frozen=True, kw_only=True):
    range: str
    units_total: int
    rebuild: Rebuild
    growth: Growth
    changes: list[ChangedFile]
    components: list[Component]
    findings: list[Finding]  # worst first
    blind_spots: list[BlindSpot]
    warnings: list[str]  # about the set-up rather than the change
    hints: list[str] = []  # such as a budget that could be tighter
    policy: str | None  # the file's name
    waive_by: list[WaiverKind]
    has_growth: bool = True  # False where files are only supposed to change, so that there is no new text to measure
    limits_bytes: bool = False  # whether the policy has a growth limit in bytes

    @property
    def verdict(self) -> Verdict:
        levels = {finding.level for finding in self.findings if not finding.waived}
        return "fail" if "fail" in levels else "warn" if levels else "pass"
