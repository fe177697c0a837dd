"""A sync keeps to what the user purged and restored, and says what it deletes."""

import json

import pytest


@pytest.fixture
def devices(person, bare):
    """Two devices that both have one memory, with two revisions."""
    remote, a, b = bare(), person("a"), person("b")
    id = a.remember("The alarm code is quokka", title="Alarm").id
    for store in (a, b):
        store.sync(remote)
    b.remember("The alarm code is quokka, twice", id=id)
    b.sync()
    a.sync()
    return a, b, id


def holding(store, word):
    found = (path for path in store.home.rglob("*") if path.is_file() and ".git" not in path.parts)
    return [path.name for path in found if word in path.read_bytes()]


@pytest.mark.parametrize("edit_synced", [None, False, True])
def test_a_purge_erases_the_history_on_another_device_and_outweighs_its_edit(devices, edit_synced):
    a, b, id = devices
    if edit_synced is not None:
        b.remember("The alarm code is quokka, three times", id=id)
    if edit_synced:
        b.sync()
    assert any("other devices" in place for place in a.purge(id).may_remain_in)
    a.sync()
    assert [path.endswith(f"alarm-{id}.md") for path in b.sync().deleted] == [True]
    a.sync()
    assert holding(a, b"quokka") == holding(b, b"quokka") == []


def test_a_purge_says_that_teammates_keep_their_history(person, bare):
    store = person("a")
    store.team_sync(bare())
    id = store.remember("The alarm code is quokka", visibility="team").id
    store.set_visibility(id, "private")
    assert any("teammates" in place for place in store.purge(id).may_remain_in)


def test_a_restored_memory_stays_and_reaches_the_other_device(devices, texts):
    a, b, id = devices
    backup = a.backup().path
    a.require(id).file.unlink()
    assert len(a.sync().deleted_remotely) == 1
    b.sync()
    a.restore_backup(backup)
    assert a.sync().deleted == ()
    b.sync()
    assert texts(a) == texts(b) == ["The alarm code is quokka, twice"]
    assert len(a.history(id).revisions) == 2


def test_an_old_backup_on_a_new_device_does_not_undo_a_purge(devices, person, tmp_path, texts):
    a, _, id = devices
    backup = a.backup(tmp_path).path
    a.purge(id)
    a.sync()
    new = person("new")
    new.restore_backup(backup)
    assert len(new.sync(str(tmp_path / "remote.git")).deleted) == 1
    assert texts(new) == []


def test_the_command_names_what_it_deletes(devices, cli):
    a, b, id = devices
    a.require(id).file.unlink()
    a.sync()
    assert f"alarm-{id}.md" in cli("sync", env={"HOLDTRUE_HOME": str(b.home)}).stdout


def test_purging_a_word_keeps_a_proposal_that_is_tagged_with_it(store, call):
    waiting = call("remember", text="The lockfile is checked in CI", tags=["pnpm"], learned=True)["id"]
    store.purge(store.remember("pnpm").id)
    assert [item.id for item in store.inbox().items] == [waiting]


@pytest.fixture
def twins(store, repo, git, commit):
    """A project memory that was made private and revised, seen from a branch that still has its file."""
    store.init()
    id = store.remember("The build cache lives for a week").id
    commit(repo)
    git(repo, "branch", "old")
    store.set_visibility(id, "private")
    store.remember("The build cache lives for a day, sadly", id=id)
    commit(repo)
    git(repo, "checkout", "-q", "old")
    return id


def test_of_two_twins_the_newer_is_served_and_exported(store, twins, repo):
    assert [item.text for item in store.recall("build cache").items] == ["The build cache lives for a day, sadly"]
    (finding,) = store.validate().findings
    assert finding.path.startswith(str(repo / ".holdtrue"))
    (exported,) = map(json.loads, store.export())
    assert (exported["visibility"], exported["text"]) == ("private", "The build cache lives for a day, sadly")


def test_forget_and_purge_end_both_twins(store, twins, repo, texts):
    store.forget(twins)
    (file,) = repo.glob(".holdtrue/memories/*")
    assert "status: archived" in file.read_text()
    assert "sadly" not in file.read_text()
    assert texts(store) == []
    store.restore(twins)
    assert texts(store) == ["The build cache lives for a day, sadly"]
    store.purge(twins)
    assert (file.exists(), store.find(twins)) == (False, None)


@pytest.mark.parametrize(("purged", "stays"), [("pnpm", True), ("hunter2", False), ("moving to pnpm", False)])
def test_purging_a_word_keeps_a_handoff_that_only_uses_it(store, repo, hook, purged, stays):
    id = store.remember(purged).id
    store.handoff("Was moving to pnpm, and logged in with hunter2")
    store.purge(id)
    assert ("Was moving" in str(hook("claude-code", "session-start", source="startup"))) == stays
