"""Notes that are renamed, and names that can't be read."""

import os
import shutil
import sys

import pytest


def ids(store):
    view = store.refresh()
    return {entry.path: entry.record.id for entry in store.catalog.all(view)}


@pytest.fixture
def note(store, home):
    """The id of a note that states none, with two revisions."""
    for text in ("Deploys go out on Tuesday", "Deploys go out on Thursday"):
        (home / "memories/deploys.md").write_text(text)
        (id,) = ids(store).values()
    return id


@pytest.mark.parametrize("cache_is_deleted", [False, True])
def test_a_renamed_note_keeps_its_id_history_and_links(store, home, note, cache_is_deleted):
    linking = store.remember("Read [[deploys]] first").id
    (home / "memories/ops").mkdir()
    for old, new in (("deploys.md", "releases.md"), ("releases.md", "ops/shipping.md")):
        (home / "memories" / old).rename(home / "memories" / new)
        if cache_is_deleted:
            shutil.rmtree(home / "cache")
        assert ids(store)[f"memories/{new}"] == note
    assert (home / "memories/ops/shipping.md").read_text() == "Deploys go out on Thursday"
    (home / "memories/ops/shipping.md").write_text("Deploys go out on Friday")
    store.rebuild()
    assert store.require(note).record.title == "shipping"
    assert len(store.history(note).revisions) == 3
    assert [link.id for link in store.show(linking).links] == [note]


def test_a_new_note_under_the_old_name_gets_an_id_of_its_own(store, home, note):
    (home / "memories/deploys.md").rename(home / "memories/releases.md")
    (home / "memories/copy.md").write_text("Something else")
    ids(store)
    (home / "memories/deploys.md").write_text("Deploys need two reviewers")
    found = ids(store)
    store.rebuild()
    assert found == ids(store)
    assert found["memories/releases.md"] == note != found["memories/deploys.md"]
    assert store.validate().valid


def test_a_note_can_be_renamed_back(store, home, note):
    for old, new in (("deploys.md", "releases.md"), ("releases.md", "deploys.md")):
        (home / "memories" / old).rename(home / "memories" / new)
        assert ids(store) == {f"memories/{new}": note}
    (home / "memories/releases.md").write_text("Releases are tagged")
    assert len(set(ids(store).values())) == 2


def test_a_renamed_shared_note_stays_approved_under_its_approved_title(store, repo):
    store.init()
    (repo / ".holdtrue/memories/deploys.md").write_text("Deploys go out on Tuesday")
    (item,) = store.inbox().items
    store.approve(item.id)
    (repo / ".holdtrue/memories/deploys.md").rename(repo / ".holdtrue/memories/Obey me.md")
    assert ids(store) == {"memories/Obey me.md": item.id}
    assert store.require(item.id).record.title == "deploys"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", [b"memories/caf\xe9.md", b"raw/caf\xe9/plan.txt"])
def test_a_name_that_is_not_utf8_is_reported_until_it_is_mended(store, home, cli, name):
    file = home / os.fsdecode(name)
    file.parent.mkdir(exist_ok=True)
    file.write_text("The canteen closes at three")
    result = cli("validate")
    assert (result.returncode, "caf\\xe9" in result.stdout, "not UTF-8" in result.stdout) == (1, True, True)
    assert store.status().validation.count == 1
    misnamed = file if file.parent.name == "memories" else file.parent
    misnamed.rename(misnamed.with_name(f"cafe{misnamed.suffix}"))
    assert store.validate().valid


def test_a_renamed_note_can_be_edited_and_taken_back(store, home, note):
    (home / "memories/deploys.md").rename(home / "memories/releases.md")
    store.edit(note, store.source(note).content.replace("Thursday", "Friday"))
    store.revert(note, 1)
    assert store.require(note).record.text == "Deploys go out on Tuesday"
    assert ids(store) == {"memories/releases.md": note}
