"""Every test runs against real git, cut off from the settings of the machine and of any CI around it."""

import json
import os
from pathlib import PurePosixPath

import pytest
from hypothesis import HealthCheck, settings
from support import Repo

from impact_check.model.paths import is_source

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_AMBIENT = ("GIT_", "GITHUB_", "GITLAB_", "CI_", "PRE_COMMIT", "NO_COLOR", "FORCE_COLOR", "COLUMNS")


@pytest.fixture(autouse=True, scope="session")
def isolated_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_AMBIENT) or name == "CI"]:
            patch.delenv(name)
        os.unsetenv("COLUMNS")  # readline sets it where os.environ does not show it.
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every tool is meant to be installed, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("IMPACT_CHECK_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped although all tools should be here: {report.longrepr}"
    return report


@pytest.fixture(params=["scanned", "with a database"])
def either_way(request, repo, tmp_path):
    """Runs a test as it is, and again with a compile database that has every folder on its search path."""
    run, database = repo.run, tmp_path / "compile_commands.json"

    def with_database(*arguments):
        paths = sorted(set(repo.git("log", "--format=", "--name-only", "--no-renames", "-z").split("\0")))
        paths += repo.git("ls-files", "-z").split("\0")
        flags = [f"-I{folder}" for folder in sorted({str(up) for path in paths for up in PurePosixPath(path).parents})]
        units = sorted(set(filter(is_source, paths)))
        rows = [{"directory": str(repo.path), "file": unit, "arguments": ["cc", *flags, "-c", unit]} for unit in units]
        database.write_text(json.dumps(rows))
        return run(*arguments, f"--compile-commands={database}")

    if request.param != "scanned":
        repo.write({"idle.c": ""})  # A database needs a unit.
        repo.run = with_database
