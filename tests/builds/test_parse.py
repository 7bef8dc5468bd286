"""Which entries are units, what precompiled headers and module maps stand for, and what is cached."""

import json

import pytest
from databases import compilation, database, read
from hypothesis import given, settings
from hypothesis import strategies as st

from impact_check.builds import parse
from impact_check.model.errors import CheckError


@pytest.fixture(autouse=True)
def committed(repo):
    repo.commit({"a.c": "", "a.h": "", "pch/all.h": "", "one/x.h": "", "two/x.h": ""})


@pytest.mark.parametrize(
    "entry",
    [
        ("a.h", "gcc -c a.c -o a.o"),
        ("a.h", "gcc -x c-header -c a.h"),
        ("table.inc", "gcc -c a.c -o a.o"),
        ("a.o", ": && /usr/bin/cc a.o -o program && :"),
        ("a.o", "ar qc liba.a a.o"),
        ("made.c", ""),
        ("b.c", "cd sub && /usr/bin/cmake -E copy b.c c.c"),
        ("b.c", "python3 generate.py b.c"),
        ("parse.y", "bison -d -o parse.c parse.y"),
        ("b.cpp", "clang-scan-deps-19 -format=p1689 -- clang++ -c b.cpp"),
    ],
)
def test_an_entry_that_compiles_nothing_is_no_unit(repo, entry):
    found = read(repo, database(repo, ("a.c", "gcc -c a.c -o a.o"), entry))
    assert found.units == ["a.c"]
    assert found.build.notes == ()
    assert [row["command"] for row in json.loads(found.filtered({"a.c"}))] == ["gcc -c a.c -o a.o"]


@pytest.mark.parametrize(
    "entry",
    [
        ("a.h", "gcc -c a.h -o a.h.gch"),
        ("a.h", "gcc -x c -DIMPLEMENTATION -c a.h -o impl.o"),
        ("fast.asm", "nasm -f elf64 fast.asm"),
        ("start.s", "as start.s"),
        ("sketch.ino", "avr-g++ -x c++ -c sketch.ino"),
        ("odd.suffix", "gcc -x c -c odd.suffix"),
    ],
)
def test_other_files_that_are_compiled_are_units(repo, entry):
    assert read(repo, database(repo, entry)).units == [entry[0]]


@pytest.mark.parametrize(
    ("maker", "user"),
    [
        (("pch/all.h", "gcc -c pch/all.h -o p.p/all.h.gch"), "gcc -Ip.p -include all.h"),
        (("pch/all.h", "gcc -x c-header -c pch/all.h -o app.gch/c"), "gcc -include app"),
        (("pch/all.h", "clang -c pch/all.h -o p.p/common.pch"), "clang -include-pch p.p/common.pch"),
        (("pch/stdafx.cpp", "cl /Ycall.h /Fpx.pch /c pch/stdafx.cpp"), "cl /Yuall.h /Fpx.pch"),
        (("pch/stdafx.cpp", "cl /Ycall.h /c pch/stdafx.cpp"), "cl /Yuall.h"),
    ],
)
def test_a_precompiled_header_stands_for_what_its_maker_compiles(repo, maker, user):
    first, _ = read(repo, database(repo, ("a.c", f"{user} -c a.c"), maker)).build.compilations
    assert first.forced == (f"{repo.path.as_posix()}/{maker[0]}",)


@pytest.mark.parametrize("command", ["clang -include-pch pch/all.h.pch", "cl /Yupch/all.h /Fpx.pch"])
def test_without_its_maker_a_precompiled_header_is_known_by_name(repo, command):
    assert compilation(repo, f"{command} -c a.c").forced == ("pch/all.h",)


SCAN = '{"rules": [{"provides": [{"logical-name": "box"}]}]}'


@pytest.mark.parametrize(
    ("flag", "maps"),
    [
        ("clang++ @", {"box.modmap": "-x c++-module\n-fmodule-output=b.pcm", "use.modmap": "-fmodule-file=box=b.pcm"}),
        ("cl @", {"box.modmap": "-interface\n-ifcOutput b.ifc", "use.modmap": "-reference box=b.ifc"}),
        ("g++ -fmodule-mapper=", {"box.modmap": "$root .\nbox b.gcm", "use.modmap": "box b.gcm", "box.ddi": SCAN}),
    ],
)
def test_a_module_map_leads_to_the_interface(repo, flag, maps):
    repo.write(maps)
    rows = [(f"{name}.cpp", f"{flag}{name}.modmap -c {name}.cpp") for name in ("use", "box")]
    assert read(repo, database(repo, *rows)).build.compilations[0].modules == (("box", "box.cpp"),)


def test_a_database_is_parsed_once(repo, tmp_path, monkeypatch):
    option = database(repo, ("a.c", "gcc -Ione -DA -c a.c"))
    cold = read(repo, option, tmp_path / "cache")
    monkeypatch.delattr(parse, "parse_database")
    assert read(repo, option, tmp_path / "cache").build == cold.build


def test_an_edit_to_a_source_leaves_the_identity_and_one_to_a_response_file_does_not(repo, tmp_path):
    repo.write({"flags.rsp": "-Ione"})
    option = database(repo, ("a.c", "gcc @flags.rsp -c a.c"))
    before = read(repo, option, tmp_path / "cache").build
    repo.write({"a.c": "int a;"})
    assert read(repo, option, tmp_path / "cache").build.identity == before.identity
    repo.write({"flags.rsp": "-I two"})
    after = read(repo, option, tmp_path / "cache").build
    assert after.identity != before.identity
    assert after.compilations[0].search.before_system == ("two/",)


WORDS = ["gcc", "cl", "nvcc", "ccache", "sh", "cd", "&&", "-c", "-I", "-I-", "-D", "-o", "-x", "-Xclang", "-Wp,", "--"]
WORDS += ["-include", "-include-pch", "/Yu", "/Yc", "/Fp", "--config", "--sysroot=", "-fmodule-mapper=", "-arch", "@"]
PATHS = ["", ".", "..", "/", "a.c", "a.h", "one", "/gone/a.c", "C:\\w\\a.c", "C:/", "\0", "'", "="]
ENTRIES = st.fixed_dictionaries(
    {
        "directory": st.sampled_from(["repo", *PATHS[:3], *PATHS[4:]]),
        "file": st.sampled_from(PATHS),
        "arguments": st.lists(st.sampled_from(WORDS + PATHS), max_size=6),
    }
)


@settings(max_examples=100)
@given(rows=st.lists(ENTRIES, min_size=1, max_size=3), first=st.sampled_from(WORDS[:5]))
def test_any_entries_are_read_or_refused_with_a_message(repo, rows, first):
    rows[0]["arguments"].insert(0, first)
    (path := repo.path.parent / "compile_commands.json").write_text(json.dumps(rows))
    try:
        found = read(repo, f"--compile-commands={path}")
    except CheckError as error:
        assert str(path) in str(error)
    else:
        assert len(list(found.commands(found.units))) == len(found.units)
