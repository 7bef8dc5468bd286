"""`impact-check init`: writes a policy fitted to the repository's history."""

import os
from collections.abc import Iterator

from impact_check.cli import terminal
from impact_check.cli.options import new_parser, request_from
from impact_check.git.repository import Repository
from impact_check.model import words
from impact_check.model.change import Selection
from impact_check.model.errors import CheckError
from impact_check.policy import draft
from impact_check.policy.load import FILE_NAMES
from impact_check.replay import draft_policy
from impact_check.reports.history import explain

_FOLDERS = 4  # named in the summary


def main(arguments: list[str]) -> int:
    parser = new_parser("init")
    parser.add_argument("--commits", type=int, default=200, metavar="N", help="how many to replay (default: 200)")
    parser.add_argument("--force", action="store_true", help="replace an existing policy")
    parser.add_argument("--dry-run", action="store_true", help="print the policy, and write no file")
    parser.set_defaults(output=None)
    options = parser.parse_args(arguments)
    if options.commits < 0:
        parser.error("--commits cannot be negative")

    repository = Repository(options.directory)
    places = [os.path.join(repository.root, name) for name in FILE_NAMES]
    if options.policy:
        places = [os.path.join(options.directory, options.policy)]
    target = next(filter(os.path.lexists, places), places[0])
    name = options.policy or os.path.basename(target)
    if os.path.lexists(target) and not (options.force or options.dry_run):
        raise CheckError(
            f"{name} already exists. Add --force to replace it, or --dry-run to see what init would write."
        )

    with terminal.progress_bar() as progress:
        found = draft_policy(repository, request_from(options, Selection(), progress), options.commits)
    policy, summary = draft.write(found), list(map(words.printable, _summary(found, name, options.dry_run)))
    if options.dry_run:
        # As comments, so that the whole output is a policy that can be saved.
        terminal.write(policy + "\n" + "".join(f"# {line}\n" for line in summary), options)
    else:
        terminal.save(policy, target)
        terminal.write("".join(f"{line}\n" for line in summary), options)
    terminal.warn(f"warning: {note}" for note in found.notes)
    return 0


def _summary(found: draft.Draft, name: str, is_dry_run: bool) -> Iterator[str]:
    limits, replayed = found.limits or draft.Limits(), words.count(len(found.samples), "commit")
    action = "Would write" if is_dry_run else "Wrote"
    yield f"{action} {name}: warn above {limits.rebuild_warn:g}% rebuild, fail above {limits.growth_fail:g}% growth."
    if not found.limits:
        yield f"There is too little history to fit limits to ({replayed} replayed), so these are the example's."
    if found.stopped:
        yield f"It would have stopped {len(found.stopped)} of the last {replayed}:"
        for one in found.stopped:
            yield f"  {one.commit[:10]} {'+' + words.percent(one.growth):>7}  {one.subject}"
            if one.cause:
                yield " " * 24 + "  ".join(explain(one.cause))
    elif found.limits:
        yield f"It would have stopped none of the last {replayed}."
        if limits.growth_fail == draft.FLOOR.growth_fail:
            yield "This history is healthy, so the limit is the lowest that init sets."
    if found.exclude:
        shown = ", ".join(found.exclude[:_FOLDERS]) + (" and others" if found.exclude[_FOLDERS:] else "")
        yield f"It excludes {words.count(len(found.exclude), 'folder')} of vendored code or test inputs: {shown}"
    if found.include_dirs:
        yield f"It settles ambiguous names with include_dirs: {', '.join(found.include_dirs)}."
    yield "Nothing was written. To write it, leave out --dry-run." if is_dry_run else "Read it, and commit it."
