"""Reading a conversation, whichever client's it is."""

from collections.abc import Callable, Iterator
from pathlib import Path

from holdtrue import clients
from holdtrue.clients.common.events import Chosen, Event, Format, Injected, Typed
from holdtrue.clients.common.jsonl import rows
from holdtrue.learning import typed

FORMATS: dict[str, Format] = {name: clients.load(name, "transcript") for name in clients.having("transcript")}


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
