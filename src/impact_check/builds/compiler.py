"""Asks each unit's own compiler what it reads. Only --exact leads here: nothing else runs a build's programs."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import islice

from msgspec import Struct

from impact_check.builds import steps
from impact_check.builds.commands import Command
from impact_check.builds.database import Database
from impact_check.builds.dry_run import obstacle, parsing_flags, source_word
from impact_check.cache import Cache, digest
from impact_check.model.change import Progress
from impact_check.model.paths import relative_to

TIMEOUT = 300  # seconds, for one unit
_SPARE_ANSWERS = 2_000

_DEPENDENCY = re.compile(r"(?:\\[ #]|\S)+")
_RULE = re.compile(r"^unit ?:((?:.*\\\r?\n)*.*)", re.MULTILINE)  # nvcc writes a blank before the colon.
_LIKE_GCC = re.compile(r"Free Software Foundation|clang version")
# These would have a compiler write a file, or add flags that were not vetted.
_UNSAFE_VARIABLES = re.compile(r".*DEPENDENCIES.*|CC_(PRINT|LOG)_.*|CCC_OVERRIDE_OPTIONS|NVCC_\w+_FLAGS|_?CL_?")


class _NoAnswerError(Exception):
    """The compiler did not say what a unit reads."""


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
    stamp, paths_of = cache(steps.stamp), cache(partial(_paths_of, root, cache(os.path.realpath)))
    program_stamp = cache(lambda program: stamp(shutil.which(program) or ""))
    jobs = {
        digest(states[unit], program_stamp(command.program), repr(_identity(command))): (unit, command)
        for unit, command in database.commands(states)
    }

    def stamps(files: list[str]) -> str:
        return digest(*map(stamp, files))

    entry = f"compiler-{digest(database.location)}"
    stored = store.get(entry, dict[str, _Answer]) or {}
    known = {key: stored[key] for key in jobs.keys() & stored.keys() if stored[key].stamps == stamps(stored[key].files)}
    answers, asked = Answers({}, {}), sorted(jobs.keys() - known.keys())
    pool = ThreadPoolExecutor(os.process_cpu_count())
    try:
        for done, (key, result) in enumerate(zip(asked, pool.map(_ask, (jobs[key][1] for key in asked)), strict=True)):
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


def _identity(command: Command) -> tuple[object, ...]:
    return command.directory, command.program, command.source, command.options, command.hidden


def _ask(command: Command) -> list[str] | str:
    """Returns the files that the command reads, or why that could not be learnt."""
    try:
        if reason := obstacle(command):
            return reason
        if not command.toolchain and not _is_like_gcc(command.program, command.directory):
            return f"{command.program} is not a compiler that this tool runs"
        names = _shown_includes(command) if command.msvc else _dependencies(command)
    except _NoAnswerError as error:
        return str(error)[:300]
    files = [os.path.join(command.directory, name) for name in dict.fromkeys(names)]
    # A name that was misread, as in another code page, could be the changed file.
    lost = next((file for file in files if not os.path.exists(file)), None)
    return f"it listed {lost}, which does not exist" if lost else files


def _dependencies(command: Command) -> list[str]:
    words = [command.program, "-M", "-MT", "unit", "-w", *parsing_flags(command), source_word(command)]
    files = read_depfile(_run(words, command.directory))
    if not files:
        raise _NoAnswerError(f"{command.program} listed no files")
    return files


def _shown_includes(command: Command) -> list[str]:
    """MSVC starts each line with a phrase in the user's language. A header of our own shows what the phrase is."""
    with tempfile.NamedTemporaryFile(suffix=".h", delete=False) as probe:
        pass
    try:
        listing = ["/Zs", "/showIncludes", "/w", "/FI", probe.name]
        lines = _run([command.program, *listing, *parsing_flags(command), source_word(command)], command.directory)
    finally:
        os.unlink(probe.name)
    # A drive's colon is followed by no blank.
    shown = re.search(rf"^(.*[:\uff1a]) +\S.*{re.escape(os.path.basename(probe.name))}\r?$", lines, re.MULTILINE)
    if not shown:
        raise _NoAnswerError(f"{command.program} listed no files")
    names = [line.removeprefix(shown[1]).strip() for line in lines.splitlines() if line.startswith(shown[1])]
    return [command.source, *(name for name in names if os.path.basename(probe.name) not in name)]


@cache
def _is_like_gcc(program: str, directory: str) -> bool:
    """Returns whether a program of unknown name, such as a project's wrapper, says that it is gcc or clang."""
    return bool(_LIKE_GCC.search(_run([program, "--version"], directory)))


def compiler_environment() -> dict[str, str]:
    """Returns the environment without what would make a compiler write files or take more flags."""
    environment = {name: value for name, value in os.environ.items() if not _UNSAFE_VARIABLES.fullmatch(name)}
    return environment | {"VSLANG": "1033", "CCACHE_DISABLE": "1"}  # ccache may stand in for the compiler.


def _run(words: list[str], directory: str) -> str:
    """Returns all that a compiler prints, if it succeeds."""
    try:
        done = subprocess.run(
            words,
            cwd=directory,
            env=compiler_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise _NoAnswerError(f"{words[0]} did not run: {error}") from error
    output = (done.stdout + b"\n" + done.stderr).decode(sys.getfilesystemencoding(), "surrogateescape")
    if done.returncode:
        raise _NoAnswerError(next((line for line in output.splitlines() if "error" in line), f"{words[0]} failed"))
    return output


def read_depfile(text: str) -> list[str]:
    """Returns the files on which the target `unit` depends, in rules for Make."""
    words = _DEPENDENCY.findall(re.sub(r"\\\r?\n", " ", " ".join(_RULE.findall(text))))
    return [
        re.sub(r"\\([ #:])", r"\1", word).replace("$$", "$") if "\\" in word or "$" in word else word for word in words
    ]


def _paths_of(root: str, real: Callable[[str], str], file: str) -> set[str]:
    """A link and its target are both read."""
    folder, name = os.path.split(file)
    places = {place := os.path.join(real(folder), name), real(place) if os.path.islink(place) else place}
    top = root.lower() + os.sep  # On a disk that ignores case, the root too may be spelled otherwise.
    return {relative_to(place[: len(root)] if place.lower().startswith(top) else root, place) for place in places}
