"""The target and the language of a command."""

import platform

import pytest
from databases import compilation
from support import linux_only, needs

from impact_check.model.sources import Target


@pytest.fixture(autouse=True)
def committed(repo):
    repo.commit({"a.c": ""})


@pytest.mark.parametrize(
    ("command", "target"),
    [
        ("aarch64-linux-gnu-g++-12", Target("linux", "gcc", "aarch64")),
        ("x86_64-w64-mingw32-gcc-posix", Target("windows", "gcc", "x86_64")),
        ("x86_64-linux-gnu-gcc -m32", Target("linux", "gcc", "x86")),
        ("/opt/arm/bin/arm-none-eabi-gcc", Target("none", "gcc", "arm")),
        ("clang --target=armv7-none-linux-androideabi21", Target("android", "clang", "arm")),
        ("clang -target x86_64-pc-windows-msvc", Target("windows", "clang", "x86_64")),
        ("clang -arch arm64 -isysroot /SDKs/iPhoneOS17.0.sdk", Target("ios", "clang", "aarch64")),
        ("clang -arch arm64 -arch x86_64 -isysroot /SDKs/MacOSX.sdk", Target("macos", "clang", "")),
        (r"C:\VS\bin\Hostx64\arm64\cl.exe", Target("windows", "msvc", "aarch64")),
        ("clang-cl-19", Target("windows", "clang-cl", "")),
        ("clang --driver-mode=cl", Target("windows", "clang-cl", "")),
        ("nvcc -ccbin /usr/bin/aarch64-linux-gnu-g++", Target("linux", "nvcc", "aarch64")),
        ("C:/msys64/mingw64/bin/gcc.exe", Target("windows", "gcc", "")),
        ("C:/cygwin64/bin/gcc.exe", Target()),
        ("xc32-gcc", Target("", "gcc", "")),
        ("/not/on/this/machine/cc", Target()),
        ("unheard-of", Target()),
    ],
)
def test_targets(repo, command, target):
    assert compilation(repo, f"{command} -c a.c").target == target


@linux_only
@needs("gcc", "cc")
@pytest.mark.parametrize(("program", "compiler"), [("gcc", "gcc"), ("cc", "")])
def test_a_plain_compiler_builds_for_this_machine(repo, program, compiler):
    assert compilation(repo, f"{program} -c a.c").target == Target("linux", compiler, platform.machine())


@pytest.mark.parametrize(
    ("command", "unit", "dialect"),
    [
        ("gcc -std=gnu11", "a.c", "c"),
        ("gcc -std=c++17", "a.c", "c"),
        ("g++", "a.c", "c++"),
        ("gcc -x c++ -std=gnu++2a", "a.c", "c++20"),
        ("clang --driver-mode=g++", "a.c", "c++"),
        ("g++ -x c", "a.cpp", "c"),
        ("g++ -std=c++11 -std=c++14", "a.cpp", "c++14"),
        ("g++", "a.S", "asm"),
        ("cl /TP /std:c++17", "a.c", "c++17"),
        ("cl /std:c++latest", "a.cpp", "c++"),
        ("nvcc -x cu -std c++17", "a.c", "c++17"),
    ],
)
def test_dialects(repo, command, unit, dialect):
    assert compilation(repo, f"{command} -c {unit}", unit).dialect == dialect


@linux_only
def test_a_plain_name_may_be_a_link_to_a_cross_compiler(repo, tmp_path):
    (tmp_path / "arm-none-eabi-gcc").touch(mode=0o755)
    (tmp_path / "gcc").symlink_to("arm-none-eabi-gcc")
    assert compilation(repo, f"{tmp_path}/gcc -c a.c").target == Target("none", "gcc", "arm")
