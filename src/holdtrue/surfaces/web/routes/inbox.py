"""Deciding what waits, one item at a time, and only in the version that was shown."""

from dataclasses import replace

from starlette.responses import Response

from holdtrue.learning import preview
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import as_list, counted, one_line, shorten
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing.inbox import review
from holdtrue.writing.inbox.cards import APPROVE, REJECT, Choice, Decision, InboxItem

routes = Routes()
_PAGE_SIZE = 20  # what `learn` proposes at a time
_OUTCOMES = {
    "approved": "Approved {}.",
    "rejected": "Rejected {}.",
    "released": "Released the rules of {}.",
    "archived": "Archived {}.",
    "duplicate": "{} was already remembered, so no second copy was saved.",
}


@routes.get("/inbox")
def waiting(visit: Visit, error: HoldtrueError | None = None, conflict: Decision | None = None) -> Response:
    """The page of the item at `at`, counted from 1, or of the item `id` wherever it now stands."""
    narrowed = visit.narrowed()
    visit = narrowed if not visit["id"] or review.position(narrowed.session, visit["id"]) else visit
    session, kind, at = visit.session, visit["kind"], visit.number("at")
    if visit["id"] and (position := review.position(session, visit["id"])):
        kind, at = "", position
    found = preview.inbox(session, limit=_PAGE_SIZE, offset=_first(at), kind=kind)
    kind = kind if kind in found.counts else ""
    at = max(1, min(at, found.counts[kind] if kind else found.count))
    if found.count and not found.items:  # the last of its page or kind was just decided
        found = preview.inbox(session, limit=_PAGE_SIZE, offset=_first(at), kind=kind)
    return visit.page(
        "inbox.html",
        error,
        inbox=found,
        items=list(enumerate(found.items, _first(at) + 1)),
        kind=kind,
        at=at,
        previous=_first(at) and _first(at) - _PAGE_SIZE + 1,
        following=_first(at) + _PAGE_SIZE + 1 if found.has_more else 0,
        conflict=conflict,
    )


@routes.post("/inbox")
def decide(visit: Visit) -> Response:
    try:
        item = _still_waiting(visit)
        choice = _choice(visit, item)
        decision = _decided(visit, item, choice).decisions[0]
    except HoldtrueError as error:
        return waiting(visit, error)
    if not decision.ok:
        return waiting(visit, conflict=decision)
    return visit.done(
        visit.address("/inbox", kind=visit["kind"], at=visit["at"]),
        decision.action,
        _notice(visit, item, choice, decision),
        tone="warn" if decision.possible_contradictions else "good",
        undone=visit.address("/inbox", id=item.id),
        opens=visit.address_of(decision.saved_as) if decision.saved_as else "",
    )


def _still_waiting(visit: Visit) -> InboxItem:
    try:
        return review.look_up(visit.session, [visit["id"]])[0]
    except HoldtrueError as error:
        if error.code != "not_found":
            raise
        cause = "That no longer waits, so nothing was done. It may have been decided elsewhere."
        raise HoldtrueError(error.code, cause, "Here is what waits now.") from error


def _first(at: int) -> int:
    return (at - 1) // _PAGE_SIZE * _PAGE_SIZE


def _choice(visit: Visit, item: InboxItem) -> Choice:
    """The button that was pressed. A conflict's form names the memories to replace."""
    if choice := next((choice for choice in item.choices if choice.key == visit["choice"]), None):
        return choice
    if visit["reject"]:
        return REJECT
    if visit["approve"] or visit["supersedes"] or visit["force"] or visit["settle"]:
        replaced = (visit["supersedes"], *_rivals(visit, "replace"))
        return replace(APPROVE, supersedes=tuple(filter(None, replaced)))
    if visit["choice"]:  # it was on offer when the card was shown
        raise HoldtrueError("outdated", f"{item.id} changed after it was shown.", "Look at it again, then decide.")
    raise HoldtrueError("no_decision", "The form holds no decision.", "Choose Approve or Reject.")


def _rivals(visit: Visit, fate: str) -> list[str]:
    return [id for id, chosen in _prefixed(visit, "rival:").items() if chosen == fate]


def _prefixed(visit: Visit, prefix: str) -> dict[str, str]:
    return {name.removeprefix(prefix): value for name, value in visit.values.items() if name.startswith(prefix)}


def _corrected_lines(visit: Visit, name: str, shown: tuple[str, ...]) -> tuple[str, ...] | None:
    typed = as_list(visit[name].splitlines())
    return typed if name in visit.values and typed != shown else None


def _decided(visit: Visit, item: InboxItem, choice: Choice) -> review.Decided:
    seen = {item.id: visit["version"]}
    if choice.action == "reject":
        return review.reject(visit.session, [item.id], seen=seen)
    is_corrected = "text" in visit.values and visit["text"].split() != item.text.split()
    is_settling = bool(visit["supersedes"] or visit["force"] or visit["settle"])
    return review.approve(
        visit.session,
        [item.id],
        seen=seen,
        to=choice.to,
        text=visit["text"] if is_corrected else None,
        when=_corrected_lines(visit, "when", item.when),
        enforce=_corrected_lines(visit, "enforce", item.rules),
        supersedes=choice.supersedes,
        force=bool(visit["force"] or (visit["settle"] and _rivals(visit, "keep"))),
        rivals=(_prefixed(visit, "shown:") or None) if is_settling else None,
        acknowledge=True,  # the card shows any warning
    )


def _notice(visit: Visit, item: InboxItem, choice: Choice, decision: Decision) -> str:
    words = visit["text"] if choice.action == "approve" and visit["text"].strip() else item.text
    name = _quoted(words or item.title or item.id)
    is_plain = choice.label in (APPROVE.label, REJECT.label, "Archive") or decision.action == "duplicate"
    sentences = [_OUTCOMES.get(decision.action, "Decided {}.").format(name) if is_plain else f"{choice.label}: {name}."]
    if choice.to == "lines" and decision.next_step:
        sentences.append(decision.next_step.replace("`", ""))
    if item.kind == "dispute":
        archived = (item.id,) if choice.action == "reject" else choice.supersedes
        sentences = [f"{'Archived' if side.id in archived else 'Kept'} {_quoted(side.text)}." for side in item.sides]
    elif choice.supersedes:
        sentences.append(f"It replaced {counted(len(choice.supersedes), 'memory', 'memories')}.")
    sentences += (f"It may contradict {_quoted(doubt.title)}." for doubt in decision.possible_contradictions)
    return " ".join(sentences)


def _quoted(words: str) -> str:
    return f"“{shorten(one_line(words).removesuffix('.'), 70)}”"
