"""Doxygen's include graphs: files on disk > drawings in Doxygen's names > a recording in the repository's."""

from collections.abc import Collection, Sequence

from impact_check.builds.doxygen.load import load_drawing
from impact_check.builds.doxygen.placing import matching, place_alone, place_in
from impact_check.builds.doxygen.record import record
from impact_check.cache import Cache
from impact_check.model.recording import Recording

__all__ = ["matching", "read_recording"]


def read_recording(locations: Sequence[str], files: Collection[str] | None, cache: Cache) -> Recording:
    """Locations are files or folders on disk. Files are the repository's paths, or None if there is no repository."""
    drawing = load_drawing(locations, cache)
    return record(drawing, place_alone(drawing.nodes) if files is None else place_in(files, drawing.nodes))
