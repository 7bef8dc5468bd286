"""What a file declares and uses, read from its bytes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_check.names.outline import How, Kind
from impact_check.names.reading import MAX_BYTES, read_outline


def outline(text):
    return read_outline(text.encode())


def use_of(name, text):
    return next((use for use in outline(text).uses if use.name == name), None)


def declaration(name, text):
    return next(one for one in outline(text).declarations if one.name == name)


@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("class Car { Engine* engine; };", How.REFERS),
        ("class Car { void fit(const Engine& engine); };", How.REFERS),
        ("class Car { Engine spare() const; void fit(Engine engine); };", How.REFERS),
        ("class Car { std::shared_ptr<Engine> engine; };", How.REFERS),
        ("class Car { std::vector<Engine*> engines; };", How.REFERS),
        ("class Car { std::function<void(const Engine&)> on_start; };", How.REFERS),
        ("class Car { friend class Engine; };", How.REFERS),
        ("class Car { Car(); ~Car(); std::unique_ptr<Engine> engine; };", How.REFERS),
        ("class Car { Engine* get() { return engine; } Engine* engine; };", How.REFERS),
        ("struct car { struct Engine *engine; };", How.REFERS),
        ("class Car { Engine engine; };", How.HOLDS),
        ("class Car { Engine* spare; std::vector<Engine> engines; };", How.HOLDS),
        ("struct car { struct Engine engine; };", How.HOLDS),
        ("class Car { std::unique_ptr<Engine> engine; };", How.OWNS),
        ("class Car { Car() {} ~Car(); std::unique_ptr<Engine> engine; };", How.OWNS),
        ("class Car { ~Car() { delete engine; } Engine* engine; };", How.OWNS),
        ("class Car : public Engine {};", How.DERIVES),
        ("class Car { void go() { engine->start(); } Engine* engine; };", How.ENTERS),
        ("class Car { Engine::Size size(); };", How.ENTERS),
        ("inline void fit(Engine engine) {}", How.PASSES),
        ("int size = sizeof(Engine);", How.USES),
        ("using Motor = Engine;", How.USES),
        ("#if Engine > 1\n#endif\n", How.TESTS),
        ("#define START(x) x.start(Engine)\n", How.EXPANDS),
        ("#define PART(x) x##gine part;\nPART(En)\n", How.EXPANDS),
        ("int Engine(void) { return 1; }", How.DEFINES),
        ("class Car { @ ) Engine ( };", How.CALLS),
    ],
)
def test_how_a_name_is_used(text, how):
    assert use_of("Engine", text).how is how


@pytest.mark.parametrize(
    "text",
    [
        '// Engine\n/* Engine */ const char* name = "Engine";',
        'auto text = R"x(" Engine )x";',
        "template <class Engine> void start(Engine engine) {}",
        "int start(int Engine) { return Engine; }",
        "int start(Car car) { return car.Engine; }",
        "class Car { struct Engine {}; Engine engine; };",
        "#if 0\nEngine engine;\n#endif\n",
        "#define TWICE(Engine) Engine + Engine\n",
    ],
)
def test_what_only_looks_like_a_use(text):
    assert use_of("Engine", text) is None


def test_a_use_is_put_in_words_with_its_line():
    use = use_of("Engine", "class Car {\n  Engine* spare;\n  Engine engine;\n};")
    assert use.line == 3
    assert use.phrase == "holds an Engine by value"


@pytest.mark.parametrize(
    ("text", "forward"),
    [
        ("class Engine {};", "class Engine;"),
        ("struct Engine { int size; };", "struct Engine;"),
        ("class CORE_EXPORT Engine final : public Part {};", "class Engine;"),
        ("class API(core) Engine {\n  Q_OBJECT\npublic:\n  void start() NOEXCEPT;\n};", "class Engine;"),
        ("struct __attribute__((packed)) Engine { char size; };", "struct Engine;"),
        ("template <class T, int N>\nclass Engine {};", "template <class T, int N> class Engine;"),
        ("enum class Engine : char { petrol };", "enum class Engine : char;"),
        ("template <class T = int> class Engine {};", ""),
        ("enum Engine { petrol };", ""),
        ("typedef struct { int size; } Engine;", ""),
        ("namespace std { class Engine {}; }", ""),
        ("inline namespace v2 { class Engine {}; }", ""),
        ("LIB_BEGIN_NAMESPACE\nclass Engine {};\nLIB_END_NAMESPACE\n", ""),
    ],
)
def test_what_can_be_declared_ahead(text, forward):
    assert declaration("Engine", text).forward == forward


@pytest.mark.parametrize(
    "text",
    [
        "API int start(void);",
        "BOOL\nstart(void);",
        "extern int (*start)(int);",
        "typedef void (*start)(int);",
        "enum { stop, start };",
        "#define start 1\n",
        "using other::start;",
        "DECLARE_FLAG(start);",
        '#ifdef __cplusplus\nextern "C" {\n#endif\nint start(int new);\n#ifdef __cplusplus\n}\n#endif\n',
        "#ifdef A\nstatic int f(int a) {\n#else\nstatic int f(void) {\n#endif\n  return 0;\n}\nint start(void);",
        "int broken( { ] ;\nint start(void);",
    ],
)
def test_a_declaration_is_found(text):
    assert declaration("start", text)


def test_a_class_has_its_namespaces_and_members():
    engine = declaration("Engine", "namespace a::b { namespace c { class Engine { int size; void start(); }; } }")
    assert engine.scope == ("a", "b", "c")
    assert engine.members == ("size", "start")


def test_a_specialization_extends_the_class_that_it_is_for():
    assert declaration("Engine", "template <> struct std::hash<Engine> {};").kind is Kind.EXTENSION


def test_a_guard_is_neither_a_macro_nor_a_condition():
    found = outline('// Licence\n#ifndef CAR_H\n#define CAR_H\n#include "a.h"\n#endif\n')
    assert not found.declarations
    assert not found.includes[0].conditional
    assert found.top == 3


def test_where_includes_stand():
    text = '#include <a>\n#ifdef B\n#include "b.h"\n#endif\nstruct Car { int wheels; };\n#include "c.h"\n'
    includes = outline(text).includes
    assert [one.conditional for one in includes] == [False, True, False]
    assert [one.follows_code for one in includes] == [False, False, True]


def test_pragmas_cover_a_line_or_a_region():
    text = """#include "a.h"  // IWYU pragma: keep
    // IWYU pragma: begin_exports
    #include "b.h"
    // IWYU pragma: end_exports
    #include "c.h"
    """
    assert [one.pragma for one in outline(text).includes] == ["keep", "export", ""]


@pytest.mark.parametrize(
    ("text", "effect"),
    [
        ("static Registrar plugin(1, 2);", "defines the variable plugin"),
        ("int start() { return 1; }", "defines the function start"),
        ("#define _GNU_SOURCE\n", "sets _GNU_SOURCE"),
        ("extern int count; const int size = 1; static int table[2]; FORCE_INLINE int one() { return 1; }", ""),
    ],
)
def test_what_including_a_header_does(text, effect):
    assert outline(text).effect == effect


def test_other_encodings_and_line_endings_keep_their_lines():
    [use] = read_outline(b"\xef\xbb\xbf// caf\xe9\r\n#define A \\\r\n  1\r\nstatic Engine engine;\r\n").uses
    assert use.line == 4


@pytest.mark.parametrize("contents", ["int a;".encode("utf-16"), b" " * (MAX_BYTES + 1)], ids=["UTF-16", "huge"])
def test_what_cannot_be_read_says_so(contents):
    assert not read_outline(contents).is_read


_PIECES = (
    'class enum struct namespace template using friend A API b :: < > ( ) { } ; , * & = ~ " /* \n #if #else #endif'
)


@given(st.lists(st.sampled_from([*_PIECES.split(" "), "#define", "#include"]), max_size=30))
def test_any_text_can_be_read(pieces):
    assert outline(" ".join(pieces)).is_read
