"""Judging a reminder in the viewer."""


def test_a_reminder_is_judged_on_its_page_and_the_overview_sums_it_up(repo, store, hook, tab):
    id = store.remember("Ask Ops about the zebra first.", when=["command: make ship"]).id
    call = {"tool_name": "Bash", "tool_input": {"command": "make ship"}}
    assert hook("claude-code", "pre-tool", **call)
    tab.visit(f"/memory/{id}")
    tab.get_by_role("button", name="Was noise").click()
    tab.locator(".badge", has_text="no longer comes there").wait_for()
    assert hook("claude-code", "pre-tool", **call, session_id="s2") is None
    tab.visit("/")
    assert "1 reminder: 0 helped, 1 noise" in tab.locator("aside.stack").inner_text()
