"""Why a memory did or did not come back for a query."""

import shlex
from dataclasses import field, replace

from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry
from holdtrue.index.places import Filter
from holdtrue.index.postings import AUTHOR, weigh
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import one_line
from holdtrue.recall import answer, period, question
from holdtrue.recall import recall as recalls
from holdtrue.recall.budget import BUDGETS
from holdtrue.recall.finder import Found, Request
from holdtrue.session import Folder, Session, operation
from holdtrue.writing.remember import remember

_DEEPEST = 80  # hits looked at for one that did not come back


@frozen(kw_only=True)
class Why(Result):
    id: str
    title: str = ""
    returned: bool
    reason: str
    rank: int | None = None
    confidence: str = ""
    matched_words: tuple[str, ...] = ()
    missing_words: tuple[str, ...] = ()
    signals: dict[str, float] = field(default_factory=dict)
    outranked_by: tuple[str, ...] = ()
    alias: str = ""  # the wording that would make it come back
    alias_added: bool | None = None
    next_step: str = ""


@operation
def why(
    session: Session,
    query: str,
    id: str,
    *,
    budget: str = "small",
    add_alias: bool = False,
    project: Folder | None = None,
) -> Why:
    """Explain how a query treats one memory. `add_alias` saves the query's wording as an alias of it."""
    if not limits.check_text("query", query).strip():
        raise HoldtrueError("no_query", "The query is empty.", "Give the words that were asked, then the id.")
    request = Request(query=query, budget=BUDGETS[one_of("budget", budget, tuple(BUDGETS))], wanted=Filter())
    session = session.at(project)
    view = session.refresh()
    everything = view.of("memory", "page", "line", "source").with_retired().with_quarantined()
    entry = session.find(id, everything) or session.require(id)
    if entry.trust == "quarantined":
        reason = "It came through git and is not approved, so no query finds it."
        return Why(id=entry.record.id, returned=False, reason=reason, next_step="See `holdtrue review inbox`.")
    result = _explain(session, view, request, entry)
    if add_alias and result.alias:
        remember(session, entry.record.text, id=result.id, aliases=(*entry.record.aliases, result.alias))
        return replace(_explain(session, view, request, session.require(result.id)), alias_added=True)
    return result


def _explain(session: Session, view: View, request: Request, entry: Entry) -> Why:
    record = entry.record
    found = recalls.find(session, view, request)
    deep = recalls.find(session, view, replace(request, budget=BUDGETS["large"], limit=_DEEPEST, spread=0))
    returned = any(hit.id == record.id for hit in found.hits)
    order = found.hits if returned else list(deep.ranked)
    rank, hit = next(((at, hit) for at, hit in enumerate(order, 1) if hit.id == record.id), (None, None))
    text = period.read(request.query, view.today)[1]
    asked, has = question.read(session.catalog.db, text), weigh(record)[0]
    words = [*asked.words, *asked.unknown]
    matched = [word.written for word in words if any(term in has or AUTHOR + term in has for term in word.terms)]
    obstacle = _obstacle(found, view, entry)
    if hit and returned:
        how = answer.why_selected(hit, found.question) if found.question else "listed by its date"
        reason = f"It came back, as number {rank}: {how}."
    elif hit and not obstacle:
        cut = (
            "past what this budget gives"
            if hit.kept
            else "and explains too little of the query to escape the weak tail"
        )
        reason = f"It ranks {rank}, {cut}."
    else:
        reason = obstacle or ("Many others match better." if matched else "It has none of the query's words.")
    alias = one_line(text.replace(",", " ")).strip("?.! ")[: limits.TITLE_CHARS]
    offers = record.kind == "memory" and not obstacle and not (returned and rank == 1) and alias not in record.aliases
    command = shlex.join(["holdtrue", "why", "--add-alias", "--", request.query, record.id])
    return Why(
        id=record.id,
        title=record.name,
        returned=returned,
        reason=reason,
        rank=rank,
        confidence=hit.confidence if hit else "",
        matched_words=tuple(dict.fromkeys(matched)),
        missing_words=tuple(dict.fromkeys(word.written for word in words if word.written not in matched)),
        signals={name: round(value, 2) for name, value in hit.candidate.signals.items() if value} if hit else {},
        outranked_by=tuple(other.id for other in order[: (rank or 4) - 1][:3]),
        alias=alias if offers else "",
        next_step=f"To make this wording an alias: {command}" if offers else "",
    )


def _obstacle(found: Found, view: View, entry: Entry) -> str:
    """What keeps a record out whatever its words."""
    record = entry.record
    if record.kind not in found.time.view.kinds:
        return "A time phrase restricts the answer to memories."
    if found.time.version(entry):
        return ""
    if found.period and found.time.is_past:
        return f"It did not hold between {found.period.start} and {found.period.end}."
    if record.superseded_by:
        return f"It was superseded by {record.superseded_by}, which answers in its place."
    return f"It is {view.state(entry)}, so it answers no present-day query."
