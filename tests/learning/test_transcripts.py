"""Reading the clients' transcripts, whole or damaged."""

import json
import os
import shutil
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.clients.common import jsonl
from holdtrue.clients.common.events import Ran, Replied, Touched, Typed
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import transcripts
from holdtrue.learning.mining.sightings import mine

SAMPLES = {"claude-code": "claude-code", "codex": "codex", "gemini": "gemini-cli"}
IN_FILES = {**SAMPLES, "copilot": "copilot"}


def happened(path, kind):
    return [event for event in transcripts.events(path, transcripts.agent_of(path)) if isinstance(event, kind)]


@pytest.mark.parametrize("folder", SAMPLES.values())
def test_each_client_gives_the_same_events_for_the_same_conversation(samples, folder):
    path = samples / folder / "transcript-headless.jsonl"
    ran = {event.command: event for event in happened(path, Ran)}
    assert (ran["echo hi"].status, ran["echo hi"].output) == (0, "hi")
    assert ran["touch denied.txt"].status is None  # refused, which is no failure
    assert len(ran) == len(happened(path, Ran))
    assert [Path(event.path).name for event in happened(path, Touched) if event.changed] == ["app.py"]
    assert happened(path, Replied)[-1].text == "Done."


def test_codex_calls_from_a_script_are_read(samples):
    path = samples / "codex" / "transcript-interactive.jsonl"
    first = happened(path, Ran)[0]
    assert (first.command, first.status, first.output) == ("cat app.py", 0, 'def greet():\n    return "hello"')
    assert [event.path for event in happened(path, Touched)] == ["app.py"]


def queued(prompt, **fields):
    return [{"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **fields}}]


def refused(tool, reason):
    text = f"The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{reason}"
    call = {"type": "tool_use", "id": "1", "name": tool, "input": {"command": "npm i"}}
    result = {"type": "tool_result", "tool_use_id": "1", "is_error": True, "content": text}
    return [{"type": "assistant", "message": {"content": [call]}}, {"type": "user", "message": {"content": [result]}}]


@pytest.mark.parametrize(
    ("records", "is_typed"),
    [
        (queued("use pnpm", commandMode="prompt", origin={"kind": "human"}), True),
        (queued([{"type": "text", "text": "use pnpm"}]), True),
        (queued("use pnpm", commandMode="task-notification"), False),
        (queued("use pnpm", origin={"kind": "peer"}), False),
        (refused("Bash", "use pnpm"), True),
        (refused("Bash", "use pnpm\n\nNote: The user's next message may contain a correction."), True),
        (refused("mcp__web__fetch", "use pnpm"), False),
    ],
)
def test_what_is_typed_while_the_agent_works_counts(records, is_typed):
    said = [event.text for event in transcripts.FORMATS["claude-code"].events(records) if isinstance(event, Typed)]
    assert said == ["use pnpm"] * is_typed


def test_each_clients_folder_is_found_where_its_variable_puts_it(store, repo, samples, tmp_path, monkeypatch):
    places = {
        "claude-code": ("CLAUDE_CONFIG_DIR", "projects/any"),
        "codex": ("CODEX_HOME", "sessions/2026/03/02"),
        "gemini": ("GEMINI_CLI_HOME", ".gemini/tmp/repo/chats"),
    }
    for client, (variable, place) in places.items():
        monkeypatch.setenv(variable, str(tmp_path / client))
        (folder := tmp_path / client / place).mkdir(parents=True)
        text = (samples / SAMPLES[client] / "transcript-interactive.jsonl").read_text()
        (folder / "one.jsonl").write_text(text.replace("/home/dev/proj", str(repo)))
    (tmp_path / "gemini/.gemini/tmp/repo/.project_root").write_text(str(repo))
    slug = "".join(c if c.isalnum() else "-" for c in str(repo)).strip("-")
    (folder := Path(os.environ["HOME"], ".cursor/projects", slug, "agent-transcripts/c1")).mkdir(parents=True)
    (folder / "c1.jsonl").write_text(
        json.dumps({"role": "user", "message": {"content": "<user_query>hi</user_query>"}})
    )
    assert sorted(each.client for each in transcripts.find(store)) == ["claude-code", "codex", "cursor", "gemini"]
    shutil.rmtree(tmp_path / "codex")
    assert len(transcripts.find(store)) == 3


def test_a_huge_result_is_read_in_little_memory_and_keeps_its_ends(talk):
    output = "first line\n" + 'a "quoted" \\ line with é and 🚀\n' * 400_000 + "Error: the last line"
    path = talk("big", ("make", 2, output), "Never push to main.")
    tracemalloc.start()
    events = list(transcripts.events(path, "claude-code"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3
    assert (events[0].status, events[0].output[:10], events[0].output[-20:]) == (
        2,
        "first line",
        "Error: the last line",
    )
    assert events[1].text == "Never push to main."


ROWS = st.lists(st.dictionaries(st.text(min_size=1, max_size=5), st.text() | st.integers(), min_size=1), min_size=1)


def lines_of(records, ascii=True):
    return [json.dumps(record, ensure_ascii=ascii).encode() + b"\n" for record in records]


@given(ROWS, st.integers(8, 40), st.booleans())
def test_lines_longer_than_a_chunk_are_read_as_they_are(tmp_path, monkeypatch, records, chunk, ascii):
    monkeypatch.setattr(jsonl, "CHUNK", chunk)
    records = [{**record, "escapes": '\\"\\\\" ' * 9} for record in records]
    (path := tmp_path / "rows.jsonl").write_bytes(b"".join(lines_of(records, ascii)))
    assert list(jsonl.rows(path)) == records


@given(ROWS, st.data(), st.sampled_from([b"", b"\n", b"\0\0\xff"]))
def test_a_torn_line_loses_no_other_record(tmp_path, records, data, after):
    lines = lines_of(records)
    at = data.draw(st.integers(0, len(lines) - 1))
    lines[at] = lines[at][: data.draw(st.integers(0, len(lines[at]) - 2))] + after
    (path := tmp_path / "rows.jsonl").write_bytes(b"\xef\xbb\xbf" + b"".join(lines))
    assert list(jsonl.rows(path)) == records[:at] + records[at + 1 :]


@pytest.mark.parametrize("client", IN_FILES)
@given(st.randoms(), st.sampled_from([b'{"type":"new"}', b'{"type":"user","mess', b"[1]", b"", b"\xff\xfe\0", b"{}"]))
def test_unknown_and_torn_records_between_real_ones_change_nothing(samples, tmp_path, client, random, stray):
    whole = samples / IN_FILES[client] / f"transcript-{random.choice(['headless', 'interactive'])}.jsonl"
    lines = whole.read_bytes().splitlines()
    for _ in range(5):
        lines.insert(random.randint(1, len(lines)), stray)
    (damaged := tmp_path / "damaged.jsonl").write_bytes(random.choice([b"\n", b"\r\n"]).join(lines))
    assert transcripts.agent_of(damaged) == client
    assert list(transcripts.events(damaged, client)) == list(transcripts.events(whole, client))


@pytest.mark.parametrize("client", IN_FILES)
@given(st.randoms())
def test_a_transcript_cut_anywhere_gives_the_turns_before_the_cut(samples, tmp_path, client, random):
    whole = samples / IN_FILES[client] / "transcript-headless.jsonl"
    data = whole.read_bytes()
    (cut := tmp_path / "cut.jsonl").write_bytes(data[: random.randint(0, len(data))])
    turns = [(event.text, event.at) for event in transcripts.events(cut, client) if isinstance(event, Typed)]
    assert turns == [(event.text, event.at) for event in happened(whole, Typed)][: len(turns)]


KEYS = """type role message content text payload attachment prompt id call_id name input arguments output toolCalls
    args command result status $patch removeIds item changes"""
NAMES = """user assistant gemini attachment queued_command tool_use tool_result Bash response_item message shell exec
    function_call function_call_output item_completed CommandExecution run_shell_command <user_query>"""
VALUES = st.recursive(
    st.sampled_from([*NAMES.split(), None, 0, True, "\ud83d"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=6),
    max_leaves=12,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS.split()), VALUES, min_size=1, max_size=6), max_size=4))
def test_every_reader_takes_records_of_any_shape(tmp_path, records):
    (path := tmp_path / "any.jsonl").write_bytes(b"".join(lines_of(records)))
    for client, format in transcripts.FORMATS.items():
        assert format.heading(path).id.encode()
        assert all(repr(event).encode() for event in transcripts.events(path, client))


def paths_in(value, path=()):
    yield path
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from paths_in(inner, (*path, key))


@pytest.mark.parametrize("client", IN_FILES)
@given(st.randoms(), st.sampled_from([None, 1, True, "", "x\ud83d", [], [None], {}, {"type": []}]))
def test_readers_take_real_records_with_any_field_of_another_shape(samples, client, random, odd):
    name = random.choice(["headless", "interactive"])
    records = list(jsonl.rows(samples / IN_FILES[client] / f"transcript-{name}.jsonl"))
    for record in records:
        *parents, last = random.choice(list(paths_in(record))[1:])
        for key in parents:
            record = record[key]
        record[last] = odd
    events = list(transcripts.FORMATS[client].events(records))
    assert all(event.text.encode() for event in events if isinstance(event, Typed | Replied))
    assert all(finding.text for finding in mine(events, Redactor()))
