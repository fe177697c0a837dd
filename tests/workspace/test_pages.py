"""What the viewer offers each role, and the team's receipts."""

import re

import pytest

from holdtrue.surfaces.web import app
from tests.web.pages import notice


@pytest.mark.parametrize("role", ["reader", "writer"])
def test_no_page_offers_what_the_role_can_not_do_or_a_laptops_command(server, role):
    maria, rita, member = server.add("maria"), server.add("rita", "reviewer"), server.add("omar", role)
    paths = [route.path for route in app.routes() if "GET" in getattr(route, "methods", ()) and "{" not in route.path]
    empty = [member.page(path).text for path in paths]
    plain, own = maria.saves("Logs go to Loki."), member.saves("My locker is number 12.")
    rita.decides(rule := maria.saves("Never force-push.", enforce="deny command: git push --force"))
    maria.saves("Builds need 8 GB of memory.", learned=True, project="shop")
    line = maria("admin", action="lines", op="add", text="The linter is ruff")["handle"]
    pages = {id: member.page(f"/memory/{id}").text for id in (plain, own, rule, line)}
    assert ["Archive" in pages[id] for id in (own, plain, line, rule)] == [
        True,
        role == "writer",
        role == "writer",
        False,
    ]
    assert ["badge private" in pages[id] for id in (own, plain)] == [True, False]
    inbox = member.page("/inbox").text
    assert ('name="choice"' in inbox, "A reviewer decides" in inbox, "Applies in shop only" in inbox) == (
        False,
        True,
        True,
    )
    assert ('value="team"' in member.page("/new").text) == (role == "writer")
    assert not re.search(
        r"holdtrue [a-z]", " ".join([*empty, *pages.values(), *(member.page(path).text for path in paths)])
    )


def test_a_readers_memory_and_a_writers_rule_wait_for_a_reviewer(server):
    ci, maria, rita = server.add("ci", "reader"), server.add("maria"), server.add("rita", "reviewer")
    rita.saves("The builds are slow.", title="Builds", visibility="private")
    proposal = {"text": "Builds need 8 GB.", "title": "Builds", "audience": "proposal", "new_project": "shop"}
    assert ci.page("/new", proposal | {"audience": "team"}).status_code == 403
    for person, form in (
        (ci, proposal),
        (maria, {"text": "Never force-push.", "enforce": "deny command: git push -f"}),
    ):
        assert notice(person.page(person.page("/new", form).headers["location"])).startswith("Proposed")
    for item in rita("review")["items"]:
        rita.decides(item["id"])
    (id,) = maria.finds("builds", project="shop")
    assert maria("review", action="explain", id=id)["origin"]["author"] == "ci"
    assert maria("review", action="audit")["rules_in_force"] == 1


def test_a_form_that_is_sent_after_the_sign_in_ended_keeps_its_text(server):
    headers = {"origin": server.url, "referer": f"{server.url}/new"}
    page = server.http.post("/new", data={"text": "My <quokka> sleeps."}, headers=headers)
    assert all(part in page.text for part in ("Sign in again", "My &lt;quokka&gt; sleeps.", 'name="next" value="/new"'))


def test_the_teams_receipts_are_totals_over_all_processes_that_name_nobody(serve, database):
    one = serve(database)
    other = serve(database, "other" if database else "server")
    maria, omar, guest = one.add("maria"), one.add("omar"), one.add("guest", projects="blog")
    id, note = maria.saves("Logs go to Loki.", project="shop"), omar.saves("My logs are in the blue notebook.")
    assert {*omar.finds("logs", limit=5), *omar.at(other).finds("logs", limit=5)} == {id, note}
    omar("review", action="helped", id=id), omar.at(other)("review", action="noise", id=note)
    other.workspace.keep_up()
    totals = [{"id": id, "title": "Logs go to Loki", "given": 2, "helped": 1, "noise": 0}]
    assert maria("review", action="receipt")["team"] == maria("review", action="receipt", id=id)["team"] == totals
    page = maria.page(f"/receipts?memory={id}").text
    assert ("<td>2</td>" in page, "No agent has" in page, "omar" in page) == (True, False, False)
    assert "team" not in guest("review", action="receipt")
