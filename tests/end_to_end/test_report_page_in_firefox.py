"""The report in headless Firefox. test_report_page.py tests the page in depth, in Chromium."""

import json
import shutil
import subprocess

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from support import POLICY, needs

pytestmark = needs("firefox-esr")

PREFERENCES = {
    "marionette.port": 0,  # any free one
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [shutil.which("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = Wait(None, timeout=120, ignored_exceptions=(OSError, ValueError)).until(
                lambda _: int(port_file.read_text())
            )
            browser = Marionette("127.0.0.1", port=port)
            browser.start_session()
            yield browser
            browser.delete_session()
        finally:
            process.terminate()


@pytest.fixture
def page(firefox, repo, tmp_path):
    units = {f"src/u{n}.c": '#include "../via.h"\n' for n in range(3)} | {"tools/direct.c": '#include "../core.h"\n'}
    repo.commit(units | {"core.h": "", "via.h": '#include "core.h"\n', POLICY: "rebuild: {fail: 1}\n"})
    repo.run("--files", "core.h", "--output", tmp_path / "page.html")
    firefox.navigate((tmp_path / "page.html").as_uri())
    return firefox


def find(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def test_a_box_lists_its_units_and_a_unit_opens_its_chain(page):
    find(page, '.node[data-path="via.h"] text').click()
    assert find(page, "#count").text == "3 of 4 units"
    find(page, "tr.unit button").click()
    assert "via.h:1" in find(page, "#units .chain").text


def test_the_map_is_painted_and_zooms(page):
    find(page, '#folders [aria-label^="src/"]').click()
    assert find(page, "#count").text == "3 of 4 units"
    pixel = 'return [...document.querySelector("canvas").getContext("2d").getImageData(5, 100, 1, 1).data]'
    red, _, blue, _ = page.execute_script(pixel, sandbox=None)
    assert red > blue + 100


def test_both_themes_have_colours(page):
    first = find(page, "body").value_of_css_property("background-color")
    find(page, "#theme").click()
    second = find(page, "body").value_of_css_property("background-color")
    assert {first, second} == {"rgb(245, 246, 248)", "rgb(14, 17, 22)"}
