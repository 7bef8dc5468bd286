"""`why`: chains, direct includers, and finding a file by its name."""

import json

import pytest
from support import Link, posix_only

PROJECT = {
    "include/core.h": "int core;\n",
    "include/wide.h": '// Wide\n#include "core.h"\n',
    "include/narrow.h": '#ifdef FULL\n#include "core.h"\n#endif\n#include <regex>\n',
    "src/a.cpp": "#include <wide.h>\n",
    "src/b.cpp": "#include <wide.h>\n",
    "src/c.cpp": '#include "c.h"\n#include <narrow.h>\n',
    "src/c.h": "#include <wide.h>\n",
    "src/d.cpp": "#include <narrow.h>\n",
    "src/e.cpp": "",
}


def why(repo, *arguments):
    result = repo.run("why", *arguments, "--format", "json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def ranks(answer):
    return [(row["path"], row["units"], row["only"]) for row in answer["includers"]]


def test_chains_are_shortest_first_with_lines_and_conditions(repo):
    repo.commit(PROJECT)
    assert repo.run("why", "include/core.h", "src/c.cpp").out == (
        "src/c.cpp may read include/core.h through 2 includes:\n"
        "  src/c.cpp:2         #include <narrow.h>\n"
        '  include/narrow.h:2  #include "core.h"  (conditional)\n'
        "  include/core.h\n"
        "\n"
        "Also through 3:\n"
        '  src/c.cpp:1       #include "c.h"\n'
        "  src/c.h:1         #include <wide.h>\n"
        '  include/wide.h:2  #include "core.h"\n'
        "  include/core.h\n"
    )


def test_includers_are_ranked_and_the_count_is_the_rebuilds(repo):
    repo.commit(PROJECT)
    answer = why(repo, "core.h")
    assert ranks(answer) == [("include/wide.h", 3, 2), ("include/narrow.h", 2, 1)]
    assert answer["units"] == len(repo.affected("--files", "include/core.h")) == 4
    assert "and 1 more" in repo.run("why", "core.h", "--top", "1").out


def test_no_chain_is_an_answer(repo):
    repo.commit(PROJECT | {"unused.h": ""})
    result = repo.run("why", "core.h", "e.cpp")
    assert result.code == 0
    assert result.out == "src/e.cpp does not read include/core.h.\n"
    assert repo.run("why", "unused.h").out == "No unit reads unused.h.\n"


def test_no_chain_comes_with_the_includes_that_could_not_be_followed(repo):
    repo.commit({"config.h": "", "a.c": "#include CONFIG_FILE\n"})
    assert "a.c: #include CONFIG_FILE has no known value" in repo.run("why", "config.h").err


@pytest.mark.parametrize("name", ["<regex>", "regex"])
def test_external_header(repo, name):
    repo.commit(PROJECT)
    assert ranks(why(repo, name)) == [("include/narrow.h", 2, 2)]


def test_an_includer_in_a_cycle_brings_only_the_units_that_come_its_way(repo):
    files = {"a.h": '#include "b.h"\n', "b.h": '#include "a.h"\n', "z.c": '#include "b.h"\n'}
    repo.commit(files | {"top.h": '#include "a.h"\n', "x.c": '#include "top.h"\n', "y.c": '#include "top.h"\n'})
    assert ranks(why(repo, "a.h")) == [("top.h", 2, 2), ("b.h", 1, 1)]


def test_a_likely_chain_beats_a_shorter_ambiguous_one(repo):
    repo.commit(
        {
            "arm/include/port.h": "",
            "x86/include/port.h": "",
            "x86/bus.h": "#include <port.h>\n",
            "main.c": '#include <port.h>\n#include "x86/bus.h"\n',
        }
    )
    assert [hop["path"] for hop in why(repo, "x86/include/port.h", "main.c")["chains"][0]] == ["main.c", "x86/bus.h"]
    assert "(ambiguous: one of 2)" in repo.run("why", "arm/include/port.h", "main.c").out
    assert "(ambiguous: the likeliest of 2)" in repo.run("why", "x86/include/port.h", "main.c").out


@pytest.mark.parametrize(
    ("name", "told"),
    [("util.h", "a/util.h\n  b/util.h"), ("cor.h", "Did you mean include/core.h?"), ("src", "is a folder")],
)
def test_a_name_that_is_not_one_file_gets_the_candidates(repo, name, told):
    repo.commit(PROJECT | {"a/util.h": "", "b/util.h": ""})
    result = repo.run("why", name)
    assert result.code == 2
    assert told in result.err


def test_paths_are_taken_from_the_current_folder_first(repo):
    repo.commit({"util.h": "", "lib/util.h": "", "lib/a.c": '#include "util.h"\n'})
    assert repo.run("why", "-C", repo.path / "lib", "util.h").out.startswith("lib/util.h is read by 1 of 1")


@posix_only
def test_a_linked_header_has_the_line_that_names_the_link(repo):
    repo.commit({"real.h": "", "alias.h": Link("real.h"), "a.c": '\n#include "alias.h"\n'})
    assert 'a.c:2  #include "alias.h"' in repo.run("why", "real.h", "a.c").out


@posix_only
def test_names_cannot_drive_the_terminal(repo):
    repo.commit({"a.h": "", "\x1b[2J\n.c": '#include "a.h"\n'})
    text = repo.run("why", "a.h").out
    assert "\\x1b[2J\\n.c:1" in text
    assert "\x1b" not in text


def test_the_example_starts_at_an_ordinary_source(repo):
    units = dict.fromkeys(["a_test.c", "bench/b.c", "main.c"], '#include "via.h"\n')
    repo.commit(units | {"via.h": '#include "core.h"\n', "core.h": ""})
    assert why(repo, "core.h")["chains"][0][0]["path"] == "main.c"
