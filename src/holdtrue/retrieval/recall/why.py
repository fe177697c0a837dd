"""Why a memory did or did not come back for a query."""

import shlex
from dataclasses import field, replace

from holdtrue.core import lookup
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.index.past_work import Trial
from holdtrue.core.index.places import Filter
from holdtrue.core.index.postings import AUTHOR, weigh
from holdtrue.core.session import Folder, Session, operation
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import one_line
from holdtrue.retrieval.recall import answer, period, question
from holdtrue.retrieval.recall import recall as recalls
from holdtrue.retrieval.recall.budget import BUDGETS
from holdtrue.retrieval.recall.finder import Found, Query
from holdtrue.retrieval.recall.question import Question
from holdtrue.retrieval.recall.signals import Hit
from holdtrue.writing.remember import remember

_DEEPEST = 80  # hits looked at for one that did not come back
_RIVALS = 3  # named as ranking ahead of it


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
    cues_tried: tuple[Trial, ...] = ()  # for a reminder, on the project's recent conversations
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
    request = Query(query=query, budget=BUDGETS[one_of("budget", budget, tuple(BUDGETS))], wanted=Filter())
    session = session.at(project)
    view = session.refresh()
    everything = view.of("memory", "page", "line", "source", "instruction").with_retired().with_quarantined()
    entry = lookup.find(session, id, everything) or lookup.require(session, id)
    if entry.trust == "quarantined":
        reason = "It came through git and is not approved, so no query finds it."
        return Why(id=entry.record.id, returned=False, reason=reason, next_step="See `holdtrue review inbox`.")
    result = _explain(session, view, request, entry)
    if add_alias and result.alias:
        remember(session, entry.record.text, id=result.id, aliases=(*entry.record.aliases, result.alias))
        return replace(_explain(session, view, request, lookup.require(session, result.id)), alias_added=True)
    return result


def _explain(session: Session, view: View, request: Query, entry: Entry) -> Why:
    record = entry.record
    found = recalls.find(session, view, request)
    returned = any(hit.id == record.id for hit in found.hits)
    deeper = replace(request, budget=BUDGETS["large"], limit=_DEEPEST, spread=0)
    order = found.hits if returned else recalls.find(session, view, deeper).ranked
    rank, hit = next(((at, hit) for at, hit in enumerate(order, 1) if hit.id == record.id), (None, None))
    text = period.read(request.query, view.today)[1]
    matched, missing = _words(question.read(session.catalog.db, session.audience.member, text), record)
    obstacle = _obstacle(found, view, entry)
    if hit and returned:
        how = answer.why_selected(hit, found.question) if found.question else "listed by its date"
        reason = f"It came back, as number {rank}: {how}."
    else:
        reason = obstacle or _why_left_out(hit, rank, has_some_words=bool(matched))
    came_first = returned and rank == 1
    alias = "" if came_first or obstacle else _new_alias(text, record)
    command = shlex.join(["holdtrue", "why", "--add-alias", "--", request.query, record.id])
    ahead = order[: rank - 1] if rank else order
    return Why(
        id=record.id,
        title=record.name,
        returned=returned,
        reason=reason,
        rank=rank,
        confidence=hit.confidence if hit else "",
        matched_words=matched,
        missing_words=missing,
        signals={name: round(value, 2) for name, value in hit.candidate.signals.items() if value} if hit else {},
        outranked_by=tuple(other.id for other in ahead[:_RIVALS]),
        alias=alias,
        next_step=f"To make this wording an alias: {command}" if alias else "",
    )


def _words(asked: Question, record: Record) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The query's words that a record has, and those that it lacks."""
    has, words = weigh(record)[0], [*asked.words, *asked.unknown]
    matched = [word.written for word in words if any(term in has or AUTHOR + term in has for term in word.terms)]
    missing = [word.written for word in words if word.written not in matched]
    return tuple(dict.fromkeys(matched)), tuple(dict.fromkeys(missing))


def _why_left_out(hit: Hit | None, rank: int | None, *, has_some_words: bool) -> str:
    if not hit:
        return "Many others match better." if has_some_words else "It has none of the query's words."
    if hit.kept:
        return f"It ranks {rank}, past what this budget gives."
    return f"It ranks {rank}, and explains too little of the query to escape the weak tail."


def _new_alias(text: str, record: Record) -> str:
    """The query's wording as an alias, if the record can take one and doesn't have it yet."""
    alias = one_line(text.replace(",", " ")).strip("?.! ")[: limits.TITLE_CHARS]
    return alias if record.kind == "memory" and alias not in record.aliases else ""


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
