"""Copilot CLI: `~/.copilot/session-state/<id>/events.jsonl`. Its sub-agents' records are in the same file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from holdtrue.clients.common.events import Chosen, Event, Heading, Injected, Ran, Replied, Touched, Typed, kept_output
from holdtrue.clients.common.hook import PATCH, POWERSHELL, READ, SHELL, WRITE
from holdtrue.clients.common.jsonl import Row, rows, string, table, texts
from holdtrue.clients.copilot.hook import output_and_status, own, tool_of
from holdtrue.guard import patches

RESUME = "copilot --resume"
_OPENING_RECORDS = 50
_GUIDANCE = '\n\nTool "{}" succeeded. Additional guidance from postToolUse hooks:'


def files() -> Iterable[Path]:
    return Path(own()).glob("session-state/*/events.jsonl")


def recognises(row: Row) -> bool:
    return row.get("type") in ("session.start", "user.message") and "data" in row


def heading(path: Path) -> Heading:
    start: Row = {}
    for row in islice(rows(path), _OPENING_RECORDS):
        if row.get("type") == "session.start":
            start = table(row, "data")
        elif row.get("type") == "system.message":
            break
    else:
        row = {}
    id = string(start.get("sessionId")) or path.parent.name
    return Heading(id, string(table(start, "context").get("cwd")), headless=_is_headless(row))


def events(rows: Iterable[Row]) -> Iterator[Event]:
    """Only the system prompt tells that a run is headless, and it is filed after the turn. So a turn waits for it."""
    calls: dict[str, Row] = {}
    waiting: list[Typed] = []
    headless = False
    for row in rows:
        kind, data, at = row.get("type"), table(row, "data"), string(row.get("timestamp"))
        is_own = not row.get("agentId")
        if kind == "system.message" and is_own:
            headless = _is_headless(row)
        elif kind in ("user.message", "assistant.message", "tool.execution_complete", "session.resume"):
            yield from (replace(turn, headless=headless) for turn in waiting)
            waiting.clear()
        text = string(data.get("content"))
        if kind == "user.message":  # as the model got it, with what hooks added
            yield from map(Injected, texts(data.get("transformedContent")))
        if kind == "user.message" and is_own and text and _is_the_persons(data):
            waiting.append(Typed(text, at, string(row.get("id"))))
        elif kind == "assistant.message" and is_own and text:
            yield Replied(text, at)
        elif kind == "tool.execution_start":
            calls[string(data.get("toolCallId"))] = data
        elif kind == "tool.execution_complete" and (call := calls.pop(string(data.get("toolCallId")), None)):
            yield from _of_a_tool(call, data, at, string(row.get("id")))
        elif kind == "human_response.recorded":
            answers = table(data, "response", "content").values()
            yield from (Chosen(text, at) for answer in answers for text in texts(answer))
        elif kind == "hook.end" and data.get("hookType") not in ("userPromptSubmitted", "subagentStart"):
            yield from map(Injected, texts(table(data, "output").get("additionalContext")))
    yield from (replace(turn, headless=headless) for turn in waiting)


def evidence(path: Path, subagent: str) -> list[Path]:
    return [path]


def _is_headless(row: Row) -> bool:
    return "running in non-interactive mode" in string(table(row, "data").get("content"))[:500]


def _is_the_persons(message: Row) -> bool:
    """Other agents, skills and the client's notices name themselves as its source."""
    return message.get("source") in (None, "user") and not message.get("isAutopilotContinuation")


def _of_a_tool(call: Row, end: Row, at: str, record: str) -> Iterator[Event]:
    name, done = string(call.get("toolName")), end.get("success") is True
    kind, arguments = tool_of(name, call.get("arguments"))
    command = string(arguments.get("command"))
    if kind in (SHELL, POWERSHELL) and command:
        result = string(table(end, "result").get("content")).partition(_GUIDANCE.format(name))[0]
        output, status = output_and_status(result)
        yield Ran(command, status, kept_output(output, status), "", at, record)
    elif kind == PATCH:
        yield from (Touched(path, True, not done, at) for path in patches.paths(command))
    elif kind in (READ, WRITE) and "pattern" not in arguments and (path := string(arguments.get("path"))):
        yield Touched(path, kind == WRITE, not done, at)
