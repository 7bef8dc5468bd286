"""The reader on what real Doxygen writes, once for each release on PATH."""

import os
import re
import shutil
import subprocess

import pytest
from support import Repo, needs, run

from impact_check.builds.doxygen import matching, read_recording
from impact_check.cache import Cache
from impact_check.model.errors import CheckError
from impact_check.model.walk import walk

RELEASES = sorted({os.path.realpath(p) for folder in os.get_exec_path() if (p := shutil.which("doxygen", path=folder))})
pytestmark = needs("doxygen", "dot")

# Each file, with the spelling and the target of each include. Namesakes, and names that need escapes.
PROJECT = {
    "src/Main.cpp": {"lib/Core_Types.hpp": "lib/Core_Types.hpp", "x y+z.h": "src/x y+z.h", "vector": None},
    "src/other-one.c": {"deep/util.h": "lib/deep/util.h", "X86Größe.h": "src/X86Größe.h"},
    "src/x y+z.h": {"lib/Base.hpp": "lib/Base.hpp"},
    "src/X86Größe.h": {"map": None},
    "lib/Core_Types.hpp": {"util.h": "lib/util.h"},
    "lib/util.h": {"Base.hpp": "lib/Base.hpp"},
    "lib/deep/util.h": {},
    "lib/Base.hpp": {},
}
INCLUDES = {path: found for path, lines in PROJECT.items() if (found := sorted(filter(None, lines.values())))}
CLASSES_AND_CALLS = "struct Up {}; struct Down : Up {};\nvoid f() {}\nvoid g() {\n  f();\n}\n"

SETTINGS = {
    "upper case": {"CASE_SENSE_NAMES": "YES"},
    "lower case": {"CASE_SENSE_NAMES": "NO"},
    "hashed folders": {"CREATE_SUBDIRS": "YES", "HTML_FILE_EXTENSION": ".xhtml"},
    "absolute roots": {"STRIP_FROM_PATH": "/elsewhere"},
    "bare roots": {"FULL_PATH_NAMES": "NO", "SOURCE_BROWSER": "YES"},
}


def closure(includes, reaches):
    def onward(path):
        return includes.get(path, []) + reaches.get(path, [])

    return {(path, read) for path in includes | reaches for read in walk([path], onward) if read != path}


TRUTH = closure(INCLUDES, {})


def read(*locations, files=PROJECT):
    return read_recording([str(location) for location in locations], files, Cache(None))


class Doxygen:
    def __init__(self, program, folder):
        self.program, self.folder, self.outputs = program, folder, {}
        version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
        self.draws_edges = [int(part) for part in re.findall(r"\d+", version)[:3]] >= [1, 9, 7]
        self.repo = Repo(folder / "checkout")
        texts = {path: "".join(f'#include "{name}"\n' for name in lines) for path, lines in PROJECT.items()}
        self.repo.commit(texts | {"lib/Base.hpp": CLASSES_AND_CALLS})

    def __call__(self, **settings):
        """The output folder for these settings."""
        usual = {"RECURSIVE": "YES", "EXTRACT_ALL": "YES", "GENERATE_XML": "YES", "GENERATE_LATEX": "NO"}
        usual |= {"HAVE_DOT": "YES", "CALL_GRAPH": "YES", "DOT_IMAGE_FORMAT": "svg", "INCLUDE_PATH": ". lib"}
        doxyfile = "".join(f"{key} = {value}\n" for key, value in (usual | settings).items())
        if doxyfile not in self.outputs:
            output = self.outputs[doxyfile] = self.folder / f"output{len(self.outputs)}"
            text = f'{doxyfile}OUTPUT_DIRECTORY = "{output}"\n'
            subprocess.run(
                [self.program, "-"], input=text.encode(), cwd=self.repo.path, capture_output=True, check=True
            )
        return self.outputs[doxyfile]


@pytest.fixture(scope="module", params=RELEASES or ["doxygen"])
def doxygen(request, tmp_path_factory):
    return Doxygen(request.param, tmp_path_factory.mktemp("doxygen"))


@pytest.mark.parametrize("mode", SETTINGS)
def test_maps_give_direct_edges_only_where_they_draw_them(doxygen, mode):
    recording = read(doxygen(**SETTINGS[mode]) / "html")
    expected = INCLUDES
    if mode == "bare roots":  # util.h may then be either file.
        expected = INCLUDES | {"lib/Core_Types.hpp": ["lib/deep/util.h", "lib/util.h"]}
        expected["lib/deep/util.h"] = INCLUDES["lib/util.h"]
    assert recording.files == set(PROJECT)
    assert closure(recording.includes, recording.reaches) == closure(expected, {})
    assert recording.includes == (expected if doxygen.draws_edges else {})


@pytest.mark.parametrize("settings", [*SETTINGS.values(), {"SHORT_NAMES": "YES"}], ids=[*SETTINGS, "short names"])
def test_xml_gives_the_direct_includes(doxygen, settings):
    recording = read(doxygen(**settings) / "xml")
    assert recording.includes == INCLUDES
    assert recording.reaches == {}


@pytest.mark.parametrize("mode", SETTINGS)
@pytest.mark.parametrize("part", ["html", "xml", "."])
def test_each_file_has_one_name_without_a_repository(doxygen, mode, part):
    recording = read(doxygen(**SETTINGS[mode]) / part, files=None)
    assert len(recording.files) == len(PROJECT)
    name = {path: max(matching(path, recording), key=len) for path in PROJECT}
    assert closure(recording.includes, recording.reaches) == {(name[a], name[b]) for a, b in TRUTH}


@pytest.mark.parametrize("part", ["html", "xml"])
def test_absolute_roots_find_their_files_among_more_namesakes(doxygen, part):
    location = doxygen(**SETTINGS["absolute roots"]) / part
    assert f"{doxygen.repo.path.as_posix()}/src/Main.cpp" in read(location, files=None).files
    assert read(location, files=[*PROJECT, "Main.cpp", "test/src/Main.cpp", "util.h"]).files == set(PROJECT)


@pytest.mark.parametrize("is_reverse", [False, True])
def test_either_direction_is_enough(doxygen, is_reverse):
    html = doxygen(**SETTINGS["lower case"]) / "html"
    chosen = [path for path in html.glob("*__incl.map") if ("__dep__" in path.name) == is_reverse]
    recording = read(*chosen)
    assert closure(recording.includes, recording.reaches) >= TRUTH
    assert not closure(recording.includes, recording.reaches) & {(b, a) for a, b in TRUTH}


def test_a_map_means_the_same_under_any_name(doxygen, tmp_path):
    untold = []
    for original in (doxygen(**SETTINGS["lower case"]) / "html").glob("*__incl.map"):
        copy = shutil.copy(original, tmp_path / "saved.txt")
        try:
            assert read(copy) == read(original)
        except CheckError as error:
            assert "does not tell whether" in str(error)
            untold.append(original.name)
    # Among headers alone, only arrowheads tell the direction.
    headers_only = ["_core___types_8hpp__incl.map", "util_8h__incl.map", "x_01y_09z_8h__incl.map"]
    assert sorted(untold) == ([] if doxygen.draws_edges else headers_only)


@pytest.mark.parametrize("settings", [SETTINGS["upper case"], {"SHORT_NAMES": "YES"}], ids=["named", "short names"])
def test_other_graphs_are_skipped(doxygen, settings, tmp_path):
    html = doxygen(**settings) / "html"
    others = [path for path in html.glob("*.map") if not re.match(r'<map id="[^"]*\.', path.read_text("utf-8"))]
    assert {"g", "Down", "src"} <= {path.read_text("utf-8").split('"')[1] for path in others}
    for path in [*others, *html.glob("*.html")]:
        shutil.copy(path, tmp_path)
    with pytest.raises(CheckError, match=r"holds no Doxygen include graph.*GENERATE_XML = YES"):
        read(tmp_path)


def test_short_names_are_refused_in_maps_unless_the_xml_comes_too(doxygen):
    output = doxygen(SHORT_NAMES="YES")
    with pytest.raises(CheckError, match=r"a\d+\.map links to a\d+.*SHORT_NAMES = NO"):
        read(output / "html")
    assert read(output).includes == INCLUDES


def test_truncated_maps_give_less_and_nothing_false_while_the_xml_stays_whole(doxygen):
    output = doxygen(DOT_GRAPH_MAX_NODES=3, MAX_DOT_GRAPH_DEPTH=1, CASE_SENSE_NAMES="YES")
    assert not (output / "html/Main_8cpp__incl.map").exists()  # It has too many direct includes.
    recording = read(*(path for path in output.glob("html/*__incl.map") if "__dep__" not in path.name))
    assert set() < closure(recording.includes, recording.reaches) < TRUTH
    assert read(output / "xml").includes == INCLUDES


def test_one_xml_file_gives_its_whole_chains(doxygen):
    xml = doxygen(**SETTINGS["upper case"]) / "xml"
    for name, subject in [("Main_8cpp.xml", "src/Main.cpp"), ("Base_8hpp.xml", "lib/Base.hpp")]:
        recording = read(xml / name, files=set(PROJECT) - {"lib/deep/util.h"})
        assert {edge for edge in TRUTH if subject in edge} <= closure(recording.includes, {}) <= TRUTH


def test_the_index_stands_for_its_folder(doxygen):
    assert read(doxygen(**SETTINGS["hashed folders"]) / "xml/index.xml").includes == INCLUDES


@pytest.mark.parametrize("part", ["html", "xml"])
def test_chains_run_through_files_that_the_repository_lacks(doxygen, part):
    kept = {"src/Main.cpp", "lib/Base.hpp"}
    recording = read(doxygen(**SETTINGS["upper case"]) / part, files=kept)
    assert recording.files == kept
    assert recording.includes == {}
    assert recording.reaches == {"src/Main.cpp": ["lib/Base.hpp"]}


@pytest.mark.parametrize("name", ["html/Main_8cpp__incl.map", "xml/Main_8cpp.xml"])
def test_a_file_cut_off_anywhere_is_refused(doxygen, name, tmp_path):
    original = doxygen(**SETTINGS["upper case"]) / name
    whole = original.read_bytes().rstrip()
    for length in [*range(0, len(whole), 37), len(whole) - 1]:
        (tmp_path / original.name).write_bytes(whole[:length])
        with pytest.raises(CheckError, match=rf"{original.name}.*cut off.* = YES"):
            read(tmp_path)


@pytest.mark.parametrize("part", ["html", "xml"])
@pytest.mark.parametrize("name", ["lib/Base.hpp", "Base.hpp"])
def test_the_command_answers_without_a_repository(doxygen, part, name, tmp_path):
    result = run("-C", tmp_path, "affected", "--graph", doxygen(**SETTINGS["lower case"]) / part, "--files", name)
    assert result.code == 0
    assert result.out == "src/Main.cpp\n"
    assert "may be partial" in result.err


@pytest.mark.parametrize("part", ["html", "xml"])
def test_a_stale_graph_adds_units_but_no_growth(doxygen, part, tmp_path):
    repo = doxygen.repo.clone(tmp_path / "later")
    repo.commit({"src/Main.cpp": "", "src/new.c": '#include "../lib/Base.hpp"\n'})
    repo.write({"lib/Base.hpp": CLASSES_AND_CALLS + "int more;\n"})
    scanned, recorded = repo.report(), repo.report("--graph", doxygen(**SETTINGS["absolute roots"]) / part)
    assert scanned["rebuild"]["units"] == ["src/new.c"]
    assert recorded["rebuild"]["units"] == ["src/Main.cpp", "src/new.c"]
    assert recorded["growth"] == scanned["growth"]
