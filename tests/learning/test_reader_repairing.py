"""The reader judges memories, and lines of instruction files, whose code has changed."""

import os

import pytest

from tests.checks.conftest import Code
from tests.checks.test_evidence import ASYNCIO, TEXT, THREADS
from tests.learning.test_reader_books import end

NEW, QUOTE = "Sync runs as an asyncio task, see src/sync.py", "return asyncio.create_task(job())"


def rewrites(id, **fields):
    return {"findings": [{"replaces": id, "text": NEW, "quote": QUOTE, "evidence": ["src/sync.py:4-5"], **fields}]}


def says(id, verdict, **fields):
    return {"verdicts": [{"id": id, "verdict": verdict, **fields}]}


@pytest.fixture
def code(repo, git, store, monkeypatch):
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "60000")
    code = Code(repo, git, store)
    code.commit({"src/sync.py": THREADS})
    return code


@pytest.fixture
def mine(code, reader):
    id = code.store.remember(TEXT, evidence="src/sync.py:6-8", tags="jobs").id
    code.commit({"src/sync.py": ASYNCIO})
    return id


@pytest.fixture
def found(code, reader, talk):
    talk("one", "sync runs in a thread, look at src/sync.py:6-8", day="2020-01-01")
    cited = ["src/sync.py:6-8", "src/sync.py:1"]
    reader.will_find({"text": TEXT, "quote": "sync runs in a thread", "evidence": cited, "when": ["sync hangs"]})
    (finding,) = code.store.learn().findings
    assert finding.evidence == ("src/sync.py:6-8",)  # the conversation doesn't show the other
    return finding.id


def test_a_persons_memory_waits_with_the_new_wording_beside_it(code, store, reader, cli, mine):
    assert (cli("stale", "--fix", "--json").json["reader"]["jobs"], reader.jobs) == (1, [])
    reader.will_answer(rewrites(mine))
    assert "1 change waits" in cli("stale", "--fix", "--yes").stdout
    assert all(part in reader.jobs[0] for part in (TEXT, "threading.Thread(", QUOTE))
    (item,) = store.recall("how does sync run").items
    assert (item.text, item.recall["state"], item.correction.text) == (TEXT, "change_waiting", NEW)
    (card,) = store.inbox().items
    assert card.diff.splitlines()[1:] == [f"-{TEXT}", f"+{NEW}"]
    assert store.repair().jobs == 0
    store.approve(card.id)
    (item,) = store.recall("how does sync run").items
    assert (item.id, item.text, item.tags, item.evidence) == (mine, NEW, ("jobs",), ("src/sync.py:4-5",))
    assert item.verified


def test_a_rewritten_file_is_enough_and_a_small_edit_is_not(code, store, reader):
    id = code.remember(TEXT)
    code.commit({"src/sync.py": THREADS.replace("= 3", "= 4")})
    assert store.repair().jobs == 0
    code.commit({"src/sync.py": ASYNCIO})
    reader.will_answer(rewrites(id))
    assert [finding.text for finding in store.repair().findings] == [NEW]


def test_its_own_finding_is_mended_in_the_background_once_the_change_is_committed(code, store, reader, talk, found):
    code.write({"src/sync.py": ASYNCIO})
    end(store, code.root, talk("two", "hello there"))
    assert not any(QUOTE in job for job in reader.jobs)
    code.commit()
    reader.will_answer({}, rewrites(found), {})
    end(store, code.root, talk("three", "hello again"))
    (item,) = store.recall("how does sync run").items
    assert (item.text, item.recall["state"], bool(item.verified)) == (NEW, "unreviewed", True)
    assert store.find(item.id).record.when == ("sync hangs",)
    store.undo_learning()
    assert [(item.text, bool(item.changed)) for item in store.recall("how does sync run").items] == [(TEXT, True)]


def test_its_own_finding_is_retired_at_once(code, store, reader, found):
    code.commit({"src/sync.py": None})
    reader.will_answer(says(found, "outdated", quote="worker.start()"))
    store.repair()
    assert store.recall("how does sync run").items == ()


def test_a_persons_outdated_memory_is_served_with_that_verdict_until_they_decide(store, reader, mine):
    reader.will_answer(says(mine, "outdated", quote=QUOTE))
    store.repair()
    (item,) = store.recall("how does sync run").items
    assert (item.recall["state"], item.correction.outdated) == ("change_waiting", True)
    store.approve(mine)
    assert store.recall("how does sync run").items == ()


def test_still_true_lifts_the_mark_until_the_next_change_and_rewrites_no_file(code, store, reader):
    id = store.remember(TEXT, evidence="src/sync.py:6-8").id
    stored = store.find(id).file.read_bytes()
    code.commit({"src/sync.py": THREADS.replace("'sync'", "'other'")})
    reader.will_answer(says(id, "still_true"))
    store.repair()
    assert (code.marks(id)["verified"]["confirmed_by"], store.find(id).file.read_bytes()) == ("reader", stored)
    assert store.stale().ok
    code.commit({"src/sync.py": ASYNCIO})
    assert (code.verdict(id), store.repair(dry_run=True).jobs) == ("changed", 1)


def test_still_true_does_not_bring_back_a_file(code, store, reader, mine):
    code.commit({"src/sync.py": None})
    reader.will_answer(says(mine, "still_true"))
    store.repair()
    assert (code.verdict(mine), store.repair().jobs) == ("stale_paths", 0)


def test_nothing_in_an_answer_is_taken_on_trust(store, reader, mine):
    other = store.remember("The office closes at six.").id
    reader.will_answer(rewrites(mine, quote="runs in a background thread") | says(other, "outdated"))
    assert (len(store.repair().dropped), store.inbox().count) == (2, 0)


def test_an_answer_about_code_that_has_changed_again_is_dropped(code, store, call, reader, mine):
    job = store.job()
    code.commit({"src/sync.py": "print('neither')\n"})
    assert store.job(job.id, f'{{"verdicts": [{{"id": "{mine}", "verdict": "still_true"}}]}}').dropped
    assert code.verdict(mine) == "changed"


def test_secrets_in_a_diff_stay_here(code, store, reader, mine):
    code.commit({"src/sync.py": f'{ASYNCIO}KEY = "AKIA{"Q7" * 8}"\n'})
    store.repair()
    assert ("KEY = " in reader.jobs[0], "AKIA" in reader.jobs[0]) == (True, False)


def test_a_line_of_an_instruction_file_is_mended_on_the_users_word(code, reader, cli):
    code.commit({"AGENTS.md": "# Rules\n\n  - Call `describe()` for a label.\n- Be kind.\n"})
    code.commit({"src/sync.py": THREADS.replace("describe(worker)", "label_of(job, worker)")})
    assert (cli("stale", "AGENTS.md").returncode, cli("stale", "--fix", "AGENTS.md").returncode, reader.jobs) == (
        1,
        1,
        [],
    )
    new = "Call `label_of()` for a label."
    reader.will_answer(rewrites("AGENTS.md:3", text=new, quote="def label_of(job, worker):"))
    assert cli("stale", "--fix", "--yes", "AGENTS.md").returncode == 0
    assert (code.root / "AGENTS.md").read_text() == f"# Rules\n\n  - {new}\n- Be kind.\n"


@pytest.mark.parametrize("in_the_background", [True, False])
def test_an_instruction_files_correction_waits_beside_its_line(code, store, reader, cli, talk, git, in_the_background):
    code.commit({"AGENTS.md": f"- {LINE}\n"})
    code.commit({"src/sync.py": ASYNCIO})
    if in_the_background:
        reader.will_answer({}, rewrites("AGENTS.md:1"))
        end(store, code.root, talk("two", "hello there"))
    else:
        reader.will_answer(rewrites("AGENTS.md:1"))
        assert "stale --fix FILE" in cli("stale", "--fix", "--yes").stdout
    (part,) = store.recall(LINE).pages
    assert (part.text, part.recall["state"], part.correction.text) == (LINE, "change_waiting", NEW)
    git(code.root, "switch", "-qc", "before", "HEAD~")
    assert store.recall(LINE).pages[0].correction is None
    git(code.root, "switch", "-q", "main")
    jobs = len(reader.jobs)
    cli("stale", "--fix", "--yes", "AGENTS.md")
    assert ([part.text for part in store.recall(NEW).pages], len(reader.jobs)) == ([NEW], jobs)


def test_a_file_is_checked_with_no_store(code, cli, tmp_path):
    code.commit({"AGENTS.md": "See src/sync.py\n"})
    code.commit({"src/sync.py": None})
    assert cli("stale", "--fix", "AGENTS.md", env={"HOLDTRUE_HOME": str(tmp_path / "none")}).returncode == 1
    assert not os.path.exists(tmp_path / "none")


def test_a_small_commit_is_the_evidence_for_what_its_message_says(code, store, reader):
    why = "Retry only twice, because the partner bans a client after three failed calls in a row"
    code.commit({"src/sync.py": THREADS.replace("= 3", "= 2")}, why)
    reader.will_find(
        {"text": "Give up early: the partner bans repeated failures.", "quote": "the partner bans a client"}
    )
    (finding,) = store.learn().findings
    assert (finding.evidence, code.verdict(finding.id)) == (("src/sync.py:3",), "verified evidence")


def test_a_finding_from_an_old_conversation_speaks_of_the_code_of_its_day(code, store, reader, talk):
    code.commit({"src/sync.py": ASYNCIO})
    talk("one", "sync runs in a thread", day="2020-01-01")
    reader.will_find({"text": TEXT, "quote": "sync runs in a thread"})
    assert code.verdict(store.learn().findings[0].id) == "unmarked"


LINE = "Sync runs in a background thread, see `src/sync.py`."


@pytest.mark.parametrize("first", [{}, {"AGENTS.md": "# Rules\n"}, {"CLAUDE.md": f"- {LINE}\n"}])
def test_words_in_an_instruction_file_rest_on_the_code_of_the_commit_that_wrote_them(code, store, first):
    def is_verified():
        (part,) = store.recall("how does sync run").pages
        return bool(part.verified)

    code.commit({"notes.txt": "x", **first})
    code.commit({**dict.fromkeys(first), "AGENTS.md": f"- {LINE}\n"})
    assert is_verified()
    code.commit({"src/sync.py": ASYNCIO})
    code.commit({"AGENTS.md": "- Be kind.\n- " + LINE.replace(" see", "\n  see") + "\n"})
    os.utime(code.root / "AGENTS.md", (4e9, 4e9))  # as after a fresh checkout
    assert not is_verified()
    code.commit({"AGENTS.md": f"- {NEW}\n"})
    assert is_verified()


@pytest.mark.parametrize("is_true", [True, False])
def test_a_line_whose_names_hold_goes_to_the_reader_once_their_code_is_rewritten(code, reader, cli, is_true):
    code.commit({"AGENTS.md": f"- {LINE}\n"})
    assert (cli("stale", "--fix", "--yes", "AGENTS.md").returncode, reader.jobs) == (0, [])
    code.commit({"src/sync.py": ASYNCIO})
    code.commit({"AGENTS.md": f"- {LINE}\n- Be kind.\n"})
    assert cli("stale", "AGENTS.md").returncode == 0
    reader.will_answer(says("AGENTS.md:1", "still_true") if is_true else rewrites("AGENTS.md:1"))
    for _ in range(2):
        assert cli("stale", "--fix", "--yes", "AGENTS.md").returncode == 0
    assert len(reader.jobs) == 1
    assert (code.root / "AGENTS.md").read_text() == f"- {LINE if is_true else NEW}\n- Be kind.\n"
