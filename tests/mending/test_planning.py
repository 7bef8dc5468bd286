"""The edits that make up for a cut, planned from plain text with no compiler."""

import posixpath
import re

import pytest

from impact_check.mending.codebase import Codebase, Cut
from impact_check.mending.editing import carry_out
from impact_check.mending.needs import plan_dependents, plan_includer, without_spare_declarations
from impact_check.names.reading import read_outline

ENGINE = "#pragma once\nclass Engine { public: void start(); };\n"
CAR = '#pragma once\n#include "engine.h"\n\nclass Car { public: Engine* engine(); };\n'


class Texts:
    """A source whose names are looked up beside the file, at the root and in include/. Every #ifdef is unsure."""

    def __init__(self, files):
        self.files = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}

    def targets(self, path):
        return [self._find(path, include) for include in self.outline(path).includes]

    def unsure(self, path):
        return [self._find(path, include) for include in self.outline(path).includes if include.conditional]

    def includers(self, path):
        return [other for other in self.files if path in self.targets(other)]

    def contents(self, path):
        return self.files.get(path, b"")

    def outline(self, path):
        return read_outline(self.contents(path))

    def is_editable(self, path):
        return "vendor" not in path

    def _find(self, path, include):
        name = include.spelling[1:-1]
        places = (posixpath.normpath(posixpath.join(root, name)) for root in (posixpath.dirname(path), "", "include"))
        return next((place for place in places if place in self.files), f"<{name}>")


def planned(files, path="car.h", target="engine.h"):
    plan = plan_includer(Codebase(Texts(files)), Cut(path, 2, target))
    return plan if plan.obstacle else without_spare_declarations(plan_dependents(plan))


def edited(files, *cut):
    plan = planned(files, *cut)
    assert not plan.obstacle
    return {path: contents.decode("latin-1") for path, contents in carry_out(plan).items()}


def test_a_pointer_gets_a_forward_declaration():
    assert edited({"engine.h": ENGINE, "car.h": CAR}) == {
        "car.h": "#pragma once\n\nclass Engine;\n\nclass Car { public: Engine* engine(); };\n"
    }


def test_a_forward_declaration_joins_the_others_in_its_namespace():
    car = '#pragma once\n#include "engine.h"\n\nnamespace a {\n\nclass Door;\nclass Seat;\n\nEngine* get();\n}\n'
    edits = edited({"engine.h": "namespace a { class Engine {}; }", "car.h": car})
    assert "class Door;\nclass Engine;\nclass Seat;\n" in edits["car.h"]


def test_a_class_of_another_namespace_is_declared_inside_it():
    files = {
        "engine.h": "namespace a::b { class Engine {}; }",
        "car.h": '\n#include "engine.h"\na::b::Engine* get();\n',
    }
    assert "namespace a { namespace b { class Engine; } }\n" in edited(files)["car.h"]


@pytest.mark.parametrize(
    ("user", "gets_it"),
    [
        ("Engine spare;", True),
        ("void go(Car& car) { car.engine()->start(); }", True),
        ("void go(Car& car) { car.engine(); }", False),
        ('#include "engine.h"\nEngine spare;', False),
    ],
)
def test_a_file_that_relied_on_the_include_gets_it(user, gets_it):
    edits = edited({"engine.h": ENGINE, "car.h": CAR, "main.cpp": f'#include "car.h"\n{user}\n'})
    assert ("main.cpp" in edits) is gets_it


def test_a_header_that_gets_the_include_passes_it_on():
    files = {"van.h": '#include "car.h"\nstruct Van { Engine e; };\n', "van.cpp": '#include "van.h"\nEngine other;\n'}
    assert set(edited({"engine.h": ENGINE, "car.h": CAR, **files})) == {"car.h", "van.h"}


def test_a_smaller_header_takes_the_place_of_a_large_one():
    files = {
        "oil.h": "struct Oil { int litres; };",
        "engine.h": '#include <vector>\n#include <regex>\n#include "oil.h"\nclass Engine {};',
        "car.h": '#pragma once\n#include "engine.h"\n\nstruct Car { std::vector<Oil> oil; };\n',
    }
    assert re.findall("#include (.*)", edited(files)["car.h"]) == ["<vector>", '"oil.h"']


def test_a_header_of_forward_declarations_is_preferred():
    files = {"engine_fwd.h": "class Engine;", "engine.h": '#include "engine_fwd.h"\n' + ENGINE, "car.h": CAR}
    assert '#include "engine_fwd.h"' in edited(files)["car.h"]


@pytest.mark.parametrize(
    ("files", "obstacle"),
    [
        ({"car.h": '\n#include "engine.h"\nclass Car { Engine engine; };'}, "car.h:3 holds an Engine by value"),
        ({"car.h": '\n#include "engine.h"\nclass Car : Engine {};'}, "car.h:3 derives from Engine"),
        ({"engine.h": "#define FAST 1", "car.h": '\n#include "engine.h"\n#if FAST\nint f();\n#endif'}, "tests FAST"),
        ({"car.h": '\n#include "engine.h" // IWYU pragma: keep\nint f();'}, "IWYU pragma: keep"),
        ({"car.h": '\n#include "engine.h" // IWYU pragma: export\nint f();'}, "IWYU pragma: export"),
        ({"car.h": '#include <map>\n#include "engine.h"\n'}, "car.h is an umbrella header"),
        ({"car.h": 'struct Car {\n#include "engine.h"\n};'}, "its place matters"),
        ({"engine.h": "static Registrar engine(1, 2);"}, "engine.h defines the variable engine"),
        ({"engine.h": "namespace std { class Engine {}; }"}, "car.h:4 refers to Engine"),
        ({"vendor/a.c": '#include "car.h"\nEngine e;'}, "excluded by the policy"),
        (
            {"car.h": '#if A\n#else\n#include "engine.h"\n#endif\nint f();', "a.c": '#include "car.h"\nEngine e;'},
            "would need the #if around car.h:2",
        ),
    ],
)
def test_why_a_line_must_stay(files, obstacle):
    assert obstacle in planned({"engine.h": ENGINE, "car.h": CAR} | files).obstacle


def test_another_library_is_never_declared_ahead():
    files = {"vendor/engine.h": ENGINE, "car.h": CAR.replace("engine.h", "vendor/engine.h")}
    assert planned(files, "car.h", "vendor/engine.h").obstacle


@pytest.mark.parametrize("name", ["app_config.h", "config-win32.h", "curl_setup_once.h", "catch_config_wchar.hpp"])
def test_a_configuration_header_stays(name):
    files = {name: "#define A 1\n", "car.h": f'\n#include "{name}"\nint f();'}
    assert "configuration header" in planned(files, "car.h", name).obstacle


def test_a_class_is_no_configuration_whatever_its_file_is_called():
    files = {"config_parser.h": ENGINE, "car.h": CAR.replace("engine.h", "config_parser.h")}
    assert not planned(files, "car.h", "config_parser.h").obstacle


@pytest.mark.parametrize(
    "engine",
    ['#ifdef _WIN32\n#include "oil.h"\n#endif\n', '#include "oil.h" // IWYU pragma: export\n'],
    ids=["conditional", "exported"],
)
def test_an_inner_header_is_reached_through_the_one_that_chooses_it(engine):
    files = {"oil.h": "struct Oil {};", "engine.h": engine + ENGINE, "car.h": CAR, "a.c": '#include "car.h"\nOil o;\n'}
    assert '#include "engine.h"' in edited(files)["a.c"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('#include "car.h"\n#include "wheel.h"\n', '#include "car.h"\n#include "engine.h"\n#include "wheel.h"\n'),
        ('#include "wheel.h"\n#include "car.h"\n', '#include "wheel.h"\n#include "car.h"\n#include "engine.h"\n'),
        ("#include <car.h>\n", "#include <car.h>\n#include <engine.h>\n"),
        ('#  include "car.h"\r\n\r\n', '#  include "car.h"\r\n#  include "engine.h"\r\n\r\n'),
        ('#include "car.h" /* a\n b */\n', '#include "car.h" /* a\n b */\n#include "engine.h"\n'),
        ('\xef\xbb\xbf#include "wheel.h" // \xe9\n', '\xef\xbb\xbf#include "engine.h"\n#include "wheel.h" // \xe9\n'),
    ],
    ids=["sorted", "unsorted", "brackets", "CRLF", "comment", "encoding"],
)
def test_a_new_include_follows_the_style_of_its_file(before, after):
    files = {"engine.h": ENGINE, "car.h": CAR, "wheel.h": '#include "car.h"\n'}
    assert edited(files | {"a.c": (before + "Engine e;").encode("latin-1")})["a.c"] == after + "Engine e;"


def test_a_source_keeps_its_own_header_first():
    files = {
        "engine.h": ENGINE,
        "car.h": CAR,
        "van.h": '#include "car.h"\n',
        "van.cpp": '#include "van.h"\nEngine e;\n',
    }
    assert edited(files)["van.cpp"].startswith('#include "van.h"\n#include "engine.h"\n')


def test_a_header_is_named_as_other_files_name_it():
    files = {
        "include/lib/engine.h": ENGINE,
        "src/car.h": CAR.replace('"engine.h"', "<lib/engine.h>"),
        "src/main.cpp": '#include "src/car.h"\nEngine e;\n',
    }
    assert "#include <lib/engine.h>" in edited(files, "src/car.h", "include/lib/engine.h")["src/main.cpp"]


def test_a_way_that_some_builds_skip_is_not_relied_on():
    files = {"win.h": '#ifdef _WIN32\n#include "engine.h"\n#endif\n', "engine.h": ENGINE, "car.h": CAR}
    assert "a.c" in edited(files | {"a.c": '#include "car.h"\n#include "win.h"\nEngine e;\n'})


def test_a_conditional_include_moves_with_its_condition():
    car = '#if defined(A) /* why */\n#include "engine.h"\n#endif\nint f();'
    edits = edited({"engine.h": ENGINE, "car.h": car, "a.c": '#include "car.h"\nEngine e;'})
    assert edits["a.c"] == '#include "car.h"\n#if defined(A)\n#include "engine.h"\n#endif\nEngine e;'


def test_writing_to_a_stream_needs_its_header():
    car = '\n#include <ostream>\ninline void show(Car& car) { car.log() << "car"; }'
    assert planned({"car.h": car}, "car.h", "<ostream>").obstacle == "car.h:3 writes to a stream"


def test_a_class_that_is_reached_through_another_header_is_needed():
    files = {"van.h": "class Engine;\nEngine* get();", "engine.h": ENGINE}
    car = '#include "van.h"\n#include "engine.h"\ninline void go() { get()->start(); }'
    assert planned(files | {"car.h": car}).obstacle == "car.h seems to use Engine::start"


def test_a_library_in_the_tree_is_never_declared_ahead_either():
    files = {"third_party/engine.h": ENGINE, "car.h": CAR.replace("engine.h", "third_party/engine.h")}
    assert planned(files, "car.h", "third_party/engine.h").obstacle


def test_of_a_well_known_library_only_the_fitting_header_moves():
    engine = "#include <boost/cast.hpp>\n#include <boost/asio.hpp>\n"
    car = '#include <boost/any.hpp>\n#include "engine.h"\nauto a = boost::numeric_cast<int>(1);'
    assert planned({"engine.h": engine, "car.h": car}).added() == {"car.h": ["<boost/cast.hpp>"]}


def test_a_forward_declaration_is_indented_like_the_code_in_its_namespace():
    car = '#pragma once\n#include "engine.h"\n\nnamespace a {\n\n    // Starts it.\n    void start(Engine*);\n}\n'
    edits = edited({"engine.h": "namespace a { class Engine {}; }", "car.h": car})
    assert "namespace a {\n\n    class Engine;\n\n    // Starts it.\n" in edits["car.h"]


def test_a_new_include_stays_out_of_a_group_that_a_comment_explains():
    user = '#include "car.h"\n\n/* This must be last. */\n#include "end.h"\nEngine e;'
    edits = edited({"engine.h": ENGINE, "car.h": CAR, "end.h": "", "a.c": user})
    assert edits["a.c"].startswith('#include "car.h"\n#include "engine.h"\n')


@pytest.mark.parametrize(
    "user",
    [
        '#include "car.h"\nstruct oil;\n#define OIL struct oil\n',
        '#include "car.h"\n#include "can.h"\nvoid pour(struct oil*);\n',
    ],
    ids=["by itself", "by another header"],
)
def test_a_source_gets_no_declaration_that_it_has_already(user):
    files = {"engine.h": "struct oil;", "can.h": "struct oil;", "car.h": '\n#include "engine.h"\nint f();'}
    assert "a.c" not in edited(files | {"a.c": user})


def test_a_file_with_the_same_include_under_an_if_is_left_alone():
    files = {"oil.h": "struct Oil {};", "engine.h": '#include "oil.h"\n' + ENGINE, "car.h": CAR}
    user = '#include "car.h"\n#ifdef TLS\n#include "engine.h"\nOil o;\n#endif\nint main() { return 0; }\n'
    assert "a.c" not in edited(files | {"a.c": user})


def test_no_file_gets_a_header_twice():
    files = {
        "oil.h": "struct Oil {};",
        "parts.h": '#ifdef OIL\n#include "oil.h"\n#endif\n',
        "engine.h": '#include "parts.h"\n' + ENGINE,
        "car.h": CAR,
    }
    assert "a.c" not in edited(files | {"a.c": '#include "car.h"\n#include "parts.h"\nOil o;\n'})


def test_what_came_under_an_if_stays_under_it():
    user = '#include <stdio.h>\n#ifdef _WIN32\n#include "car.h"\n{}Engine e;\n#endif\nint main() {{ return 0; }}\n'
    edits = edited({"engine.h": ENGINE, "car.h": CAR, "a.c": user.format("")})
    assert edits["a.c"] == user.format('#include "engine.h"\n')


@pytest.mark.parametrize(
    ("path", "target", "user"),
    [
        ("car.c", "<x86intrin.h>", "\n#include <x86intrin.h>\nlong now(void) { return __rdtsc(); }\n"),
        ("car.h", "log.h", '\n#include "log.h"\nstruct Car { Log::Kinds kinds; };\n'),
        ("car.mm", "log.h", '\n#include "log.h"\n@implementation Car\n@end\n'),
    ],
)
def test_a_use_that_is_hard_to_see_is_not_called_unused(path, target, user):
    log = "namespace Log\n{\n    enum Kind { ALL };\n    Q_DECLARE_FLAGS(Kinds, Kind)\n}\n"
    assert planned({"log.h": log, path: user}, path, target).obstacle


def test_a_header_that_sets_an_obsolete_feature_macro_is_not_added():
    files = {"inner.h": "#define __STDC_FORMAT_MACROS\n", "engine.h": '#include "inner.h"\n' + ENGINE, "car.h": CAR}
    assert "inner.h" not in edited(files)["car.h"]
