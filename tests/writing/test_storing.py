"""Inputs that are easy to store wrongly."""

import json
import subprocess
import sys

import pytest

from holdtrue import Holdtrue, HoldtrueError


def texts(store, query, **options):
    return [item.text for item in store.recall(query, **options).items]


def file_of(home, id):
    (path,) = (home / "memories").glob(f"*{id}.md")
    return path


def everything_in(folder):
    return b"".join(path.name.encode() + path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_same_title_is_a_revision_and_keeps_the_old_text(store):
    ten_lines = "\n".join(f"step {number} passed" for number in range(10))
    first = store.remember(ten_lines, title="Build log")
    second = store.remember("step 1 failed", title="build  LOG")
    assert (second.action, second.id) == ("updated", first.id)
    assert second.replaced.startswith("step 0 passed")
    assert [revision.text for revision in store.history(first.id).revisions] == [ten_lines, "step 1 failed"]


def test_one_title_in_two_repositories_is_two_memories(store, make_repo):
    same_first_commit = {"README.md": "x"}
    saved = [
        store.remember("It is SQLite", title="Primary database", project=make_repo(name, same_first_commit))
        for name in ("one/app", "two/app")
    ]
    assert [result.action for result in saved] == ["created", "created"]


def test_awkward_titles_stay_distinct_on_any_file_system(store, home):
    titles = ["C++ style", "C# style", "🚀", "🎉", "a/b", "CON"]
    for title in titles:
        assert store.remember(f"About {title}", title=title, force=True).action == "created"
    names = [path.name.lower() for path in (home / "memories").iterdir()]
    assert len(set(names)) == len(titles)
    assert "con.md" not in names


def race(script):
    program = f"import sys; from holdtrue import Holdtrue; n = sys.argv[1]; print(Holdtrue().{script}.id)"
    racers = [subprocess.Popen([sys.executable, "-c", program, str(n)], stdout=subprocess.PIPE) for n in range(8)]
    return {racer.communicate()[0].decode().strip() for racer in racers}


def test_eight_processes_with_one_title_make_eight_revisions(home):
    (id,) = race("remember(f'body {n}', title='Shared')")
    assert {revision.text for revision in Holdtrue().history(id).revisions} == {f"body {n}" for n in range(8)}


def test_eight_processes_with_one_text_make_one_memory(home):
    assert len(race("remember('The cache lives in Redis')")) == 1
    assert len(list((home / "memories").iterdir())) == 1


CLEAN = "---\nid: abc\ntitle: Café hours\ntags: [food, time]\n"
CLEAN += "status: archived\nupdated_at: 2026-03-14\n---\nOpen at nine.\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r\n").encode(),
        f"\n\n{CLEAN}\n\n".replace("---\nOpen", "---\n\nOpen").encode(),
        CLEAN.replace("archived", "archived # obsolete").encode(),
        CLEAN.replace(" [food, time]", "\n  - food\n  - time").encode(),
        CLEAN.replace("[food, time]", "food, time").encode(),
        CLEAN.replace("status: archived", "Status: Archived").replace("title", "TITLE").encode(),
        CLEAN.replace("2026-03-14", "14 March 2026").encode(),
        CLEAN.replace("2026-03-14", "3/14/2026").encode(),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(store, home, data):
    (home / "memories/cafe.md").write_bytes(data)
    (item,) = store.recall(id="abc").items
    assert (item.title, item.text, item.tags) == ("Café hours", "Open at nine.", ("food", "time"))
    assert (item.recall["state"], item.updated_at[:10]) == ("archived", "2026-03-14")
    assert (home / "memories/cafe.md").read_bytes() == data


def test_our_edit_keeps_unknown_keys_comments_and_line_ends(store, home):
    path = home / "memories/soup.md"
    path.write_bytes(b"---\r\nid: soup\r\n# from a friend\r\nserves: 4\r\ntags:\r\n  - a # first\r\n---\r\nLeeks\r\n")
    store.remember("Leeks and potato", id="soup", tags="b")
    content = path.read_bytes()
    assert b"# from a friend\r\nserves: 4\r\ntags: [b] # first\r\n" in content
    assert content.count(b"---") == 2
    assert content.count(b"\n") == content.count(b"\r\n")


def test_a_password_reaches_no_file_or_name(store, home):
    url = "postgres://app:hunter2pass@db.example.test/app"
    saved = store.remember(url, title=url, tags=[url], aliases=[url])
    store.remember(f"Learned {url}", learned=True)
    assert saved.redacted == ("url_password",)
    assert b"hunter2pass" not in everything_in(home)


@pytest.mark.parametrize("text", ['He said "hi" \\ there', "Đà Nẵng → café"])
def test_text_comes_back_unchanged_in_a_legacy_locale(cli, text):
    env = {"LC_ALL": "C", "PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    id = cli("remember", text, "--json", env=env).json["id"]
    assert cli("recall", "--id", id, "--json", env=env).json["memory"]["items"][0]["text"] == text


def test_a_project_outlives_its_worktree_and_a_renamed_remote(store, repo, git, tmp_path):
    git(repo, "remote", "add", "origin", "https://example.test/team/app.git")
    git(repo, "worktree", "add", "-q", tmp_path / "side")
    id = store.remember("The queue is RabbitMQ", title="Queue", project=tmp_path / "side").id
    git(repo, "worktree", "remove", tmp_path / "side")
    git(repo, "remote", "rename", "origin", "upstream")
    assert [(item.id, item.project) for item in store.recall("queue").items] == [(id, "")]
    assert store.remember("The queue is NATS", title="Queue").id == id


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"junk" * 999, lambda data: b""])
def test_a_damaged_index_rebuilds_itself(cli, home, damage):
    cli("remember", "Staging listens on port 8443")
    (index,) = (home / "cache").glob("index-*.db")
    index.write_bytes(damage(index.read_bytes()))
    assert "8443" in cli("recall", "staging port").stdout


def test_hand_edits_show_in_the_next_recall(store, home):
    id = store.remember("The mascot is a heron").id
    path = file_of(home, id)
    path.write_text(path.read_text().replace("heron", "otter"))
    assert texts(store, "mascot") == ["The mascot is a otter"]
    assert [revision.actor for revision in store.history(id).revisions] == ["user", "hand"]
    path.rename(path.with_name("renamed.md"))
    (home / "memories/note.md").write_text("The anthem is a polka")
    assert store.recall("mascot").items[0].id == id
    assert texts(store, "anthem") == ["The anthem is a polka"]
    path.with_name("renamed.md").unlink()
    assert texts(store, "mascot") == []
    store.revert(id, 1)
    assert texts(store, "mascot") == ["The mascot is a heron"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("---\nid: a\ntitle: [unclosed\nstatus: archived\n---\nwalrus", 4),
        ("---\nid: a\n---\n<<<<<<< ours\nwalrus\n=======\nseal\n>>>>>>> theirs\n", 4),
        ("---\nid: a\nstatus: archivd\n---\nwalrus", 3),
        ("---\nid: a\nexpires_at: 01/02/2027\n---\nwalrus", 3),
        ("---\nid: a\nx: " + "[" * 5000 + "\n---\nwalrus", 3),
    ],
)
def test_a_broken_file_is_named_and_takes_no_other_down(store, home, content, line):
    store.remember("The mascot is a heron")
    (home / "memories/broken.md").write_text(content)
    (problem,) = store.validate().findings
    assert (problem.path, problem.line) == (str(home / "memories/broken.md"), line)
    assert store.status().validation.problems == (problem,)
    assert texts(store, "walrus mascot", limit=5) == ["The mascot is a heron"]


def test_a_copy_with_the_same_id_never_revives_an_archived_memory(store, home):
    id = store.remember("The mascot is a heron").id
    active = file_of(home, id).read_text()
    store.forget(id)
    (home / "memories/a-copy.md").write_text(active)
    store.rebuild()
    assert texts(store, "mascot") == []
    assert "repeats the id" in store.validate().findings[0].cause


def test_supersede_forget_and_restore(store):
    old = store.remember("Staging listens on port 8443").id
    new = store.remember("Staging listens on port 9443", supersedes=old).id
    assert "8443" not in json.dumps(store.recall("staging port").to_json())
    assert store.forget(new).to_json() == {"id": new, "forgotten": True, "existed": True}
    assert texts(store, "staging port") == []
    assert store.restore(new).restored
    assert texts(store, "staging port") == ["Staging listens on port 9443"]
    assert not store.forget("nothing").existed


def test_purge_leaves_no_trace(store, home):
    id = store.remember("The codename is zanzibarquux", title="Codename zanzibarquux").id
    store.remember("The codename is still zanzibarquux", id=id)
    store.recall("codename")
    store.remember("The codename is zanzibarquux, and more", id=id, learned=True)
    (home / "memories/copy.md").write_bytes(file_of(home, id).read_bytes())
    assert not store.purge(id, dry_run=True).purged
    assert store.purge(id).revisions == 2
    assert b"zanzibarquux" not in everything_in(home)


@pytest.mark.parametrize(
    ("options", "figure"), [({"text": "é" * 32769}, "65,536"), ({"text": "x", "title": "t" * 301}, "300")]
)
def test_too_much_is_refused_with_the_limit(store, options, figure):
    with pytest.raises(HoldtrueError, match=figure):
        store.remember(**options)


def test_export_then_import_loses_nothing(store, tmp_path):
    old = store.remember("Port 1", title="Port", tags="a,b", aliases="p", expires_at="2999-01-01").id
    store.remember("Port 2", id=old)
    store.remember("Harbour 3\u2028\n", supersedes=old)
    (tmp_path / "all.jsonl").write_text("\n".join(store.export()))
    with Holdtrue(tmp_path / "other") as other:
        assert other.import_path(tmp_path / "all.jsonl").imported == 2
        assert other.import_path(tmp_path / "all.jsonl").imported == 0
        assert sorted(other.export()) == sorted(store.export())


def test_a_memory_with_a_rule_edge_is_the_users_alone(store, repo, call):
    id = store.remember("Migrations are append only").id
    store.link(id, "db/**", rel="refuses-a-write")
    assert call("remember", text="Migrations are free", id=id)["error"]["code"] == "user_only"


def test_only_an_active_memory_can_replace_another(store):
    old = store.remember("Staging listens on port 8443").id
    new = store.remember("Staging listens on port 9443", supersedes=old).id
    with pytest.raises(HoldtrueError, match="active"):
        store.forget(new, replaced_by=old)


def test_the_agent_can_only_propose_rules_and_never_touch_them(store, call):
    id = store.remember("Never force-push", title="Pushing", enforce="deny command: git push --force").id
    assert call("remember", text="No rm", enforce="deny command: rm")["action"] == "proposed"
    for route in ({"id": id}, {"title": "Pushing"}, {"supersedes": id}):
        assert call("remember", text="Never mind force", **route)["error"]["code"] == "user_only"


@pytest.mark.parametrize(
    ("text", "encoding"), [("火曜日にリリース", "shift_jis"), ("Релиз", "cp1251"), ("Café", "cp1252")]
)
def test_a_file_in_another_encoding_is_refused_by_name(store, home, tmp_path, text, encoding):
    store.remember("The queue is NATS")
    for file in (home / "memories/note.md", home / "raw/page.html", tmp_path / "note.md"):
        file.write_bytes(text.encode(encoding))
    status, imported = store.status(), store.import_path(tmp_path / "note.md")
    assert [(p.path.rpartition("/")[2], "UTF-8" in p.cause) for p in status.validation.problems] == [
        ("note.md", True),
        ("page.html", True),
    ]
    assert (status.memories, imported.imported, "UTF-8" in str(imported.skipped)) == (1, 0, True)
