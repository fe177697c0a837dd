"""One reader for each client's transcripts. A new format is a module here, and a line below.

The formats are internal to the clients, so every reader skips the records that it doesn't know.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Protocol

from holdtrue.learning import typed
from holdtrue.learning.transcripts import claude_code, codex, cursor, gemini
from holdtrue.learning.transcripts.events import Chosen, Event, Heading, Injected, Typed
from holdtrue.learning.transcripts.jsonl import Row, rows


class Format(Protocol):
    def files(self) -> Iterable[Path]:
        """Every transcript in the client's own folder."""

    def recognises(self, row: Row) -> bool: ...

    def heading(self, path: Path) -> Heading: ...

    def events(self, rows: Iterable[Row]) -> Iterator[Event]: ...

    def evidence(self, path: Path, subagent: str) -> list[Path]:
        """The files that show what a hook delivered, given the transcript that the client named to it."""


FORMATS: dict[str, Format] = {"claude-code": claude_code, "codex": codex, "gemini": gemini, "cursor": cursor}


def agent_of(path: Path) -> str:
    """Whose transcript this is, or "". The content decides, since Cursor also runs Claude Code's hooks."""
    return next((agent for row in rows(path) for agent, format in FORMATS.items() if format.recognises(row)), "")


def events(path: Path, agent: str, on_read: Callable[[int], None] | None = None) -> Iterator[Event]:
    """What happened, in order. Nothing in a sub-agent's transcript was typed by the person."""
    delegated = FORMATS[agent].heading(path).delegated
    for event in FORMATS[agent].events(rows(path, on_read)):
        if not (delegated and isinstance(event, Typed | Chosen)):
            yield event


def has_a_request(path: Path) -> bool:
    agent = agent_of(path) if path.is_file() else ""
    said = (event.text for event in (events(path, agent) if agent else ()) if isinstance(event, Typed | Chosen))
    return any(typed.words_of(text).strip() for text in said)


def injections(path: Path, subagent: str = "") -> list[str] | None:
    """What hooks really got to the model, or to one of its sub-agents, or None if the transcript can't tell."""
    try:
        agent = agent_of(path) if path.is_file() else ""
        paths = FORMATS[agent].evidence(path, subagent) if agent else []
        happened = (event for each in paths for event in events(each, agent))
        return [event.text for event in happened if isinstance(event, Injected)] if paths else None
    except (OSError, ValueError):
        return None
