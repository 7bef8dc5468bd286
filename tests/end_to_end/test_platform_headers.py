"""A library header that only one platform has costs nothing on the others, whatever macro guards it."""

import pytest
from support import POLICY

GUARDED = "#ifdef PROJECT_ON_WINDOWS\n#include <windows.h>\n#endif\n"


def growth(repo, platforms):
    repo.commit({"a.c": '#include "a.h"\n', "a.h": "", POLICY: f"sources: {{platforms: {platforms}}}"})
    repo.write({"a.h": GUARDED})
    return repo.report()["growth"]


def test_it_is_priced_on_its_own_platform(repo):
    found = growth(repo, "[linux, windows]")
    assert found["platform"] == "windows"
    assert found["seconds"] > 0.05


@pytest.mark.parametrize("platforms", ["[linux]", "[linux, macos]"])
def test_it_costs_nothing_elsewhere(repo, platforms):
    assert growth(repo, platforms)["seconds"] == 0
