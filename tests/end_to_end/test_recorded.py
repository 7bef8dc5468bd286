"""A recorded graph only adds to the scan."""

from support import POLICY, run

MAP = """<map id="src/odd.c" name="src/odd.c">
<area shape="rect" id="node1" title=" " alt="" coords="1,1,2,2"/>
<area shape="rect" id="node2" href="$mid_8h.html" title=" " alt="" coords="1,1,2,2"/>
</map>
"""
FILES = {"src/odd.c": "#include FROM_A_FLAG\n", "src/plain.c": '#include "deep.h"\n', "mid.h": '#include "deep.h"\n'}
FILES |= {"deep.h": "", "maps/odd_8c__incl.map": MAP}


def test_it_adds_units_through_scanned_edges_too_and_no_growth(repo):
    repo.commit(FILES)
    repo.write({"deep.h": "int d;\n"})
    scanned, recorded = repo.report(), repo.report("--graph", "maps")
    assert scanned["rebuild"]["units"] == ["src/plain.c"]
    assert recorded["rebuild"]["units"] == ["src/odd.c", "src/plain.c"]
    assert recorded["rebuild"]["recorded"] == {"covers": 1, "only_there": ["src/odd.c"]}
    assert recorded["growth"] == scanned["growth"]
    repo.write({POLICY: "sources: {graphs: [maps]}\nrebuild: {fail: 0}", "deep.h": "", "mid.h": None})
    assert "Only it knows that this change affects src/odd.c" in repo.run().out


def test_why_follows_the_policys_graphs(repo):
    repo.commit(FILES | {POLICY: "sources: {graphs: [maps]}"})
    assert "(in the recorded graph)" in repo.run("why", "deep.h", "odd.c").out


def test_with_no_repository_it_answers_alone(tmp_path):
    (tmp_path / "odd_8c__incl.map").write_text(MAP)
    result = run("-C", tmp_path, "affected", "--files", "include/mid.h", "--graph", ".")
    assert result.out == "src/odd.c\n"
    assert "may be partial" in result.err
