from collections.abc import Callable

from mcp.types import ToolAnnotations

from holdtrue.core import lookup
from holdtrue.core.session import Session, explained, operation
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.result import Result, Several, compact
from holdtrue.model.text import as_list
from holdtrue.surfaces.mcp import agent, consent

ANNOTATIONS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
_DECLINED = "The user did not approve it, and it still waits. Don't ask again unless they bring it up."
_FOR_EACH_ID = ("explain", "archive", "restore", "forget", "confirm", "helped", "noise")
_NEED_AN_ID = ("approve", "reject", *_FOR_EACH_ID)
# The arguments of the actions that change something, besides `project`. The server refuses the others.
ARGUMENTS = {
    "approve": "id to replaced_by",
    **dict.fromkeys(("archive", "forget"), "id replaced_by"),
    **dict.fromkeys(("reject", "restore"), "id"),
}


def review(
    answer: consent.Answer,
    action: str = "inbox",
    id: agent.Words = None,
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
    from holdtrue.writing.inbox.review import inbox

    with explained():
        session = agent.session().at(project)
    named, most = id if isinstance(id, str) else ",".join(id or ()), max(limit, 0) or None
    actions: dict[str, Callable[[str], Result]] = {
        "inbox": lambda _: inbox(session, limit=most),
        "approve": lambda ids: _approve(session, ids, to, replaced_by, consent.given(answer)),
        "reject": lambda ids: _reject(session, ids),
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
    if action in _NEED_AN_ID and not as_list(named):
        raise HoldtrueError("missing_id", f"`{action}` needs an `id`.", "Find it with action `inbox`, or `recall`.")
    if action in _FOR_EACH_ID and len(as_list(named)) > 1:
        return compact(_for_each(session, as_list(named), actions[action]))
    return compact(actions[action](named))


@operation
def _for_each(session: Session, names: tuple[str, ...], act: Callable[[str], Result]) -> Several:
    """Nothing is done unless every name means a memory."""
    session.refresh()
    return Several(tuple(map(act, [lookup.require(session, name).record.id for name in names])))


def _approve(session: Session, ids: str, to: str, keep: str, consented: bool | None) -> Result:
    from holdtrue.maintenance import consolidate
    from holdtrue.writing.inbox.cards import Decision
    from holdtrue.writing.inbox.review import Decided, approve

    if consolidate.names_suggestion(ids):
        return consolidate.apply_suggestion(session, ids, keep=keep)
    if consented is False:
        return Decided(tuple(Decision(id, "not_approved", next_step=_DECLINED) for id in as_list(ids)))
    if consented:
        return approve(session.acting_as("user"), ids, to=to, acknowledge=True)
    return approve(session, ids, to=to)


def _reject(session: Session, ids: str) -> Result:
    from holdtrue.maintenance import consolidate
    from holdtrue.writing.inbox.review import reject

    if consolidate.names_suggestion(ids):
        return consolidate.dismiss_suggestion(session, ids)
    return reject(session, ids)
