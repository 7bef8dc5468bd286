import yaml
from support import POLICY


def test_limits_stop_about_one_commit_in_fifty(repo):
    repo.commit(
        {
            "core.h": "",
            "big.h": "int big(int);\n" * 5000,
            **{f"u{n}.c": '#include "core.h"\n' + "y" * 2000 for n in range(5)},
        }
    )
    for n in range(50):
        change = (
            {"core.h": '#include "big.h"\n'} if n == 20 else {f"u{n % 5}.c": '#include "core.h"\n' + "y" * (2001 + n)}
        )
        repo.commit(change, f"Step {n}")
    result = repo.run("init")
    assert "stopped 1 of the last 50 commits" in result.out
    assert "Step 20" in result.out
    assert 'core.h:1  #include "big.h"' in result.out
    failing = [n for n in range(50) if repo.run(f"HEAD~{n + 1}..HEAD~{n}").code]
    assert failing == [29]
    assert "fail" not in yaml.safe_load((repo.path / POLICY).read_text())["rebuild"]


def test_little_history_gets_the_examples_limits_and_nothing_is_overwritten(repo):
    assert "too little history" in repo.run("init").out
    written = (repo.path / POLICY).read_text()
    assert yaml.safe_load(written) == {"rebuild": {"warn": "25%"}, "growth": {"warn": "0.25%", "fail": "1%"}}
    repo.write({POLICY: None, ".impact-check.yml": "broken: ["})
    assert repo.run("init").code == 2
    assert (repo.path / ".impact-check.yml").read_text() == "broken: ["
    assert repo.run("init", "--force").code == 0
    assert [path.read_text() for path in repo.path.glob(".impact*")] == [written]


def test_sources_are_proposed(repo):
    files = {"include/util.h": "", "old/copy/util.h": "", "src/a.c": "#include <util.h>\n", "vendor/[z]/z.c": ""}
    repo.commit(files)
    repo.run("init")
    assert yaml.safe_load((repo.path / POLICY).read_text())["sources"] == {
        "exclude": ["vendor/**"],
        "include_dirs": ["include"],
    }
    assert repo.report()["warnings"] == []


def test_a_folder_that_would_hide_dependencies_is_only_suggested(repo):
    repo.commit(
        {f"{part}/{name}": text for part in "ab" for name, text in (("include/x.h", ""), ("u.c", "#include <x.h>\n"))}
    )
    repo.run("init")
    assert "# include_dirs: [a/include, b/include]" in (repo.path / POLICY).read_text()
    assert "b/u.c" in repo.affected("--files", "b/include/x.h")


def test_a_healthy_history_gets_the_floor_and_is_told_so(repo):
    repo.commit({"core.h": "int a;\n" * 5000, "a.c": '#include "core.h"\n'})
    for n in range(30):
        repo.commit({"core.h": "int a;\n" * (5001 + n)})
    summary = repo.run("init").out
    assert "would have stopped none of the last 30 commits" in summary
    assert "healthy" in summary
    assert yaml.safe_load((repo.path / POLICY).read_text())["growth"]["fail"] == "0.5%"


def test_a_dry_run_prints_the_policy_and_leaves_the_old_one(repo):
    repo.commit({"a.c": "", "vendor/z.c": "", POLICY: "# mine\n"})
    result = repo.run("init", "--dry-run")
    assert repo.git("status", "--porcelain") == ""
    repo.run("init", "--force")
    assert yaml.safe_load(result.out) == yaml.safe_load((repo.path / POLICY).read_text())


def test_code_that_git_marks_as_vendored_is_excluded(repo):
    marks = "borrowed/** linguist-vendored\nlent/** linguist-vendored=true\nsrc/** -linguist-vendored\n"
    repo.commit({".gitattributes": marks, "borrowed/x/z.c": "", "lent/y.c": "", "src/a.c": ""})
    assert yaml.safe_load(repo.run("init", "--dry-run").out)["sources"]["exclude"] == ["borrowed/**", "lent/**"]
