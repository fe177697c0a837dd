"""The form for a new memory, choosing a project, changing who sees a memory, and a line's page."""

import html
import re

import pytest

from benchmarks.inside import Inside
from holdtrue.core.store import rulebook
from tests.web.pages import fields, notice, submit, titles, undo


def button(reply, name):
    return {name: html.unescape(re.search(rf'<button name="{name}" value="([^"]*)"', reply.text)[1])}


def test_a_new_memory_has_its_project_audience_cues_and_rules(ask, store, repo, home):
    store.init()
    here = {"applies_to": store.project.label}
    assert f'value="{store.project.label}" selected' in ask("/new").text
    form = {"text": "Never deploy with password=hunter2hunter2.", "when": "command: deploy\nreleasing", "tags": "ops"}
    page = submit(ask, "/new", {**form, **here, "enforce": "deny command: deploy"})
    (record,) = (entry.record for entry in store.catalog.all(store.refresh()))
    assert (record.visibility, record.when, record.tags) == ("project", ("command: deploy", "releasing"), ("ops",))
    assert ("hunter2" in record.text, "In force: deny command: deploy" in notice(page)) == (False, True)
    undo(ask, page)
    assert (store.catalog.count(store.refresh()), rulebook.load(home)) == (0, {})
    assert "Only you" in notice(submit(ask, "/new", {"text": "My salary review is in March.", **here}))
    assert "Only you" in notice(submit(ask, "/new", {"text": "Logs go to Loki.", "audience": "private", **here}))


@pytest.mark.parametrize(
    ("typed", "said", "pressed", "served"),
    [
        ({"text": "Releases ship on Tuesdays"}, "remembered already", "force", 2),
        ({"text": "Releases ship on Fridays."}, "conflicts", "supersedes", 1),
        ({"text": "We ship when it is ready.", "title": "release day", "type": "fact"}, "has this title", "id", 1),
    ],
)
def test_what_stops_a_new_memory_is_shown_in_the_form(ask, store, typed, said, pressed, served):
    id = store.remember("Releases ship on Tuesdays.", title="Release day", type="fact").id
    form = {**typed, "applies_to": store.project.label, "when": "releasing"}
    stopped = ask("/new", form)
    assert all(part in stopped.text for part in (said, typed["text"], "releasing", f"/memory/{id}"))
    assert store.require(id).record.text == "Releases ship on Tuesdays."
    submit(ask, "/new", form | button(stopped, pressed))
    texts = [entry.record.text for entry in store.catalog.all(store.refresh())]
    assert (len(texts), typed["text"] in texts) == (served, True)


def test_a_refused_form_keeps_its_text_and_replaces_nothing_that_changed(ask, store):
    id = store.remember("Releases ship on Tuesdays.", scope="user").id
    form = {"text": "Releases ship on <b>Fridays</b>."}
    for fault in ({"expires_at": "soon"}, {"enforce": "nonsense"}, {"audience": "team"}, {"applies_to": "gone"}):
        refused = ask("/new", form | fault)
        assert (refused.status, html.escape(form["text"]) in refused.text) == (400, True)
    form = {"text": "Releases ship on Fridays."}
    replacing = button(ask("/new", form), "supersedes")
    store.remember("Releases ship on Mondays.", id=id)
    assert (ask("/new", form | replacing).status, store.show(id).state) == (409, "ready")


def test_choosing_a_project_narrows_every_page(ask, store, make_repo, call):
    store.remember("The cart uses Redis.", title="Cart")
    store.acting_as("agent").remember("The cart needs an index.", learned=True)
    store.remember("Keep commits small.", title="Commits", scope="user")
    with Inside(project=make_repo("payroll")) as other:
        other.remember("We pay on the 25th. See [[Bank]].", title="Payday", type="decision")
        other.remember("Never run it by hand.", title="Bank", enforce="deny command: pay")
        label = other.project.label
    store.recall("cart")
    assert titles(ask("/projects").text) == ["payroll", "repo"]
    start = ask(f"/project?project={label}")
    assert all(part in start.text for part in ("Payday", "deny command: pay", "1 link"))
    chosen = {"Cookie": f"{ask.cookie}; {start.headers['set-cookie'].partition(';')[0]}"}
    for path in ("/", "/search", "/search?q=cart", "/graph", "/inbox", "/receipts"):
        said = ask(path, headers=chosen).text.replace('value="cart"', "")
        assert ("cart" in said.lower(), "cart" in ask(path).text.lower()) == (False, True), path
    assert set(titles(ask("/search", headers=chosen).text)) == {"Payday", "Bank", "Commits"}


def test_who_sees_a_memory_is_changed_after_a_preview(ask, store):
    store.init()
    id = store.remember("Ask ops@example.test for a key.", visibility="private").id
    store.remember("A key opens the vault.")
    assert len(titles(ask("/search?private=yes&q=key").text)) == ask("/search").text.count("badge private") == 1
    preview = ask(f"/memory/{id}/visibility")
    assert ("[REDACTED:email]" in preview.text, store.require(id).tree.visibility) == (True, "private")
    store.remember("Ask my doctor for a key.", id=id)
    assert ask(f"/memory/{id}/visibility", fields(preview) | {"to": "project"}).status == 409
    submit(ask, f"/memory/{id}/visibility", fields(ask(f"/memory/{id}/visibility")) | {"to": "project"})
    assert store.require(id).tree.visibility == "project"


def test_a_proposal_that_becomes_a_line_stays_private_and_is_edited_and_archived_on_its_page(ask, store, repo):
    store.init()
    details = {"visibility": "private", "when": "linting", "expires_at": "2999-01-01"}
    store.acting_as("agent").remember("The linter is flake8", learned=True, **details)
    assert "would lose its cues and expiry" in (card := ask("/inbox")).text
    assert "only its text" in notice(submit(ask, "/inbox", fields(card) | {"choice": "l"}))
    submit(ask, f"/memory/{store.lines_list().entries[0].handle}/line", {"text": "The linter is ruff"})
    (line,) = store.lines_list().entries
    assert (line.text, list(repo.glob(".holdtrue/lines.*"))) == ("The linter is ruff", [])
    assert notice(submit(ask, f"/memory/{line.handle}/line", {"action": "archive"})) == "Archived the line."
    assert store.lines_list().entries == ()
