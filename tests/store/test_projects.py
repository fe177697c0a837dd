"""Project identity, scopes, trees and settings."""

import shutil
import stat

import pytest

from benchmarks.inside import Inside
from holdtrue import HoldtrueError


def identity(folder):
    with Inside(project=folder) as store:
        return store.status().project.id


def test_one_identity_from_before_the_first_commit_to_a_shallow_clone(tmp_path, git):
    root = tmp_path / "app"
    (root / "src").mkdir(parents=True)
    git(root, "init", "-q")
    first = identity(root)
    for message in ("one", "two"):
        git(root, "commit", "-q", "--allow-empty", "-m", message)
    assert identity(root / "src") == first
    root = root.rename(tmp_path / "renamed")
    assert identity(root) == first
    git(tmp_path, "clone", "-q", "--bare", root, "bare.git")
    git(tmp_path, "clone", "-q", "--depth=1", (tmp_path / "bare.git").as_uri(), "shallow")
    git(tmp_path, "clone", "-q", "bare.git", "full")
    assert identity(tmp_path / "shallow") == identity(tmp_path / "full") == first


def test_a_new_repository_at_an_old_path_is_a_new_project(make_repo):
    first = identity(root := make_repo())
    shutil.rmtree(root)
    assert identity(make_repo(files={"other.txt": "other"})) != first


def test_a_bare_name_is_refused_with_the_known_paths(store, repo):
    store.status()
    with pytest.raises(HoldtrueError, match=str(repo)):
        store.remember("x", project="repo")


def test_the_clients_folder_comes_before_the_working_directory(store, repo, make_repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(make_repo("other")))
    assert store.status().project.name == "other"


def test_where_memories_go_before_and_after_init(store, repo, git, home):
    def place(text, **options):
        saved = store.remember(text, **options)
        return saved.type, saved.scope, saved.visibility

    assert place("We decided on Typer") == ("decision", "project", "private")
    assert git(repo, "status", "--porcelain", "--ignored") == ""
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    store.init()
    assert place("The queue is NATS") == ("fact", "project", "project")
    assert place("I prefer tabs") == ("preference", "user", "private")
    assert place("Keep functions short", type="feedback") == ("preference", "project", "project")
    assert place("Paris is an hour ahead", type="reference", scope="global") == ("fact", "user", "private")
    assert len(list((repo / ".holdtrue/memories").iterdir())) == 2


def test_a_tag_files_a_memory_in_a_known_project(store, make_repo):
    other = make_repo("billing")
    Inside(project=other).init()
    assert store.remember("Invoices are monthly", tags="proj:billing").visibility == "project"
    assert len(list((other / ".holdtrue/memories").iterdir())) == 1


def test_a_visibility_field_is_a_finding_and_moves_nothing(store, home):
    (home / "memories/a.md").write_text("---\nid: a\nvisibility: team\n---\nPrivate words")
    assert [finding.line for finding in store.validate().findings] == [3]
    assert (home / "memories/a.md").exists()


def test_settings_default_keep_comments_and_survive_a_malformed_file(store, home):
    assert "defaults" in store.config_get("writes").note
    (home / "config.toml").write_text("# mine\nwrites = 'ask'\n")
    store.config_set("lines.max_lines", "50")
    assert (home / "config.toml").read_text().startswith("# mine\n")
    (home / "config.toml").write_text("writes = = auto")
    broken = store.config_get("writes")
    assert (broken.settings[0].value, len(broken.problems)) == ("ask", 1)
    store.config_set("writes", "auto")
    assert store.config_get("writes").settings[0].value == "auto"
    assert [copy.read_text() for copy in home.glob("*.bak")] == ["writes = = auto"]


def test_a_repository_cannot_loosen_trust(store, repo):
    store.init()
    with pytest.raises(HoldtrueError, match="repository can't"):
        store.config_set("writes", "auto", shared=True)
