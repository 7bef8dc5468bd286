"""What a stretch of history did to the cost of the build. Every cost is in seconds of parsing."""

from datetime import date

from msgspec import Struct

from impact_check.model.graph import Hop

_NOTABLE = 0.01  # percent. A smaller growth or saving puts no commit on a list.


class Period(Struct, frozen=True):
    """A stretch of history as the user names it. Each bound that is given applies."""

    revision: str | None = None  # A..B, or A for A..HEAD
    since: date | None = None
    commits: int | None = None


class Commit(Struct, frozen=True):
    """A commit on the first-parent line. A merge stands for everything that it brought in."""

    id: str
    parent: str
    date: str  # the day of the commit, as 2027-06-30
    subject: str


class Total(Struct, frozen=True):
    """The whole build at one commit."""

    units: int
    seconds: float
    by_component: tuple[float, ...] = ()  # in the order of `History.components`


class Parts(Struct, frozen=True):
    """A change in the whole build's cost, by cause. The parts add up to the change."""

    new_units: float = 0.0
    removed_units: float = 0.0
    headers: float = 0.0  # growth that spreads, which is what limits judge
    sources: float = 0.0  # what sources add to themselves alone
    other: float = 0.0  # what no check counts as growth, such as a change of guess


class Cause(Struct, frozen=True):
    """The line or the file that did most to a commit's growth, in that growth's direction."""

    path: str
    seconds: float  # negative for a saving
    units: int
    include: Hop | None = None  # None for the file's own code. A saving's line is numbered as in the parent.
    mostly: str | None = None  # a file below the include that is most of its cost
    alike: int = 0  # the commit's other lines for the same header


class Step(Struct, frozen=True, kw_only=True):
    """One commit, measured as the check of that commit measures it."""

    commit: Commit
    total: Total
    parts: Parts
    growth_seconds: float
    growth_percent: float
    platform: str | None = None  # of the growth, if platforms differ
    spread_percent: float  # `parts.headers`, as a limit sees it
    rebuild_percent: float
    include: Hop | None = None  # the dearest that it added
    cause: Cause | None = None


class History(Struct, frozen=True, kw_only=True):
    start: str  # the commit before the first step
    before: Total
    steps: list[Step]  # oldest first
    components: list[str] = []
    platform: str | None = None  # of the totals and the parts, if platforms differ
    cut_short: str = ""  # why it does not reach as far back as was asked
    warnings: list[str] = []

    @property
    def after(self) -> Total:
        return self.steps[-1].total if self.steps else self.before

    @property
    def parts(self) -> Parts:
        return Parts(*(sum(getattr(step.parts, name) for step in self.steps) for name in Parts.__struct_fields__))

    def dearest(self) -> list[Step]:
        """Returns the steps that grew the build, the dearest first."""
        grown = (step for step in self.steps if step.growth_percent >= _NOTABLE)
        return sorted(grown, key=lambda step: -step.growth_seconds)

    def best(self) -> list[Step]:
        """Returns the steps that made the build lighter, the best first."""
        lightened = (step for step in self.steps if step.growth_percent <= -_NOTABLE)
        return sorted(lightened, key=lambda step: step.growth_seconds)
