"""Real build tools, and what they then recompile as the truth."""

import os
import shutil
import sys

import pytest
from databases import cmake_ninja, recompiled, tool
from support import needs, posix_only

pytestmark = posix_only

BUILD = "--compile-commands=build"


def edit(repo, name, line="\n"):
    repo.commit({name: (repo.path / name).read_text() + line})


def assert_agrees_with_ninja(repo, name, line="\n"):
    """Edits the file. The check comes before the build, as it does in a hook."""
    edit(repo, name, line)
    counted, exact = repo.affected("HEAD~1", BUILD), repo.affected("HEAD~1", BUILD, "--exact")
    truth = recompiled(repo)
    assert truth
    assert counted == truth
    assert exact == truth


def meson(repo, *lines, env=None):
    repo.commit({"meson.build": "\n".join(lines), ".gitignore": "/build"})
    tool(repo, "meson", "setup", "build", env=env)
    recompiled(repo)


@needs("meson", "ninja", "gcc", "clang-19")
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_mesons_precompiled_header(repo, compiler):
    repo.write({"pch/all.h": '#if __LINE__\n#include "../core.h"\n#endif\n', "core.h": "", "a.c": "", "idle.c": ""})
    lines = ["project('p', 'c')", "static_library('p', 'a.c', c_pch: 'pch/all.h')", "static_library('q', 'idle.c')"]
    meson(repo, *lines, env={"CC": compiler})
    assert_agrees_with_ninja(repo, "core.h")


@needs("cmake", "ninja", "gcc", "clang-19")
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_precompiled_header_that_cmake_shares_between_targets(repo, compiler):
    repo.write({"all.h": '#if __LINE__\n#include "core.h"\n#endif\n', "core.h": "", "a.c": "", "b.c": "", "idle.c": ""})
    lines = [f"add_library({name} {name}.c)" for name in ("a", "b", "idle")]
    lines += ["target_precompile_headers(a PRIVATE all.h)", "target_precompile_headers(b REUSE_FROM a)"]
    cmake_ninja(repo, *lines, options=[f"-DCMAKE_C_COMPILER={compiler}"])
    assert_agrees_with_ninja(repo, "core.h")


@needs("meson", "ninja", "nasm")
def test_nasm(repo):
    repo.write({"regs.inc": "%define N 1\n", "fast.asm": '%include "regs.inc"\ndb N\n', "idle.c": ""})
    meson(repo, "project('p', 'c', 'nasm')", "static_library('p', 'fast.asm', 'idle.c')")
    edit(repo, "regs.inc")
    assert "regs.inc" in tool(repo, "nasm", "-M", "fast.asm")
    assert repo.affected("HEAD~1", BUILD) == ["fast.asm"]
    assert repo.affected("HEAD~1", BUILD, "--exact") == ["fast.asm"]


@needs("cmake", "ninja", "nvcc")
def test_cuda(repo):
    uses = '#ifdef __CUDA_ARCH__\n#include "core.h"\n#endif\n'
    repo.write({"inc/core.h": "", "src/kernel.cu": uses, "src/idle.cu": ""})
    lines = ["add_library(p src/kernel.cu src/idle.cu)", "target_include_directories(p PRIVATE inc)"]
    cmake_ninja(repo, *lines, languages="CUDA", options=["-DCMAKE_CUDA_ARCHITECTURES=75"])
    assert_agrees_with_ninja(repo, "inc/core.h")


@needs("cmake", "ninja", "gcc")
def test_a_source_in_two_targets_is_weighed_under_both(repo):
    big = "int big;" * 125
    repo.write({"one/cfg.h": "", "two/cfg.h": "", "two/big.h": big, "a.c": "#include <cfg.h>\n"})
    lines = [f"add_library({name} a.c)\ntarget_include_directories({name} PRIVATE {name})" for name in ("one", "two")]
    cmake_ninja(repo, *lines)
    assert_agrees_with_ninja(repo, "two/cfg.h", '#include "big.h"\n')
    assert repo.report("HEAD~1", BUILD)["growth"]["bytes"] >= len(big)


@needs("cmake", "ninja", "gcc")
def test_the_database_that_ninja_writes(repo):
    repo.write({"a.c": '#include "a.h"\nint main(void) {}\n', "a.h": ""})
    cmake_ninja(repo, "add_executable(p a.c)")
    repo.write({"build/compile_commands.json": tool(repo, "ninja", "-C", "build", "-t", "compdb")})
    report = repo.report("--files", "a.h", BUILD)
    assert report["rebuild"]["units"] == ["a.c"]
    assert report["units_total"] == 1
    assert report["blind_spots"] == []


@needs("cmake", "ninja", "gcc")
@pytest.mark.parametrize("unity", ["OFF", "ON"])
def test_a_build_that_was_made_under_another_path(repo, tmp_path, unity):
    repo.write({"inc/core.h": "", "other/core.h": "", "src/a.c": '#if __LINE__\n#include "core.h"\n#endif\n'})
    cmake_ninja(repo, f"set(CMAKE_UNITY_BUILD {unity})", "include_directories(inc)", "add_library(p src/a.c)")
    before = repo.affected("--files", "inc/core.h", BUILD)
    repo.path = repo.path.rename(tmp_path / "moved")
    assert len(before) == 1
    assert repo.affected("--files", "inc/core.h", BUILD) == before
    assert repo.affected("--files", "inc/core.h", BUILD, "--exact") == before
    assert repo.affected("--files", "other/core.h", BUILD) == []


@needs("cmake", "ninja", "bison", "flex")
def test_flex_and_bison(repo):
    repo.write(
        {
            "tree.h": "int yylex(void); void yyerror(const char *);\n",
            "parse.y": '%code requires {\n#include "tree.h"\n}\n%token WORD\n%%\nall: WORD;\n%%\n',
            "scan.l": '%option noyywrap\n%{\n#include "parse.h"\n%}\n%%\n. return WORD;\n%%\n',
            "main.c": '#include "parse.h"\n',
            "idle.c": "",
        }
    )
    cmake_ninja(
        repo,
        "find_package(BISON)\nbison_target(P parse.y ${CMAKE_BINARY_DIR}/parse.c)",
        "find_package(FLEX)\nflex_target(L scan.l ${CMAKE_BINARY_DIR}/scan.c)",
        "add_library(p main.c idle.c ${BISON_P_OUTPUTS} ${FLEX_L_OUTPUTS})",
        "target_include_directories(p PRIVATE . ${CMAKE_BINARY_DIR})",
    )
    for name in ("tree.h", "parse.y", "scan.l"):
        assert_agrees_with_ninja(repo, name)
    shutil.rmtree(repo.path / "build")
    assert repo.affected("--files", "tree.h") == ["main.c"]


MODULES = {
    "limit.h": "constexpr int limit = 1;\n",
    "secret.h": "",
    "part.cppm": 'module;\n#if __LINE__\n#include "limit.h"\n#endif\nexport module box:part;\n',
    "box.cppm": "export module box;\nexport import :part;\n",
    "box.cpp": 'module;\n#include "secret.h"\nmodule box;\n',
    "shelf.cppm": "export module shelf;\nimport box;\n",
    "use.cpp": "import shelf;\n",
    "idle.cpp": "",
    ".gitignore": "/build",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.28)
project(demo CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(p box.cpp use.cpp idle.cpp)
target_sources(p PUBLIC FILE_SET CXX_MODULES FILES part.cppm box.cppm shelf.cppm)
""",
}


@needs("ninja", "clang++-19", "clang-scan-deps-19")
def test_modules(repo):
    pytest.importorskip("cmake", reason="needs CMake 3.28, which the test extra installs")
    repo.commit(MODULES)
    tool(repo, sys.executable, "-m", "cmake", "-B", "build", "-G", "Ninja", env={"CXX": "clang++-19"})
    unbuilt = repo.affected("--files", "limit.h", BUILD)
    recompiled(repo)
    assert unbuilt == ["box.cpp", "box.cppm", "part.cppm", "shelf.cppm", "use.cpp"]
    for name in ("limit.h", "secret.h", "box.cppm", "box.cpp", "shelf.cppm"):
        assert_agrees_with_ninja(repo, name)
    os.rename(repo.path / "build", repo.path.parent / "away")
    assert repo.affected("--files", "limit.h") == unbuilt
