"""What recall, a save and `status` say of the code."""

import os
import shutil

import pytest

RETRY = "def retry_call(task, backoff=True):\n    return task(backoff)\n"
ON_A_BRANCH = [
    ("Run `make smoke` before a release", {"Makefile": "test:\nsmoke:\n"}),
    ("Run tools/smoke.sh before a release", {"tools/smoke.sh": "a"}),
    ("Call smoke_test before a release", {"a.py": "def smoke_test(): ..."}),
    ("Set SMOKE_URL before a release", {"a.py": "f('SMOKE_URL')"}),
    ("Run `npm run smoke` before a release", {"package.json": '{"scripts": {"smoke": "a"}}'}),
    ("We keep 5 replicas up before a release", {"app.yaml": "replicas: 5"}),
    ("retry_call in net.py is tried before a release", {"net.py": RETRY.replace("True", "False")}),
]


@pytest.mark.parametrize(("text", "files"), ON_A_BRANCH, ids=[one[0] for one in ON_A_BRANCH])
def test_what_only_another_branch_has_is_marked_and_never_strong(code, text, files):
    def recalled():
        (item,) = code.store.recall(text).to_json()["memory"]["items"]
        return item

    code.commit({"Makefile": "test:\n", "app.yaml": "replicas: 3", "net.py": RETRY})
    code.git("switch", "-qc", "team/side")
    code.commit(files)
    code.remember(text)
    assert (recalled()["confidence"], "verified" in recalled()) == ("strong", True)
    code.git("switch", "-q", "main")
    item = recalled()
    assert [thing["branch"] for thing in item["other_branch"]] == ["team/side"]
    assert item["confidence"] != "strong"
    assert not item.keys() & {"verified", "stale_paths", "changed"}
    assert code.store.stale().ok
    code.git("branch", "-m", "team/side", "team/later")
    assert recalled()["other_branch"][0]["branch"] == "team/later"
    code.git("merge", "-q", "team/later")
    assert "verified" in recalled()


def test_an_old_branch_does_not_excuse_a_change_on_this_one(code):
    code.commit({"net.py": RETRY, "app.yaml": "replicas: 3"})
    ids = [code.remember("retry_call in net.py backs off"), code.remember("We run 3 replicas")]
    code.git("switch", "-qc", "side")
    code.commit({"net.py": f"# a\n{RETRY}", "app.yaml": "replicas: 3\n# a"})
    code.git("switch", "-q", "main")
    code.commit({"net.py": RETRY.replace("True", "False"), "app.yaml": "replicas: 4"})
    assert [code.verdict(id) for id in ids] == ["changed", "changed"]


@pytest.mark.parametrize("options", [{"budget": "micro"}, {"budget": "small"}, {"limit": 1}])
def test_a_hit_that_the_code_bears_out_ranks_ahead_of_a_stale_one(code, options):
    code.commit({"src/auth.py": "a", "src/login.py": "b", "src/cart.py": "c"})
    old = code.remember("Session tokens are validated in src/auth.py")
    new = code.remember("After the rework of accounts, src/login.py validates tokens, and it also writes the audit log")
    code.remember("Carts live in src/cart.py, and are tied to a session")
    query = "where are session tokens validated?"
    assert code.store.recall(query, **options).items[0].id == old
    code.commit({"src/auth.py": None})
    assert code.store.recall(query, **options).items[0].id == new


def test_a_stale_hit_keeps_its_place_when_nothing_else_answers(code):
    code.commit({"src/auth.py": "a", "src/cart.py": "c"})
    old = code.remember("Session tokens are validated in src/auth.py")
    code.remember("Carts live in src/cart.py, and are tied to a session")
    code.commit({"src/auth.py": None})
    assert code.store.recall("where are session tokens validated?", budget="micro").items[0].id == old


def test_a_save_names_the_files_that_are_not_here(code, call, cli):
    code.commit({"src/a.py": "a", ".gitignore": "dist/\n"})
    saved = call("remember", text="Billing is in src/biling.py, which a.py calls")
    assert (saved["action"], saved["not_found"]) == ("created", ["src/biling.py"])
    assert "not found here" in saved["warning"]
    for text in (
        "Never create src/utils.py",
        "Builds land in dist/app.js",
        "Rebase on origin/main and send text/html",
        "Node.js reads /etc/hosts.conf",
    ):
        assert "warning" not in call("remember", text=text), text
    for target, found in (("src/**", True), ("*.py", True), ("src/a.py", True), ("lib/**", False), ("b.py", False)):
        linked = call("link", subject=saved["id"], target=target, rel="governs")
        assert (linked["action"], "not found here" in linked.get("warning", "")) == ("linked", not found), target
    assert "not found here" in cli("link", saved["id"], "c.py", "--rel", "governs").stdout
    assert "not found here" in cli("remember", "Tax rules live in tax/").stdout


def test_the_same_file_gives_the_same_finding_every_time(code, cli, monkeypatch):
    code.commit({".python-version": "3.10", "AGENTS.md": "We run Python 3.10.\n"})
    code.commit({".python-version": "3.12", "tools/.python-version": "3.11", "web/.tool-versions": "python 3.13"})
    for seed in "1234":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        (finding,) = cli("stale", "AGENTS.md", "--json").json["findings"]
        assert finding["stale_paths"][0]["successor"] == "python 3.12"


def test_a_repository_that_git_refuses_is_named_and_does_not_pass(code, cli, monkeypatch):
    code.remember("See README.md")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    status = cli("status", "--json").json
    assert "safe.directory" in status["code_checks"]
    assert "git config --global --add safe.directory" in status["next_action"]
    for arguments in ([], ["README.md"]):
        done = cli("stale", *arguments)
        assert done.returncode != 0
        assert "safe.directory" in done.stdout + done.stderr


def test_an_old_git_is_named_and_does_not_pass(code, cli, tmp_path, monkeypatch):
    old = tmp_path / "bin/git"
    old.parent.mkdir()
    old.write_text(
        f'#!/bin/sh\ncase "$*" in *" version") echo "git version 2.30.9";; *) exec {shutil.which("git")} "$@";; esac\n'
    )
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{old.parent}{os.pathsep}{os.environ['PATH']}")
    assert "2.31" in cli("status").stdout
    done = cli("stale", "--json")
    assert (done.returncode, done.json["failed"]) == (1, "old_git")
