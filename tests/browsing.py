"""Headless Chromium, for the tests of pages."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu", *OFFLINE])


@contextmanager
def watched_page(browser, file):
    """Fails at the end if the page wrote to the console, or asked for anything but the file."""
    faults, page = [], browser.new_page()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))
    yield page
    page.close()
    assert not faults, faults
