"""Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`."""

from collections.abc import Iterable
from pathlib import Path

from holdtrue.capture.transcripts.reading import Row, Transcript, listed, table, texts

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly", "toolUseResult")
_SUMMARY = "This session is being continued from a previous conversation"


def recognises(row: Row) -> bool:
    return row.get("type") == "attachment" or (row.get("type") in ("user", "assistant") and "message" in row)


def read(rows: Iterable[Row]) -> Transcript:
    transcript = Transcript()
    for row in rows:
        if row.get("type") == "user" and _is_typed(row):
            parts = texts(table(row, "message").get("content"))
            transcript.turns += [text for text in ["\n\n".join(parts)] if text and not text.startswith(_SUMMARY)]
        elif row.get("type") == "attachment":
            transcript.injections += _injections(row)
    return transcript


def sub_agents(path: Path) -> Iterable[Path]:
    return (path.with_suffix("") / "subagents").glob("*.jsonl")


def _is_typed(row: Row) -> bool:
    parts = listed(table(row, "message").get("content"))
    return not (
        any(row.get(flag) for flag in _NOT_TYPED)
        or row.get("promptSource") == "system"
        or table(row, "origin").get("kind", "human") != "human"
        or any(table(part).get("type") == "tool_result" for part in parts)
    )


def _injections(row: Row) -> list[str]:
    """Never a hook's `stdout`, which is kept whole even when the model got only a preview."""
    attachment = table(row, "attachment")
    rendered = texts(row.get("rendered"), "content")
    if attachment.get("type") == "hook_additional_context":
        return rendered or texts(attachment.get("content"))
    return rendered if attachment.get("type") == "hook_success" else []
