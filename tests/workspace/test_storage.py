"""Several processes on one database, and what happens when a cache or the database goes away."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from holdtrue.model.errors import HoldtrueError
from holdtrue.workspace import operator
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.storage import ledger, schema


@pytest.fixture
def pair(serve, database):
    """Two servers of one workspace. With PostgreSQL they share nothing else."""
    return serve(database), serve(database, "other" if database else "server")


def test_a_write_at_one_process_is_seen_by_the_next_call_at_the_other(pair, monkeypatch):
    monkeypatch.setattr(ledger, "_PAGE", 2)
    here = pair[0].add("maria")
    there = here.at(pair[1])
    id = here.saves("Releases ship on Tuesdays.", title="Release day")
    assert there.finds("releases") == [id]
    assert here("remember", text="Logs go to Loki.")["action"] == "created"
    assert there("remember", text="Logs go to Loki.")["action"] == "duplicate"
    there.saves("Releases ship on Fridays.", id=id)
    there("review", action="forget", id=id)
    assert here.finds("releases") == []
    assert here("review", action="log") == there("review", action="log")


def test_members_who_save_one_title_at_once_make_revisions_of_one_memory(pair):
    people = [pair[number % 2].add(f"member{number}") for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        texts = [f"The release captain is number {number}." for number in range(6)]
        replies = list(pool.map(lambda who, text: who("remember", text=text, title="Captain"), people, texts))
    assert sorted(reply["action"] for reply in replies) == ["created", *["updated"] * 5]
    assert len({reply["id"] for reply in replies}) == 1
    assert len({entry["member"] for entry in people[0]("review", action="log")["entries"]}) == 6


@pytest.mark.parametrize("harm", ["deleted while running", "deleted", "emptied file", "damaged index"])
def test_the_cache_is_only_a_cache(serve, harm):
    server = serve()
    maria = server.add("maria")
    ids = [maria.saves("Logs go to Loki."), maria.saves("My locker is number 12.", visibility="private")]
    maria.saves("Builds need 8 GB of memory.", learned=True)
    before = [maria("review", action=action) for action in ("log", "inbox")]
    if harm != "deleted while running":
        server.stop()
    if harm.startswith("deleted"):
        shutil.rmtree(server.home / "cache")
    elif harm == "emptied file":  # as after a power cut
        next(server.home.glob("cache/**/logs-*.md")).write_bytes(b"")
    else:
        next(server.home.glob("cache/**/index-*.db")).write_bytes(b"not a database" * 999)
    maria = maria if harm == "deleted while running" else maria.at(serve())
    assert maria.finds("logs") + maria.finds("locker") == ids
    assert [maria("review", action=action) for action in ("log", "inbox")] == before
    assert "Loki" in maria.page(f"/memory/{ids[0]}/edit?file=1").text


def test_a_write_that_the_cache_can_not_hold_is_still_saved(server, monkeypatch):
    maria = server.add("maria")
    maria("status")

    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        id = maria.saves("Logs go to Loki.")
        assert maria("recall", query="logs")["error"]["code"] == "disk_full"
    assert maria.finds("logs") == [id]


def test_while_postgres_is_away_requests_fail_clearly_and_then_all_goes_on(serve, postgres):
    server = serve(postgres.new_database())
    maria = server.add("maria")
    id, _ = maria.saves("Logs go to Loki."), maria.cookie
    postgres.stop()
    try:
        refused = maria.post("remember", text="Builds take ten minutes.")
        assert (refused.status_code, "Nothing was saved" in refused.json()["error"]["message"]) == (503, True)
        assert str(postgres.port) not in refused.text
        assert server.http.get("/healthz").status_code == 503
        assert server.http.get("/", headers={"cookie": maria.cookie}).status_code == 503
    finally:
        postgres.start()
    assert (maria.finds("logs"), maria.finds("builds")) == ([id], [])
    postgres.stop(), postgres.start()  # and with no request in between, nobody notices
    assert maria("remember", text="Builds take ten minutes.")["action"] == "created"


def test_a_writer_whose_lock_went_with_its_connection_saves_nothing(serve, postgres):
    url = postgres.new_database()
    server = serve(url)
    maria, session = server.add("maria"), server.workspace.session()

    def write_across_a_restart():
        with session.turn(), session.writing() as plan:
            plan.write(session.tree("team"), "raw/late.txt", b"The gates never saw what came before this.")
            postgres.stop(), postgres.start()

    with pytest.raises(HoldtrueError, match="Nothing was saved"):
        write_across_a_restart()
    assert "late.txt" not in str(maria("ingest"))
    assert maria.saves("Logs go to Loki.")


def test_a_database_that_is_restored_from_a_backup_overrules_the_cache(serve, cli, tmp_path):
    server = serve()
    maria = server.add("maria")
    kept = maria.saves("Logs go to Loki.")
    assert cli("workspace", "backup", tmp_path / "copy.db", env={"HOLDTRUE_HOME": str(server.home)}).returncode == 0
    maria.saves("Builds take ten minutes.")
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        copy.backup(sqlite3.connect(server.home / schema.SQLITE_FILE))
    later = maria.at(serve()).saves("Alerts go to the pager.")  # at the very position that the first cache has
    assert (maria.finds("logs"), maria.finds("builds"), maria.finds("alerts")) == ([kept], [], [later])


def test_what_pg_dump_saved_is_the_whole_workspace(serve, postgres):
    server = serve(postgres.new_database())
    maria = server.add("maria")
    ids = [maria.saves("Logs go to Loki."), maria.saves("My locker is number 12.", visibility="private")]
    backup = postgres.backup(server.database)
    maria.saves("Builds take ten minutes.")
    server.stop()
    maria = maria.at(serve(postgres.restore(backup)))  # with the cache, which is ahead of it
    assert (maria.finds("logs") + maria.finds("locker"), maria.finds("builds")) == (ids, [])


def test_a_backup_of_the_home_is_the_whole_workspace(serve, cli, tmp_path):
    server = serve()
    maria = server.add("maria")
    id = maria.saves("My locker is number 12.", visibility="private")
    (copy := tmp_path / "new" / schema.SQLITE_FILE).parent.mkdir(parents=True)
    cli("workspace", "backup", copy, env={"HOLDTRUE_HOME": str(server.home)})
    assert maria.at(serve(home="new")).finds("locker") == [id]


def test_workspaces_share_a_database_each_in_its_schema(serve, postgres):
    url = postgres.new_database()
    postgres.run("psql", "--command", "CREATE SCHEMA sales", url)
    one, other = serve(url), serve(f"{url}?options=-csearch_path%3Dsales")
    (maria := one.add("maria")).saves("Logs go to Loki.")
    assert (maria.at(other).post("status").status_code, other.add("maria").finds("logs")) == (401, [])


def test_a_purge_reaches_the_database_and_every_cache(pair):
    maria = pair[0].add("maria")
    id, kept = maria.saves("The zanzibar door code is on the fridge."), maria.saves("Logs go to Loki.")
    maria.saves("The zanzibar door code is in the drawer.", id=id)
    maria.saves("My quokka sleeps at noon.", visibility="private")
    assert maria.at(pair[1]).finds("zanzibar") == [id]
    with Workspace(pair[0].database, pair[0].home) as operators:
        assert operator.purge_memory(operators, id).revisions == 2
        operator.erase_notes(operators, operators.members.named("maria").id)
        rows = operators.database.run("SELECT key, value FROM holdtrue_entries")
    for server in pair:
        assert [maria.at(server).finds(word) for word in ("zanzibar", "quokka", "logs")] == [[], [], [kept]]
    files = [path for server in pair for path in server.home.rglob("*") if path.is_file()]
    left = repr([rows, files, *(path.read_bytes() for path in files)])
    assert ("zanzibar" in left, "quokka" in left, "Loki" in left) == (False, False, True)


def test_a_newer_format_is_refused_untouched_even_by_a_running_server(serve, database):
    server = serve(database)
    maria = server.add("maria")
    server.workspace.database.run("UPDATE holdtrue_workspace SET format = format + 1")
    assert maria("remember", text="Logs go to Loki.")["error"]["code"] == "newer_format"
    with pytest.raises(HoldtrueError, match="Upgrade"):
        Workspace(database, server.home)
    assert server.workspace.database.run("SELECT * FROM holdtrue_entries") == []


def test_processes_that_start_at_once_make_and_upgrade_the_tables_once(database, tmp_path, monkeypatch):
    def open_it(_):
        with Workspace(database, tmp_path / "server") as workspace:
            return workspace.database.run("SELECT id, format FROM holdtrue_workspace")[0]

    with ThreadPoolExecutor(4) as pool:
        ((id, format),) = set(pool.map(open_it, range(4)))
        monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "CREATE TABLE holdtrue_later (id TEXT)"))
        monkeypatch.setattr(schema, "FORMAT", format + 1)
        assert set(pool.map(open_it, range(4))) == {(id, format + 1)}
