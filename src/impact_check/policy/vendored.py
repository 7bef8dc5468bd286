"""Finds the folders that hold other projects' code or the inputs of tests. Pure.

A telling name or git's `linguist-vendored` attribute is enough. Any other folder must show three signs at once:
a licence of its own or a library's name, another owner in its copyright notices, and few includes of the project.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import accumulate

from msgspec import Struct

from impact_check.model.paths import folder_of, is_header, is_source, name_of, topmost
from impact_check.policy.globs import under

_VENDORED = re.compile(
    r"""
    (?: [^/]+/ )*?
    [._]? (?: (?:third|3rd) [-_]? party (?:[-_]\w+)? | 3rd | vendor(?:ed)? | bundled | deps
            | extern(?:als?)? | ext(?:ernal)? [-_]? (?:libs?|libraries|deps) ) /
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TEST_INPUTS = re.compile(
    r"""
    (?: [^/]+/ )*?
    (?: test[-_]?(?:data|inputs?) | fixtures
      | [^/]*test[^/]*/ (?: [^/]+/ )*? (?: inputs | test[-_]?(?:files|cases) ) ) /
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The sources in a lit or DejaGnu suite are fed to the tools under test, and no build compiles them.
_SUITE = re.compile(
    r"""
    ( (?: [^/]+/ )*? [^/]* (?<!unit) tests?(?:uite)? / )
    (?: lit\.[^/]*cfg[^/]* | (?:lib|config)/[^/]+\.exp )
    """,
    re.VERBOSE,
)
_LICENCE = re.compile(r"(?:(?:un)?licen[cs]e|copying|copyright)(?:[-_.][\w.-]*)?|readme\.chromium", re.IGNORECASE)
_LIKE_A_LIBRARY = re.compile(
    r"""
    (?: .*/ )?
    (?: (?: contrib | ext | libs? | libraries | subprojects | dependencies | imported | upstream ) / [^/]+
      | [^/]+ [-_] v?\d+ (?:\.\d+)+                                                      # gtest-1.8.1
      | (?:lib)? (?: abseil(?:-cpp)? | absl | asio | benchmark | boost | brotli | bzip2 | catch2? | cjson | doctest
          | eigen | expat | fmt | freetype | glad | glfw | glm | gmock | googletest | gtest | imgui | jpeg | json
          | jsoncpp | lua | lz4 | mbedtls | miniz | minizip | nlohmann | pcre2? | png | pugixml | pybind11 | rapidjson
          | spdlog | sqlite3? | stb | tinyxml2? | utf8(?:cpp|proc)? | xxhash | yaml(?:-cpp)? | zlib | zstd ) ) /
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NOTICE = re.compile(r"(?:copyright\b(?! (?:notice|holder|owner))|\bpart of)(.*)", re.IGNORECASE)
# Words that notices share whoever the owner is.
_BOILERPLATE = re.compile(
    r"""all | rights | reserved | and | the | its | copyright\w* | inc | ltd | llc | corp\w* | contributors | authors
      | affiliates | present | com | org | gmail | project | this | file""",
    re.VERBOSE,
)
# Not a bare <string.h>, which is the system's even if the project has a namesake.
_INCLUDED_NAME = re.compile(
    rb"""^ [ \t]* \# \s* include \s* (?: " (?: [^"\n]*/ )? | < [^>\n]*/ ) ([^">\n]+)""", re.MULTILINE | re.VERBOSE
)
_NOTICE_BYTES = 8_000  # from the top of a file
_PROJECT_SAMPLE, _FOLDER_SAMPLE = 200, 12  # files


class Clues(Struct, frozen=True):
    """What git knows of the files beyond their names."""

    read: Callable[[Collection[str]], Iterable[tuple[str, bytes]]]
    marked: Collection[str] = ()  # the files with the attribute `linguist-vendored`


def is_in_vendored_folder(path: str) -> bool:
    """Returns whether a folder's name says that the file is another project's."""
    return bool(_VENDORED.match(path))


def folders_to_exclude(paths: Collection[str], clues: Clues | None = None) -> list[str]:
    """Returns globs for the topmost folders that hold vendored code or the inputs of tests."""
    code = sorted(path for path in paths if is_source(path) or is_header(path))
    folders = {folder_of(path) for path in code}
    apart = {found[0] for folder in folders for kind in (_VENDORED, _TEST_INPUTS) if (found := kind.match(folder))}
    suites = {found[1] for path in paths if ("lit." in path or ".exp" in path) and (found := _SUITE.fullmatch(path))}
    apart |= suites & _with_parents(folders)
    if clues:
        apart |= _wholly(clues.marked, code)
        named = tuple(apart)
        apart |= _foreign(paths, [path for path in code if not path.startswith(named)], clues)
    outermost = topmost(apart)
    if all(path.startswith(outermost) for path in filter(is_source, code)):
        return []  # Whatever its name, this is the project itself.
    return [under(folder) for folder in outermost]


def _with_parents(folders: Iterable[str]) -> set[str]:
    """Returns the folders and all those above them, but for the root."""
    return {above for folder in set(folders) for above in accumulate(f"{name}/" for name in folder.split("/")[:-1])}


def _wholly(marked: Collection[str], code: list[str]) -> set[str]:
    """Returns the folders in which all the code is marked."""
    unmarked = set(code).difference(marked)
    return _with_parents(map(folder_of, code)) - _with_parents(map(folder_of, unmarked))


def _foreign(paths: Collection[str], code: list[str], clues: Clues) -> set[str]:
    """Returns the folders that look like a library, name another owner than the project's, and stand alone."""
    licensed = {folder_of(path) for path in paths if _is_licence(path)}
    folders = _with_parents(map(folder_of, code))
    hinted = tuple(folder for folder in folders if folder in licensed or _LIKE_A_LIBRARY.fullmatch(folder))
    rest = [path for path in code if not path.startswith(hinted)]
    if not hinted or not rest:
        return set()
    own = _spread(rest, _PROJECT_SAMPLE)
    members = {folder: [path for path in code if path.startswith(folder)] for folder in hinted}
    samples = {folder: _spread(some, _FOLDER_SAMPLE) for folder, some in members.items()}
    contents = dict(clues.read(set(own).union(*samples.values())))
    owners = {path: _owners(text) for path, text in contents.items()}
    ours = _usual(owners[path] for path in own)
    if not ours and 2 * sum(bool(owners[path]) for path in own) > len(own):
        return set()  # In a project of many owners, one more says nothing.
    our_headers = {name_of(path) for path in rest if is_header(path)}

    def has_other_owner(folder: str) -> bool:
        theirs = _usual(owners[path] for path in samples[folder])
        # Where only the licence file names the owner, the lack of the project's own notice tells as much.
        return theirs.isdisjoint(ours) and bool(theirs or (ours and folder in licensed))

    def stands_alone(folder: str) -> bool:
        outside = our_headers.difference(map(name_of, members[folder]))
        tied = [path for path in samples[folder] if not outside.isdisjoint(_included_names(contents[path]))]
        return 4 * len(tied) <= len(samples[folder])

    return {folder for folder in hinted if has_other_owner(folder) and stands_alone(folder)}


def _included_names(contents: bytes) -> list[str]:
    return [name.decode(errors="surrogateescape") for name in _INCLUDED_NAME.findall(contents)]


def _is_licence(path: str) -> bool:
    return bool(_LICENCE.fullmatch(name_of(path))) and not (is_source(path) or is_header(path) or path.endswith(".py"))


def _spread(paths: list[str], count: int) -> list[str]:
    """Returns up to so many of the paths, evenly spaced."""
    return paths[:: -(-len(paths) // count) or 1]


def _owners(contents: bytes) -> set[str]:
    """Returns the words that name an owner in the notices at the top of a file."""
    notices = " ".join(_NOTICE.findall(contents[:_NOTICE_BYTES].decode(errors="replace").replace("©", "copyright ")))
    return {word for word in re.findall(r"[^\W\d_]{3,}", notices.lower()) if not _BOILERPLATE.fullmatch(word)}


def _usual(owners: Iterable[set[str]]) -> set[str]:
    """Returns the words that stand in the notices of at least a quarter of the files."""
    each = list(owners)
    counts = Counter(word for some in each for word in some)
    return {word for word, count in counts.items() if 4 * count >= len(each)}
