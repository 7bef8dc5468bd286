"""What the graph cannot see, as far as it bears on this change."""

import re
from collections.abc import Iterator

from impact_check.analysis.rebuild import Rebuilt, Side
from impact_check.model.change import BlindSpot, Change
from impact_check.model.paths import MODULE_SUFFIXES, is_header, is_source, name_of
from impact_check.model.sources import Layout

_BUILD_SCRIPT = re.compile(
    r"CMakeLists\.txt|CMakePresets\.json|(GNUm|M|m)akefile(\..*)?|Kbuild(\..*)?|Kconfig(\..*)?|meson\.build"
    r"|meson_options\.txt|meson\.options|(BUILD|WORKSPACE|MODULE)(\.bazel)?|\.bazelrc|BUCK|TARGETS|SConstruct"
    r"|SConscript|wscript|configure(\.ac|\.in)?|Android\.bp|xmake\.lua|premake\d\.lua|Jamfile(\..*)?|Jamroot"
    r"|.*\.(cmake|mk|bzl|gni?|gypi?|ninja|pro|pri|vcxproj|props|pbxproj)"
)
_GENERATOR_INPUTS = (".l", ".lex", ".td", ".def", ".rl", ".re", ".idl", ".gperf", ".qrc", ".asn1", ".pyx")
_C_SOURCE = (".c", ".S")


def find_blind_spots(base: Side, head: Side, rebuilt: Rebuilt, layout: Layout) -> list[BlindSpot]:
    spots = [spot for change in rebuilt.by_change for spot in _of_change(change, base, head, rebuilt, layout)]
    changed = {change.path for change in rebuilt.by_change}
    # An include with no known value could name any changed header, unless its file is rebuilt anyway.
    if any(is_header(path) or (path in head.graph.files and path not in head.numbers) for path in changed):
        _, walk = rebuilt.walks[0]
        return spots + [s for s in head.graph.unevaluated() if s.path in changed or s.path not in walk.files]
    return spots + [spot for spot in head.graph.unevaluated() if spot.path in changed]


def _of_change(change: Change, base: Side, head: Side, rebuilt: Rebuilt, layout: Layout) -> Iterator[BlindSpot]:
    path, graph = change.path, head.graph
    if layout.is_excluded(path) or layout.rebuilds_all(path):
        return
    if not any(walk.reading[name] for _, walk in rebuilt.walks for name in change.paths):
        if _BUILD_SCRIPT.fullmatch(name_of(path)):
            yield BlindSpot(path, "A build script changed: new flags could rebuild any unit.", "script")
        elif any(is_header(name) or is_source(name) for name in graph.products(path)):
            advice = "If it is made under another name, say so in sources.generated."
            yield BlindSpot(path, f"No unit is seen to read what is made from this file. {advice}", "template")
        elif path.endswith(_GENERATOR_INPUTS):
            yield BlindSpot(path, "If the build makes code from this file, say so in sources.generated.", "input")
        elif is_header(path) and change.status != "deleted":
            yield BlindSpot(path, "No unit is seen to read this header.", "unread")
        elif layout.is_unit(path) and change.status != "deleted" and path in graph.files:
            yield BlindSpot(path, "The compile database does not list this source, so it is not counted.", "unlisted")
    if path.endswith(MODULE_SUFFIXES) or (
        path in head.numbers and not path.endswith(_C_SOURCE) and graph.exports_module(path)
    ):
        yield BlindSpot(path, "A module interface changed: the units that import it are not counted.", "module")
    if undecided := graph.undecided(path):
        old = {hop.text for hop in base.graph.undecided(change.old_path or path)}
        for hop in undecided:
            if hop.text not in old:
                advice = "its growth is not priced. Set sources.include_dirs."
                yield BlindSpot(path, f"Line {hop.line}: {hop.text} could be several files, so {advice}", "ambiguous")
