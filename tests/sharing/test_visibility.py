import pytest

from holdtrue.model.errors import HoldtrueError
from holdtrue.store import rulebook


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
