"""The names of operating systems, compilers, processors and languages, and which of them a toolchain defines.

Each table maps a kind to the names that it always defines, and those that it may. Where the kind is known, every other
name of that table is undefined. A name in no table is not settled here.
"""

import re
from functools import cache

from impact_check.model.sources import Target
from impact_check.scan.facts import Condition, names_in

_UNIX = "__unix__ __unix unix"
_LINUX = f"__linux linux __gnu_linux__ __LINUX__ __GLIBC__ __UCLIBC__ {_UNIX}"
_WINDOWS = "_WIN64 WIN32 WIN64 __WIN32__ __WIN32 __WIN64__ _WINDOWS __WINDOWS__ WINNT __NT__ _WIN32_WINNT"
_APPLE = "TARGET_OS_MAC TARGET_OS_OSX TARGET_OS_IPHONE TARGET_OS_IOS __APPLE_CC__ __DARWIN__"
_SYSTEMS = {
    "linux": ("__linux__", _LINUX),
    "android": ("__linux__ __ANDROID__", f"ANDROID __BIONIC__ {_LINUX}"),
    "windows": ("_WIN32", f"{_WINDOWS} __MINGW32__ __MINGW64__"),
    "cygwin": ("", f"__CYGWIN__ __CYGWIN32__ __MSYS__ _WIN32 {_WINDOWS} {_UNIX}"),
    "macos": ("__APPLE__ __MACH__", _APPLE),
    "ios": ("__APPLE__ __MACH__", _APPLE),
    "freebsd": ("__FreeBSD__", f"__FreeBSD_kernel__ __FreeBSD_version {_UNIX}"),
    "netbsd": ("__NetBSD__", _UNIX),
    "openbsd": ("__OpenBSD__", _UNIX),
    "emscripten": ("__EMSCRIPTEN__", f"EMSCRIPTEN {_UNIX}"),
    "none": ("", ""),
    "the others": (
        "",
        """
        __DragonFly__ __bsdi__ __MidnightBSD__ __sun __sun__ sun __SVR4 __svr4__ __illumos__ _AIX __AIX__ __PASE__
        __hpux __hpux__ hpux __sgi sgi __osf__ __digital__ __ultrix ultrix __GNU__ __gnu_hurd__ __HAIKU__ __BEOS__
        __QNX__ __QNXNTO__ __Fuchsia__ __wasi__ __minix __INTERIX __Lynx__ __TANDEM _CRAY __SCO_VERSION__ _SCO_DS
        __VMS VMS __vms __OS400__ __ILEC400__ __MVS__ __TPF__ TPF __OS2__ OS2 __EMX__ __MSDOS__ MSDOS __DJGPP__ __GO32__
        __AMIGA__ AMIGA __amigaos3__ __amigaos4__ __AROS__ __MORPHOS__ __riscos__ __RISCOS__ __SYMBIAN32__ macintosh
        NETWARE __NOVELL_LIBC__ __PLAN9__ _WIN32_WCE UNDER_CE __VXWORKS__ __vxworks __native_client__ __minix__
        __ORBIS__ __PROSPERO__ _XBOX __SWITCH__ __3DS__ __PSP__ __vita__ __serenity__ __redox__
        """,
    ),
}
_MSVC = "_MSC_FULL_VER _MSVC_LANG"
_COMPILERS = {
    "gcc": ("__GNUC__", "__clang__"),  # On some systems, gcc is a name for clang.
    "clang": ("__clang__", f"__GNUC__ _MSC_VER {_MSVC}"),
    "msvc": ("_MSC_VER", _MSVC),
    "clang-cl": ("_MSC_VER __clang__", _MSVC),
    "any on windows": ("", f"__GNUC__ __clang__ _MSC_VER {_MSVC}"),
    "the others": (
        "",
        """
        __BORLANDC__ __TURBOC__ __WATCOMC__ __DMC__ __LCC__ __POCC__ __SALFORDC__ __MWERKS__ __SUNPRO_C __SUNPRO_CC
        __HP_cc __HP_aCC __DECC __DECCXX __IBMC__ __IBMCPP__ __xlC__ __TINYC__ __ICCARM__ __IAR_SYSTEMS_ICC__ __CC_ARM
        __TI_COMPILER_VERSION__ __ghs__ __CHECKER__ __INTEL_COMPILER __ICC __PGI __NVCOMPILER
        """,
    ),
}
_X86 = "__i386__ __i386 __x86_64__ __x86_64 __amd64__ __amd64 _M_IX86 _M_X64 _M_AMD64"
_ARM = "__arm__ __thumb__ __aarch64__ __arm64__ __ARM_NEON __ARM_NEON__ __ARM_ARCH _M_ARM _M_ARM64"
_PROCESSORS = {
    **dict.fromkeys(("x86", "x86_64"), ("", _X86)),
    **dict.fromkeys(("arm", "aarch64"), ("", _ARM)),
    "the others": (
        "",
        """
        __powerpc__ __powerpc64__ __ppc__ __ppc64__ __PPC__ __PPC64__ __ALTIVEC__ __mips__ __mips __riscv __s390__
        __s390x__ __sparc__ __sparc __ia64__ __alpha__ __hppa__ __m68k__ __sh__ __loongarch__ __wasm__ __xtensa__
        __AVR__
        """,
    ),
}
_LANGUAGES = {"c": ("", ""), "c++": ("__cplusplus", ""), "asm": ("__ASSEMBLER__", "")}

# Some compiler defines each of these, although it does not start with an underscore.
UNRESERVED = frozenset(
    {"true", "false", "linux", "unix", "sun", "WIN32", "WIN64", "WINNT", "EMSCRIPTEN"}
    | {"i386", "AVR", "mips", "MIPSEB", "MIPSEL", "sparc", "powerpc", "PPC", "mc68000"}
)
_TABLES = (_SYSTEMS, _COMPILERS, _PROCESSORS, _LANGUAGES)
_IN_TABLES = frozenset(" ".join(names for table in _TABLES for row in table.values() for names in row).split())
_NAMED_FOR = {
    "WIN|WIN32|WIN64|WINDOWS|MSWIN|MSVC|MINGW": ("windows", "cygwin"),
    "OS_MAC|MACOS|MACOSX|OSX|DARWIN|APPLE|IOS": ("macos", "ios"),
}
_NEGATED = re.compile(r"(^|_)(NO|NOT|NON|WITHOUT|DISABLED?|OR|LINUX|UNIX)(_|$)")
_NUMBER = re.compile(r"\b\d|'|\b(?:true|false)\b")
PLATFORMS = tuple(system for system in _SYSTEMS if system not in ("none", "the others"))


def is_predefined(name: str, target: Target, language: str) -> bool | None:
    """Whether the toolchain defines the name. None if it may, or if the name is in no table."""
    compiler = target.compiler
    if not compiler and target.system in PLATFORMS:
        compiler = "any on windows" if target.system in ("windows", "cygwin") else "gcc"
    return _settled(target.system, compiler, target.processor, language).get(name)


@cache
def systems_named_by(name: str) -> tuple[str, ...]:
    """The only systems for which a project would define a macro such as `OS_WIN`, if its name tells."""
    named = [systems for words, systems in _NAMED_FOR.items() if re.search(rf"(^|_)({words})(_|$)", name)]
    return named[0] if len(named) == 1 and not _NEGATED.search(name) else ()


def is_open(condition: Condition) -> bool:
    """True only if flags could make the condition true for any toolchain. That is far quicker than evaluating it."""
    has_values = any(clause.known or _NUMBER.search(clause.test) for clause in condition)
    names = names_in(condition)
    return not has_values and _IN_TABLES.isdisjoint(names) and not any(map(systems_named_by, names))


@cache
def _settled(*kinds: str) -> dict[str, bool]:
    settled: dict[str, bool] = {}
    for table, kind in zip(_TABLES, kinds, strict=True):
        if kind in table:
            always, maybe = (names.split() for names in table[kind])
            every = {name for row in table.values() for names in row for name in names.split()}
            settled |= {name: name in always for name in every.difference(maybe)}
    return settled
