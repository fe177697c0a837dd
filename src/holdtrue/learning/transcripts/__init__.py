"""One reader for each client's transcripts. A new format is a module here, and a line below."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from holdtrue.learning.transcripts import claude_code, codex, cursor, gemini
from holdtrue.learning.transcripts.reading import Row, Transcript, rows


class Format(Protocol):
    def recognises(self, row: Row) -> bool: ...

    def read(self, rows: Iterable[Row]) -> Transcript: ...

    def evidence(self, path: Path, subagent: str) -> list[Path]:
        """The files that show what a hook delivered, given the transcript that the client named to it."""


FORMATS: dict[str, Format] = {"claude-code": claude_code, "codex": codex, "gemini": gemini, "cursor": cursor}


def agent_of(path: Path) -> str:
    """Whose transcript this is, or "". The content decides, since Cursor also runs Claude Code's hooks."""
    return next((agent for row in rows(path) for agent, format in FORMATS.items() if format.recognises(row)), "")


def read(path: Path, agent: str) -> Transcript:
    transcript = FORMATS[agent].read(rows(path))
    if path.parent.name == "subagents":  # its "user" is the agent that delegated
        transcript.turns.clear()
    return transcript


def injections(path: Path, subagent: str = "") -> list[str] | None:
    """What hooks really got to the model, or to one of its sub-agents, or None if the transcript can't tell."""
    try:
        agent = agent_of(path) if path.is_file() else ""
        paths = FORMATS[agent].evidence(path, subagent) if agent else []
        return [text for each in paths for text in read(each, agent).injections] if paths else None
    except (OSError, ValueError):
        return None
