"""Opening a workspace's database, and making or upgrading its tables."""

import secrets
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
    # A member's token becomes an agent's. What was signed in with one is signed out.
    """
    ALTER TABLE holdtrue_workspace ADD COLUMN secret TEXT NOT NULL DEFAULT '{random}';
    CREATE TABLE holdtrue_credentials (
        hash TEXT PRIMARY KEY, id TEXT NOT NULL, member TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
        made_at TEXT NOT NULL, ends BIGINT NOT NULL, details TEXT NOT NULL);
    CREATE INDEX holdtrue_credentials_by_member ON holdtrue_credentials (member);
    CREATE INDEX holdtrue_credentials_by_end ON holdtrue_credentials (ends);
    INSERT INTO holdtrue_credentials
        SELECT token_hash, id, id, 'token', 'First token', added_at, 0, '{}' FROM holdtrue_members;
    DROP TABLE holdtrue_sign_ins;
    CREATE TABLE holdtrue_members_1 AS SELECT * FROM holdtrue_members;
    DROP TABLE holdtrue_members;
    CREATE TABLE holdtrue_members (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, projects TEXT NOT NULL,
        expires_at TEXT NOT NULL, subject TEXT NOT NULL, added_at TEXT NOT NULL, former_ids TEXT NOT NULL,
        handed_out INTEGER NOT NULL);
    INSERT INTO holdtrue_members
        SELECT id, name, role, projects, expires_at, subject, added_at, '', 0 FROM holdtrue_members_1;
    DROP TABLE holdtrue_members_1;
    CREATE UNIQUE INDEX holdtrue_members_by_name ON holdtrue_members (lower(name));
    CREATE UNIQUE INDEX holdtrue_members_by_subject ON holdtrue_members (subject) WHERE subject != '';
    CREATE TABLE holdtrue_revoked (kind TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (kind, id));
    CREATE TABLE holdtrue_uses (id TEXT PRIMARY KEY, given BIGINT NOT NULL)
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
                database.run(statement.replace("{random}", secrets.token_hex(32)))
        if not found:
            database.run("INSERT INTO holdtrue_workspace (id, format) VALUES (?, 0)", new_id())
        database.run("UPDATE holdtrue_workspace SET format = ?", FORMAT)
