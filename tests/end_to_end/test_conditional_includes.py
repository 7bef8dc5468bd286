"""#if, as a compile database and as the platforms settle it."""

import json

import pytest
from support import POLICY

HEAVY = "int heavy(int a, int b);\n" * 400
FAIL = "growth: {fail: 5%}\n"


def under(test, header="heavy.h"):
    return f'#{test}\n#include "{header}"\n#endif\n'


def database(repo, *commands):
    entries = [{"directory": str(repo.path), "file": one.split()[-1], "command": one} for one in commands]
    repo.write({".git/compile_commands.json": json.dumps(entries)})
    return "--compile-commands=.git"


@pytest.mark.parametrize(
    ("unit", "flags", "is_read"),
    [
        (under("ifdef FAST"), "-DFAST", True),
        (under("ifdef FAST"), "", False),
        (under("ifdef FAST"), "-DFAST -UFAST", False),
        (under("ifndef FAST"), "-DFAST", False),
        ("#undef FAST\n" + under("ifndef FAST"), "-DFAST", True),
        (under("if LEVEL > 2"), "-DLEVEL=2", False),
        ('#include "on.h"\n' + under("ifdef FAST"), "", True),
        ('#include "on.h"\n' + under("ifndef FAST"), "", False),
        (under("ifndef FAST") + '#include "on.h"\n', "", True),
        (under("ifndef FAST"), "-include on.h", False),
        ("", "-include early.h -include on.h", True),
        ('#include "cycle.h"\n', "", True),
        ("#ifdef SLOW\n#define FAST\n#endif\n" + under("ifdef FAST"), "", False),
        ("#ifdef B\n#define A\n#endif\n#ifdef A\n#define B\n#endif\n" + under("ifdef A"), "", False),
        ("#include <limits.h>\n" + under("ifdef PATH_MAX"), "", True),
        ("#include <limits.h>\n" + under("ifdef FAST"), "", False),
        ('#include "not_yet_generated.h"\n' + under("ifdef FAST"), "", True),
        ("#include <kit.h>\n" + under("ifdef KIT"), "-isystem ../installed", True),
        ("#include <kit.h>\n" + under("ifdef FAST"), "-isystem ../installed", False),
        (under("ifndef __linux__"), "--target=x86_64-linux-gnu -U__linux__", True),
        (under("ifndef __linux__"), "--target=x86_64-linux-gnu -undef", True),
        ("#include <stdio.h>\n" + under("if _POSIX_C_SOURCE > 2"), "-D_POSIX_C_SOURCE=2 -D_GNU_SOURCE", True),
        ('#define FAST\n#pragma pop_macro("FAST")\n' + under("ifndef FAST"), "", True),
        (under("ifdef FAST && SLOW"), "-DFAST", True),
        ('#include "guarded.h"\n' + under("ifndef FAST"), "", False),
        ('#include "guarded.h"\n' + under("ifndef FAST"), "-DCONFIG_H", True),
        (under("ifndef FAST"), "-DCONFIG_H -include guarded.h", True),
        ('#include "rival.h"\n#include "guarded.h"\n' + under("ifndef FAST"), "", True),
        ('#include <limits.h>\n#include "default.h"\n' + under("if PATH_MAX > 1"), "", True),
        (under("ifdef __OPTIMIZE__"), "", True),
        (under("ifdef __OS400__"), "", False),
        (under("ifdef _WIN32"), "--target=x86_64-linux-gnu", False),
        (under("ifdef _WIN32"), "--target=x86_64-w64-mingw32", True),
        (under("ifdef __cplusplus"), "", False),
        (under("ifdef FAST"), "--a-flag-from-the-future", True),
    ],
)
def test_a_branch_counts_unless_it_is_surely_false(repo, unit, flags, is_read):
    repo.commit(
        {
            "a.c": unit,
            "heavy.h": "",
            "on.h": "#define FAST 1\n",
            "guarded.h": "#ifndef CONFIG_H\n#define CONFIG_H\n#define FAST\n#endif\n",
            "rival.h": "#ifndef CONFIG_H\n#define CONFIG_H\n#endif\n",
            "default.h": "#ifndef PATH_MAX\n#define PATH_MAX 1\n#endif\n",
            "early.h": under("ifndef FAST"),
            "cycle.h": '#pragma once\n#include "inner.h"\n#define FAST\n',
            "inner.h": '#include "cycle.h"\n' + under("ifndef FAST"),
            "../installed/kit.h": "#define KIT\n",
        }
    )
    assert repo.affected("--files", "heavy.h", database(repo, f"clang {flags} -c a.c")) == (["a.c"] if is_read else [])


@pytest.fixture
def project(repo):
    units = {f"u{n}.c": '#include "core.h"\n' for n in range(3)}
    repo.commit(units | {POLICY: FAIL, "heavy.h": HEAVY, "core.h": ""})
    return repo


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("base", "change", "place"),
    [
        ({"core.h": under("if 0")}, {"core.h": under("if 1")}, "core.h:2"),
        ({"core.h": "\n" + under("ifdef __VMS")}, {"core.h": "\n" + under("ifndef __VMS")}, "core.h:2"),
        ({"core.h": "#define USE 0\n" + under("if USE")}, {"core.h": "#define USE 1\n" + under("if USE")}, "core.h:1"),
        ({"core.h": '#include "on.h"\n' + under("ifdef USE"), "on.h": "\n"}, {"on.h": "\n#define USE\n"}, "on.h:2"),
        (
            {"core.h": '#include "on.h"\n' + under("if USE"), "on.h": "#define USE 0\n"},
            {"on.h": "#define USE 2\n"},
            "on.h:1",
        ),
    ],
    ids=["#if 0", "condition", "own #define", "new #define", "new value"],
)
def test_an_edit_that_switches_an_include_on_is_growth_and_is_blamed(project, base, change, place):
    project.commit(base)
    project.commit(change)
    report = project.report("HEAD~1")
    assert report["verdict"] == "fail"
    assert "{path}:{line}".format_map(report["findings"][0]) == place


def test_with_no_database_a_flag_may_define_anything(project):
    project.commit({"core.h": under("ifdef FAST")})
    assert project.report("HEAD~1")["verdict"] == "fail"


def test_the_dearest_platform_is_reported_by_name(project):
    project.commit({"core.h": under("ifdef _WIN32")})
    assert project.report("HEAD~1")["growth"]["platform"] == "windows"
    assert "on windows" in project.run("HEAD~1").out


def test_an_include_for_no_priced_platform_is_named_as_unpriced_but_still_rebuilds(project):
    project.commit({POLICY: FAIL + "sources: {platforms: [linux]}"})
    project.commit({"core.h": under("ifdef _WIN32")})
    report = project.report("HEAD~1")
    assert report["verdict"] == "pass"
    assert 'Line 2: #include "heavy.h" is unpriced' in report["blind_spots"][0]["message"]
    assert len(project.affected("--files", "heavy.h")) == 3


def test_forbid_holds_in_a_branch_that_the_build_does_not_take(project):
    project.commit({POLICY: "forbid: [{from: [core.h], to: [heavy.h]}]"})
    project.commit({"core.h": under("ifdef NEVER")})
    assert project.run("HEAD~1", database(project, "gcc -c u0.c")).code == 1


def test_a_unit_that_is_listed_twice_is_weighed_under_both_commands(project):
    project.commit({"core.h": (lines := under("ifndef SMALL"))})
    commands = ["gcc -DSMALL -c u0.c", "gcc -DONE -c u0.c", "gcc -DTWO -c u0.c"]
    assert project.report("HEAD~1", database(project, *commands))["growth"]["bytes"] == 3 * len(lines) + 2 * len(HEAVY)


def test_remembered_conditions_follow_edits_to_every_input(repo):
    repo.commit(
        {
            "a.c": '#include "cfg.h"\n' + under("ifdef USE"),
            "b.c": "",
            "heavy.h": "",
            "late/cfg.h": "",
            ".gitignore": "gen",
        }
    )
    option = database(repo, "gcc -Iearly -Igen -Ilate -c a.c", "gcc -c b.c")
    for written, units in [
        ({}, []),
        ({"late/cfg.h": "#define USE\n"}, ["a.c"]),
        ({"gen/cfg.h": "\n" * 20 + "".join(f"#define OTHER_{n}\n" for n in range(9))}, []),
        ({"gen/cfg.h": "#define USE 1\n"}, ["a.c"]),
        ({"early/cfg.h": ""}, []),
    ]:
        repo.commit(written)
        assert repo.affected("--files", "heavy.h", option) == units


@pytest.fixture
def switched_off(repo):
    """The configuration header keeps the heavy one out of the core header."""
    core = '#include "config.h"\n' + under("ifndef LIGHT")
    repo.commit({"a.c": '#include "core.h"\n', "core.h": core, "config.h": "#define LIGHT\n", "heavy.h": HEAVY})
    return repo


@pytest.mark.parametrize(
    "change",
    [
        {"config.h": '#include "empty.h"\n#define LIGHT\n', "empty.h": ""},
        {"config.h": '#include "inner.h"\n', "inner.h": "#define LIGHT\n"},
    ],
)
def test_a_condition_that_only_becomes_unknown_is_no_growth(switched_off, change):
    switched_off.commit(change)
    assert switched_off.report("HEAD~1", database(switched_off, "cc -c a.c"))["growth"]["seconds"] == 0


def test_a_missing_header_does_not_switch_every_branch_on(repo):
    repo.commit({"a.c": '#include "core.h"\n', "core.h": under("ifdef FAST"), "heavy.h": HEAVY})
    repo.commit({"core.h": '#include "not_yet_generated.h"\n' + under("ifdef FAST")})
    assert repo.report("HEAD~1", database(repo, "cc -c a.c"))["growth"]["seconds"] == 0


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("start", ["", "#include <stddef.h>\n"])
def test_dropping_a_definition_that_kept_an_include_out_is_growth(switched_off, start):
    switched_off.commit({"config.h": start + "#define LIGHT\n"})
    switched_off.commit({"config.h": start})
    assert [line["target"] for line in switched_off.report("HEAD~1")["growth"]["includes"]] == ["heavy.h"]


def test_the_cache_notices_definitions_that_change_places(switched_off):
    option, maybe = database(switched_off, "cc -c a.c"), "#ifdef RARE\n#define LIGHT\n#endif\n"
    switched_off.commit({"config.h": "#define LIGHT\n" + maybe})
    assert switched_off.affected("--files", "heavy.h", option) == ["a.c"]
    switched_off.commit({"config.h": maybe + "#define LIGHT\n"})
    assert switched_off.affected("--files", "heavy.h", option) == []
