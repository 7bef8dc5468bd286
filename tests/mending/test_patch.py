"""A patch is one that git applies, and writing it is all or nothing."""

import os

import pytest
from support import posix_only

from impact_check.mending.patch import Edit, apply, as_patch
from impact_check.model.errors import CheckError


@posix_only
@pytest.mark.parametrize("name", ["a.h", "with space/é.h", 'quote".h'])
@pytest.mark.parametrize("text", [b"a\nb\n", b"a\r\nb\r\n", b"a\nno end", b"a\n\xe9\x0c\rb\n"])
def test_git_applies_the_patch(repo, tmp_path, name, text):
    repo.commit({name: text})
    (tmp_path / "cut.patch").write_bytes(as_patch({name: Edit(text, b"new\n" + text[2:])}))
    repo.git("apply", tmp_path / "cut.patch")
    assert (repo.path / name).read_bytes() == b"new\n" + text[2:]


def test_nothing_is_written_if_one_file_changed_meanwhile(repo):
    repo.write({"a.h": "a", "b.h": "changed"})
    with pytest.raises(CheckError, match=r"b\.h on disk"):
        apply(str(repo.path), {"a.h": Edit(b"a", b"A"), "b.h": Edit(b"b", b"B")})
    assert (repo.path / "a.h").read_text() == "a"


def test_a_failed_rename_undoes_the_earlier_ones(repo, monkeypatch):
    repo.write({"a.h": "a", "b.h": "b"})
    replace = os.replace

    def refuse_the_second(draft, place):
        if place.endswith("b.h"):
            raise PermissionError(13, "Permission denied", place)
        replace(draft, place)

    monkeypatch.setattr(os, "replace", refuse_the_second)
    with pytest.raises(CheckError, match="No file was changed"):
        apply(str(repo.path), {"a.h": Edit(b"a", b"A"), "b.h": Edit(b"b", b"B")})
    assert (repo.path / "a.h").read_text() == "a"
    assert sorted(os.listdir(repo.path)) == [".git", "a.h", "b.h"]


@posix_only
def test_a_file_keeps_its_mode_and_the_line_endings_of_its_checkout(repo):
    repo.write({"a.h": b"a\r\nb\r\n"})
    (repo.path / "a.h").chmod(0o750)
    apply(str(repo.path), {"a.h": Edit(b"a\nb\n", b"b\n")})
    assert (repo.path / "a.h").read_bytes() == b"b\r\n"
    assert (repo.path / "a.h").stat().st_mode & 0o777 == 0o750
