"""The workspace's side of `team-sync`: the team's files since a cursor, and a laptop's changes to them."""

import json
import re
from collections.abc import Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import digest
from holdtrue.session import operation
from holdtrue.sharing.workspace_wire import File, is_kept
from holdtrue.store.journal import Changes
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree
from holdtrue.workspace.intake import Intake
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.server import refusals
from holdtrue.workspace.server.door import member_of
from holdtrue.workspace.storage.ledger import Ledger

_PAGE_FILES = 2_000
_PAGE_BYTES = 8_000_000
_CURSOR = re.compile(r"(?P<stamp>\w+)\.(?P<place>\d{1,7})\.(?P<era>\w+)", re.ASCII)

Answer = dict[str, Any]


class Exchange:
    def __init__(self, workspace: Workspace, size_limit: int) -> None:
        self._workspace = workspace
        self._size_limit = size_limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        session = self._workspace.session(member_of(request), "mcp")  # a token acts as an agent
        body = await request.body()
        if request.method == "POST":
            response = await _answered(session, lambda: _push(session, _files_in(body)))
        else:
            cursor = request.query_params.get("cursor", "")
            response = await _answered(session, lambda: self._pull(session, cursor))
        await response(scope, receive, send)

    def _pull(self, session: MemberSession, cursor: str) -> Answer:
        """`anew` says that the files start from nothing; `rewound`, that this is because the database was restored."""
        ledger, who = self._workspace.cache.ledger, session.who
        number, era, rewound = _start(ledger, cursor, who.projects)
        page = ledger.team_files_after(number, _PAGE_FILES, _PAGE_BYTES)
        last = page[-1] if page else None
        return {
            "anew": number == 0,
            "rewound": rewound,
            "cursor": f"{last.commit.stamp}.{last.place}.{era}" if last else cursor if number else "",
            "files": [
                File(entry.key, entry.value).to_json()
                for _, entry, _ in page
                if who.audience.sees(entry.owner, entry.project)
            ],
            "more": bool(page),
            "rules": session.team_rules(),
            "size_limit": self._size_limit,
        }


def _start(ledger: Ledger, cursor: str, projects: tuple[str, ...]) -> tuple[int, str, bool]:
    """Where a laptop goes on from, the era that this holds in, and whether its cursor is from a lost history.

    A cursor names its commit by the random stamp, since the position would count other members' private writes.
    An era ends when something is erased, or when the token's projects change. A laptop then lists everything again.
    """
    era = digest(f"{ledger.stamp_of(ledger.last_erasure())} {projects}")[:8]
    if not (parts := _CURSOR.fullmatch(cursor)):
        return 0, era, False
    number = ledger.number_of(parts["stamp"], int(parts["place"]))
    if number is None:
        return 0, era, True
    return number if parts["era"] == era else 0, era, False


def _push(session: MemberSession, pushed: list[File]) -> Answer:
    """All of the files are taken, or none: a memory and the one that it supersedes travel together."""
    session.who.require("writer", "change the team's memories")
    with session.writing() as plan:
        taking, refused = Intake(session, plan), []
        for file in sorted(pushed, key=lambda file: file.data is not None):
            _require_base(plan, session.tree("team"), file)
            try:
                taking.take(file.path, file.data)
            except HoldtrueError as error:
                refused.append({"path": file.path, "cause": error.cause, "remedy": error.next_step})
        if refused:
            plan.changes = Changes()
    return {"refused": refused}


def _require_base(plan: Plan, team: Tree, file: File) -> None:
    if is_kept(file.path):
        stored = plan.read(team, file.path)
        if file.base != ("" if stored is None else digest(stored)):
            raise HoldtrueError("outdated", f"{file.path} has changed in the workspace.", "Sync again.")


def _files_in(body: bytes) -> list[File]:
    try:
        return [File.from_json(file) for file in json.loads(body)["files"]]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        step = "Send it with `holdtrue team-sync`."
        raise HoldtrueError("bad_request", "The request is not a list of files.", step) from error


async def _answered(session: MemberSession, work: Callable[[], Answer]) -> Response:
    try:
        with session.confined():
            answer = await run_in_threadpool(operation(lambda _: work()), session)
        response: Response = JSONResponse(answer)
    except HoldtrueError as error:
        error.cause = session.without_server_paths(error.cause)
        response = refusals.as_json(error)
    return response
