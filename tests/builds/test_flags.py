"""What the flags of each toolchain make of a compilation."""

import pytest
from databases import compilation, database, read
from support import linux_only, needs

FILES = {"a.c": "", "one/x.h": "", "two/x.h": "", "pre.h": "", "flags.txt": "-Ione\n-Itwo\n"}


@pytest.fixture(autouse=True)
def committed(repo):
    repo.commit(FILES)


@pytest.mark.parametrize(
    "command",
    [
        "gcc -Ione --include-directory=two",
        "gcc -Wp,-Itwo -I one",
        "gcc -iprefix ./o -iwithprefixbefore ne -isystem two",
        "clang --config ./flags.txt",
        "clang -Xclang -I -Xclang one -Xclang -Itwo",
        "cl -Ione /external:I two",
        "clang-cl /clang:-Ione /clang:-isystem /clang:two",
        "nvcc -Ione,two",
        "nvcc --include-path=one -isystem=two",
        "nvcc --options-file flags.txt",
        "nvcc -Xcompiler=-Ione,-Itwo",
        "iccarm -f flags.txt --cpu Cortex-M4 --dlib_config normal",
        "iccriscv -I one --system_include_dir two",
        "armcc --via=flags.txt --cpu=Cortex-M3",
        "armcc -Ione,two",
        "armclang --target=arm-arm-none-eabi -Ione -Itwo",
        "armcl -mv7M4 --include_path=one -i two",
        "cl2000 --cmd_file=flags.txt",
        "nasm -f elf64 -Ione/ -i two/",
        "cd one && gcc -I. -I../two",
        "/bin/sh ./libtool --tag=CC --mode=compile gcc -Ione -Itwo",
        "cmake -E __run_co_compile --source=a.c -- /usr/bin/cc -Ione -Itwo",
        "python3 wrapper.py gcc -Ione -Itwo",
        "distcc -Ione -Itwo",
        "sh -c 'cd one && gcc -I. -I../two'",
        'cmd.exe /C "cl /Ione /Itwo"',
    ],
)
def test_folders(repo, command):
    search = compilation(repo, f"{command} a.c").search
    assert search.before_system == ("one/", "two/")
    assert search.is_understood


@pytest.mark.parametrize(
    "command",
    ["gcc -imacros ", "cl /FI", "nvcc --pre-include ", "iccarm --preinclude ", "armcl --preinclude=", "nasm -P"],
)
def test_forced_includes(repo, command):
    assert compilation(repo, f"{command}pre.h a.c").forced == ("pre.h",)


def test_the_last_word_on_a_macro_counts(repo):
    found = compilation(repo, "gcc -DA -UA -UB -DB=2 '-DF(x)=x' -DEMPTY= -Wp,-UC -DC -c a.c")
    assert found.defines == ("B 2", "F(x) x", "EMPTY ")
    assert found.undefines == ("A", "C")


def test_folders_for_embed_and_frameworks(repo):
    search = compilation(repo, "clang --embed-dir=one -F two -c a.c").search
    assert search.embedded == ("one/",)
    assert search.frameworks == ("two/",)


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("ccrl -Ione", "the compiler ccrl"),
        ("python3 tools/compile.py -o a.o -c", "the compiler compile.py"),
        ("gcc $CFLAGS", "the flag $CFLAGS"),
        ("gcc --new-path=one", "the flag --new-path=one"),
        ("clang -ivfsoverlay map.yaml", "the flag -ivfsoverlay"),
        ("clang -Iproject.hmap", "the flag -Iproject.hmap"),
        ("gcc -specs=flags.txt", "the flag -specs=flags.txt"),
        ("cl /external:env:KIT", "the flag /external:env:KIT"),
    ],
)
def test_what_is_not_understood_is_named_once(repo, command, named):
    build = read(repo, database(repo, ("a.c", f"{command} a.c"), ("b.c", f"{command} b.c"))).build
    [note] = build.notes
    assert named in note
    assert "2 units" in note
    assert not build.compilations[0].search.is_understood


@pytest.mark.parametrize(
    "command",
    [
        "gcc -Wall -Wp,-MMD,a.d -Wa,-mx -fno-common -ffile-prefix-map=a=b -mcpu=m4 -Og -ggdb3 -pipe --param x=1 -MD",
        "arm-none-eabi-gcc --specs=nano.specs -pedantic -static -pthread -MF a.d -MT a.o",
        "cl /nologo /W4 /WX /wd4100 /EHsc /MDd /Zi /Ob0 /Od /RTC1 /GR- /Gy /FS /Fdx.pdb /permissive- /MP /utf-8",
        "nvcc -forward-unknown-to-host-compiler --generate-code=arch=compute_75,code=sm_75 -Xcompiler=-fPIC -rdc=true",
    ],
)
def test_ordinary_flags_are_understood(repo, command):
    assert read(repo, database(repo, ("a.c", f"{command} -c a.c"))).build.notes == ()


def test_a_response_file_names_the_units_whose_flags_it_holds(repo):
    repo.commit({"outer.rsp": "@flags.txt"})
    option = database(repo, ("a.c", "gcc @outer.rsp a.c"), ("b.c", "nvcc -optf flags.txt b.c"), ("c.c", "gcc c.c"))
    assert read(repo, option).build.flag_files == {"outer.rsp": ["a.c"], "flags.txt": ["a.c", "b.c"]}


@linux_only
@needs("gcc")
def test_installed_folders_are_in_search_order_and_the_defaults_come_last(repo):
    search = compilation(repo, "gcc -isystem /opt/kit -I/usr/share/kit -Ione -c a.c").search
    assert search.installed[:2] == ("/usr/share/kit/", "/opt/kit/")
    assert search.installed[-1] == "/usr/include/"
    assert search.before_system == ("one/",)


@linux_only
@pytest.mark.parametrize(
    ("command", "installed"),
    [
        ("gcc -nostdinc", ()),
        ("aarch64-linux-gnu-gcc", ()),
        ("gcc --sysroot=/sdk -isystem =/extra", ("/sdk/extra/", "/sdk/usr/local/include/", "/sdk/usr/include/")),
    ],
)
def test_this_machines_folders_are_not_always_searched(repo, command, installed):
    assert compilation(repo, f"{command} -c a.c").search.installed == installed


def test_equal_values_are_shared(repo):
    first, second = read(
        repo, database(repo, ("a.c", "cc -I one -DA a.c"), ("b.cc", "cc -I./one -DA b.cc"))
    ).build.compilations
    assert first.search is second.search
    assert first.defines is second.defines
    assert first.target is second.target
