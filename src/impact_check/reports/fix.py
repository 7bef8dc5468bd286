"""What `fix` did, for a terminal or a program."""

import json
import shlex
from collections.abc import Iterator, Sequence

from msgspec import structs

from impact_check.model import words
from impact_check.model.fix import Fix, Made
from impact_check.model.paths import is_external
from impact_check.policy.draft import scalar
from impact_check.policy.globs import escaped
from impact_check.reports.json import SCHEMA
from impact_check.reports.text import Page

_SHOWN = 5


def as_text(fix: Fix, page: Page) -> str:
    blocks = [list(_cuts(fix, page)), list(_proof(fix, page)), list(_holding(fix, page))]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def as_json(fix: Fix) -> str:
    data = {
        "schema": SCHEMA,
        "patch": fix.patch.decode(errors="surrogateescape"),
        "files": fix.files,
        "applied": fix.applied,
        "seconds": round(sum(made.seconds for made in fix.made), 6),
        "cuts": [
            structs.asdict(made.include)
            | {"seconds": round(made.seconds, 6), "percent": round(made.percent, 6)}
            | {"instead": made.instead, "moved_to": made.moved_to}
            for made in fix.made
        ],
        "refused": [structs.asdict(one.include) | {"reason": one.reason} for one in fix.refused],
        "unmendable": fix.unmendable,
        "compiled": fix.compiled,
        "unproven": [structs.asdict(one) for one in fix.unproven],
        "unbuilt": fix.unbuilt,
        "policy": "".join(f"{line}\n" for line in _rules(fix.made)),
        "budget_command": _budget_command(fix.made),
        "warnings": fix.warnings,
    }
    return json.dumps(data, indent=2) + "\n"


def _cuts(fix: Fix, page: Page) -> Iterator[str]:
    if not (fix.made or fix.refused or fix.unmendable):
        yield "Nothing to mend."
    for made in fix.made:
        yield page.line(f"cut   {made.include.place}  {made.include.text}  {_saving([made])}", hang=6)
        if made.instead:
            yield page.line(f"in its place: {' '.join(made.instead)}", 6)
        if made.moved_to:
            yield page.line(f"{words.count(len(made.moved_to), 'file')} relied on it: {_some(made.moved_to)}", 6)
    for refused in fix.refused:
        yield page.line(f"kept  {refused.include.place}  {refused.include.text}", hang=6)
        yield page.line(refused.reason, 6)
    for summary in fix.unmendable:
        yield page.line(f"No include line is to blame for this, so no patch can mend it: {summary}", hang=0)


def _proof(fix: Fix, page: Page) -> Iterator[str]:
    if fix.has_failed:
        yield "No patch was found."
    if not fix.patch:
        return
    files, compiled = words.count(len(fix.files), "file"), words.count(fix.compiled, "compilation")
    edits = f"Edited {files}, which" if fix.applied else f"The patch edits {files} and"
    yield page.line(f"{edits} {_saving(fix.made)} of parsing in every full build.", hang=0)
    yield page.line(f"Compiled: {compiled}, with no new error or warning and no #if flipped.", hang=0)
    for one in fix.unproven[:_SHOWN]:
        yield page.line(f"not proven: {one.unit}: {one.reason}")
    if rest := fix.unproven[_SHOWN:]:
        yield page.line(f"not proven: {words.count(len(rest), 'more unit')}; --format json lists them")
    if edited := [path for path in fix.unbuilt if path in fix.files]:
        yield page.line(f"edited, but not in this build: {_some(edited)}")
    if others := [path for path in fix.unbuilt if path not in fix.files]:
        yield page.line(f"not in this build, and may rely on a cut line: {_some(others)}")
    if public := sorted({made.include.path for made in fix.made if "include" in made.include.path.split("/")}):
        yield page.line(f"If other projects include {_some(public)}, they may rely on a cut line too.", hang=0)


def _holding(fix: Fix, page: Page) -> Iterator[str]:
    if rules := list(_rules(fix.made)):
        yield page.line("To keep it so, add this to the policy:")
        yield from (f"  {words.printable(line)}" for line in rules)
    if command := _budget_command(fix.made):
        when = "" if fix.applied else "apply the patch, then "
        yield page.line(f"To hold {'the other cuts' if rules else 'the gain'}, {when}add the budgets that this prints:")
        yield f"  {words.printable(command)}"


def _budget_command(cuts: list[Made]) -> str:
    """Returns the command that gives a budget to each file whose cut gets no `forbid` rule, or an empty string."""
    paths = dict.fromkeys(made.include.path for made in cuts if not made.is_held_by_forbid)
    return shlex.join(["impact-check", "budget", *paths]) if paths else ""


def _rules(cuts: list[Made]) -> Iterator[str]:
    """Yields the lines of a `forbid` block that fails a change which undoes a cut."""
    targets: dict[str, list[str]] = {}
    for made in cuts:
        if made.is_held_by_forbid:
            targets.setdefault(made.include.path, []).append(made.include.target)
    if targets:
        yield "forbid:"
    for path, some in targets.items():
        yield f"  - from: [{_glob(path)}]"
        yield f"    to: [{', '.join(map(_glob, some))}]"
        yield "    reason: It was cut to keep the build quick."


def _glob(path: str) -> str:
    """Returns YAML for a glob that matches only this path. With no slash, it would match in every folder."""
    return scalar(escaped(path if "/" in path or is_external(path) else f"/{path}"))


def _saving(cuts: list[Made]) -> str:
    seconds, percent = sum(made.seconds for made in cuts), sum(made.percent for made in cuts)
    return f"saves {words.duration(max(seconds, 0))} ({words.percent(max(percent, 0))})"


def _some(paths: Sequence[str]) -> str:
    return ", ".join(paths[:_SHOWN]) + (f" and {len(paths) - _SHOWN:,} more" if paths[_SHOWN:] else "")
