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
    platforms: tuple[str, ...] = ("linux", "windows", "macos")  # for prices, where there is no compile database
    weights: tuple[tuple[Matcher, int], ...] = ()  # in microseconds, for headers that cannot be weighed
    identity: str = ""  # equal for equal settings


class SearchPath(Struct, frozen=True):
    """Where a compiler looks, in order. Folders end in `/`; the root is the empty string."""

    quoted: tuple[str, ...] = ()  # for "name" only
    before_system: tuple[str, ...] = ()
    after_system: tuple[str, ...] = ()
    foreign: tuple[str, ...] = ()  # those of other projects: their headers are external, but may include ours
    ancestors: bool = False  # MSVC also looks beside every file in the chain of includes
    # Absolute folders of installed libraries, the compiler's default ones last. They are too large to list.
    installed: tuple[str, ...] = ()
    embedded: tuple[str, ...] = ()  # for #embed only
    frameworks: tuple[str, ...] = ()  # where <Name/x.h> is Name.framework/Headers/x.h
    ignores_case: bool = False  # The build ran on a disk that does.
    has_standard_library: bool = True  # False under -nostdinc
    is_understood: bool = True  # False if the compiler or a flag may add folders or macros that are not known


class Target(Struct, frozen=True):
    """What a command says of its toolchain. An empty string means that it does not say."""

    system: str = ""  # linux, android, windows, cygwin, macos, ios, freebsd, ..., or none for bare metal
    compiler: str = ""  # gcc, clang, msvc, clang-cl, nvcc, ...
    processor: str = ""  # x86_64, x86, aarch64, arm, ...


class Compilation(Struct, frozen=True):
    """One unit with one search path, one set of macros and its forced includes."""

    unit: str
    search: SearchPath | None  # None if the flags are not all known
    folder: str = ""  # where the compiler runs, written like a search folder
    forced: tuple[str, ...] = ()  # as spelled: looked up in `folder`, then as a quoted include
    defines: tuple[str, ...] = ()  # each as the text after `#define`: `NAME 1`, `F(x) x`
    undefines: tuple[str, ...] = ()  # the names that -U leaves undefined
    dialect: str = ""  # c, asm, c++, or with its standard: c++17. Empty if only the unit's suffix tells.
    target: Target = Target()
    modules: tuple[tuple[str, str], ...] = ()  # each C++20 module that its module map names, and the interface unit


class Build(Struct, frozen=True):
    compilations: list[Compilation]
    files: frozenset[str] = frozenset()  # untracked, in its folders and on its search paths: `../build/config.h`
    links: dict[str, str] = {}  # those of them that are symbolic links, and where the checkout used to be
    identity: str = ""  # equal for equal compilations
    flag_files: dict[str, list[str]] = {}  # each response or configuration file, and the units whose flags it holds
    notes: tuple[str, ...] = ()  # for the report, such as a compiler that is not understood
