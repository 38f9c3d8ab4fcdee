"""Headless Chromium, and a page that notes all that must never happen."""

import re
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    """One context for all pages, which then open faster."""
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH: install the packages in tools/debian-test.txt"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser.new_context(viewport={"width": 1400, "height": 900})


@contextmanager
def watched_page(browser, folder, size=None, absent=None):
    """The report in `folder`. Any error, dialog, broken image or request outside that folder fails the test.

    `absent` is a pattern for the files that the page may look for in vain.
    """
    troubles = []
    page = browser.new_page()
    if size:
        page.set_viewport_size({"width": size[0], "height": size[1]})
    page.on(
        "console", lambda message: message.type == "error" and troubles.append(str(message.location) + message.text)
    )
    page.on("pageerror", lambda error: troubles.append(error.stack))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    # The browser aborts the pictures that are still loading when a test goes back or reloads.
    page.on("requestfailed", lambda request: request.failure == "net::ERR_ABORTED" or troubles.append(request.url))
    page.on("request", lambda request: request.url.startswith(folder.as_uri()) or troubles.append(request.url))
    page.goto((folder / "index.html").as_uri())
    yield page
    broken = "[...document.images].filter((image) => image.complete && !image.naturalWidth).map((image) => image.src)"
    unexpected = [one for one in troubles if not (absent and re.search(absent, one))] + page.evaluate(broken)
    assert not unexpected, unexpected
    page.close()


def open_pair(page, case, backend):
    page.goto(f"{page.url.partition('#')[0]}#{urlencode({'case': case, 'backend': backend})}")
    expect(page.locator("h1")).to_contain_text(f"on {backend}")
    expect(page.locator(".verdict")).to_have_count(4)
