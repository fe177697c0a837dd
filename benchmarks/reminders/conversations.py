"""Real conversations, as the events that Claude Code would have sent to the hooks."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.reminders.sets import lines

_NOT_A_REQUEST = ("<local-command-", "<bash-", "[Request interrupted")
_SLASH_COMMAND = r"<command-name>(.*?)</command-name>(?:.*<command-args>(.*?)</command-args>)?"
_BUILT_IN = ("/clear", "/context", "/compact", "/model", "/exit")  # these fire no hook


def events(transcript: Path, root: Path) -> Iterator[tuple[int, str, dict]]:
    """Each request, tool call and failure: its line, the hook's event, and the payload. No command is run."""
    rows, calls = lines(transcript), {}
    folder = next(row["cwd"] for row in rows if "cwd" in row)
    for line, row in enumerate(rows, 1):
        content = row.get("message", {}).get("content") or []
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        is_typed = row["type"] == "user" and not (row.get("isMeta") or row.get("isCompactSummary"))
        if is_typed and (prompt := _request(_text(parts))):
            yield line, "prompt", {"prompt": prompt}
        for part in parts:
            if part["type"] == "tool_use" and part["name"] in ("Bash", "Edit", "MultiEdit", "Write"):
                given = {key: str(value).replace(folder, str(root)) for key, value in part["input"].items()}
                calls[part["id"]] = {"tool_name": part["name"], "tool_input": given}
                yield line, "pre-tool", calls[part["id"]]
            elif part["type"] == "tool_result" and part.get("is_error") and part["tool_use_id"] in calls:
                failure = {"hook_event_name": "PostToolUseFailure", "error": _text(part["content"])}
                yield line, "post-tool", calls[part["tool_use_id"]] | failure


def figures(labels: list[dict], shown: list[dict[str, int]]) -> dict[str, float]:
    """`shown` has, for each labelled conversation, the line at which each memory came."""
    pairs = list(zip(labels, shown, strict=True))
    met = [id in came and came[id] <= last for label, came in pairs for id, last in label["needs"].items()]
    wrong = [id not in (*label["needs"], *label["fine"]) for label, came in pairs for id in came]
    return {
        "delivered": sum(met) / len(met),
        "precision": 1 - sum(wrong) / len(wrong),
        "noise": sum(wrong) / len(pairs),
    }


def _request(text: str) -> str:
    if command := re.search(_SLASH_COMMAND, text, re.S):
        return "" if command[1] in _BUILT_IN else " ".join(command.groups("")).strip()
    return "" if text.startswith(_NOT_A_REQUEST) else text


def _text(content: str | list[dict]) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)
