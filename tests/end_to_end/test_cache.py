"""The cache only ever saves time, and a run leaves nothing behind, however it ends."""

import os
import random
import signal
import subprocess
import time

import pytest
from support import COMMAND, Repo, linux_only, needs, posix_only

from impact_check import cache
from impact_check.git import disk
from impact_check.scan import facts, pool, store

FILES = {"a.h": "", "b.h": "", "u.c": '#include "a.h"\n', "v.c": '#include "b.h"\n'}


def entries(repo):
    return sorted((repo.path / ".git/impact-check").iterdir())


def state(repo):
    files = [path for path in repo.path.rglob("*") if path.is_file() and "impact-check" not in path.parts]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def edited(repo):
    repo.commit(FILES)
    repo.commit({"a.h": "int a;\n"})
    return repo


@pytest.fixture(params=["one by one", "as in a large tree"])
def either_scan(request, monkeypatch):
    if request.param == "as in a large tree":
        monkeypatch.setattr(pool, "FILES_WORTH_A_POOL", 1)
        monkeypatch.setattr(disk, "_CLOCK_TICK", 0)


def test_each_blob_is_lexed_once(edited, monkeypatch):
    expected = edited.report("HEAD~1")
    monkeypatch.setattr(facts, "record_of", None)
    assert edited.report("HEAD~1") == expected


def test_checking_alters_nothing_and_no_cache_writes_nothing(edited):
    os.utime(edited.path / "b.h", (1, 1))
    edited.write({"v.c": "int v;\n"})
    before = state(edited)
    edited.report("HEAD~1", "--no-cache")
    assert not (edited.path / ".git/impact-check").exists()
    edited.report("HEAD~1"), edited.report("--staged")
    assert state(edited) == before


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-1], lambda data: data.replace(b"a.h", b"b.h")[:-1] + b"\7"]
)
def test_a_damaged_cache_only_costs_time(edited, damage):
    expected = edited.report("HEAD~1")
    for entry in entries(edited):
        entry.write_bytes(damage(entry.read_bytes()))
    assert edited.report("HEAD~1") == expected


def test_an_outdated_cache_is_not_read(edited, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(cache, "FORMAT", b"0")
        older.setattr(facts, "record_of", lambda contents: "0")
        assert edited.affected("HEAD~1") == []
    assert edited.affected("HEAD~1") == ["u.c"]


def test_a_cache_folder_that_cannot_be_made(edited):
    (edited.path / ".git/impact-check").write_text("in the way")
    assert edited.affected("HEAD~1") == ["u.c"]


@linux_only
@needs("setpriv")
@pytest.mark.parametrize("warm", [False, True])
def test_a_read_only_git_directory(edited, warm):
    if warm:
        edited.report("HEAD~1")
    edited.write({"b.h": "int b;\n"})
    subprocess.run(["chmod", "-R", "a-w", edited.path / ".git"], check=True)
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # Root may write anywhere.
    before = sorted(edited.path.rglob("*"))
    answer = subprocess.check_output([*bound, *COMMAND, "affected", "HEAD~1"], cwd=edited.path)
    assert answer == b"u.c\nv.c\n"
    assert sorted(edited.path.rglob("*")) == before


@posix_only
def test_a_full_disk_leaves_no_draft_and_spares_the_old_report(edited):
    import resource

    def run(*arguments):
        def no_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2, 2))

        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run(
            [*COMMAND, *arguments], cwd=edited.path, env=environment, capture_output=True, preexec_fn=no_room
        )

    assert run("affected", "HEAD~1").stdout == b"u.c\n"
    assert entries(edited) == []
    edited.write({"report.txt": "yesterday's"})
    assert run("--output", "report.txt").returncode == 2
    assert (edited.path / "report.txt").read_text() == "yesterday's"


def test_the_cache_is_bounded(edited, monkeypatch):
    monkeypatch.setattr(store, "_MAX_SEGMENTS", 3)
    monkeypatch.setattr(cache, "MAX_ENTRIES", 6)
    for n in range(15):
        edited.commit({"a.h": "x" * n})
        assert edited.affected("HEAD~1") == edited.report("HEAD~1")["rebuild"]["units"] == ["u.c"]
    assert len(entries(edited)) <= 9


def test_twenty_runs_at_once(edited):
    expected = edited.run("HEAD~1", "--no-cache").out.encode()
    runs = [subprocess.Popen([*COMMAND, "HEAD~1"], cwd=edited.path, stdout=subprocess.PIPE) for _ in range(20)]
    assert {run.communicate()[0] for run in runs} == {expected}
    assert edited.run("HEAD~1").out.encode() == expected


def test_a_file_edited_twice_within_one_clock_tick(edited):
    edited.write({".git/info/exclude": "made.h", "w.c": '#include "made.h"\n'})
    edited.commit()
    moment = time.time()
    for header in "ab":
        for name in ("u.c", "made.h"):
            (edited.path / name).write_text(f'#include "{header}.h"//\n')
            os.utime(edited.path / name, (moment, moment))
        assert {"u.c", "w.c"} <= set(edited.affected("--files", f"{header}.h"))


def test_untracked_files_behind_a_macro_are_not_remembered_once_they_change(edited, monkeypatch):
    monkeypatch.setattr(disk, "_CLOCK_TICK", 0)
    edited.commit({".gitignore": "user*", "w.c": '#define CONFIG "user.h"\n#include CONFIG\n#include MORE\n'})
    for written, units in [
        ({}, ["u.c"]),
        ({"user.h": '#include "a.h"\n'}, ["u.c", "w.c"]),
        ({"user.h": '#include "user_more.h"\n'}, ["u.c"]),
        ({"user_more.h": '#define MORE "a.h"\n'}, ["u.c", "w.c"]),
    ]:
        edited.write(written)
        assert edited.affected("--files", "a.h") == units


@pytest.mark.parametrize("hide", ["--assume-unchanged", "--skip-worktree"])
def test_a_hidden_edit_does_not_enter_the_cache(edited, either_scan, hide):
    edited.git("update-index", hide, "u.c")
    edited.write({"u.c": '#include "b.h"\n'})
    time.sleep(0.02)
    edited.report()
    assert edited.affected("HEAD~1..HEAD") == ["u.c"]


@posix_only
@pytest.mark.parametrize("conversion", ["filter=swap", "text eol=crlf"])
def test_a_converted_file_does_not_enter_the_cache(edited, either_scan, conversion, monkeypatch):
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    expected = edited.report("HEAD~1..HEAD", "--no-cache")
    for direction in ("clean", "smudge"):
        edited.git("config", f"filter.swap.{direction}", "tr ab ba")
    edited.write({".git/info/attributes": f"*.c {conversion}\n", "u.c": None, "v.c": None})
    edited.git("checkout", "-q", ".")
    assert (edited.path / "u.c").read_bytes() != FILES["u.c"].encode()
    time.sleep(0.02)
    assert edited.report()["changes"] == []
    edited.write({".git/info/attributes": None})
    assert edited.report("HEAD~1..HEAD") == expected


def test_cached_and_uncached_answers_are_equal_over_a_history(repo):
    chance = random.Random(1)
    names = [f"{folder}/{stem}{suffix}" for folder in ("src", "include") for stem in "abcd" for suffix in (".h", ".c")]
    for step in range(25):
        change = {}
        for name in chance.sample(names, 3 if step else 12):
            lines = [f'#include "{stem}.h"\n' for stem in chance.sample("abcd", 2)]
            macro = chance.choice(["", "", f'#define M "{chance.choice("abcd")}.h"\n', "#include M\n"])
            change[name] = None if chance.random() < 0.2 else "".join(lines[: chance.randrange(3)]) + macro + "x" * step
        repo.commit(change)
        assert not step or repo.report("HEAD~1") == repo.report("HEAD~1", "--no-cache")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("large"))
    repo.commit(
        {f"u{n}.c": f"int u{n};\n" + "#if X\n#endif\n" * 300 + '#include "a.h"\n' for n in range(3_000)} | {"a.h": ""}
    )
    return repo


def members(group):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat=,comm="], text=True)
    rows = [line.split() for line in listing.splitlines()]
    return [row[2] for row in rows if row[0] == str(group) and not row[1].startswith("Z")]


@linux_only
@pytest.mark.parametrize("interruption", ["Ctrl-C", "kill"])
def test_an_interrupted_scan_leaves_no_process_and_the_next_answer_is_right(large, interruption):
    subprocess.run(["rm", "-rf", large.path / ".git/impact-check"], check=True)
    run = subprocess.Popen([*COMMAND, "--files", "a.h"], cwd=large.path, start_new_session=True, stderr=subprocess.PIPE)
    while sum(name.startswith("python") for name in members(run.pid)) < 3:
        assert run.poll() is None
    os.killpg(run.pid, signal.SIGINT) if interruption == "Ctrl-C" else run.kill()
    assert run.communicate(timeout=30)[1] == b""
    assert run.returncode == (130 if interruption == "Ctrl-C" else -signal.SIGKILL)
    deadline = time.monotonic() + 10
    while members(run.pid):
        assert time.monotonic() < deadline
    large.write({".git/impact-check/draft-0": b"half a wri"})
    assert len(large.affected("--files", "a.h")) == 3_000


def test_a_file_over_the_limit_is_refused(edited):
    os.truncate(edited.path / "a.h", disk.MAX_FILE_BYTES + 1)
    result = edited.run()
    assert result.code == 2
    assert "a.h is over the limit of 512 MB" in result.err
