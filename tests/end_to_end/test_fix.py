"""`fix`, with real compilers: the patch applies and builds, and nothing else is touched."""

import json
import os
import signal
import subprocess
import time

import pytest
from support import COMMAND, POLICY, needs, posix_only

pytestmark = needs("g++", "gcc")

BULK = "".join(f"inline int filler{n}(int x) {{ return x + {n}; }}\n" for n in range(400))
ENGINE = "#pragma once\nclass Engine { public: void start() {} };\n" + BULK
CAR = '#pragma once\n#include "engine.h"\n\nclass Car { public: Engine* engine(); };\n'
PLAIN = '#include "car.h"\n'
GARAGE = {"engine.h": ENGINE, "car.h": CAR, "a.cpp": PLAIN, "b.cpp": PLAIN}


def database(repo, *flags, units=None, compiler=None):
    """Returns the option that names a database, in a build folder outside the repository."""
    build = repo.path.parent / "build"
    build.mkdir(exist_ok=True)
    units = units or repo.git("ls-files", "*.c", "*.cpp").split("\n")
    rows = [
        {
            "directory": str(build),
            "file": str(repo.path / unit),
            "arguments": [
                compiler or ("gcc" if unit.endswith(".c") else "g++"),
                *(f"-I{repo.path}", *flags, "-MD", "-MF", "unit.d", "-o", "unit.o", "-c", str(repo.path / unit)),
            ],
        }
        for unit in units
    ]
    (build / "compile_commands.json").write_text(json.dumps(rows))
    return f"--compile-commands={build}"


def fixed(repo, *arguments):
    result = repo.run("fix", "--format", "json", *arguments)
    assert result.code in (0, 1), result.err
    return json.loads(result.out)


def builds(repo):
    rows = json.loads((repo.path.parent / "build/compile_commands.json").read_text())
    return all(not subprocess.run([*row["arguments"], "-Werror"], cwd=row["directory"]).returncode for row in rows)


def test_a_blocked_change_gets_a_patch_that_builds_and_passes(repo, tmp_path):
    before = CAR.replace('#include "engine.h"', "class Engine;")
    repo.commit(GARAGE | {"car.h": before, POLICY: "growth: {fail: 1%}\n"})
    repo.commit({"car.h": CAR, "b.cpp": PLAIN + "Engine spare;\n"})
    option = database(repo)
    assert repo.run("HEAD~1", option).code == 1

    result = repo.run("fix", "HEAD~1", option)
    assert result.code == 0, result.err
    assert "2 compilations" in result.err
    assert not repo.git("status", "--porcelain")
    assert os.listdir(tmp_path / "build") == ["compile_commands.json"]

    (tmp_path / "cut.patch").write_text(result.out)
    repo.git("apply", tmp_path / "cut.patch")
    assert builds(repo)
    assert repo.run("HEAD~1", option).code == 0


def test_the_saving_is_what_a_check_then_measures(repo):
    repo.commit(GARAGE | {"c.cpp": PLAIN + "Engine spare;\n"})
    result = fixed(repo, "--cut", "car.h:2", "--apply", database(repo))
    assert result["seconds"] > 0
    assert repo.report(database(repo))["growth"]["seconds"] == pytest.approx(-result["seconds"], abs=2e-3)


def test_the_suggested_rule_fails_a_change_that_undoes_the_cut(repo):
    repo.commit(GARAGE)
    repo.commit({POLICY: fixed(repo, "--cut", "car.h:2", "--apply", database(repo))["policy"]})
    repo.write({"car.h": CAR})
    assert [finding["rule"] for finding in repo.report()["findings"]] == ["forbid"]


def test_the_suggested_rule_spares_a_namesake_in_another_folder(repo):
    repo.commit(GARAGE | {"toy/car.h": ""})
    repo.commit({POLICY: fixed(repo, "--cut", "./car.h:2", "--apply", database(repo))["policy"]})
    repo.write({"toy/car.h": '#include "../engine.h"\n'})
    assert not repo.report()["findings"]


def test_a_cut_that_gets_no_rule_is_held_by_a_budget(repo):
    user = '#include "engine.h"\nint main() {}\n'
    repo.commit(GARAGE | {"a.cpp": user})
    last = repo.run("fix", "--cut", "a.cpp:1", "--apply", database(repo)).err.splitlines()[-1]
    assert last.split() == ["impact-check", "budget", "a.cpp"]
    repo.commit({POLICY: repo.run("budget", "a.cpp").out})
    repo.write({"a.cpp": user})
    assert [finding["rule"] for finding in repo.report()["findings"]] == ["budget"]


def test_a_passing_change_has_nothing_to_mend(repo):
    repo.commit(GARAGE | {POLICY: "growth: {fail: 1%}\n"})
    result = repo.run("fix", database(repo))
    assert result.code == 0
    assert not result.out
    assert "Nothing to mend" in result.err


def test_a_needed_include_is_explained(repo):
    repo.commit(GARAGE | {"car.h": CAR.replace("Engine* engine()", "Engine engine")})
    result = repo.run("fix", "--cut", "car.h:2", database(repo))
    assert result.code == 1
    assert not result.out
    assert "car.h:4 holds an Engine by value" in result.err


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++-19", marks=needs("clang++-19"))])
def test_the_compiler_finds_what_no_name_shows(repo, compiler):
    repo.commit(GARAGE | {"b.cpp": PLAIN + "void go(Car& car) { auto* e = car.engine(); e->start(); }\n"})
    assert fixed(repo, "--cut", "car.h:2", "--apply", database(repo, compiler=compiler))["files"] == ["b.cpp", "car.h"]
    assert builds(repo)


def test_an_operator_is_found_by_its_failure(repo):
    files = {
        "engine.h": '#pragma once\n#include "oil.h"\ninline Oil operator+(Oil a, Oil) { return a; }\n' + BULK,
        "oil.h": "#pragma once\nstruct Oil {};\n",
        "car.h": '#pragma once\n#include "engine.h"\n#include "oil.h"\nOil oil();\n',
    }
    repo.commit(GARAGE | files | {"b.cpp": PLAIN + "Oil twice() { return oil() + oil(); }\n"})
    assert fixed(repo, "--cut", "car.h:2", "--apply", database(repo))["files"] == ["b.cpp", "car.h"]
    assert builds(repo)


def test_a_library_header_gives_way_to_what_is_used(repo):
    car = "#pragma once\n#include <regex>\n\nstruct Car { std::vector<int> wheels; };\n"
    repo.commit(GARAGE | {"car.h": car, "b.cpp": PLAIN + "std::ostringstream log;\n"})
    fixed(repo, "--cut", "car.h:2", "--apply", database(repo))
    assert (repo.path / "car.h").read_text() == car.replace("regex", "vector")
    assert "#include <sstream>" in (repo.path / "b.cpp").read_text()


@pytest.mark.parametrize(
    "late",
    [
        "#ifdef FAST\nint speed = 2;\n#else\nint speed = 1;\n#endif\n",
        "int slow(void);\nstatic int f(void) { return slow(); }\n",
    ],
    ids=["an #if", "a wrapped call"],
)
def test_a_lost_macro_changes_nothing_in_a_header_that_is_read_later(repo, late):
    engine = "#define FAST 1\nint quick(void);\n#define slow quick\n"
    repo.commit({"engine.h": engine, "car.h": '\n#include "engine.h"\nint car(void);\n', "late.h": late})
    repo.commit({"a.c": PLAIN + '#include "late.h"\n', "b.c": PLAIN})

    def code():
        text = subprocess.check_output(["gcc", "-E", "-P", "a.c"], cwd=repo.path, text=True)
        return set(text.split("\n"))

    before = code()
    assert fixed(repo, "--cut", "car.h:2", "--apply", database(repo))["cuts"]
    assert code() == before


def test_a_lost_macro_changes_nothing_in_a_system_header(repo):
    system = repo.path.parent / "system"
    system.mkdir()
    (system / "kit.h").write_text("#ifdef KIT_WIDE\ntypedef long kit;\n#else\ntypedef int kit;\n#endif\n")
    files = {"engine.h": "#define KIT_WIDE\n", "car.h": '\n#include "engine.h"\nint car(void);\n', "b.c": PLAIN}
    repo.commit(files | {"a.c": PLAIN + "#include <kit.h>\n"})
    fixed(repo, "--cut", "car.h:2", "--apply", database(repo, "-isystem", str(system)))
    assert "typedef long" in subprocess.check_output(["gcc", "-E", f"-I{system}", "a.c"], cwd=repo.path, text=True)


def test_in_c_a_lost_prototype_is_a_failure(repo):
    engine = "#define DECLARE(name) long get_##name(void);\nDECLARE(size)\n"
    files = {"engine.h": engine, "car.h": '\n#include "engine.h"\nint car(void);\n', "b.c": PLAIN}
    repo.commit(files | {"a.c": PLAIN + "long f(void) { return get_size(); }\n"})
    assert fixed(repo, "--cut", "car.h:2", database(repo, "-w", "-std=gnu89"))["files"] == ["a.c", "car.h"]


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang-19", marks=needs("clang-19"))])
def test_in_c_a_header_gets_the_struct_that_it_took_for_granted(repo, compiler):
    files = {
        "engine.h": "#pragma once\nvoid start(struct key *key);\nstruct key;\n",
        "car.h": '#pragma once\nstruct key;\n#include "engine.h"\nstruct car { struct key *key; };\n',
        "ford.h": PLAIN,
        "a.c": PLAIN,
        "b.c": '#include "ford.h"\nvoid go(struct car *car) { start(car->key); }\n',
    }
    repo.commit(files)
    result = fixed(repo, "--cut", "car.h:3", "--apply", database(repo, compiler=compiler))
    assert result["files"] == ["b.c", "car.h", "engine.h"]
    assert builds(repo)


def test_in_c_an_incomplete_field_is_mended_by_its_type_and_not_its_name(repo):
    files = {
        "oil.h": "#pragma once\nstruct oil { int litres; };\n",
        "engine.h": '#pragma once\n#include "oil.h"\n#include "spare.h"\nvoid start(void);\n',
        "spare.h": "void spare(void);\n",
        "car.h": '#pragma once\n#include "engine.h"\nint car(void);\n',
        "can.h": "struct can { struct oil spare; };\n",
    }
    repo.commit(files | {"a.c": PLAIN + '#include "can.h"\n', "b.c": PLAIN})
    fixed(repo, "--cut", "car.h:2", "--apply", database(repo))
    assert (repo.path / "can.h").read_text().startswith('#include "oil.h"\n\n')
    assert builds(repo)


def test_a_source_that_this_build_switches_off_keeps_what_its_includes_bring(repo):
    user = '#ifdef WIN\n#include "car.h"\n#include "van.h"\nEngine first, second, third;\n#endif\n'
    repo.commit(GARAGE | {"van.h": '#include "engine.h"\n', "c.cpp": user})
    assert fixed(repo, "--cut", "car.h:2", database(repo))["files"] == ["car.h"]


def test_a_unit_that_was_broken_is_named_and_not_blamed(repo):
    repo.commit(GARAGE | {"c.cpp": PLAIN + "int broken = nowhere;\n"})
    result = fixed(repo, "--cut", "car.h:2", database(repo))
    assert result["files"] == ["car.h"]
    assert [one["unit"] for one in result["unproven"]] == ["c.cpp"]
    assert "did not compile before" in result["unproven"][0]["reason"]


def test_without_a_compiler_nothing_is_proven(repo):
    repo.commit(GARAGE)
    result = repo.run("fix", "--cut", "car.h:2", database(repo, compiler="/nowhere/g++"))
    assert result.code == 1
    assert "did not run" in result.err


def test_files_outside_the_build_are_mended_or_named(repo):
    repo.commit(GARAGE | {"win.cpp": PLAIN + "Engine spare;\n", "mac.cpp": PLAIN})
    result = fixed(repo, "--cut", "car.h:2", database(repo, units=["a.cpp", "b.cpp"]))
    assert result["files"] == ["car.h", "win.cpp"]
    assert result["unbuilt"] == ["mac.cpp", "win.cpp"]


def test_the_top_rows_are_cut_together(repo):
    other = {"radio.h": BULK.replace("filler", "tune"), "van.h": '#include "radio.h"\nint van();\n'}
    repo.commit(
        GARAGE | other | dict.fromkeys(("a.cpp", "b.cpp"), PLAIN + '#include "van.h"\nint n = van();\nCar car;\n')
    )
    result = fixed(repo, "--top", "2", "--apply", database(repo))
    assert {cut["path"] for cut in result["cuts"]} == {"car.h", "van.h"}
    assert builds(repo)


@needs("cmake", "ninja")
@pytest.mark.parametrize("setting", ["set(CMAKE_UNITY_BUILD ON)", "set(PCH ON)"])
def test_generated_files_read_the_scratch_copy(repo, setting):
    cmake = f"""cmake_minimum_required(VERSION 3.16)
        project(garage CXX)
        {setting}
        add_library(garage a.cpp b.cpp)
        if(PCH)
          target_precompile_headers(garage PRIVATE car.h)
        endif()"""
    user = PLAIN + "void go(Car& car) { auto* e = car.engine(); e->start(); }\n"
    repo.commit(GARAGE | {"b.cpp": user, "CMakeLists.txt": cmake, ".gitignore": "build\n"})
    configure = ["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    subprocess.run(configure, cwd=repo.path, check=True, capture_output=True)
    subprocess.run(["ninja", "-j1", "-C", "build"], cwd=repo.path, check=True, capture_output=True)
    assert fixed(repo, "--cut", "car.h:2", "--apply", "--compile-commands=build")["files"] == ["b.cpp", "car.h"]
    subprocess.run(["ninja", "-j1", "-C", "build"], cwd=repo.path, check=True, capture_output=True)


def test_a_staged_change_is_not_written_over_later_edits(repo):
    repo.commit(GARAGE)
    repo.write({"car.h": CAR + "// unstaged\n"})
    result = repo.run("fix", "--staged", "--cut", "car.h:2", "--apply", database(repo))
    assert result.code == 2
    assert (repo.path / "car.h").read_text() == CAR + "// unstaged\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--cut", "car.h:1"], "Its includes are on line 2"),
        (["--cut", "cart.h:2"], "There is no file cart.h"),
        (["--cut", "car.h"], "such as src/car.h:7"),
        (["--files", "car.h"], "--cut FILE:LINE"),
    ],
)
def test_a_bad_request_says_what_to_do(repo, arguments, message):
    repo.commit(GARAGE)
    result = repo.run("fix", *arguments, database(repo))
    assert result.code == 2
    assert message in result.err


def test_it_asks_for_a_database(repo):
    repo.commit(GARAGE)
    result = repo.run("fix", "--cut", "car.h:2")
    assert result.code == 2
    assert "--compile-commands" in result.err


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(repo, tmp_path, number):
    repo.commit(GARAGE)
    (scratch := tmp_path / "scratch").mkdir()
    (slow := tmp_path / "g++").write_text(f'#!/bin/sh\ntouch {tmp_path}/started\nsleep 1\nexec g++ "$@"\n')
    slow.chmod(0o755)
    process = subprocess.Popen(
        [*COMMAND, "fix", "--cut", "car.h:2", "--apply", database(repo, compiler=str(slow))],
        cwd=repo.path,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (tmp_path / "started").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(number)
    assert process.wait() == 130
    assert not os.listdir(scratch)
    assert not repo.git("status", "--porcelain")
