"""One platform's headers do not hide growth on another."""

import pytest

UNIT = '#include "core.h"\n#ifdef MY_WINDOWS_PORT\n#include <windows.h>\n#endif\n'


def growth_from_math(repo, unit):
    repo.commit({"core.h": "int core;\n", "main.c": unit})
    repo.commit({"core.h": "#include <math.h>\nint core;\n"})
    return repo.report("HEAD~1")["growth"]["percent"]


def test_windows_h_under_a_projects_switch_does_not_dilute_growth(repo):
    without = growth_from_math(repo, '#include "core.h"\n')
    assert without > 10
    assert growth_from_math(repo, UNIT) == pytest.approx(without)


@pytest.mark.parametrize(
    ("macro", "platform"),
    [("APP_HAVE_WINDOWS", "windows"), ("Q_OS_MACOS", "macos"), ("NO_WINDOWS", None), ("MAIN_WINDOW", None)],
)
def test_a_macro_that_is_named_for_a_system_is_priced_there_alone(repo, macro, platform):
    repo.commit({"a.cpp": '#include "core.h"\n', "core.h": ""})
    repo.commit({"core.h": f"#ifdef {macro}\n#include <regex>\n#endif\n"})
    growth = repo.report("HEAD~1")["growth"]
    assert growth["seconds"] > 0
    assert growth["platform"] == platform
