"""Headless Chromium, and a page that notes all that must never happen."""

import shutil
from contextlib import contextmanager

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
def watched_page(browser, folder):
    """The report in `folder`. Any error, dialog, broken image or request outside that folder fails the test."""
    troubles = []
    page = browser.new_page()
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(error.stack))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("requestfailed", lambda request: troubles.append(request.url))
    page.on("request", lambda request: request.url.startswith(folder.as_uri()) or troubles.append(request.url))
    page.goto((folder / "index.html").as_uri())
    yield page
    broken = "[...document.images].filter((image) => image.complete && !image.naturalWidth).map((image) => image.src)"
    assert troubles + page.evaluate(broken) == []
    page.close()
