"""What the reader is given to read."""

import json
import os

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.learning import typed
from holdtrue.learning.reader import digest, job
from holdtrue.learning.reader.job import Passage

TOKEN = "ghp_" + "a1B2" * 9
CAUSE = "The root cause is that the pool is shared between forks."


def filler(name, count):
    return " ".join(f"Step {number} of {name} went as planned." for number in range(count))


def job_for(store, reader, *paths):
    store.learn(paths)
    return "\n".join(reader.jobs)


def test_a_digest_has_the_cause_the_failure_and_what_finally_worked(store, repo, talk, reader):
    log = "\n".join([*(f"compiling {n}" for n in range(300)), "FATAL: too many clients", *map(str, range(300))])
    talk(
        "one",
        "Run the tests",
        ("cat notes.txt", 0, "a file's contents"),
        ("make test", 2, log),
        *((f"make try-{n}",) for n in range(9)),
        ("PGPOOL=4 make test",),
        {"edit": f"{repo}/db/pool.py"},
        {"answer": f"{filler('one', 200)} {CAUSE} {filler('two', 200)}"},
    )
    job = job_for(store, reader)
    for expected in ("2026-03-02", CAUSE, "too many clients", "then passed: PGPOOL=4 make test", "edited: db/pool.py"):
        assert expected in job
    assert "a file's contents" not in job
    assert len(job) < 12_000


def test_it_is_told_what_recurs_and_what_is_routine(store, talk, reader):
    for name in "abcde":
        failure = ("gh repo view acme/shop", 1, f"GraphQL: Could not resolve to a Repository ({ord(name)})")
        talk(name, "check the review comments", failure, ("make lint",), {"answer": name})
    (job,) = (store.learn(), reader.jobs)[1]  # small conversations share a job
    assert "output (seen in 5 conversations): GraphQL" in job
    assert "user (seen in 5 conversations): check" in job
    assert "poor cues\nmake lint" in job


def test_it_is_told_what_is_on_record_and_in_the_instruction_files(store, repo, talk, reader, make_repo):
    (repo / "AGENTS.md").write_text("Indent with tabs.\n")
    id = store.remember("Staging listens on port 8443.", when="never").id
    store.remember("The other shop uses Redis.", project=make_repo("other"))
    talk("one", "Which port?")
    job = job_for(store, reader)
    assert f"[{id}]" in job
    assert "Indent with tabs." in job
    assert "Redis" not in job


def test_slash_commands_refusals_and_choices_are_the_users_words(store, talk, reader):
    path = talk(
        "one",
        "<command-name>/clear</command-name>",
        "<command-name>/fix</command-name><command-args>the cart</command-args>",
    )
    refusal = "The user doesn't want to proceed with this tool use. And the user said:\nit wipes the shared db"
    with path.open("a") as file:
        for name, result, failed in (("Bash", refusal, True), ("AskUserQuestion", '"Which queue?"="SQS"', False)):
            call = {"type": "tool_use", "id": "t", "name": name, "input": {"command": "make reset"}}
            answer = {"type": "tool_result", "tool_use_id": "t", "content": result, "is_error": failed}
            for type, part in (("assistant", call), ("user", answer)):
                file.write(json.dumps({"type": type, "message": {"content": [part]}}) + "\n")
    job = job_for(store, reader)
    assert "user: /fix the cart\nwas not allowed to run: make reset" in job
    assert "user: it wipes the shared db" in job
    assert 'user: "Which queue?"="SQS"' in job
    assert "/clear" not in job


def test_a_long_conversation_is_split_and_each_turn_is_read_once(store, talk, reader):
    talk("one", *(step for n in range(30) for step in (f"request number {n}.", {"answer": filler(n, 80)})))
    assert store.learn().jobs == len(reader.jobs) > 1
    talk("one", "request number 30.")
    talk("one", "request number 31.", day="2026-03-03")
    assert (store.learn().jobs, store.learn().jobs) == (1, 0)
    assert ["\n".join(reader.jobs).count(f"user: request number {n}.") for n in range(32)] == [1] * 32


def test_commits_that_say_something_are_read_with_what_was_merged(store, repo, git, reader):
    def commit(message, *options):
        git(repo, "commit", "-q", "--allow-empty", "-m", message, *options)

    git(repo, "checkout", "-qb", "side")
    (repo / "retry.py").write_text("ATTEMPTS = 7\n")
    git(repo, "add", "retry.py")
    commit(
        "Cap attempts\n\nSeven, because an eighth trips the upstream limiter.\n\nSigned-off-by: Test <t@example.test>"
    )
    git(repo, "checkout", "-qb", "unmerged")
    commit("Try nine, because the limiter may have changed since")
    git(repo, "checkout", "-q", "main")
    commit("fix typo")
    commit("Bump left-pad from 1 to 2, because the advisory says so", "--author", "dependabot[bot] <b@example.test>")
    git(repo, "merge", "-q", "--no-edit", "side")
    reader.will_find({"text": "Retry at most seven times.", "quote": "an eighth trips the upstream limiter"})
    (found,) = store.learn().findings
    assert found.origin.startswith(f"commit {git(repo, 'rev-parse', '--short', 'side')}, ")
    assert "changed: retry.py" in reader.jobs[0]
    assert not [word for word in ("typo", "left-pad", "nine", "Merge", "Signed") if word in reader.jobs[0]]


def test_no_secret_is_sent_and_no_word_stays_behind(store, talk, reader, on_disk):
    talk("one", f"Why is quokka slow with {TOKEN}?", ("ls platypus", 2, f"echidna {TOKEN}"), {"answer": "The wombat."})
    assert TOKEN not in job_for(store, reader)
    assert reader.runs[0]["files"] == []
    assert not os.path.exists(reader.runs[0]["cwd"])
    assert not any(map(on_disk, ("quokka", "wombat", "platypus", "echidna")))


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli"])
def test_each_clients_conversation_is_digested(store, samples, reader, client):
    assert "user: From now on always use uv." in job_for(
        store, reader, samples / client / "transcript-interactive.jsonl"
    )


def test_a_compressed_rollout_and_an_old_chat_are_read(store, repo, samples, reader, tmp_path):
    rollout = (samples / "codex/transcript-interactive.jsonl").read_text().replace("/home/dev/proj", str(repo))
    (sessions := tmp_path / "user/.codex/sessions").mkdir(parents=True)
    (sessions / "rollout.jsonl.zst").write_bytes(zstandard.compress(rollout.encode()))
    (chats := tmp_path / "user/.gemini/tmp/repo/chats").mkdir(parents=True)
    (chats.parent / ".project_root").write_text(str(repo))
    chat = {"sessionId": "s", "projectHash": "h", "messages": [{"id": "1", "type": "user", "content": "Use tabs."}]}
    (chats / "session-old.json").write_text(json.dumps(chat, indent=2))
    job = job_for(store, reader)
    assert "always use uv" in job
    assert "user: Use tabs." in job


@pytest.mark.parametrize(
    ("client", "folder"),
    [("claude-code", ".claude/projects/x"), ("codex", ".codex/sessions"), ("gemini-cli", ".gemini/tmp/x/chats")],
)
def test_a_headless_run_is_read_only_when_it_is_named(store, repo, samples, talk, hook, tmp_path, client, folder):
    talk("own", "Add VAT to the cart")
    (path := tmp_path / "user" / folder / "job.jsonl").parent.mkdir(parents=True, exist_ok=True)
    path.write_text((samples / client / "transcript-headless.jsonl").read_text().replace("/home/dev/proj", str(repo)))
    (path.parent.parent / ".project_root").write_text(str(repo))
    assert store.learn().proposals == ()
    assert "Add VAT" in store.handoff().text
    assert len(store.learn([path]).proposals) == 1


TURNS = st.lists(st.sampled_from(["```", "\n", "\n\n", "> a", "he said:", "use uv", " ", "é", '"""', ">>>"])).map(
    "".join
)


@given(TURNS)
def test_a_turn_is_the_sum_of_its_stretches(turn):
    assert "".join(stretch for stretch, _ in typed.stretches(turn)) == typed.words_of(turn)


@given(st.lists(st.text("ab .\n", max_size=700), max_size=30).map("\n".join), st.integers(600, 2_000))
def test_any_text_is_abridged_to_about_its_room(text, room):
    assert len(digest.of_prose(text, room)) <= 2 * room
    assert len(digest.of_output(text, room)) <= 2 * room


@given(st.lists(st.text("abcé \n", min_size=1, max_size=30), min_size=1, max_size=5), st.data())
def test_whatever_stands_in_a_passage_is_found_however_it_is_spaced(texts, data):
    passages = [Passage(label="user:", text=text, speaker="user") for text in texts]
    quote = data.draw(st.sampled_from(texts))
    assert bool(job.quoted_passage(" ".join(quote), passages)) == (len("".join(quote.split()).encode()) >= 6)
    assert job.quoted_passage(f"{quote} invented", passages) is None
