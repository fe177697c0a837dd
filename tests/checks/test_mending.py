"""Rewrites, "still true", and what must not clear a finding."""

import pytest

from holdtrue import Holdtrue, HoldtrueError
from holdtrue.writing import forms

RETRY = "def retry_call(task, backoff=True):\n    return task(backoff)\n"
FLIPPED = RETRY.replace("True", "False")
SCHEMA = "".join(f"field_{n} = 'a'\n" for n in range(9))


def rename(code, old, new):
    (code.root / new).parent.mkdir(exist_ok=True)
    code.git("mv", old, new)
    code.commit()


def accept_all(code):
    return [code.store.accept_rewrite(finding) for finding in code.store.stale(fix=True).findings]


@pytest.mark.parametrize("scope", ["project", "user"])
def test_a_tag_clears_nothing_on_any_surface(code, cli, call, tmp_path, scope):
    text = "retry_call in net.py backs off"
    code.commit({"net.py": RETRY})
    id = code.store.remember(text, scope=scope, type="fact").id
    code.commit({"net.py": FLIPPED})
    edits = [
        lambda: code.store.remember(text, id=id, tags="a"),
        lambda: call("remember", text=f"{text}\n", id=id, tags="b"),
        lambda: cli("remember", text, "--id", id, "--tags", "c", cwd=tmp_path),
        lambda: forms.revise(code.store, id, code.store.find(id).digest, text=text, title="", type="", tags="d"),
    ]
    for tag, edit in zip("abcd", edits, strict=True):
        edit()
        assert tag in code.store.find(id).record.tags
        assert code.verdict(id) == "changed"


def test_a_new_text_from_outside_the_repository_keeps_its_anchors(code, cli, tmp_path):
    code.commit({"net.py": RETRY})
    id = code.store.remember("I like retry_call in net.py", scope="user").id
    code.commit({"net.py": FLIPPED})
    assert cli("remember", "I do like retry_call in net.py", "--id", id, cwd=tmp_path).returncode == 0
    assert code.verdict(id) == "changed"


@pytest.mark.parametrize("moved", ["schema.py", "net.py"])
def test_a_rewrite_leaves_a_changed_definition_changed(code, moved):
    code.commit({"net.py": RETRY + SCHEMA.upper(), "schema.py": SCHEMA})
    id = code.remember("retry_call in net.py backs off, and reads schema.py")
    code.commit({"net.py": FLIPPED + SCHEMA.upper()})
    rename(code, moved, "core/new.py")
    assert accept_all(code) == [True]
    assert "core/new.py" in code.store.find(id).record.text
    assert code.verdict(id) == "changed"


def test_a_rewrite_follows_a_path_everywhere(code):
    code.commit({"gen/api.py": SCHEMA})
    store = code.store
    id = store.remember(
        "The client is gen/api.py. Never edit gen/api.py by hand. It was first written as gen/api.py.",
        title="About gen/api.py",
        when=["path: gen/**", "command: python gen/api.py"],
        enforce=["deny write: gen/api.py"],
    ).id
    other = code.remember("Read [[About gen/api.py]] first <!-- holdtrue: ignore -->")
    store.link(id, "gen/api.py", "governs")
    store.link(other, "gen/**", "refuses-a-write")
    store.lines_add("Types come from gen/api.py")
    rename(code, "gen", "made")

    findings = {finding.id: finding for finding in store.stale(fix=True).findings}
    assert sorted(finding.kind for finding in findings.values()) == ["", "edge", "edge", "line"]
    assert findings[id].left == ("gen/api.py",)
    assert store.accept_rewrite(findings[id])
    assert sorted(finding.kind for finding in store.stale().findings) == ["edge", "line"]
    assert accept_all(code) == [True, True]

    record = store.find(id).record
    assert (
        record.text == "The client is made/api.py. Never edit made/api.py by hand. It was first written as gen/api.py."
    )
    assert (record.title, record.when) == ("About made/api.py", ("path: made/**", "command: python made/api.py"))
    assert [line.text for line in store.lines_list().entries] == ["Types come from made/api.py"]
    in_force = [rule for entry in store.plan().rules_in_force().values() for rule in entry["rules"]]
    assert sorted(in_force) == ["deny write: made/**", "deny write: made/api.py"]
    assert other in str(store.show(id).to_json()["backlinks"])
    assert store.stale(fix=True).ok
    assert code.verdict(id) == "verified"


def test_a_prohibition_of_a_renamed_file_is_no_alarm_but_never_verifies(code):
    code.commit({"api.py": SCHEMA, "b.py": "b"})
    id = code.remember("See b.py.\n\nNever edit these:\n\n- api.py")
    warning = code.remember("Don't import api.py, use client.py")
    rename(code, "api.py", "client.py")
    assert code.verdict(id) == "unmarked"
    assert code.store.stale().ok
    assert accept_all(code) == [True]
    assert code.store.find(id).record.text.endswith("- client.py")
    assert code.verdict(id) == "verified"
    assert "import api.py" in code.store.find(warning).record.text


def test_an_outdated_rewrite_is_refused(code):
    code.commit({"a.py": SCHEMA, "app.yaml": "replicas: 3", "AGENTS.md": "Start at a.py\n"})
    ids = [code.remember("Start at a.py"), code.remember("We run 3 replicas")]
    code.write({"app.yaml": "replicas: 4"})
    rename(code, "a.py", "b.py")
    offers = code.store.stale(fix=True).findings
    (line,) = Holdtrue.stale_files("AGENTS.md", fix=True).findings
    code.write({"app.yaml": "replicas: 5"})
    rename(code, "b.py", "a.py")
    assert [code.store.accept_rewrite(offer) for offer in offers] == [False, False]
    assert not Holdtrue.accept_line_rewrite(line)
    assert [code.store.find(id).record.text for id in ids] == ["Start at a.py", "We run 3 replicas"]
    assert (code.root / "AGENTS.md").read_text() == "Start at a.py\n"


def test_the_first_commit_that_changed_a_definition_is_blamed(code):
    code.commit({"net.py": RETRY})
    code.remember("retry_call in net.py backs off")
    code.commit({"net.py": f"# Networking\n{RETRY}"}, "Comment before")
    code.commit({"net.py": FLIPPED}, "Stop backing off")
    code.commit({"net.py": FLIPPED.replace("task(", "task(1, ")}, "Pass a count")
    code.commit({"net.py": FLIPPED.replace("task(", "task(1, ") + "# The end\n"}, "Comment after")
    code.write({"net.py": FLIPPED})
    (finding,) = code.store.stale(fix=True).findings
    assert [commit.split(" ", 2)[2] for commit in finding.commits] == ["Stop backing off"]


@pytest.mark.parametrize(
    "moved",
    [{"net.py": f"x = 1\n{FLIPPED}"}, {"net.py": None, "web.py": FLIPPED}, {"net.py": "x = 1\n", "web.py": FLIPPED}],
    ids=["within its file", "with its file", "to another file"],
)
def test_the_change_is_blamed_before_a_later_move(code, moved):
    code.commit({"net.py": RETRY})
    code.remember("retry_call in net.py backs off")
    code.commit({"net.py": FLIPPED}, "Stop backing off")
    code.commit(moved, "Move")
    assert code.store.stale(fix=True).findings[0].commits[0].endswith("Stop backing off")


@pytest.mark.parametrize("surface", ["python", "cli", "mcp"])
def test_still_true_clears_a_finding_until_the_next_change(code, cli, call, surface):
    code.commit({"net.py": RETRY, "app.yaml": "replicas: 3", "old.py": SCHEMA})
    ids = [code.remember(text) for text in ("retry_call in net.py retries", "We run 3 replicas", "See old.py")]
    code.commit({"net.py": FLIPPED, "app.yaml": "replicas: 4", "old.py": None})
    confirm = {
        "python": lambda id: code.store.confirm(id).to_json(),
        "cli": lambda id: cli("review", "confirm", id, "--json").json,
        "mcp": lambda id: call("review", action="confirm", id=id),
    }[surface]
    assert [confirm(id)["action"] for id in [*ids, ids[0]]] == ["confirmed"] * 3 + ["unchanged"]
    assert [code.verdict(id) for id in ids] == ["verified", "unmarked", "unmarked"]
    assert code.store.stale().ok
    code.commit({"net.py": RETRY.replace("True", "None"), "app.yaml": "replicas: 5"})
    assert [code.verdict(id) for id in ids] == ["changed", "changed", "unmarked"]


def test_still_true_needs_the_code_at_hand(code, tmp_path, monkeypatch):
    id = code.remember("See README.md")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HoldtrueError, match="not at hand"):
        code.store.confirm(id)
