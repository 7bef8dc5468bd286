"""The Doxygen reader on small written inputs: names, matching, saved forms, damage and the cache."""

import os
import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import posix_only

from impact_check.builds.doxygen import compounds, load, matching, read_recording
from impact_check.builds.doxygen.pages import decode, page_of
from impact_check.cache import Cache
from impact_check.model.errors import CheckError
from impact_check.model.recording import Recording


def image_map(root, *pages, edges=()):
    """Node 1 is the root. A page of None is a node without a link."""
    links = [f' href="${page}.html"' if page else "" for page in [None, *pages]]
    areas = [f'<area shape="rect" id="Node{n:06}"{link} coords="5,5,9,9"/>\n' for n, link in enumerate(links, 1)]
    areas += [f'<area shape="poly" id="edge1_Node{a:06}_Node{b:06}" coords="5,5,9,9"/>\n' for a, b in edges]
    return f'<map id="{root}" name="{root}">\n{"".join(areas)}</map>\n'


def compound(page, path, *included, body=""):
    includes = "".join(f'<includes refid="{other}" local="yes">x</includes>\n' for other in included)
    return f'<compounddef id="{page}" kind="file">\n{includes}{body}<location file="{path}"/>\n</compounddef>\n'


def xml(*parts):
    return f"<?xml version='1.0' encoding='UTF-8'?>\n<doxygen version=\"1.9.4\">\n{''.join(parts)}</doxygen>\n"


@pytest.fixture
def read(tmp_path):
    def write_and_read(graphs, files=None, cache=None):
        for name, contents in graphs.items():
            path = tmp_path / "graphs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return read_recording([str(tmp_path / "graphs")], files, cache or Cache(None))

    return write_and_read


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("$_ref_memory_manager_8hpp.html", "RefMemoryManager.hpp"),
        ("$_foo__bar_8h.html", "Foo_bar.h"),
        ("$Foo__bar_8h_source.html", "Foo_bar.h"),
        ("other.tag$d1/d2f/a_2util_8h.xhtml", "a/util.h"),
        ("$_x86_8h.html", "X86.h"),
        ("$caf_xC3_xA9_x86_8h.html", "caféX86.h"),
        ("$a_0db_0Dc_09_09_8h.html", "a@b@c++.h"),
        ("$Größe_8h.html", "Größe.h"),
        ("$a00042.html", ""),
    ],
)
def test_decoding(link, name):
    assert decode(page_of(link)) == name


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        ("src/a.c", {"src/a.c"}),
        ("/home/ci/work/src/a.c", {"src/a.c"}),
        ("C:\\work\\lib\\src\\a.c", {"lib/src/a.c"}),
        ("../../src/a.c", {"src/a.c"}),
        ("a.c", {"src/a.c", "lib/src/a.c"}),
        ("gone/a.c", set()),
    ],
)
def test_roots_are_matched_to_paths(read, root, expected):
    assert read({"a_8c__incl.map": image_map(root, None)}, ["src/a.c", "lib/src/a.c", "src/data.c"]).files == expected


def test_the_other_roots_show_where_the_checkout_was(read):
    graph = xml(compound("a_8c", "/src/a.c", "b_8h"), compound("b_8h", "/src/b.h"))
    assert read({"all.xml": graph}, ["a.c", "b.h", "src/a.c"]).includes == {"a.c": ["b.h"]}


def test_an_ambiguous_name_takes_every_candidate(read):
    files = ["a.c", "x/util.h", "y/util.h", "y/myutil.h"]
    assert read({"a_8c__incl.map": image_map("a.c", "util_8h")}, files).reaches == {"a.c": ["x/util.h", "y/util.h"]}


def test_each_run_has_its_own_pages(read):
    graphs = {f"{x}/all.xml": xml(compound("a00001", f"{x}.c", "a00002"), compound("a00002", f"{x}.h")) for x in "pq"}
    assert read(graphs).includes == {"p.c": ["p.h"], "q.c": ["q.h"]}


def test_a_node_and_a_renamed_map_of_it_are_one_file(read):
    recording = read({"one.txt": image_map("src/a.c", "b_8h"), "two": image_map("inc/b.h", "c_8h", None)})
    assert recording.reaches == {"src/a.c": ["inc/b.h"], "inc/b.h": ["c.h"]}


def test_a_chain_runs_through_a_node_without_a_link(read):
    graph = image_map("a.c", "b_8h", None, "c_8h", edges=[(1, 2), (2, 3), (3, 4)])
    recording = read({"a_8c__incl.map": graph})
    assert recording.includes == {"a.c": ["b.h"]}
    assert recording.reaches == {"b.h": ["c.h"]}


def test_the_oldest_maps_take_their_root_from_their_name(read):
    graph = '<map id="G" name="G">\n<area shape="rect" id="node2" href="$a_8c.html"/>\n</map>'
    assert read({"b_8h__dep__incl.map": graph}).reaches == {"a.c": ["b.h"]}
    with pytest.raises(CheckError, match=r"saved\.map does not tell which file"):
        read({"saved.map": graph})


def test_content_outranks_another_graphs_name(read):
    assert read({"z_8h__incl.map": image_map("b.h", "a_8c")}).reaches == {"a.c": ["b.h"]}


def test_a_caption_tells_the_direction(read):
    assert read({"saved.txt": "1.0/b_8h__dep__incl.map\n\n" + image_map("b.h", "c_8h")}).reaches == {"c.h": ["b.h"]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Bare.h", ["Bare.h"]),
        ("include/Bare.h", ["Bare.h"]),
        ("util.h", ["/ci/lib/util.h", "a/util.h", "x/a/util.h"]),
        ("./a/util.h", ["a/util.h"]),
        ("lib\\util.h", ["/ci/lib/util.h"]),
        ("/home/me/lib/util.h", ["/ci/lib/util.h"]),
        ("b/util.h", []),
        ("til.h", []),
    ],
)
def test_matching_a_users_name(name, expected):
    files = frozenset({"Bare.h", "a/util.h", "x/a/util.h", "/ci/lib/util.h"})
    assert matching(name, Recording(files, {}, {})) == expected


LISTING = "<programlisting>\n<codeline>int<sp/>a;</codeline>\n</programlisting>\n"
SAMPLES = {
    "a_8c__incl.map": image_map("src/é/a.c", "b_8h", None, edges=[(1, 2), (2, 3)]),
    "a_8c.xml": xml(compound("a_8c", "src/é/a.c", "b_8h", body=LISTING)),
}
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "one line": lambda text: text.replace("\n", ""),
    "title": lambda text: f"Our graph\n\n{text}\nPage 1 of 1",
    "column of numbers": lambda text: f"1\n2\n3\n|\n{text}|\n",
    "numbered lines": lambda text: "".join(f"{n}\t{line}" for n, line in enumerate(text.splitlines(True))),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("sample", SAMPLES)
def test_saved_forms(read, sample, form):
    assert read({"download (1).txt": SAVED[form](SAMPLES[sample])}).includes == {"src/é/a.c": ["b.h"]}


def test_xml_may_be_split_anywhere():
    text = SAMPLES["a_8c.xml"].partition("\n")[2]
    whole = compounds.read_compounds([text], "a.xml", has_neighbours=True)
    assert whole.includes
    for size in range(1, 40):
        blocks = [text[at : at + size] for at in range(0, len(text), size)]
        assert compounds.read_compounds(blocks, "a.xml", has_neighbours=True) == whole


def test_a_listing_in_another_encoding_does_no_harm(read):
    graph = xml(compound("a_8c", "a.c", "b_8h", body=LISTING.replace("int", "é\f"))).encode("latin-1")
    assert read({"a_8c.xml": graph}).includes == {"a.c": ["b.h"]}


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a_8c.xml", '<!DOCTYPE d [<!ENTITY e "b.h">]><doxygen>&e;</doxygen>', "declares XML entities"),
        ("a_8c.xml", '<!DOCTYPE d SYSTEM "d.dtd"><doxygen>&e;</doxygen>', "undefined entity"),
        ("a_8c.xml", "<doxygen><compounddef></doxygen>", "not well-formed"),
        ("index.xml", "<doxygenindex><compound>", "cut off"),
        ("a00001.xml", xml(compound("a00001", "a.c", "a00002")), "SHORT_NAMES = NO"),
        ("a_8c__incl.map", image_map("a.c", "x" * 96 + "0f" * 16), "too long.*GENERATE_XML = YES"),
        ("a_8c__incl.map", image_map("a.c", "é_8h").encode("latin-1"), "ALLOW_UNICODE_NAMES = NO"),
        ("a_8c__incl.map", image_map("a/" * 600 + "a.c"), "limit of 1,000 characters"),
        ("a_8c__incl.map", b"\x89PNG\r\n\x1a\n\0\0", "no Doxygen include graph"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_bad_file_among_good_ones_is_named(read, name, contents, message):
    with pytest.raises(CheckError, match=f"{name}.*{message}"):
        read({"z_8c__incl.map": image_map("z.c", "b_8h"), name: contents})


@pytest.mark.parametrize("start", ['<map id="a.c">', '<doxygen><compounddef id="'])
def test_size_limits(read, start):
    with pytest.raises(CheckError, match="over the limit of 16 MB"):
        read({"big": start + "x" * 17_000_000})


def test_a_missing_location_is_named(tmp_path):
    with pytest.raises(CheckError, match=r"Cannot read the graph .*nowhere"):
        read_recording([str(tmp_path / "nowhere")], None, Cache(None))


@posix_only
def test_pipes_and_link_loops_do_not_hang(read, tmp_path):
    expected = read(SAMPLES)
    os.mkfifo(tmp_path / "graphs/pipe.map")
    (tmp_path / "graphs/loop").symlink_to(".")
    assert read({}) == expected
    with pytest.raises(CheckError, match="not a file or a folder"):
        read_recording([str(tmp_path / "graphs/pipe.map")], None, Cache(None))


@posix_only
def test_the_cache_is_used_until_a_graph_changes(read, tmp_path, monkeypatch):
    cache, path = Cache(str(tmp_path / "cache")), tmp_path / "graphs/a_8c__incl.map"
    read({path.name: image_map("a.c", "b_8h")})
    while not cache.keys():  # A file is cached only once it is older than a tick of the clock.
        time.sleep(0.03)
        read({}, cache=cache)
    with monkeypatch.context() as patch:
        patch.delattr(load, "read_maps")
        assert read({}, ["a.c", "x/b.h"], cache).reaches == {"a.c": ["x/b.h"]}
    before = path.stat()
    path.write_text(image_map("a.c", "c_8h"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read({}, cache=cache).reaches == {"a.c": ["c.h"]}


def test_a_large_library_outside_the_repository_is_walked_once(read):
    size = 4_000
    library = [compound(f"l{n}_8h", f"/opt/l{n}.h", f"l{n + 1}_8h") for n in range(size)]
    units = [compound(f"u{n}_8c", f"u{n}.c", "l0_8h") for n in range(size)]
    start = time.process_time()
    assert len(read({"all.xml": xml(*library, *units)}, [f"u{n}.c" for n in range(size)]).files) == size
    assert time.process_time() - start < 3


PIECES = [
    *("<map ", "</map>", "<area ", 'href="$', 'id="', 'name="', '"', "'", ">", "/>", "<", "/", "..", "\\", "\0", "é"),
    *("_", "_0", "_8h", "_2", "_xC3", "_xED_xA0_x80", "a00001", "__dep", "__incl", "Node000001", "&#0;", "&#xD800;"),
    *("<doxygen>", "</doxygen>", '<compounddef kind="file">', "</compounddef>", "<programlisting>", "<![CDATA["),
    *('<includes refid=""/>', '<includedby refid="q">/</includedby>', '<node><link refid="$"/></node>', "<location/>"),
    '<incdepgraph><node id="1"><link refid="b_8h"/><childnode refid="2"/></node></incdepgraph>',
]
EDITS = st.lists(st.tuples(st.integers(0, 500), st.integers(0, 12), st.sampled_from(["", *PIECES])), max_size=4)


@settings(max_examples=400)
@given(
    sample=st.sampled_from(sorted(SAMPLES)),
    name=st.sampled_from([*SAMPLES, "b_8h__dep__incl.map", "saved"]),
    edits=EDITS,
    files=st.sampled_from([None, ["a.c", "src/é/a.c", "x/b.h"]]),
)
def test_damage_gives_a_sound_recording_or_names_the_file(tmp_path_factory, sample, name, edits, files):
    text = SAMPLES[sample]
    for at, length, piece in edits:
        text = text[:at] + piece + text[at + length :]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(text.encode())
    try:
        recording = read_recording([str(path)], files, Cache(None))
    except CheckError as error:
        assert name in str(error)
        return
    for edges in (recording.includes, recording.reaches):
        assert set(edges).union(*edges.values()) <= recording.files
    assert "" not in recording.files
    assert files is None or recording.files <= set(files)


@pytest.mark.parametrize("start", ['<map id="a.c">', '<doxygen><compounddef kind="file">', "<map "])
def test_repeated_fragments_take_linear_time(read, start):
    for piece in [*PIECES, "a=", "a='", " ", "<sectiondef ", "<img ", "a__incl"]:
        filler, begun = piece * (40_000 // len(piece)), time.process_time()
        with suppress(CheckError):
            read({"a_8c__incl.map": f"{filler}{start}<area {filler}>{filler}"})
        assert time.process_time() - begun < 1, piece
