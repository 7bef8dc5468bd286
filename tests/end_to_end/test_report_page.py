"""The pages, in headless Chromium. Every test also fails on a console error or a request for anything else."""

import re

import networkx as nx
import pytest
from browsing import chromium, watched_page
from playwright.sync_api import expect
from support import POLICY, linux_only, needs

pytestmark = needs("chromium")

PROJECT = {
    POLICY: "growth: {fail: 1%}\n",
    "include/core.h": '#include "old.h"\n',
    "include/old.h": "",
    "include/heavy.h": "int f();\n" * 5000,
    "include/net.h": '#ifdef NET\n#include "core.h"\n#endif\n',
    **{f"src/net/socket{n}.c": "\n#include <net.h>\n" for n in range(30)},
    "src/disk/file.c": "#include <core.h>\n",
    "src/disk/idle.c": "",
    "tools/tool.c": "",
}
ARCHITECTURE = {"include/port.h": "", "main.c": "#include <port.h>\n"}
PHONE = {"width": 360, "height": 640}
CHANGE = {"include/core.h": '#include "heavy.h"\n'}


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def show(browser, repo, tmp_path):
    file = tmp_path / "page.html"

    def show(*arguments):
        result = repo.run(*arguments, "--format", "html", "--output", file)
        assert result.code in (0, 1), result.err
        page.goto(file.as_uri())
        return page

    with watched_page(browser, file) as page:
        yield show


@pytest.fixture
def page(repo, show):
    repo.commit(PROJECT)
    repo.write(CHANGE)
    return show()


def share_lit(page):
    """Of the map's painted pixels."""
    return page.evaluate("""() => {
      const canvas = document.querySelector("canvas");
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const pixels = copy.getImageData(0, 0, canvas.width, canvas.height).data;
      let lit = 0, painted = 0;
      for (let at = 0; at < pixels.length; at += 4) {
        painted += pixels[at + 3] === 255;
        lit += pixels[at + 3] === 255 && pixels[at] > pixels[at + 2] + 60;
      }
      return lit / painted;
    }""")


def listed(page):
    """Every unit of the table, on all of its pages."""
    while page.locator("#more").is_visible():
        page.click("#more")
    return page.locator("tr.unit button").all_text_contents()


def test_verdict_and_both_numbers(page):
    expect(page.locator("#verdict")).to_have_text("FAIL")
    expect(page.locator("#rebuild .big")).to_have_text("31 units 94% of 33")
    expect(page.locator("#growth .big")).to_have_text(re.compile(r"\+[\d.]+% about .* more parsing in every build"))
    expect(page.locator("#growth")).to_contain_text("31 units gain include/heavy.h")
    expect(page.locator(".finding")).to_contain_text("include/core.h:1")


def test_search_and_chain(page):
    expect(page.locator("tr.unit")).to_have_count(25)
    page.click("#more")
    expect(page.locator("tr.unit")).to_have_count(31)
    page.fill("#search", "NET 17")
    page.click("tr.unit")
    expect(page.locator("#count")).to_have_text("1 of 31 units")
    expect(page.locator("#units .chain li")).to_have_text(
        [
            "src/net/socket17.c:2 #include <net.h>",
            'include/net.h:2 #include "core.h" conditional',
            "include/core.h changed",
        ]
    )


def test_the_graph_marks_edits_and_filters_the_table(page):
    expect(page.locator(".edge.added")).to_have_attribute("data-to", "include/heavy.h")
    expect(page.locator(".edge.removed")).to_have_attribute("data-to", "include/old.h")
    page.click('.node[data-path="include/net.h"]')
    expect(page.locator("#count")).to_have_text("30 of 31 units")
    page.click("#filters button")
    expect(page.locator("#count")).to_have_text("31 of 31 units")
    expect(page.locator('.node[aria-pressed="true"]')).to_have_count(0)


def test_the_map_lights_rebuilt_units_and_zooms(page):
    assert share_lit(page) == pytest.approx(31 / 33, abs=0.03)
    page.get_by_label("src/: 31 of 32 units rebuilt").click()
    page.get_by_label("src/disk/: 1 of 2 units rebuilt").click()
    assert share_lit(page) == pytest.approx(1 / 2, abs=0.03)
    page.click("canvas", position={"x": 20, "y": 20})
    expect(page.locator("#units .chain li").first).to_contain_text("src/disk/file.c:1")


def test_the_keyboard_reaches_everything(page):
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator("#folders :focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.locator("#crumbs button")).to_have_text(["repository", "src"])
    page.keyboard.press("Escape")
    expect(page.locator("#crumbs button")).to_have_text(["repository"])
    page.locator('.node[data-path="src/disk/file.c"]').press("Enter")
    expect(page.locator("#count")).to_have_text("1 of 31 units")
    for key in ("/", "f", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#units .chain")).to_be_visible()


def test_dark_and_phone(page):
    light = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", light)
    page.set_viewport_size({"width": 340, "height": 700})
    page.click("tr.unit")
    assert page.evaluate("document.documentElement.scrollWidth") == 340


@linux_only
def test_names_that_hold_html_stay_text(repo, show):
    folder, header = "<img src=x onerror=console.log(1)>\n\udcff", "'<b>&amp;{{7}}.h"
    unit = f'{folder}/<!--<script>"</script><i>.c'
    repo.commit({POLICY: "rebuild: {fail: 0}\n", header: "int a;", unit: f'#include "{header}"\n'})
    repo.write({header: "int ab;" * 5000})
    shown = unit.replace("\n\udcff", "\\n\\udcff")
    page = show()
    page.click("#folders button")
    page.click(".node.changed")
    page.click("tr.unit")
    expect(page.locator("#units .chain li")).to_have_text([f'{shown}:1 #include "{header}"', f"{header} changed"])
    expect(page.locator("img")).to_have_count(0)
    page = show("hotspots")
    page.click("#cuts summary")
    expect(page.locator("#cuts .chain")).to_contain_text(shown)
    expect(page.locator("#headers td").first).to_have_text(header)
    expect(page.locator("#cuts")).to_contain_text("no compiler has checked it")


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ({"a/x.h": None}, "a/x.h changed"),
        ({"a/x.h": None, "a/y.h": "int x;\n"}, "a/x.h changed"),
        ({"a/x.h": '#include "../main.c"\n#include "x.h"\n'}, "a/x.h changed"),
        ({"b/port.h": "int io;"}, "b/port.h changed"),
        ({"main.c": "int main;"}, "main.c changed"),
        ({"flags.cmake": "-O2"}, "no include chain"),
    ],
    ids=["deleted", "renamed", "cycle", "ambiguous", "itself", "rebuild_all"],
)
def test_every_rebuilt_unit_has_its_reason(repo, show, change, ending):
    files = {"main.c": '#include "a/x.h"\n#include <port.h>\n', "a/x.h": "int x;\n", "a/port.h": "", "b/port.h": ""}
    repo.commit(files | {POLICY: "sources: {rebuild_all: [flags.cmake]}\n", "flags.cmake": ""})
    repo.commit(change)
    page = show("HEAD~1..HEAD")
    page.click("tr.unit")
    expect(page.locator("#units .chain li").last).to_contain_text(ending)


def test_units_with_no_likely_chain_are_set_apart(repo, show):
    repo.commit({f"{arch}/{name}": text for arch in "ab" for name, text in ARCHITECTURE.items()})
    page = show("--files", "b/include/port.h")
    expect(page.locator("#sureness")).to_contain_text("1 likely: an #if, a macro or the likeliest meaning")
    expect(page.locator("#sureness")).to_contain_text("1 possible: only if an ambiguous name")
    expect(page.locator("tr.unit .mark")).to_have_text(["likely", "possible"])
    expect(page.locator("#pointed")).to_have_text("2 of 2 units rebuilt, 1 of them only possibly")
    expect(page.locator("tr.unit button")).to_have_text(["b/main.c", "a/main.c"])
    expect(page.locator(".node.unit")).to_have_attribute("data-path", "b/main.c")


def tangle(repo, cycle):
    """Commits 40 units that read 12 headers by several ways each, and returns what each unit reads."""
    includes = {f"h{n}.h": {f"h{(n * k + 1) % n}.h" for k in (1, 2) if n} | {f"h{n // 2}.h"} for n in range(12)}
    if cycle:
        includes["h2.h"].add("h5.h")
    includes |= {f"d{n % 3}/u{n}.c": {f"h{n % 12}.h", f"h{n * 5 % 7}.h"} for n in range(40)}
    text = {path: "".join(f"#include <{name}>\n" for name in sorted(names)) for path, names in includes.items()}
    repo.commit(text | {POLICY: "rebuild: {warn: 1}\n"})
    graph = nx.DiGraph(includes)
    return text, {unit: nx.descendants(graph, unit) | {unit} for unit in includes if unit.endswith(".c")}


@pytest.mark.parametrize(
    "edited", [["h0.h"], ["h3.h", "h5.h", "d0/u3.c"], [f"h{n}.h" for n in range(12)]], ids=["one", "three", "all"]
)
@pytest.mark.parametrize("cycle", [False, True], ids=["no cycle", "cycle"])
def test_every_box_lists_the_units_that_it_counts(repo, show, edited, cycle):
    text, reads = tangle(repo, cycle)
    repo.write({path: text[path] + "int more;\n" for path in edited})
    page = show()
    page.fill("#search", "a search that is left over")
    boxes = page.locator(".node").all()
    assert len(boxes) > 4
    for box in boxes:
        path, counted = box.get_attribute("data-path"), re.search(r"(\d+) (other )?unit", box.text_content())
        box.click()
        units = listed(page)
        readers = [unit for unit in reads if path in reads[unit]]
        assert len(units) == int(counted[1]), path
        assert set(units) <= set(readers), path
        # An includer does not bring the units that get to it only round a cycle.
        if "changed" in box.get_attribute("class") or not (counted[2] or cycle):
            assert set(units) == set(readers), path


def test_the_box_of_an_added_or_removed_include_lists_the_units_that_gain_or_lose_it(repo, show):
    files = {"core.h": '#include "old.h"\n', "old.h": "int old;\n" * 900, "plain.c": '#include "core.h"\n'}
    repo.commit(files | {f"has_{name}.c": f'#include "core.h"\n#include "{name}.h"\n' for name in ("old", "new")})
    repo.commit({"new.h": "int young;\n" * 300})
    repo.write({"core.h": '#include "new.h"\n'})
    page = show()
    for header, figure, units in [("new.h", "+", ["has_old.c", "plain.c"]), ("old.h", "-", ["has_new.c", "plain.c"])]:
        box = page.locator(f'.node[data-path="{header}"]')
        expect(box.locator(".note")).to_have_text(re.compile(rf"\{figure}.* in 2 units"))
        box.click()
        assert listed(page) == units
    expect(page.locator("#growth .rows li").first).to_contain_text('#include "old.h" gone from 2 units')


def test_a_finding_explains_a_figure_that_is_below_the_graphs(repo, show):
    reads = {"a": ["x"], "b": ["x"], "c": ["x"], "d": ["x", "y"], "e": ["y"], "f": ["y"]}
    units = {f"{unit}.c": "".join(f'#include "{name}.h"\n' for name in names) for unit, names in reads.items()}
    headers = {"core.h": "", "x.h": '#include "core.h"\n', "y.h": '#include "core.h"\n'}
    repo.commit(units | headers | {POLICY: "rebuild: {fail: 1}\n"})
    page = show("--files", "core.h")
    expect(page.locator('.node[data-path="y.h"]')).to_contain_text("brings 3 units")
    expect(page.locator(".finding")).to_contain_text("brings 3 units, of which 2 add to those above")
    expect(page.locator("#growth")).to_contain_text("Not measured")


def test_chains_pass_through_the_chosen_box(repo, show):
    files = {"core.h": "", "via.h": '#include "core.h"\n', "both.c": '#include "core.h"\n#include "via.h"\n'}
    repo.commit(files | {"one.c": '#include "via.h"\n', POLICY: "rebuild: {warn: 1}\n"})
    page = show("--files", "core.h")
    page.click('.node[data-path="via.h"]')
    page.click("tr.unit:has-text('both.c')")
    expect(page.locator("#units .chain li code:first-child")).to_have_text(["both.c:2", "via.h:1", "core.h"])
    expect(page.locator(".finding")).to_contain_text("brings 2 units")
    expect(page.locator('.node[data-path="via.h"]')).to_contain_text("brings 2 units")


def test_a_new_source_is_not_said_to_have_read_its_includes(repo, show):
    repo.commit(PROJECT)
    repo.commit({"new.c": "#include <heavy.h>\n"})
    expect(show("HEAD~1").locator(".node .note")).to_have_text(["added, 1 unit"])


def test_rebuild_all_fills_every_column(repo, show):
    repo.commit({POLICY: "sources: {rebuild_all: [flags.cmake]}\n", "flags.cmake": "", "main.c": ""})
    repo.write({"flags.cmake": "-O2"})
    expect(show().locator("tr.unit td")).to_have_text(["main.c", "flags.cmake", "no chain"])


def test_a_search_says_why_it_lists_nothing(page):
    page.fill("#search", "idle")
    expect(page.locator("#missing")).to_have_text("src/disk/idle.c is not rebuilt.")
    page.fill("#search", "idel")
    expect(page.locator("#missing")).to_have_text("No unit has that in its path.")
    page.get_by_label("tools/: ").click()
    page.fill("#search", "file.c")
    expect(page.locator("#missing")).to_contain_text("The filter hides 1 matching unit.")
    page.click("#missing button")
    assert listed(page) == ["src/disk/file.c"]


def test_escape_leaves_a_folder_from_the_search_box(page):
    page.get_by_label("src/: ").click()
    page.fill("#search", "file")
    page.keyboard.press("Escape")
    expect(page.locator("#crumbs button")).to_have_text(["repository"])
    expect(page.locator("#search")).to_have_value("file")
    expect(page.locator("#search")).to_be_focused()


def test_a_phone_opens_on_the_broken_rule_and_its_fix(page):
    page.set_viewport_size(PHONE)
    expect(page.locator(".finding")).to_be_in_viewport(ratio=1)


def test_a_wide_graph_says_that_it_scrolls(page):
    expect(page.locator("#scrolls")).to_be_hidden()
    page.set_viewport_size(PHONE)
    expect(page.locator("#scrolls")).to_be_visible()


def test_an_opened_chain_comes_into_view(page):
    page.set_viewport_size(PHONE)
    row = page.locator("tr.unit").nth(3)
    row.evaluate("row => { row.scrollIntoView({block: 'end'}); row.click(); }")
    expect(page.locator("#units .chain")).to_be_in_viewport(ratio=1)


def test_paths_wrap_between_names(repo, show):
    unit = "a_long_folder_name/another_long_folder_name/the_name_of_the_source.c"
    repo.commit({unit: ""})
    page = show("--files", unit)
    page.set_viewport_size(PHONE)
    lines_of_each_name = """button => [...button.childNodes].filter(node => node.length > 1).map(node => {
      const range = new Range();
      range.selectNode(node);
      return range.getClientRects().length;
    })"""
    assert page.locator("tr.unit button").evaluate(lines_of_each_name) == [1, 1, 1]


def test_a_folder_with_no_room_for_its_name_is_named_below_the_map(repo, show):
    repo.commit({f"large/u{n}.c": "" for n in range(200)} | {"tiny/t.c": ""})
    page = show("--files", "tiny/t.c")
    page.click("#unnamed button:has-text('tiny 1/1')")
    expect(page.locator("#crumbs button")).to_have_text(["repository", "tiny"])


@pytest.mark.parametrize("files", [{"README": ""}, {"a.c": ""}])
def test_nothing_to_show(repo, show, files):
    repo.commit(files)
    expect(show().locator("#verdict")).to_have_text("PASS")
    expect(show("hotspots").locator("#headers")).to_contain_text("no header here")


def test_equal_input_gives_equal_bytes(repo):
    tangle = {f"h{n}.h": "".join(f'#include "h{(n * k + 1) % 9}.h"\n' for k in (1, 2, 5)) for n in range(9)}
    repo.commit(tangle | {f"u{n}.c": f'#include "h{n % 9}.h"\n' for n in range(20)})
    repo.write({f"h{n}.h": tangle[f"h{n}.h"] + f'#include "h{8 - n}.h"\n' for n in (1, 2, 3)})
    for command in ("check", "hotspots"):
        pages = {repo.spawn(command, "--format", "html", env={"PYTHONHASHSEED": seed}).out for seed in "123"}
        assert len(pages) == 1
        assert "</html>" in pages.pop()
