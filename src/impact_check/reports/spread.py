"""A small Mermaid picture of a change. As in every picture, arrows point at what is included."""

from collections.abc import Iterator

from impact_check.model import words
from impact_check.model.ledger import figure
from impact_check.model.report import Report
from impact_check.reports.markup import clipped, mermaid_label

_FILES = 4
_BRANCHES = 3


def mermaid(report: Report) -> str:
    nodes: dict[str, str] = {}
    arrows = []
    for start, label, end in dict.fromkeys(_arrows(report)):
        first, second = (nodes.setdefault(name, f"n{len(nodes)}") for name in (start, end))
        arrows.append(f"  {first} -->|{mermaid_label(label)}| {second}")
    boxes = [f"  {node}[{mermaid_label(clipped(name))}]" for name, node in nodes.items()]
    return "\n".join(["```mermaid", "flowchart LR", *boxes, *arrows, "```"]) if arrows else ""


def _arrows(report: Report) -> Iterator[tuple[str, str, str]]:
    total = f"{len(report.rebuild.units):,} of {words.count(report.units_total, 'unit')}"
    carriers = {finding.path: finding.carriers for finding in report.findings if finding.carriers}
    widest = sorted((change for change in report.changes if change.units), key=lambda change: -change.units)[:_FILES]
    savings = [line for line in report.growth.removed if line.seconds]
    priced = sorted([*report.growth.includes, *savings], key=lambda line: -abs(line.seconds))
    for change in widest:
        lines = [line for line in priced if line.include.path == change.path]
        for line in lines[:_BRANCHES]:
            label = figure(line.seconds) if line.seconds else "new"
            yield change.path, f"removed, {label}" if line.seconds < 0 else label, line.include.target
        through = carriers.get(change.path, [])[:_BRANCHES]
        for at, carrier in enumerate(through):
            place = f"line {carrier.include.line}" if carrier.include.line else "forced"
            yield total, f"{carrier.units:,} more" if at else f"{carrier.units:,}", carrier.include.path
            yield carrier.include.path, place, change.path
        if rest := change.units - sum(carrier.units for carrier in through):
            yield total, f"{rest:,} more" if through else f"{rest:,}", change.path
    for component in sorted(report.components, key=lambda component: -component.rebuild)[:_FILES]:
        if component.rebuild:
            yield component.name, f"{component.rebuild:,}", total
