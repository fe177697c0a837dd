"""A tether store: its SQLite database, or the JSON that it exports, which lacks archived memories and edges."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from holdtrue.content.importing.drafts import Draft, DraftEdge, Item, Skipped, connect
from holdtrue.content.importing.source import Source
from holdtrue.core.store import database
from holdtrue.core.store.edges import Edge
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record, id_from
from holdtrue.model.text import as_list, one_line

Row = dict[str, Any]

_DATABASES = (".db", ".sqlite", ".sqlite3")
_COLUMNS = {"title", "body", "created_at", "device_id"}


def pick(source: Source, offered: list[Path]) -> list[Path]:
    likely = [file for file in offered if file.suffix in (*_DATABASES, ".json") and source.path in (file, file.parent)]
    stores = [file for file in likely if source.forced or _is_store(source, file)]
    beside = {f"{file}{ending}" for file in stores for ending in database.SIDE_FILES}
    return [file for file in offered if str(file) in beside]


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    stores = [file for file in picked if file.suffix in _DATABASES] or picked
    for export in (file for file in picked if file.suffix == ".json" and file not in stores):
        yield Skipped(source.name(export), "The database beside it was read instead.")
    yield from source.each(stores, _read_one)


def _is_store(source: Source, file: Path) -> bool:
    if file.suffix in _DATABASES and file == source.path:
        return True  # so that the reason is given if it can't be read
    with suppress(UnreadableError, OSError):
        memories, _ = _tables(source, file)
        return bool(memories) and memories[0].keys() >= _COLUMNS
    return False


def _tables(source: Source, file: Path) -> tuple[list[Row], list[Row]]:
    """The memories and the edges."""
    try:
        if file.suffix not in _DATABASES:
            rows = json.loads(source.text(file, limits.RAW_FILE_BYTES))
            return [{key.lower(): value for key, value in row.items()} for row in rows], []
        # Without a log to read, `immutable` keeps SQLite from making files beside the database.
        with closing(database.connect(file, "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1")) as db:
            db.row_factory = sqlite3.Row
            has_edges = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'edges'").fetchone()
            edges = db.execute("SELECT * FROM edges").fetchall() if has_edges else []
            return [dict(row) for row in db.execute("SELECT * FROM memories")], [dict(row) for row in edges]
    except (sqlite3.Error, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableError(f"It is not a tether store: {error}.", "Give its memory.db or an export.") from None


def _read_one(source: Source, file: Path) -> Iterator[Item]:
    memories, edges = _tables(source, file)
    ids = {str(row.get("id")): id_from(f"tether:{row.get('id')}:{row.get('created_at')}") for row in memories}
    drafts: list[Item] = []
    for row in memories:
        origin = f"{source.name(file)}, memory {row.get('id')}"
        try:
            drafts.append(Draft(_record(row, ids), origin))
        except (HoldtrueError, ValueError, KeyError, TypeError, AttributeError) as error:
            drafts.append(Skipped(origin, f"It can't be read: {error}"))
    yield from connect(drafts)
    born = {draft.record.id: draft.record.date_captured for draft in drafts if isinstance(draft, Draft)}
    for row in edges:
        subject, target = ids.get(str(row.get("src")), ""), ids.get(str(row.get("dst")), "")
        if row.get("kind") == "crystallized" and subject in born and target in born:
            edge = Edge(subject=subject, rel="derived-from", target=target, at=born[subject])
            yield DraftEdge(edge, source.name(file))
    if learned := sum(row.get("kind") not in ("crystallized", "explicit") for row in edges):
        yield Skipped(source.name(file), f"{learned:,} associations that tether learned from use are not links.")


def _record(row: Row, ids: dict[str, str]) -> Record:
    tags = as_list(row.get("tags"))
    project = next((tag[5:] for tag in tags if tag.lower().startswith("proj:")), "")
    links = row.get("links") or []
    retired = row.get("valid_to") or ""
    return Record(
        id=ids[str(row.get("id"))],
        title=limits.check_title(one_line(row["title"])),
        text=limits.check_text("text", row["body"] or row["title"]),
        type=str(row.get("type") or "").lower(),
        scope="project" if project else "user",
        project=project,
        visibility="private",
        status="archived" if retired else "active",
        tags=tuple(tag for tag in tags if tag[5:] != project or not project),
        links=as_list(ids.get(str(other), "") for other in (json.loads(links) if isinstance(links, str) else links)),
        source="tether",
        author=str(row.get("author") or ""),
        date_captured=dates.parse(row["created_at"]),
        updated_at=dates.parse(row.get("updated_at") or row["created_at"]),
        archived_at=retired and dates.parse(retired),
        superseded_by=ids.get(str(row.get("superseded_by")), ""),
    )
