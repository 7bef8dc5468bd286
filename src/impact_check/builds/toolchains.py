"""Tells from a program's name which compiler it is."""

import re
from functools import cache

from msgspec import Struct

from impact_check.builds.syntaxes import ARMCC, GCC, IAR, MSVC, NASM, NVCC, TI, Syntax


class Toolchain(Struct, frozen=True):
    compiler: str  # as in `Target`; empty for names such as cc, which any compiler may bear
    syntax: Syntax
    triple: str = ""  # the target that it has unless a flag says otherwise; empty for the machine that it runs on
    is_cxx: bool = False  # It takes a .c file for C++.


# A name, without its version and the triple before it; then the compiler, its syntax and its own target.
_NAMES = (
    (r"cl", "msvc", MSVC, "windows"),
    (r"clang-cl", "clang-cl", MSVC, "windows"),
    (r"icl|ic?x-cl", "intel", MSVC, "windows"),
    (r"gcc|g\+\+", "gcc", GCC, ""),
    (r"clang|clang\+\+", "clang", GCC, ""),
    (r"cc|c\+\+|c89|c99|mpicc|mpicxx|mpic\+\+", "", GCC, ""),
    (r"icc|icpc|icx|icpx", "intel", GCC, ""),
    (r"hipcc|amdclang(\+\+)?", "hipcc", GCC, ""),
    (r"emcc|em\+\+", "emscripten", GCC, "wasm32-emscripten"),
    (r"armclang", "armclang", GCC, "unknown"),
    (r"tiarmclang", "tiarmclang", GCC, "arm-none"),
    (r"nvcc", "nvcc", NVCC, ""),
    (r"icc(arm|avr|riscv|rx|rl78|rh850|stm8|430|8051|v850)", "iar", IAR, "none"),
    (r"armcc", "armcc", ARMCC, "arm-none"),
    (r"armcl|cl(430|2000|6x|7x|55|pru|470)", "ti", TI, "none"),
    (r"nasm|yasm", "nasm", NASM, "unknown"),
)
_VERSION = re.compile(r"(-(mp-)?[\d.]+)?(-posix|-win32)?$")
_CXX_ENDINGS = ("++", "cxx", "icpc", "icpx")

# They run the compiler that follows them.
LAUNCHERS = {"ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "clcache", "rewrapper", "env", "xcrun"}
LAUNCHERS |= {"libtool", "time", "nice"}
_INTERPRETERS = re.compile(r"python[\d.]*|perl|ruby|(ba|da)?sh|cmd")
# A build may run these on a source without compiling it.
_OTHER_TOOLS = re.compile(
    r"cmake|meson|ninja|cd|cp|ln|mv|rm|cat|sed|awk|m4|touch|echo|true|:|xxd"
    r"|moc|xgettext|doxygen|clang-(scan-deps|tidy|format)(-\d+)?"
)


def program_name(word: str) -> str:
    """Returns the name of the program at this path, in lower case and without Windows' suffixes."""
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".bat")


@cache
def toolchain_of(program: str) -> Toolchain | None:
    """Returns the toolchain of a program such as `/usr/bin/aarch64-linux-gnu-g++-12`, or None if it is not known."""
    name = _VERSION.sub("", program_name(program), count=1)
    # The shortest prefix wins, so that clang-cl is not a cl for the target "clang".
    found = [(match, row) for row in _NAMES if (match := re.fullmatch(rf"(?:(.+?)-)??(?:{row[0]})", name))]
    if not found:
        return None
    match, (_, compiler, syntax, triple) = min(found, key=lambda pair: len(pair[0][1] or ""))
    return Toolchain(compiler, syntax, match[1] or triple, name.endswith(_CXX_ENDINGS))


def is_other_tool(program: str) -> bool:
    """Returns whether the program is known to be no compiler."""
    return bool(_OTHER_TOOLS.fullmatch(program_name(program)))


def is_interpreter(program: str) -> bool:
    """Returns whether the program runs the script or the line that follows it."""
    return bool(_INTERPRETERS.fullmatch(program_name(program)))
