"""An include graph that another tool wrote down. It may be stale or cut short."""

from msgspec import Struct


class Recording(Struct, frozen=True):
    """Files bear the repository's paths. With no repository they bear the fullest name that is known."""

    files: frozenset[str]  # all that it mentions, external headers aside
    includes: dict[str, list[str]]  # direct edges
    reaches: dict[str, list[str]]  # what a file reads somehow, from maps that have no edges
