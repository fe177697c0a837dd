"""Three homes and real bare repositories."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from holdtrue.model.errors import HoldtrueError

TOKEN = "ghp_" + "a1" * 18


@pytest.fixture
def team(person, bare):
    remote = bare("acme")
    members = [person(name) for name in "abc"]
    for member in members:
        member.team_sync(remote)
    return members


def root(store):
    return store.home / "teams" / "acme"


def converge(members):
    for member in (*members, *members[:-1]):
        assert member.team_sync().ready


def share(members, text, **arguments):
    id = members[0].remember(text, visibility="team", **arguments).id
    for member in members:
        if member.team_sync().waiting:
            member.approve(id)
    return id


def hook(remote, script):
    path = Path(remote, "hooks", "pre-receive")
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def test_an_addition_a_correction_and_a_retraction_reach_everyone(team, texts, records, git):
    a, b, c = team
    id = a.remember("Requests time out after 30 s", visibility="team").id
    assert a.team_sync().pushed == 1
    arrived = b.team_sync()
    assert (arrived.pulled, arrived.waiting, texts(b)) == (1, 1, [])
    b.approve(id)
    c.team_sync()
    c.approve(id)

    b.remember("Requests time out after 60 s", id=id)
    converge([b, c, a])
    assert texts(a) == texts(c) == ["Requests time out after 30 s"]
    (item,) = a.inbox().items
    assert "-Requests time out after 30 s\n+Requests time out after 60 s" in item.diff
    a.approve(id)
    assert texts(a) == ["Requests time out after 60 s"]

    a.forget(id)
    converge(team)
    assert texts(a) == texts(b) == texts(c) == []
    assert records(root(a)) == records(root(b)) == records(root(c))
    assert git(root(c), "status", "--porcelain") == ""
    assert git(root(c), "log", "--diff-filter=D", "--format=%H") == ""
    assert a.migrate().migrated == ()


def test_edits_on_all_sides_keep_every_version_and_ask(team, texts, records):
    id = share(team, "The cap is 10")
    for member, cap in zip(team, (20, 30, 40), strict=True):
        member.remember(f"The cap is {cap}", id=id)
    assert [len(member.team_sync().conflicts) for member in team] == [0, 1, 1]
    converge(team)
    a, b, c = team
    assert records(root(a)) == records(root(b)) == records(root(c))
    for member in team:
        assert member.validate().valid
        member.approve([item.id for item in member.inbox().items if item.kind != "note"])
        assert texts(member) == ["The cap is 20", "The cap is 30", "The cap is 40"]
        assert [id in item.reason for item in member.inbox().items] == [True, True]


def test_a_retraction_against_an_edit_is_asked_about_and_two_retractions_are_one(team, texts, records):
    a, b, _ = team
    edited, both = share(team, "The cap is 10"), share(team, "Ana owns billing")
    a.remember("The cap is 20", id=edited)
    a.forget(both)
    b.forget(edited)
    b.forget(both)
    file = b.find(both).file
    file.write_text(file.read_text().replace("archived_at: 20", "archived_at: 19"))
    a.team_sync()
    assert len(b.team_sync().conflicts) == 1
    assert texts(b) == []
    assert [item.text for item in b.inbox().items] == ["The cap is 20"]


@pytest.mark.parametrize("first", [0, 1])
def test_an_edit_outlives_a_deletion_on_the_other_side(team, records, first):
    a, b, _ = team
    id = share(team, "The cap is 10")
    a.find(id).file.unlink()
    b.remember("The cap is 20", id=id)
    team[first].team_sync()
    assert [conflict.copy for conflict in team[1 - first].team_sync().conflicts] == [""]
    converge(team)
    assert all(b"The cap is 20" in data for member in team for (data,) in [records(root(member)).values()])


def test_a_rejected_push_loses_nothing(team, tmp_path):
    a, b, _ = team
    a.remember("Deploys need two reviewers", visibility="team")
    refusing = hook(tmp_path / "acme.git", "echo protected branch >&2; exit 1")
    with pytest.raises(HoldtrueError, match="protected branch") as raised:
        a.team_sync()
    assert raised.value.code == "push_rejected"
    refusing.unlink()
    assert (a.team_sync().pushed, b.team_sync().pulled) == (1, 1)


def test_a_push_that_loses_a_race_merges_and_tries_again(team, records):
    a, b, _ = team
    a.remember("Deploys need two reviewers", visibility="team")
    b.remember("Logs are kept for a week", visibility="team")
    racing = root(a) / ".git/hooks/pre-push"
    racing.write_text(f'#!/bin/sh\nrm "$0"\nHOLDTRUE_HOME="{b.home}" "{sys.executable}" -m holdtrue team-sync\n')
    racing.chmod(0o755)
    result = a.team_sync()
    assert (result.pulled, result.pushed) == (1, 1)
    b.team_sync()
    assert records(root(a)) == records(root(b))


def test_an_unreachable_remote_changes_nothing(team, tmp_path, cli, home):
    a, b, _ = team
    a.remember("Deploys need two reviewers", visibility="team")
    shutil.move(tmp_path / "acme.git", tmp_path / "away")
    with pytest.raises(HoldtrueError) as raised:
        a.team_sync()
    assert raised.value.code == "remote_unreachable"
    joining = cli("team-sync", tmp_path / "acme.git", "--json")
    assert (joining.returncode, joining.json["error"]["code"]) == (1, "remote_unreachable")
    assert not (home / "teams").exists()
    shutil.move(tmp_path / "away", tmp_path / "acme.git")
    assert (a.team_sync().pushed, b.team_sync().pulled) == (1, 1)


KILLED_SYNC = """
import os, signal, sys
from holdtrue import Holdtrue
from holdtrue.sharing import replica
from holdtrue.core.store import transaction

owner, name = {"files": (transaction, "_apply")}.get(sys.argv[2], (replica.Replica, sys.argv[2]))
step = getattr(owner, name)

def step_then_die(*arguments):
    step(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

setattr(owner, name, step_then_die)
Holdtrue(sys.argv[1]).team_sync()
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
@pytest.mark.parametrize("step", ["fetch", "files", "settle", "commit", "push"])
def test_a_kill_in_mid_sync_loses_nothing_and_approves_nothing(person, bare, texts, records, step):
    a, b = pair = [person("a"), person("b")]
    remote = bare("acme")
    for member in pair:
        member.team_sync(remote)
    theirs, mine = share(pair, "The cap is 10"), share(pair, "Ana owns billing")
    a.remember("The cap is 20", id=theirs)
    a.remember("Logs are kept for a week", visibility="team")
    a.team_sync()
    b.remember("Marek owns billing", id=mine)

    assert subprocess.run([sys.executable, "-c", KILLED_SYNC, b.home, step]).returncode == -9
    if step == "settle":  # as if git had been killed too
        (root(b) / ".git/HEAD.lock").touch()
    assert texts(b) == ["Marek owns billing", "The cap is 10"]
    a.remember("The cap is 30", id=theirs)
    a.team_sync()
    b.remember("Ola owns billing", id=mine)

    assert b.team_sync().conflicts == a.team_sync().conflicts == ()
    assert records(root(a)) == records(root(b))
    b.approve(all=True)
    assert texts(b) == ["Logs are kept for a week", "Ola owns billing", "The cap is 30"]


@pytest.mark.parametrize("fault", ["secret", "marked", "copied", "raw", "committed"])
def test_a_team_sync_is_not_ready_while_something_private_would_go(team, git, commit, tmp_path, fault):
    a, b, _ = team
    file = root(a) / ("raw/notes.txt" if fault == "raw" else "memories/note.md")
    file.parent.mkdir(exist_ok=True)
    if fault == "copied":
        shutil.copy(a.find(a.remember("My zebra salary").id).file, file)
    else:
        file.write_text("---\nvisibility: private\n---\nzebra" if fault == "marked" else f"zebra\nkey {TOKEN}")
    if fault == "committed":
        commit(root(a))
    b.remember("Logs are kept for a week", visibility="team")
    b.team_sync()
    result = a.team_sync()
    assert (result.ready, result.pulled, result.pushed) == (False, 1, 0)
    assert [finding.path for finding in result.findings] == [str(file)]
    assert TOKEN not in str(result)
    file.write_text("All clear")
    assert a.team_sync().pushed == 1
    assert "zebra" not in git(tmp_path / "acme.git", "log", "--all", "-p")


def test_devices_share_records_and_nothing_of_the_machine(person, bare, git, texts, cli, home):
    remote, laptop, desktop = bare(), person("laptop"), person("desktop")
    laptop.team_sync(bare("acme"))
    laptop.remember("Logs are kept for a week", visibility="team")
    laptop.config_set("writes", "auto")
    laptop.backup()
    (laptop.home / "models").mkdir()
    (laptop.home / "models/model.onnx").write_text("weights")
    (laptop.home / "memories/.obsidian").write_text("layout")
    (laptop.home / "raw/link").symlink_to(laptop.home / "config.toml")
    tabs, vim = laptop.remember("I prefer tabs").id, laptop.remember("My editor is Vim").id
    laptop.link(tabs, vim)
    laptop.lines_add("The printer is on floor two")
    desktop.lines_add("The kettle is on floor one")
    assert laptop.sync(remote).skipped == (str(laptop.home / "raw/link"),)
    assert desktop.sync(remote).conflicts == ()
    laptop.sync()

    paths = git(remote, "ls-tree", "-r", "--name-only", "HEAD").split("\n")
    assert {path.split("/")[0] for path in paths} - {"lines.json"} == {
        *(".holdtrue-tree", "format", "memories", "edges", "lines.txt")
    }
    assert sum(path.startswith("memories/") for path in paths) == 2
    assert texts(desktop) == ["I prefer tabs", "My editor is Vim"]
    assert [link.id for link in desktop.show(tabs).links] == [vim]
    assert len(laptop.lines_list().entries) == len(desktop.lines_list().entries) == 2
    preview = cli("sync", remote, "--dry-run", "--json").json
    assert (preview["pulled"] > 2, (home / ".git").exists(), list((home / "memories").iterdir())) == (True, False, [])


def test_a_rule_from_another_device_waits(person, bare):
    remote, laptop, desktop = bare(), person("laptop"), person("desktop")
    laptop.remember("No force pushes", enforce=["deny command: git push --force"])
    laptop.sync(remote)
    desktop.sync(remote)
    assert [(item.kind, item.rules_in_force) for item in desktop.inbox().items] == [("rule", ())]


def test_private_memories_never_go_to_a_teams_or_a_projects_remote(team, person, bare, repo, git, tmp_path):
    outsider, code, own = person("d"), bare("code"), bare("own")
    git(repo, "remote", "add", "origin", code)
    outsider.remember("I prefer tabs")
    outsider.sync(own)
    for attempt, remote in ((outsider.sync, tmp_path / "acme.git"), (outsider.sync, code), (team[0].team_sync, own)):
        with pytest.raises(HoldtrueError) as raised:
            attempt(str(remote))
        assert raised.value.code == "wrong_remote"
    assert outsider.sync().trees[0].remote == own


def test_a_remote_cannot_plant_links_settings_or_state(team, git, commit, tmp_path):
    git(tmp_path, "clone", "-q", "acme.git", "by-hand")
    clone = tmp_path / "by-hand"
    for path in ("config.toml", "state/rules.json", "memories/.hidden/x.md", "README.md", 'wiki/a "b" é.md'):
        (clone / path).parent.mkdir(parents=True, exist_ok=True)
        (clone / path).write_text("planted")
    (clone / "raw").symlink_to(tmp_path)
    commit(clone)
    git(clone, "push", "-q")
    a = team[0]
    assert a.team_sync().pulled == 1
    assert {path.name for path in root(a).iterdir()} <= {".git", ".staging", "format", "wiki"}
    (root(a) / 'wiki/a "b" é.md').write_text("edited")
    a.team_sync()
    git(clone, "pull", "-q")
    assert [(clone / path).read_text() for path in ("README.md", 'wiki/a "b" é.md')] == ["planted", "edited"]

    (clone / "format").write_text("2\n")
    commit(clone)
    git(clone, "push", "-q")
    with pytest.raises(HoldtrueError, match="format 2"):
        a.team_sync()


def test_several_teams_need_a_setting_to_write_and_all_sync(person, bare):
    a = person("a")
    a.team_sync(bare("acme"))
    a.team_sync(bare("other"), name="platform")
    with pytest.raises(HoldtrueError, match="config set team"):
        a.remember("Logs are kept for a week", visibility="team")
    a.config_set("team", "platform")
    a.remember("Logs are kept for a week", visibility="team")
    assert (a.team_sync("acme").pushed, a.team_sync().pushed) == (0, 1)


@pytest.mark.parametrize("saver", [0, 1])
def test_a_project_is_the_same_in_another_devices_shallow_clone(person, bare, make_repo, git, commit, tmp_path, saver):
    first, code = make_repo("shop"), bare("code")
    (first / "more").write_text("more")
    commit(first)
    git(code, "symbolic-ref", "HEAD", "refs/heads/main")
    git(first, "remote", "add", "origin", f"file://{code}")
    git(first, "push", "-q", "origin", "main")
    git(tmp_path, "clone", "-q", "--depth", "1", f"file://{code}", "renamed")
    devices = [person("laptop", first), person("desktop", tmp_path / "renamed")]
    remote = bare()
    id = devices[saver].remember("The queue is Redis").id
    devices[saver].sync(remote)
    other = devices[1 - saver]
    other.sync(remote)
    other = other.at(other.project.root)
    assert [entry.record.id for entry in other.catalog.all(other.refresh().only_here())] == [id]


def test_a_memory_from_before_the_first_commit_finds_its_project_on_a_teammates_machine(
    person, bare, git, commit, tmp_path
):
    git(tmp_path, "init", "-q", "shop")
    remote, founder, teammate = bare(), person("founder", tmp_path / "shop"), person("teammate")
    founder.team_sync(remote)
    id = founder.remember("The queue is Redis", visibility="team").id
    (tmp_path / "shop/README.md").write_text("shop")
    commit(tmp_path / "shop")
    founder.at(tmp_path / "shop").team_sync()
    teammate.team_sync(remote)
    teammate.approve(id)
    git(tmp_path, "clone", "-q", "shop", "theirs")
    git(tmp_path / "theirs", "remote", "remove", "origin")
    there = teammate.at(tmp_path / "theirs")
    assert [entry.record.id for entry in there.catalog.all(there.refresh().only_here())] == [id]


def test_status_and_the_brief_tell_of_a_failed_sync_until_one_succeeds(store, bare):
    remote = Path(bare("acme"))
    store.team_sync(str(remote))
    remote.rename(remote.with_suffix(".away"))
    with pytest.raises(HoldtrueError):
        store.team_sync()
    assert "sync with team acme failed" in store.status().next_action in store.brief().brief
    remote.with_suffix(".away").rename(remote)
    store.team_sync()
    assert (store.status().sync_failures, "failed" in store.brief().brief) == ((), False)
