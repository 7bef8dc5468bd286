"""Resolves the head's includes so that they differ from the base's only where the change itself says so."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set

from msgspec import structs

from impact_check.graph.tree import Tree
from impact_check.model.paths import is_external, is_source
from impact_check.resolve.resolution import MISSING, Choice, Resolution, Resolver, is_absolute, library_name
from impact_check.scan.facts import Include, include_at


class SteadyResolver:
    def __init__(
        self,
        base: tuple[Tree, Resolver],
        head: tuple[Tree, Resolver],
        *,
        renamed: Mapping[str, str],
        moved_names: Collection[str],
        held_moves: Set[str],
        changed: Set[str],
    ) -> None:
        """`moved_names` are those of files that came or went. `held_moves` are the paths that count as not having."""
        (self._base_tree, self._base), (self._head_tree, self._head) = base, head
        self._renamed, self._old_names = renamed, {new: old for old, new in renamed.items()}
        self._moved_names, self._held_moves, self._changed = moved_names, held_moves, changed
        self._by_choices: dict[tuple[Resolution, str | None], Resolution] = {}
        self._translations: dict[Resolution, Resolution] = {}

    def installed(self, external: str) -> list[Choice]:
        return self._head.installed(external)

    def resolve_all(self, includers: list[str], include: Include) -> Iterable[tuple[Resolution, list[str]]]:
        if include.name not in self._moved_names and self._old_names.keys().isdisjoint(includers):
            return self._head.resolve_all(includers, include)
        groups = defaultdict(list)
        for includer in includers:
            groups[self.resolve(includer, include)].append(includer)
        return groups.items()

    def resolve(self, includer: str, include: Include) -> Resolution:
        old_name = self._old_names.get(includer, includer)
        now = self._head.resolve(includer, include)
        if include.name not in self._moved_names and old_name == includer:
            return now
        before = self._translated(self._base.resolve(old_name, include))
        if (
            self._is_held(includer, before, now)
            or self.leads_nowhere(before, now)
            or self._lists_a_new_file(includer, include, before)
        ):
            return before
        if len(now.choices) == len(before.choices) == 1 and now.choices[0].candidates:
            was_written = any(include_at(line).operand == include.operand for line in self._base_tree.lines(old_name))
            return self._with_likely(now, _kept_guess(include, before.choices[0], now.choices[0], was_written))
        return now

    def leads_nowhere(self, before: Resolution, now: Resolution) -> bool:
        """Whether an include has lost its file. The build will fail rather than get lighter."""
        had_file = any(choice.likely and not is_external(choice.likely) for choice in before.choices)
        return had_file and any(choice.doubt == MISSING for choice in now.choices)

    def _is_held(self, includer: str, before: Resolution, now: Resolution) -> bool:
        """Whether the two differ only through a file that counts as not having come, gone or moved."""
        old, new = ({choice.likely for choice in resolution.choices} for resolution in (before, now))
        if includer in self._changed or not self._changed.isdisjoint(new - old):
            return False
        return includer in self._held_moves or not self._held_moves.isdisjoint(old | new)

    def _lists_a_new_file(self, includer: str, include: Include, before: Resolution) -> bool:
        """A unity file or a precompiled header lists the files of one side only. The other has not lost them."""
        was_missing = any(choice.doubt == MISSING for choice in before.choices)
        is_listing = is_source(include.spelling) or is_absolute(include.spelling)
        return was_missing and is_listing and self._head_tree.is_untracked(includer)

    def _translated(self, resolution: Resolution) -> Resolution:
        """A resolution of the base's, in the head's names."""
        if resolution not in self._translations:
            new_name = self._renamed.get
            choices = (
                structs.replace(
                    choice,
                    targets=tuple(new_name(target, target) for target in choice.targets),
                    likely=choice.likely and new_name(choice.likely, choice.likely),
                )
                for choice in resolution.choices
            )
            self._translations[resolution] = Resolution(tuple(choices), resolution.is_neighbour)
        return self._translations[resolution]

    def _with_likely(self, resolution: Resolution, likely: str | None) -> Resolution:
        if likely == resolution.choices[0].likely:
            return resolution
        if (resolution, likely) not in self._by_choices:
            self._by_choices[resolution, likely] = Resolution((structs.replace(resolution.choices[0], likely=likely),))
        return self._by_choices[resolution, likely]


def _kept_guess(include: Include, before: Choice, now: Choice, was_written: bool) -> str | None:
    """The likely target at the head. A change of guess is no change to the build."""
    is_still_candidate = before.likely in now.candidates or (
        before.likely is not None and is_external(before.likely) and library_name(include.spelling) is not None
    )
    if is_still_candidate and (was_written or not now.likely):
        return before.likely
    return None if was_written and before.candidates and not before.likely else now.likely
