"""The policy's view of the files: its `sources` made ready for use, and the parts that match nothing."""

from collections.abc import Collection, Iterator
from posixpath import normpath

from impact_check.model.paths import is_source, nothing
from impact_check.model.sources import Layout
from impact_check.policy.globs import Globs
from impact_check.policy.schema import Policy


def _tidy(path: str) -> str:
    return normpath(path.strip().replace("\\", "/").lstrip("/") or ".")


def _folder(path: str) -> str:
    return "" if _tidy(path) == "." else f"{_tidy(path)}/"


def layout_of(policy: Policy) -> Layout:
    sources = policy.rules.sources
    return Layout(
        sources.units or is_source,
        sources.exclude or nothing,
        sources.rebuild_all or nothing,
        tuple(map(_folder, sources.include_dirs)),
        tuple(map(_tidy, sources.force_includes)),
        tuple((Globs([pattern]), product) for pattern, product in sources.generated.items()),
        tuple(dict.fromkeys(sources.platforms)),
        tuple((Globs([pattern]), round(time.seconds * 1e6)) for pattern, time in sources.weights.items()),
        repr(sources),
    )


def idle_entries(policy: Policy, head: Collection[str], base: Collection[str]) -> list[str]:
    """A warning for each glob, folder and file in the policy that matches no path on either side."""
    idle = list(_idle_entries(policy, head))
    return [warning for warning in _idle_entries(policy, base) if warning in idle] if idle else []


def _idle_entries(policy: Policy, paths: Collection[str]) -> Iterator[str]:
    def warning(place: str, entry: str) -> str:
        advice = f"For an external header, write <{entry}>." if ".to[" in place else "Correct it, or remove it."
        return f"{policy.name}:{policy.line(place)}: {entry} matches no file. {advice}"

    for place, globs in _globs(policy):
        for pattern in globs.unused(paths) if globs else ():
            yield warning(f"{place}[{globs.patterns.index(pattern) if globs else 0}]", pattern)
    sources = policy.rules.sources
    for at, folder in enumerate(sources.include_dirs):
        prefix = _folder(folder)
        if not any(path.startswith(prefix) for path in paths):
            yield warning(f"sources.include_dirs[{at}]", folder)
    for at, header in enumerate(sources.force_includes):
        ending = f"/{_tidy(header)}"
        if ending[1:] not in paths and not any(path.endswith(ending) for path in paths):
            yield warning(f"sources.force_includes[{at}]", header)


def _globs(policy: Policy) -> Iterator[tuple[str, Globs | None]]:
    rules = policy.rules
    yield from ((f"overrides[{at}].paths", entry.paths) for at, entry in enumerate(rules.overrides))
    yield from ((f"components[{at}].units", entry.units) for at, entry in enumerate(rules.components))
    yield from ((f"waivers[{at}].paths", entry.paths) for at, entry in enumerate(rules.waivers))
    yield from ((f"budgets[{at}].paths", entry.paths) for at, entry in enumerate(rules.budgets))
    for at, rule in enumerate(rules.forbid):
        yield f"forbid[{at}].from", rule.source
        yield f"forbid[{at}].to", rule.target
    for key in ("units", "exclude", "rebuild_all"):
        yield f"sources.{key}", getattr(rules.sources, key)
    yield from ((f"sources.generated.{glob}", Globs([glob])) for glob in rules.sources.generated)
