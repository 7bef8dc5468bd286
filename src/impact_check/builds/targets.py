"""Works out what a command compiles for, and in which language."""

import os
import platform
import re
import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from functools import cache

from impact_check.builds.syntaxes import Kind
from impact_check.builds.toolchains import Toolchain, toolchain_of
from impact_check.model.paths import MODULE_SUFFIXES
from impact_check.model.sources import Target

# What a triple, an SDK's name or Python's name for the machine contains. The first that fits wins.
_SYSTEMS = {
    "android": "android",
    "cygwin": "cygwin|cygnus|msys",
    "windows": "windows|mingw|win32",
    "linux": "linux",
    "ios": r"\bios|iphone",
    "macos": "macos|darwin",
    **{name: name for name in ("freebsd", "netbsd", "openbsd", "solaris", "fuchsia", "emscripten", "wasi", "rtems")},
    "none": r"\bnone(-eabi(hf)?|-elf)?$|-(unknown-)?(elf|eabi)$|^avr$",
}
_PROCESSORS = {
    "x86_64": r"x86[_-]64|amd64|x64",
    "x86": r"i[3-6]86|x86",
    "aarch64": r"aarch64|arm64(?!ec|_32)",
    "arm": r"arm(?!64)|thumb",
    **{name: name for name in ("riscv32", "riscv64", "wasm32", "wasm64", "s390x", "xtensa", "avr")},
}
_WIDTHS = {("x86_64", "-m32"): "x86", ("x86_64", "-m16"): "x86", ("x86", "-m64"): "x86_64"}
_OWN_WIDTH = {"x86_64": "-m64", "x86": "-m32"}
_MINGW = re.compile(r"mingw|ucrt64|w64devkit")
_MSVC_FOLDER = re.compile(r"host\w+[/\\](\w+)[/\\]cl\.exe$")  # bin/Hostx64/arm64/cl.exe

_SUFFIXES = {
    **dict.fromkeys((".c", ".m"), "c"),
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP", ".mm", ".cu", ".hip", ".ino"), "c++"),
    **dict.fromkeys((".hh", ".hpp", ".hxx", *MODULE_SUFFIXES), "c++"),
    **dict.fromkeys((".s", ".S", ".sx", ".asm", ".nasm"), "asm"),
}
_DRAFTS = {"0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "2c": "26"}


def target_of(program: str, toolchain: Toolchain, values: Mapping[Kind, Sequence[str]], host: str) -> Target:
    """Returns the target. `host` describes the machine on which the build ran, like a triple, as far as is known."""
    if "-undef" in values["unknown"]:  # The target's macros are not defined.
        return Target()
    triple = triple_of(toolchain, values)
    sdk = os.path.basename(values["sysroot"][-1].rstrip("/")) if values["sysroot"] else ""
    width = values["machine"][-1] if values["machine"] else ""
    return _target(program.lower(), toolchain.compiler, triple, sdk.lower(), tuple(values["apple arch"]), width, host)


def triple_of(toolchain: Toolchain, values: Mapping[Kind, Sequence[str]]) -> str:
    """Returns the target that a command names; an empty string if it compiles for the machine that it runs on."""
    if values["triple"]:
        return values["triple"][-1]
    if values["host compiler"] and (host := toolchain_of(values["host compiler"][-1])):  # nvcc's
        return host.triple
    return toolchain.triple


@cache
def _target(
    program: str, compiler: str, triple: str, sdk: str, arches: tuple[str, ...], width: str, host: str
) -> Target:
    system = _system(triple) if triple else _system(sdk if sdk.endswith(".sdk") else host)
    if system == "windows" and not triple and compiler in ("gcc", "") and not _MINGW.search(program):
        system = ""  # It may be Cygwin's.
    if arches:
        processor = _processor(arches[0]) if len(set(arches)) == 1 else ""
        system = system if triple or system in ("macos", "ios") else ""
    elif folder := _MSVC_FOLDER.search(program):
        processor = _processor(folder[1])
    else:
        processor = _processor(triple or host)
    if width and width != _OWN_WIDTH.get(processor):
        processor = _WIDTHS.get((processor, width), "")
    is_alias = compiler == "gcc" and system in ("macos", "ios", "")  # Apple's gcc is clang.
    return Target(system, "" if is_alias and not triple else compiler, processor)


@cache
def this_machine(program: str) -> str:
    """Returns the triple for which a compiler of this machine builds unasked; an empty string if it is not here."""
    if not (location := shutil.which(program)):
        return ""
    linked = toolchain_of(os.path.realpath(location))  # An SDK may link `cc` to its cross compiler.
    return linked.triple if linked and linked.triple else f"{platform.machine()}-{sys.platform}".lower()


@cache
def default_folders(program: str, compiler: str) -> tuple[str, ...]:
    """Returns the folders of installed libraries that a compiler for this machine searches unasked."""
    multiarch = sysconfig.get_config_var("MULTIARCH") or f"{platform.machine()}-linux-gnu"
    folders = ["/usr/local/include/", f"/usr/include/{multiarch}/", "/usr/include/"]
    if compiler == "nvcc":
        toolkit = os.path.dirname(os.path.dirname(os.path.realpath(shutil.which(program) or program)))
        folders.insert(0, f"{toolkit}/include/")
    return tuple(folder for folder in dict.fromkeys(folders) if os.path.isdir(folder))


def dialect_of(source: str, toolchain: Toolchain | None, values: Mapping[Kind, Sequence[str]]) -> str:
    """Returns the language, as in `Compilation.dialect`."""
    named = [name for name in values["language"] if name != "none"]
    if named:
        language = _language(named[-1])
    elif values["c++"] or values["c"]:
        language = "c++" if values["c++"] else "c"
    else:
        language = _SUFFIXES.get(source[source.rfind(".") :], "")
        if toolchain and toolchain.is_cxx and source.endswith((".c", ".h")):
            language = "c++"
    years = [standard.partition("++")[2] for standard in values["standard"] if "++" in standard]
    if language == "c++" and years and (year := _DRAFTS.get(years[-1], years[-1])).isdecimal():
        return language + year
    return language


def _language(name: str) -> str:
    if "c++" in name or name in ("cu", "cuda", "hip"):
        return "c++"
    if name.startswith("assembler"):
        return "asm"
    return "c" if name.removeprefix("objective-") in ("c", "c-header") else ""


def _system(text: str) -> str:
    return next((system for system, pattern in _SYSTEMS.items() if re.search(pattern, text)), "")


def _processor(text: str) -> str:
    return next((processor for processor, pattern in _PROCESSORS.items() if re.match(pattern, text)), "")
