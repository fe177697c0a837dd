"""The `stale` command, and marks as they reach an agent."""

import os
import pty

RETRY = "def retry_call(task, backoff=True):\n    return task(backoff)\n"


def test_marks_reach_the_packet_and_anchors_the_file(code, call):
    code.commit({"net.py": RETRY})
    id = call("remember", text="retry_call in net.py backs off by default")["id"]
    assert "net.py:1 retry_call @" in code.store.find(id).file.read_text()

    def recalled():
        packet = call("recall", query="does retry_call back off by default?")
        return packet["memory"]["items"][0], packet.get("agent_guidance", "")

    assert recalled()[0]["verified"]["references_checked"] == 2
    code.write({"net.py": RETRY.replace("True", "False")})
    item, _ = recalled()
    assert item["changed"]
    assert "verified" not in item
    code.commit({"net.py": "# retry_call is history\n"})
    item, guidance = recalled()
    assert item["stale_paths"][0]["kind"] == "anchor"
    assert item["confidence"] != "strong"
    assert "code" in guidance


def test_stale_lists_findings_and_fix_rewrites_them(code, cli):
    code.commit({"net.py": RETRY, "old.py": "x = 1\n", "dead.py": "y = 2\n"})
    moved = code.remember("retry_call in net.py reads old.py. It was first written for old.py.")
    dead = code.remember("Start at dead.py")
    code.store.forget(code.remember("Finish at dead.py"))
    assert cli("stale").returncode == 0
    code.git("mv", "old.py", "new.py")
    code.commit({"net.py": RETRY.replace("retry_call", "retry"), "dead.py": None}, "Tidy \x1b[2J up")

    listed = cli("stale", "--json")
    assert listed.returncode == 1
    assert {finding["id"] for finding in listed.json["findings"]} == {moved, dead}
    offered = cli("stale", "--fix", input="")
    assert "Tidy" in offered.stdout
    assert "\x1b" not in offered.stdout
    assert "+ retry in net.py reads new.py. It was first written for old.py." in offered.stdout
    assert code.verdict(moved) == "stale_paths"

    fixed = cli("stale", "--fix", "--yes", "--json").json
    assert (fixed["rewritten"], [finding["id"] for finding in fixed["findings"]]) == (1, [dead])
    assert code.verdict(moved) == "verified"
    assert code.anchors(moved)[0].startswith("net.py:1 retry @")


def test_a_file_is_checked_with_no_store(make_repo, git, cli, home):
    text = "# Notes\r\n\r\nSee [it](../src/a.py) and\r\n`src/a.py`.\r\n\r\n```sh\r\nmake lint # a.py\r\n```\r\n"
    root = make_repo(files={"src/a.py": "a = 1\n", "Makefile": "lint:\n", "docs/AGENTS.md": text})
    assert cli("stale", "docs/AGENTS.md", cwd=root).returncode == 0
    git(root, "mv", "src/a.py", "src/b.py")
    (root / "Makefile").write_text("")
    found = cli("stale", root / "docs/AGENTS.md", "--json")
    assert (found.returncode, [finding["line"] for finding in found.json["findings"]]) == (1, [3, 4, 7])

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\nn\n")
    asked = cli("stale", "--fix", "docs/AGENTS.md", cwd=root, stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert "1 rewritten" in asked.stdout
    assert (root / "docs/AGENTS.md").read_bytes().decode() == text.replace("../src/a.py", "../src/b.py")
    assert not home.exists()


def test_bad_input_gets_a_next_step(cli, tmp_path, make_repo):
    (tmp_path / "loose.md").write_text("See a.py")
    root = make_repo()
    for arguments, error in (
        (["missing.md"], "not_found"),
        ([root], "unreadable"),
        ([tmp_path / "loose.md"], "no_repository"),
        ([root / "README.md", "--project", "repo"], "bad_project"),
        (["--yes"], "usage"),
    ):
        done = cli("stale", *arguments, "--json")
        assert (done.returncode, done.json["error"]["code"]) == (2, error)
