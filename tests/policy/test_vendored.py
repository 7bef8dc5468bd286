"""Which folders `init` takes for other projects' code, or for the inputs of tests."""

import pytest

from impact_check.policy.vendored import Clues, folders_to_exclude

OURS, THEIRS = "// Copyright 2020 Acme Ltd. All rights reserved.\n", "/* Copyright (c) 1995 Jean Dupont */\n"
PROJECT = {"src/main.c": OURS, "src/core.c": OURS, "src/core.h": OURS, "src/string.h": OURS, "LICENSE": ""}


def excluded(files):
    return folders_to_exclude(files, Clues(lambda paths: [(path, files[path].encode()) for path in paths]))


def test_test_inputs_are_excluded_but_tests_are_not():
    paths = ["src/a.c", "tests/t.c", "tests/Inputs/i.c", "cc/test/lit.cfg.py", "cc/test/Sema/s.c", "src/inputs/key.c"]
    paths += ["cc/unittests/lit.cfg.py", "cc/unittests/u.cpp", "lib/third_party/z/vendor/z.h", "docs/vendor/x.js"]
    assert folders_to_exclude(paths) == ["cc/test/**", "lib/third_party/**", "tests/Inputs/**"]


@pytest.mark.parametrize("folder", ["extlibs", "include/log/fmt/bundled", "3rdParty", "src/external", "_deps"])
def test_a_telling_name_is_enough(folder):
    assert excluded(PROJECT | {f"{folder}/z/z.h": ""}) == [f"{folder}/**"]


@pytest.mark.parametrize(
    "files",
    [
        {"squeeze/COPYING": "", "squeeze/s.c": THEIRS + "#include <string.h>\n"},
        {"squeeze/LICENSE.txt": "", "squeeze/s.c": "int s;\n"},
        {"contrib/squeeze/s.c": THEIRS},
        {"tools/squeeze-1.2.3/s.c": THEIRS},
        {"test/gtest/all.cc": THEIRS},
    ],
)
def test_a_library_of_another_owner_is_found_under_any_name(files):
    folder = next(iter(files)).rpartition("/")[0]
    assert excluded(PROJECT | files) == [f"{folder}/**"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"python/LICENSE": "", "python/wrap.c": OURS}, id="its own licence, but the same owner"),
        pytest.param({"include/fmt/core.h": OURS}, id="the project has a library's name"),
        pytest.param({"src/port/arm.c": THEIRS}, id="a contribution"),
        pytest.param({"npu/LICENSE": "", "npu/n.c": THEIRS + '#include "core.h"\n'}, id="it builds on the project"),
        pytest.param({"lib/util/u.c": "int u;\n"}, id="no notice"),
    ],
)
def test_the_projects_own_code_is_kept(files):
    assert excluded(PROJECT | files) == []


def test_one_more_owner_says_nothing_in_a_project_of_many():
    owners = ["Ada", "Bob", "Cyd", "Dee", "Eve", "Fay"]
    files = {f"drivers/{owner}.c": f"// Copyright {owner}\n" for owner in owners}
    assert excluded(files | {"lib/crypto/aes.c": THEIRS}) == []


def test_a_project_that_lies_wholly_in_such_a_folder_is_kept():
    assert excluded({"external/a.c": "", "include/a.h": ""}) == []
