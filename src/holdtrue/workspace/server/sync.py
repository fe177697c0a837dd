"""The workspace's side of `team-sync`: the team's files since a cursor, and a laptop's changes to them."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from holdtrue.core.session import operation
from holdtrue.core.store.journal import Changes
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import digest
from holdtrue.sharing.workspace_wire import ERASED, SyncedFile
from holdtrue.workspace import operator
from holdtrue.workspace.file_versions import Versions
from holdtrue.workspace.incoming import IncomingFiles
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.members import OPERATOR
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.server import refusals
from holdtrue.workspace.server.auth import member_of
from holdtrue.workspace.storage import schema
from holdtrue.workspace.storage.ledger import Ledger

_PAGE_FILES = 2_000
_PAGE_BYTES = 8_000_000
_CURSOR = re.compile(r"(?P<stamp>\w+)\.(?P<place>\d{1,7})\.(?P<era>\w+)", re.ASCII)

Answer = dict[str, Any]


class SyncEndpoint:
    def __init__(self, workspace: Workspace, size_limit: int) -> None:
        self._workspace = workspace
        self._size_limit = size_limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        session = self._workspace.session(member_of(request), "mcp")  # a token acts as an agent
        body, asked = await request.body(), request.query_params
        if request.method == "POST":
            response = await _answered(session, lambda: self._push(session, _files_in(body)))
        else:
            response = await _answered(session, lambda: self._pull(session, asked.get("cursor", ""), asked.get("anew")))
        await response(scope, receive, send)

    def _pull(self, session: MemberSession, cursor: str, anew: str | None) -> Answer:
        """`anew` says that the files start from nothing; `rewound`, that this is because the database was restored."""
        cache, who, reader = self._workspace.cache, session.who, session.audience
        number, era, rewound = _start(cache.ledger, cursor, reader.projects)
        number = 0 if anew else number
        # Another process may have written since this turn began. That waits for the next pull.
        page = cache.ledger.team_files_after(number, _PAGE_FILES, _PAGE_BYTES)
        page = [committed for committed in page if committed.commit.position <= cache.position]
        last, versions = page[-1] if page else None, Versions(cache, session.journal)
        seen = (entry for _, entry, _ in page if reader.sees(entry.owner, entry.project))
        files = (SyncedFile(e.key) if e.value is None else versions.stored(e.key, e.value) for e in seen)
        return {
            "anew": number == 0,
            "rewound": rewound,
            "cursor": f"{last.commit.stamp}.{last.place}.{era}" if last else cursor if number else "",
            "files": [file.to_json() for file in files],
            "removed": [file.to_json() for file in versions.removed(whole=not number)] if not (number and page) else [],
            "more": bool(page),
            "rules": session.team_rules(),
            "size_limit": self._size_limit,
            "member": who.name,
            "takes_projects": who.has("writer") and not who.projects,
        }

    def _push(self, session: MemberSession, pushed: list[SyncedFile]) -> Answer:
        """All of the files are taken, or none."""
        versions = Versions(self._workspace.cache, session.journal)
        if pushed and all(map(versions.has_seal, pushed)):
            return {"refused": _take_back(self._workspace, session.who.name, pushed)}
        session.who.require("writer", "change the team's memories")
        return {"refused": _take(session, pushed)}


def _start(ledger: Ledger, cursor: str, projects: tuple[str, ...]) -> tuple[int, str, bool]:
    """Where a laptop goes on from, the era that this holds in, and whether its cursor is from a lost history.

    A cursor names its commit by the random stamp, since the position would count other members' private writes.
    An era ends with an erasure, an upgrade, or a change of the token's projects. A laptop then lists everything again.
    """
    era = digest(f"{schema.FORMAT} {ledger.stamp_of(ledger.last_erasure())} {projects}")[:8]
    if not (parts := _CURSOR.fullmatch(cursor)):
        return 0, era, False
    number = ledger.number_of(parts["stamp"], int(parts["place"]))
    if number is None:
        return 0, era, True
    return number if parts["era"] == era else 0, era, False


def _take_back(workspace: Workspace, sender: str, lost: list[SyncedFile]) -> list[Answer]:
    """What the workspace had before it was restored comes back as it was, whoever sends it."""
    session = workspace.session(replace(OPERATOR, name=sender))
    with session.turn():
        versions = Versions(workspace.cache, session.journal)
        for file in lost:
            current = versions.current(file.name)
            if current and not (file.follows(current) and not current.follows(file)):
                raise _outdated(file)
        refused = _take(session, [file for file in lost if file.digest != ERASED])
        if erased := [file.name for file in lost if file.digest == ERASED and not refused]:
            operator.purge_again(workspace, erased)
    return refused


def _take(session: MemberSession, pushed: list[SyncedFile]) -> list[Answer]:
    with session.writing() as plan:
        intake, versions, refused = IncomingFiles(session, plan), Versions(session.workspace.cache, session.journal), []
        for file in pushed:
            current = versions.current(file.name)
            stored = current if current and not current.is_removal else None
            if file.base != (stored.digest if stored else ""):
                raise _outdated(file)
            try:
                intake.take_pushed(file, stored)
            except HoldtrueError as error:
                refused.append({"name": file.name, "path": file.path, "cause": error.cause, "remedy": error.next_step})
        if refused:
            plan.changes = Changes()
    return refused


def _outdated(file: SyncedFile) -> HoldtrueError:
    return HoldtrueError("outdated", f"{file.path or file.name} has changed in the workspace.", "Sync again.")


def _files_in(body: bytes) -> list[SyncedFile]:
    try:
        return [SyncedFile.from_json(file) for file in json.loads(body)["files"]]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        step = "Send it with `holdtrue team-sync`."
        raise HoldtrueError("bad_request", "The request is not a list of files.", step) from error


async def _answered(session: MemberSession, work: Callable[[], Answer]) -> Response:
    try:
        answer = await run_in_threadpool(operation(lambda _: work()), session)
        response: Response = JSONResponse(answer)
    except HoldtrueError as error:
        error.cause = session.without_server_paths(error.cause)
        response = refusals.as_json(error)
    return response
