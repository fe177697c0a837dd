"""The session that tools act in."""

import threading
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from holdtrue.core.session import Session
from holdtrue.model.records import new_id


@dataclass(slots=True)
class _Connection:
    session: Session | None = None
    folder: str | None = None  # the client's first root
    is_own_process: bool = False  # and not a server inside a program that may go on to read the index itself


connection = _Connection()
CONVERSATION = f"mcp-{new_id()}"
"""Stands for the conversation that this server belongs to, since no client gives a server its id."""
remote: ContextVar[Session | None] = ContextVar("remote", default=None)
"""The session of a call that came to a workspace. Its client's folders and its user are on another machine."""
_opening = threading.Lock()


def session() -> Session:
    """Opened on first use, so that a store that can't be opened is a tool's error and not a dead server."""
    if member_session := remote.get():
        return member_session
    with _opening:
        if connection.session is None:
            connection.session = Session.open(actor="agent", surface="mcp")
    connection.session.folder = connection.folder
    return connection.session


def indexing_after_the_reply() -> AbstractContextManager[None]:
    return session().library.backlog.gathering() if connection.is_own_process else nullcontext()
