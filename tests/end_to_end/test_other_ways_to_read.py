"""Units that read a file by some other way than a plain include on a known search path."""

import pytest
from databases import database, tool
from support import POLICY, Link, Repo, needs, posix_only


def test_a_sketch_is_a_unit(repo):
    uses = '#include "pins.h"\n'
    repo.commit({"blink.ino": uses, "motor.cpp": uses, "pins.h": "", "idle.cpp": ""})
    assert repo.affected("--files", "pins.h") == ["blink.ino", "motor.cpp"]
    assert repo.affected("--files", "blink.ino") == ["blink.ino"]


@posix_only
@needs("gcc")
@pytest.mark.parametrize("flag", ["-I", "-isystem"])
@pytest.mark.parametrize("is_built", [False, True])
def test_bazels_virtual_includes(repo, tmp_path, flag, is_built):
    repo.commit(
        {"geo/src/point.h": "", "app/main.c": "#include <geo/point.h>\n", "idle.c": "", ".gitignore": "bazel-*"}
    )
    (tmp_path / "out").mkdir()
    repo.write({"bazel-out": Link(str(tmp_path / "out"))})
    virtual = "bazel-out/bin/geo/_virtual_includes/geo"
    if is_built:
        repo.write({f"{virtual}/geo/point.h": Link(str(repo.path / "geo/src/point.h"))})
    option = database(repo, ("app/main.c", f"gcc {flag} {virtual} -c app/main.c"), ("idle.c", "gcc -c idle.c"))
    for how in ([], [option], [option, "--exact"]):
        assert repo.affected("--files", "geo/src/point.h", *how) == ["app/main.c"]


@posix_only
def test_the_search_goes_on_past_a_dangling_link(repo):
    repo.commit({"lib/cfg.h": "", "src/b.c": '#include "cfg.h"\n', "src/cfg.h": Link("gone.h")})
    assert repo.affected("--files", "lib/cfg.h") == ["src/b.c"]
    assert repo.affected("--files", "lib/cfg.h", database(repo, ("src/b.c", "cc -Ilib -c src/b.c"))) == ["src/b.c"]


@needs("clang-19")
def test_embed(repo):
    sources = {"src/a.c": '#  embed "near.txt" limit(3)\n', "src/b.c": "#embed <page.html>\n", "src/idle.c": ""}
    repo.commit(sources | {"src/near.txt": "one", "assets/page.html": "two"})
    option = database(repo, *((unit, f"clang-19 -std=c23 --embed-dir=assets -c {unit}") for unit in sources))
    for how in ([], [option], [option, "--exact"]):
        assert repo.affected("--files", "src/near.txt", *how) == ["src/a.c"]
        assert repo.affected("--files", "assets/page.html", *how) == ["src/b.c"]


@needs("gcc")
@pytest.mark.parametrize("directive", [".incbin", ".include"])
def test_what_the_assembler_reads_counts_although_the_compiler_does_not_list_it(repo, directive):
    repo.commit({"src/blob.S": f'#if __LINE__\n{directive} "logo.bin"\n#endif\n', "logo.bin": "", "idle.c": ""})
    option = database(repo, ("src/blob.S", "gcc -c src/blob.S"), ("idle.c", "gcc -c idle.c"))
    for how in ([], [option], [option, "--exact"]):
        assert repo.affected("--files", "logo.bin", *how) == ["src/blob.S"]


def test_other_letter_cases(repo):
    sources = {"a.c": '#include "core.h"\n', "b.c": "#include <CORE.H>\n", "c.c": '#include "Core.h"\n'}
    repo.commit(sources | {"inc/Core.h": "", "idle.c": ""})
    option = database(repo, *((unit, f"cl /Iinc /c {unit}") for unit in [*sources, "idle.c"]))
    for ignores_case in ("false", "true"):
        repo.git("config", "core.ignoreCase", ignores_case)
        assert repo.affected("--files", "inc/Core.h") == list(sources)
        assert repo.affected("--files", "inc/Core.h", option) == list(sources)


@pytest.mark.parametrize(
    "command",
    [
        "nvcc -Iother,inc",
        "nvcc --options-file paths.txt",
        "armcl --include_path=inc",
        "armcc --via=paths.txt",
        "clang --config ./paths.txt",
        "gcc --unheard-of=inc",
        "unheard-of -path inc",
    ],
)
def test_any_toolchain_finds_its_header(repo, command):
    repo.commit({"inc/core.h": "", "k.cu": '#include "core.h"\n', "idle.c": "", "paths.txt": "-Iinc"})
    option = database(repo, ("k.cu", f"{command} -c k.cu"), ("idle.c", "gcc -c idle.c"))
    assert repo.affected("--files", "inc/core.h", option) == ["k.cu"]


def test_a_command_that_is_not_understood_keeps_every_candidate_and_is_named_once(repo):
    uses = "#ifdef SET_BY_THE_FLAG\n#include <x.h>\n#endif\n"
    repo.commit({"one/x.h": "", "two/x.h": "", "a.c": uses, "b.c": uses})
    option = database(repo, *((unit, f"gcc --unheard-of -Ione -c {unit}") for unit in ("a.c", "b.c")))
    report = repo.report("--files", "two/x.h", option)
    [warning] = report["warnings"]
    assert report["rebuild"]["units"] == ["a.c", "b.c"]
    assert "--unheard-of" in warning


def test_a_framework(repo):
    repo.commit({"Sources/Kit/Kit.h": "", "lib/Ui.framework/Headers/Ui.h": "", "idle.m": ""})
    repo.commit({"a.m": "#import <Kit/Kit.h>\n#import <Ui/Ui.h>\n"})
    option = database(repo, *((unit, f"clang -Flib -Fproducts -c {unit}") for unit in ("a.m", "idle.m")))
    assert repo.affected("--files", "Sources/Kit/Kit.h", option) == ["a.m"]
    assert repo.affected("--files", "lib/Ui.framework/Headers/Ui.h", option) == ["a.m"]


def test_a_changed_response_file_rebuilds_its_units(repo):
    repo.commit({"a.c": "", "b.c": "", "flags.txt": "-DA"})
    option = database(repo, ("a.c", "gcc @flags.txt -c a.c"), ("b.c", "gcc -c b.c"))
    repo.write({"flags.txt": "-DB"})
    assert repo.affected(option) == ["a.c"]
    assert repo.affected(option, "--exact") == ["a.c"]


def is_counted_or_named(report, unit):
    return unit in report["rebuild"]["units"] or bool(report["blind_spots"])


@posix_only
def test_a_header_that_is_stored_through_a_filter(repo):
    repo.git("config", "filter.hide.clean", "base64")
    repo.git("config", "filter.hide.smudge", "base64 -d")
    repo.write({".gitattributes": "table.h filter=hide\n"})
    repo.commit({"core.h": "", "table.h": '#include "core.h"\n', "a.c": '#include "table.h"\n'})
    repo.commit({"core.h": "int c;\n"})
    assert is_counted_or_named(repo.report("HEAD~1"), "a.c")


KIT_USERS = {"src/opts.h": "", "src/a.c": '#include "opts.h"\n', "src/b.c": '#include "kit.h"\n'}


def test_an_ignored_kit_with_a_repository_of_its_own(repo):
    repo.commit(KIT_USERS | {".gitignore": "deps/"})
    Repo(repo.path / "deps/kit").write({"kit.h": '#include "opts.h"\n'})
    repo.commit({"src/opts.h": "int o;\n"})
    assert is_counted_or_named(repo.report("HEAD~1"), "src/b.c")


def test_a_submodule_that_is_not_checked_out(repo, tmp_path):
    (kit := Repo(tmp_path / "kit")).commit({"kit.h": '#include "opts.h"\n'})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", kit.path, "ext")
    repo.commit(KIT_USERS)
    repo.commit({"src/opts.h": "int o;\n"})
    assert is_counted_or_named(repo.clone(tmp_path / "ci").report("HEAD~1"), "src/b.c")


@pytest.mark.parametrize("name", ["prj.conf", "configs/board_defconfig", "Kconfig"])
def test_a_file_of_build_settings_is_a_blind_spot(repo, name):
    repo.commit({"a.c": "", name: "CONFIG_STACK=1\n"})
    repo.commit({name: "CONFIG_STACK=2\n"})
    for how in ([], [database(repo, ("a.c", "gcc -imacros build/autoconf.h -c a.c"))]):
        assert [spot["path"] for spot in repo.report("HEAD~1", *how)["blind_spots"]] == [name]


@needs("gcc")
def test_exact_counts_each_changed_file_by_itself(repo):
    source = '#include "a.h"\n#if __LINE__ > 9\n#include "rare.h"\n#endif\n'
    repo.commit({"a.h": "", "rare.h": "", "u.c": source, "v.c": source})
    repo.commit({POLICY: "overrides: [{paths: [rare.h], rebuild: {fail: 1}}]"})
    repo.write({"a.h": "int a;\n", "rare.h": "int r;\n"})
    option = database(repo, ("u.c", "gcc -c u.c"), ("v.c", "gcc -c v.c"))
    assert repo.report(option)["verdict"] == "fail"
    report = repo.report(option, "--exact")
    assert {change["path"]: change["units"] for change in report["changes"]} == {"a.h": 2, "rare.h": 0}
    assert report["verdict"] == "pass"


@needs("gcc")
def test_a_stale_staged_copy_hides_nothing_that_its_original_now_reads(repo):
    repo.commit({"src/core.h": '#include "deep.h"\n', "src/deep.h": "", ".gitignore": "build"})
    repo.commit({"app/a.c": "#if __LINE__\n#include <core.h>\n#endif\n"})
    repo.write({"build/include/core.h": ""})
    option = database(repo, ("../app/a.c", "gcc -Iinclude -c ../app/a.c"), directory=repo.path / "build")
    for name in ("src/core.h", "src/deep.h"):
        assert repo.affected("--files", name, option, "--exact") == ["app/a.c"]


@needs("gcc")
def test_exact_keeps_a_unit_for_what_a_generators_input_reads(repo):
    repo.commit({"a.proto": 'import "b.proto";\n', "b.proto": "", "a.c": '#include "a.pb.h"\n', ".gitignore": "build"})
    repo.write({"build/a.pb.h": ""})
    option = database(repo, ("a.c", "gcc -Ibuild -c a.c"))
    assert repo.affected("--files", "b.proto", option, "--exact") == ["a.c"]


@needs("gcc")
def test_exact_keeps_the_units_of_a_header_that_rebuilds_all(repo):
    source = '#if __LINE__ > 9\n#include "all.h"\n#endif\n'
    repo.commit({"a.c": source, "all.h": "", POLICY: "sources: {rebuild_all: [all.h]}"})
    assert repo.affected("--files", "all.h", database(repo, ("a.c", "gcc -c a.c")), "--exact") == ["a.c"]


@posix_only
def test_exact_on_a_disk_that_ignores_case(repo, tmp_path):
    """The compiler is a stand-in, which spells the header as the include does. It makes that name exist."""
    repo.commit({"inc/Core.h": "", "a.c": '#if __LINE__\n#include "core.h"\n#endif\n'})
    repo.git("config", "core.ignoreCase", "true")
    (gcc := tmp_path / "gcc").write_text("#!/bin/sh\ncp -n inc/Core.h inc/core.h; echo unit: a.c inc/core.h\n")
    gcc.chmod(0o755)
    report = repo.report("--files", "inc/Core.h", database(repo, ("a.c", f"{gcc} -Iinc -c a.c")), "--exact")
    assert report["rebuild"]["units"] == ["a.c"]
    assert report["blind_spots"] == []


@needs("clang-19")
def test_a_precompiled_header_that_no_entry_makes(repo):
    repo.commit({"core.h": "", "pch/all.h": '#include "../core.h"\n', "a.c": "", ".gitignore": "*.pch"})
    option = database(repo, ("a.c", "clang-19 -include-pch common.pch -c a.c"))
    assert "common.pch" in repo.report("--files", "core.h", option)["warnings"][0]
    tool(repo, "clang-19", "-x", "c-header", "pch/all.h", "-o", "common.pch")
    assert repo.affected("--files", "core.h", option) == ["a.c"]
    assert repo.affected("--files", "core.h", option, "--exact") == ["a.c"]


def test_a_precompiled_header_of_cmake_and_msvc_on_another_machine(repo):
    repo.commit({"inc/all.h": "", "other/all.h": "", "src/a.cpp": "", "src/idle.cpp": "", ".gitignore": "build"})
    repo.write({"build/CMakeFiles/p.dir/cmake_pch.hxx": '#include "C:/w/p/inc/all.h"\n'})
    header = "C:/w/p/build/CMakeFiles/p.dir/cmake_pch.hxx"
    rows = [(r"C:\w\p\src\a.cpp", rf"C:\VS\cl.exe /TP /Yu{header} /Fpp.pch /FI{header} -c C:\w\p\src\a.cpp")]
    rows.append((r"C:\w\p\src\idle.cpp", r"C:\VS\cl.exe -c C:\w\p\src\idle.cpp"))
    option = database(repo, *rows, directory="C:/w/p/build", at="build")
    assert repo.affected("--files", "inc/all.h", option) == ["src/a.cpp"]
    assert repo.affected("--files", "other/all.h", option) == []


@pytest.mark.parametrize(
    ("command", "macro"),
    [
        ("avr-gcc", "AVR"),
        ("gcc -fopenmp", "_OPENMP"),
        ("gcc -m32", "__i386__"),
        ("x86_64-w64-mingw32-gcc", "WIN32"),
        ("gcc.exe", "__CYGWIN__"),
        ("clang -ObjC++", "__cplusplus"),
        ("cl /MDd", "_DEBUG"),
        ("cl /DX#1", "X"),
        ("nvcc -DY,X", "X"),
        ("nvcc -ccbin aarch64-linux-gnu-g++", "__aarch64__"),
        ("iccarm", "__ICCARM__"),
    ],
)
def test_a_branch_that_the_toolchain_takes_is_counted(repo, command, macro):
    repo.commit({"x.h": "", "a.c": f'#ifdef {macro}\n#include "x.h"\n#endif\n'})
    assert repo.affected("--files", "x.h", database(repo, ("a.c", f"{command} -c a.c"))) == ["a.c"]


@pytest.mark.parametrize(("path", "units"), [("src/table.ll", ["a.cpp"]), ("test/CodeGen/table.ll", [])])
def test_a_file_ending_in_ll_is_a_lexer_unless_it_is_a_test(repo, path, units):
    repo.commit({path: "1\n", "a.cpp": '#include "table.h"\n'})
    repo.commit({path: "2\n"})
    assert repo.report("HEAD~1")["rebuild"]["units"] == units


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("path", "is_named"), [("src/browse.py", True), ("src/other.py", False), ("README.ninja", False)]
)
def test_a_file_that_a_missing_header_is_named_after_is_a_blind_spot(repo, path, is_named):
    repo.commit({path: "1\n", "a.cpp": '#include "build/browse_py.h"\n'})
    repo.commit({path: "2\n"})
    assert (path in [spot["path"] for spot in repo.report("HEAD~1")["blind_spots"]]) == is_named


@pytest.mark.parametrize(
    ("files", "units"),
    [
        ({"lib/precompiled.h": '#include "../core.h"\n'}, ["lib/a.cpp"]),
        ({"include/app_pch.hpp": '#include "../core.h"\n'}, ["lib/a.cpp", "tool/b.cpp"]),
        ({"lib/pch.h": '#include "../core.h"\n', "lib/pch.cpp": '#include "pch.h"\n'}, ["lib/a.cpp", "lib/pch.cpp"]),
        ({"lib/pch.h": '#include "../core.h"\n', "tool/b.cpp": '#include "../lib/pch.h"\n'}, ["tool/b.cpp"]),
        ({"lib/pch.h": '#include "../core.h"\n', "gui/pch_qmake.h": '#include "pch.h"\n'}, ["lib/a.cpp"]),
        ({"lib/other.h": '#include "../core.h"\n'}, []),
    ],
)
def test_a_precompiled_header_that_no_file_includes_may_be_forced(repo, files, units):
    repo.commit({"core.h": "", "lib/a.cpp": "", "tool/b.cpp": ""} | files)
    repo.commit({"core.h": "int core;\n"})
    assert repo.affected("HEAD~1") == units
    assert repo.run("HEAD~1", "--format", "html").code == 0
