"""Asking real compilers what a unit reads, without letting them write."""

import pytest
from databases import database, read
from support import needs, posix_only

from impact_check.builds.compiler import ask_compilers, read_depfile
from impact_check.cache import Cache
from impact_check.model.change import no_progress

pytestmark = posix_only


@pytest.fixture(autouse=True)
def committed(repo):
    source = '#ifdef ON\n#include "on.h"\n#else\n#include "off.h"\n#endif\n'
    repo.commit({"a.c": source, "a.cu": source, "inc/on.h": "", "inc/off.h": "", "a.o": "kept", "a.d": "kept"})


def ask(repo, command, *others, unit="a.c"):
    found = read(repo, database(repo, (unit, f"{command} -c {unit}"), *others))
    return ask_compilers(found, {unit: ""}, str(repo.path), Cache(None), no_progress)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(command, marks=needs(command.split()[0]))
        for command in (
            "gcc -o a.o -MD -MF a.d -Wp,-MMD,a.d -save-temps -fdump-go-spec=a.d -fopt-info-all=a.d -aux-info a.d",
            "gcc -Xpreprocessor -MD -Xpreprocessor a.d -Wp,-o,a.o --output=a.o -time=a.d",
            "clang-19 -Wp,-dependency-file,a.d,-MT,a.o -MJ a.d -ftime-trace=a.d --serialize-diagnostics a.d",
            "clang-19 -Xclang -header-include-file -Xclang a.d -Xclang -dependency-dot -Xclang a.d -Werror",
            "clang-cl /Foa.o /clang:-save-temps /clang:--serialize-diagnostics /clang:a.d /clang:-MD /clang:-MFa.d /P",
            "nvcc --output-file a.o -MD --dependency-output a.d --keep -Xcompiler -MD,-MF,a.d --time a.d",
        )
    ],
)
def test_a_compiler_answers_and_writes_nothing(repo, command):
    unit = "a.cu" if command.startswith("nvcc") else "a.c"
    answers = ask(repo, f"{command} -DON -Iinc", unit=unit)
    assert answers.failures == {}
    assert "inc/on.h" in answers.reads[unit]
    assert "inc/off.h" not in answers.reads[unit]
    assert repo.git("status", "--porcelain") == ""


@needs("gcc")
@pytest.mark.parametrize(
    ("flag", "macro"),
    [("-O2", "__OPTIMIZE__"), ("-pthread", "_REENTRANT"), ("-fopenmp", "_OPENMP"), ("-ffast-math", "__FAST_MATH__")],
)
def test_flags_that_define_a_macro_are_passed_on(repo, flag, macro):
    repo.write({"a.c": f'#ifdef {macro}\n#include "inc/on.h"\n#endif\n'})
    assert "inc/on.h" in ask(repo, f"gcc {flag}").reads["a.c"]


@needs("clang-19")
def test_the_text_of_a_precompiled_header_is_read_instead(repo):
    repo.write({"pch/all.h": "#define ON\n"})
    maker = ("pch/all.h", "clang-19 -c pch/all.h -o common.pch")
    assert {"pch/all.h", "inc/on.h"} <= ask(repo, "clang-19 -Iinc -include-pch common.pch", maker).reads["a.c"]


@needs("clang-cl")
@pytest.mark.parametrize(
    "phrase", ["Hinweis: Einlesen der Datei:", "Remarque : inclusion du fichier :", "注意: 包含文件:"]
)
def test_msvc_may_speak_any_language(repo, tmp_path, phrase):
    cl = script(tmp_path / "cl", f'clang-cl "$@" | sed "s/^Note: including file:/{phrase}/"')
    assert ask(repo, f"{cl} /Iinc").reads == {"a.c": {"a.c", "inc/off.h"}}


@pytest.mark.parametrize("name", ["cl", "gcc"])
def test_silence_is_no_answer(repo, tmp_path, name):
    assert "listed no files" in ask(repo, str(script(tmp_path / name, "true"))).failures["a.c"]


def test_a_name_that_was_misread_is_no_answer(repo, tmp_path):
    gcc = script(tmp_path / "gcc", "echo unit: a.c garbled.h")
    assert "garbled.h" in ask(repo, str(gcc)).failures["a.c"]


@pytest.mark.parametrize("command", ["gcc --unheard-of", "clang -fmodules", "gcc @gone.rsp", "iccarm"])
def test_a_command_that_is_not_safe_to_run_is_not_run(repo, tmp_path, command):
    name, _, flags = command.partition(" ")
    program = script(tmp_path / name, f"touch {tmp_path}/ran")
    assert list(ask(repo, f"{program} {flags}").failures) == ["a.c"]
    assert not (tmp_path / "ran").exists()


@needs("gcc")
def test_a_wrapper_of_any_name_is_asked_if_it_says_that_it_is_gcc(repo, tmp_path):
    wrapper, other = script(tmp_path / "wrapper", 'exec gcc "$@"'), script(tmp_path / "other", "echo Vendor C 1.0")
    assert "inc/off.h" in ask(repo, f"{wrapper} -Iinc").reads["a.c"]
    assert "not a compiler that this tool runs" in ask(repo, f"{other} -Iinc").failures["a.c"]


def test_depfiles():
    assert read_depfile("unit: a\\ b.c \\\r\n C:\\x\\y.h d\\#$$.h\nother: z.h") == ["a b.c", "C:\\x\\y.h", "d#$.h"]
