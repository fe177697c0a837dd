"""Why a memory did or did not come back for a query, or was or was not shown at a moment."""

import os
import shlex
from dataclasses import field, replace
from typing import TYPE_CHECKING

from holdtrue.core import lookup, tiers
from holdtrue.core.index.past_work import Trial
from holdtrue.core.index.postings import AUTHOR, weigh
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import local_cues
from holdtrue.english import time_phrases
from holdtrue.guard.script import resolve
from holdtrue.model import limits
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import one_line
from holdtrue.retrieval.recall import finder, question, wording
from holdtrue.retrieval.recall.budget import BUDGETS
from holdtrue.retrieval.recall.finder import Found, Query
from holdtrue.retrieval.recall.question import Question
from holdtrue.retrieval.recall.signals import Hit
from holdtrue.retrieval.reminders import cueing, remind
from holdtrue.retrieval.reminders.fit import ENOUGH, fits
from holdtrue.retrieval.reminders.moment import COMMAND, EDIT, FAILURE, FILE, KINDS, PROMPT, Moment
from holdtrue.writing.remember import remember

if TYPE_CHECKING:
    from holdtrue.core.inference.space import Space

_DEEPEST = 80  # hits looked at for one that did not come back
_RIVALS = 3  # named as ranking ahead of it

_OTHER_NAMES = {"error": FAILURE, "path": EDIT, "read": FILE}  # as cues and rules call them
_UNQUOTED = {COMMAND: "its text doesn't warn of this command", FAILURE: "its text doesn't quote this error"}
_CUES = {PROMPT: "a few words for the task", COMMAND: "command: ...", FAILURE: "error: ...", EDIT: "path: ..."}


class Why(Result, kw_only=True):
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
    request = Query(query=query, budget=BUDGETS[one_of("budget", budget, tuple(BUDGETS))])
    session = session.at(project)
    view = session.refresh()
    entry = finder.any_record(session, view, id)
    if entry.trust == "quarantined":
        reason = "It came through git and is not approved, so no query finds it."
        return Why(id=entry.record.id, returned=False, reason=reason, next_step="See `holdtrue review inbox`.")
    result = _of_a_query(session, view, request, entry)
    if add_alias and result.alias:
        remember(session, entry.record.text, id=result.id, aliases=(*entry.record.aliases, result.alias))
        return replace(_of_a_query(session, view, request, lookup.require(session, result.id)), alias_added=True)
    return result


def _of_a_query(session: Session, view: View, request: Query, entry: Entry) -> Why:
    record = entry.record
    found = finder.find(session, view, request)
    returned = any(hit.id == record.id for hit in found.hits)
    deeper = replace(request, budget=BUDGETS["large"], limit=_DEEPEST, spread=0)
    order = found.hits if returned else finder.find(session, view, deeper).ranked
    rank, hit = next(((at, hit) for at, hit in enumerate(order, 1) if hit.id == record.id), (None, None))
    text = time_phrases.read(request.query, view.today)[1]
    matched, missing = _words(question.read(session.catalog.db, session.audience.member, text), record)
    obstacle = _obstacle(found, view, entry)
    if hit and returned:
        how = wording.why_selected(hit, found.question) if found.question else "listed by its date"
        reason = f"It came back, as number {rank}: {how}."
    else:
        reason = obstacle or _why_left_out(hit, rank, has_some_words=bool(matched))
    alias = one_line(text.replace(",", " ")).strip("?.! ")[: limits.TITLE_CHARS]
    if (returned and rank == 1) or obstacle or record.kind != "memory" or alias in record.aliases:
        alias = ""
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


@operation
def why_reminded(session: Session, moment: str, text: str, id: str, *, project: Folder | None = None) -> Why:
    """Explain a reminder or its absence, in a new conversation. `text` is the prompt, command, path or output."""
    kind = one_of("moment", _OTHER_NAMES.get(moment.strip().lower(), moment), KINDS)
    if not limits.check_text("text", text).strip():
        raise HoldtrueError("no_query", "The text is empty.", "Give the prompt, command, path or output, then the id.")
    session = session.at(project)
    session.refresh()
    entry = lookup.find(session, id, session.view().of("line", "instruction")) or lookup.require(session, id)
    if entry.trust == "quarantined":
        reason = "It came through git and is not approved, so it is never shown."
        return Why(id=entry.record.id, returned=False, reason=reason, next_step="See `holdtrue review inbox`.")
    return _of_a_moment(session, _moment(session, kind, text), entry)


def _moment(session: Session, kind: str, text: str) -> Moment:
    folder = os.path.realpath(starting_folder(session.folder))
    root = str(session.project.root) if session.project else folder
    if kind in (EDIT, FILE):
        return Moment(kind, paths=[resolve(text, folder if folder.startswith(root) else root)], folder=root)
    return Moment(kind, command=text, folder=root) if kind == COMMAND else Moment(kind, text, folder=root)


def _of_a_moment(session: Session, moment: Moment, entry: Entry) -> Why:
    id, space = entry.record.id, tiers.space(session) if moment.kind == PROMPT else None
    shown = remind.remind(session, [moment], space=space).ids
    match = next((match for match, other in remind.bearing_on(session, moment, space) if other.record.id == id), None)
    obstacle = remind.obstacle(session, entry, match.trigger if match else "")
    if not session.view().applies_here(entry):
        obstacle = "it belongs to another project"
    elif (state := session.view().state(entry)) in ("archived", "expired"):
        obstacle = f"it is {state}"
    when = local_cues.in_force(session.journal, entry.record)
    if match and id in shown:
        reason = f"It is shown: {match.reason}."
    elif match and not obstacle:
        reason = f"It is not shown: a moment has room for {len(shown)}, and others came first."
    else:
        reason = f"It is not shown: {obstacle or _no_match(session, moment, id, space, is_cued=bool(when))}."
    can_be_cued = not (match or obstacle) and moment.kind in _CUES
    return Why(
        id=id,
        title=entry.record.name,
        returned=id in shown,
        reason=reason,
        rank=shown.index(id) + 1 if id in shown else None,
        outranked_by=shown[: shown.index(id)] if id in shown else shown,
        cues_tried=cueing.trials(session, when),
        next_step=f"Give it a cue: revise {id} with --when '{_CUES[moment.kind]}'." if can_be_cued else "",
    )


def _no_match(session: Session, moment: Moment, id: str, space: "Space | None", *, is_cued: bool) -> str:
    if moment.kind == PROMPT:
        fit = fits(session.catalog.db, moment, remind.projects_of(session), space).get(id, 0)
        if fit >= ENOUGH:
            return f"its fit with the request is {fit:.2f}, but another memory's is better"
        tier = "meaning and words" if space and space.model.knows(moment.text) else "words alone"
        return f"by {tier}, its fit with the request is {fit:.2f}, and it needs {ENOUGH:.2f}"
    if is_cued:
        return f"it arrives by its cues{' and anchors' if moment.paths else ''}, and none of them matches"
    return f"it has no cues, and {_UNQUOTED.get(moment.kind, 'no anchor, edge or path in its text covers the file')}"
