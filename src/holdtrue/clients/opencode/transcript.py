"""OpenCode: the sessions in `~/.local/share/opencode/opencode.db`, as `database.rows` gives them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from holdtrue.clients.common.events import Chosen, Event, Heading, Injected, Ran, Replied, Touched, Typed, kept_output
from holdtrue.clients.common.jsonl import Row, inside, listed, string, table, texts
from holdtrue.clients.opencode import database, hook
from holdtrue.guard import patches
from holdtrue.model import dates

RESUME = "opencode --session"
_ADDED = "\n\n<hook_context>\n"  # to a tool's output, by the plugin
_QUOTED = re.compile(r'"((?:\\"|[^"])*)"')  # as `opencode run` files a prompt, in any conversation


def files() -> Iterable[Path]:
    """A preview build has a database of its own."""
    usual = Path(hook.database())
    return [path for file in {usual, *usual.parent.glob("opencode*.db")} for path in database.conversations(file)]


def recognises(row: Row) -> bool:
    return row.get("type") == "session" and "parentID" in row


def heading(path: Path) -> Heading:
    session: Row = {}
    with suppress(OSError):
        session = next(database.rows(path))
    parent = string(session.get("parentID"))
    return Heading(parent or path.name, string(session.get("directory")), bool(parent), headless=_is_headless(session))


def events(rows: Iterable[Row]) -> Iterator[Event]:
    headless = False
    for row in rows:
        kind, text, at = row.get("type"), string(row.get("text")), _time(row.get("at"))
        if kind == "session":
            headless = _is_headless(row)
        elif kind == "tool":
            yield from _of_a_tool(row, at)
        elif kind != "text" or not text or row.get("ignored") or row.get("summary"):
            continue
        elif row.get("synthetic"):
            yield from map(Injected, inside("hook_context", text))
        elif row.get("role") == "assistant":
            yield Replied(text, at)
        elif command := string(table(row, "metadata", "holdtrue").get("command")):
            yield Chosen(command, at)
        elif row.get("role") == "user":
            quoted = _QUOTED.fullmatch(text)
            said = quoted[1].replace('\\"', '"') if quoted else text
            yield Typed(said, at, string(row.get("id")), headless or bool(quoted))


def evidence(path: Path, subagent: str) -> list[Path]:
    return [path.parent / subagent if subagent else path]


def _is_headless(session: Row) -> bool:
    """`opencode run` forbids its session to put questions to the user."""
    rules = map(table, listed(session.get("permission")))
    return any(rule.get("permission") == "question" and rule.get("action") == "deny" for rule in rules)


def _time(milliseconds: object) -> str:
    with suppress(OverflowError, OSError, ValueError):
        return dates.from_epoch(milliseconds / 1000) if isinstance(milliseconds, int) else ""
    return ""


def _of_a_tool(row: Row, at: str) -> Iterator[Event]:
    name, state = row.get("tool"), table(row, "state")
    arguments, refused = table(state, "input"), state.get("status") != "completed"
    output, *added = string(state.get("output")).split(_ADDED)
    yield from (Injected(text.partition("</hook_context>")[0]) for text in added)
    if name == "bash" and (command := string(arguments.get("command"))):
        status = code if isinstance(code := table(state, "metadata").get("exit"), int) else None
        yield Ran(
            command, status, kept_output(output, status), string(arguments.get("workdir")), at, string(row.get("id"))
        )
    elif name == "apply_patch":
        yield from (Touched(path, True, refused, at) for path in patches.paths(string(arguments.get("patchText"))))
    elif name in ("read", "edit", "multiedit", "write") and (path := string(arguments.get("filePath"))):
        yield Touched(path, name != "read", refused, at)
    elif name == "question":
        answers = listed(table(state, "metadata").get("answers"))
        yield from (Chosen(text, at) for answer in answers for text in texts(answer))
