"""Divides a change between the overall limits and the overrides. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import structs

from impact_check.model.change import Change
from impact_check.model.impact import Growth
from impact_check.policy.schema import Gate, Policy

type _Override = tuple[str, Gate[Any], str, list[Change]]  # its place in the policy, its limits, its name, its files


def by_override(policy: Policy, rule: str, changes: Sequence[Change]) -> tuple[list[Change], list[_Override]]:
    """The changed files that no override takes; then the others, by the last that matches and has the rule."""
    overrides = policy.rules.overrides
    having = [at for at, override in enumerate(overrides) if getattr(override, rule)][::-1]
    groups: dict[int | None, list[Change]] = defaultdict(list)
    for change in changes:
        groups[next((at for at in having if all(map(overrides[at].paths, change.paths))), None)].append(change)
    return groups.get(None, []), [
        (
            f"overrides[{at}].{rule}",
            getattr(overrides[at], rule),
            f" for {', '.join(overrides[at].paths.patterns)}",
            some,
        )
        for at, some in groups.items()
        if at is not None
    ]


def with_joint_cost(own: Growth, whole: Growth, overridden: list[Growth], changes: Sequence[Change]) -> Growth:
    """The growth that the overall limit bears. Files under different limits may add up to more than each does alone."""
    seconds = round(whole.seconds - sum(max(part.seconds, 0) for part in overridden), 6)
    size = whole.bytes - sum(max(part.bytes, 0) for part in overridden)
    units = whole.limited_units - sum(part.limited_units for part in overridden)
    is_dearer = seconds > max(own.seconds, 0)
    if not is_dearer and size <= max(own.bytes, 0) and units <= own.limited_units:
        return own
    paths = {change.path for change in changes}
    return structs.replace(
        own,
        seconds=seconds if is_dearer else own.seconds,
        percent=whole.percent * seconds / whole.seconds if is_dearer else own.percent,
        bytes=size if size > max(own.bytes, 0) else own.bytes,
        units=max(units, own.units),
        limited_units=max(units, own.limited_units),
        includes=[line for line in whole.includes if line.include.path in paths] or whole.includes,
    )
