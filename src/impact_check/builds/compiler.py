"""Asks each unit's own compiler what it reads. Only --exact leads here: nothing else runs a build's programs."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import islice

from msgspec import Struct

from impact_check.builds.commands import Command
from impact_check.builds.database import Database
from impact_check.cache import Cache, digest
from impact_check.model.change import Progress
from impact_check.model.paths import relative_to

TIMEOUT = 300  # seconds, for one unit
_SPARE_ANSWERS = 2_000

# Flags that write a file, or that would hide headers behind a precompiled one.
_DROP_WITH_VALUE = {"-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "-include-pch", "-aux-info", "-dumpdir", "-dumpbase"}
_DROP_WITH_VALUE |= {"-dependency-dot", "-header-include-file", "-module-dependency-dir", "-diagnostic-log-file"}
_DROP_WITH_VALUE |= {"--serialize-diagnostics", "-serialize-diagnostics", "-dependency-file", "-index-store-path"}
_DROP = re.compile(
    r"-[cSE]$|-o|--output=|-M|--(write-|user-|write-user-)?dependencies|-?-save-(temps|stats)|-emit-pch|-gen-cdb"
    r"|-time=|-stats-file="
    r"|--coverage|-gsplit-dwarf|-Werror|-f(pch-|time-trace|dump-|deps-|module|opt-info|save-optimization-record"
    r"|test-coverage|stack-usage|callgraph-info|proc-stat-report|diagnostics-(format|add-output|set-output)|syntax-only)"
)
_DROP_MSVC = re.compile(r"[/-](c$|F[aAdemoprR]|Y[cu]|Z[iI]$|showIncludes|sourceDependencies|scanDep|WX|doc|clang:-M)")
_DEPENDENCY = re.compile(r"(?:\\[ #]|\S)+")
_SHOWN_INCLUDE = re.compile(r"^Note: including file: +(.*?)\r?$", re.MULTILINE)


class Answers(Struct, frozen=True):
    reads: dict[str, set[str]]  # unit: files
    failures: dict[str, str]  # unit: the compiler's complaint


class _Answer(Struct, frozen=True, array_like=True):
    files: list[str]
    stamps: str  # stands for their sizes and times


def ask_compilers(
    database: Database, states: Mapping[str, str], root: str, store: Cache, progress: Progress
) -> Answers:
    """`states` has the units to ask about, each with a digest of all the repository's files that it may read."""
    stamp, paths_of = cache(_stamp), cache(partial(_paths_of, root, cache(os.path.realpath)))
    jobs = {
        digest(states[unit], command.directory, stamp(shutil.which(command.words[0]) or ""), *command.words): (
            unit,
            command,
        )
        for unit, command in database.commands(states)
    }

    def stamps(files: list[str]) -> str:
        return digest(*map(stamp, files))

    entry = f"compiler-{digest(database.location)}"
    stored = store.get(entry, dict[str, _Answer]) or {}
    known = {key: stored[key] for key in jobs.keys() & stored.keys() if stored[key].stamps == stamps(stored[key].files)}
    answers, asked = Answers({}, {}), sorted(jobs.keys() - known.keys())
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for done, (key, result) in enumerate(zip(asked, pool.map(_run, (jobs[key][1] for key in asked)), strict=True)):
            progress("Asking the compiler", done + 1, len(asked))
            if isinstance(result, str):
                answers.failures[jobs[key][0]] = result
            else:
                known[key] = _Answer(result, stamps(result))
    finally:
        pool.shutdown(cancel_futures=True)
    if known.keys() & asked:
        store.put(entry, known | dict(islice(((k, v) for k, v in stored.items() if k not in known), _SPARE_ANSWERS)))
    for key, answer in known.items():
        if (unit := jobs[key][0]) not in answers.failures:
            answers.reads.setdefault(unit, set()).update(*map(paths_of, answer.files))
    return answers


def _run(command: Command) -> list[str] | str:
    """The files that the command reads, or why that could not be learnt."""
    if not command.complete or "-fmodules" in command.words:
        return "its command needs a missing response file, an environment variable or a module cache"
    listing = ["/Zs", "/showIncludes"] if command.msvc else ["-M", "-MT", "unit", "-w"]
    # Either variable would send the list to a file, and ccache may stand in for the compiler.
    environment = {name: value for name, value in os.environ.items() if "DEPENDENCIES" not in name}
    try:
        done = subprocess.run(
            [command.words[0], *listing, *_without_outputs(command)],
            cwd=command.directory,
            env=environment | {"VSLANG": "1033", "CCACHE_DISABLE": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return f"{command.words[0]} did not run: {error}"
    output, errors = os.fsdecode(done.stdout), os.fsdecode(done.stderr)
    if done.returncode or not (command.msvc or output.startswith("unit:")):
        lines = (errors + output).splitlines()
        return next((line for line in lines if "error" in line), f"{command.words[0]} listed no headers")[:300]
    files = _SHOWN_INCLUDE.findall(output + errors) if command.msvc else read_depfile(output)
    return [os.path.join(command.directory, file) for file in files]


def read_depfile(text: str) -> list[str]:
    words = _DEPENDENCY.findall(re.sub(r"\\\r?\n", " ", text.partition(":")[2]))
    return [
        re.sub(r"\\([ #:])", r"\1", word).replace("$$", "$") if "\\" in word or "$" in word else word for word in words
    ]


def _without_outputs(command: Command) -> Iterator[str]:
    words = iter(command.words[1:])
    for word in words:
        wrapper = [word] if word in ("-Xclang", "-Xpreprocessor") else []
        flag = next(words, "") if wrapper else word
        if flag.startswith("-Wp,"):
            if parts := re.sub(r",-M(?:M?D|[FTQ]),[^,]*|,-M\w*", "", flag).removeprefix("-Wp"):
                yield "-Wp" + parts
        elif (wrapper or not command.msvc) and (flag in _DROP_WITH_VALUE or (wrapper and flag in ("-MD", "-MMD"))):
            for _ in range(1 + len(wrapper)):
                next(words, None)
        elif not (_DROP_MSVC if command.msvc and not wrapper else _DROP).match(flag):
            yield from (*wrapper, flag)


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _paths_of(root: str, real: Callable[[str], str], file: str) -> set[str]:
    """A link and its target are both read."""
    folder, name = os.path.split(file)
    places = {place := os.path.join(real(folder), name), real(place) if os.path.islink(place) else place}
    return {relative_to(root, place) for place in places}
