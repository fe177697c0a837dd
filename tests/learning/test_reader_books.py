"""When the reader runs, what it may spend, and what a failure or a kill leaves."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from holdtrue.core.store.lock import BusyError
from holdtrue.learning import background, unread
from holdtrue.learning.reader import books, work
from tests.hooks.test_channel import eventually

SAID = "the ledger rounds half to even, so we do too"
FINDING = {"text": "Round half to even, as the ledger does.", "quote": SAID, "when": ["rounding money"]}


def memories(store):
    return store.catalog.count(store.refresh())


def is_idle(home):
    try:
        with work.lock(home).hold(0):
            return not [note for note in unread.notes(str(home)) if note.is_due]
    except BusyError:
        return False


def end(store, repo, path):
    """What the end hook's detached process does."""
    unread.UnreadNote(str(path), str(repo), "claude-code", path.stem, ended=True).save(str(store.home))
    background.catch_up(store)


def test_nothing_is_sent_before_the_cost_is_agreed(store, talk, reader, cli):
    talk("one", SAID)
    preview, unasked = cli("learn", "--dry-run", "--json").json, cli("learn")
    assert (preview["jobs"], preview["tokens"] > 1_000, "reader.py" in preview["recipient"]) == (1, True, True)
    assert (unasked.returncode, "--yes" in unasked.stdout, reader.jobs) == (1, True, [])
    assert store.status().reader.backlog == 1
    reader.will_find(FINDING)
    assert "1 finding at work" in cli("learn", "--yes").stdout
    status = store.status().reader
    assert (status.backlog, status.tokens_today) == (0, store.receipt().summary.reader_tokens)
    assert status.tokens_today > len(reader.jobs[0]) / 4


def test_nothing_is_paid_for_twice_without_the_cache_or_in_a_fork(store, home, talk, reader, cli):
    path = talk("one", SAID)
    cli("learn", "--yes")
    path.with_name("fork.jsonl").write_text(path.read_text().replace('"one"', '"fork"'))
    for file in (home / "cache").glob("outlines*"):
        file.unlink()
    assert cli("learn", "--yes", "--json").json["jobs"] == 0


def test_a_repository_cannot_name_a_reader(store, repo, talk, tmp_path):
    store.init()
    (repo / ".holdtrue/config.toml").write_text(f'[reader]\nuse = "command"\ncommand = "touch {tmp_path}/ran"\n')
    talk("one", SAID)
    assert store.learn().jobs is None
    assert not (tmp_path / "ran").exists()


def test_auto_sends_nothing_to_another_vendor(store, repo, talk, tmp_path):
    store.config_set("reader.use", "auto")
    talk("one", SAID)
    said = {"role": "user", "message": {"content": "<user_query>Use tabs.</user_query>"}}
    (cursor := tmp_path / "cursor.jsonl").write_text(json.dumps(said))
    assert store.learn(dry_run=True).recipient == "Claude Code (Anthropic)"
    result = store.learn([cursor], dry_run=True)
    assert (result.jobs, "no client that can read it" in result.next_step) == (0, True)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I found nothing.", "not the JSON"),
        ('{"error": "overloaded"}', "not the JSON"),
        ('{"findings": "none"}', "must be lists"),
        ("x" * 300_000, "200,000 bytes"),
        ("usage limit reached", "status 1: usage limit reached"),
    ],
    ids=range(5),
)
def test_a_bad_answer_saves_nothing_and_loses_nothing(store, talk, reader, reply, cause):
    talk("one", SAID)
    reader.will_answer(reply, {"findings": [FINDING]})
    failed = store.learn()
    assert (failed.ok, failed.backlog, memories(store)) == (False, 1, 0)
    assert cause in store.status().reader.last_failure
    assert not store.doctor().ok
    assert len(store.learn().findings) == 1
    assert store.status().reader.last_failure == ""


def test_a_job_is_tried_a_few_times_at_most(store, talk, reader, cli):
    talk("one", SAID)
    reader.will_answer("no")
    results = [store.learn() for _ in range(books.MOST_TRIES + 1)]
    assert (len(reader.jobs), "--retry" in results[-1].next_step) == (books.MOST_TRIES, True)
    printed = cli("learn", "--yes").stdout
    assert ("--retry" in printed, "nothing new" in printed) == (True, False)
    reader.will_find(FINDING)
    assert len(store.learn(retry=True).findings) == 1


def test_a_reader_that_hangs_is_ended(store, talk, reader):
    store.config_set("reader.timeout", "1")
    talk("one", SAID)
    reader.hold.touch()
    assert "within 1 seconds" in store.learn().failures[0]
    for run in reader.runs:
        eventually(lambda _, pid=run["pid"]: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie")


@pytest.mark.parametrize("with_its_reader", [False, True])
def test_a_kill_while_the_reader_works_loses_nothing(store, talk, reader, with_its_reader):
    talk("one", SAID)
    reader.will_answer({"findings": [FINDING]})
    reader.hold.touch()
    command = [Path(sys.executable).with_name("holdtrue"), "learn", "--yes"]
    with subprocess.Popen(command, start_new_session=True) as process:
        eventually(lambda _: reader.runs)
        (os.killpg if with_its_reader else os.kill)(process.pid, signal.SIGKILL)
    reader.hold.unlink()
    assert len(store.learn().findings) == memories(store) == 1
    assert len(reader.jobs) == 1 + with_its_reader  # an answer that was given is not asked for again


def test_a_dry_run_after_a_kill_counts_no_job_that_was_answered(store, talk, reader, monkeypatch):
    talk("one", SAID)
    reader.will_find(FINDING)
    assert store.learn(dry_run=True).jobs == 1
    with monkeypatch.context() as patch:
        patch.setattr(work.Work, "act_on", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            store.learn()
    assert (store.learn(dry_run=True).jobs, memories(store)) == (0, 0)
    assert (len(store.learn().findings), len(reader.jobs)) == (1, 1)


def test_an_interruption_among_the_findings_saves_none_twice(store, talk, reader, monkeypatch):
    talk("one", SAID)
    reader.will_find(FINDING, FINDING | {"text": "The ledger is the authority on money."})
    with monkeypatch.context() as patch:
        patch.setattr(books, "note_done", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            store.learn()
    store.learn()
    assert (memories(store), len(reader.jobs), store.status().reader.backlog) == (2, 1, 0)


def test_conversations_that_end_together_have_one_reader_at_a_time(store, home, talk, reader, hook):
    talk("old", "something from before")
    reader.hold.touch()
    for name in ("one", "two", "one"):
        hook("claude-code", "session-end", session_id=name, transcript_path=str(talk(name, f"{name}: {SAID}")))
    eventually(lambda _: reader.runs)
    ours = f"holdtrue.learning.background {home}"
    eventually(lambda _: sum(ours in " ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"])) == 1)
    assert len(reader.runs) == 1
    reader.hold.unlink()
    eventually(lambda _: is_idle(home))
    read = "\n".join(reader.jobs)
    assert (read.count("user: two:"), "from before" in read) == (1, False)


def test_what_does_not_fit_the_days_budget_waits_for_another_day(store, repo, talk, reader, monkeypatch):
    store.config_set("reader.daily_tokens", "2000")
    reader.will_answer({})
    for name in ("one", "two"):
        end(store, repo, talk(name, f"{name}: {SAID}"))
    assert (len(reader.jobs), store.status().reader.backlog) == (1, 1)
    monkeypatch.setattr("holdtrue.model.dates.today", lambda: "2099-01-01")
    background.catch_up(store)
    assert (len(reader.jobs), unread.notes(str(store.home))) == (2, [])


def test_nothing_is_read_where_holdtrue_is_switched_off(store, repo, talk, reader, cli):
    store.config_set("active", "false", here=True)
    end(store, repo, talk("one", "Never push to main."))
    assert cli("learn", "--yes", "--json").json["error"]["code"] == "not_active"
    assert (reader.jobs, store.inbox().count) == ([], 0)


def test_a_conversation_whose_end_hook_never_ran_is_captured_after_the_next_starts(store, repo, talk, hook):
    path = talk("killed")
    hook("claude-code", "session-start", session_id="killed", transcript_path=str(path))
    talk("killed", "Never push to main.")
    hook("claude-code", "session-start", session_id="next", transcript_path=str(path.with_stem("next")))
    eventually(lambda _: is_idle(store.home))
    assert [item.text for item in store.inbox().items] == ["Never push to main."]


def test_the_agent_in_a_conversation_reads_once_the_user_has_agreed(store, talk, call, make_repo):
    talk("one", SAID)
    talk("elsewhere", "another project's secret plan", folder=make_repo("other"))
    assert call("admin", action="job")["error"]["code"] == "not_agreed"
    store.config_set("reader.use", "agent")
    job = call("admin", action="job")
    assert (SAID in job["text"], "secret plan" in job["text"]) == (True, False)
    assert call("admin", action="job", id=job["id"], text="Done!")["error"]["code"] == "bad_answer"
    answer = json.dumps({"findings": [FINDING]})
    assert call("admin", action="job", id=job["id"], text=answer)["findings"][0]["state"] == "saved"
    assert call("admin", action="job", id=job["id"], text=answer)["error"]["code"] == "not_found"
    assert call("admin", action="job")["backlog"] == 0


def test_an_agent_may_hand_in_its_answer_as_an_object(store, talk, call):
    talk("one", SAID)
    store.config_set("reader.use", "agent")
    handed = call("admin", action="job", id=call("admin", action="job")["id"], text={"findings": [FINDING]})
    assert handed["findings"][0]["state"] == "saved"
