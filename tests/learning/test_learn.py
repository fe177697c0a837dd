"""`learn` from end to end: where it reads, what it proposes once, and what it leaves on disk."""

import json
import os
import pty
import shutil
import subprocess
import sys
import termios
from pathlib import Path

import pytest

from holdtrue.learning import proposing
from holdtrue.learning.transcript_cache import path_of
from holdtrue.model.errors import HoldtrueError

UV, MAIN = "From now on always use uv.", "Never push to main."
TOKEN = "ghp_" + "a1B2" * 9
FIX = [("make test", 2, "Error: too many clients already"), ("make restart-db",), ("make test",)]


def texts(result):
    return [proposal.text for proposal in result.proposals]


def test_it_proposes_best_first_and_saves_nothing(store, talk, cli):
    talk("one", MAIN, *FIX)
    talk("two", "Run the tests", *FIX)
    reply = cli("learn", "--json").json
    assert [(each["kind"], each["seen"]) for each in reply["proposals"]] == [("fix", 2), ("statement", 1)]
    assert reply["proposals"][1]["evidence"] == [
        {"client": "claude-code", "date": "2026-03-02", "conversation": "one", "text": MAIN}
    ]
    assert reply["to_review"] == [item.id for item in store.inbox().items]
    assert store.recall("push to main").context_packet == ()


def test_an_approved_fix_keeps_its_cue_and_not_its_evidence(store, repo, talk):
    store.init()
    talk("conversation-77", "Run the tests", *FIX)
    (fix,) = store.learn().proposals
    store.approve(fix.id)
    (file,) = (repo / ".holdtrue/memories").glob("*.md")
    assert "error: too many clients already" in file.read_text()
    assert "conversation-77" not in file.read_text()


def test_an_agent_can_neither_learn_nor_see_the_evidence(store, talk, call):
    talk("one", MAIN)
    with pytest.raises(HoldtrueError, match="Only the user"):
        store.acting_as("agent").learn()
    store.learn()
    assert "claude-code" in json.dumps(store.inbox().to_json())
    assert "claude-code" not in json.dumps(call("review", action="inbox"))


def test_a_second_run_reads_only_what_changed_and_adds_to_what_waits(store, talk):
    talk("one", MAIN)
    (first,) = store.learn().proposals
    again = store.learn()
    assert (again.read, again.proposals, again.to_review) == (0, (), (first.id,))
    talk("two", "never push to main!")
    later = store.learn()
    assert (later.read, [(each.id, each.seen) for each in later.proposals]) == (1, [(first.id, 2)])
    talk("one", UV)
    assert texts(store.learn()) == [UV]
    assert store.inbox().count == 2


@pytest.mark.parametrize("decide", ["reject", "correct", "purge"])
def test_what_was_decided_is_not_proposed_again_even_without_the_cache(store, home, talk, decide):
    talk("one", MAIN)
    (proposal,) = store.learn().proposals
    if decide == "correct":
        store.approve(proposal.id, text="Open a pull request for every change.")
    else:
        getattr(store, decide)(proposal.id)
    path_of(home, proposing.CACHE).unlink()
    talk("two", MAIN)
    assert store.learn().proposals == ()


def test_what_is_stored_is_left_out_and_what_capture_proposed_is_joined(store, talk):
    store.remember(UV)
    (captured,) = store.propose_memories(MAIN).proposals
    talk("one", UV, MAIN)
    assert [each.id for each in store.learn().proposals] == [captured.id]
    assert [item.seen for item in store.inbox().items] == [1]


def test_a_forked_conversation_is_seen_once(store, talk):
    path = talk("one", MAIN)
    path.write_text(path.read_text().replace('{"type"', '{"uuid": "751e6651", "type"'))
    path.with_name("fork.jsonl").write_text(path.read_text().replace('"one"', '"fork"'))
    assert [each.seen for each in store.learn().proposals] == [1]


def test_it_reads_this_project_with_its_worktrees_and_others_when_asked(store, repo, talk, make_repo, git, tmp_path):
    git(repo, "worktree", "add", "-q", tmp_path / "side")
    talk("side", MAIN, folder=tmp_path / "side")
    talk("deleted-subfolder", UV, folder=repo / "gone")
    talk("other", "Always sign release tags.", folder=make_repo("repo-two"))
    talk("nowhere", "I prefer short answers.", "Never delete old backups.", folder=tmp_path / "cwd")
    assert sorted(texts(store.learn())) == [UV, MAIN]
    others = {each.text: each.project for each in store.learn(all_projects=True).proposals}
    assert others == {"Always sign release tags.": "repo-two", "I prefer short answers.": ""}


def test_since_goes_by_the_day_of_each_turn(store, talk):
    talk("one", MAIN, day="2026-01-05")
    talk("one", UV, day="2026-03-05")
    assert texts(store.learn(since="1 March 2026")) == [UV]
    assert texts(store.learn()) == [MAIN]


def test_given_paths_may_be_files_or_folders(store, repo, samples, tmp_path):
    shutil.copytree(samples, tmp_path / "copied")
    result = store.learn([tmp_path / "copied", samples / "codex" / "transcript-headless.jsonl"])
    assert {each.client for each in result.proposals[0].evidence} <= {"claude-code", "codex", "gemini", "copilot"}
    assert (result.proposals[0].text, result.proposals[0].seen >= 3) == (UV, True)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], "no_project"),
        (["missing.jsonl"], "not_found"),
        (["."], "bad_transcript"),
        (["--since", "soon"], "bad_date"),
        (["--forget", "--keep"], "usage"),
    ],
)
def test_bad_input_is_explained(cli, arguments, code):
    done = cli("learn", *arguments, "--json")
    assert (done.returncode, done.json["error"]["code"]) == (2, code)


def test_a_dry_run_leaves_nothing(store, home, talk):
    talk("one", MAIN)
    assert texts(store.learn(keep=True, dry_run=True)) == [MAIN]
    assert store.inbox().count == 0
    assert not [path for path in (home / "cache").iterdir() if not path.name.startswith("index")]
    assert texts(store.learn()) == [MAIN]


def test_an_interruption_loses_nothing(store, talk):
    for number, said in enumerate((MAIN, UV, "Always sign release tags.")):
        talk(str(number), said)

    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.learn(progress=interrupt)
    result = store.learn()
    assert (result.read, len(result.proposals)) == (1, 3)


def test_a_damaged_ledger_is_made_again(store, home, talk):
    talk("one", MAIN)
    path_of(home, proposing.CACHE).write_bytes(b"not a database" * 100)
    assert texts(store.learn()) == [MAIN]


def test_the_rest_are_proposed_as_the_first_are_decided(store, talk, monkeypatch):
    monkeypatch.setattr(proposing, "MOST_WAITING", 1)
    talk("one", MAIN, UV)
    first = store.learn()
    assert (len(first.proposals), first.has_more, store.learn().proposals) == (1, True, ())
    store.reject(first.to_review)
    assert sorted(texts(first) + texts(store.learn())) == [UV, MAIN]


def test_no_secret_reaches_our_files(store, talk, on_disk):
    url = "postgres://app:hunter2pass@db.example.test/app"
    talk(
        "one",
        f"Always deploy with {TOKEN} set.",
        (f"psql {url}", 2, f"Error: no route to {url} with {TOKEN}"),
        (f"vpn up --token {TOKEN}",),
        (f"psql {url}",),
        {"answer": f"It works with {url}"},
    )
    result = store.learn(keep=True)
    store.handoff()
    assert (len(result.proposals), sorted(result.redacted)) == (2, ["github_token", "url_password"])
    assert on_disk(TOKEN[4:]) == on_disk("hunter2pass") == []


def test_without_keep_only_proposals_hold_words(store, talk, on_disk):
    talk(
        "one", "Why is quokka slow?", {"answer": "The wombat."}, "no numbat, use a bilby", ("ls platypus", 2, "echidna")
    )
    store.learn()
    assert not any(map(on_disk, ("quokka", "wombat", "numbat", "bilby", "platypus", "echidna")))


def test_at_a_terminal_the_best_are_reviewed_with_evidence_and_corrected(store, talk, tmp_path):
    talk("one", MAIN, *FIX)
    (editor := tmp_path / "editor").write_text('#!/bin/sh\necho "Open a pull request; main is protected." > "$1"\n')
    editor.chmod(0o755)
    ours, theirs = pty.openpty()
    environment = {**os.environ, "VISUAL": str(editor), "NO_COLOR": "1"}
    command = [Path(sys.executable).with_name("holdtrue"), "learn"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = ""
        for prompt, key in (("best 2 now?", b"y\n"), ("quit", b"r"), ("quit", b"e"), ("Nothing waits", b"")):
            start = len(shown)
            while prompt not in shown[start:]:
                shown += os.read(ours, 4096).decode(errors="replace")
            while key in (b"r", b"e") and termios.tcgetattr(ours)[3] & termios.ICANON:  # a key typed sooner is dropped
                os.sched_yield()
            os.write(ours, key)
    os.close(ours)
    assert process.returncode == 0
    assert "Reading" in shown
    assert f"2026-03-02, claude-code: {MAIN}" in shown
    assert [item.text for item in store.recall("pull request").ranked] == ["Open a pull request; main is protected."]
