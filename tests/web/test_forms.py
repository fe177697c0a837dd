"""Forms in the hands of someone who is quick, goes Back, or restarts the viewer. Each runs in both browsers."""

import threading
from urllib.parse import urlsplit

import pytest

from holdtrue.surfaces.web.app import Viewer

SAVE = "form[data-draft] button.primary"


def text_of(store, id):
    return store.show(id).memory.text


def test_back_does_not_get_round_a_newer_change(hands, store):
    id = store.remember("The cap is 30 seconds.", title="Cap").id
    hands.visit(f"/memory/{id}/edit")
    hands.type("#text", "The cap is 45 seconds.")
    hands.click(SAVE)
    hands.sees(".done", "Saved")
    store.remember("The cap is 60 seconds.", id=id)
    hands.back()
    hands.sees("h1", "Edit")
    hands.type("[name=tags]", "limits")
    hands.click(SAVE)
    hands.sees("[role=alert]", "changed after you opened it")
    hands.sees(".diff .added", "60 seconds")
    assert text_of(store, id) == "The cap is 60 seconds."
    hands.rest()
    hands.click(SAVE)
    hands.sees(".done", "Saved")
    assert (text_of(store, id), store.show(id).memory.tags) == ("The cap is 60 seconds.", ("limits",))


def test_a_refused_form_keeps_its_text_when_left(hands, store):
    id = store.remember("The cap is 30 seconds.").id
    hands.visit(f"/memory/{id}/edit")
    hands.type("#text", "My words")
    store.remember("The cap is 60 seconds.", id=id)
    hands.click(SAVE)
    hands.sees("[role=alert]", "changed after")
    hands.click("nav a[data-key='3']")
    hands.sees("h1", "Inbox")
    hands.back()
    hands.sees("#text", "My words")
    hands.visit(f"/memory/{id}/edit")
    hands.sees("#text", "My words")
    hands.click(".restored a")
    hands.sees("#text", "60 seconds")


def test_typed_text_outlives_a_restart(hands, viewer, store):
    id = store.remember("The cap is 30 seconds.").id
    hands.visit(f"/memory/{id}/edit")
    hands.type("#text", "The cap is 45 seconds.")
    viewer.stop()
    viewer.thread.join()
    again = Viewer(urlsplit(viewer.url).port)
    (thread := threading.Thread(target=again.run)).start()
    try:
        hands.click(SAVE)
        hands.sees("[role=alert]", "Nothing was saved")
        hands.sees("#text", "45 seconds")
        hands.open(again.url)
        hands.visit(f"/memory/{id}/edit")
        hands.rest()
        hands.click(SAVE)
        hands.sees("article", "45 seconds")
    finally:
        again.stop()
        thread.join()


@pytest.mark.parametrize("gap", [0, 0.2])
def test_a_double_click_saves_and_archives_once(hands, store, gap):
    id = store.remember("The cap is 30 seconds.").id
    hands.visit(f"/memory/{id}/edit")
    hands.type("#text", "The cap is 45 seconds.")
    hands.click(SAVE, times=2, gap=gap)
    hands.sees(".done", "Saved")
    hands.rest()
    hands.visit(f"/memory/{id}")
    hands.click(".heading button", times=2, gap=gap)
    hands.sees(".done", "Archived")
    hands.rest()
    assert (store.show(id).state, len(store.history(id).revisions)) == ("archived", 3)


@pytest.mark.parametrize("gesture", ["click", "key"])
def test_a_doubled_decision_is_one_that_is_named_in_view_and_can_be_undone(hands, store, gesture):
    for tree in ("ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"):
        store.acting_as("agent").remember(f"The {tree} service exists.", learned=True, force=True)
    hands.visit("/inbox?at=7")
    hands.until("document.activeElement.matches('.item')")
    if gesture == "key":
        hands.keys("aa", gap=0.15)
    else:
        hands.click(".item:focus-within button.primary", times=2, gap=0.15)
    hands.sees(".done", "Approved “The pine service exists”")
    hands.rest()
    assert hands.run("document.querySelector('.done').getBoundingClientRect().top") >= 0
    assert (store.inbox().count, store.status().memories) == (7, 1)
    hands.click(".done button")
    hands.sees(".done", "Undone")
    assert (store.inbox().count, store.status().memories) == (8, 0)


def test_a_repeat_that_lands_on_the_next_page_decides_nothing_but_a_later_one_does(hands, store):
    for tree in ("ash", "birch", "cedar"):
        store.acting_as("agent").remember(f"The {tree} service exists.", learned=True, force=True)
    hands.visit("/inbox")
    hands.until("document.activeElement.matches('.item')")
    hands.keys("a")
    hands.sees(".done", "ash")
    hands.until("document.activeElement.matches('.item')")
    hands.keys("a")
    hands.rest()
    assert store.inbox().count == 2
    hands.keys("a")
    hands.sees(".done", "birch")


def test_a_proposal_is_corrected_by_keyboard_and_the_correction_outlives_another_decision(hands, store):
    agent = store.acting_as("agent")
    id = agent.remember("Migrations lock the tabel.", learned=True).id
    agent.remember("Builds are cached by branch.", learned=True)
    hands.visit("/inbox")
    hands.until("document.activeElement.matches('.item')")
    hands.keys("e")
    hands.until("(document.activeElement.select(), true)")
    hands.keys("Migrations lock the table.")
    hands.click(".item + .item [value=r]")
    hands.sees(".done", "Rejected “Builds")
    hands.rest()
    hands.click(".item button.primary")
    hands.sees(".done", "Approved “Migrations lock the table”")
    assert text_of(store, id) == "Migrations lock the table."
