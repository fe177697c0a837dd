"""An imported vault in Chromium: its graph under a real pointer, its headings and its images."""

import base64
import itertools
import random

import pytest
from playwright.sync_api import expect

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
BOXES = "texts => texts.map(text => text.getBoundingClientRect().toJSON()).filter(box => box.width)"


@pytest.fixture
def vault(store, tmp_path):
    """vault(count) imports that many notes with long titles, linked mostly to a few hubs."""

    def make(count):
        draw, folder = random.Random(0), tmp_path / "vault"
        folder.mkdir()
        for n in range(count):
            links = " ".join(f"[[note-{int(count * draw.random() ** 3)}]]" for _ in range(4))
            (folder / f"note-{n}.md").write_text(f"# A rather long title for note {n}\n\n{links}")
        store.import_path(folder)

    return make


def test_pointing_at_a_hub_and_clicking_opens_that_hub(tab, store, vault):
    vault(90)
    for hub in store.graph(limit=5).hubs:
        tab.visit("/graph")
        box = tab.get_by_role("link", name=hub.title, exact=True).locator("circle").bounding_box()
        tab.mouse.move(box["x"] - 60, box["y"] - 40)
        tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=12)
        for one, other in itertools.combinations(tab.locator(".node text").evaluate_all(BOXES), 2):
            apart = one["right"] <= other["left"] or other["right"] <= one["left"]
            assert apart or abs(one["top"] - other["top"]) >= 12
        tab.mouse.down()
        tab.mouse.up()
        expect(tab.locator("h1")).to_have_text(hub.title)


def test_after_back_the_drawing_the_count_and_the_boxes_agree(tab, store, vault):
    vault(5)
    store.remember("We use Postgres.", title="Database", type="decision")
    tab.visit("/graph")
    tab.get_by_role("checkbox", name="note").uncheck()
    tab.get_by_role("link", name="Database").locator("circle").click()
    expect(tab.locator("h1")).to_have_text("Database")
    tab.go_back()
    expect(tab.get_by_role("checkbox", name="note")).not_to_be_checked()
    expect(tab.locator(".node:visible")).to_have_count(1)
    expect(tab.locator(".heading p")).to_contain_text("1 of 6 memories and pages, with 0 links")


def test_a_type_that_the_cut_left_out_can_be_reached(tab, store, vault):
    store.remember("We use Postgres.", title="Database", type="decision")
    vault(170)
    tab.visit("/graph")
    tab.get_by_role("link", name="0 of 1", exact=True).click()
    expect(tab.locator(".node")).to_have_count(1)
    tab.get_by_role("checkbox", name="note").click()
    expect(tab.locator(".node")).to_have_count(150)


def test_headings_images_and_html_of_an_imported_page(tab, ask, store, tmp_path):
    (folder := tmp_path / "vault" / "assets").mkdir(parents=True)
    (folder / "dot one.gif").write_bytes(PIXEL)
    (tmp_path / "outside.gif").write_bytes(PIXEL)
    filler = "A paragraph.\n\n" * 60
    (folder.parent / "far.md").write_text(f"# Far\n\n{filler}## What's next\n\n{filler}")
    images = '![a](assets/dot%20one.gif) ![[dot one.gif]] <img src="assets/dot one.gif"> ![b](../outside.gif)'
    links = "[down](#the-end) [[far#What's next]]"
    text = f"# Near\n\n<!-- unseen -->\n\n{links} <kbd>Esc</kbd> {images}\n\n{filler}## The end"
    (folder.parent / "near.md").write_text(text)
    store.import_path(folder.parent)
    tab.visit("/memory/Near")
    expect(tab.locator("article")).not_to_contain_text("unseen")
    expect(tab.locator("article kbd")).to_have_text("Esc")
    assert tab.locator("article img").evaluate_all("images => images.map(image => image.naturalWidth)") == [1, 1, 1]
    assert ask("/memory/Near/image?name=../outside.gif").status == 404
    tab.get_by_role("link", name="down").click()
    expect(tab.get_by_role("heading", name="The end")).to_be_in_viewport()
    tab.get_by_role("link", name="far#What's next").click()
    expect(tab.get_by_role("heading", name="What's next")).to_be_in_viewport()
