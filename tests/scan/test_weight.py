"""What a project file weighs."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_check.scan.weight import weigh

STATEMENTS = [
    "int count ;",
    "std :: vector < std :: unique_ptr < Item > > items ;",
    "template < class T > T twice ( T x ) { return x + x ; }",
    'const char * url = "http://host/*;" ;',
    "char quote = '\"' , slash = '/' , mark = '\\'' ;",
    "long big = 1'000 , bigger = 1'000'000 ;",
    'auto raw = R"x(;")/*)x" ;',
    "struct Item : Base { void run ( ) override { next -> run ( ) ; } } ;",
]
DIRECTIVES = ["# define TWICE ( x ) x + x", "# include <vector>", "# pragma once", "# error can't"]

words = st.lists(st.sampled_from([*"ab ;{}<>()\"'#*/\té", "std::map<", "#endif", 'R"(', "/*", "//"])).map("".join)
block_comments = st.lists(words).map(lambda lines: "/*" + "\n".join(lines).replace("*/", "* /") + " */")
gaps = st.one_of(st.sampled_from([" ", "\t", "   ", " \\\n"]), block_comments.map(" {} ".format))
line_ends = st.one_of(st.sampled_from(["\n", "\n\n\f\n"]), words.map(" //{}\n".format))
programs = st.lists(st.sampled_from(STATEMENTS + DIRECTIVES), max_size=8)


def weight(text):
    return weigh(text.encode())


@given(programs, st.data())
def test_comments_and_blanks_weigh_nothing(lines, data):
    laid_out = ""
    for line in lines:
        between = gaps if line in DIRECTIVES else gaps | line_ends
        laid_out += "".join(data.draw(between) + token for token in line.split()) + data.draw(line_ends)
    assert weight(laid_out) == weight("\n".join(lines))


@given(programs, st.sampled_from(["\r\n", "\r"]))
def test_line_endings_make_no_difference(lines, ending):
    text = "\n".join([*lines, "#define LONG \\", "  a; b;", "// more \\", "c;"])
    assert weight(text.replace("\n", ending)) == weight(text)


@given(programs, st.sampled_from(STATEMENTS))
def test_more_code_weighs_more(lines, statement):
    assert weight("\n".join([*lines, statement])) > weight("\n".join(lines))


@given(st.binary())
def test_any_bytes_have_a_weight(contents):
    assert weigh(contents) >= 0


@pytest.mark.parametrize(
    "text",
    [
        "",
        '#include <a//b.h>\n#include "c.h"\n#pragma once\n#error "int a;"',
        "#ifndef A_H\n#define A_H\n#endif",
        "#ifndef A_H // guard\n\n#define A_H 1\n#endif",
        "#if !defined(A_H)\n#define A_H\n#endif",
        "#if 0\nint a;\n#define A 1\n#endif",
        "#if 0 // off\n#ifdef A\nint a;\n#else\nint b;\n#endif\nint c;\n#endif",
        "#if 0\nint never_closed;",
        "// a comment that goes on \\\nint a;",
        "/* never closed\nint a;",
    ],
)
def test_what_weighs_nothing(text):
    assert weight(text) == 0


@pytest.mark.parametrize("other", ["#else", "#elif A", "#endif"])
def test_code_after_a_dead_branch_counts(other):
    assert weight(f"#if 0\nint a;\n{other}\nint b;\n") == weight("int b;")


@pytest.mark.parametrize("literal", ['"a; // {"', '"\\";"', '"/*"', "';'", 'R"(;\n")"', 'R"t()";\n#if 0\n)t"', 'R"()"'])
def test_a_literal_is_not_code_and_hides_none(literal):
    assert weight(f"f({literal}); int b;") == weight('f(""); int b;')


def test_a_definition_weighs_less_than_a_function():
    assert 0 < weight("#define A 1") < weight("int a() { return 1; }")


def test_a_table_of_data_has_weight():
    assert weight("int a[] = {" + "0x12, " * 100_000 + "};") > 10_000


@pytest.mark.parametrize(
    "piece",
    ['"', "'", "/*", "/", 'R"(', 'R"a()', "\\ ", '"\\', "'a", "a<", "std::map<", "#if 0\n", "#ifndef A\n", "\n"],
)
def test_hostile_input_takes_linear_time(piece):
    started = time.process_time()
    weight(piece * (1_000_000 // len(piece)))
    assert time.process_time() - started < 5  # Quadratic time would be hours.


@pytest.mark.parametrize(
    "code",
    [
        "using Callback = std::function<void(int)>;",
        "typedef std::map<int, Item> Items;",
        "template <typename C> struct Box { std::unique_ptr<C> held; };",
    ],
)
def test_naming_a_container_without_instantiating_it_costs_little(code):
    assert weight(code) < weight("struct Box { std::unique_ptr<Item> held; };") / 10
