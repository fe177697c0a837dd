"""Whose a memory is, and who gets to read it."""

import html
import re

from tests.workspace.running import file_of


def teams_entries(server):
    rows = server.workspace.database.run("SELECT key, value FROM holdtrue_entries WHERE owner = ''")
    return " ".join(f"{key} {bytes(value or b'').decode()}" for key, value in rows)


def whole_file(person, id):
    return html.unescape(
        re.search(r'(?s)<textarea id="text".*?>\n(.*?)</textarea>', person.page(f"/memory/{id}/edit?file=yes").text)[1]
    )


def test_what_is_private_or_personal_reaches_nobody_else_by_any_tool(server):
    maria, rita = server.add("maria"), server.add("rita", "reviewer")
    note = maria.saves("The quokka sleeps at noon.", title="Plan", visibility="private")
    assert maria.saves("The quokka sleeps at one.", title="Plan") == note
    maria("remember", text="The quokka sleeps at two.", title="Plan", learned=True)
    maria("remember", text="The quokka eats leaves.", supersedes=note, learned=True)
    maria("remember", text="My quokka is ill.", learned=True)
    maria("admin", action="lines", op="add", text="The quokka is in room 4", visibility="private")
    maria("admin", action="propose_memories", text="Always feed the quokka first.", visibility="private")
    maria("admin", action="propose_memories", text="From now on remember that I prefer a quokka at my desk.")
    assert "quokka" not in teams_entries(server) + rita.page("/inbox").text


def test_a_members_preference_is_in_no_other_brief_as_the_readers_own(server, store, join):
    maria, omar = server.add("maria"), server.add("omar")
    own = maria.saves("I prefer terse answers.")
    shared = maria.saves("I prefer tabs in Makefiles.", visibility="team")
    join(omar)
    assert "standing preferences" in maria("recall")["brief"]
    for brief in (omar("recall")["brief"], store.recall().brief):
        assert (own in brief, "standing preferences" in brief) == (False, False)
        assert f"(said by maria) [{shared}]" in brief


def test_no_field_claims_another_member_and_addresses_are_kept_whole(server, store, join, home):
    one, other = server.add("sam@a.test"), server.add("sam@b.test")
    id = one.saves("Ask ops@example.test for a key.")
    typed = whole_file(other, id)
    assert ("author: sam@a.test" in typed, "ops@example.test" in typed) == (True, False)
    for claim in ("author: maria", "author: sam@b.test", ""):
        form = {"file": "yes", "version": other.version_of(id), "text": typed.replace("author: sam@a.test", claim)}
        assert "is the member who first saved it" in other.page(f"/memory/{id}/edit", form).text
    form["text"] = typed.replace("a key", "two keys")
    assert "redacted" not in other.page(f"/memory/{id}/edit", form).headers["location"]
    assert 'data-member="sam@b.test"' in other.page("/").text  # drafts are kept under it

    join(other)
    file = file_of(home, id)
    file.write_text(file.read_text().replace("author: sam@a.test", "author: sam@b.test"))
    file.with_name("new.md").write_text("---\nid: new\nauthor: maria\n---\nLogs go to Loki.")
    join(other)
    authors = [one("review", action="explain", id=each)["origin"]["author"] for each in (id, "new")]
    assert authors == ["sam@a.test", "sam@b.test"]


def test_editing_the_visibility_line_is_refused(server):
    maria = server.add("maria")
    id = maria.saves("Logs go to Loki.")
    text = whole_file(maria, id).replace("visibility: team", "visibility: private").replace("Loki.", "a quokka.")
    refused = maria.page(f"/memory/{id}/edit", {"file": "yes", "version": maria.version_of(id), "text": text})
    assert (refused.status_code, "quokka" in refused.text, "quokka" in teams_entries(server)) == (400, True, False)


def test_its_author_or_a_reviewer_makes_a_memory_private_in_the_viewer(server):
    maria, omar, rita = server.add("maria"), server.add("omar"), server.add("rita", "reviewer")
    for person, status in ((omar, 403), (maria, 303), (rita, 303)):
        id = maria.saves(f"Build {status} of {person.member.name} is green.", force=True)
        assert (f"{id}/visibility" in person.page(f"/memory/{id}").text) == (status == 303)
        moved = person.page(f"/memory/{id}/visibility", {"to": "private", "version": person.version_of(id)})
        assert (moved.status_code, omar.page(f"/memory/{id}").status_code) == (status, 200 if status == 403 else 404)


def test_nothing_of_a_private_note_reaches_the_team_by_a_merge(server):
    maria = server.add("maria")
    shared, other = maria.saves("Logs go to Loki.", title="Logs"), maria.saves("Metrics go to Mimir.", title="Metrics")
    details = {"title": "Quokka", "tags": "quokka", "aliases": "quokka plan", "when": "feeding a quokka"}
    note = maria.saves("The quokka reads [[Metrics]] and [[Quokka diary]].", visibility="private", **details)
    maria("link", subject=note, target=other, rel="quokka-likes")
    assert "quokka" not in maria.page(f"/memory/{shared}/merge?other={note}").text.partition("Merged text")[2].lower()
    form = {"other": note, "version": maria.version_of(shared), "other_version": maria.version_of(note)}
    assert maria.page(f"/memory/{shared}/merge", {**form, "text": "Logs go to Loki."}).status_code == 303
    entries = teams_entries(server)
    assert ("quokka" in entries.lower(), note in entries, entries.count(f"- {other}"), '"merged"' in entries) == (
        False,
        False,
        0,
        False,
    )
