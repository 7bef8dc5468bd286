"""The table of library headers: that it is whole, and that it agrees with the compiler."""

import graphlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import needs

from impact_check.libraries import table

DATA = Path(table.__file__).with_name("data")
FAMILIES = sorted(folder.name for folder in DATA.iterdir() if folder.is_dir())
DIALECTS = ["c", "c++14", "c++17", "c++20"]


def headers(family):
    return json.loads((DATA / family / "headers.json").read_text())


def reached(names, dialect="c++17"):
    found, pending = set(), [table.first_part(name, dialect) for name in names]
    while pending:
        part = pending.pop()
        if part not in found:
            found.add(part)
            pending.extend(table.part(part).includes)
    return found


def cost(*names, dialect="c++17"):
    return sum(table.part(part).microseconds for part in reached(names, dialect))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_part_can_be_read_and_none_leads_back_to_itself(dialect):
    names = [name for family in FAMILIES for name in headers(family) if table.first_part(name, dialect)]
    parts = {part: table.part(part) for part in reached(names, dialect)}
    graphlib.TopologicalSorter({id: part.includes for id, part in parts.items()}).prepare()
    assert all(id.startswith("\0") for id in parts)
    assert min(part.microseconds for part in parts.values()) >= 0


@pytest.mark.parametrize("family", FAMILIES)
def test_each_header_has_one_family_and_a_part(family):
    assert {table.family_of(name) for name in headers(family)} == {family}
    assert [name for name in headers(family) if not table.first_part(name, "c++17")] == []


@pytest.mark.parametrize(
    "name",
    """
    regex format stdio.h sys/socket.h linux/futex.h immintrin.h arm_neon.h windows.h sys/utime.h boost/format.hpp
    boost/asio/ip/tcp.hpp boost/json.hpp QString QtCore/QString qstring.h gtk/gtk.h gtkmm.h glibmm/ustring.h Eigen/Dense
    openssl/ssl.h fmt/format.h gtest/gtest.h gmock/gmock.h google/protobuf/message.h absl/strings/str_cat.h Python.h
    """.split(),  # noqa: SIM905
)
def test_well_known_headers_have_a_price(name):
    assert table.is_library_header(name)
    assert cost(name, dialect="c++20") > 0


@pytest.mark.parametrize(
    "name", ["config.h", "version.h", "util.h", "acme/regex", "boost", "boost/", "boost/no.hpp", "../regex", "", "\0"]
)
def test_other_names_are_unknown(name):
    assert not table.is_library_header(name)
    assert table.first_part(name, "c++17") is None
    assert table.may_define(name, "ANYTHING")


@pytest.mark.parametrize(
    ("written", "dialect"),
    [
        ("c", "c"),
        ("c11", "c"),
        ("asm", "asm"),
        ("c++", "c++17"),
        ("c++98", "c++14"),
        ("c++11", "c++14"),
        ("c++17", "c++17"),
        ("c++2a", "c++20"),
        ("c++26", "c++20"),
    ],
)
def test_dialects(written, dialect):
    assert table.dialect_of(written) == dialect
    assert table.startup(dialect) > 0


@pytest.mark.parametrize(("name", "dialect"), [("vector", "c"), ("QString", "c"), ("stdio.h", "asm")])
def test_a_header_of_another_language_has_no_part(name, dialect):
    assert table.first_part(name, dialect) is None


@pytest.mark.parametrize(
    ("name", "platforms"),
    [
        ("winsock2.h", ["windows"]),
        ("linux/futex.h", ["linux", "android"]),
        ("stdio.h", ["linux", "android", "windows"]),
        ("acme.h", ["linux", "android", "windows"]),
    ],
)
def test_the_platforms_that_have_a_header(name, platforms):
    assert [platform for platform in ("linux", "android", "windows") if table.exists_on(name, platform)] == platforms


def test_the_language_and_the_standard_change_the_price():
    assert cost("math.h") > 5 * cost("math.h", dialect="c")
    assert cost("chrono", dialect="c++20") > 2 * cost("chrono", dialect="c++14")


@pytest.mark.parametrize(
    ("outer", "inner"),
    [("regex", "vector"), ("iostream", "string"), ("gmock/gmock.h", "gtest/gtest.h"), ("boost/format.hpp", "string")],
)
def test_a_header_that_is_read_already_adds_nothing(outer, inner):
    assert cost(outer, inner) == cost(outer)


def test_a_heavy_user_of_boost_reaches_few_parts():
    names = [name for name in headers("boost") if name.count("/") == 1][:100]
    assert len(reached(names)) < 1200


@pytest.mark.parametrize("name", ["stdio.h", "vector", "boost/format.hpp", "windows.h", "QString", "openssl/ssl.h"])
@pytest.mark.parametrize("macro", ["ROCKSDB_LITE", "OS_WIN", "USE_OPENSSL", "HAVE_FOO", "CONFIG_X", "FAST", "NDEBUG"])
def test_a_library_defines_no_switch_of_a_project(name, macro):
    assert not table.may_define(name, macro)


@pytest.mark.parametrize(
    ("name", "macro"),
    [
        ("sys/socket.h", "SO_NOSIGPIPE"),
        ("sys/param.h", "BSD"),
        ("stdlib.h", "TARGET_OS_IPHONE"),
        ("errno.h", "EAUTH"),
        ("boost/config.hpp", "BOOST_OF_A_LATER_VERSION"),
        ("boost/asio.hpp", "INVALID_SOCKET"),
        ("zlib.h", "SEEK_SET"),
        ("QObject", "emit"),
        ("Python.h", "HAVE_KQUEUE"),
        ("windows.h", "min"),
    ],
)
def test_macros_of_other_platforms_versions_and_libraries_may_be_defined(name, macro):
    assert table.may_define(name, macro)


@needs("g++")
@pytest.mark.skipif(sys.platform != "linux", reason="The table was made from Linux's headers.")
def test_every_macro_that_this_machines_headers_define_may_be_defined():
    def defined(text):
        lines = subprocess.check_output(["g++", "-xc++", "-E", "-dM", "-"], input=text, text=True).splitlines()
        return {line.split()[1].partition("(")[0] for line in lines}

    names = ["regex", "future", "cmath", "sys/socket.h", "sys/ioctl.h", "netinet/tcp.h", "signal.h", "elf.h"]
    macros = defined("".join(f"#include <{name}>\n" for name in names)) - defined("")
    assert [macro for macro in macros if macro[0] != "_" and not table.family_may_define("libc", macro)] == []


def test_a_name_outside_every_library_loads_only_the_index():
    script = """
import sys
from impact_check.libraries import table
sys.addaudithook(lambda event, arguments: event == "open" and print(arguments[0]))
table.is_library_header("acme/widget.h")
table.is_library_header("QString")
"""
    opened = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert [Path(path).name for path in opened] == ["index.json"]
