"""The history's page, in headless Chromium. Every test also fails on a console error or a request for anything else."""

import pytest
from browsing import chromium, watched_page
from histories import history_of
from playwright.sync_api import expect
from support import needs

from impact_check.reports.html import render_history

pytestmark = needs("chromium")

# Among a thousand quiet commits, the 300th is dear and the 700th saves.
LONG = history_of([{300: 12, 700: -4}.get(at, 0) for at in range(1, 1001)])


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def show(browser, tmp_path):
    file = tmp_path / "history.html"

    def show(history):
        file.write_text(render_history(history, 5), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    with watched_page(browser, file) as page:
        yield show


def test_it_opens_on_the_largest_step_with_its_commit_and_include(show):
    step = show(LONG).locator("#step")
    expect(step).to_contain_text("Step 300")
    expect(step).to_contain_text("include/core.h:7 #include <regex>")


def test_a_click_near_a_step_chooses_it_over_its_quiet_neighbours(show):
    page = show(LONG)
    dot = page.locator("#curve .fall").bounding_box()
    page.mouse.click(dot["x"] + dot["width"] + 2, dot["y"])
    expect(page.locator("#step")).to_contain_text("Step 700")


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [(["ArrowRight"], 301), (["PageUp"], 700), (["End", "ArrowRight"], 1000), (["Home", "PageDown"], 1)],
)
def test_the_keyboard_moves_along_the_curve(show, keys, chosen):
    page = show(LONG)
    for key in keys:
        page.get_by_role("slider").press(key)
    expect(page.locator("#step b")).to_have_text(f"Step {chosen}")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", str(chosen))


def test_a_listed_commit_is_found_on_the_curve(show):
    page = show(LONG)
    page.locator("#best").get_by_role("button").press("Enter")
    expect(page.locator("#step")).to_contain_text("#include <regex> removed")
    expect(page.get_by_role("slider")).to_be_focused()


def test_each_component_has_its_own_curve(show):
    page = show(LONG)
    page.get_by_role("radio", name="src").check()
    expect(page.locator("#step")).to_contain_text("src: +12 s, to 82 s")
    page.get_by_role("radio", name="tests").check()
    expect(page.locator("#step")).to_contain_text("tests: still 30 s")
    expect(page.locator("#curve circle")).to_have_count(0)


def test_the_curve_follows_the_theme(show):
    page = show(LONG)
    stroke = "getComputedStyle(document.querySelector('.cost')).stroke"
    light = page.evaluate(stroke)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(stroke) != light


def test_a_phone_needs_no_sideways_scrolling(show):
    page = show(history_of([1, -1], {1: "unbroken" * 30}))
    page.set_viewport_size({"width": 340, "height": 640})
    page.wait_for_function("document.querySelector('.cost').getBoundingClientRect().right <= 340")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_subject_stays_text(show):
    subject = "</script><img src=x onerror=alert(1)> & <!--"
    page = show(history_of([1], {1: subject}))
    expect(page.locator("#step b")).to_have_text(subject)
    expect(page.locator("#dearest button")).to_have_text(subject)


def test_an_empty_history_says_why(show):
    expect(show(history_of([], cut_short="This clone is shallow.")).locator("main")).to_have_text(
        "This clone is shallow."
    )
