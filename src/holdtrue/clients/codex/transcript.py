"""Codex: `~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`. It compresses old ones to `.jsonl.zst`."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from holdtrue.clients.codex.hook import own
from holdtrue.clients.common.events import Event, Heading, Injected, Ran, Replied, Touched, Typed, kept_output
from holdtrue.clients.common.jsonl import Row, listed, rows, string, table, texts
from holdtrue.guard import patches

RESUME = "codex resume"
_INSTRUCTIONS = "# AGENTS.md instructions"
_SHELLS = ("exec_command", "shell", "shell_command")
# By default a model calls tools from a script: `await tools.exec_command({cmd: "ls"})`.
_CALL_IN_A_SCRIPT = re.compile(r'tools\.(exec_command|apply_patch)\(\s*(?:\{\s*"?cmd"?\s*:\s*)?("(?:[^"\\]|\\.)*+")')
_EXIT = re.compile(r'(?:^Process exited with code |^Exit code: |"exit_code": ?)(-?\d{1,5})', re.M)
_STILL_RUNNING = "Process running with session ID"


def files() -> Iterable[Path]:
    return [path for folder in ("sessions", "archived_sessions") for path in Path(own(), folder).rglob("*.jsonl*")]


def recognises(row: Row) -> bool:
    return row.get("type") in ("session_meta", "response_item") and "payload" in row


def heading(path: Path) -> Heading:
    meta = next((table(row, "payload") for row in rows(path) if row.get("type") == "session_meta"), {})
    delegated = meta.get("thread_source") == "subagent" or "subagent" in table(meta, "source")
    id = string(meta.get("session_id") or meta.get("id")) or path.stem
    return Heading(id, string(meta.get("cwd")), delegated, headless=meta.get("source") == "exec")


def events(rows: Iterable[Row]) -> Iterator[Event]:
    """Messages are taken from `response_item` alone, since other records repeat them.

    Where the client reports what a tool did, that is taken. Otherwise the model's call is read, with its output.
    """
    calls: dict[str, Row] = {}  # those that wait for their output
    for row in rows:
        payload, at = table(row, "payload"), string(row.get("timestamp"))
        kind, id = string(payload.get("type")), string(payload.get("call_id"))
        if kind == "item_completed" and (reported := list(_reported(table(payload, "item"), at))):
            if calls.pop(string(table(payload, "item").get("id")), None) is None:  # it was called from a script
                calls = {id: call for id, call in calls.items() if call.get("name") != "exec"}
            yield from reported
        elif row.get("type") != "response_item" or table(row, "metadata").get("inherited_user_message"):
            continue
        elif kind == "message":
            yield from _message(payload, at)
        elif kind.endswith("_call"):
            calls[id] = payload
        elif kind.endswith("_call_output") and id in calls:
            yield from _called(calls.pop(id), texts(payload.get("output")), at)


def evidence(path: Path, subagent: str) -> list[Path]:
    """A sub-agent's hooks name its own transcript."""
    return [path]


def _message(message: Row, at: str) -> Iterator[Event]:
    """Each text goes by the client's label for it. Where there are no labels, the role has to do."""
    parts, role = [string(table(part).get("text")) for part in listed(message.get("content"))], message.get("role")
    kinds = listed(table(message, "internal_chat_message_metadata_passthrough").get("content_item_kinds"))
    if role == "assistant":
        yield from (Replied(text, at) for text in parts if text)
        return
    if not kinds:
        by_role = {"user": "user.text", "developer": "hooks.additional_context"}.get(string(role))
        kinds = [None if text.startswith(_INSTRUCTIONS) else by_role for text in parts]
    for kind, text in zip(kinds, parts, strict=False):
        if text and kind == "hooks.additional_context":
            yield Injected(text)
        elif text and kind == "user.text":
            yield Typed(text, at)


def _reported(item: Row, at: str) -> Iterator[Event]:
    if item.get("type") == "CommandExecution" and item.get("source") != "user_shell":
        status = code if isinstance(code := item.get("exit_code"), int) else None
        output = kept_output(string(item.get("aggregated_output")), status)
        folder = unquote(string(item.get("cwd")).removeprefix("file://"))
        yield Ran(_command(item.get("command")), status, output, folder, at)
    elif item.get("type") == "FileChange":
        yield from (
            Touched(string(path), True, item.get("status") != "completed", at) for path in table(item, "changes")
        )


def _called(call: Row, outputs: list[str], at: str) -> Iterator[Event]:
    name, given, output = call.get("name"), string(call.get("input")), "\n".join(outputs)
    if _STILL_RUNNING in output[:200]:  # it is reported when it ends
        return
    if name in _SHELLS:
        arguments = table(_decoded(string(call.get("arguments"))))
        command = _command(arguments.get("cmd") or arguments.get("command"))
        yield _ran(command, outputs, string(arguments.get("workdir")), at)
    elif name == "apply_patch":
        yield from (Touched(path, True, _status(output) != 0, at) for path in patches.paths(given))
    elif name == "exec":
        inner = [(tool, string(_decoded(argument))) for tool, argument in _CALL_IN_A_SCRIPT.findall(given)]
        for tool, argument in inner:
            if tool == "exec_command":  # of several calls, nothing says whose the output is
                yield _ran(argument, outputs if len(inner) == 1 else [], "", at)
            else:
                refused = not output.startswith("Script completed")
                yield from (Touched(path, True, refused, at) for path in patches.paths(argument))


def _ran(command: str, outputs: list[str], folder: str, at: str) -> Ran:
    last = outputs[-1] if outputs else ""
    printed = string(table(_decoded(last)).get("output")) or last.partition("Output:\n")[2]
    return Ran(command, status := _status(last), kept_output(printed, status), folder, at)


def _status(output: str) -> int | None:
    return int(found[1]) if (found := _EXIT.search(output)) else None


def _command(given: object) -> str:
    """A command line, without the shell that the client starts for it."""
    words = texts(given)
    is_script = len(words) == 1 or (len(words) == 3 and words[1] in ("-c", "-lc", "-Command"))
    return words[-1] if is_script else shlex.join(words)


def _decoded(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None
