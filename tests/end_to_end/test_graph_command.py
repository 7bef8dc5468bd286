"""`graph`: what is drawn, how it folds, and that Graphviz reads names as text."""

import os
import re
import shutil
from xml.etree import ElementTree

from support import linux_only, needs, posix_only

PROJECT = {
    "main.c": '#include "a.h"\n#include <stdio.h>\n',
    "other.c": '#include "b.h"\n',
    "a.h": '#include "b.h"\n',
    "b.h": '#include "a.h"\n#include "c.h"\n',
    "c.h": "",
}


def arrows(repo, *arguments):
    result = repo.run("graph", *arguments)
    assert result.code == 0, result.err
    return set(re.findall(r'"(.*)" -> "(.*?)"', result.out))


def test_includes_to_a_depth(repo):
    repo.commit(PROJECT)
    direct = {("main.c", "a.h"), ("main.c", "<stdio.h>")}
    assert arrows(repo, "main.c", "--depth", "1") == direct
    assert arrows(repo, "main.c") == direct | {("a.h", "b.h"), ("b.h", "a.h"), ("b.h", "c.h")}


def test_dependents_to_a_depth(repo):
    repo.commit(PROJECT)
    near = {("b.h", "c.h"), ("a.h", "b.h"), ("other.c", "b.h")}
    assert arrows(repo, "c.h", "--reverse", "--depth", "2") == near
    assert arrows(repo, "c.h", "--reverse") == near | {("main.c", "a.h"), ("b.h", "a.h")}
    assert arrows(repo, "<stdio.h>", "--reverse") == {("main.c", "<stdio.h>")}


def test_external_headers_are_set_apart(repo):
    repo.commit(PROJECT)
    assert re.search(r'subgraph cluster_external \{[^}]*"<stdio.h>"', repo.run("graph", "main.c").out)
    assert re.search(r'subgraph.*\n.*"#60;stdio.h#62;"', repo.run("graph", "main.c", "--format", "mermaid").out)


def test_an_include_with_no_likely_target_is_dotted_both_ways(repo):
    repo.commit({"a/inc/port.h": "", "b/inc/port.h": "", "main.c": "#include <port.h>\n"})
    for arguments in (["main.c"], ["a/inc/port.h", "--reverse"]):
        assert '"main.c" -> "a/inc/port.h" [style=dotted]' in repo.run("graph", *arguments).out


def test_a_large_graph_is_folded_by_folder_and_loses_no_file(repo):
    units = {f"src/{part}/{n}.c": '#include "core.h"\n' for part in ("net", "disk") for n in range(50)}
    repo.commit(units | {"core.h": "", "main.c": '#include "core.h"\n'})
    result = repo.run("graph", "core.h", "--reverse", "--max-nodes", "8")
    labels = ["core.h", "main.c", "src/disk/ (50 files)", "src/net/ (50 files)"]
    assert re.findall(r'label="(.*?)"', result.out) == labels
    assert "102 files are folded into 4 nodes" in result.err


@linux_only
@needs("dot")
def test_names_stay_text(repo):
    names = ['q"; x -> y [.c', "<b>&amp;`.c", "back\\N\\.c", "line\nbreak.c", "bytes\udcff.c"]
    repo.commit(dict.fromkeys(names, '#include "a.h"\n') | {"a.h": ""})
    assert repo.run("graph", "a.h", "--reverse", "--output", "out.svg").code == 0
    texts = {text.text for text in ElementTree.parse(repo.path / "out.svg").findall(".//{*}text")}
    assert texts == {"a.h", *names[:3], "line\\nbreak.c", "bytes\\udcff.c"}
    labels = re.findall(r'\["(.*)"\]', repo.run("graph", "a.h", "--reverse", "--format", "mermaid").out)
    assert {re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels} == texts
    assert not set('"<>&`\\') & set("".join(labels))


@posix_only
def test_svg_without_graphviz_names_the_way_out(repo, tmp_path):
    repo.commit(PROJECT)
    os.symlink(shutil.which("git"), tmp_path / "git")
    result = repo.spawn("graph", "main.c", "--format", "svg", env={"PATH": str(tmp_path)})
    assert result.code == 2
    assert "Graphviz" in result.err
    assert "--format dot" in result.err
