"""The product against the naive model on generated changes, and the model against gcc."""

import json
import subprocess
import tempfile
from typing import NamedTuple

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import Code, Command, Define, Include
from support import POLICY, Repo, needs

from impact_check.scan.weight import weigh

NAMES = ["a.h", "b.h", "c.h", "d.h"]
LIBRARY = [f"lib/{name}" for name in NAMES]  # always there, and last on every search path
NAMESAKES = [f"{folder}/{name}" for folder in ("one", "two", "src") for name in NAMES[:3]]
UNITS = ["src/u.c", "src/v.c", "app/w.c", "app/x.c"]
BUILT = "gen/g.h"  # ignored by git
LIMIT = 30

INCLUDES = st.builds(
    Include,
    st.sampled_from([*NAMES, *NAMES, "g.h"]),
    st.booleans(),
    st.sampled_from(["", "", "", "ifdef FLAG", "ifndef FLAG", "ifdef SWITCH"]),
)
STATEMENTS = st.one_of(INCLUDES, INCLUDES, INCLUDES, st.just(Define("SWITCH")), st.builds(Code, st.integers(1, 9)))
FILES = st.lists(STATEMENTS, max_size=4)
FLAGS = st.tuples(st.lists(st.sampled_from(["one", "two"]), unique=True), st.frozensets(st.just("FLAG")))


class Example(NamedTuple):
    base: dict
    head: dict
    commands: list
    has_database: bool
    is_committed: bool


@st.composite
def examples(draw, has_database=None):
    has_database = draw(st.booleans()) if has_database is None else has_database
    movable = [*UNITS[1:], *(NAMESAKES if has_database or draw(st.booleans()) else [])]
    paths = [*LIBRARY, BUILT, UNITS[0], *draw(st.lists(st.sampled_from(movable), unique=True, min_size=2))]
    base = {path: draw(FILES) for path in paths}
    head = base | draw(st.dictionaries(st.sampled_from([*LIBRARY, *LIBRARY, *UNITS, *movable]), FILES, max_size=3))
    for path in draw(st.lists(st.sampled_from(movable), max_size=2)):
        statements, new_name = head.pop(path, None), draw(st.sampled_from([None, *movable]))
        if statements is not None and new_name and new_name not in head and new_name[-1] == path[-1]:
            head[new_name] = statements
    commands = [Command(unit) for unit in UNITS]
    if has_database:
        listed = [(unit, draw(FLAGS)) for unit in [*UNITS, *draw(st.lists(st.sampled_from(UNITS), max_size=2))]]
        commands = list({Command(unit, (*folders, "gen", "lib"), defines): 0 for unit, (folders, defines) in listed})
    return Example(base, head, commands, has_database, is_committed=draw(st.booleans()))


def texts(snapshot):
    return {path: naive.text_of(path, statements) for path, statements in snapshot.items()}


def arguments_of(command):
    return ["gcc", *(f"-I{folder}" for folder in command.folders), *(f"-D{name}" for name in command.defines)]


def report_on(example, policy=""):
    """The product's report, which must not depend on what is cached."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo, arguments = Repo(folder), ["HEAD~1" if example.is_committed else "HEAD"]
        repo.commit(texts(example.base) | {".gitignore": "gen", POLICY: policy})
        if example.has_database:
            entries = [
                {"directory": folder, "file": one.unit, "arguments": [*arguments_of(one), "-c", one.unit]}
                for one in example.commands
            ]
            repo.write({".git/compile_commands.json": json.dumps(entries)})
            arguments.append("--compile-commands=.git")
        repo.run("affected", *arguments[1:])  # The base's answers are then in the cache, as a day later.
        repo.write(dict.fromkeys(example.base) | texts(example.head))
        if example.is_committed:
            repo.commit()
        else:
            repo.git("add", "--all", "--", "*.c")  # New headers stay untracked.
        report = repo.report(*arguments)
        assert report == repo.report(*arguments, "--no-cache")
        return report


def old_names_in(report):
    return {change["path"]: change["old_path"] for change in report["changes"] if "old_path" in change}


def size(path, statements):
    return 0 if path == BUILT else len(naive.text_of(path, statements))


def is_priced_plainly(example, report):
    """Whether nothing is guessed: no name is ambiguous, and no unit takes the command of its other name."""
    if example.has_database:
        return not any(path.endswith(".c") for path in old_names_in(report))
    edits_switch = any(
        (Define("SWITCH") in example.base.get(path, [])) or (Define("SWITCH") in example.head.get(path, []))
        for change in report["changes"]
        for path in (change["path"], change.get("old_path"))
    )
    return not edits_switch and {*example.base, *example.head}.isdisjoint(NAMESAKES)


@settings(max_examples=150)
@given(examples())
def test_rebuild_growth_and_components_equal_the_models(example):
    report = report_on(example, "components: [{name: app, units: [app/**]}]")
    base, head, commands, old_names = example.base, example.head, example.commands, old_names_in(report)
    if example.has_database and any(path.endswith(".c") for path in old_names):
        assert set(old_names) & set(UNITS) <= set(report["rebuild"]["units"])
        return
    assert report["rebuild"]["units"] == naive.rebuilt(base, head, commands, old_names)
    if not is_priced_plainly(example, report):
        return

    def seconds(path, statements):
        is_weighed = example.has_database or path != BUILT
        return weigh(naive.text_of(path, statements).encode()) / 1e6 if is_weighed else 0

    in_app = [command for command in commands if command.unit.startswith("app/")]
    assert report["growth"]["bytes"] == naive.growth(base, head, commands, old_names, size)
    assert report["growth"]["seconds"] == pytest.approx(
        naive.growth(base, head, commands, old_names, seconds), abs=1e-6
    )
    assert report["components"][0]["growth_bytes"] == naive.growth(base, head, in_app, old_names, size)


def judged_bytes(example, report, held):
    """What a limit sees once some files are held: the growth that spreads, and never more than the whole."""
    base, head, old_names = example.base, naive.holding(example.base, example.head, held), old_names_in(report)
    variants = (head, naive.holding(base, head, UNITS))
    return min(naive.growth(base, variant, example.commands, old_names, size, example.head) for variant in variants)


def only_edits(example):
    return example._replace(head=example.base | {p: s for p, s in example.head.items() if p in example.base})


@settings(max_examples=60)
@given(examples(has_database=True).map(only_edits))
def test_a_waived_file_counts_as_unchanged(example):
    report = report_on(example, f"growth: {{fail: {LIMIT}B}}\nwaivers: [{{paths: [lib/a.h, one], reason: Theirs.}}]")
    held = [path for path in example.base if path == "lib/a.h" or path.startswith("one/")]
    standing = [one for one in report["findings"] if not one["waived"]]
    assert bool(standing) == (judged_bytes(example, report, held) > LIMIT)


@settings(max_examples=60)
@given(examples(has_database=True).map(only_edits))
def test_an_override_judges_its_own_files_alone(example):
    report = report_on(example, f"overrides: [{{paths: [lib/a.h, lib/b.h], growth: {{fail: {LIMIT}B}}}}]")
    held = example.base.keys() - {"lib/a.h", "lib/b.h"}
    assert (report["verdict"] == "fail") == (judged_bytes(example, report, held) > LIMIT)


@needs("gcc")
@settings(max_examples=40)
@given(examples(has_database=True))
def test_the_model_agrees_with_gcc(tmp_path_factory, example):
    folder = tmp_path_factory.mktemp("gcc")
    for path, text in texts(example.base).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(f"{text}/* {path} */\n")  # gcc takes equal files for one.
    for command in (command for command in example.commands if command.unit in example.base):
        listing = subprocess.check_output([*arguments_of(command), "-MM", command.unit], cwd=folder, text=True)
        real, modelled = set(listing.replace("\\\n", " ").split()[1:]), naive.reads(example.base, command)
        # The model ignores order, so it is exact only where no file defines a macro.
        if any(Define("SWITCH") in example.base[path] for path in modelled):
            assert real <= modelled
        else:
            assert real == modelled
