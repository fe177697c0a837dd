"""Gemini CLI: `~/.gemini/tmp/<project>/chats/session-<time>-<id>.jsonl`. Older chats are one `.json` document."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from holdtrue.clients.common.events import Event, Heading, Injected, Ran, Replied, Touched, Typed, kept_output
from holdtrue.clients.common.jsonl import Row, inside, listed, rows, string, table, texts
from holdtrue.clients.gemini.hook import own
from holdtrue.guard.patches import text_of
from holdtrue.model.result import Frozen

RESUME = "gemini --resume"
_SHELL = "I ran the following shell command:"
_ATTACHED_FILES = "--- Content from referenced files ---"
# Compression files its summary as the user's, unflagged, and then answers it with these words.
_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context"
_OPENING_RECORDS = 5
# Nothing marks a headless run, but only there is the start hook's context put in front of the prompt.
_GLUED_TO_THE_PROMPT = re.compile(r"<hook_context>[^<]*</hook_context>\s*[^\s<]")
_EXIT = re.compile(r"^Exit Code: (\d{1,5})$", re.M)
# What the client writes around a command's output.
_FRAME = re.compile(
    r"\A(?:<untrusted_context>\n)?Output: (?:\(empty\))?|^(?:Exit Code|Signal|Process Group PGID|Background PIDs): .*"
    r"|^</untrusted_context>(?s:.*)",
    re.M,
)


class _Message(Frozen):
    is_users: bool
    events: list[Event]


def files() -> Iterable[Path]:
    projects = Path(own(), "tmp")
    return [*projects.glob("*/chats/*.json*"), *projects.glob("*/chats/*/*.jsonl")]


def recognises(row: Row) -> bool:
    return "projectHash" in row or (row.get("type") in ("user", "gemini") and "content" in row and "id" in row)


def heading(path: Path) -> Heading:
    """The transcript has only a hash of its folder. The folder is named in a file beside `chats`."""
    opening = list(islice(rows(path), _OPENING_RECORDS))
    first = opening[0] if opening else {}
    delegated = first.get("kind") == "subagent"
    project = next((parent.parent for parent in path.parents if parent.name == "chats"), None)
    folder = text_of(str(project / ".project_root")).strip() if project else ""
    id = path.parent.name if delegated else string(first.get("sessionId")) or path.stem
    return Heading(id, folder, delegated, string(first.get("projectHash")), any(map(_is_headless, opening)))


def events(rows: Iterable[Row]) -> Iterator[Event]:
    """A later record may replace or remove an earlier one, so nothing is given before the end."""
    messages: dict[str, _Message] = {}
    for row in rows:
        if (id := string(row.get("id"))) and row.get("type") in ("user", "gemini"):
            is_users = row["type"] == "user"
            messages[id] = _Message(is_users, list(_of_the_user(row) if is_users else _of_the_agent(row)))
        _drop_compression(messages, {string(id) for id in listed(table(row, "$patch").get("removeIds"))})
    for message, following in pairwise([*messages.values(), _Message(False, [])]):
        if not (_acknowledges(message) or (message.is_users and _acknowledges(following))):
            yield from message.events


def evidence(path: Path, subagent: str) -> list[Path]:
    """A sub-agent's hooks look just like its parent's, so any of the conversation's files may hold a delivery."""
    session = string(next(rows(path), {}).get("sessionId"))
    return [path, *sorted((path.parent / session).glob("*.jsonl") if session.replace("-", "").isalnum() else ())]


def _is_headless(row: Row) -> bool:
    return row.get("type") == "user" and any(map(_GLUED_TO_THE_PROMPT.match, texts(row.get("content"))))


def _of_the_user(row: Row) -> Iterator[Event]:
    content = row.get("content")
    outputs = (table(part, "functionResponse", "response").values() for part in listed(content))
    for text in (*texts(content), *(string(value) for output in outputs for value in output)):
        yield from map(Injected, inside("hook_context", text))
    typed = "\n\n".join(texts(content)).partition(_ATTACHED_FILES)[0]
    if typed and not typed.startswith(_SHELL):
        yield Typed(typed, string(row.get("timestamp")))


def _of_the_agent(row: Row) -> Iterator[Event]:
    at = string(row.get("timestamp"))
    if text := "".join(texts(row.get("content"))):
        yield Replied(text, at)
    for call in map(table, listed(row.get("toolCalls"))):
        name, arguments, done = call.get("name"), table(call, "args"), call.get("status") == "success"
        if name == "run_shell_command" and (command := string(arguments.get("command"))):
            responses = (table(part, "functionResponse", "response") for part in listed(call.get("result")))
            output = "\n".join(string(response.get("output")) for response in responses)
            exits = _EXIT.findall(output[-20_000:])
            status = int(exits[-1]) if exits else 0 if done and not arguments.get("is_background") else None
            printed = _FRAME.sub("", kept_output(output, status)).strip()
            yield Ran(command, status, printed, string(arguments.get("dir_path")), at)
        elif name in ("read_file", "replace", "write_file") and (path := string(arguments.get("file_path"))):
            yield Touched(path, name != "read_file", not done, at)


def _drop_compression(messages: dict[str, _Message], removed: set[str]) -> None:
    """Compression appends a summary and copies of recent turns, then removes the originals. We keep the originals."""
    if any(messages[id].is_users for id in removed if id in messages):
        while (last := next(reversed(messages))) not in removed:
            del messages[last]


def _acknowledges(message: _Message) -> bool:
    return any(isinstance(event, Replied) and event.text.startswith(_ACKNOWLEDGEMENT) for event in message.events)
