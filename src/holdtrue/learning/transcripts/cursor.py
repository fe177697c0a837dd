"""Cursor: `~/.cursor/projects/<folder>/agent-transcripts/<id>/<id>.jsonl`."""

from collections.abc import Iterable
from pathlib import Path

from holdtrue.learning.transcripts.reading import Row, Transcript, inside, table, texts


def recognises(row: Row) -> bool:
    return "role" in row and "message" in row and "type" not in row


def read(rows: Iterable[Row]) -> Transcript:
    said = (text for row in rows if row.get("role") == "user" for text in texts(table(row, "message").get("content")))
    return Transcript(turns=[query.strip() for text in said for query in inside("user_query", text)])


def evidence(path: Path, subagent: str) -> list[Path]:
    """None: nothing in it marks what a hook added."""
    return []
