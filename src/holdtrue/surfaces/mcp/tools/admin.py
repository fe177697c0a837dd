from collections.abc import Callable

from mcp.types import ToolAnnotations

from holdtrue.core.session import Session
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.result import Result, compact
from holdtrue.surfaces.mcp import agent

ANNOTATIONS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
_HUBS = 10
# The arguments that each action uses, besides `project`, `limit` and `confirm`. The server refuses the others.
ARGUMENTS = {
    "backup": "dry_run",
    "migrate": "dry_run",
    "validate": "dry_run",
    "rebuild": "dry_run",
    "graph": "id dry_run",
    "captures": "dry_run",
    "propose_memories": "text transcript dry_run",
    "handoff": "text transcript dry_run",
    "job": "id text",
    "set_visibility": "id visibility dry_run",
    "lines": "op id text visibility no_touch dry_run",
}


def admin(
    action: str,
    id: str = "",
    text: str = "",
    transcript: str = "",
    visibility: str = "",
    op: str = "",
    limit: int | None = None,
    no_touch: bool = False,
    confirm: bool = False,
    dry_run: bool = False,
    project: str = "",
) -> str:
    """Rare chores; for one memory use remember, for the inbox use review. action: backup | migrate | validate (name
    faulty files) | rebuild (the index) | graph (hubs, or the links of id) | propose_memories (from long or uncertain
    text, or a transcript's path; saves nothing until approved) | captures | set_visibility (id to
    private|project|team; only previews until the user agrees and you pass confirm) | lines (short project facts; op:
    list | add, search or touch with text | prune | archive, remove, or supersede by text, with id and confirm) |
    handoff (when asked: leave text, up to 2000 characters, for the next conversation here in any client) |
    job (when asked: take the next reading job; answer it with its id and text)."""
    from holdtrue.content import graph
    from holdtrue.learning import capture, handoff
    from holdtrue.learning.reader import backlog
    from holdtrue.maintenance import backup, health

    session = agent.session().at(project)
    actions: dict[str, Callable[[], Result]] = {
        "backup": lambda: backup.backup(session, dry_run=dry_run),
        "migrate": lambda: backup.migrate(session, dry_run=dry_run),
        "validate": lambda: health.validate(session),
        "rebuild": lambda: health.rebuild(session, dry_run=dry_run),
        "graph": lambda: graph.show(session, id) if id else graph.graph(session, limit=limit or _HUBS),
        "captures": lambda: capture.captures(session, limit=limit),
        "propose_memories": lambda: capture.propose_memories(
            session, text or None, transcript=transcript or None, dry_run=dry_run
        ),
        "handoff": lambda: handoff.handoff(
            session, text, transcript=transcript or None, dry_run=dry_run, writer=agent.CONVERSATION
        ),
        "job": lambda: backlog.job(session, id, text),
        "set_visibility": lambda: _set_visibility(session, id, visibility, preview=dry_run or not confirm),
        "lines": lambda: _lines(session, op, id, text, visibility, limit, no_touch, confirm, dry_run),
    }
    return compact(actions[one_of("action", action.replace("-", "_"), tuple(actions))]())


def _set_visibility(session: Session, id: str, visibility: str, *, preview: bool) -> Result:
    from holdtrue.sharing.moving import set_visibility

    if not id.strip():
        raise HoldtrueError("bad_argument", "set_visibility needs an `id`.", "Find it with `recall`.")
    return set_visibility(session, id, visibility, dry_run=preview)


def _lines(
    session: Session,
    op: str,
    id: str,
    text: str,
    visibility: str,
    limit: int | None,
    no_touch: bool,
    confirm: bool,
    dry_run: bool,
) -> Result:
    from holdtrue.content import lines
    from holdtrue.content.lines import DEFAULT_LIMIT
    from holdtrue.writing.lines import add

    if visibility and op.strip().lower() != "add":
        raise HoldtrueError("bad_argument", "Only a line that is added takes a `visibility`.", "Leave it out.")
    most, touch = DEFAULT_LIMIT if limit is None else limit, not (no_touch or dry_run)
    ops: dict[str, Callable[[], Result]] = {
        "list": lambda: lines.list_lines(session, limit=most, touch=touch),
        "search": lambda: lines.search(session, text, limit=most, touch=touch),
        "add": lambda: add(session, text, visibility=visibility, dry_run=dry_run),
        "touch": lambda: lines.touch(session, id or text, dry_run=dry_run),
        "prune": lambda: lines.prune(session, dry_run=dry_run),
        "archive": lambda: lines.archive(session, id or text, confirm=confirm, dry_run=dry_run),
        "remove": lambda: lines.remove(session, id or text, confirm=confirm, dry_run=dry_run),
        "supersede": lambda: lines.supersede(session, id, by=text, confirm=confirm, dry_run=dry_run),
    }
    # Text alone could be a fact or a query, and guessing wrong would lose the one or save the other.
    return ops[one_of("op", op or ("" if text or id else "list"), tuple(ops))]()
