"""JSON Lines, and `export` followed by `import`."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.inside import Inside
from holdtrue.core.store import rulebook


def jsonl(*lines):
    return "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)


def fields(export):
    """A hand-written file gains the dates that its time of change stood for, so its text is checked apart."""
    return [{**json.loads(line), "file": None} for line in export]


def test_each_good_line_is_a_memory_and_each_bad_one_is_named(store, folder, stored):
    turn = {"Text": "Same words", "date": "March 5, 2024", "thread": "t", "tags": "a, b", "mood": "x"}
    bad = (
        "{oops",
        "[1]",
        {"title": "No text"},
        {"text": "x", "date": "soon"},
        {"text": "x" * 70_000},
        {"text": "\ud800"},
    )
    file = folder("in", {"m.jsonl": jsonl(turn, "", turn, *bad).encode("utf-16")}) / "m.jsonl"
    result = store.import_path(file)
    assert (result.imported, [s.origin for s in result.skipped]) == (2, [f"m.jsonl:{n}" for n in range(4, 10)])
    assert "mood" in result.warnings[0].reason
    record = stored()["Same words"]
    assert (record.tags, record.position, store.journal.revisions(record.id)[0].at) == (("a", "b"), 2, "2024-03-05")
    assert store.import_path(file).unchanged == 2


def test_lines_get_the_default_visibility_unless_they_say_otherwise(store, folder, stored, repo):
    store.init()
    lines = [{"text": "A fact"}, {"text": "A taste", "type": "preference"}]
    lines += [{"text": v, "visibility": v} for v in ("private", "team")] + [{"text": "Far", "project": "other"}]
    lines += [{"text": "I love painting", "thread": "chat", "visibility": "private"}]
    store.import_path(folder("in", {"m.jsonl": jsonl(*lines)}))
    assert {text for text, record in stored().items() if record.visibility != "private"} == {"A fact"}
    assert [entry.record.text for entry in store.catalog.standing(store.view())] == ["A taste"]


@pytest.mark.parametrize(
    "line",
    [
        {"text": "x", "path": "memories/../state/rules.md"},
        {"text": "x", "enforce": "nonsense"},
        {"kind": "raw", "path": "../state/rules.json", "base64": "e30="},
        {"kind": "line", "text": "x", "project": "../state", "visibility": "private"},
        {"kind": "line", "text": "x", "note": {"provenance": 1, "handle": []}},
        {"kind": "edge", "subject": "a", "rel": "refuses-a-write", "at": "2024-01-01"},
    ],
)
def test_a_line_that_cannot_be_kept_stops_no_other(store, folder, line):
    result = store.import_path(folder("in", {"m.jsonl": jsonl(line, {"text": "Good"})}))
    assert (result.imported, [skipped.origin for skipped in result.skipped]) == (1, ["in/m.jsonl:1"])


def test_export_then_import_loses_nothing_and_publishes_nothing(store, home, repo, tmp_path, git, cli):
    store.init()
    shared = store.remember("Port 1", title="Port", enforce="deny command: rm").id
    store.remember("Port 2", id=shared)
    private = store.remember("Secret plan for [[Port]]", visibility="private").id
    store.forget(store.remember("Gone now").id)
    (home / "wiki/deep").mkdir()
    (home / "wiki/deep/hand.md").write_text("---\nid: hand\nserves: 4 # people\n---\nBy hand")
    (home / "raw/scan.pdf").write_bytes(b"%PDF-\xff\0")
    store.lines_add("A short fact")
    store.link(private, shared, "needs")
    store.link(shared, "db/**", "refuses-a-write")
    store.link(shared, "hand")
    store.unlink(shared, "hand")
    file = tmp_path / "all.jsonl"
    assert cli("export", file).returncode == 0
    exported, network = store.export(), store.network()
    git(repo, "clean", "-qfd")
    with Inside(tmp_path / "other") as other:
        other.init()
        result = other.import_path(file)
        assert (result.skipped, len(result.rules_waiting), rulebook.load(other.home)) == ((), 2, {})
        assert fields(other.export()) == fields(exported)
        assert other.network().edges == network.edges
        assert "serves: 4 # people" in (other.home / "wiki/deep/hand.md").read_text()
        again = other.import_path(file)
        assert (again.imported, again.edges, again.skipped) == (0, 0, ())
    published = "".join(path.read_text() for path in (repo / ".holdtrue").rglob("*") if path.is_file())
    assert (shared in published, private in published) == (True, False)


@settings(max_examples=10)
@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=5))
def test_any_text_survives_the_round_trip(texts):
    with tempfile.TemporaryDirectory() as name, Inside(f"{name}/a") as one, Inside(f"{name}/b") as other:
        Path(name, "in.jsonl").write_text(jsonl(*({"text": text} for text in texts)))
        one.import_path(f"{name}/in.jsonl")
        other.import_path(one.export_to(f"{name}/out.jsonl").path)
        assert other.export() == one.export()
        assert sorted(json.loads(line)["text"] for line in other.export()) == sorted(texts)
