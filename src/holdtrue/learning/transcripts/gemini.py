"""Gemini CLI: `~/.gemini/tmp/<project>/chats/session-<time>-<id>.jsonl`."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from holdtrue.learning.transcripts.reading import Row, Transcript, inside, listed, rows, string, table, texts

_SHELL = "I ran the following shell command:"
_ATTACHED_FILES = "--- Content from referenced files ---"
# Compression files its summary as the user's, unflagged, and then answers it with these words.
_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context"


def recognises(row: Row) -> bool:
    return "projectHash" in row or (row.get("type") in ("user", "gemini") and "content" in row and "id" in row)


def read(rows: Iterable[Row]) -> Transcript:
    messages: dict[str, Row] = {}
    delegated = False
    for row in rows:
        delegated |= row.get("kind") == "subagent"
        if id := string(row.get("id")):
            messages[id] = row
        _drop_compression(messages, {string(id) for id in listed(table(row, "$patch").get("removeIds"))})
    transcript = Transcript()
    for message, following in pairwise([*messages.values(), {}]):
        if message.get("type") != "user" or _acknowledges(following):
            continue
        content = message.get("content")
        outputs = (table(part, "functionResponse", "response").values() for part in listed(content))
        for text in (*texts(content), *(string(value) for output in outputs for value in output)):
            transcript.injections += inside("hook_context", text)
        typed = "\n\n".join(texts(content)).partition(_ATTACHED_FILES)[0]
        if typed and not delegated and not typed.startswith(_SHELL):
            transcript.turns.append(typed)
    return transcript


def evidence(path: Path, subagent: str) -> list[Path]:
    """A sub-agent's hooks look just like its parent's, so any of the conversation's files may hold a delivery."""
    session = string(next(rows(path), {}).get("sessionId"))
    return [path, *sorted((path.parent / session).glob("*.jsonl") if session.replace("-", "").isalnum() else ())]


def _drop_compression(messages: dict[str, Row], removed: set[str]) -> None:
    """Compression appends a summary and copies of recent turns, then removes the originals. We keep the originals."""
    if any(messages[id].get("type") == "user" for id in removed & messages.keys()):
        while (last := next(reversed(messages))) not in removed:
            del messages[last]


def _acknowledges(message: Row) -> bool:
    return message.get("type") == "gemini" and "".join(texts(message.get("content"))).startswith(_ACKNOWLEDGEMENT)
