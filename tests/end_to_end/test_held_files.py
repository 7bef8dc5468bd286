"""Waivers, overrides and sources' own growth hold some files back. That must neither hide growth nor invent it."""

import pytest
from support import POLICY

REGEX = "#include <regex>\n"
LIMIT = "growth: {fail: 1%}\n"


def units(text):
    return {f"src/u{number}.cpp": text for number in range(3)}


@pytest.mark.usefixtures("either_way")
class TestWithAndWithoutADatabase:
    def test_a_header_that_an_overridden_file_stops_reading_may_grow(self, repo):
        policy = LIMIT + "overrides: [{paths: [core.h], growth: {fail: 50%}}]"
        repo.commit(units('#include "core.h"\n') | {"core.h": '#include "old.h"\n', "old.h": "", POLICY: policy})
        repo.commit({"core.h": "", "old.h": REGEX})
        assert repo.report("HEAD~1")["findings"] == []

    def test_a_header_that_the_sources_stop_reading_may_grow(self, repo):
        repo.commit(units('#include "old.h"\n') | {"old.h": "", POLICY: LIMIT})
        repo.commit(units("#include <iostream>\n") | {"old.h": REGEX})
        assert repo.report("HEAD~1")["findings"] == []

    def test_a_comment_in_each_source_does_not_hide_a_shadowing_header(self, repo):
        repo.commit(units('#include "core.h"\n') | {"inc/core.h": "", POLICY: LIMIT})
        repo.commit(units('#include "core.h"\n// why\n') | {"src/core.h": REGEX})
        assert repo.report("HEAD~1")["verdict"] == "fail"

    def test_a_waived_namesake_does_not_hide_a_shadowing_header(self, repo):
        policy = LIMIT + "waivers: [{paths: [vendor/**], reason: Theirs.}]"
        headers = {"inc/all.h": '#include "util.h"\n', "lib/util.h": ""}
        repo.commit(units('#include "all.h"\n') | headers | {POLICY: policy})
        repo.commit({"inc/util.h": REGEX, "vendor/util.h": "int theirs;\n"})
        assert repo.report("HEAD~1")["verdict"] == "fail"

    def test_a_waiver_covers_new_headers_that_include_each_other(self, repo):
        policy = "forbid: [{from: [inc/**], to: [<regex>]}]\nwaivers: [{paths: [inc/core.h], reason: Agreed.}]"
        repo.commit(units('#include "core.h"\n') | {"inc/core.h": "", POLICY: policy})
        new = {"inc/a.h": REGEX + '#include "b.h"\n', "inc/b.h": '#include "a.h"\n'}
        repo.commit(new | {"inc/core.h": '#include "a.h"\n'})
        assert repo.report("HEAD~1")["verdict"] == "pass"
