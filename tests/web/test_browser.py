"""The viewer as a person uses it, in Chromium."""

from playwright.sync_api import expect

RULE = "deny command: git push --force"


def text_of(store, id):
    return store.show(id).memory.text


def test_search_as_you_type_then_follow_a_backlink(tab, store):
    store.remember("Tag the commit, then deploy.", title="Release runbook", type="procedure")
    store.remember("Undo what the [[Release runbook]] did.", title="Rollback", type="fact")
    store.remember("Invoices are numbered by year.", title="Invoices")
    assert "token" not in tab.url
    tab.visit("/search")
    hits = tab.locator("#results .title")
    expect(hits).to_have_count(3)
    tab.keyboard.type("runbook")
    expect(hits).to_have_text(["Release runbook", "Rollback"])
    tab.get_by_label("Type").select_option("procedure")
    expect(hits).to_have_text(["Release runbook"])
    tab.get_by_role("searchbox").press("ArrowDown")
    tab.keyboard.press("Enter")
    tab.get_by_role("region", name="Backlinks").get_by_role("link", name="Rollback").click()
    expect(tab.locator("h1")).to_have_text("Rollback")
    tab.locator("article").get_by_role("link", name="Release runbook").click()
    expect(tab.locator("h1")).to_have_text("Release runbook")


def test_edit_then_restore_the_first_revision(tab, store):
    id = store.remember("Releases ship on Tuesday.", title="Releases").id
    tab.visit(f"/memory/{id}")
    tab.keyboard.press("e")
    tab.get_by_label("Text").fill("Releases ship on Friday.\nAsk first.")
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator("article")).to_contain_text("Friday")
    assert text_of(store, id) == "Releases ship on Friday.\nAsk first."
    expect(tab.locator("details[open] ins").last).to_have_text("Friday")
    tab.get_by_text("Revision 1", exact=True).click()
    tab.get_by_role("link", name="Go back to revision 1").click()
    tab.get_by_role("button", name="Restore this revision").click()
    expect(tab.locator("article")).to_have_text("Releases ship on Tuesday.")
    assert len(store.history(id).revisions) == 3


def test_an_outdated_edit_shows_the_diff_and_keeps_the_typed_text(tab, store):
    id = store.remember("The cap is 30 seconds.", title="Cap").id
    tab.visit(f"/memory/{id}/edit")
    tab.get_by_label("Text").fill("The cap is 45 seconds. </textarea>")
    store.remember("The cap is 60 seconds.", id=id)
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_role("alert")).to_contain_text("changed after you opened it")
    expect(tab.locator(".diff .added").last).to_contain_text("The cap is 60 seconds.")
    expect(tab.get_by_label("Text")).to_have_value("The cap is 45 seconds. </textarea>")
    assert text_of(store, id) == "The cap is 60 seconds."
    tab.get_by_role("button", name="Save mine over it").click()
    expect(tab.locator("article")).to_contain_text("45 seconds")


def test_merge_two_memories(tab, store):
    kept = store.remember("Staging needs the VPN.", title="Staging").id
    dropped = store.remember("Staging is wiped every night.", title="Nightly wipe", force=True).id
    store.remember("Seed again after the [[Nightly wipe]].", title="Fixtures")
    tab.visit(f"/memory/{kept}")
    tab.get_by_role("link", name="Merge").click()
    tab.locator("#results").get_by_role("link", name="Nightly wipe").click()
    tab.get_by_role("button", name="Merge").click()
    expect(tab.get_by_role("region", name="Backlinks")).to_contain_text("Fixtures")
    assert text_of(store, kept) == "Staging needs the VPN.\n\nStaging is wiped every night."
    assert (store.show(dropped).state, store.show(dropped).memory.superseded_by) == ("archived", kept)


def test_decide_proposals_by_keyboard(tab, store):
    for text in ("The sandbox rejects tiny amounts.", "Builds are cached by branch."):
        store.acting_as("agent").remember(text, learned=True)
    tab.keyboard.press("3")
    expect(tab.locator(".item").first).to_be_focused()
    tab.wait_for_load_state()
    tab.keyboard.press("j")
    tab.keyboard.press("a")
    expect(tab.get_by_role("status")).to_contain_text("Approved")
    assert [item.text for item in store.recall("builds cached").items] == ["Builds are cached by branch."]
    expect(tab.locator(".item")).to_be_focused()
    tab.wait_for_load_state()
    tab.keyboard.press("r")
    expect(tab.get_by_text("Nothing waits for you")).to_be_visible()
    assert store.status().memories == 1


def test_a_rule_is_shown_and_takes_a_second_key(tab, store, home):
    from holdtrue.core.store import rulebook

    store.acting_as("agent").remember("Never force-push.", enforce=[RULE])
    tab.visit("/inbox")
    expect(tab.locator(".item .rules pre")).to_have_text(RULE)
    expect(tab.locator(".item")).to_be_focused()
    tab.keyboard.press("a")
    tab.keyboard.press("a")
    expect(tab.get_by_role("button", name="Approve")).to_be_focused()
    assert not rulebook.load(home)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("Approved")
    assert [page["rules"] for page in rulebook.load(home).values()] == [[RULE]]


def test_filter_the_graph_and_click_a_node(tab, store):
    store.remember("We use Postgres.", title="Database", type="decision")
    store.remember("Dump it nightly.", title="Backups", type="procedure")
    store.link("Backups", "Database", rel="derived-from")
    tab.visit("/graph")
    expect(tab.locator(".edge text")).to_have_text("derived-from")
    tab.get_by_role("checkbox", name="procedure").uncheck()
    expect(tab.locator(".node:visible")).to_have_count(1)
    tab.get_by_role("link", name="Database").locator("circle").click()
    expect(tab.locator("h1")).to_have_text("Database")


def test_script_in_any_field_stays_text(tab, store):
    script = "\"'><img src=x onerror=document.title=1><script>document.title=1</script>"
    body = f"{script} [a](javascript:document.title=1) ![b](data:image/png;base64,AA) [[{script}]] [[x|{script}]]"
    id = store.remember(body, title=script, tags=[script], aliases=[script], links=[script]).id
    other = store.remember(f"See [[{script}]].", title="Other").id
    store.acting_as("agent").remember(f"Proposed {script}", learned=True)
    memory = f"/memory/{id}"
    for path in (
        "/",
        "/search?q=onerror",
        "/inbox",
        "/graph",
        f"{memory}/edit",
        f"{memory}/merge?other={other}",
        memory,
    ):
        tab.visit(path)
        assert "<img src=x" in tab.locator("main").text_content()
        assert tab.locator("main script, main img, main [onerror], a[href^='javascript'], a[href^='data']").count() == 0
    expect(tab.locator("h1")).to_have_text(script)


def test_the_theme_is_kept_and_no_page_is_wider_than_a_phone(tab, store):
    id = store.remember("`" + "wide" * 80 + "`\n\n    " + "code " * 80, title="long" * 60, tags=["t" * 200]).id
    light = tab.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    tab.get_by_role("button", name="Light or dark").click()
    tab.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/search", "/graph", f"/memory/{id}", f"/memory/{id}/edit"):
        tab.visit(path)
        expect(tab.locator("body")).not_to_have_css("background-color", light)
        assert tab.locator("html").evaluate("page => page.scrollWidth") <= 360, path
