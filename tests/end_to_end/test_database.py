"""The compile database, --exact and Ninja's log."""

import json
import os
import re
import shlex
import subprocess

import pytest
from databases import database
from support import COMMAND, POLICY, PROJECT, Repo, needs, posix_only, run

FILES = {"one/x.h": "", "two/x.h": "", "pre.h": "", "a.c": "#include <x.h>\n", "b.c": "#include <x.h>\n"}
DOUBT = {"x.h": "", "mid.h": '#ifdef _ON\n#include "x.h"\n#endif\n', "on.c": '#include "mid.h"\n'}
DOUBT |= {"off.c": '#include "mid.h"\n', "sure.c": '#include "x.h"\n'}


@pytest.mark.parametrize(
    "command",
    [
        "ccache distcc gcc -I one -include pre.h -c a.c",
        "clang -Xclang -include-pch -Xclang pre.h.pch -Xclang -include -Xclang pre.h -isystem two -Ione -c a.c",
        "gcc -Itwo -isystem two -Ione -imacros pre.h -c a.c",
        r'C:\VS\bin\cl.exe /nologo /I "two\..\one" /Itwo /FIpre.h /Fooutput\a.obj /c a.c',
        "sccache clang-cl -imsvc one -external:Itwo -FI pre.h -c -- a.c",
        "cl.exe @flags.rsp /c a.c",
    ],
)
def test_spellings(repo, command):
    repo.commit(FILES | {"flags.rsp": "/Ione\r\n/FIpre.h\r\n".encode("utf-16")})
    option = database(repo, ("a.c", command), ("b.c", "gcc -Itwo -c b.c"))
    assert repo.affected("--files", "one/x.h", option) == repo.affected("--files", "pre.h", option) == ["a.c"]
    assert repo.affected("--files", "two/x.h", option) == ["b.c"]


def test_msvc_looks_beside_every_file_in_the_chain(repo):
    repo.commit({"src/a.c": "#include <mid.h>\n", "inc/mid.h": '#include "local.h"\n', "src/local.h": ""})
    assert repo.affected("--files", "src/local.h", database(repo, ("src/a.c", "cl /Iinc /c src/a.c"))) == ["src/a.c"]
    repo.commit({"other/local.h": ""})
    assert repo.affected("--files", "src/local.h", database(repo, ("src/a.c", "cl /Iinc /Iother /c src/a.c"))) == [
        "src/a.c"
    ]
    assert repo.affected("--files", "src/local.h", database(repo, ("src/a.c", "gcc -Iinc -Iother -c src/a.c"))) == []


def test_forbid_takes_the_candidate_on_the_builds_search_path_for_a_header(repo):
    repo.commit(FILES | {"api.h": "", POLICY: "forbid: [{from: [api.h], to: [one/**]}]"})
    repo.write({"api.h": "#include <x.h>\n"})
    assert repo.run(database(repo, ("a.c", "gcc -Ione -c a.c"))).code == 1
    assert repo.run(database(repo, ("a.c", "gcc -Itwo -c a.c"))).code == 0


def test_a_namesake_that_is_off_the_search_path_closes_no_cycle(repo):
    files = {"app/core.h": "", "lib/util.h": '#include "../app/core.h"\n', "a.c": '#include "app/core.h"\n'}
    repo.commit(files | {POLICY: "new_cycles: fail"})
    repo.write({"app/core.h": "#include <util.h>\n"})
    assert repo.report(database(repo, ("a.c", "gcc -Iapp -c a.c")))["findings"] == []
    [finding] = repo.report(database(repo, ("a.c", "gcc -Ilib -c a.c")))["findings"]
    assert finding["path"] == "app/core.h"
    assert finding["line"] == 1


def test_a_file_listed_twice_is_one_unit_with_both_search_paths(repo):
    repo.commit(FILES)
    option = database(repo, ("a.c", "gcc -Ione -c a.c"), ("a.c", "gcc -Itwo -c a.c"))
    assert repo.affected("--files", "one/x.h", option) == repo.affected("--files", "two/x.h", option) == ["a.c"]
    assert repo.report(option)["units_total"] == 1


@posix_only
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_checkout_behind_a_link_and_relative_folders(repo, tmp_path, encoding):
    repo.commit(FILES)
    (tmp_path / "link").symlink_to(repo.path)
    option = database(repo, ("../a.c", f"gcc -I{tmp_path}/link/one -c ../a.c"), directory="link/two", encoding=encoding)
    assert run("-C", tmp_path / "link", "affected", "--files", "one/x.h", option).out == "a.c\n"


def test_added_and_renamed_sources_count_although_the_database_is_older(repo):
    repo.commit(FILES | {"b.c": "#include <x.h>\nint long_enough_to_follow;\n", "unbuilt.c": ""})
    option = database(repo, ("a.c", "gcc -Ione -c a.c"), ("b.c", "gcc -Itwo -c b.c"))
    repo.git("mv", "b.c", "moved.c")
    repo.commit({"new.c": "int n;\n", "unbuilt.c": "int u;\n"})
    report = repo.report("HEAD~1", option)
    assert report["rebuild"]["units"] == ["moved.c", "new.c"]
    assert report["growth"]["units"] == 0


def test_a_listed_source_that_git_does_not_know_yet_is_new(repo):
    repo.commit(FILES)
    repo.write({"c.c": '#include "c.h"\n', "c.h": "", "stray.c": ""})
    report = repo.report(database(repo, ("a.c", "gcc -Ione -c a.c"), ("c.c", "gcc -c c.c")))
    assert [change["path"] for change in report["changes"]] == ["c.c", "c.h"]
    assert report["rebuild"]["units"] == ["c.c"]


def test_a_missing_response_file_falls_back_to_the_scan_for_its_unit(repo):
    repo.commit(FILES)
    assert repo.affected("--files", "two/x.h", database(repo, ("a.c", "gcc @gone.rsp -c a.c"))) == ["a.c"]


def test_a_database_that_the_policy_names_may_not_be_built_yet(repo):
    repo.commit(FILES | {POLICY: "sources: {compile_commands: build}"})
    report = repo.report("--files", "one/x.h")
    assert report["rebuild"]["units"] == ["a.c", "b.c"]
    assert "not built yet" in report["warnings"][0]


def test_bad_databases_are_errors(repo, tmp_path):
    repo.commit(FILES | {"loop.rsp": "@loop.rsp"})
    copy = repo.clone(tmp_path / "copy")
    for option, advice in [
        (lambda: database(repo, ("a.c", "gcc -c a.c"), directory=copy.path), "another tree"),
        (lambda: database(repo, ("other.c", "gcc -c other.c"), directory="/nowhere"), "another tree"),
        (lambda: database(repo), "lists no units"),
        (lambda: database(repo, ("a.c", "")), "entry 1 (a.c)"),
        (lambda: database(repo, ("a.c", "gcc @loop.rsp")), "name itself"),
        (lambda: "--compile-commands=a.c", "not a compile database"),
        (lambda: "--compile-commands=one", "CMAKE_EXPORT_COMPILE_COMMANDS"),
        (lambda: "--exact", "Add --compile-commands"),
    ]:
        result = repo.run("--files", "a.c", option())
        assert result.code == 2
        assert advice in result.err


@pytest.fixture
def doubt(repo, tmp_path):
    """Its compiler is gcc behind a script that logs each call."""
    repo.commit(DOUBT)
    repo.commit({"x.h": "int x;\n"})
    (script := tmp_path / "cc").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\nexec gcc "$@"\n')
    script.chmod(0o755)
    writing = "-MD -MF deps.d -Wp,-MMD,more.d -save-temps -o out.o"
    units = {"on.c": "-D_ON", "off.c": "", "sure.c": ""}
    return database(repo, *((unit, f"{script} {flag} {writing} -c {unit}") for unit, flag in units.items()))


@posix_only
@needs("gcc")
def test_exact_asks_about_doubtful_units_only_and_once_and_writes_nothing(repo, doubt, tmp_path):
    assert "3 of 3 units (100%), 1 certain" in repo.run("HEAD~1", doubt).out
    assert not (tmp_path / "calls").exists()
    for _ in range(2):
        rebuild = repo.report("HEAD~1", doubt, "--exact")["rebuild"]
        assert rebuild["units"] == ["on.c", "sure.c"]
        assert rebuild["certain"] == 2
    assert sorted(line.split("/")[-1] for line in (tmp_path / "calls").read_text().splitlines()) == ["off.c", "on.c"]
    assert repo.git("status", "--porcelain") == ""
    repo.commit({"mid.h": '#ifndef _ON\n#include "x.h"\n#endif\n'})
    assert repo.affected("--files", "x.h", doubt, "--exact") == ["off.c", "sure.c"]


@posix_only
@needs("gcc")
def test_a_unit_whose_compiler_fails_stays_counted_and_is_named(repo, doubt):
    repo.commit({"off.c": '#include "mid.h"\n#error no such platform\n'})
    report = repo.report("--files", "x.h", doubt, "--exact")
    [spot] = report["blind_spots"]
    assert len(report["rebuild"]["units"]) == 3
    assert spot["path"] == "off.c"
    assert "no such platform" in spot["message"]


@posix_only
@needs("gcc")
def test_exact_refuses_a_head_that_is_not_on_disk(repo, doubt):
    assert repo.affected("HEAD~1..HEAD", doubt, "--exact") == ["on.c", "sure.c"]
    repo.write({"mid.h": ""})
    for selection in ("HEAD~1..HEAD", "--staged"):
        result = repo.run(selection, doubt, "--exact")
        assert result.code == 2
        assert "mid.h there is not the one being judged" in result.err


@needs("gcc")
def test_exact_keeps_what_the_compiler_does_not_list(repo):
    probe = '#if __has_include("new.h")\nint has;\n#endif\n'
    repo.commit(
        {"probe.c": probe, "old.h": "int o;\n", "was.c": '#ifdef ON\n#include "old.h"\n#endif\n', "made.h.in": ""}
    )
    repo.commit({"uses.c": '#ifdef ON\n#include "made.h"\n#endif\n', ".gitignore": "made.h"})
    repo.commit({"new.h": "", "old.h": None, "made.h.in": "int m;\n", "made.h": ""})
    option = database(repo, *((unit, f"gcc -DON -c {unit}") for unit in ("probe.c", "was.c", "uses.c")))
    assert repo.affected("HEAD~1", option, "--exact") == ["probe.c", "uses.c", "was.c"]


@needs("clang-cl")
def test_exact_with_clang_cl(repo):
    repo.commit(DOUBT)
    option = database(
        repo, ("on.c", "clang-cl /D_ON /Foon.obj /c -- on.c"), ("off.c", "clang-cl /Zi /Fooff.obj /c off.c")
    )
    report = repo.report("--files", "x.h", option, "--exact")
    assert report["rebuild"]["units"] == ["on.c"]
    assert report["blind_spots"] == []
    assert repo.git("status", "-s") == ""


CMAKE = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(demo CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
configure_file(config.h.in made/config.h)
include_directories(inc ${CMAKE_BINARY_DIR}/made)
add_library(plain OBJECT configured.cpp alone.cpp)
add_library(precompiled OBJECT p1.cpp p2.cpp)
target_precompile_headers(precompiled PRIVATE inc/pch.h)
add_library(unity OBJECT u1.cpp u2.cpp)
set_target_properties(unity PROPERTIES UNITY_BUILD ON)
""",
    "config.h.in": "#include <behind_config.h>\n",
    "configured.cpp": '#include "config.h"\n',
    "inc/pch.h": '#include "behind_pch.h"\n',
    "u1.cpp": "#include <in_unity.h>\n",
    **dict.fromkeys(
        ["inc/behind_config.h", "inc/behind_pch.h", "inc/in_unity.h", "alone.cpp", "p1.cpp", "p2.cpp", "u2.cpp"], ""
    ),
}


@needs("cmake", "ninja", "g++")
@pytest.mark.parametrize("folder", ["build", "../outside"])
def test_the_units_are_those_that_ninja_then_compiles(repo, folder):
    repo.commit(CMAKE)
    build = (repo.path / folder).resolve()
    subprocess.run(["cmake", "-G", "Ninja", "-S", repo.path, "-B", build], check=True, capture_output=True)
    subprocess.run(["ninja", "-C", build], check=True, capture_output=True)
    for name in ("inc/behind_config.h", "inc/behind_pch.h", "inc/in_unity.h", "u2.cpp", "config.h.in"):
        repo.write({name: CMAKE[name] + "// edit\n"})
        report = repo.report("--compile-commands", folder)
        exact = repo.affected("--compile-commands", folder, "--exact")
        log = subprocess.check_output(["ninja", "-v", "-C", build], text=True)
        compiled = sorted(os.path.relpath(path, repo.path) for path in re.findall(r" -c (\S+)$", log, re.MULTILINE))
        assert compiled
        assert report["rebuild"]["units"] == exact == compiled
        assert report["rebuild"]["seconds"] > 0
        repo.git("commit", "-qam", "Edit")


def test_a_limit_on_compile_time(repo, tmp_path):
    repo.commit(FILES | {POLICY: "rebuild: {fail: 10min}"})
    option = database(repo, ("a.c", "gcc -Ione -o a.o -c a.c"), ("b.c", "gcc -Ione -ob.o -c b.c"))
    log = "# ninja log v7\n0\t999000\t1\trepo/a.o\tf\n5\t400005\t1\trepo/a.o\tf\n0\t300000\t1\trepo/b.o\tf\n7\t9"
    (tmp_path / ".ninja_log").write_text(log)
    one, both = repo.report("--files", "a.c", option), repo.report("--files", "one/x.h", option)
    assert [(r["verdict"], r["rebuild"]["seconds"]) for r in (one, both)] == [("pass", 400), ("fail", 700)]
    assert "11.7 min of CPU, limit 10min" in both["findings"][0]["message"]


@posix_only
@needs("run-clang-tidy")
def test_the_clang_tidy_recipe_in_the_docs(repo, tmp_path):
    careless = "int *p = 0;\n"
    repo.commit(
        {
            "x.h": "",
            "a.cpp": '#include "x.h"\n' + careless,
            "b.cpp": careless,
            ".clang-tidy": "Checks: modernize-use-nullptr",
        }
    )
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.commit({"x.h": "int x;\n"})
    rows = [
        {"directory": str(repo.path), "file": unit, "arguments": ["c++", "-c", unit]} for unit in ("a.cpp", "b.cpp")
    ]
    repo.write({"build/compile_commands.json": json.dumps(rows)})
    [recipe] = [
        block
        for block in re.findall(r"```sh\n(.*?)```", (PROJECT / "docs/builds.md").read_text(), re.S)
        if "tidy" in block
    ]
    output = subprocess.check_output(
        ["sh", "-ec", recipe.replace("impact-check", shlex.join(COMMAND), 1)], cwd=repo.path, text=True
    )
    assert "a.cpp:2:" in output
    assert "b.cpp" not in output
    own = ["--compile-commands=build", "--format=compile-commands", "--output=build/compile_commands.json"]
    assert "own database" in repo.run("affected", *own).err


@pytest.mark.parametrize("kit", ["build/_deps/kit", "cloned/kit", "../kit"])
def test_a_kit_that_git_does_not_know_may_include_the_projects_configuration(repo, kit):
    repo.commit({"cfg/config.h": "", "a.c": "#include <kit.h>\n", "b.c": "", ".gitignore": "build"})
    Repo(repo.path / kit).commit({"kit.h": '#include "config.h"\n'})
    option = database(repo, *((unit, f"gcc -I{kit} -Icfg -c {unit}") for unit in ("a.c", "b.c")))
    assert repo.affected("--files", "cfg/config.h", option) == ["a.c"]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ('#include "repo/one/x.h"\n', "gcc -I.. -c a.c"),
        ('#include "two/next.h"\n', "gcc -Ione -Itwo -c a.c"),
        ("#include <x.h>\n", "env CPATH=one gcc -c a.c"),
    ],
)
def test_roundabout_ways_to_a_header(repo, text, command):
    repo.commit(FILES | {"a.c": text, "two/next.h": "#include_next <x.h>\n"})
    assert repo.affected("--files", "one/x.h", database(repo, ("a.c", command))) == ["a.c"]


def test_a_generated_unit_follows_its_template_and_an_unlisted_source_is_named(repo):
    repo.commit(FILES | {"version.c.in": "", ".gitignore": "build"})
    repo.write({"build/version.c": ""})
    option = database(
        repo, ("version.c", "gcc -c version.c"), ("../a.c", "gcc -c ../a.c"), directory=repo.path / "build"
    )
    report = repo.report("--files", "version.c.in", "b.c", option)
    assert report["rebuild"]["units"] == ["build/version.c"]
    assert [spot["path"] for spot in report["blind_spots"]] == ["b.c"]


def test_a_folder_of_sources_is_no_build_folder(repo):
    repo.commit({"inc/x.h": "", "src/a.c": '#include "x.h"\n'})
    repo.write({"src/x.h": ""})
    assert repo.affected(database(repo, ("a.c", "gcc -I../inc -c a.c"), directory=repo.path / "src")) == ["src/a.c"]


@posix_only
@needs("gcc")
def test_exact_leaves_growth_and_its_cached_total_alone(repo, doubt):
    assert repo.report("HEAD~1", doubt, "--exact")["growth"] == repo.report("HEAD~1", doubt, "--no-cache")["growth"]
    repo.commit({"sure.c": DOUBT["sure.c"] + "int s;\n"})
    assert repo.report("HEAD~1", doubt) == repo.report("HEAD~1", doubt, "--no-cache")


@needs("gcc")
def test_a_staged_copy_stands_for_its_original_and_a_unit_yet_to_be_made_is_named(repo, tmp_path):
    repo.commit({"include/lib/x.h": "", "a.c": "#ifdef ON\n#include <lib/x.h>\n#endif\n"})
    repo.write({"../out/staged/lib/x.h": ""})
    entries = [(unit, f"gcc -DON -Istaged -c {unit}") for unit in ("../repo/a.c", "later.c")]
    report = repo.report("--files", "include/lib/x.h", database(repo, *entries, directory=tmp_path / "out"), "--exact")
    assert report["rebuild"]["units"] == ["a.c"]
    assert [spot["path"] for spot in report["blind_spots"]] == ["../out/later.c"]


@pytest.fixture
def cmake(repo):
    """Configures the project as it is now, and returns the option that names its database."""

    def configure(*lines):
        start = "cmake_minimum_required(VERSION 3.16)\nproject(demo CXX)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\n"
        repo.write({"CMakeLists.txt": start + "\n".join(lines), ".gitignore": "build"})
        subprocess.run(["cmake", "-S", ".", "-B", "build"], cwd=repo.path, check=True, capture_output=True)
        return "--compile-commands=build"

    return configure


BIG = "//" + "x" * 997 + "\n"
UNITY = "set(CMAKE_UNITY_BUILD ON)"


@needs("cmake", "g++")
def test_a_unity_file_is_in_the_component_of_its_sources_or_excluded_with_them(repo, cmake):
    policy = "components: [{name: app, units: [app/**], growth: {fail: 500B}}]\nsources: {exclude: [vendor]}"
    uses = '#include "../core.h"\n'
    repo.write({POLICY: policy, "core.h": "", "big.h": BIG, "app/a.cpp": uses, "vendor/v.cpp": uses})
    option = cmake(UNITY, "add_library(app app/a.cpp)", "add_library(vendor vendor/v.cpp)")
    repo.commit()
    repo.write({"core.h": '#include "big.h"\n'})
    report = repo.report(option)
    assert report["verdict"] == "fail"
    assert report["units_total"] == 1
    assert report["components"][0]["units_total"] == 1


@needs("cmake", "g++")
@pytest.mark.parametrize("reconfigured", [False, True])
def test_moving_and_adding_what_the_build_lists_is_no_growth(repo, cmake, reconfigured):
    def configure(folder, sources):
        return cmake(
            f"include_directories({folder})",
            "add_library(plain p.cpp)",
            f"target_precompile_headers(plain PRIVATE {folder}/pch.h)",
            UNITY,
            f"add_library(unity {sources})",
        )

    uses = "#include <core.h>\n"
    repo.write({"inc/core.h": BIG, "inc/pch.h": BIG * 2, "p.cpp": uses, "a.cpp": uses + BIG * 3})
    option = configure("inc", "a.cpp")
    repo.commit()
    repo.git("mv", "inc", "include"), repo.git("mv", "a.cpp", "b.cpp")
    repo.write({"new.cpp": "int n;\n" * 100})
    if reconfigured:
        configure("include", "b.cpp new.cpp")
    repo.commit()
    assert repo.report("HEAD~1", option)["growth"]["bytes"] == 0


@needs("cmake", "g++")
@pytest.mark.parametrize("rebuilt", [False, True])
@pytest.mark.parametrize(("source", "line"), [("lib/core.h", "<lib/core.h>"), ("core.h.in", '"lib/core.h"')])
def test_a_copied_or_filled_in_header_is_priced_as_its_source(repo, cmake, source, line, rebuilt):
    lines = [f"configure_file({source} staged/lib/core.h)", "configure_file(lib/big.h staged/lib/big.h COPYONLY)"]
    lines += ["add_library(app src/a.cpp)", "target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR}/staged)"]
    repo.write({source: "#include <algorithm>\n", "lib/big.h": BIG, "src/a.cpp": f"#include {line}\n"})
    option = cmake(*lines)
    repo.commit()
    repo.commit({source: "#include <lib/big.h>\n"})
    if rebuilt:
        cmake(*lines)
    [blamed] = repo.report("HEAD~1", option)["growth"]["includes"]
    assert blamed["path"] == source
    assert blamed["target"] == "lib/big.h"
    assert blamed["bytes"] == len(BIG)


@pytest.mark.parametrize(("reader", "code"), [("a.c", 1), ("b.c", 0)])
def test_forbid_resolves_a_header_as_the_unit_that_reads_it_does(repo, reader, code):
    files = {"a.c": "", "b.c": "", "api.h": "", reader: '#include "api.h"\n'}
    repo.commit(FILES | files | {POLICY: "forbid: [{from: [api.h], to: [one/**]}]"})
    repo.write({"api.h": "#include <x.h>\n"})
    assert repo.run(database(repo, ("a.c", "gcc -Ione -c a.c"), ("b.c", "gcc -Itwo -c b.c"))).code == code
