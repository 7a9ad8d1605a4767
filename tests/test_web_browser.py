"""The workbench's main paths, in headless Chromium."""

import os
import shutil
from types import SimpleNamespace
from uuid import uuid4

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from workbench import FIRST, HOSTILE, drawing_set, serving, sheet

from inkgraph import Archive
from inkgraph.synthetic import SYMBOLS, example

CORNERS = """async (box) => {
  const { stage } = await import("./js/stage.js");
  await stage.show(stage.sheet);
  const { left, top } = document.getElementById("viewer").getBoundingClientRect();
  const corners = [box.slice(0, 2), box.slice(2)].map((corner) => stage.viewer.projection()(...corner));
  return corners.map(([x, y]) => [left + x, top + y]);
}"""
PATIENCE = 180_000  # milliseconds: a first search may have to compile


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no `chromium` on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def site(browser, database, tmp_path_factory):
    with Archive(f"test-{uuid4().hex}") as archive:
        boxes = drawing_set(archive, folder := tmp_path_factory.mktemp("set"))
        with serving(archive.name) as (url, _):
            yield SimpleNamespace(url=url, archive=archive, boxes=boxes, folder=folder)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 760}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        yield page
        assert not faults and not page.inner_text("#toasts")


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def drag_on(page, selector, start, end):
    """From and to shares of an element's width and height."""
    box = page.locator(selector).bounding_box()
    drag(page, *((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)))


def box_on_sheet(page, box):
    expect(page.locator("#sheet-name")).not_to_be_empty()
    drag(page, *page.evaluate(CORNERS, box))


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def search_in(page, pattern):
    page.get_by_label("Search in").fill(pattern)
    page.keyboard.press("Enter")


def expect_total(page, total):
    expect(page.locator(".total:not(.busy) b")).to_have_text(str(total))


def test_box_review_keep_and_export(page, site):
    page.goto(site.url)
    box_on_sheet(page, site.boxes[0])
    expect_total(page, 5)
    expect(page.locator(".sheet")).to_have_text(["a.png3", f"{HOSTILE}2"])
    press(page, "Add a missed one")
    box_on_sheet(page, site.boxes[4])
    expect_total(page, 6)
    page.locator(".card").first.click()
    for key in "rra":
        page.keyboard.press(key)
    expect_total(page, 4)
    page.get_by_label("Name").fill("<b>Pump</b>")
    page.keyboard.press("Enter")
    expect(page.locator(".chip")).to_contain_text("<b>Pump</b>")

    page.reload()
    press(page, "<b>Pump</b>")
    expect_total(page, 4)
    search_in(page, "a.png")
    expect(page.locator(".card")).to_have_count(3 + 1)
    search_in(page, "")
    expect_total(page, 4)
    page.get_by_role("slider").fill("1")
    expect_total(page, 2)
    press(page, "Counts")
    with page.expect_download() as download:
        press(page, "CSV")
    assert "<b>Pump</b>,all,,2,2" in download.value.path().read_text()

    press(page, "Cypher")
    for label in page.get_by_label("Examples").locator("option").all_inner_texts():
        with page.expect_response("**/api/cypher") as answer:
            page.get_by_label("Examples").select_option(label=label)
        assert answer.value.ok
    expect(page.locator(".answer tr")).to_have_count(1 + 4)


def test_a_search_and_its_export_keep_to_the_chosen_files(page, site):
    page.goto(site.url)
    box_on_sheet(page, site.boxes[2])
    expect_total(page, 2)
    search_in(page, "b *.png")
    expect_total(page, 1)
    expect(page.locator(".sheet:not(.outside)")).to_have_text([f"{HOSTILE}1"])
    search_in(page, "nothing.pdf")
    expect(page.locator("#toasts")).to_contain_text("no document in the archive")
    expect(page.get_by_label("Search in")).to_have_value("b *.png")
    page.locator("#toasts").evaluate("(toasts) => toasts.replaceChildren()")

    page.get_by_label("Name").fill("Bed")
    page.keyboard.press("Enter")
    press(page, "Counts")
    with page.expect_download() as download:
        press(page, "CSV")
    site.archive.library.remove("Bed")
    assert "Bed,all,,1,0" in download.value.path().read_text()


def test_a_picture_is_cleaned_and_no_match_is_said(page, site, tmp_path):
    page.goto(site.url)
    for name in ("resistor", "bed"):
        Image.fromarray(example(SYMBOLS[name])).save(tmp_path / f"{name}.png")
    page.locator("input[type=file]").set_input_files(tmp_path / "resistor.png")
    expect(page.locator(".nothing")).to_contain_text("No match")
    page.locator("input[type=file]").set_input_files(tmp_path / "bed.png")
    expect_total(page, 2)
    press(page, "Rub out clutter")
    page.get_by_label("Size").fill("90")
    for y in range(7):
        drag_on(page, ".eraser", (0.02, 0.02 + y * 0.16), (0.98, 0.02 + y * 0.16))
    press(page, "Search again")
    expect(page.locator(".nothing")).to_contain_text("blank")


def test_discovered_symbols_words_and_similar_pages(page, site):
    sheet(site.folder / "c.png", [*FIRST, "hob"])
    site.archive.ingest(site.folder, workers=1)
    page.goto(site.url)
    press(page, "Discover")
    press(page, "Discover symbols")
    page.get_by_label("Name").first.fill("first")
    with page.expect_response("**/api/discovery/1"):
        page.keyboard.press("Enter")
    assert site.archive.discovered().symbols[0].name == "first"

    press(page, "Words")
    box_on_sheet(page, site.boxes[0])
    expect(page.locator(".nothing")).to_contain_text("--kind handwriting")

    press(page, "Similar")
    press(page, "Like a sketch")
    drag_on(page, ".sketch", (0.1, 0.1), (0.3, 0.4))
    press(page, "Find pages")
    expect(page.locator(".card").first).to_be_visible()
    press(page, "Revisions and copies")
    press(page, "Like this sheet")
    revision = page.locator(".card:has(button)", has_text="c.png")
    revision.hover()
    revision.get_by_role("button").click()
    expect(page.locator("dialog")).to_contain_text("1 added (blue), 0 removed")


def test_a_moved_file_an_empty_archive_and_a_lost_database_are_explained(page, site, tmp_path):
    page.goto(site.url)
    with page.expect_response("**/layers/source/0/0/0*") as tile:
        page.get_by_label("Original").check()
    assert tile.value.ok
    (site.folder / "a.png").rename(tmp_path / "a.png")
    page.reload()
    expect(page.locator("#trouble")).to_contain_text("has been moved or deleted")

    with serving(f"test-{uuid4().hex}") as (url, app):
        page.goto(url)
        expect(page.locator("#screen")).to_contain_text("inkgraph ingest FOLDER")
        app.state.workbench.archive.close()  # other tests still need the server itself
        page.reload()
        press(page, "Start it and reconnect")
        expect(page.locator("#screen")).to_contain_text("No drawings yet")
