"""The Action's lock agrees with pyproject.toml. If it does not, run: python dev.py lock"""

import re

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import dev

TEXT = dev.LOCK.read_text()
ENTRIES = [line for line in TEXT.replace("\\\n", "").splitlines() if not line.startswith("#")]


def test_the_lock_was_made_from_todays_dependencies():
    assert "".join(re.findall(r"(?m)^#.*\n", TEXT)) == dev.lock_header(), "Run: python dev.py lock"


@pytest.mark.parametrize("line", dev.action_requirements())
def test_each_dependency_is_pinned_to_a_version_that_fits(line):
    wanted = Requirement(line)
    versions = re.findall(rf"(?m)^{canonicalize_name(wanted.name)}==(\S+)", TEXT)
    assert versions
    assert list(wanted.specifier.filter(versions)) == versions


def test_every_entry_is_a_pin_with_hashes_and_no_address():
    pin = r"[\w-]+==[\w.]+( ; [^/]*?)?( +--hash=sha256:[0-9a-f]{64})+"
    assert [entry for entry in ENTRIES if not re.fullmatch(pin, entry)] == []
