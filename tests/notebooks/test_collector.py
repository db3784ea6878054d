"""Prove that the page tests can fail."""

import pytest
import yaml

from tests.notebooks.pages import ROOT, all_pages, reference_of
from tests.notebooks.refresh import refresh
from tests.scratch_book import write_page

EXPLORER = """import bothways as bw
@bw.explorer(sd=bw.Slider("sd", [1, 2]))
def bell(sd):
    line = bw.curve(bw.Normal(mean={mean}, sd=sd), (-5, 5))
    return bw.Scene(bw.Panel([line], xlabel="x", ylabel="y"), description="A bell.")
bell"""


def write(folder, result=2, printed=3, hidden=4, mean=0):
    cells = f"{result} / 7", f"print({printed})", f"x = {hidden}", EXPLORER.format(mean=mean)
    return write_page(folder, *cells, prose="It is {eval}`x`.")


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    pytester.makeini("[pytest]")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    options = "-p", "nbval.plugin", "-p", "tests.notebooks.collector", "--nbval-current-env", "book"
    return lambda: pytester.runpytest_subprocess(*options)


def test_a_changed_number_fails_wherever_it_is_shown(pytester, run):
    refresh(write(pytester.path), pytester.path)
    run().assert_outcomes(passed=5)
    write(pytester.path, result=2.000001, printed=30, hidden=40, mean=0.1)
    run().assert_outcomes(passed=1, failed=4)


def test_a_page_sees_nothing_of_the_one_before(pytester, run):
    first = write_page(pytester.path, "x = 1")
    second = first.with_name("later.md")
    second.write_text(first.read_text().replace("x = 1", "'x' in globals()"))
    for page in first, second:
        refresh(page, pytester.path)
    run().assert_outcomes(passed=2)


def test_a_page_without_a_current_reference_fails(pytester, run):
    page = write_page(pytester.path, "1")
    run().stdout.fnmatch_lines(["*has no reference*", "*1 failed*"])
    refresh(page, pytester.path)
    write_page(pytester.path, "1", "2")
    run().stdout.fnmatch_lines(["*has 2 cells, but its reference has 1*", "*1 failed*"])


def names_in(entries):
    for entry in entries:
        yield entry.get("file") or entry["glob"]
        yield from names_in(entry.get("sections", []))


def test_pages_contents_and_references_match():
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text())
    listed = [contents["root"], *names_in(contents["chapters"])]
    found = [sorted(ROOT.glob(f"{name}.md")) for name in listed]
    assert all(found)
    assert sorted(page for pages in found for page in pages) == all_pages()
    recorded = (ROOT / "tests" / "notebooks" / "reference").rglob("*.json")
    assert set(recorded) == set(map(reference_of, all_pages()))
