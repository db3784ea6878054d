"""Print the built book with Chromium: python -m bothways.publishing.pdf FIRST_PAGE OUTPUT.

Chapters are printed one at a time and then bound, since the whole book at once takes gigabytes.
"""

import io
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, NameObject

from bothways.publishing import joining
from bothways.publishing.assets import static
from bothways.publishing.joining import Page

_BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser"  # the first is the lightest
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)
DRAWN = "!document.querySelector('.bw[data-packed]:not([data-ready])')"


class Press:
    """Prints parts of the book in turn, and keeps track of where their anchors fall."""

    def __init__(self, browser: Any, pages: list[Page]) -> None:
        self.browser, self.pages = browser, pages
        self.book = PdfWriter()
        self.sheets: dict[str, int] = {}
        self.places: dict[str, ArrayObject] = {}
        self.answers: list[list[str]] = []

    def printed(self, body: str, first_number: int | None) -> PdfReader:
        """Print some HTML, and keep the answers to its quick checks."""
        with tempfile.TemporaryDirectory() as folder, self.browser.new_page() as tab:
            file = Path(folder, "part.html")
            file.write_text(joining.document(body, self.pages, first_number), encoding="utf-8")
            tab.set_default_timeout(10 * 60 * 1000)
            tab.goto(file.as_uri())
            tab.wait_for_function(DRAWN)
            self.answers += tab.evaluate(static("print.js"))
            return PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))

    def add(self, body: str) -> None:
        """Add numbered sheets at the end."""
        start = len(self.book.pages)
        part = self.printed(body, start + 1)
        for sheet in part.pages:
            self.book.add_page(sheet)
        for name, place in part.named_destinations.items():
            number = start + (part.get_destination_page_number(place) or 0)
            sheet_id = self.book.pages[number].indirect_reference
            self.sheets[name.lstrip("/")] = number
            self.places[name.lstrip("/")] = ArrayObject([sheet_id, *place.dest_array[1:]])

    def bind(self) -> PdfWriter:
        """Add the bookmarks and the front matter, and point the links at their sheets."""
        book, chapter = self.book, None
        for page in self.pages:
            bookmark = book.add_outline_item(
                title=page.title,
                page_number=self.sheets[page.anchor],
                parent=None if page.opens_chapter else chapter,
            )
            chapter = bookmark if page.opens_chapter else chapter
        front = self.printed(joining.front_matter(self.pages, self.sheets), None).pages
        for number, sheet in enumerate(front):
            book.insert_page(sheet, index=number)
        book.set_page_label(0, len(front) - 1, style=NameObject("/r"))  # type: ignore[arg-type]
        book.set_page_label(len(front), len(book.pages) - 1, style=NameObject("/D"))  # type: ignore[arg-type]
        links: list[Any] = [link for sheet in book.pages for link in sheet.annotations or []]
        for link in (link.get_object() for link in links):
            address = link.get("/A", {}).get("/URI", "")
            if address.startswith(joining.INTERNAL):
                del link["/A"]
                link[NameObject("/Dest")] = self.places[address.removeprefix(joining.INTERNAL)]
        book.add_metadata({"/Title": "Bothways"})
        return book


def write_pdf(pages: list[Page], output: Path) -> None:
    """Print the pages, between a table of contents and the answers to their quick checks."""
    with sync_playwright() as playwright:
        press = Press(playwright.chromium.launch(executable_path=CHROMIUM), pages)
        for chapter in joining.chapters(pages):
            press.add(chapter)
        press.add(joining.back_matter(press.answers))
        press.bind().write(output)


if __name__ == "__main__":
    if CHROMIUM is None:
        sys.exit("Printing needs Chromium, and there is no `chromium` on PATH.")
    first, output = map(Path, sys.argv[1:])
    write_pdf(list(joining.read_pages(first)), output)
    print(f"Wrote {output}")
