"""Drive the Chromium on PATH, with the network shut off."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from bothways.publishing.pdf import CHROMIUM, DRAWN
from playwright.sync_api import sync_playwright

from tests.notebooks.pages import ROOT

SITE = ROOT / "_build" / "html"


def built(page):
    return SITE / page.relative_to(ROOT).with_suffix(".html")


@contextmanager
def chromium():
    """Yield one window. Its tabs share compiled scripts, which saves a fifth of each test."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_context()


class Tab:
    """A page that records every script error, failed file and attempt to reach outside."""

    def __init__(self, browser, *, width=1280, dark=False, server=None):
        self.page = browser.new_page()
        self.page.set_viewport_size({"width": width, "height": 900})
        # Smooth scrolling would make every click wait.
        self.page.emulate_media(color_scheme="dark" if dark else "light", reduced_motion="reduce")
        self.problems = []

        def outside(url):
            return (
                urlsplit(url).scheme not in ("file", "data", "blob")
                and urlsplit(url).netloc != server
            )

        def block(route):
            self.problems.append(f"outside request: {route.request.url}")
            route.abort()

        def log(message):
            if message.type == "error":
                self.problems.append(f"console: {message.text} at {message.location['url']}")

        self.page.route(outside, block)
        self.page.on("pageerror", lambda error: self.problems.append(f"script error: {error}"))
        self.page.on("console", log)

    def open(self, path):
        self.page.goto(path.as_uri())
        self.page.wait_for_function(DRAWN)
        self.page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
        return self.page


def readouts(picture):
    return dict(
        picture.locator(".bw-readouts div").evaluate_all(
            "boxes => boxes.map(box => [box.firstChild.textContent, box.lastChild.textContent])"
        )
    )
