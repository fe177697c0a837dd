"""Why a memory is there, and how far to trust it."""

from collections import Counter
from dataclasses import replace

from holdtrue.checks.marking import marks
from holdtrue.checks.marks import Marks
from holdtrue.content.graph import PathEdge, Related, show
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store import proposals
from holdtrue.guard import usage
from holdtrue.model import dates
from holdtrue.model.result import Result
from holdtrue.writing.inbox.waiting import gather

_MAKING = ("created", "consolidated", "proposed", "imported")


class Origin(Result, kw_only=True):
    at: str
    by: str = ""  # user, agent or hook, where this machine saw it made
    how: str = ""  # created, imported, learned, capture, ...
    approved_by: str = ""
    source: str = ""
    author: str = ""
    capture: str = ""
    path: str = ""


class Relative(Result):
    id: str
    title: str
    state: str


class Lineage(Result):
    revisions: int
    supersedes: tuple[Relative, ...]  # nearest first
    superseded_by: tuple[Relative, ...]


class Use(Result):
    """As far back as the usage ledger goes."""

    count: int
    last: str
    events: dict[str, int]


class Explanation(Result, kw_only=True):
    id: str
    state: str  # as in a packet, or "proposed"
    title: str = ""
    text: str = ""
    type: str = ""
    scope: str = ""
    visibility: str = ""
    rules: tuple[str, ...] = ()
    waiting: str = ""  # why it is in the inbox
    origin: Origin | None = None
    lineage: Lineage | None = None
    links: tuple[Related, ...] = ()
    backlinks: tuple[Related, ...] = ()
    paths: tuple[PathEdge, ...] = ()
    checks: Marks | None = None
    use: Use | None = None


@operation
def explain(session: Session, id: str) -> Explanation:
    """A memory's origin, lineage, links, code checks and use; or where a proposal came from."""
    view = session.refresh()
    if proposal := proposals.get(session.journal, id.strip()):
        return _proposed(proposal)
    passage = lookup.find(session, id, view.of("line")) or session.catalog.get(view.of("instruction"), id.strip())
    entry = passage or lookup.require(session, id)
    record, state = entry.record, view.state(entry)
    if state == "quarantined" and session.actor != "user":
        return Explanation(id=record.id, state=state)
    checks, use = marks(session, [entry]).get(record.id), _use(session, record.id)
    basics = Explanation(id=record.id, state=state, text=record.text, checks=checks, use=use)
    if passage:
        how = "a line" if record.kind == "line" else "a part of an instruction file"
        return replace(basics, origin=Origin(at=record.date_captured, how=how, path=str(entry.file)))
    linked = show(session, record.id)
    inbox = gather(session.acting_as("hook"), view)
    return replace(
        basics,
        title=record.name,
        type=record.type,
        scope=record.scope,
        visibility=entry.tree.visibility,
        rules=record.enforce,
        waiting=next((waiting.item.reason for waiting in inbox if waiting.id == record.id), ""),
        origin=_origin(session, entry),
        lineage=Lineage(
            len(session.journal.revisions(record.id)),
            _relatives(session, entry, forwards=False),
            _relatives(session, entry, forwards=True),
        ),
        links=linked.links,
        backlinks=linked.backlinks,
        paths=linked.paths,
    )


def _proposed(proposal: proposals.Proposal) -> Explanation:
    source = proposal.request.get("source", "")
    return Explanation(
        id=proposal.id,
        state="proposed",
        title=proposal.request.get("title", ""),
        text=proposal.text,
        rules=proposal.rules,
        waiting=proposal.warning or "It waits for the user's approval.",
        origin=Origin(at=proposal.at, how=proposal.origin, source=source, capture=proposal.capture),
    )


def _origin(session: Session, entry: Entry) -> Origin:
    record, changes = entry.record, session.journal.log(ids=[entry.record.id])
    made = changes[-1] if changes and changes[-1].action in _MAKING else None
    how = "came through git" if entry.tree.shared else "a file added by hand"
    return Origin(
        at=record.date_captured,
        by=(made.member or made.actor) if made else "",
        how=(made.detail or made.action) if made else how,
        approved_by=next((c.member or c.actor for c in changes if c.action in ("approved", "reviewed")), ""),
        source=record.source,
        author=record.author,
        path=str(entry.file),
    )


def _relatives(session: Session, start: Entry, *, forwards: bool) -> tuple[Relative, ...]:
    view = session.view().notes()
    line = [start]
    for entry in line:  # it grows as it is read; a loop made by hand ends where it began
        for id in (entry.record.superseded_by,) if forwards else entry.record.supersedes:
            if (relative := session.catalog.get(view, id)) and relative not in line:
                line.append(relative)
    return tuple(Relative(entry.record.id, entry.record.name, view.state(entry)) for entry in line[1:])


def _use(session: Session, id: str) -> Use:
    given = [e for e in usage.events(str(session.home)) if isinstance(e.get("ids"), list) and id in e["ids"]]
    last = given[-1]["at"] if given else None
    counts = dict(Counter(str(event["event"]) for event in given))
    return Use(len(given), dates.from_epoch(last) if isinstance(last, int | float) else "", counts)
