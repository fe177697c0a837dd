import os
import sys

import pytest

from holdtrue.core.store import rulebook
from holdtrue.model.errors import HoldtrueError
from holdtrue.writing.lines import promote


def test_a_move_keeps_the_id_the_history_the_project_and_hand_written_keys(store, repo, bare):
    id = store.remember("Ask ana@example.test about [[My salary]]", title="Billing").id
    store.remember("It is modest", title="My salary")
    file = store.find(id).file
    file.write_text(file.read_text().replace("type:", "serves: 4 # people\ntype:"))
    store.init()
    store.team_sync(bare())
    preview = store.set_visibility(id, "team", dry_run=True)
    assert (preview.moved, preview.redacted, file.exists()) == (False, ("email",), True)
    assert "My salary" in preview.warnings[0]
    for visibility in ("team", "project", "private"):
        assert store.set_visibility(id, visibility).moved
        entry = store.find(id)
        assert (entry.tree.visibility, entry.trust, entry.record.project) == (
            visibility,
            "trusted",
            store.project.label,
        )
        assert "serves: 4 # people" in entry.file.read_text()
        assert "ana@" not in entry.file.read_text()
    assert (len(store.history(id).revisions), store.validate().valid) == (5, True)
    assert not store.set_visibility(id, "private").moved


def test_a_link_to_a_private_record_stays_in_the_home(store, repo):
    salary = store.remember("It is modest", title="My salary").id
    id = store.remember("Invoices go out on Fridays", links=["My salary", "Roadmap"]).id
    store.init()
    store.set_visibility(id, "project")
    assert store.find(id).record.links == ("Roadmap",)
    assert [link.id for link in store.show(id).links] == [salary]
    assert not (repo / ".holdtrue/edges").exists()


def test_a_note_without_front_matter_keeps_its_id_and_title(store, repo):
    store.init()
    (store.home / "memories/Deploy notes.md").write_text("Deploys need two reviewers")
    (before,) = store.catalog.all(store.refresh())
    assert store.set_visibility(before.record.id, "project").warnings == ("It will apply in this project only.",)
    assert store.find(before.record.id).record.title == "Deploy notes"


def test_another_projects_memory_and_a_stale_preview_are_refused(store, repo, make_repo):
    store.init()
    with pytest.raises(HoldtrueError, match="another project"):
        store.set_visibility(store.remember("The queue is Redis", project=make_repo("other")).id, "project")
    id = store.remember("I prefer tabs").id
    version = store.set_visibility(id, "project", dry_run=True).version
    store.remember("I prefer tabs, whatever my boss says", id=id)
    with pytest.raises(HoldtrueError, match="after the preview"):
        store.set_visibility(id, "project", version=version)


def test_an_agent_gets_a_preview_first_and_never_moves_rules(store, repo, call, cli):
    store.init()
    id, ruled = store.remember("I prefer tabs").id, store.remember("Be careful", enforce=["ask read: .env"]).id
    assert "I prefer tabs" in call("admin", action="set_visibility", id=id, visibility="project")["content"]
    assert store.find(id).tree.visibility == "private"
    assert call("admin", action="set_visibility", id=id, visibility="project", confirm=True)["moved"]
    refused = call("admin", action="set_visibility", id=ruled, visibility="private", confirm=True)
    assert refused["error"]["code"] == "user_only"
    assert cli("set-visibility", ruled, "private", "--json", input="").json["moved"]
    assert rulebook.load(store.home)[ruled]["rules"] == ["ask read: .env"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_declining_one_move_does_not_deny_the_one_before(store, repo, cli):
    ids = [store.remember(text).id for text in ("The cap is 30 s", "Ana owns billing")]
    store.init()
    ours, theirs = os.openpty()
    os.write(ours, b"y\nn\n")
    done = cli("set-visibility", *ids, "project", stdin=theirs)
    os.close(ours)
    os.close(theirs)
    assert [store.find(id).tree.visibility for id in ids] == ["project", "private"]
    assert done.returncode == 1
    assert "Nothing was changed" not in done.stdout


def shared_text(repo):
    return "\n".join(f"{file.name}\n{file.read_text()}" for file in (repo / ".holdtrue").rglob("*") if file.is_file())


@pytest.mark.parametrize(
    "naming", [{"title": "plans"}, {"title": "Plans", "type": "note"}, "supersedes", "crystallizes"]
)
def test_what_follows_a_private_memory_is_private(store, repo, naming):
    store.init()
    first = store.remember("The reorganisation is in May", title="Plans", visibility="private")
    second = store.remember("Layoffs follow in June", **({naming: first.id} if isinstance(naming, str) else naming))
    assert (second.visibility, second.id == first.id) == ("private", naming == {"title": "plans"})
    assert "ayoffs" not in shared_text(repo)


def test_a_successor_is_shared_when_asked_and_stays_with_the_team_that_had_it(store, repo, bare):
    store.init()
    store.team_sync(bare())
    private = store.remember("The reorganisation is in May", visibility="private").id
    assert store.remember("Teams merge in June", supersedes=private, visibility="project").visibility == "project"
    teams = store.remember("The audit is in May", visibility="team").id
    assert store.remember("Auditors arrive in June", supersedes=teams).visibility == "team"


@pytest.mark.parametrize(
    ("text", "visibility"),
    [
        ("My salary review is in March", "private"),
        ("I'm on leave until the 9th", "private"),
        ("i have a dentist appointment on Tuesdays", "private"),
        ("Docker is too slow on my laptop", "private"),
        ("The user's manager is leaving in May", "private"),
        ("The dump is in /Users/ana/Downloads", "private"),
        ("Postgres listens on 5433 on this machine", "private"),
        ("Meine Gehaltsverhandlung ist im März", "private"),
        ("Моя зарплата пересматривается в марте", "private"),
        ("The salary service rounds to whole cents", "project"),
        ("I found that the build needs Node 20", "project"),
        ("Blocking I/O stalls my-service; see `my.cnf` and GET /me", "project"),
        ("The user's session ends after 30 minutes", "project"),
        ('The "Remember me" box sets a cookie under /home/runner/work', "project"),
    ],
)
def test_what_people_say_of_themselves_is_private(store, repo, text, visibility):
    store.init()
    assert store.remember(text).visibility == visibility


def test_a_private_line_stays_private_through_init_approval_and_promotion(store, repo, call):
    call("admin", action="lines", op="add", text="The layoffs are in June", visibility="private")
    call("admin", action="lines", op="add", text="The bucket is acme-stg")
    store.init()
    call("admin", action="lines", op="add", text="My salary review is in March")
    proposal = call("remember", text="The merger closes in May", learned=True, visibility="private", when="mergers")
    assert "`when`" in store.approve(proposal["id"], to="lines").decisions[0].next_step
    assert call("admin", action="lines")["total"] == 4
    call("admin", action="lines", op="supersede", id="The layoffs are in June", text="No layoffs come", confirm=True)
    assert store.find(promote(store, "The merger closes in May").memory).tree.visibility == "private"
    assert (repo / ".holdtrue/lines.txt").read_text() == "The bucket is acme-stg\n"
    assert not any(word in shared_text(repo) for word in ("layoffs", "salary", "merger"))


@pytest.mark.parametrize("action", ["propose_memories", "handoff", "backup", "lines"])
def test_an_argument_that_would_be_ignored_is_refused(repo, call, action):
    assert call("admin", action=action, visibility="private")["error"]["code"] == "bad_argument"


def test_what_restates_a_private_memory_or_is_imported_about_a_person_is_private(store, repo, tmp_path):
    store.init()
    store.remember("The quokka budget is 5 million", visibility="private")
    assert store.remember("The quokka budget is 6 million", force=True).visibility == "private"
    (tmp_path / "notes.jsonl").write_text('{"text": "My quokka is ill"}\n{"text": "CI uses Nix"}\n')
    assert store.import_path(tmp_path / "notes.jsonl").trees == {"private": 1, "project": 1}
    assert "quokka" not in shared_text(repo)
