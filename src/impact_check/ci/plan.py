"""A check as a hook or a CI job calls for it. The module of each host has a `plan` that makes one."""

from collections.abc import Callable

from msgspec import Struct, structs

from impact_check.check import Measurement, measure
from impact_check.model.report import Report
from impact_check.request import Request
from impact_check.verdict import conclude


class Plan(Struct, frozen=True):
    request: Request
    notes: tuple[str, ...] = ()  # for the report
    labels: bool = False  # there is a pull request to label
    landed: bool = False  # The change is past review, and whatever label waived it is out of sight.
    fetch_messages: Callable[[], bool] | None = None  # says whether the range lacked any commits

    def carry_out(self) -> tuple[Measurement, Report]:
        measurement = measure(self.request)
        report = conclude(measurement, self.request)
        # History can be dear to fetch, and trailers matter only once there is something to waive.
        if report.findings and self.fetch_messages and self.fetch_messages():
            report = conclude(measurement, self.request)
        return measurement, structs.replace(report, warnings=[*self.notes, *report.warnings])
