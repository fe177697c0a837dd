"""The workspace's viewer in Chromium."""

import pytest

from tests.web.conftest import browser  # noqa: F401
from tests.workspace.running import Person


@pytest.fixture
def tab(browser, server):  # noqa: F811
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    page, faults, addresses = browser.new_page(base_url=server.url), [], []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: addresses.append(request.url))
    page.expect = expect
    yield page
    page.context.close()
    assert not faults
    assert not any("htw_" in address for address in addresses)


def sign_in(tab, token):
    tab.goto("/")
    tab.get_by_label("Token").fill(token)
    tab.get_by_role("button", name="Sign in").click()


def test_signing_in_seeing_who_wrote_what_and_signing_out(tab, server):
    maria, omar = server.add("maria"), server.add("omar")
    id = maria.saves("Releases ship on Tuesdays.", title="Release day")
    omar.saves("Releases ship on Thursdays.", id=id)
    sign_in(tab, "htw_wrong")
    tab.expect(tab.get_by_role("alert")).to_contain_text("That token is wrong")
    sign_in(tab, omar.token)
    tab.expect(tab.get_by_text("Signed in as")).to_contain_text("omar")
    tab.expect(tab.get_by_role("link", name="Members")).to_have_count(0)
    tab.get_by_role("link", name="Release day").first.click()
    for member in ("maria", "omar"):
        tab.expect(tab.get_by_text(f"by {member}, as agent")).to_be_visible()
    assert tab.goto("/members").status == 403
    tab.expect(tab.get_by_role("alert")).to_contain_text("role admin")

    (cookie,) = tab.context.cookies()
    assert (cookie["httpOnly"], omar.token in cookie["value"]) == (True, False)
    tab.get_by_role("button", name="Sign out").click()
    tab.expect(tab.get_by_label("Token")).to_be_visible()
    tab.context.add_cookies([cookie])
    assert tab.goto(f"/memory/{id}").status == 401


def test_a_reviewer_approves_a_rule(tab, server):
    maria = server.add("maria")
    id = maria.saves("Never force-push.", enforce="deny command: git push --force")
    sign_in(tab, server.add("rita", "reviewer").token)
    tab.get_by_role("link", name="Inbox").first.click()
    tab.expect(tab.locator(".rules pre")).to_have_text("deny command: git push --force")
    tab.get_by_role("button", name="Approve").first.click()
    tab.expect(tab.get_by_role("status")).to_contain_text("Approved")
    assert maria("review", action="log", id=id)["entries"][0]["member"] == "rita"
    assert maria("review", action="audit")["rules_in_force"] == 1
    tab.get_by_role("button", name="Undo").click()
    tab.expect(tab.get_by_role("form", name="rule 1")).to_be_visible()
    assert (maria("review", action="audit").get("rules_in_force", 0), maria("review")["counts"]) == (0, {"rule": 1})


def test_an_admin_adds_changes_and_removes_a_member(tab, server):
    sign_in(tab, server.add("ada", "admin").token)
    tab.get_by_role("link", name="Members").click()
    form = tab.get_by_role("form", name="Add a member")
    form.get_by_label("Name").fill("<b>ci</b>")
    form.get_by_role("button", name="Add").click()
    tab.expect(tab.get_by_role("alert")).to_contain_text("'<b>ci</b>' can't name a member")
    form.get_by_label("Name").fill("ci")
    form.get_by_label("Role").select_option("reader")
    form.get_by_role("button", name="Add").click()
    ci = Person(server, tab.locator("#token").inner_text())
    assert ci("remember", text="Logs go to Loki.")["error"]["code"] == "role_too_low"

    row = tab.get_by_role("form", name="ci", exact=True)
    row.get_by_label("Role of ci").select_option("writer")
    row.get_by_role("button", name="Set role").click()
    tab.expect(tab.locator("#token")).to_have_count(0)
    assert ci.saves("Logs go to Loki.")
    row.get_by_role("button", name="New token").click()
    rotated = Person(server, tab.locator("#token").inner_text())
    assert (ci.post("status").status_code, rotated.post("status").status_code) == (401, 200)
    row.get_by_text("Remove…").click()
    row.get_by_role("button", name="Remove ci").click()
    tab.expect(row).to_have_count(0)
    assert rotated.post("status").status_code == 401
