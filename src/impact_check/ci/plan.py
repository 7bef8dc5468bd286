"""A check as a hook or a CI job calls for it. The module of each host has a `plan` that makes one."""

from collections.abc import Callable

from msgspec import Struct, structs

from impact_check.check import Measurement, measure
from impact_check.model.report import Report
from impact_check.request import Request
from impact_check.verdict import conclude
lazy from impact_check.ci.own_evidence import first_touching, without_database
lazy from impact_check.git import lines

_SEVERITY = ("pass", "warn", "fail")


class Plan(Struct, frozen=True):
    request: Request
    notes: tuple[str, ...] = ()  # for the report
    labels: bool = False  # there is a pull request to label
    landed: bool = False  # The change is past review, and whatever label waived it is out of sight.
    fetch_messages: Callable[[], bool] | None = None  # says whether the range lacked any commits
    proposed: list[str] = []  # the paths that a pull request changes
    reviewed: str | None = None  # the commit that reviewers see, if a test merge is judged in its place

    def carry_out(self) -> tuple[Measurement, Report]:
        """Returns the measurement and its report."""
        measurement, report = self._check(self.request)
        notes = list(self.notes)
        # The request's new flags count towards the rebuild, but they could also hide an include.
        database = measurement.database if self.proposed and report.verdict != "fail" else None
        if database and (path := first_touching(measurement.repository.root, self.proposed, database.build.flag_files)):
            scanned = self._check(without_database(self.request, measurement.policy))
            if _SEVERITY.index(scanned[1].verdict) > _SEVERITY.index(report.verdict):
                measurement, report = scanned
                notes.append(f"This request changes {path}, which holds compiler flags, so the sources were scanned.")
        return measurement, structs.replace(report, warnings=[*notes, *report.warnings])

    def placed(self, report: Report, measurement: Measurement) -> Report:
        """Returns the report with a line for each finding, numbered as reviewers see the file."""
        report = lines.with_lines(report, measurement.repository, measurement.range)
        return (
            lines.as_in(report, measurement.repository, measurement.range, self.reviewed) if self.reviewed else report
        )

    def _check(self, request: Request) -> tuple[Measurement, Report]:
        measurement = measure(request)
        report = conclude(measurement, request)
        # History can be dear to fetch, and trailers matter only once there is something to waive.
        if report.findings and self.fetch_messages and self.fetch_messages():
            report = conclude(measurement, request)
        return measurement, report
