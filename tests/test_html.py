"""The pages, in headless Chromium. Every test also fails on a console error or a request for anything else."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import POLICY, linux_only, needs

pytestmark = needs("chromium")

OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PROJECT = {
    POLICY: "growth: {fail: 1%}\n",
    "include/core.h": '#include "old.h"\n',
    "include/old.h": "",
    "include/heavy.h": "//" + "x" * 5000 + "\n",
    "include/net.h": '#ifdef NET\n#include "core.h"\n#endif\n',
    **{f"src/net/socket{n}.c": "\n#include <net.h>\n" for n in range(30)},
    "src/disk/file.c": "#include <core.h>\n",
    "src/disk/idle.c": "",
    "tools/tool.c": "",
}
ARCHITECTURE = {"include/port.h": "", "main.c": "#include <port.h>\n"}
CHANGE = {"include/core.h": '#include "heavy.h"\n'}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def show(browser, repo, tmp_path):
    faults, file = [], tmp_path / "page.html"
    page = browser.new_page()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))

    def show(*arguments):
        result = repo.run(*arguments, "--format", "html", "--output", file)
        assert result.code in (0, 1), result.err
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert not faults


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
        lit += pixels[at + 3] === 255 && pixels[at] > pixels[at + 2] + 80;
      }
      return lit / painted;
    }""")


def test_verdict_and_both_numbers(page):
    expect(page.locator("#verdict")).to_have_text("FAIL")
    expect(page.locator("#rebuild .big")).to_have_text("31 units 94% of 33")
    expect(page.locator("#growth .big")).to_contain_text("+155.2 kB")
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
    folder, header = "<img src=x onerror=console.log(1)>\n\udcff", "<b>'&amp;{{7}}.h"
    unit = f'{folder}/<!--<script>"</script><i>.c'
    repo.commit({POLICY: "rebuild: {fail: 0}\n", header: "int a;", unit: f'#include "{header}"\n'})
    repo.write({header: "int ab;"})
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
    expect(page.locator("#cuts")).to_contain_text("assumes that the code compiles")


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
    expect(page.locator("#rebuild")).to_contain_text("1 likely")
    expect(page.locator("tr.unit button")).to_have_text(["b/main.c", "a/main.c"])
    expect(page.locator(".node.unit")).to_have_attribute("data-path", "b/main.c")


@pytest.mark.parametrize("files", [{"README": ""}, {"a.c": ""}])
def test_nothing_to_show(repo, show, files):
    repo.commit(files)
    expect(show().locator("#verdict")).to_have_text("PASS")
    expect(show("hotspots").locator("#headers")).to_contain_text("No unit includes")


def test_equal_input_gives_equal_bytes(repo):
    tangle = {f"h{n}.h": "".join(f'#include "h{(n * k + 1) % 9}.h"\n' for k in (1, 2, 5)) for n in range(9)}
    repo.commit(tangle | {f"u{n}.c": f'#include "h{n % 9}.h"\n' for n in range(20)})
    repo.write({f"h{n}.h": tangle[f"h{n}.h"] + f'#include "h{8 - n}.h"\n' for n in (1, 2, 3)})
    for command in ("check", "hotspots"):
        pages = {repo.spawn(command, "--format", "html", env={"PYTHONHASHSEED": seed}).out for seed in "123"}
        assert len(pages) == 1 and "</html>" in pages.pop()
