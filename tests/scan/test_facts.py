"""What is read from one file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impact_check.scan import facts


def lines(text):
    return facts.lines_in(facts.record_of(text if isinstance(text, bytes) else text.encode()))


def described(text):
    includes = map(facts.include_at, lines(text))
    return [" if ".join([one.text, *(clause.test for clause in one.condition)]) for one in includes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#ifndef A_H\n#define A_H\n#include <a>\n#endif\n", ["#include <a>"]),
        ("#if !defined(A_H)\n#define A_H 1\n#include <a>\n#endif\n", ["#include <a>"]),
        ("#ifndef A\n#define A 2\n#include <a>\n#endif\n", ["#include <a> if !defined A"]),
        ("#ifndef A\n#define A\n#include <a>\n#endif\n#include <b>\n", ["#include <a> if !defined A", "#include <b>"]),
        (
            "#ifndef A\n#define A\n#include <a>\n#else\n#include <b>\n#endif\n",
            ["#include <a> if !defined A", "#include <b> if !(!defined A)"],
        ),
        (
            "#if 0\n#include <a>\n#elif X /**/ > 1\n#include <b>\n#elif 1\n#include <c>\n#else\n#include <d>\n#endif",
            ["#include <b> if X > 1", "#include <c> if !(X > 1)"],
        ),
        ("#ifdef A\n#elifndef B\n#include <a>\n#endif\n", ["#include <a> if !(defined A) if !defined B"]),
        ("#if 0\n#elif __has_include(<a>)\n#endif\n", ["__has_include(<a>)"]),
        ("#if 0\n#if __has_include(<a>)\n#endif\n#endif\n", []),
        ("#include_next <a>\n#include  F( x , y )\n", ["#include_next <a>", "#include F( x , y )"]),
        ("int a[] = {\n#  embed <b.bin> limit(3)\n};\n", ["#embed <b.bin>"]),
        ("#endif\n#else\n#include <a>\n", ["#include <a>"]),
        ("#error it's /* no comment\n#include <a>\n", ["#include <a>"]),
        ("#include <a>\n\n\n#include <b>\nint included;\n", ["#include <a>", "#include <b>"]),
        ('int a;\nasm(".incbin \\"logo.bin\\"");\n', ['#embed "logo.bin" if ?']),
        ('out << "  .incbin ";\n', []),
        ("#if __has_embed(<a>)\n#endif\n", ["__has_include(<a>)"]),
        ('#include <a>\nasm(R"(\n.incbin "logo.bin"\n)");\n', ["#include <a>", '#embed "logo.bin" if ?']),
    ],
)
def test_includes_and_their_conditions(text, expected):
    assert described(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("export module box;\nimport :lid;\nexport import a.b;\n", ["module box;", "import box:lid;", "import a.b;"]),
        ('// why\nmodule;\n#include "a.h"\nmodule box;\n', ['#include "a.h"', "import box;"]),
        ("module box : lid;\nmodule :private;\n", ["module box:lid;", "import box:private;"]),
        ('int a;\n  import <vector>;\nimport "a.h";\n', ["import <vector>;", 'import "a.h";']),
        ("/*\nimport box;\n*/\nint important;\nvoid f() {\nimport(x);\n}\n", []),
    ],
)
def test_modules(text, expected):
    assert described(text) == expected


@pytest.mark.parametrize("line", ['.include "a.inc"', '%include "a.inc"', '\tinclude "a.inc"'])
def test_an_assemblers_own_includes(line):
    assert described(f"start:\n{line}\n") == ['#include "a.inc"']


def test_a_definition_earlier_in_an_open_branch_is_known_to_a_condition():
    text = "#define A 1\n#ifdef X\n#define B 2\n#endif\n#if A + B\n#include <a>\n#endif\n"
    [clause] = facts.include_at(lines(text)[0]).condition
    assert clause.known == ("A 1",)


def test_a_long_chain_of_branches_costs_no_more_than_its_length():
    text = "#if 0\n" + "".join(f"#elif CHOICE == {n}\n#include <a{n}>\n" for n in range(20_000)) + "#endif\n"
    assert max(map(len, lines(text))) < 10_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_however_the_file_was_saved(encoding, newline):
    text = '#include <a>\n\n#include "é.h"\n/* x\n */\n#define X \\\n 1\n  # include \\\n <c>\n#include <d>\n'
    located = facts.located_includes(text.replace("\n", newline).encode(encoding))
    assert {one.fact.operand: one.line for one in located} == {"<a>": 1, '"é.h"': 3, "<c>": 8, "<d>": 10}


PIECES = ["#", "include", " ", "\n", "\r", "\\", "/*", "*/", "//", '"', "'", "<a>", '"b"', 'R"x(', ')x"', "if", "0"]
PIECES += ["else", "endif", "define", "%:", "\0", "é", "__has_include(", ")", "\n#include <c>", "\n#if 0\n", "X"]
PIECES += ["import", "module", "export ", ";", ":", "undef", "\x1f", "\n#ifdef X\n"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_both_ways_of_lexing_agree_on_anything(text):
    assert [one.fact.line for one in facts.located_includes(text.encode())] == lines(text)
    # Stopping at the last include must lose none of those before it.
    assert len(lines(text)) >= len(lines(text + "\n/* */\n#include <z>\n")) - 1
    record = facts.definitions_record_of(text.encode())
    assert facts.defined_in(record) <= set(facts.macro_names_of(text.encode()).split()) or "\\" in text or "\0" in text


@pytest.mark.parametrize("splice", ["\\\n", "\\\r\n", "\\ \n", "\\\t\n"])
@pytest.mark.parametrize("line", ["#include <a>", "#include_next <a>", '#embed "a"', "export import a;", "#import <a>"])
def test_the_last_include_is_found_wherever_its_line_is_continued(line, splice):
    expected = described(f"int a;\n{line}\nint b;\n")
    assert len(expected) == 1
    for place in range(len(line)):
        assert described(f"int a;\n{line[:place]}{splice}{line[place:]}\nint b;\n") == expected, place
