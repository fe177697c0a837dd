"""Claude Code: `~/.claude/projects/<folder>/<session>.jsonl`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from holdtrue.clients.claude_code.hook import own
from holdtrue.clients.common.events import Chosen, Event, Heading, Injected, Ran, Replied, Touched, Typed, kept_output
from holdtrue.clients.common.jsonl import Row, inside, listed, rows, string, table, texts

RESUME = "claude --resume"
_NOT_TYPED = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly", "toolUseResult")
# Records of the user's shell and slash commands carry no flag, and neither did summaries in older versions.
_MADE_BY_THE_CLIENT = (
    "<bash-",
    "<command-",
    "<local-command-",
    "<task-notification",
    "This session is being continued",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
    "<cross-session-message",
)
# The result of a call that the person refused with a reason. The client may add a note of its own.
_REFUSED_BECAUSE = re.compile(
    r"The user doesn't want to proceed with this tool use\.[^\n]* the user said:\s(.*?)(?:\n\nNote: The user's.*)?",
    re.S,
)
# Slash commands that work the client itself, and ask for nothing.
_OF_THE_CLIENT = re.compile(
    r"/(?:add-dir|agents|clear|compact|config|context|cost|doctor|effort|exit|export|fast|help|hooks|ide|login|logout"
    r"|mcp|memory|model|permissions|plugin|rename|resume|rewind|status|theme|usage)(?: |$)"
)
_SHELLS = ("Bash", "PowerShell", "Monitor")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_EXIT = re.compile(r"\A(?:Error: )?Exit code (\d{1,5})\s*")


def files() -> Iterable[Path]:
    projects = Path(own(), "projects")
    return [*projects.glob("*/*.jsonl"), *projects.glob("*/*/subagents/*.jsonl")]


def recognises(row: Row) -> bool:
    return row.get("type") == "attachment" or (row.get("type") in ("user", "assistant") and "message" in row)


def heading(path: Path) -> Heading:
    first = next((row for row in rows(path) if "cwd" in row), {})
    id, delegated = string(first.get("sessionId")) or path.stem, path.parent.name == "subagents"
    return Heading(id, string(first.get("cwd")), delegated, headless=_is_headless(first))


def events(rows: Iterable[Row]) -> Iterator[Event]:
    calls: dict[str, Row] = {}  # those that wait for their result
    for row in rows:
        content, at = table(row, "message").get("content"), string(row.get("timestamp"))
        parts = [table(part) for part in listed(content)]
        if row.get("type") == "attachment":
            yield from map(Injected, _injections(row))
            yield from _typed(_queued(row), row)
        elif row.get("type") == "assistant":
            calls |= {string(part.get("id")): part for part in parts if part.get("type") == "tool_use"}
            if (text := "\n\n".join(texts(content))) and not (row.get("isSidechain") or row.get("isApiErrorMessage")):
                yield Replied(text, at)
        elif results := [part for part in parts if part.get("type") == "tool_result"]:
            for result in results:
                call = calls.pop(string(result.get("tool_use_id")), {})
                yield from _tool_use(call, result, row)
                yield from _typed(_reason_for_refusing(call, result, row), row)
                if call.get("name") == "AskUserQuestion" and not (result.get("is_error") or row.get("isSidechain")):
                    yield Chosen("\n".join(texts(result.get("content"))), at)
        elif row.get("type") == "user" and _is_typed(row):
            yield from _typed(content, row)


def evidence(path: Path, subagent: str) -> list[Path]:
    """A sub-agent's hooks name the parent's transcript, but what it got is in its own."""
    if not subagent or path.parent.name == "subagents":
        return [path]
    return [path.with_suffix("") / "subagents" / Path(f"agent-{subagent}.jsonl").name]


def _is_typed(row: Row) -> bool:
    return not (
        any(row.get(flag) for flag in _NOT_TYPED)
        or row.get("promptSource") == "system"
        or table(row, "origin").get("kind", "human") != "human"
    )


def _is_headless(row: Row) -> bool:
    """An editor's extension also drives the client as a library, but names itself as the entry point."""
    entry = string(row.get("entrypoint"))
    is_scripted = entry.startswith("sdk-") if entry else row.get("promptSource") == "sdk"
    return is_scripted and row.get("promptSource") != "typed" and table(row, "origin").get("kind") != "human"


def _typed(content: object, row: Row) -> Iterator[Typed | Chosen]:
    text, at = "\n\n".join(texts(content)), string(row.get("timestamp"))
    if text.lstrip().startswith("<command-"):
        command = " ".join((*inside("command-name", text), *inside("command-args", text))).strip()
        if command and not _OF_THE_CLIENT.match(command):
            yield Chosen(command, at)
    elif text and not text.lstrip().startswith(_MADE_BY_THE_CLIENT):
        yield Typed(text, at, string(row.get("uuid")), _is_headless(row))


def _queued(row: Row) -> object:
    """What the person typed while the agent was working, which is not filed as a turn."""
    queued = table(row, "attachment")
    is_a_prompt = queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt"
    return queued.get("prompt") if is_a_prompt and _is_typed(row) and _is_typed(queued) else None


def _reason_for_refusing(call: Row, result: Row, row: Row) -> str:
    """Only of the client's own tools, since another's result can be in any words."""
    if not result.get("is_error") or call.get("name") not in (*_SHELLS, *_EDITORS) or row.get("isSidechain"):
        return ""
    refused = _REFUSED_BECAUSE.fullmatch("\n".join(texts(result.get("content"))))
    return refused[1] if refused else ""


def _tool_use(call: Row, result: Row, row: Row) -> Iterator[Event]:
    name, arguments, at = string(call.get("name")), table(call, "input"), string(row.get("timestamp"))
    if name in _SHELLS and (command := string(arguments.get("command"))):
        output = "\n".join(texts(result.get("content")))
        status = None if arguments.get("run_in_background") else _status(result, row, output)
        output = _EXIT.sub("", output, count=1)
        yield Ran(command, status, kept_output(output, status), string(row.get("cwd")), at, string(row.get("uuid")))
    elif name in ("Read", *_EDITORS) and (path := string(arguments.get("file_path") or arguments.get("notebook_path"))):
        yield Touched(path, name in _EDITORS, bool(result.get("is_error")), at)


def _status(result: Row, row: Row, output: str) -> int | None:
    if not result.get("is_error"):
        return 0
    if exited := _EXIT.match(output):
        return int(exited[1])
    refused = row.get("toolDenialKind") or table(row, "permissionDecision").get("decision") == "reject"
    return None if refused or output.startswith(("<tool_use_error>", "The user ", "PreToolUse:", "[Request")) else 1


def _injections(row: Row) -> list[str]:
    """Never a hook's `stdout`, which is kept whole even when the model got only a preview."""
    attachment = table(row, "attachment")
    rendered = texts(row.get("rendered"), "content")
    if attachment.get("type") == "hook_additional_context":
        return rendered or texts(attachment.get("content"))
    return rendered if attachment.get("type") == "hook_success" else []
