"""The report for programs. Equal input gives equal bytes."""

import json

from msgspec import structs

from impact_check.model.graph import Chain, Hop
from impact_check.model.impact import Blame
from impact_check.model.ledger import remainder
from impact_check.model.report import Finding, Report

SCHEMA = 1


def render(report: Report) -> str:
    # The standard encoder can write file names that are not UTF-8.
    return json.dumps(as_data(report), indent=2) + "\n"


def as_data(report: Report) -> dict[str, object]:
    rebuild, growth = report.rebuild, report.growth
    return {
        "schema": SCHEMA,
        "verdict": report.verdict,
        "range": report.range,
        "policy": report.policy,
        "units_total": report.units_total,
        "rebuild": structs.asdict(rebuild)
        | {
            "percent": round(rebuild.percent, 4),
            "seconds": rebuild.seconds and round(rebuild.seconds, 3),
            "recorded": rebuild.recorded and structs.asdict(rebuild.recorded),
        },
        "growth": {
            "measured": report.has_growth,
            "seconds": round(growth.seconds, 6),
            "percent": round(growth.percent, 6),
            "local_seconds": round(growth.local_seconds, 6),
            "build_percent": growth.build_percent and round(growth.build_percent, 6),
            "platform": growth.platform,
            "bytes": growth.bytes,
            "units": growth.units,
            "includes": list(map(_priced, growth.includes)),
            "removed": list(map(_priced, growth.removed)),
            "unpriced": growth.unpriced,
            "text": [structs.asdict(file) for file in growth.text],
            "remainder_seconds": round(remainder(growth), 6),
        },
        "changes": [
            {key: value for key, value in structs.asdict(change).items() if value is not None}
            for change in report.changes
        ],
        "components": [structs.asdict(component) for component in report.components],
        "findings": [_finding(finding) for finding in report.findings],
        "blind_spots": [{"path": spot.path, "message": spot.message} for spot in report.blind_spots],
        "hints": report.hints,
        "warnings": report.warnings,
    }


def _priced(line: Blame) -> dict[str, object]:
    figures = {"seconds": round(line.seconds, 6), "bytes": line.bytes, "units": line.units, "shared": line.shared}
    return _include(line.include) | figures | {"chain": _chain(line.chain)}


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "level": finding.level,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "waived": finding.waived,
        "waiver": finding.waiver,
        "fix": finding.fix,
        "policy_line": finding.policy_line,
        "chain": _chain(finding.chain),
        "carriers": [_include(carrier.include) | {"units": carrier.units} for carrier in finding.carriers],
    }


def _include(hop: Hop) -> dict[str, object]:
    return structs.asdict(hop)


def _chain(chain: Chain) -> list[dict[str, object]]:
    return [_include(hop) for hop in chain]
