"""Joining a workspace with `team-sync URL`."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from holdtrue import Holdtrue
from holdtrue.model.errors import HoldtrueError
from holdtrue.sharing import workspace_link
from holdtrue.sharing.workspace_wire import SyncedFile
from holdtrue.workspace import operator
from holdtrue.workspace.storage import schema
from tests.workspace.running import file_of, found

RULE = "deny command: git push --force"


def test_a_laptop_gets_the_teams_memories_and_no_private_note(serve, database, store, join, home):
    server = serve(database)
    maria = server.add("maria")
    id = maria.saves("Releases ship on Tuesdays.")
    maria.saves("My locker is number 12.", visibility="private")
    assert (join(maria, dry_run=True).pulled, (home / "teams").exists()) == (1, False)
    synced = join(maria)
    assert (synced.ready, synced.pulled, synced.waiting) == (True, 1, 0)
    assert (store.team_sync().pulled, join(maria).pulled) == (0, 0)
    server.stop()
    assert (found(store, "releases"), found(store, "locker")) == ([id], [])
    assert not any(maria.token.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())
    with pytest.raises(HoldtrueError, match="can't be reached"):
        store.team_sync()


def test_a_rule_holds_once_a_reviewer_approved_it_and_its_removal_waits(server, store, join, decide, repo):
    maria, rita = server.add("maria"), server.add("rita", "reviewer")
    id = maria.saves("Never force-push.", title="Pushing", enforce=RULE, project=repo.name, scope="project")
    elsewhere = maria.saves("Never deploy by hand.", enforce="deny command: deploy", project="another", scope="project")
    join(maria)
    assert decide("git push --force") is None
    rita.decides(id), rita.decides(elsewhere)
    join(maria)
    assert (decide("git push --force"), decide("deploy"), store.inbox().count) == ("deny", None, 0)

    version = rita.page(f"/memory/{id}/edit").text.split('name="version" value="')[1].partition('"')[0]
    rita.page(f"/memory/{id}/archive", {"version": version})
    join(maria)
    assert (decide("git push --force"), found(store, "force-push")) == ("deny", [])
    store.approve(id)
    join(maria)
    assert decide("git push --force") is None


def test_a_rule_that_a_writer_pushes_binds_nobody_else_until_it_is_reviewed(server, store, join, decide, tmp_path):
    maria, rita = server.add("maria"), server.add("rita", "reviewer")
    with Holdtrue(tmp_path / "marias") as marias:
        join(maria, marias)
        id = marias.remember("Never force-push.", visibility="team", enforce=RULE).id
        assert join(maria, marias).pushed == 1
        join(rita)
        assert decide("git push --force") is None
        rita.decides(id)
        join(rita)
        assert decide("git push --force") == "deny"
        marias.set_visibility(id, "private")
        assert not join(maria, marias).ready
    assert rita.finds("force-push") == [id]


def test_what_is_saved_on_a_laptop_reaches_the_workspace_under_its_projects_name(server, store, join, repo, home):
    maria, omar = server.add("maria"), server.add("omar")
    join(maria)
    one = store.remember("The cart keeps prices in cents.", visibility="team").id
    other = store.remember("Invoices are numbered by year.", visibility="team").id
    store.link(one, other, visibility="team")
    store.remember("My locker is number 12.")
    synced = join(maria)
    assert (synced.pushed, synced.pulled, synced.conflicts) == (3, 0, ())
    assert one in omar("recall", project=repo.name)["brief"]
    assert (maria.finds("locker"), omar("review", action="log")["entries"][0]["member"]) == ([], "maria")
    assert omar("admin", action="graph", id=one)["links"][0]["id"] == other
    assert (found(store, "cart prices")[0], join(maria).pushed, store.inbox().count) == (one, 0, 0)

    file_of(home, one).rename(file_of(home, one).with_name("cart.md"))
    file_of(home, other).unlink()
    assert join(maria).ready
    assert (omar.finds("cart prices")[0], omar.finds("invoices")[0], file_of(home, other).exists()) == (
        one,
        other,
        True,
    )
    assert "memories/cart.md" in omar.page(f"/memory/{one}").text


def test_edits_on_both_sides_keep_both(server, store, join, monkeypatch):
    maria, omar = server.add("maria"), server.add("omar")
    id = omar.saves("Releases ship on Tuesdays.")
    join(maria)
    store.remember("Releases ship on Mondays.", id=id)
    push = workspace_link.WorkspaceClient.push

    def overtaken(link, files):
        monkeypatch.setattr(workspace_link.WorkspaceClient, "push", push)
        omar.saves("Releases ship on Fridays.", id=id)
        return push(link, files)

    monkeypatch.setattr(workspace_link.WorkspaceClient, "push", overtaken)
    assert len(join(maria).conflicts) == 1
    said = str(omar("recall", query="when do releases ship?", limit=5))
    assert ("Mondays" in said, "Fridays" in said) == (True, True)


def test_a_readers_changes_stay_on_the_laptop_and_the_pull_goes_on(server, store, join):
    maria, ci = server.add("maria"), server.add("ci", "reader")
    join(ci)
    store.remember("The cart keeps prices in cents.", visibility="team")
    id = maria.saves("Releases ship on Tuesdays.")
    synced = join(ci)
    assert (synced.ready, "role writer" in synced.findings[0].cause) == (False, True)
    assert (found(store, "releases"), maria.finds("cart")) == ([id], [])


def test_a_limited_token_pulls_its_projects_only(server, store, join):
    maria, guest = server.add("maria"), server.add("guest", projects="shop")
    maria.saves("The payroll export runs at midnight.", project="payroll")
    own = maria.saves("The catalogue export runs hourly.", project="shop")
    assert (join(guest).pulled, found(store, "export")) == (1, [own])
    assert join(maria).pulled == 1  # a wider token gets what was held back


def test_much_goes_in_several_requests_and_what_can_not_go_is_named(serve, store, join, home):
    maria = serve(size_limit=4_000).add("maria")
    join(maria)
    (team,) = home.glob("teams/*")
    for folder in ("memories", "raw"):
        (team / folder).mkdir()
    for number in range(12):
        (team / f"memories/note-{number}.md").write_text(f"Note {number}. " + "Some words. " * 50)
    (team / "raw/large.txt").write_text("word " * 2_000)
    (team / "raw/no-suffix").write_text("Text.")
    (team / "raw/handbook.txt").write_text("The pager rota changes on Mondays.")
    synced = join(maria)
    assert (synced.pushed, maria("status")["memories"]) == (13, 12)
    assert [path.rpartition("/")[2] for path in synced.skipped] == ["large.txt", "no-suffix"]
    assert maria("recall", query="pager rota")["wiki"]["pages"]


def test_a_purge_reaches_a_laptop_and_what_a_restore_lost_comes_back_from_it(server, store, join, tmp_path):
    maria = server.add("maria")
    purged, kept = maria.saves("The door code is on the fridge."), maria.saves("Logs go to Loki.")
    join(maria)
    operator.purge_memory(server.workspace, purged)
    join(maria)
    assert (found(store, "door code"), found(store, "logs"), maria.finds("door code")) == ([], [kept], [])

    server.workspace.database.copy_to(tmp_path / "copy.db")
    lost = maria.saves("Builds take ten minutes.")
    join(maria)
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        copy.backup(sqlite3.connect(server.home / schema.SQLITE_FILE))
    assert maria.finds("builds") == []
    assert (join(maria).pushed, maria.finds("builds")) == (1, [lost])


def test_deleting_the_teams_folder_deletes_nothing_in_the_workspace(server, store, join, home):
    maria = server.add("maria")
    id = maria.saves("Logs go to Loki.")
    join(maria)
    shutil.rmtree(home / "teams")
    join(maria)
    assert maria.finds("logs") == found(store, "logs") == [id]


def test_a_missing_or_wrong_token_is_named_and_joins_nothing(server, store, monkeypatch, home):
    with pytest.raises(HoldtrueError, match="HOLDTRUE_TOKEN holds no token"):
        store.team_sync(server.url)
    monkeypatch.setenv("HOLDTRUE_TOKEN", "htw_wrong")
    with pytest.raises(HoldtrueError, match="refused the token"):
        store.team_sync(f"{server.url}/mcp")
    assert not (home / "teams").exists()
    monkeypatch.setenv("ACME_TOKEN", server.add("maria").token)
    assert store.team_sync(server.url, token_variable="ACME_TOKEN").ready
    assert store.team_sync().ready


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("../members/x/memories/a.md", b"Text."),
        ("/etc/a.md", b"Text."),
        ("memories/../../a.md", b"Text."),
        ("config.toml", b"writes = 'auto'"),
        ("state/rules.json", b"{}"),
        ("format", b"99"),
        ("memories/a.md/b.md", b"Text."),
        (f"memories/{'a' * 300}.md", b"Text."),
        ("memories/a\0.md", b"Text."),
        ("memories/a.md", b"---\ntitle: [broken\n---\nText."),
        ("memories/a.md", b"---\nvisibility: private\n---\nText."),
        ("memories/a.md", b"---\nid: good\n---\nThe same id."),
        ("edges/a.jsonl", b"not JSON"),
        ("raw/keys.txt", b"password=hunter2hunter2"),
    ],
)
def test_a_push_with_a_bad_file_is_refused_whole(server, path, data):
    maria = server.add("maria")
    files = [SyncedFile("memories/good.md", b"---\nid: good\n---\nLogs go to Loki."), SyncedFile(path, data)]
    answer = server.http.post("/sync", json={"files": [file.to_json() for file in files]}, headers=maria.headers)
    assert [refused["path"] for refused in answer.json()["refused"]] == [path]
    assert str(server.home) not in answer.text
    assert maria("status")["memories"] == 0


@pytest.mark.parametrize("body", [b"", b"[]", b'{"files": 3}', b'{"files": [{"path": "a", "data": "!", "base": ""}]}'])
def test_a_push_that_is_no_list_of_files_is_refused(server, body):
    assert server.http.post("/sync", content=body, headers=server.add("maria").headers).status_code == 400


def test_a_document_that_is_ingested_for_the_team_travels(serve, store, join, cli, tmp_path):
    maria = serve().add("maria")
    join(maria)
    (tmp_path / "plan.md").write_text("# Plan\n\nThe quokka ships in May.\n")
    assert cli("ingest", tmp_path / "plan.md", "--visibility", "team").returncode == 0
    assert store.team_sync().skipped == ()
    assert "quokka ships" in str(maria("recall", query="quokka"))
