"""Every built page, opened from file:// as a reader without a network would."""

import ast
import contextlib
import re

import bothways as bw
import numpy as np
import pytest
from bothways import course
from playwright.sync_api import expect

from tests.browser.driver import SITE, Tab, built, readouts
from tests.notebooks.pages import ROOT, all_pages, code_cells

every_page = pytest.mark.parametrize("source", all_pages(), ids=lambda p: str(p.relative_to(ROOT)))

PROSE = """() => {
    const copy = document.querySelector("article").cloneNode(true);
    copy.querySelectorAll("pre, code, mjx-container, script, style").forEach(part => part.remove());
    return copy.textContent;
}"""
TOO_WIDE = """() => {
    const folded = "toggle-hidden";
    document.querySelectorAll(`.${folded}`).forEach(part => part.classList.remove(folded));
    const WIDE = ".bw, div.math, div.math > *, .pst-scrollable-table-container";
    document.querySelectorAll("details.bw-fold").forEach(part => { part.open = true; });
    return [document.documentElement, ...document.querySelectorAll(WIDE)]
        .filter(part => part.clientWidth && part.scrollWidth > part.clientWidth + 2)
        .map(part => `${part.scrollWidth} > ${part.clientWidth}: ${part.textContent.slice(0, 80)}`);
}"""
SLIDE = """(sliders, positions) => sliders.forEach((slider, i) => {
    slider.value = positions[i];
    slider.dispatchEvent(new Event("input", {bubbles: true}));
})"""


@pytest.fixture(autouse=True)
def _site(browser):
    assert SITE.exists(), "Run `make book` first."


@pytest.fixture(scope="module")
def tab(browser):
    """One tab tours every page, since it keeps the scripts that it has compiled."""
    return Tab(browser)


def shown_by(source):
    """Run a page's code here, and return the value that each cell ends with."""
    names, values = {}, []
    for cell in code_cells(source):
        tree = ast.parse(cell.source)
        last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
        raises = "raises-exception" in cell.metadata.get("tags", [])
        with contextlib.suppress(*[Exception] * raises):
            exec(compile(tree, str(source), "exec"), names)
            if last:
                values.append(eval(compile(ast.Expression(last.value), str(source), "eval"), names))
    return values


@every_page
def test_page(source, tab, monkeypatch):
    monkeypatch.chdir(source.parent)  # an exercise looks for its bank from there
    values = shown_by(source)
    tab.problems.clear()
    tab.page.goto("about:blank")  # or widening would draw the last page again
    tab.page.set_viewport_size({"width": 1280, "height": 900})
    page = tab.open(built(source))
    assert (
        re.findall(r".{0,20}(?:\\[a-zA-Z(\[]|\$|\{eval\}|```).{0,20}", page.evaluate(PROSE)) == []
    )
    assert page.locator("mjx-merror, mjx-mtext[style*='red']").count() == 0

    scenes = [value for value in values if isinstance(value, bw.Scene)]
    assert page.locator("[data-bw=figure]").count() == len(scenes)
    explorers = [value for value in values if isinstance(value, bw.Explorer)]
    if not source.is_relative_to(ROOT / "book"):
        check_exercises(source, values, page)
    elif "reference" not in source.relative_to(ROOT).parts:
        check_question(values[-1], page.locator(".bw-check").last)
    for explorer, element in zip(explorers, page.locator("[data-bw=explorer]").all(), strict=True):
        check_explorer(explorer, element)
    assert page.locator(".bw path[d*='NaN']").count() == 0

    page.set_viewport_size({"width": 375, "height": 800})
    for _ in range(3):  # frames, in which the plots are drawn again
        page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate(TOO_WIDE) == []
    assert tab.problems == []


def check_explorer(explorer, element):
    sliders, inputs = list(explorer.sliders.values()), element.locator("input").all()
    picture = element.locator(".bw-panels")
    assert picture.get_attribute("aria-label") == explorer().description
    assert readouts(element) == explorer().readouts != {}
    for slider, control in zip(sliders, inputs, strict=True):
        before = picture.inner_html()
        control.press("ArrowLeft" if slider.start else "ArrowRight")
        assert picture.inner_html() != before, f"{slider.label} changes nothing"
        control.fill(str(slider.start))
    rng = np.random.default_rng(0)
    for _ in range(4):
        positions = [int(rng.integers(len(slider.values))) for slider in sliders]
        element.locator("input").evaluate_all(SLIDE, positions)
        assert readouts(element) == explorer.scene_at(positions).readouts


def check_exercises(source, values, page):
    verdicts = [value for value in values if isinstance(value, course.Verdict)]
    outcomes = [mark.outcome for verdict in verdicts for mark in verdict.parts.values()]
    marks = page.locator(".bw-marks [data-outcome]")
    assert marks.evaluate_all("marks => marks.map(mark => mark.dataset.outcome)") == outcomes
    if source.parent.name == "solutions":
        assert page.locator(".bw-marks:visible").count() == 0
    page.locator(".bw-fold > summary").evaluate_all("each => each.forEach(one => one.click())")
    assert page.locator(".bw-marks:visible").count() == len(verdicts)


def test_a_section_leads_to_its_exercise_and_that_to_its_solution(new_tab):
    page = new_tab().open(built(ROOT / "book" / "01-introduction" / "seventh-birth.md"))
    page.locator("#exercises").get_by_role("link", name="Two inspectors").click()
    expect(page.locator("h1").last).to_contain_text("Exercises for chapter 1")
    page.locator("#two-inspectors").get_by_role("link", name="Solution").click()
    expect(page.locator("h1").last).to_contain_text("Solutions for chapter 1")
    expect(page.locator("#two-inspectors h2")).to_be_in_viewport()


def check_question(check, form):
    verdict, content = form.locator(".bw-verdict"), check.content
    if "options" in content:
        tries = [(i, i == content["answer"], why) for i, (_, why) in enumerate(content["options"])]
    else:
        tries = [(value, False, why) for value, _, why in content["mistakes"]]
        tries.append((content["shown"], True, content["reason"]))
    for answer, right, reason in tries:
        if "options" in content:
            form.locator("input").nth(answer).check()
        else:
            form.locator("input").fill(str(answer))
        form.get_by_role("button", name="Check").click()
        expect(verdict).to_have_attribute("data-outcome", "right" if right else "wrong")
        expect(verdict).to_contain_text(reason)


def test_the_front_page_opens_on_an_explorer(new_tab):
    page = new_tab().open(built(ROOT / "book" / "index.md"))
    plot = page.locator("[data-bw=explorer] .bw-plot").first.bounding_box()
    assert plot["y"] + plot["height"] < 900


def test_search_and_the_phone_menu(new_tab):
    tab = new_tab(width=375)
    page = tab.open(built(ROOT / "book" / "index.md"))
    page.locator(".primary-toggle:visible").click()
    expect(page.locator(".bd-links a:visible", has_text="Introduction")).to_be_in_viewport()
    page.goto(f"{(SITE / 'search.html').as_uri()}?q=stopping")
    expect(page.locator("#search-results")).to_contain_text("The seventh birth")
