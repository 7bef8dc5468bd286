"""A failing check says what the includer uses, and which command mends it."""

import pytest
from support import POLICY

BULK = "".join(f"inline int filler{n}(int x) {{ return x + {n}; }}\n" for n in range(400))


def change(repo, code):
    units = dict.fromkeys(("a.cpp", "b.cpp"), '#include "car.h"\n')
    repo.commit(units | {"engine.h": "class Engine {};\n" + BULK, "car.h": "", POLICY: "growth: {fail: 1%}\n"})
    repo.commit({"car.h": f'#include "engine.h"\n{code}\n'})


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("int wheels();", "car.h uses nothing from engine.h"),
        ("Engine* engine();", "`class Engine;` would do"),
        ("struct Car { Engine engine; };", "car.h:2 holds an Engine by value"),
    ],
)
def test_the_advice_rests_on_the_names(repo, code, advice):
    change(repo, code)
    assert advice in repo.run("HEAD~1").out


def test_the_advice_gives_the_command_for_the_same_change(repo):
    change(repo, "int wheels();")
    assert "impact-check fix HEAD~1 --compile-commands" in repo.report("HEAD~1")["findings"][0]["fix"]


def test_a_passing_check_loads_none_of_it(repo):
    change(repo, "int wheels();")
    repo.commit({"a.cpp": '#include "car.h"\nint a;\n'})
    result = repo.spawn("HEAD~1", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.code == 0
    assert "tree_sitter" not in result.err
    assert "impact_check.mending" not in result.err


def test_the_command_for_a_staged_change_works_after_a_failed_commit_of_all(repo):
    change(repo, "int wheels();")
    repo.git("reset", "-q", "--soft", "HEAD~1")
    assert "`impact-check fix --compile-commands" in repo.report("--staged")["findings"][0]["fix"]


def test_a_namespace_is_not_called_a_class(repo):
    change(repo, "")
    repo.commit({"car.h": "#include <boost/optional.hpp>\nboost::optional<int> wheels;\n"})
    assert "car.h:2 uses boost" in repo.run("HEAD~1").out
