"""Which library headers provide which names."""

import subprocess

import pytest
from support import needs

from impact_check.names import libraries
from impact_check.names.reading import read_outline


def providers(name, text):
    outline = read_outline(text.encode())
    return libraries.providers(next(use for use in outline.uses if use.name == name), outline)


@pytest.mark.parametrize(
    ("name", "text", "headers"),
    [
        ("smatch", "std::smatch found;", ["<regex>"]),
        ("regex_search", "bool b = std::regex_search(a);", ["<regex>"]),
        ("vector", "using namespace std; vector<int> v;", ["<vector>"]),
        ("vector", "vector<int> v;", []),
        ("vector", "other::vector<int> v;", []),
        ("printf", 'int n = printf("");', ["<stdio.h>", "<cstdio>"]),
        ("printf", 'int n = std::printf("");', ["<cstdio>"]),
        ("ostream", "void show(std::ostream& out);", ["<iosfwd>", "<ostream>"]),
        ("ostream", "void show(std::ostream& out) { out.flush(); }", ["<ostream>"]),
        ("ostream", "void show(std::ostream& out) { out << 1; }", ["<ostream>"]),
    ],
)
def test_the_headers_that_serve_a_use(name, text, headers):
    assert providers(name, text) == headers


def test_a_well_known_library_is_known_by_its_prefix():
    assert libraries.family_names("<boost/asio.hpp>").fullmatch("BOOST_ASSERT")
    assert not libraries.is_known("<acme/widget.h>")


@needs("g++")
def test_the_compiler_finds_each_name_of_some_headers_there(tmp_path):
    table = libraries._table().by_name
    for header in ("<utility>", "<mutex>", "<sstream>", "<stdexcept>", "<numeric>"):
        names = [name for name, headers in table.items() if header in headers]
        later = ("to_underlying", "unreachable")  # C++23
        text = f"#include {header}\n" + "".join(f"using std::{name};\n" for name in names if name not in later)
        done = subprocess.run(["g++", "-std=c++20", "-fsyntax-only", "-xc++", "-"], input=text.encode(), cwd=tmp_path)
        assert done.returncode == 0, header


def test_a_header_brings_those_that_it_reads():
    brought = libraries.brought_by("<regex>", "c++17")
    assert {"<string>", "<vector>", "<utility>", "<cstdint>"} <= set(brought)
    assert not {"<iostream>", "<thread>", "<regex>"} & set(brought)
