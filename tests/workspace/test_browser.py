"""The workspace's viewer in Chromium."""

from tests.workspace.running import PASSWORD, Person


def sign_in(tab, person):
    name, _, value = person.cookie.partition("=")
    tab.context.add_cookies([{"name": name, "value": value, "url": person.server.url}])
    tab.goto("/")


def type_password(tab, name, password=PASSWORD):
    tab.get_by_label("Name").fill(name)
    tab.get_by_label("Password").fill(password)
    tab.get_by_role("button", name="Sign in", exact=True).click()


def accept(tab, link):
    tab.goto(link)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Sign in").click()
    tab.expect(tab.locator(".account")).to_be_visible()


def press(tab, name, role="button"):
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.keyboard.press("Shift")  # or a press in the same place, straight after a form, counts as a double click
    tab.get_by_role(role, name=name).first.click()


def invite(person):
    return f"/join?invitation={person.server.workspace.members.issue(person.member, invitation=True).invitation}"


def test_signing_in_seeing_who_wrote_what_and_signing_out(tab, server):
    maria, omar = server.add("maria"), server.add("omar")
    id = maria.saves("Releases ship on Tuesdays.", title="Release day")
    omar.saves("Releases ship on Thursdays.", id=id)
    tab.goto("/")
    type_password(tab, "omar", omar.token)
    tab.expect(tab.get_by_role("alert")).to_contain_text("A token is an agent's")
    accept(tab, invite(omar))
    tab.expect(tab.locator(".account")).to_contain_text("omar")
    tab.expect(tab.get_by_role("link", name="Members")).to_have_count(0)
    tab.get_by_role("link", name="Release day").first.click()
    for member in ("maria", "omar"):
        tab.expect(tab.get_by_text(f"by {member}, as agent")).to_be_visible()
    assert tab.goto("/members").status == 403
    tab.expect(tab.get_by_role("alert")).to_contain_text("role admin")

    (cookie,) = tab.context.cookies()
    assert (cookie["httpOnly"], omar.token in cookie["value"]) == (True, False)
    tab.get_by_role("button", name="Sign out").click()
    tab.expect(tab.get_by_label("Password")).to_be_visible()
    tab.context.add_cookies([cookie])
    assert tab.goto(f"/memory/{id}").status == 401


def test_a_reviewer_approves_a_rule(tab, server):
    maria = server.add("maria")
    id = maria.saves("Never force-push.", enforce="deny command: git push --force")
    sign_in(tab, server.add("rita", "reviewer"))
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
    sign_in(tab, server.add("ada", "admin"))
    tab.get_by_role("link", name="Members").click()
    form = tab.get_by_role("form", name="Add a member")
    form.get_by_label("Name").fill("<b>ci</b>")
    press(tab, "Add an agent")
    tab.expect(tab.get_by_role("alert")).to_contain_text("'<b>ci</b>' can't name a member")
    form.get_by_label("Name").fill("ci")
    form.get_by_label("Expires after").fill("2020-01-01")
    press(tab, "Add an agent")
    tab.expect(tab.get_by_role("alert")).to_contain_text("in the past")
    form.get_by_label("Expires after").fill("")
    form.get_by_label("Role").select_option("reader")
    press(tab, "Add an agent")
    ci = Person(server, tab.locator("#token").inner_text())
    assert ci("remember", text="Logs go to Loki.")["error"]["code"] == "role_too_low"

    row = tab.get_by_role("listitem", name="ci", exact=True)
    row.get_by_text("Change…").click()
    row.get_by_label("Role").select_option("writer")
    row.get_by_label("Only these projects").fill("shop")
    row.get_by_role("button", name="Save").click()
    tab.expect(tab.get_by_role("status")).to_have_text("ci has the role writer in shop.")
    assert ci.saves("Logs go to Loki.")
    row.get_by_text("New token or invitation…").click()
    assert ci.post("status").status_code == 200
    row.get_by_role("button", name="Reset, and make a token").click()
    rotated = Person(server, tab.locator("#token").inner_text())
    assert (ci.post("status").status_code, rotated.post("status").status_code) == (401, 200)
    row.get_by_text("Remove…").click()
    row.get_by_role("button", name="Remove ci").click()
    tab.expect(row).to_have_count(0)
    assert rotated.post("status").status_code == 401


def test_a_link_opens_after_signing_in_and_a_draft_outlasts_a_sign_in_but_no_sign_out(tab, server):
    maria = server.add("maria")
    accept(tab, invite(maria))
    tab.get_by_role("link", name="Write").click()
    tab.get_by_label("Text").fill("My quokka sleeps at noon.")
    server.workspace.members.credentials.revoke_all(maria.member.id, "sign_in")
    tab.get_by_role("button", name="Save").click()
    tab.get_by_role("link", name="Sign in again").click()
    type_password(tab, "maria")
    tab.expect(tab.get_by_label("Text")).to_have_value("My quokka sleeps at noon.")
    assert "quokka" in tab.evaluate("JSON.stringify(localStorage)")
    tab.get_by_role("button", name="Sign out").click()
    tab.expect(tab.get_by_label("Password")).to_be_visible()
    assert "quokka" not in tab.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_writer_does_a_days_work_on_a_phone(tab, server):
    maria, omar = server.add("maria"), server.add("omar")
    old = omar.saves("Releases ship on Tuesdays.", project="shop", type="decision")
    omar.saves("Payslips are made on the 25th.", project="payroll")
    tab.set_viewport_size({"width": 375, "height": 700})
    sign_in(tab, maria)

    press(tab, "Projects", "link"), press(tab, "shop", "link")
    tab.expect(tab.get_by_role("region", name="Decisions")).to_contain_text("Tuesdays")
    press(tab, "Memories", "link")
    tab.expect(tab.locator("#results")).not_to_contain_text("Payslips")
    press(tab, "Write", "link")
    tab.get_by_label("Text").fill("Releases ship on Fridays.")
    press(tab, "Save")
    tab.expect(tab.get_by_role("alert")).to_contain_text("Releases ship on Tuesdays.")
    press(tab, "Replace that memory")
    tab.expect(tab.get_by_role("status")).to_have_text("Saved for the team.")
    (new,) = omar.finds("releases", project="shop")
    assert new != old
    press(tab, "Change", "link"), press(tab, "Make it private")
    tab.expect(tab.locator("h1 + div")).to_contain_text("private")
    assert new not in omar.finds("releases")
    press(tab, "Connect", "link")
    tab.get_by_label("Name").fill("Codex")
    press(tab, "Make a token")
    assert new in Person(server, tab.locator("#token").inner_text()).finds("releases")
    press(tab, "Receipts", "link"), press(tab, "Inbox", "link")
