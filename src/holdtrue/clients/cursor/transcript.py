"""Cursor: `~/.cursor/projects/<folder>/agent-transcripts/<id>/<id>.jsonl`. It keeps no dates and no tool results."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from holdtrue.clients.common.events import Event, Heading, Replied, Typed
from holdtrue.clients.common.jsonl import Row, inside, table, texts

RESUME = "cursor-agent --resume"


def files() -> Iterable[Path]:
    return (Path.home() / ".cursor" / "projects").glob("*/agent-transcripts/*/*.jsonl")


def recognises(row: Row) -> bool:
    return "role" in row and "message" in row and "type" not in row


def heading(path: Path) -> Heading:
    project = next((parent.parent.name for parent in path.parents if parent.name == "agent-transcripts"), "")
    return Heading(path.stem, _folder_named(_slug(project), Path(path.anchor)), path.parent.name == "subagents")


def events(rows: Iterable[Row]) -> Iterator[Event]:
    for row in rows:
        for text in texts(table(row, "message").get("content")):
            if row.get("role") == "user":
                yield from (Typed(query.strip()) for query in inside("user_query", text))
            elif row.get("role") == "assistant":
                yield Replied(text)


def evidence(path: Path, subagent: str) -> list[Path]:
    """None: nothing in it marks what a hook added."""
    return []


def _folder_named(slug: str, parent: Path) -> str:
    """The folder below `parent` whose path Cursor would write as `slug`, with dashes for all but letters and digits."""
    with suppress(OSError):
        for child in parent.iterdir() if slug else ():
            name = _slug(child.name)
            if name == slug:
                return str(child)
            if slug.startswith(f"{name}-") and (found := _folder_named(slug[len(name) + 1 :], child)):
                return found
    return ""


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
