"""A copy that was restored, stale or offline neither deletes nor revives anything, and a purge wins everywhere."""

import json
import shutil

import pytest

from holdtrue.sharing.workspace_wire import SyncedFile
from holdtrue.workspace import operator
from tests.workspace.running import file_of, found

SECRET = "The door code is on the fridge."


def holding(folder, word):
    """The files that have a word in their name or their bytes."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if word in path.name or word.encode() in path.read_bytes()]


def test_restoring_a_laptop_deletes_and_revives_nothing(server, store, join):
    maria, omar = server.add("maria"), server.add("omar")
    old = omar.saves("Builds run on Jenkins.")
    omar("admin", action="lines", op="add", text="The linter is flake8")
    join(maria)
    offline = store.remember("The cart keeps prices in cents.", visibility="team").id
    backup = store.backup().path
    new = omar.saves("Logs go to Loki.")
    join(maria)
    omar("review", action="forget", id=[old, offline])
    omar("admin", action="lines", op="supersede", id="The linter is flake8", text="The linter is ruff", confirm=True)
    join(maria)
    store.restore_backup(backup)
    synced = join(maria)
    assert (synced.pushed, synced.conflicts) == (0, ())
    for finds in (omar.finds, lambda query: found(store, query)):
        assert (finds("logs"), finds("jenkins"), finds("cart prices"), finds("flake8")) == ([new], [], [], [])


def test_a_folder_that_another_program_put_back_is_no_edit(server, store, join, home, tmp_path):
    maria = server.add("maria")
    id = maria.saves("Builds run on Jenkins.")
    join(maria)
    shutil.copytree(home / "teams", tmp_path / "copy")
    maria("review", action="forget", id=id), maria.saves("Logs go to Loki.")
    join(maria)
    shutil.rmtree(home / "teams")
    shutil.copytree(tmp_path / "copy", home / "teams")
    assert (join(maria).pushed, found(store, "jenkins"), len(found(store, "logs"))) == (0, [], 1)


def test_a_missing_file_that_an_earlier_release_pushes_deletes_nothing(server):
    maria = server.add("maria")
    id = maria.saves("Logs go to Loki.")
    (file,) = server.http.get("/sync", headers=maria.headers).json()["files"]
    deletion = {"path": file["path"], "data": None, "base": SyncedFile.from_json(file).digest}
    answer = server.http.post("/sync", json={"files": [deletion]}, headers=maria.headers).json()
    assert ("Upgrade" in answer["refused"][0]["remedy"], maria.finds("logs")) == (True, [id])


def test_what_the_first_release_kept_of_a_sync_still_serves(server, store, join, home):
    maria = server.add("maria")
    edited, retired = maria.saves("Logs go to Loki."), maria.saves("Builds run on Jenkins.")
    join(maria)
    file = home / "teams/workspace/.workspace.json"
    state = json.loads(file.read_text())
    agreed = {each["path"]: each["digest"] for each in state.pop("files")}
    file.write_text(json.dumps({**state, "agreed": agreed, "cursor": state["cursor"][:-1] + "x"}))
    store.remember("Logs go to Loki, for a month.", id=edited)
    maria("review", action="forget", id=retired)
    assert (join(maria).conflicts, maria.finds("month"), found(store, "jenkins")) == ((), [edited], [])


def test_the_operators_purge_beats_a_laptops_edit_and_reaches_its_history(serve, database, store, join, home, request):
    server = serve(database)
    maria = server.add("maria")
    id = maria.saves(SECRET)
    join(maria)
    store.remember(f"{SECRET} It changes monthly.", id=id)
    operator.purge_memory(server.workspace, id)
    assert join(maria).pushed == 0
    assert (maria.finds("door code"), holding(home, "fridge"), holding(server.home, "fridge")) == ([], [], [])
    if database:
        ((path,),) = server.workspace.database.run("SELECT pg_relation_filepath('holdtrue_entries')")
        assert holding((request.getfixturevalue("postgres").folder / "data" / path).parent, "fridge") == []


def test_a_laptops_purge_reaches_the_others_and_says_what_is_left_to_do(server, store, join, laptop):
    maria, omar, omars = server.add("maria"), server.add("omar"), laptop("omars")
    id = maria.saves(SECRET)
    join(maria), join(omar, omars)
    omars.remember(f"{SECRET} It changes monthly.", id=id)
    store.purge(id)
    assert holding(store.home, "fridge") == []
    assert f"holdtrue workspace purge {id}" in join(maria).next_step
    assert (join(omar, omars).pushed, omar.finds("door code"), holding(omars.home, "fridge")) == (0, [], [])
    assert "fridge" not in omar.page(f"/memory/{id}").text + str(omar("review", action="log"))
    operator.purge_memory(server.workspace, id)
    assert (join(maria).next_step, holding(server.home, "fridge")) == ("", [])


def test_only_its_author_takes_a_memory_from_the_team_by_a_token(server, store, join):
    maria, rita = server.add("maria"), server.add("rita", "admin")
    moved, purged = maria.saves("Logs go to Loki."), maria.saves(SECRET)
    refused = rita("admin", action="set_visibility", id=moved, visibility="private", confirm=True)
    assert refused["error"]["code"] == "not_the_author"
    join(rita)
    store.set_visibility(moved, "private"), store.purge(purged)
    new = store.remember("Builds run on Jenkins.", visibility="team").id
    synced = join(rita)
    assert ("Only its author" in synced.findings[0].cause, "team still has it" in synced.next_step) == (True, True)
    assert (maria.finds("logs"), maria.finds("door code"), maria.finds("jenkins")) == ([moved], [purged], [new])
    assert (join(rita).ready, found(store, "door code")) == (True, [])


def test_a_memory_that_is_made_private_keeps_a_teammates_edit_private_and_can_be_shared_again(
    server, store, join, laptop
):
    maria, omar, omars = server.add("maria"), server.add("omar"), laptop("omars")
    id = maria.saves("Logs go to Loki.")
    join(maria), join(omar, omars)
    omars.remember("Logs go to Loki, for a month.", id=id)
    store.set_visibility(id, "private")
    assert f"holdtrue workspace purge {id}" in join(maria).next_step
    assert (len(join(omar, omars).conflicts), omar.finds("logs")) == (1, [])
    assert omars.require(id).tree.visibility == "private"
    store.set_visibility(id, "team")
    assert (join(maria).pushed, omar.finds("logs")) == (1, [id])


def test_a_teammates_edit_is_kept_by_whoever_makes_the_memory_private_meanwhile(server, store, join):
    maria, omar = server.add("maria"), server.add("omar")
    id = maria.saves("Logs go to Loki.")
    join(maria), store.set_visibility(id, "private")
    omar.saves("Logs go to Loki, for a month.", id=id)
    assert (len(join(maria).conflicts), omar.finds("logs"), len(found(store, "month"))) == (1, [], 1)
    assert store.require(id).record.text == "Logs go to Loki."


def test_a_move_is_no_version_that_could_outweigh_an_archiving(server, store, join, laptop):
    maria, omar, omars = server.add("maria"), server.add("omar"), laptop("omars")
    id = maria.saves("Logs go to Loki.")
    join(maria), join(omar, omars)
    file_of(omars.home, id).rename(file_of(omars.home, id).with_name("logs.md"))
    restore = server.back_up()
    join(omar, omars), restore(), store.forget(id), join(maria)
    assert (join(omar, omars).conflicts, omar.finds("logs"), found(omars, "logs")) == ((), [], [])


def test_a_purge_in_the_workspace_leaves_a_repositorys_memory_and_rule_alone(server, store, join, repo, decide):
    maria = server.add("maria")
    store.init(), join(maria)
    id = store.remember("Deploys go through CI.", visibility="team").id
    join(maria), store.set_visibility(id, "project"), join(maria)
    store.remember("", id=id, enforce="deny command: deploy")
    operator.purge_memory(server.workspace, id)
    join(maria)
    assert (found(store, "deploys"), decide("deploy"), store.history(id).revisions != ()) == ([id], "deny", True)


def test_the_operators_purge_spares_the_private_note_that_a_memory_became(server, store, join):
    maria = server.add("maria")
    id = maria.saves("Logs go to Loki.")
    join(maria), store.set_visibility(id, "private"), join(maria)
    operator.purge_memory(server.workspace, id)
    join(maria), store.set_visibility(id, "team"), join(maria)
    assert (maria.finds("logs"), store.require(id).tree.visibility) == ([], "private")


@pytest.mark.parametrize("role", ["reader", "writer"])
def test_after_a_restore_any_laptop_brings_back_what_was_retired_saved_and_purged(serve, database, store, join, role):
    server = serve(database)
    maria, ci, rita = server.add("maria"), server.add("ci", role), server.add("rita", "reviewer")
    old, purged = maria.saves("Releases ship on Tuesdays."), maria.saves(SECRET)
    rule = maria.saves("Never force-push.", enforce="deny command: git push --force")
    rita.decides(rule)
    restore = server.back_up()
    new = maria.saves("Releases ship on Fridays.", supersedes=old)
    rita.page(f"/memory/{rule}/archive", {"version": rita.version_of(rule)})
    operator.purge_memory(server.workspace, purged)
    join(ci)
    restore()
    assert maria.finds("releases") == [old]
    assert join(ci).ready
    assert (maria.finds("releases"), found(store, "releases"), maria.finds("force-push")) == ([new], [new], [])
    assert maria("review", action="explain", id=new)["origin"]["author"] == "maria"
    assert (maria("review", action="audit").get("rules_in_force", 0), holding(server.home, "fridge")) == (0, [])
    assert (join(ci).pushed, store.inbox().count) == (0, 0)


def test_a_restore_brings_back_no_removed_member_revoked_token_or_purged_text(serve, database):
    server = serve(database)
    maria, omar, rita = (server.add(name) for name in ("maria", "omar", "rita"))
    members, id = server.workspace.members, maria.saves(SECRET)
    omar.saves("My fridge is empty.")
    restore = server.back_up()
    operator.purge_memory(server.workspace, id)
    operator.erase_notes(server.workspace, members.remove("omar").id)
    members.issue(rita.member, token=True)
    server.workspace.forgotten()
    restore()
    server.stop()
    again = serve(database)
    assert [person.at(again).post("status").status_code for person in (maria, omar, rita)] == [200, 401, 401]
    assert (maria.at(again).finds("door code"), holding(again.home, "fridge")) == ([], [])


def test_a_seal_brings_back_nothing_that_the_workspace_has_moved_on_from(server):
    maria, ci = server.add("maria"), server.add("ci", "reader")
    id = maria.saves("Releases ship on Tuesdays.")
    (earlier,) = server.http.get("/sync", headers=ci.headers).json()["files"]
    maria("review", action="forget", id=id)
    (later,) = server.http.get("/sync", headers=ci.headers).json()["files"]
    replayed = {**earlier, "base": later["digest"]}
    claimed = {**replayed, "history": {**later["history"], earlier["digest"]: 2}}
    answers = [server.http.post("/sync", json={"files": [file]}, headers=ci.headers) for file in (replayed, claimed)]
    assert ([answer.status_code for answer in answers], maria.finds("releases")) == ([409, 403], [])


def test_an_edit_follows_a_file_that_has_moved(server, store, join, laptop):
    maria, omar, omars = server.add("maria"), server.add("omar"), laptop("omars")
    id = maria.saves("Logs go to Loki.")
    join(maria), join(omar, omars)
    file_of(omars.home, id).rename(file_of(omars.home, id).with_name("logs.md"))
    join(omar, omars)
    store.remember("Logs go to Loki, for a month.", id=id)
    assert (join(maria).conflicts, omar.finds("month")) == ((), [id])
    later = store.remember("Builds run on Jenkins.", visibility="team").id
    assert (join(maria).ready, omar.finds("jenkins"), store.require(id).path) == (True, [later], "memories/logs.md")


def test_the_operator_removes_a_raw_file(server, store, join, home):
    maria = server.add("maria")
    join(maria)
    (file := home / "teams/workspace/raw/handbook.txt").parent.mkdir()
    file.write_text(SECRET)
    join(maria)
    operator.purge_memory(server.workspace, "raw/handbook.txt")
    assert (len(join(maria).deleted), holding(server.home, "fridge")) == (1, [])
    file.write_text("The door has a key.")
    assert join(maria).pushed == 1
