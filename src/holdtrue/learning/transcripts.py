"""Reading a conversation, whichever client's it is."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

from holdtrue import clients
from holdtrue.clients.common.events import Chosen, Database, Event, Format, Injected, Typed
from holdtrue.clients.common.jsonl import ENDINGS, Row, rows
from holdtrue.learning import typed

FORMATS: dict[str, Format] = {name: clients.load(name, "transcript") for name in clients.having("transcript")}
(_DATABASE,) = (cast("Database", clients.load(name, "database")) for name in clients.having("database"))


def status(path: Path) -> tuple[int, float]:
    """A transcript's size, and when it last changed. Raises OSError."""
    if path.parent.is_file():
        return _DATABASE.status(path)
    if not path.is_file():
        raise FileNotFoundError(path)
    found = path.stat()
    return found.st_size, found.st_mtime


def exists(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return bool(status(path))
    return False


def at(path: Path) -> Iterator[Path]:
    """What may be transcripts: the one at a path, or those in a database or below a folder."""
    for file in filter(exists, path.rglob("*") if path.is_dir() else [path]):
        if file.suffix == ".db":
            yield from _DATABASE.conversations(file)
        elif file == path or file.name.endswith(ENDINGS):
            yield file


def agent_of(path: Path) -> str:
    """Whose transcript this is, or "". The content decides, since Cursor also runs Claude Code's hooks."""
    found = _rows(path) if exists(path) else ()
    return next((agent for row in found for agent, format in FORMATS.items() if format.recognises(row)), "")


def events(path: Path, agent: str, on_read: Callable[[int], None] | None = None) -> Iterator[Event]:
    """What happened, in order. Nothing in a sub-agent's transcript was typed by the person."""
    delegated = FORMATS[agent].heading(path).delegated
    for event in FORMATS[agent].events(_rows(path, on_read)):
        if not (delegated and isinstance(event, Typed | Chosen)):
            yield event


def has_a_request(path: Path) -> bool:
    agent = agent_of(path)
    said = (event.text for event in (events(path, agent) if agent else ()) if isinstance(event, Typed | Chosen))
    return any(typed.words_of(text).strip() for text in said)


def injections(path: Path, subagent: str = "") -> list[str] | None:
    """What hooks really got to the model, or to one of its sub-agents, or None if the transcript can't tell."""
    try:
        agent = agent_of(path)
        paths = FORMATS[agent].evidence(path, subagent) if agent else []
        happened = (event for each in paths for event in events(each, agent))
        return [event.text for event in happened if isinstance(event, Injected)] if paths else None
    except (OSError, ValueError):
        return None


def _rows(path: Path, on_read: Callable[[int], None] | None = None) -> Iterator[Row]:
    return _DATABASE.rows(path) if path.parent.is_file() else rows(path, on_read)
