"""Saving a memory, through the gates."""

from dataclasses import dataclass, replace

from holdtrue.gates import injection
from holdtrue.gates.secrets import Redactor
from holdtrue.index.entry import Entry
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import Record, id_from
from holdtrue.model.result import Result, compact
from holdtrue.model.text import Strings, as_list, shorten
from holdtrue.ops.candidates import Candidate
from holdtrue.ops.request import Request, place
from holdtrue.ops.session import Folder, Session, operation
from holdtrue.store import proposals
from holdtrue.store.plan import Plan
from holdtrue.store.projects import project_key
from holdtrue.store.trees import Tree

_EXCERPT = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Remembered(Result):
    action: str  # created, updated, consolidated, proposed, duplicate or conflict
    id: str
    title: str = ""
    type: str = ""
    scope: str = ""
    visibility: str = ""
    replaced: str = ""
    supersedes: tuple[str, ...] = ()
    redacted: tuple[str, ...] = ()
    duplicate_candidates: tuple[Candidate, ...] = ()
    conflict_candidates: tuple[Candidate, ...] = ()
    warning: str = ""
    next_step: str = ""

    @property
    def ok(self) -> bool:
        return self.action not in ("duplicate", "conflict")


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
        learned=learned,
        force=force,
    )
    session = session.at(project)
    with session.writing(dry_run=dry_run) as plan:
        return plan_request(session, plan, request)


def plan_proposal(
    session: Session, plan: Plan, proposal: proposals.Proposal, supersedes: tuple[str, ...], force: bool
) -> Remembered:
    """Save what the user approved. A new memory keeps the proposal's id."""
    request = Request.checked(**proposal.request)
    request = replace(request, supersedes=as_list((*request.supersedes, *supersedes)), force=request.force or force)
    if not (proposal.project or request.scope or request.id):  # made outside any project, wherever we are now
        request = replace(request, scope="user")
    return plan_request(session, plan, request, proposal.id)


def plan_request(session: Session, plan: Plan, request: Request, new_id: str = "") -> Remembered:
    """Add to `plan` whatever the request comes to: a new memory, a revision, a proposal, or nothing."""
    redactor = Redactor()
    request = request.redacted(redactor)
    tree, record = place(session, request, plan.now)
    record = replace(record, id=new_id or record.id)
    revised = session.require(request.id) if request.id else _same_title(session, tree, record, request)
    retired = [entry for entry in map(session.require, request.supersedes) if entry != revised]
    touched = [revised, *retired] if revised else retired
    for entry in touched:
        session.require_changeable(plan, entry)
    if revised:
        tree, record = revised.tree, _revise(revised.record, request, plan.now)
    elif not (request.force or retired or request.enforce) and (refusal := _gates(session, record)):
        return replace(refusal, redacted=redactor.kinds)
    if origin := _must_wait(session, request, record, touched):
        return propose(session, plan, request, origin, redactor.kinds)
    if request.learned:
        tree, record = session.library.home, replace(record, unreviewed=True, visibility="private")
    sharing = Redactor(shared=True)
    record = sharing.record(record) if tree.shared else record
    record = _save(plan, tree, record, revised, retired)
    if request.enforce is not None:
        plan.enforce(record)
    return Remembered(
        action="updated" if revised else "created",
        id=record.id,
        title=record.name,
        type=record.type,
        scope=record.scope,
        visibility=tree.visibility,
        replaced=shorten(revised.record.text, _EXCERPT) if revised else "",
        supersedes=tuple(entry.record.id for entry in retired),
        redacted=redactor.kinds + sharing.kinds,
    )


def propose(
    session: Session, plan: Plan, request: Request, origin: str, redacted: tuple[str, ...], capture: str = ""
) -> Remembered:
    """Put a redacted request in the inbox. The same request twice is one proposal."""
    arguments = replace(request, learned=False).to_json()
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


def _same_title(session: Session, tree: Tree, record: Record, request: Request) -> Entry | None:
    if not request.title:
        return None
    for entry in session.catalog.titled(session.view().only_in(tree), request.title):
        if entry.record.type == record.type and _same_project(session, entry.record, record):
            return session.find(entry.record.id)
    return None


def _same_project(session: Session, one: Record, other: Record) -> bool:
    if project_key(one.project) == project_key(other.project):
        return True
    project = session.library.projects.named(other.project)
    return bool(project and project.owns(one.project))


def _revise(old: Record, request: Request, now: str) -> Record:
    if request.visibility not in ("", old.visibility):
        raise HoldtrueError("bad_visibility", f"{old.id} is {old.visibility}.", "Move it with `set-visibility`.")
    renamed = bool(old.title and request.title and request.title.casefold() != old.title.casefold())
    return replace(
        old,
        text=request.text if request.text.strip() else old.text,
        title=request.title or old.title,
        type=request.type or old.type,
        tags=request.tags or old.tags,
        aliases=as_list((*old.aliases, *request.aliases, old.title if renamed else "")),
        links=as_list((*old.links, *request.links)),
        review_after=request.review_after or old.review_after,
        expires_at=request.expires_at or old.expires_at,
        enforce=old.enforce if request.enforce is None else request.enforce,
        unreviewed=False,
        updated_at=now,
    )


def _gates(session: Session, record: Record) -> Remembered | None:
    twins = [
        entry.record
        for entry in session.catalog.saying(session.view(), record.text)
        if not entry.record.project or _same_project(session, entry.record, record)
    ]
    if not twins:
        return None
    return Remembered(
        action="duplicate",
        id=twins[0].id,
        duplicate_candidates=tuple(Candidate(t.id, t.name, shorten(t.text, _EXCERPT)) for t in twins[:5]),
        next_step="Not saved. Revise that memory by its `id`, or pass `force` to keep both.",
    )


def _must_wait(session: Session, request: Request, record: Record, touched: list[Entry]) -> str:
    """Why this write needs the user's approval, or "" if it does not."""
    if request.enforce and session.actor != "user":
        return "rule"
    if not request.learned:
        return ""
    users_own = record.type == "preference" or any(not entry.record.unreviewed for entry in touched)
    return "learned" if users_own or session.settings["writes"] == "ask" else ""


def _save(plan: Plan, tree: Tree, record: Record, revised: Entry | None, retired: list[Entry]) -> Record:
    record = replace(record, supersedes=as_list((*record.supersedes, *(e.record.id for e in retired))))
    plan.save(tree, record, "updated" if revised else "created", revised.path if revised else "")
    for entry in retired:
        archived = entry.record.archive(plan.now, record.id)
        plan.save(entry.tree, archived, "superseded", entry.path)
        plan.enforce(archived)
    return record
