"""The commits of a period, and how far back a clone can serve them."""

import shutil
from datetime import date

import pytest

from impact_check.git import mainline
from impact_check.git.repository import Repository
from impact_check.model.history import Period


def line_of(repo, **bounds):
    repository = Repository(str(repo.path))
    return mainline.with_contents(repository, mainline.main_line(repository, Period(**bounds)))


def subjects(repo, **bounds):
    return [commit.subject for commit in line_of(repo, **bounds).commits]


def lose(repo, revision):
    name = repo.git("rev-parse", revision)
    lost = repo.path / ".git/objects" / name[:2] / name[2:]
    lost.chmod(0o600)
    lost.unlink()


@pytest.fixture
def years(repo, monkeypatch):
    """Five commits, each named for its day. They were made early on that day, far to the east."""
    for day in ("2019-01-01", "2019-06-01", "2020-03-01", "2020-09-01", "2021-01-01"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day}T00:30:00+1300")
        repo.commit({"a.c": f"// {day}\n", "logo.png": day}, day)
    return repo


def test_the_default_is_the_year_before_the_last_commit(years):
    assert subjects(years) == ["2021-01-01", "2020-09-01", "2020-03-01"]


def test_the_default_has_a_most(years, monkeypatch):
    monkeypatch.setattr(mainline, "DEFAULT_COMMITS", 2)
    assert len(subjects(years)) == 2


def test_any_bound_lifts_the_default(years):
    assert len(subjects(years, commits=10)) == 4
    assert len(subjects(years, since=date(1900, 1, 1))) == 4
    assert len(subjects(years, revision="HEAD~4")) == 4


def test_the_first_day_counts_in_the_committers_own_time_zone(years):
    assert subjects(years, since=date(2020, 9, 1)) == ["2021-01-01", "2020-09-01"]
    assert subjects(years, since=date(2020, 9, 2)) == ["2021-01-01"]


def test_bounds_combine(years):
    assert subjects(years, revision="HEAD~4..HEAD~1", commits=2) == ["2020-09-01", "2020-03-01"]


def test_a_whole_history_is_not_cut_short(years):
    assert line_of(years, commits=10).cut_short == ""


def test_a_merge_is_one_commit(repo):
    repo.commit({"a.c": ""})
    repo.git("switch", "-c", "topic")
    repo.commit({"b.c": ""}, "Side")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "-m", "Merge", "topic")
    assert subjects(repo) == ["Merge"]


def test_a_repository_without_commits_has_no_line(repo):
    assert subjects(repo) == []


def test_a_shallow_clone_ends_the_line_and_says_so(years, tmp_path):
    shallow = years.clone(tmp_path / "shallow", "--depth", "3")
    assert subjects(shallow, commits=10) == ["2021-01-01", "2020-09-01"]
    assert "--unshallow" in line_of(shallow, commits=10).cut_short
    assert line_of(shallow, commits=2).cut_short == ""


@pytest.mark.parametrize("lost", ["HEAD~3", "HEAD~3^{tree}", "HEAD~3:a.c"])
def test_a_missing_object_ends_the_line_and_says_so(years, lost):
    oldest = years.git("rev-parse", "HEAD~2")
    lose(years, lost)
    line = line_of(years, since=date(2000, 1, 1))
    assert [commit.subject for commit in line.commits] == ["2021-01-01", "2020-09-01"]
    assert f"lacks objects from before {oldest[:10]}" in line.cut_short


def test_a_missing_picture_ends_nothing(years):
    years.commit({"logo.png": None, "icon.png": "another!!!"})
    lose(years, "HEAD~1:logo.png")
    assert len(subjects(years, commits=10)) == 5
    assert len(mainline.recent_changes(Repository(str(years.path)), 10)[0]) == 5


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_what_it_lacks(years, tmp_path, left_out):
    years.git("config", "uploadpack.allowFilter", "true")
    partial = years.clone(tmp_path / "partial", f"--filter={left_out}")
    assert len(subjects(partial, commits=10)) == 4
    assert "?" not in partial.git("rev-list", "--objects", "--missing=print", "HEAD")


def test_a_partial_clone_without_its_remote_ends_the_line(years, tmp_path):
    years.git("config", "uploadpack.allowFilter", "true")
    partial = years.clone(tmp_path / "partial", "--filter=blob:none")
    partial.commit({"a.c": "int a;\n"}, "Local")
    shutil.move(years.path, tmp_path / "gone")
    line = line_of(partial, commits=10)
    assert [commit.subject for commit in line.commits] == ["Local"]
    assert "partial clone" in line.cut_short
