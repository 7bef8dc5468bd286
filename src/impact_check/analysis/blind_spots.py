"""What the graph cannot see, as far as it bears on this change."""

import re
from collections.abc import Iterator

from impact_check.analysis.rebuild import Rebuilt
from impact_check.model.change import BlindSpot, Change
from impact_check.model.graph import Graph
from impact_check.model.paths import is_header, is_source, name_of
from impact_check.model.sources import Layout

# It is compiled when a changed file first needs it, which most checks are spared.
_SETS_FLAGS = r"""(?x)
    (?: .*/ )? (?!README) (?:
      # Build scripts, and their toolchain files
        CMakeLists\.txt | CMake(User)?Presets\.json | (GNUm|M|m)akefile(\..*)? | Kbuild(\..*)? | meson\.build
      | meson_options\.txt | meson\.options | (BUILD|WORKSPACE|MODULE)(\.bazel)? | [^/]*\.bazelrc | BUCK | TARGETS
      | \.buckconfig | SConstruct | SConscript | wscript | configure(\.ac|\.in)? | Android\.bp | xmake\.lua
      | premake\d\.lua | Jamfile(\..*)? | Jamroot | build\.zig | compile_flags\.txt | \.cproject
      | [^/]* \. (cmake|mk|mak|bzl|gni?|gypi?|ninja|pro|pri|qbs)
      | [^/]* \. (vcxproj|props|targets|pbxproj|xcconfig|rsp|specs|ewp|uvprojx)
      | [^/]* (cross|native|toolchain) [^/]* \. (ini|txt) | cross (-?files)? / [^/]+ \. (ini|txt)
      # Configuration that becomes a header: Kconfig's, and Zephyr's device trees
      | Kconfig(\..*)? | Config\.in | \.config | [^/]*defconfig | sdkconfig(\..*)? | (prj|overlay|sysbuild)[^/]*\.conf
      | boards/[^/]+\.conf | configs/[^/]+\.config | [^/]*\.overlay | mbed_(app|lib)\.json5?
      # Package manifests
      | conanfile\.(txt|py) | vcpkg(-configuration)?\.json | platformio\.ini | west\.ya?ml | idf_component\.yml
      | [^/]*\.wrap
    )
"""
# Flags define names with capitals. A bare lower-case word, as in `#include descrip`, is a system header of VMS.
_NO_MACRO = re.compile(r"#include [a-z0-9_$]+ ")
_GENERATOR_INPUTS = (".td", ".def", ".rl", ".re", ".idl", ".gperf", ".qrc", ".asn1", ".pyx")
_ASSEMBLY = (".asm", ".s", ".nasm", ".mac")


def find_blind_spots(head: Graph, rebuilt: Rebuilt, layout: Layout) -> list[BlindSpot]:
    """The changed files whose effect cannot be followed, and the includes that could hide an effect."""
    spots = [spot for change in rebuilt.by_change for spot in _of_change(change, head, rebuilt, layout)]
    changed, numbers = {change.path for change in rebuilt.by_change}, head.numbering.numbers
    _, walk = rebuilt.walks[0]
    changes_a_header = any(is_header(path) or (walk.includers(path) and path not in numbers) for path in changed)
    for spot in head.unevaluated():
        # A flag could make it name any changed header, which matters unless its file is rebuilt anyway.
        could_hide_a_reader = changes_a_header and spot.path not in walk.files and not _NO_MACRO.match(spot.message)
        if spot.path in changed or could_hide_a_reader:
            spots.append(spot)
    return spots


def _names_when_embedded(path: str) -> list[str]:
    """The usual names for a header that holds a file's contents, as `logo_png.h` does for `logo.png`."""
    name = name_of(path).lower()
    stems = (name, name.replace(".", "_")) if "." in name.strip(".") else ()
    return [stem + suffix for stem in stems for suffix in (".h", ".hpp", ".inc", ".inl", ".c")]


def _of_change(change: Change, head: Graph, rebuilt: Rebuilt, layout: Layout) -> Iterator[BlindSpot]:
    path = change.path
    if layout.is_excluded(path) or layout.rebuilds_all(path) or rebuilt.by_change[change]:
        return
    if any(walk.units(name) for _, walk in rebuilt.walks for name in change.paths):
        return
    if re.fullmatch(_SETS_FLAGS, path):
        yield BlindSpot(path, "A build script or setting changed: new flags could rebuild any unit.", "script")
    elif any(is_header(name) or is_source(name) for name in head.files.products(path)):
        advice = "If it is made under another name, say so in sources.generated."
        yield BlindSpot(path, f"No unit is seen to read what is made from this file. {advice}", "template")
    elif name_of(path).endswith(_GENERATOR_INPUTS):
        yield BlindSpot(path, "If the build makes code from this file, say so in sources.generated.", "input")
    elif product := next(filter(head.is_sought, _names_when_embedded(path)), None):
        yield BlindSpot(path, f"If the build makes {product} from this file, say so in sources.generated.", "input")
    elif change.status == "deleted":
        return
    elif is_header(path):
        yield BlindSpot(path, "No unit is seen to read this header.", "unread")
    elif layout.is_unit(path) and head.files.is_tracked(path):
        yield BlindSpot(path, "The compile database does not list this source, so it is not counted.", "unlisted")
    elif path.lower().endswith(_ASSEMBLY):
        yield BlindSpot(path, "If an assembler reads this file, list it or its includer in sources.units.", "assembly")
