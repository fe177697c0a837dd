"""Opening a workspace's database, and making or upgrading its tables."""

from pathlib import Path

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import new_id
from holdtrue.workspace.storage.database import Database, Sqlite

SQLITE_FILE = "workspace/workspace.db"  # in the home

# Each item upgrades the format before it. A released item never changes; add another.
MIGRATIONS = (
    """
    CREATE TABLE holdtrue_workspace (id TEXT NOT NULL, format INTEGER NOT NULL);
    CREATE TABLE holdtrue_members (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, projects TEXT NOT NULL,
        expires_at TEXT NOT NULL, subject TEXT NOT NULL, added_at TEXT NOT NULL, token_hash TEXT NOT NULL UNIQUE);
    CREATE UNIQUE INDEX holdtrue_members_by_name ON holdtrue_members (lower(name));
    CREATE UNIQUE INDEX holdtrue_members_by_subject ON holdtrue_members (subject) WHERE subject != '';
    CREATE TABLE holdtrue_sign_ins (hash TEXT PRIMARY KEY, member TEXT NOT NULL, ends BIGINT NOT NULL);
    CREATE TABLE holdtrue_commits (
        position BIGINT PRIMARY KEY, stamp TEXT NOT NULL, at BIGINT NOT NULL, member TEXT NOT NULL);
    CREATE INDEX holdtrue_commits_by_stamp ON holdtrue_commits (stamp);
    CREATE TABLE holdtrue_entries (
        number BIGINT PRIMARY KEY, owner TEXT NOT NULL, project TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
        value BYTEA);
    CREATE INDEX holdtrue_entries_by_key ON holdtrue_entries (kind, key, owner)
    """,
)
FORMAT = len(MIGRATIONS)


def open_database(home: Path, url: str | None) -> Database:
    """The database at `url`, or else the one in the home, with its tables in today's format."""
    database = _postgres(url) if url else Sqlite(home / SQLITE_FILE)
    try:
        if _format(database) < FORMAT:
            _migrate(database)
    except BaseException:
        database.close()
        raise
    return database


def workspace_id(database: Database) -> str:
    return str(database.run("SELECT id FROM holdtrue_workspace")[0][0])


def require_known(format: int) -> None:
    if format > FORMAT:
        raise HoldtrueError(
            "newer_format",
            f"The workspace is in format {format}; this Holdtrue reads up to {FORMAT}. Nothing was changed.",
            "Upgrade Holdtrue on the server.",
        )


def _postgres(url: str) -> Database:
    if not url.startswith(("postgresql://", "postgres://")):
        step = "Give postgresql://USER@HOST/NAME, or none to keep the workspace in the home."
        raise HoldtrueError("bad_database", "The database's URL is not PostgreSQL's.", step)
    try:
        from holdtrue.workspace.storage.postgres import Postgres
    except ImportError as error:
        step = "Install it with `pip install 'holdtrue[workspace]'`."
        raise HoldtrueError("no_driver", "PostgreSQL needs the psycopg package.", step) from error
    return Postgres(url)


def _format(database: Database) -> int:
    if not database.has_table("holdtrue_workspace"):
        return 0
    format = int(database.run("SELECT format FROM holdtrue_workspace")[0][0])
    require_known(format)
    return format


def _migrate(database: Database) -> None:
    with database.exclusive(), database.transaction():
        found = _format(database)  # another process may have got here first
        for migration in MIGRATIONS[found:]:
            for statement in migration.split(";"):
                database.run(statement)
        if not found:
            database.run("INSERT INTO holdtrue_workspace VALUES (?, 0)", new_id())
        database.run("UPDATE holdtrue_workspace SET format = ?", FORMAT)
