"""What is known about how the files are compiled: from the policy, and from a build if there is one."""

from msgspec import Struct

from impact_check.model.paths import Matcher, is_source, nothing


class Layout(Struct, frozen=True):
    """The policy's `sources`, ready for use."""

    is_unit: Matcher = is_source
    is_excluded: Matcher = nothing
    rebuilds_all: Matcher = nothing
    include_dirs: tuple[str, ...] = ()
    force_includes: tuple[str, ...] = ()
    generated: tuple[tuple[Matcher, str], ...] = ()  # inputs, and the name of what each becomes
    identity: str = ""  # equal for equal settings


class SearchPath(Struct, frozen=True):
    """Where a compiler looks, in order. Folders end in `/`; the root is the empty string."""

    quoted: tuple[str, ...] = ()  # for "name" only
    before_system: tuple[str, ...] = ()
    after_system: tuple[str, ...] = ()
    foreign: tuple[str, ...] = ()  # those of other projects: their headers are external, but may include ours
    ancestors: bool = False  # MSVC also looks beside every file in the chain of includes


class Compilation(Struct, frozen=True):
    """One entry of a compile database, as far as it decides what the unit reads."""

    unit: str
    search: SearchPath | None  # None if the flags are not all known
    folder: str = ""  # where the compiler runs, written like a search folder
    forced: tuple[str, ...] = ()  # as spelled: looked up in `folder`, then as a quoted include
    defines: tuple[str, ...] = ()  # each as the text after `#define`: `NAME 1`, `F(x) x`


class Build(Struct, frozen=True):
    compilations: list[Compilation]
    files: frozenset[str] = frozenset()  # untracked, in its folders and on its search paths: `../build/config.h`
    links: dict[str, str] = {}  # those of them that are symbolic links
    identity: str = ""  # equal for equal compilations
