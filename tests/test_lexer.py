import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impact_check.includes import lexer, macros


def includes(text):
    return lexer.includes(text if isinstance(text, bytes) else text.encode()).decode().split("\n")[1:]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#ifndef A_H\n#define A_H\n#include <a>\n#endif\n", [" <a>"]),
        ("#if !defined(A_H)\n#define A_H 1\n#include <a>\n#endif\n", [" <a>"]),
        ("#ifndef A\n#define A 2\n#include <a>\n#endif\n", ["?<a>"]),
        ("#ifndef A\n#define A\n#include <a>\n#endif\n#include <b>\n", ["?<a>", " <b>"]),
        ("#ifndef A\n#define A\n#include <a>\n#else\n#include <b>\n#endif\n", ["?<a>", "?<b>"]),
        (
            "#if 0\n#include <a>\n#elif X\n#include <b>\n#elif 1\n#include <c>\n#else\n#include <d>\n#endif",
            ["?<b>", "?<c>"],
        ),
        ("#if 0\n#elif __has_include(<a>)\n#endif\n", ["*<a>"]),
        ("#if 0\n#if __has_include(<a>)\n#endif\n#endif\n", []),
        ("#include_next <a>\n#embed <b.bin>\n#include  F( x , y )\n", ["+<a>", "?<b.bin>", " F( x , y )"]),
        ("#endif\n#else\n#include <a>\n", [" <a>"]),
        ("#error it's /* no comment\n#include <a>\n", [" <a>"]),
        ("#include <a>\n\n\n#include <b>\nint included;\n", [" <a>", " <b>"]),
    ],
)
def test_marks(text, expected):
    assert includes(text) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_however_the_file_was_saved(encoding, newline):
    text = '#include <a>\n\n#include "é.h"\n/* x\n */\n#define X \\\n 1\n  # include \\\n <c>\n#include <d>\n'
    located = lexer.located_includes(text.replace("\n", newline).encode(encoding))
    assert located == [(" <a>", 1), (' "é.h"', 3), (" <c>", 8), (" <d>", 10)]


PIECES = ["#", "include", " ", "\n", "\r", "\\", "/*", "*/", "//", '"', "'", "<a>", '"b"', 'R"x(', ')x"', "if", "0"]
PIECES += ["else", "endif", "define", "%:", "\0", "é", "__has_include(", ")", "\n#include <c>", "\n#if 0\n", "X"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_both_ways_of_lexing_agree_on_anything(text):
    assert [include for include, _ in lexer.located_includes(text.encode())] == includes(text)
    # Stopping at the last include must lose none of those before it.
    assert len(includes(text)) >= len(includes(text + "\n/* */\n#include <z>\n")) - 1
    assert all(isinstance(definition, str) for definition in lexer.definitions(text.encode()))


def expand(operand, *definitions):
    table = {macro.name: macro for macro in filter(None, map(macros.parse, definitions))}
    return macros.header_name(operand, table.get)


@pytest.mark.parametrize(
    ("operand", "definitions", "expected"),
    [
        ("S(D/a.h)", ["S(x) T(x)", "T(x) #x", "D lib"], '"lib/a.h"'),
        ("T(D/a.h)", ["T(x) # x", "D lib"], '"D/a.h"'),
        ("S(a, b)", ["S(x, y) <x ## y.h>"], "<ab.h>"),
        ("S(a.h)", ["S(args...) T(args)", "T(...) #__VA_ARGS__"], '"a.h"'),
        ("A()", ['A() "a.h"'], '"a.h"'),
        ("A", ["A B", "B A"], None),
        ("S", ["S(x) #x"], None),
    ],
)
def test_macro_expansion(operand, definitions, expected):
    assert expand(operand, *definitions) == expected


def test_a_macro_that_doubles_without_end_is_given_up():
    with pytest.raises(macros.TooComplex):
        expand("M0", *(f"M{n} M{n + 1} M{n + 1}" for n in range(60)))


WORDS = st.lists(st.sampled_from(["A", "B", "x", "(", ")", ",", "#", "##", " ", '"', "<", ">", "..."]), max_size=9).map(
    "".join
)


@settings(max_examples=1500)
@given(WORDS, WORDS, WORDS)
def test_any_macro_expands_or_is_given_up(operand, first, second):
    try:
        name = expand(f"A({operand})", f"A(x){first}", f"B{second}")
    except macros.TooComplex:
        return
    assert name is None or name[0] + name[-1] in ('""', "<>")
