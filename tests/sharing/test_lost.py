"""Memories that go with their working tree before anyone commits them."""

import shutil

import pytest

from benchmarks.inside import Inside

CAP = "The retry cap is 30 s"


def lost(store):
    return [item for item in store.inbox().items if item.kind == "lost"]


@pytest.fixture(params=["init is committed", "init is not committed"])
def started(request, store, repo, commit):
    store.init()
    if request.param == "init is committed":
        commit(repo)


@pytest.fixture
def worktree(store, repo, git, commit, tmp_path):
    store.init()
    store.remember("Ana owns billing", title="Billing")
    commit(repo)
    git(repo, "worktree", "add", "-qb", "task", tmp_path / "task")
    with Inside(project=tmp_path / "task") as opened:
        yield opened


@pytest.mark.parametrize("losing", [["clean -fdq"], ["add -A", "reset -q --hard"], ["stash -qu", "stash drop"]])
def test_the_inbox_offers_back_what_git_threw_away(started, store, repo, git, texts, losing):
    id = store.remember(CAP, tags="net").id
    for command in losing:
        assert not lost(store)
        git(repo, *command.split())
    assert texts(store) == []
    assert [(item.id, item.text, item.visibility) for item in lost(store)] == [(id, CAP, "project")]
    assert "1 saved memory was never committed" in store.brief().brief
    assert "Nothing is remembered" not in store.brief().brief
    assert "went missing" in store.recall("retry cap").recall_capsule
    store.approve(id)
    assert (texts(store), store.find(id).record.tags, store.inbox().count) == ([CAP], ("net",), 0)
    assert (repo / ".holdtrue/format").exists()


def test_a_removed_worktree_loses_neither_a_memory_nor_a_change(worktree, store, repo, git, texts, call):
    new = worktree.remember(CAP).id
    changed = worktree.remember("Marek owns billing", title="Billing").id
    assert not lost(store)
    git(repo, "worktree", "remove", "--force", worktree.project.root)
    assert {item.id: "+Marek" in item.diff for item in lost(store)} == {new: False, changed: True}
    assert "error" not in call("review", action="approve", id=[new, changed])
    assert (texts(store), lost(store)) == (["Marek owns billing", CAP], [])


def test_a_memory_of_a_worktree_that_alone_had_a_tree_comes_back_private(store, repo, git, tmp_path):
    git(repo, "worktree", "add", "-q", tmp_path / "task")
    store.init(project=tmp_path / "task")
    id = store.remember(CAP, project=tmp_path / "task").id
    shutil.rmtree(tmp_path / "task")
    store.approve(id)
    assert CAP in store.brief().brief
    assert (store.find(id).record.visibility, store.find(id).record.scope) == ("private", "project")
    assert not (repo / ".holdtrue").exists()


def test_what_was_committed_moved_or_ended_on_purpose_is_not_lost(worktree, store, repo, git, commit, tmp_path):
    root = worktree.project.root
    worktree.remember(CAP)
    edited = worktree.find(worktree.remember("Logs are kept for a week").id).file
    edited.write_text(edited.read_text().replace("week", "month"))
    worktree.remember("Marek owns billing", title="Billing")
    commit(root)
    worktree.purge(worktree.remember("The queue is NATS").id)
    worktree.forget(worktree.remember("Releases ship on Tuesdays").id)
    worktree.set_visibility(worktree.remember("Staging listens on 8443").id, "private")
    renamed = worktree.find(worktree.remember("Invoices are monthly").id).file
    renamed.rename(renamed.with_name("invoices.md"))
    git(repo, "worktree", "move", root, tmp_path / "moved")
    assert lost(store) == []
    git(repo, "worktree", "remove", "--force", tmp_path / "moved")
    assert [item.text for item in lost(store)] == ["Invoices are monthly"]


def test_it_is_offered_in_its_own_project_until_it_is_let_go(started, store, repo, git, make_repo, home):
    id = store.remember(CAP).id
    git(repo, "clean", "-fdq")
    with Inside(project=make_repo("other")) as other:
        assert not lost(other)
    shutil.rmtree(home / "cache")
    store.reject(id)
    assert not lost(store)
    assert store.history(id).revisions[0].text == CAP


def test_rules_hold_while_their_memory_is_lost_and_after_it_is_back(started, store, repo, git, decide):
    id = store.remember("No deploys", enforce="deny command: make deploy").id
    git(repo, "clean", "-fdq")
    assert decide("make deploy") == "deny"
    store.approve(id)
    assert (decide("make deploy"), store.inbox().count) == ("deny", 0)


def test_a_lost_memory_can_be_purged(started, store, repo, git):
    id = store.remember(CAP).id
    git(repo, "clean", "-fdq")
    store.purge(id)
    assert not lost(store)
    assert id not in "".join(line for line in store.journal.db.iterdump() if '"state"' in line)


def line_texts(store):
    return [line.text for line in store.lines_list(touch=False).entries]


@pytest.mark.parametrize("losing", [["clean -fdq"], ["add -A", "reset -q --hard"], ["stash -qu", "stash drop"]])
def test_lines_and_edges_are_offered_back_too(started, store, repo, git, losing):
    store.lines_add(CAP)
    store.lines_add("The test port is 5433")
    store.link("Gateway", "Queue", "uses")
    for command in losing:
        assert not lost(store)
        git(repo, *command.split())
    assert [item.text for item in lost(store)] == [CAP, "The test port is 5433", "Gateway uses Queue"]
    assert "3 saved memories were never committed" in store.brief().brief
    assert "went missing" in store.recall("retry cap").recall_capsule
    store.approve([item.id for item in lost(store)])
    assert (line_texts(store), store.inbox().count) == (["The test port is 5433", CAP], 0)
    assert store.link("Gateway", "Queue", "uses").action == "exists"


def test_a_removed_worktrees_line_can_be_brought_back_let_go_or_purged(worktree, store, repo, git, home):
    back, let_go, purged = (worktree.lines_add(text).handle for text in (CAP, "Ports vary", "The code is zebra"))
    assert not lost(store)
    git(repo, "worktree", "remove", "--force", worktree.project.root)
    store.approve(back)
    store.reject(let_go)
    store.purge(purged)
    assert (line_texts(store), lost(store)) == ([CAP], [])
    assert not any(b"zebra" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_lines_and_edges_that_went_on_purpose_or_were_committed_are_not_lost(store, repo, git, commit):
    store.init()
    commit(repo)
    store.lines_add("Deleted by hand")
    (repo / ".holdtrue/lines.txt").write_text("")
    assert not lost(store)
    git(repo, "checkout", "-qb", "side")
    store.lines_add(CAP)
    store.link("Gateway", "Queue")
    commit(repo)
    git(repo, "checkout", "-q", "main")
    store.lines_remove(store.lines_add("Removed on purpose").handle, confirm=True)
    store.link("Gateway", "Cache")
    store.unlink("Gateway", "Cache")
    git(repo, "clean", "-fdq")
    assert not lost(store)


def test_what_a_worktree_has_not_committed_is_served_in_the_others(worktree, store, repo, git, commit, texts):
    cap = worktree.remember(CAP, title="Cap").id
    worktree.remember("Marek owns billing", title="Billing")
    (worktree.project.root / ".holdtrue/memories/stray.md").write_text("Nobody approved this")
    store.remember("The queue is NATS")
    assert texts(store) == texts(worktree) == ["Marek owns billing", "The queue is NATS", CAP]
    assert CAP in str(store.recall("retry cap"))
    assert CAP in store.brief().brief
    assert (store.inbox().count, store.validate().valid, len(store.compile(dry_run=True).memories)) == (0, True, 2)
    assert store.remember("The retry cap is 60 s", title="Cap").id == cap
    assert store.remember("Retries never stop", supersedes=cap).visibility == "project"
    assert texts(store) == texts(worktree) == ["Marek owns billing", "Retries never stop", "The queue is NATS"]
    commit(worktree.project.root)
    assert "Ana owns billing" in texts(store)
    store.purge(worktree.remember("Kim owns billing", title="Billing").id)
    assert [*repo.rglob("billing-*"), *worktree.project.root.rglob("billing-*")] == []
