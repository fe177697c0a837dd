"""Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`."""

from collections.abc import Iterable
from pathlib import Path

from holdtrue.learning.transcripts.reading import Row, Transcript, listed, table, texts

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly", "toolUseResult")
# Records of the user's shell and slash commands carry no flag, and neither did summaries in older versions.
_MADE_BY_THE_CLIENT = (
    "<bash-",
    "<command-",
    "<local-command-",
    "<task-notification",
    "This session is being continued",
)


def recognises(row: Row) -> bool:
    return row.get("type") == "attachment" or (row.get("type") in ("user", "assistant") and "message" in row)


def read(rows: Iterable[Row]) -> Transcript:
    transcript = Transcript()
    for row in rows:
        if row.get("type") == "user" and _is_typed(row):
            text = "\n\n".join(texts(table(row, "message").get("content")))
            if text and not text.lstrip().startswith(_MADE_BY_THE_CLIENT):
                transcript.turns.append(text)
        elif row.get("type") == "attachment":
            transcript.injections += _injections(row)
    return transcript


def evidence(path: Path, subagent: str) -> list[Path]:
    """A sub-agent's hooks name the parent's transcript, but what it got is in its own."""
    if not subagent or path.parent.name == "subagents":
        return [path]
    return [path.with_suffix("") / "subagents" / Path(f"agent-{subagent}.jsonl").name]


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
