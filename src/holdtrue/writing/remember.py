"""Saving a memory, through the gates."""

from dataclasses import replace

from holdtrue.index.entry import Entry
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import Record, id_from
from holdtrue.model.result import compact
from holdtrue.model.text import Strings, as_list, fold
from holdtrue.session import Folder, Session, operation
from holdtrue.store import proposals
from holdtrue.store.plan import Plan
from holdtrue.store.secrets import Redactor
from holdtrue.store.trees import Tree
from holdtrue.writing import saving
from holdtrue.writing.gates import candidates, injection
from holdtrue.writing.gates.candidates import Neighbour
from holdtrue.writing.gates.judge import judge, says_no_more
from holdtrue.writing.replies import Remembered
from holdtrue.writing.request import Request, place, revise, same_project
from holdtrue.writing.saving import Write
from holdtrue.writing.sweep import sweep_if_due

__all__ = ["Remembered", "plan_proposal", "plan_request", "propose", "remember"]


@operation
def remember(
    session: Session,
    text: str,
    *,
    id: str | None = None,
    title: str | None = None,
    type: str | None = None,
    scope: str | None = None,
    visibility: str | None = None,
    project: Folder | None = None,
    tags: Strings = None,
    aliases: Strings = None,
    links: Strings = None,
    supersedes: Strings = None,
    crystallizes: Strings = None,
    review_after: str | None = None,
    expires_at: str | None = None,
    enforce: Strings = None,
    when: Strings = None,
    learned: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> Remembered:
    """Save a memory, or revise the one with this `id` or `title`. A duplicate or conflict is not saved."""
    request = Request.checked(
        text,
        enforce,
        id=id,
        title=title,
        type=type,
        scope=scope,
        visibility=visibility,
        tags=tags,
        aliases=aliases,
        links=links,
        supersedes=supersedes,
        crystallizes=crystallizes,
        review_after=review_after,
        expires_at=expires_at,
        when=when,
        learned=learned,
        force=force,
    )
    session = session.at(project)
    with session.writing(dry_run=dry_run) as plan:
        reply = plan_request(session, plan, request)
    if dry_run:
        return replace(reply, dry_run=True)
    return replace(reply, swept=sweep_if_due(session)) if reply.action == "created" else reply


def plan_proposal(
    session: Session, plan: Plan, proposal: proposals.Proposal, supersedes: tuple[str, ...], force: bool
) -> Remembered:
    """Save what the user approved. A new memory keeps the proposal's id."""
    request = Request.checked(**{"text": "", **proposal.request})
    request = replace(request, supersedes=as_list((*request.supersedes, *supersedes)), force=request.force or force)
    if not (proposal.project or request.scope or request.id):  # made outside any project, wherever we are now
        request = replace(request, scope="user")
    return plan_request(session, plan, request, proposal.id)


def plan_request(session: Session, plan: Plan, request: Request, new_id: str = "") -> Remembered:
    """Add to `plan` whatever the request comes to: a new memory, a revision, a proposal, or nothing."""
    redactor = Redactor()
    request = request.redacted(redactor)
    write = _resolve(session, plan, request, new_id)
    if write.tree.shared and not request.learned and (public := request.redacted(redactor.sharing())) != request:
        request, write = public, _resolve(session, plan, public, new_id)  # the gates must see what will be stored
    nearby = _nearby(session, write)
    if not (request.force or write.retired):
        write = _consolidating(session, plan, request, write, nearby)
        nearby = [neighbour for neighbour in nearby if neighbour.entry not in write.retired]
        if refusal := _refusal(nearby):
            return replace(refusal, redacted=redactor.kinds)
    if origin := _must_wait(session, request, write):
        return propose(session, plan, _pinned(request, write), origin, redactor.kinds)
    if request.learned:
        record = replace(write.record, unreviewed=True, visibility="private")
        write = replace(write, tree=plan.home, record=record)
    reply = saving.save(session, plan, write, nearby)
    return replace(reply, redacted=as_list((*redactor.kinds, *reply.redacted)))


def propose(
    session: Session, plan: Plan, request: Request, origin: str, redacted: tuple[str, ...], capture: str = ""
) -> Remembered:
    """Put a redacted request in the inbox. The same request twice is one proposal."""
    arguments = replace(request, learned=False, author=session.member).to_json()
    project = str(session.project.root) if session.project else ""
    label = session.project.label if session.project else ""
    id = id_from(compact([label, arguments]))
    while session.journal.revisions(id):  # it was approved once before, and that memory has the id
        id = id_from(id)
    proposal = proposals.Proposal(
        id=id,
        request=arguments,
        origin=origin,
        at=plan.now,
        project=project,
        label=label,
        capture=capture,
        warning=injection.warning(f"{request.title}\n{request.text}"),
        redacted=redacted,
    )
    proposals.add(plan, proposal)
    return Remembered(
        action="proposed",
        id=proposal.id,
        redacted=redacted,
        warning=proposal.warning,
        next_step=f"Not saved yet. The user can approve it with `holdtrue review approve {proposal.id}`.",
    )


def _resolve(session: Session, plan: Plan, request: Request, new_id: str) -> Write:
    """Find the memories that a request names, and refuse to touch those that this actor may not."""
    revised = session.require(request.id) if request.id else None
    if revised is None:
        tree, record = place(session, request, plan.now)
        record = replace(record, id=new_id or record.id)
        revised = _same_title(session, tree, record) or _same_title_as_any_type(session, request, plan.now)
        if not revised and request.learned and (own := _same_title(session, plan.home, record)):
            revised = own if own.record.unreviewed else None  # where `writes = "auto"` put the last one
    retired = _named(session, request.supersedes, revised)
    for entry in filter(None, (revised, *retired)):
        session.require_changeable(plan, entry)
    if revised:
        tree, record = revised.tree, revise(session, revised.record, request, plan.now)
    in_force = plan.rules_in_force().get(record.id, {}).get("rules")
    # Rules typed into the file by hand still wait; approved ones follow their memory's title and scope.
    sets_rules = request.enforce is not None or (not record.archived and in_force == list(record.enforce))
    return Write(tree, record, revised, retired, _named(session, request.crystallizes, revised), sets_rules)


def _named(session: Session, names: tuple[str, ...], but: Entry | None) -> tuple[Entry, ...]:
    entries = {entry.record.id: entry for entry in map(session.require, names) if entry != but}
    for id, entry in entries.items():
        if entry.trust == "quarantined":
            raise HoldtrueError("not_approved", f"{id} is not approved.", "The user can approve it in the inbox.")
    return tuple(entries.values())


def _same_title(session: Session, tree: Tree, record: Record) -> Entry | None:
    if not record.title:
        return None
    for entry in session.catalog.titled(session.view().only_in(tree), record.title):
        if entry.record.type == record.type and same_project(session, entry.record, record):
            return session.find(entry.record.id)
    return None


def _same_title_as_any_type(session: Session, request: Request, now: str) -> Entry | None:
    """A type that was only guessed from the wording does not make another memory of a title."""
    titled = session.catalog.titled(session.view(), request.title) if request.title and not request.type else []
    for type in dict.fromkeys(entry.record.type for entry in titled):
        if entry := _same_title(session, *place(session, replace(request, type=type), now)):
            return entry
    return None


def _nearby(session: Session, write: Write) -> list[Neighbour]:
    """A revision answers only for what is new in it: not for its earlier text, nor for a clash already settled."""
    before = write.revised.record if write.revised else None
    if before and (before.text == write.record.text or before.archived):
        return []
    named = {entry.record.id for entry in (*write.touched, *write.sources)}
    found = candidates.neighbours(session, write.record, named)
    settled = ("duplicate", "conflict")
    return [n for n in found if not before or judge(before, n.entry.record).kind not in settled]


def _consolidating(session: Session, plan: Plan, request: Request, write: Write, nearby: list[Neighbour]) -> Write:
    """With `auto.consolidate`, a new memory supersedes near-duplicates, where that loses nothing."""
    close = [n.entry for n in nearby if n.verdict.kind in ("duplicate", "extends")]
    if not close or write.revised or request.learned or request.enforce or not session.settings["auto.consolidate"]:
        return write
    record, absorbed = write.record, []
    for entry in close:
        old = entry.record
        free = entry.trust == "trusted" and not old.enforce and old.id not in plan.rules_in_force()
        beside = entry.tree == write.tree and old.type == record.type and same_project(session, old, record)
        if free and beside and fold(old.text) != fold(record.text) and says_no_more(old, record):
            record = saving.absorbing(record, old)
            absorbed.append(entry)
    return replace(write, record=record, retired=tuple(absorbed), consolidates=bool(absorbed))


def _refusal(nearby: list[Neighbour]) -> Remembered | None:
    if twins := candidates.listed(nearby, "duplicate"):
        next_step = "Not saved. Revise that memory by its `id`, or pass `force` to keep both."
        return Remembered(action="duplicate", id=twins[0].id, duplicate_candidates=twins, next_step=next_step)
    if rivals := candidates.listed(nearby, "conflict"):
        next_step = "Not saved. The user decides: `supersedes` replaces the stored memory, and `force` keeps both."
        return Remembered(action="conflict", id=rivals[0].id, conflict_candidates=rivals, next_step=next_step)
    return None


def _must_wait(session: Session, request: Request, write: Write) -> str:
    """Why this write needs the user's approval, or "" if it does not."""
    if request.enforce and (session.actor != "user" or request.learned):
        return "rule"
    if not request.learned:
        return ""
    users_own = any(entry.tree.shared or not entry.record.unreviewed for entry in write.touched)
    needs_a_look = write.record.type == "preference" or injection.warning(f"{request.title}\n{request.text}")
    return "learned" if users_own or needs_a_look or session.settings["writes"] == "ask" else ""


def _pinned(request: Request, write: Write) -> Request:
    """A proposal names what it would replace by id, so that the inbox shows it and approval can't hit another."""
    return replace(
        request,
        id=write.revised.record.id if write.revised else "",
        supersedes=tuple(entry.record.id for entry in write.retired),
        crystallizes=tuple(entry.record.id for entry in write.sources),
    )
