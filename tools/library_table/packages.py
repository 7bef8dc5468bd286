"""Unpacks Debian's packages into a work folder, and finds the headers in them. Nothing is installed."""

import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from .catalogue import BY_NAME, LIBC, LIBRARIES, Library

WORK = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "impact-check-table"


@cache
def unpacked(name: str, packages: str) -> Path:
    """Returns a folder that holds the packages' files. Of two files with one path, the earlier package's stays."""
    root = WORK / "packages" / name
    receipt = root / "unpacked"
    if not receipt.exists() or receipt.read_text() != packages:
        root.mkdir(parents=True, exist_ok=True)
        for package in reversed(packages.split()):
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run([*_apt(package.partition("/")[2]), "download", package], cwd=folder, check=True)
                subprocess.run(["dpkg", "-x", *Path(folder).glob("*.deb"), root], check=True)
        receipt.write_text(packages)
    return root


@cache
def _apt(release: str) -> list[str]:
    """Returns the apt-get command for another release of Debian, from this machine's mirror, or for its own release."""
    command = ["apt-get", "-qq", "-oAPT::Sandbox::User=root"]
    if release:
        mirrors = subprocess.check_output(["apt-get", "indextargets", "--format", "$(REPO_URI)"], text=True)
        state = WORK / release
        (state / "lists/partial").mkdir(parents=True, exist_ok=True)
        (state / "sources.list").write_text(f"deb {mirrors.split()[0]} {release} main\n")
        command += [f"-oDir::Etc::sourcelist={state}/sources.list", "-oDir::Etc::sourceparts=-"]
        command += [f"-oDir::State::lists={state}/lists", f"-oDir::Cache={state}"]
        subprocess.run([*command, "update"], check=True)
    return command


def root_of(library: Library) -> Path:
    return unpacked(library.name, library.packages)


def family_of(path: str) -> str:
    """Returns the name of the library that an unpacked file belongs to."""
    return path.removeprefix(f"{WORK}/packages/").partition("/")[0]


@cache
def own_folders(library: Library, language: str = "c++") -> list[Path]:
    root = root_of(library)
    folders = [folder for pattern in library.folders.split() for folder in sorted(root.glob(pattern))]
    return [folder for folder in folders if language == "c++" or "c++" not in folder.relative_to(root).parts]


@cache
def search_path(library: Library, language: str) -> list[Path]:
    """Returns the folders in which the compiler looks when it reads this library."""
    if library.cross_compiler or library is LIBC:
        return own_folders(library, language)
    libraries = [library, *(BY_NAME[name] for name in library.needs.split()), LIBC]
    return [folder for each in libraries for folder in own_folders(each, language)]


@cache
def headers(library: Library, language: str = "c++") -> list[str]:
    """Returns the library's public names, less those that an earlier library has."""
    public = re.compile(library.public, re.VERBOSE)
    names = {
        name for folder in own_folders(library, language) for name in names_under(folder) if public.fullmatch(name)
    }
    for earlier in LIBRARIES[: LIBRARIES.index(library)]:
        names.difference_update(headers(earlier))
    return sorted(names)


@cache
def names_under(folder: Path) -> list[str]:
    """Returns the path of each file below the folder, relative to it."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [path.removeprefix(f"{folder}/") for path in paths if os.path.isfile(path)]
