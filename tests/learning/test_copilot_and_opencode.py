"""The conversations of the two clients that can't be readers, from what the real ones wrote."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.clients.common.events import Chosen, Injected, Ran, Replied, Touched, Typed
from holdtrue.clients.opencode import database
from holdtrue.learning import transcripts, unread
from holdtrue.learning.reader import outlines as survey
from holdtrue.model.errors import HoldtrueError
from tests.clients.conftest import programs  # noqa: F401 (so that `auto` finds none of this machine's clients)
from tests.learning.test_reader_books import eventually, is_idle
from tests.learning.test_transcripts import happened, paths_in

SAID = "From now on always use uv."


@pytest.fixture
def copilot(samples, repo):
    """The interactive conversation. A headless one lies beside it."""
    for name in ("headless", "interactive"):
        (path := Path.home() / ".copilot/session-state" / name / "events.jsonl").parent.mkdir(parents=True)
        text = (samples / f"copilot/transcript-{name}.jsonl").read_text()
        path.write_text(text.replace("/home/dev/proj", str(repo)))
    return path


@pytest.fixture
def opencode(samples, repo):
    """The interactive conversation. Its sub-agent's and a headless one are in the same database."""
    (file := Path.home() / ".local/share/opencode/opencode.db").parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as db:
        db.executescript((samples / "opencode/database.sql").read_text().replace("/home/dev/proj", str(repo)))
        return file / db.execute("SELECT parent_id FROM session WHERE parent_id NOT NULL").fetchone()[0]


@pytest.fixture(params=["copilot", "opencode"])
def talked(request, hook, store):
    """The client's name, and a call of its end hook."""
    path = request.getfixturevalue(request.param)

    def end():
        hook(request.param, "session-end", session_id=path.name if request.param == "opencode" else path.parent.name)
        eventually(lambda _: not unread.notes(str(store.home)) and is_idle(store.home))

    return request.param, end


def texts(path, kind):
    return [event.text for event in happened(path, kind)]


def test_copilots_events(copilot):
    assert (texts(copilot, Typed), texts(copilot, Chosen)) == ([SAID, "Second prompt"], ["poetry"])
    assert [(event.path, event.changed) for event in happened(copilot, Touched)] == [("n.py", True)]
    headless = copilot.parents[1] / "headless/events.jsonl"
    assert [(turn.text, turn.headless) for turn in happened(headless, Typed)] == [(f"{SAID} Fix the greeting.", True)]
    ran = [(event.status, event.output) for event in happened(headless, Ran)]
    assert ran == [(0, "hi"), (3, "boom"), (None, ""), (None, ""), (0, "sub")]
    assert [Path(event.path).name for event in happened(headless, Touched) if event.changed] == ["n.py", "app.py"]
    assert texts(headless, Replied) == ["Done."]
    assert texts(headless, Injected)[0].startswith("CTX-sessionStart")


def test_opencodes_events(opencode):
    assert (texts(opencode, Typed), texts(opencode, Chosen)) == ([SAID, "Second prompt"], ["poetry", "/tidy app.py"])
    assert [(event.status, event.output) for event in happened(opencode, Ran)] == [(0, "hi"), (3, "boom")]
    changed = [(event.path, event.refused) for event in happened(opencode, Touched) if event.changed]
    assert changed == [("n.py", False), ("db/1.sql", True)]
    assert texts(opencode, Replied) == ["Done.", "Tidied.", "Done again."]
    assert len(transcripts.injections(opencode)) == 2


@pytest.mark.parametrize("use", ["off", "auto"])
def test_learn_reads_only_what_the_person_typed(talked, store, use):
    store.config_set("reader.use", use)
    (proposal,) = store.learn().proposals
    assert (proposal.text, [each.client for each in proposal.evidence]) == (SAID, [talked[0]])
    assert transcripts.count(transcripts.find(store)) == 1
    assert use == "off" or store.status().reader.backlog == 0


@pytest.mark.parametrize("use", ["off", "auto"])
def test_with_no_reader_for_it_a_conversation_is_captured(talked, store, use):
    store.config_set("reader.use", use)
    talked[1]()
    assert [item.text for item in store.inbox().items] == [SAID]


def test_commits_and_memories_go_to_a_client_that_can_read(copilot, store, talk):
    (other := copilot.parents[1] / "another/events.jsonl").parent.mkdir()
    other.write_text(copilot.read_text().replace('"sessionId":"', '"sessionId":"2'))
    talk("one", "Add VAT to the cart")
    with survey.opened(store) as outlines:
        survey.catch_up(outlines, transcripts.find(store))
        assert survey.habits(store, outlines).client == "claude-code"


def test_a_named_reader_reads_it(talked, store, reader):
    talked[1]()
    assert (f"user: {SAID}" in reader.jobs[0], store.inbox().count) == (True, 0)


def test_a_database_is_given_whole_by_its_folder_or_by_one_conversation(opencode, store, tmp_path):
    copy = shutil.copytree(opencode.parents[1], tmp_path / "a #1?") / "opencode.db"
    assert [len(transcripts.find(store, path)) for path in (copy.parent, copy, copy / opencode.name)] == [3, 3, 1]
    assert [proposal.text for proposal in store.propose_memories(transcript=opencode).proposals] == [SAID]
    with pytest.raises(HoldtrueError, match="There is no"):
        store.learn([copy / "ses_other"])


def test_a_conversation_is_due_only_when_it_has_changed_itself(opencode):
    note = unread.UnreadNote(str(opencode), "", "opencode", opencode.name)
    note.seen = note.stamp()
    for which, is_due in (("!=", False), ("=", True)):
        with closing(sqlite3.connect(opencode.parent)) as db, db:
            db.execute(f"UPDATE part SET time_updated = 2e12 WHERE session_id {which} ?", (opencode.name,))
        assert note.is_due == is_due


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_damaged_database_holds_up_no_other_client(opencode, copilot, store, content):
    opencode.parent.write_bytes(content)
    assert [transcript.client for transcript in transcripts.find(store, all_projects=True)] == ["copilot"]
    assert transcripts.injections(opencode) is None


@given(st.randoms(), st.sampled_from([None, 1, 10**30, True, "", "x\ud83d", [], [None], {}, {"type": []}]))
def test_opencodes_rows_may_have_any_field_of_another_shape(opencode, random, odd):
    rows = list(database.rows(opencode))
    for row in rows:
        *parents, last = random.choice(list(paths_in(row))[1:])
        for key in parents:
            row = row[key]
        row[last] = odd
    assert all(repr(event).encode() for event in transcripts.FORMATS["opencode"].events(rows))
