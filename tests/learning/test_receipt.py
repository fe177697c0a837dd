import json
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.guard import usage
from holdtrue.learning import receipts

BRIEF = "# Holdtrue brief\n- Use <uv> & pytest\nEnd of the Holdtrue brief."
INTERACTIVE = "transcript-interactive.jsonl"


def send(store, text, transcript, event="brief", **more):
    details = {"surface": "hook", "ids": [], "tokens": 9, **more}
    usage.record(str(store.home), event, transcript=str(transcript), **usage.fingerprint(text), **details)


def deliveries(store):
    (sitting,) = store.receipt().sessions
    return [injection.delivery for injection in sitting.briefs + sitting.code_reminders]


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli"])
def test_real_deliveries_are_found(store, samples, client):
    path = samples / client / "transcript-headless.jsonl"
    send(store, "BRIEF-BEGIN use <uv> & pytest BRIEF-END", path)
    for text in ("REMINDER-READ", "REMINDER-EDIT", "REMINDER-LOST"):
        send(store, text, path, "code")
    assert deliveries(store) == ["whole", "whole", "whole", "missing"]


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_what_the_client_cut_is_truncated(store, samples, client):
    """Claude Code keeps the whole text in its transcript all the same, and Codex keeps both ends."""
    records = map(json.loads, (samples / "claude-code/transcript-cut-off.jsonl").read_text().splitlines())
    printed = next(record["attachment"]["stdout"] for record in records if record["type"] == "attachment")
    sent = json.loads(printed)["hookSpecificOutput"]["additionalContext"]
    send(store, sent, samples / client / "transcript-cut-off.jsonl")
    assert deliveries(store) == ["truncated"]


@pytest.mark.parametrize(
    ("client", "second"), [("claude-code", "whole"), ("codex", "whole"), ("gemini-cli", "missing")]
)
def test_one_delivery_vouches_for_one_brief(store, samples, client, second):
    for _ in range(2):
        send(
            store, f"BRIEF-BEGIN use {'<uv>' if 'gemini' in client else 'uv'} BRIEF-END", samples / client / INTERACTIVE
        )
    assert deliveries(store) == ["whole", second]


def test_a_sub_agent_is_judged_by_its_own_transcript(store, samples, transcript):
    parent = transcript("hello")
    (parent.with_suffix("") / "subagents").mkdir(parents=True)
    shutil.copy(samples / "claude-code/transcript-subagent.jsonl", parent.with_suffix("") / "subagents/agent-a1.jsonl")
    send(store, "SUB-BRIEF", parent)
    send(store, "SUB-BRIEF", parent, subagent="a1")
    send(store, "SUB-BRIEF", parent, subagent="a2")
    send(store, "BRIEF-BEGIN use uv BRIEF-END", samples / "codex/transcript-subagent.jsonl", subagent="inherited")
    assert deliveries(store) == ["missing", "whole", "unverified", "missing"]


def test_a_time_out_is_missing_and_no_evidence_is_unverified(store, samples, tmp_path, transcript):
    cursor = tmp_path / "cursor.jsonl"
    cursor.write_text(json.dumps({"role": "user", "message": {"content": BRIEF}}))
    for path in (samples / "claude-code/record-hook-timeout.jsonl", transcript(BRIEF), tmp_path / "gone", cursor):
        send(store, BRIEF, path)
    assert deliveries(store) == ["missing", "missing", "unverified", "unverified"]


def test_sessions_part_at_a_gap_and_by_project(store):
    start = time.time() - 20_000
    for minutes, project in [(0, "a"), (30, "a"), (31, "b"), (32, "a"), (63, "a")]:
        usage.record(str(store.home), "recall", at=start + minutes * 60, project=project, surface="mcp", ids=[])
    assert [(each.project, each.recalls) for each in store.receipt().sessions] == [("a", 1), ("a", 3), ("b", 1)]
    latest = store.receipt(sessions=1)
    assert (len(latest.sessions), latest.has_more) == (1, True)


def test_a_receipt_names_memories_and_the_ledger_holds_no_text(store, cli, call, transcript):
    wrong = store.remember("Staging listens on port 8443").id
    other = store.remember("Releases ship on Tuesdays").id
    call("recall", query="staging port zebra")
    send(store, BRIEF, transcript(injected=[BRIEF]), ids=[wrong, other], cut=True, agent="claude-code")
    usage.record(str(store.home), "rule", surface="hook", ids=[other], verdict="deny")
    (sitting,) = cli("receipt", "--json").json["sessions"]
    assert (sitting["surfaces"], sitting["recalls"]) == (["mcp", "hook"], 1)
    assert {"cut": True, "tokens": 9, "delivery": "whole"}.items() <= sitting["briefs"][0].items()
    assert {given["id"]: given["count"] for given in sitting["memories"]}[wrong] == 2
    shown = cli("receipt", "--memory", wrong).stdout
    assert all(part in shown for part in ("claude-code", f"holdtrue forget {wrong}", "whole"))
    assert "Tuesdays" not in shown
    assert "blocked" in cli("receipt").stdout
    ledger = (store.home / "state/usage.jsonl").read_text().lower()
    assert not any(word in ledger for word in ("zebra", "8443", "<uv>"))


def test_what_an_event_didnt_record_is_unknown(store, cli):
    usage.record(str(store.home), "brief")
    usage.record(str(store.home), "code", at="yesterday")
    usage.record(str(store.home), "guard", ids=7, fingerprint=[], transcript=1)
    (sitting,) = cli("receipt", "--json").json["sessions"]
    assert sitting["project"] == "unknown"
    assert {sitting["briefs"][0][key] for key in ("memories", "tokens", "cut")} == {"unknown"}
    assert "unknown tokens" in cli("receipt").stdout


def test_usage_can_be_off(store, cli):
    store.remember("Staging listens on port 8443")
    cli("recall", "staging", env={"HOLDTRUE_USAGE": "off"})
    assert cli("receipt", "--json").json["sessions"] == []
    assert cli("receipt", "--sessions", "0").returncode == cli("receipt", "--memory", "nope").returncode == 2


@given(st.integers(8, 300), st.data())
def test_losing_any_stretch_is_never_whole(length, data):
    sent = [f"w{number}" for number in range(length)]
    start = data.draw(st.integers(3, length - 1))
    end = data.draw(st.integers(start + 1, length))
    fingerprint = usage.fingerprint(" ".join(sent))["fingerprint"]
    assert receipts.judge([fingerprint], ["before\n" + "\n".join(sent)]) == ["whole"]
    assert receipts.judge([fingerprint], [" ".join(sent[:start] + sent[end:])]) == ["truncated"]
