"""Renames, branches, odd checkouts, the cache and the clock."""

import os
import shutil
import subprocess
import sys

import pytest

from holdtrue.checks.checkout.git import Git, UndecidedError
from holdtrue.checks.marking import marks

BODY = "".join(f"line_{n} = {n}\n" for n in range(30))


def test_a_rename_in_a_large_commit_is_followed_to_its_end(code):
    code.commit({"src/auth.py": BODY} | {f"old/{n}.py": f"x = {n}\n" for n in range(120)})
    id = code.remember("Login lives in src/auth.py")
    code.git("mv", "old", "new")
    code.git("mv", "src/auth.py", "src/login.py")
    first = code.commit({"src/login.py": BODY + "more = 1\n"})
    code.git("mv", "src", "core")
    code.commit()
    (stale,) = code.marks(id)["stale_paths"]
    assert (stale["path"], stale["reason"], stale["successor"]) == ("src/auth.py", "renamed", "core/login.py")
    assert first[:7] in stale["evidence"]
    assert code.marks(code.remember("Samples are in old/"))["stale_paths"][0]["successor"] == "new/"

    code.commit({"core/login.py": None})
    (stale,) = code.marks(id)["stale_paths"]
    assert (stale["reason"], stale.get("successor")) == ("removed", None)


def test_a_file_now_ignored_and_still_on_disk_is_not_stale(code):
    code.commit({"conf/local.toml": "a = 1"})
    ids = [code.remember("Settings are in conf/local.toml"), code.remember("Ports are in local.toml")]
    code.git("rm", "-q", "--cached", "conf/local.toml")
    code.commit({".gitignore": "local.toml"})
    assert [code.verdict(id) for id in ids] == ["verified", "unmarked"]


def test_a_target_on_an_unmerged_branch_is_neither(code):
    code.commit({"Makefile": "test:\n"})
    code.git("switch", "-qc", "feature")
    code.commit({"Makefile": "test:\ndeploy:\n"})
    code.commit({"Makefile": "test:\ndeploy: test\n"})
    id = code.remember("Ship with `make deploy`")
    assert code.verdict(id) == "verified"
    code.git("switch", "-q", "main")
    assert code.marks(id) == {"other_branch": [{"path": "deploy", "kind": "target", "branch": "feature"}]}


def test_a_loss_that_came_with_a_merge_is_found(code):
    code.commit({"a.py": "def load_all(): ...", "b.py": "b"})
    id = code.remember("Call load_all, and see b.py")
    code.git("switch", "-qc", "feature")
    code.commit({"a.py": "", "b.py": None})
    code.git("switch", "-q", "main")
    code.commit({"c.py": "c"})
    code.git("merge", "-q", "--no-edit", "feature")
    code.git("pack-refs", "--all")
    assert {stale["path"] for stale in code.marks(id)["stale_paths"]} == {"load_all", "b.py"}


def test_a_cached_alarm_ends_when_the_symbol_turns_up_elsewhere(code):
    code.commit({"a.py": "def load_all(): ...", "lib/b.py": "x = 1"})
    id = code.remember("Call load_all first")
    code.write({"a.py": ""})
    assert code.verdict(id) == "stale_paths"
    code.write({"lib/b.py": "def load_all(): ..."})
    assert code.verdict(id) == "verified"


def test_another_projects_memory_is_not_checked_here(code, make_repo, monkeypatch):
    code.commit({"a.py": "a"})
    id = code.remember("See README.md")
    monkeypatch.chdir(make_repo("other"))
    assert code.verdict(id) == "unmarked"


def test_a_shallow_clone_never_verifies_beside_a_loss_it_cannot_see(code, git, tmp_path, monkeypatch):
    code.commit({"a.py": "a", "b.py": "b"})
    both = code.remember("See a.py and b.py")
    code.commit({"b.py": None})
    one = code.remember("Start at a.py")
    git(tmp_path, "clone", "-q", "--depth=1", code.root.as_uri(), "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    assert (code.verdict(both), code.verdict(one)) == ("unmarked", "verified")
    assert "shallow" in code.store.stale().note
    git(tmp_path / "shallow", "fetch", "-q", "--unshallow")
    assert code.verdict(both) == "stale_paths"


def test_each_worktree_has_its_own_marks(code, tmp_path, monkeypatch):
    code.commit({"a.py": "a"})
    id = code.remember("See a.py")
    code.git("worktree", "add", "-q", tmp_path / "side")
    (tmp_path / "side/a.py").unlink()
    assert code.verdict(id) == "verified"
    monkeypatch.chdir(tmp_path / "side")
    assert code.verdict(id) == "stale_paths"


def test_code_that_went_into_a_submodule_is_unmarked(code, make_repo):
    code.commit({"lib/a.py": "def load_all(): ..."})
    ids = [code.remember("See lib/a.py"), code.remember("Call load_all")]
    code.git("rm", "-qr", "lib")
    library = make_repo("library", {"a.py": "def load_all(): ..."})
    code.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    code.commit()
    code.git("submodule", "deinit", "-f", "lib")
    assert [code.verdict(id) for id in ids] == ["unmarked"] * 2


def test_what_a_sparse_checkout_leaves_out_is_unmarked(code):
    code.commit({"api/a.py": "def load_all(): ...", "web/b.js": "b"})
    ids = [code.remember("load_all in api/a.py"), code.remember("Call load_all"), code.remember("See a.py")]
    code.git("sparse-checkout", "set", "web")
    assert [code.verdict(id) for id in ids] == ["unmarked"] * 3


def test_no_commit_and_no_git_are_unmarked(code, git, tmp_path, monkeypatch):
    id = code.remember("See README.md")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert code.verdict(id) == "unmarked"
        assert code.store.stale().note
    git(tmp_path / "cwd", "init", "-q")
    (tmp_path / "cwd/a.py").write_text("def load_all(): ...")
    monkeypatch.chdir(tmp_path / "cwd")
    id = code.remember("load_all in a.py")
    assert (code.verdict(id), code.anchors(id)) == ("unmarked", ())


def test_a_path_that_looks_like_an_option_is_a_path(code):
    code.commit({"--output=x/a.py": "a", "b/--all.py": "b"})
    id = code.remember("See `--output=x/a.py`, `:(glob)*.py` and b/--all.py")
    code.commit({"--output=x/a.py": None, "b/--all.py": None})
    assert [stale["path"] for stale in code.marks(id)["stale_paths"]] == ["b/--all.py"]
    assert code.git("status", "--porcelain") == ""


@pytest.mark.parametrize("text", ["Releases ship on Tuesdays", "We use tabs", "retry_call in net.py and gone.py"])
def test_prose_and_cached_answers_load_neither_git_nor_a_parser(code, text):
    code.commit({"net.py": "def retry_call(): ...", "gone.py": "a"})
    id = code.remember(text)
    code.commit({"gone.py": None})
    expected = code.marks(id)
    script = (
        "import sys; from holdtrue.core.session import Session; from holdtrue.checks.marking import marks;"
        "from holdtrue.core.lookup import find; s = Session.open();"
        f"print(len(marks(s, [find(s, '{id}')])), {{'subprocess', 'tree_sitter'}} & set(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed == f"{int(bool(expected))} set()\n"


def test_a_damaged_cache_is_worked_out_again_and_holds_no_words(code, home):
    code.commit({"a.py": "a"})
    id = code.remember("See a.py, plans/takeover.md and `takeover_date`")
    code.commit({"a.py": None})
    expected = code.marks(id)
    cached = [path for path in (home / "cache/checks").rglob("*") if path.is_file()]
    assert not any(b"takeover" in path.read_bytes() for path in cached)
    for path in cached:
        path.write_bytes(path.read_bytes()[:-9] + b"\xff")
    assert code.marks(id) == expected
    shutil.rmtree(home / "cache/checks")
    (home / "cache/checks").write_text("in the way")
    assert code.marks(id) == expected


def test_a_hit_whose_check_ran_out_of_time_is_unmarked_and_not_strong(code, monkeypatch):
    code.commit({"app.yaml": "replicas: 3\n"})
    code.remember("We run three web replicas")
    code.remember("Releases ship on Tuesday mornings")

    def first(question):
        return code.store.recall(question).to_json()["memory"]["items"][0]

    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "0")
    assert "verified" not in first("web replicas")
    assert first("web replicas")["confidence"] == "moderate"
    assert first("releases ship")["confidence"] == "strong"
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "60000")
    assert first("web replicas")["confidence"] == "strong"


def test_recalls_that_are_each_cut_short_finish_the_work_between_them(code, monkeypatch):
    """Git's output is cut after a fixed number of bytes, which stands for the clock."""
    code.commit({f"m{n:02}.py": f"def job_{n}(): ...\n" for n in range(40)})
    id = code.remember("Call job_39, and see README.md")
    code.commit({f"m{n:02}.py": "" for n in range(40)})
    for n in range(12):
        code.commit({"n.py": f"n = {n}"})
    whole = Git.stream

    def cut_short(self, *arguments):
        output = b"".join(whole(self, *arguments))
        yield output[:1500]
        if len(output) > 1500:
            self.deadline = 0
            raise UndecidedError

    monkeypatch.setattr(Git, "stream", cut_short)
    verdicts = [code.verdict(id) for _ in range(10)]
    assert verdicts[0] == "unfinished"
    assert verdicts[-1] == "stale_paths"
    assert "verified" not in verdicts


def test_a_hooks_environment_does_not_redirect_the_checks(code, make_repo, monkeypatch):
    code.commit({"a.py": "a"})
    entry = code.store.find(code.remember("See a.py"))
    code.commit({"a.py": None})
    monkeypatch.setitem(os.environ, "GIT_DIR", str(make_repo("other") / ".git"))
    assert marks(code.store, [entry])[entry.record.id].stale_paths


@pytest.mark.parametrize("new_home", ["a0/m.py", "z/deep/new.py"])
def test_a_move_in_a_tree_too_large_to_watch_raises_no_alarm(code, new_home):
    code.commit({f"a{n}/m.py": "x = 1" for n in range(510)} | {"z/deep/a.py": "def load_all(): ..."})
    id = code.remember("Call load_all first")
    assert code.verdict(id) == "verified"
    code.write({"z/deep/a.py": "", new_home: "def load_all(): ..."})
    assert code.verdict(id) == "verified"
    code.write({new_home: ""})
    assert code.verdict(id) == "stale_paths"
