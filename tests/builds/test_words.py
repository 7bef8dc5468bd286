"""Splitting command lines and response files."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impact_check.builds.words import read_words, split

TEXT = st.lists(st.sampled_from(["a", " ", "\t", "\n", "'", '"', "\\", "-I", "="]), max_size=14).map("".join)


@settings(max_examples=2000)
@given(TEXT)
def test_a_line_is_split_as_shlex_would(text):
    try:
        expected = shlex.split(text)
    except ValueError:
        with pytest.raises(ValueError, match="not closed"):
            split(text, windows=False)
    else:
        assert split(text, windows=False) == expected


def test_backslashes_are_kept_on_windows():
    assert split(r'cl /I"C:\Program Files\x" src\a.c', windows=True) == ["cl", r"/IC:\Program Files\x", r"src\a.c"]


def test_a_file_of_flags_may_have_comments(tmp_path):
    (tmp_path / "flags").write_text("# don't\n-Ia \\\n -Ib\n; it's old\n/* -Ic */ -I<CFGDIR>/d\n")
    assert read_words(str(tmp_path / "flags"), windows=False) == ["-Ia", "-Ib", f"-I{tmp_path}/d"]
