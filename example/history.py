"""Turns the example project into a git repository with a short history."""

import json
import shutil
import subprocess
from pathlib import Path

PROJECT = Path(__file__).with_name("project")
# Each commit's subject, and for each file the text to find and the text to put in its place.
COMMITS = {
    "Round tax to the nearest cent": {"src/tax.cpp": ("net.cents / 5", "(net.cents + 2) / 5")},
    "Check the names of items": {
        "include/shop/item.h": ("#include <string>", "#include <regex>\n#include <string>"),
        "src/catalogue.cpp": (
            "Item tea()",
            'bool is_named_well(const Item& item) { return std::regex_match(item.name, std::regex("[A-Z].*")); }\n\n'
            "Item tea()",
        ),
    },
}


def create(folder):
    def git(*arguments):
        identity = ["-c", "user.name=Example", "-c", "user.email=example@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, "-c", "core.hooksPath=none", *arguments], cwd=folder, check=True)

    shutil.copytree(PROJECT, folder, dirs_exist_ok=True)
    git("init", "-q")
    git("add", "-Af")
    git("commit", "-qm", "Open the shop")
    for subject, edits in COMMITS.items():
        for name, (old, new) in edits.items():
            path = Path(folder, name)
            path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        git("commit", "-qam", subject)


def configure(folder):
    """Writes build/compile_commands.json, as CMake would. Returns False if there is no compiler to name in it."""
    compiler = shutil.which("g++") or shutil.which("clang++")
    if not compiler:
        return False
    build = Path(folder, "build")
    build.mkdir()
    (build / ".gitignore").write_text("*\n")
    flags = [compiler, "-std=c++17", "-I../include", "-c"]
    sources = sorted(map(str, Path(folder).rglob("*.cpp")))
    entries = [{"directory": str(build), "file": source, "arguments": [*flags, source]} for source in sources]
    (build / "compile_commands.json").write_text(json.dumps(entries))
    return True
