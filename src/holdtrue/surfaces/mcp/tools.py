"""The seven tools. A tool's docstring is the description that the agent reads.

Each imports its operations when it is first called, so that the server starts sooner.
"""

from collections.abc import Callable
from typing import Annotated, Any, Unpack

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field

from holdtrue.core import lookup
from holdtrue.core.session import Session, explained, operation
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.result import Result, Several, compact
from holdtrue.model.text import as_list, inert
from holdtrue.surfaces.mcp import agent
from holdtrue.writing.request import Options, spelt_out

Words = list[str] | str | None
"""A list, or a single or comma-separated string."""

# The arguments that each action uses, besides `project`, `limit` and `confirm`. The server refuses the others.
ARGUMENTS = {
    "review": {
        "approve": "id to replaced_by",
        **dict.fromkeys(("archive", "forget"), "id replaced_by"),
        **dict.fromkeys(("reject", "restore"), "id"),
    },
    "admin": {
        **dict.fromkeys(("backup", "migrate", "validate", "rebuild", "captures"), "dry_run"),
        **dict.fromkeys(("propose_memories", "handoff"), "text transcript dry_run"),
        "graph": "id dry_run",
        "job": "id text",
        "set_visibility": "id visibility dry_run",
        "lines": "op id text visibility no_touch dry_run",
    },
}
_FOR_EACH_ID = ("explain", "archive", "restore", "forget", "confirm", "helped", "noise")
_DECLINED = "The user did not approve it, and it still waits. Don't ask again unless they bring it up."


def status() -> str:
    """Call first, or when another tool fails: whether memory is ready, the project, broken files, the tiers in
    use and the safe next action. It returns no memories; use recall for those."""
    from holdtrue.maintenance import health

    return compact(health.status(agent.session()))


def recall(
    query: str = "",
    budget: str = "small",
    mode: str = "",
    as_of: str = "",
    memory_type: str = "",
    tags: Words = None,
    id: str = "",
    full: bool = False,
    limit: int | None = None,
    spread: int | None = None,
    session: str = "",
    project: str = "",
) -> str:
    """Search what the user and team decided; to save, use `remember`. No query (or mode=brief) gives the brief: get it
    once, unless a hook gave it. Before reading widely or asking the user to repeat something, ask a plain question
    with budget=micro (or small, medium, large). An empty packet means nothing is on record. Verify weak, semantic-only
    and stale hits. `as_of` (YYYY-MM-DD) or "last month" in the query asks about the past. `id` fetches one memory
    whole; `full` gives whole bodies; `tags` must all match, and alone list the newest; `limit` gives the best N, weak
    ones too; spread=0 follows no links; recalls with one `session` prime each other. mode=conversations searches past
    conversations, if the user kept them. `project` is an absolute path."""
    options = dict(locals())  # each is the operation's own
    from holdtrue.learning import handoff_note
    from holdtrue.retrieval.recall.brief_text import Brief
    from holdtrue.retrieval.recall.recall import recall

    result = recall(agent.session(), **options)
    # A client without hooks gets its brief here, and so its handoff.
    if isinstance(result, Brief) and (note := handoff_note.take(agent.session().at(project), agent.CONVERSATION)):
        return compact({"handoff": note, **result.to_json()})
    return compact(result)


@spelt_out(text=(str, ""), words=Words)
def remember(text: str, *, project: str = "", **options: Unpack[Options]) -> str:
    """Save one memory when the user asks or approves: a decision with its why and how to apply it, a convention, a
    costly surprise; not what the code already says. Set learned for what you found out yourself. For long or
    uncertain text use admin propose_memories. id (text may be empty), or an existing title, revises. On duplicate,
    update that memory; put a conflict or possible contradiction to the user, then settle it with supersedes or force.
    Supersede what in similar is now out of date. when: two or three cues for when it will matter, such as "adding a
    column", "command: kubectl edit", "error: too many clients", "path: db/**". evidence: the few lines that
    make it true, such as "src/net.py:14-30"; it is flagged when they change. type:
    preference|decision|fact|procedure|project|note. scope: user|project. visibility: private|project|team. Give
    review_after or expires_at (YYYY-MM-DD) for what will age. enforce: rules such as "deny command: git push --force"
    or "ask write: migrations/**", which wait for the user."""
    from holdtrue.writing.remember import remember

    with agent.indexing_after_the_reply():
        return compact(remember(agent.session(), text, project=project, **options))


def link(
    subject: str, target: str, rel: str = "", visibility: str = "", project: str = "", retract: bool = False
) -> str:
    """Record or retract a labelled edge between memories, each an id, title or ADR-n. It changes no status: to
    replace a memory use remember. rel: relates-to (default), supersedes, derived-from, contradicts, or your own;
    for governs, asks-for-a-person and refuses-a-write, target is a project path or glob, and the last two wait for
    the user."""
    from holdtrue.content import linking

    if retract:
        return compact(linking.unlink(agent.session(), subject, target, rel, project=project))
    return compact(linking.link(agent.session(), subject, target, rel, visibility=visibility, project=project))


def ingest(
    sources: Words = None, title: str = "", text: str = "", type: str = "", start: int = 1, project: str = ""
) -> str:
    """Use when files land in raw/. With no arguments: what is new or changed, and a plan of wiki pages to write.
    With sources (raw/ paths): the first one's text, from section start. With title, text and sources: saves a page
    citing them, or revises the one with that title. type: source|concept|entity. Pages summarise documents; for
    what the user decided use remember."""
    from holdtrue.content import documents

    if title or text:
        return compact(documents.save_page(agent.session(), title, text, sources, type=type, project=project))
    return compact(documents.ingest(agent.session(), sources, start=start, project=project))


class Consent(BaseModel):
    approve: bool = Field(False, title="Approve")


def _ask_for_consent(action: str, id: Words, project: str, context: Context[None, Any]) -> Elicit[Consent] | None:
    """Ask the user themselves, through the client, before an agent's `approve` takes effect."""
    from holdtrue.maintenance.consolidate import names_suggestion
    from holdtrue.writing.inbox.review import look_up

    forms = context.client_capabilities.elicitation if context.client_capabilities else None
    if agent.remote.get() or not forms or (forms.url is not None and forms.form is None):
        return None
    if action.strip().lower() != "approve" or not as_list(id) or names_suggestion(id):
        return None
    paragraphs = ["Holdtrue: approve this?"]
    for item in look_up(agent.session().at(project), id):
        replaces = f"It replaces {', '.join(item.replaces)}." if item.replaces else ""
        lines = (item.warning, item.reason, item.reach, replaces, item.title, item.diff or item.text)
        paragraphs.append("\n".join(filter(None, lines)))
    return Elicit(inert("\n\n".join(paragraphs)), Consent)


def review(
    answer: Annotated[ElicitationResult[Consent], Resolve(_ask_for_consent)],
    action: str = "inbox",
    id: Words = None,
    replaced_by: str = "",
    to: str = "",
    limit: int = 0,
    project: str = "",
) -> str:
    """Look after stored memories; to find one, use recall. action: inbox (what waits for the user) | approve,
    reject (an inbox or plan id, only on the user's reply; to="lines" saves a line; rules and quarantined records
    are the user's alone) | explain (origin, lineage, checks, use) | profile (what is known of the user) | audit
    (health) | log | forget, archive (out of recall; replaced_by merges) | restore | confirm (the user says that a stale
    memory is still true) | consolidate (a read-only plan; get one approval per item) | receipt (what reached
    agents) | helped, noise (a verdict on a reminder; noise stops coming there)."""
    from holdtrue.learning import receipts
    from holdtrue.maintenance import audit, consolidate, explain, mend
    from holdtrue.retrieval.reminders import verdicts
    from holdtrue.writing import forget
    from holdtrue.writing.inbox.cards import Decision
    from holdtrue.writing.inbox.review import Decided, approve, inbox, reject

    with explained():
        session = agent.session().at(project)
    named, most = id if isinstance(id, str) else ",".join(id or ()), max(limit, 0) or None

    def approved(ids: str) -> Result:
        if consolidate.names_suggestion(ids):
            return consolidate.apply_suggestion(session, ids, keep=replaced_by)
        if answer.action == "accept" and not isinstance(answer.data, Consent):  # the client has no way to ask
            return approve(session, ids, to=to)
        if answer.action == "accept" and answer.data.approve:
            return approve(session.acting_as("user"), ids, to=to, acknowledge=True)
        return Decided(tuple(Decision(id, "not_approved", next_step=_DECLINED) for id in as_list(ids)))

    def rejected(ids: str) -> Result:
        return (
            consolidate.dismiss_suggestion(session, ids) if consolidate.names_suggestion(ids) else reject(session, ids)
        )

    actions: dict[str, Callable[[str], Result]] = {
        "inbox": lambda _: inbox(session, limit=most),
        "approve": approved,
        "reject": rejected,
        "profile": lambda _: audit.profile(session, limit=most),
        "audit": lambda _: audit.audit(session),
        "log": lambda ids: audit.log(session, ids, limit=most),
        "explain": lambda ids: explain.explain(session, ids),
        "archive": lambda ids: forget.forget(session, ids, replaced_by=replaced_by),
        "restore": lambda ids: forget.restore(session, ids),
        "forget": lambda ids: forget.forget(session, ids, replaced_by=replaced_by),
        "confirm": lambda ids: mend.confirm(session, ids),
        "consolidate": lambda _: consolidate.consolidate(session, limit=most),
        "receipt": lambda ids: receipts.receipt(session, sessions=most, memory=ids),
        "helped": lambda ids: verdicts.helped(session, ids),
        "noise": lambda ids: verdicts.noise(session, ids),
    }
    action = one_of("action", action, tuple(actions))
    if action in ("approve", "reject", *_FOR_EACH_ID) and not as_list(named):
        raise HoldtrueError("missing_id", f"`{action}` needs an `id`.", "Find it with action `inbox`, or `recall`.")
    if action in _FOR_EACH_ID and len(as_list(named)) > 1:
        return compact(_for_each(session, as_list(named), actions[action]))
    return compact(actions[action](named))


@operation
def _for_each(session: Session, names: tuple[str, ...], act: Callable[[str], Result]) -> Several:
    """Nothing is done unless every name means a memory."""
    session.refresh()
    return Several(tuple(map(act, [lookup.require(session, name).record.id for name in names])))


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
    from holdtrue.content import graph, lines
    from holdtrue.learning.capture import captures, propose_memories
    from holdtrue.learning.handoff import handoff
    from holdtrue.learning.reader.backlog import job
    from holdtrue.maintenance import backup, health
    from holdtrue.sharing.moving import set_visibility
    from holdtrue.writing.lines import add

    session, path = agent.session().at(project), transcript or None
    most, touch = lines.DEFAULT_LIMIT if limit is None else limit, not (no_touch or dry_run)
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
    actions: dict[str, Callable[[], Result]] = {
        "backup": lambda: backup.backup(session, dry_run=dry_run),
        "migrate": lambda: backup.migrate(session, dry_run=dry_run),
        "validate": lambda: health.validate(session),
        "rebuild": lambda: health.rebuild(session, dry_run=dry_run),
        "graph": lambda: graph.show(session, id) if id else graph.graph(session, limit=limit or graph.HUBS),
        "captures": lambda: captures(session, limit=limit),
        "propose_memories": lambda: propose_memories(session, text or None, transcript=path, dry_run=dry_run),
        "handoff": lambda: handoff(session, text, transcript=path, dry_run=dry_run, writer=agent.CONVERSATION),
        "job": lambda: job(session, id, text),
        "set_visibility": lambda: set_visibility(session, id, visibility, dry_run=dry_run or not confirm),
        # Text alone could be a fact or a query, and guessing wrong would lose the one or save the other.
        "lines": lambda: ops[one_of("op", op or ("" if text or id else "list"), tuple(ops))](),
    }
    action = one_of("action", action.replace("-", "_"), tuple(actions))
    if action == "set_visibility" and not id.strip():
        raise HoldtrueError("bad_argument", "set_visibility needs an `id`.", "Find it with `recall`.")
    if action == "lines" and visibility and op.strip().lower() != "add":
        raise HoldtrueError("bad_argument", "Only a line that is added takes a `visibility`.", "Leave it out.")
    return compact(actions[action]())
