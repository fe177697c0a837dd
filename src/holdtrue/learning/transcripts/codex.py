"""Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`."""

from collections.abc import Iterable
from pathlib import Path

from holdtrue.learning.transcripts.reading import Row, Transcript, listed, string, table

_INSTRUCTIONS = "# AGENTS.md instructions"


def recognises(row: Row) -> bool:
    return row.get("type") in ("session_meta", "response_item") and "payload" in row


def read(rows: Iterable[Row]) -> Transcript:
    """Only `response_item` counts: events and compaction repeat the same turns."""
    transcript = Transcript()
    delegated = False
    for row in rows:
        payload = table(row, "payload")
        if row.get("type") == "session_meta":
            delegated |= payload.get("thread_source") == "subagent" or "subagent" in table(payload, "source")
        inherited = table(row, "metadata").get("inherited_user_message")
        if row.get("type") != "response_item" or payload.get("type") != "message" or inherited:
            continue
        for kind, text in _parts(payload):
            if kind == "hooks.additional_context":
                transcript.injections.append(text)
            elif kind == "user.text" and not delegated:
                transcript.turns.append(text)
    return transcript


def evidence(path: Path, subagent: str) -> list[Path]:
    """A sub-agent's hooks name its own transcript."""
    return [path]


def _parts(message: Row) -> list[tuple[object, str]]:
    """Each text with the client's label for it. Where there are no labels, the role has to do."""
    parts = [string(table(part).get("text")) for part in listed(message.get("content"))]
    kinds = listed(table(message, "internal_chat_message_metadata_passthrough").get("content_item_kinds"))
    if not kinds:
        by_role = {"user": "user.text", "developer": "hooks.additional_context"}.get(string(message.get("role")))
        kinds = [None if text.startswith(_INSTRUCTIONS) else by_role for text in parts]
    return [(kind, text) for kind, text in zip(kinds, parts, strict=False) if text]
