"""Verdicts on reminders, cues that are tried on the past, and cues that stay on this machine."""

import json

import pytest

from holdtrue.learning import keeping, transcripts
from holdtrue.retrieval.reminders import cueing, verdicts

NOTE = "Ask Ops about the zebra first."
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def test_noise_silences_one_cue_until_the_memory_is_revised(repo, store, run, cli):
    id = store.remember(NOTE, when=["command: make ship", "command: make sail"]).id
    assert id in run("make ship")
    judged = cli("review", "noise", id, "--json").json
    assert (judged["at"], judged["noise"], judged["silenced"]) == ("command: make ship", 1, True)
    assert run("make ship", session_id="s2") == ""
    assert "noise more often" in store.why_reminded("command", "make ship", id).reason
    assert id in run("make sail", session_id="s2")
    assert store.recall("zebra").items[0].id == id
    store.remember("Ask Ops about the zebra and the okapi first.", id=id)
    assert id in run("make ship", session_id="s3")


def test_what_helps_as_often_goes_on_coming_and_a_reminder_counts_once(repo, store, run):
    id = store.remember(NOTE, when=["command: make ship"]).id
    run("make ship")
    store.helped(id)
    run("make ship", session_id="s2")
    store.noise(id)
    assert (store.noise(id).noise, id in run("make ship", session_id="s3")) == (1, True)
    summary = store.receipt().summary
    assert (summary.reminders, summary.helped, summary.noise, summary.noisiest[0].id) == (3, 1, 1, id)
    assert summary.reminder_tokens > 0


def test_the_reader_judges_its_own_conversation_and_never_overrules_the_user(repo, store, run, fail):
    id = store.remember(NOTE, when=["command: make ship", "error: no berth"]).id
    run("make ship")
    fail("no berth", session_id="s2")
    store.helped(id)
    assert verdicts.judge(store, id, "noise", conversation="s1", by="reader").at == "command: make ship"
    assert verdicts.judge(store, id, "noise", conversation="s2", by="reader").helped == 1
    assert (run("make ship", session_id="s3"), id in fail("no berth", session_id="s3")) == ("", True)


def test_a_silenced_path_does_not_come_by_the_anchor_instead(project, store, edit, read):
    id = store.remember("`charge_card` in src/pay.py takes cents", when=["path: src/pay.py"]).id
    assert id in edit("src/pay.py")
    store.noise(id)
    assert (edit("src/pay.py", session_id="s2"), read("src/pay.py", session_id="s2")) == ("", "")


def test_noise_never_silences_a_rule(repo, store, run, decide):
    id = store.remember(NOTE, when=["command: make ship"], enforce=["deny command: make sink"]).id
    run("make ship")
    assert not store.noise(id).silenced
    assert (id in run("make ship", session_id="s2"), decide("make sink")) == (True, "deny")


@pytest.fixture
def read_the_past(repo, store, tmp_path):
    """Six conversations that all run the tests. One edits a migration, and its deploy fails."""

    def rows(number, calls):
        for at, (name, arguments, error) in enumerate(calls):
            common = {"cwd": str(repo), "sessionId": f"c{number}"}
            use = {"type": "tool_use", "id": f"t{at}", "name": name, "input": arguments}
            result = {"type": "tool_result", "tool_use_id": f"t{at}", "content": error or "ok", "is_error": bool(error)}
            yield {"type": "assistant", "message": {"content": [use]}, **common}
            yield {"type": "user", "message": {"content": [result]}, **common}

    routine = [("Bash", {"command": "cd api && npm test"}, "")]
    rare = [
        ("Edit", {"file_path": str(repo / "db/1.sql")}, ""),
        ("Bash", {"command": f"make deploy KEY={TOKEN}"}, f"Exit code 2\nerror: no berth for {TOKEN}"),
    ]
    (tmp_path / "past").mkdir()
    for number in range(6):
        lines = map(json.dumps, rows(number, routine + rare * (number == 0)))
        (tmp_path / f"past/c{number}.jsonl").write_text("\n".join(lines))
    for transcript, events in transcripts.read_each(transcripts.find(store, tmp_path / "past"), None):
        keeping.note(store, transcript, events)


def test_a_new_cue_is_tried_on_the_past(read_the_past, store, home):
    when = ["command: npm test", "command: make deploy", "error: no berth", "path: db/**", "path: web/**", "shipping"]
    reply = store.remember(NOTE, when=when)
    assert [(each.fired, each.conversations, each.too_wide) for each in reply.cues_tried] == [
        (6, 6, True),
        *[(1, 6, False)] * 3,
        (0, 6, False),
    ]
    assert TOKEN.lower().encode()[4:] not in (home / "cache/past-work.db").read_bytes().lower()


def test_local_cues_stand_in_for_wide_ones_and_change_no_file(read_the_past, store, run, fail, repo, home):
    store.init()
    wide = store.remember(NOTE, when=["command: npm test", "error: no berth"]).id
    bare = store.remember("The mascot is a heron").id
    assert {entry.record.id: len(trials) for entry, trials in cueing.needing_cues(store)} == {wide: 1, bare: 0}
    cueing.keep_cues(store, wide, ["command: npm test --watch", "command: npm", "feeding the okapi", "never"])
    cueing.keep_cues(store, bare, [])
    store.rebuild()
    assert list(cueing.needing_cues(store)) == []
    assert (run("npm test"), wide in run("npm test --watch")) == ("", True)
    assert wide in fail("no berth", session_id="s2")
    assert store.recall("okapi").items[0].id == wide
    store.remember("Ask Ops about the zebra last.", id=wide)
    assert wide in run("npm test", session_id="s3")
    assert not any("okapi" in path.read_text() for path in (repo / ".holdtrue").rglob("*.md"))
    store.purge(wide)
    assert not any(b"okapi" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_an_inactive_project_gets_nothing_and_keeps_its_rules(repo, store, cli, run, told, decide, make_repo):
    id = store.remember(NOTE, when=["command: make ship"], enforce=["deny command: make sink"], scope="user").id
    assert cli("config", "set", "active", "false", "--here").returncode == 0
    assert (run("make ship"), told("claude-code", "session-start"), decide("make sink")) == ("", "", "deny")
    assert id in run("make ship", cwd=str(make_repo("other", {"a": "b"})))
    assert (store.status().active, "active true" in store.status().next_action) == (False, True)
    assert "keeps its own" in store.config_set("active", True).note
    store.config_set("active", True, here=True)
    assert id in run("make ship", session_id="s2")
