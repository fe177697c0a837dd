"""Whatever the route, a shared file names no private record and holds no secret."""

import json

import pytest

from benchmarks.inside import Inside
from holdtrue import HoldtrueError

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def shared_text(store, repo):
    store.init()
    return lambda: "\n".join(f"{p}\n{p.read_text()}" for p in (repo / ".holdtrue").rglob("*") if p.is_file())


def test_restoring_a_revision_from_its_private_days_names_nothing_private(store, shared_text):
    diary = store.remember("The vendor is hard to work with", title="Vendor diary", visibility="private")
    note = store.remember(
        "Invoices go to ana@example.test", title="Invoices", links=["Vendor diary"], visibility="private"
    )
    store.set_visibility(note.id, "project")
    store.remember("Invoices go to the finance queue", id=note.id)
    assert store.revert(note.id, 1).redacted == ("email",)
    assert "Invoices go to [REDACTED:email]" in shared_text()
    assert "vendor" not in shared_text().lower()
    assert diary.id not in shared_text()
    assert [link.id for link in store.show(note.id).links] == [diary.id]


def test_editing_a_shared_file_keeps_a_private_link_at_home(store, shared_text):
    diary = store.remember("The vendor is hard to work with", title="Vendor diary", visibility="private")
    note = store.remember("Invoices go to the finance queue", title="Invoices")
    content = store.source(note.id).content.replace("---\n", f"---\n# {TOKEN}\nlinks: [Vendor diary]\nserves: 4\n", 1)
    store.edit(note.id, content)
    assert "serves: 4" in shared_text()
    assert "Vendor" not in shared_text()
    assert TOKEN not in shared_text()
    assert [link.id for link in store.show(note.id).links] == [diary.id]


def test_an_imported_link_to_a_private_record_stays_at_home(store, shared_text, tmp_path):
    store.remember("The vendor is hard to work with", title="Vendor diary", visibility="private")
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": "Invoices are due in 30 days", "links": ["Vendor diary"]}))
    store.import_path(tmp_path / "in.jsonl", visibility="project")
    assert "Invoices are due" in shared_text()
    assert "Vendor" not in shared_text()


@pytest.mark.parametrize(("old_place", "new_place"), [("private", "project"), ("project", "private")])
def test_lineage_across_trees_holds_here_and_is_not_shared(store, shared_text, home, old_place, new_place):
    old = store.remember("Staging listens on port 8443", visibility=old_place)
    new = store.remember("Staging listens on port 9443", visibility=new_place, supersedes=[old.id])
    assert (old.id if old_place == "private" else new.id) not in shared_text()
    store.rebuild()
    with Inside(home) as reopened:
        assert reopened.require(old.id).record.superseded_by == new.id
        assert reopened.require(new.id).record.supersedes == (old.id,)
        assert [item["id"] for item in reopened.recall("8443").to_json()["memory"]["items"]] == [new.id]


def test_a_restored_memory_forgets_its_private_successor(store, shared_text):
    old = store.remember("Staging listens on port 8443")
    store.remember("Staging listens on port 9443", visibility="private", supersedes=[old.id])
    store.restore(old.id)
    store.forget(old.id)
    assert store.require(old.id).record.superseded_by == ""


def test_archiving_leaves_the_text_of_a_shared_file_alone(store, shared_text, repo):
    note = store.remember("Ask the billing desk about invoices")
    (file,) = (repo / ".holdtrue" / "memories").iterdir()
    file.write_text(file.read_text().replace("the billing desk", "billing@example.test"))
    store.forget(note.id)
    assert "billing@example.test" in file.read_text()
    assert "archived" in file.read_text()


def test_a_revision_whose_text_links_to_a_private_record_is_not_restored_into_a_shared_file(store, shared_text):
    store.remember("The vendor is hard to work with", title="Vendor diary", visibility="private")
    note = store.remember("Invoices are late, see [[Vendor diary]]", title="Invoices", visibility="private")
    store.remember("Invoices are due in 30 days", id=note.id)
    store.set_visibility(note.id, "project")
    with pytest.raises(HoldtrueError, match="Vendor diary"):
        store.revert(note.id, 1)
    store.revert(note.id, 2)
    assert "Vendor" not in shared_text()
    assert store.validate().valid


def test_an_exported_shared_record_has_nothing_from_its_private_days(store, shared_text, tmp_path):
    old = store.remember("Staging is on port 8443", visibility="private")
    note = store.remember("The clumsy vendor moved staging to 9443", visibility="private", supersedes=[old.id])
    store.remember("Staging is on port 9443", id=note.id)
    store.set_visibility(note.id, "project")
    (shared,) = [line for line in store.export() if json.loads(line)["visibility"] == "project"]
    assert json.loads(shared)["text"] == "Staging is on port 9443"
    assert "clumsy" not in shared
    assert old.id not in shared

    exported = store.export_to(tmp_path / "all.jsonl")
    store.require(note.id).file.unlink()
    with Inside(tmp_path / "another home") as other:
        other.import_path(exported.path)
        assert [revision.text for revision in other.history(note.id).revisions] == [
            "The clumsy vendor moved staging to 9443",
            *["Staging is on port 9443"] * 2,
        ]
        assert other.require(note.id).record.supersedes == (old.id,)
        assert shared in other.export()
    assert old.id not in shared_text()


def test_a_title_from_its_private_days_is_not_shared_as_an_alias(store, shared_text):
    id = store.remember("Invoices are checked twice", title="Vendor cheats", aliases="audit", visibility="private").id
    diary = store.remember("More in [[Vendor cheats]]", visibility="private").id
    store.remember("Invoices are checked twice", id=id, title="Invoices")
    store.set_visibility(id, "project")
    store.remember("Invoices are checked by two people", id=id, title="Invoice checks")
    assert "vendor" not in shared_text().lower()
    assert "aliases: [audit, Invoices]" in shared_text()
    assert [link.id for link in store.show(diary).links] == [id]
    exported = map(json.loads, store.export())
    assert {line["visibility"] for line in exported if "Vendor" in str(line)} == {"private"}
    store.set_visibility(id, "private")
    assert "Vendor cheats" in store.source(id).content


def test_restoring_words_that_were_never_shared_says_so(store, shared_text):
    id = store.remember("The vendor pays late", title="Vendor trouble", visibility="private").id
    store.remember("Invoices are due in 30 days", id=id, title="Invoices")
    store.set_visibility(id, "project")
    store.remember("Invoices are due in 60 days", id=id)
    assert store.revert(id, 2).warning == ""
    assert "its title and text in a shared file" in store.revert(id, 1).warning
