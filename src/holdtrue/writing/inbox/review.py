"""Listing the inbox, approving or rejecting what is in it, and who may do so."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import field, replace

from holdtrue.core import lookup
from holdtrue.core.index.view import View
from holdtrue.core.session import Session, operation
from holdtrue.model.errors import HoldtrueError, OutdatedError, StoreError, one_of, shown
from holdtrue.model.limits import SHORTEST_ID_PREFIX
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import Strings, as_list, shorten
from holdtrue.sharing.moving import set_visibility
from holdtrue.writing.inbox.cards import Decision, InboxItem, Terms, as_it_is_now
from holdtrue.writing.inbox.kinds.base import Waiting
from holdtrue.writing.inbox.waiting import gather

_AGENT_ITEMS, _AGENT_TEXT = 25, 400
_AGENT_FIELDS = (
    *("id", "kind", "reason", "title", "project", "scope", "visibility", "expires_at", "origin", "replaces"),
    *("rules", "rules_in_force", "warning"),
)
_FOR_THE_AGENT = (
    "List these for the user, and act only on their reply. Rules and what came through git need "
    "`holdtrue review` in their own terminal."
)


class Inbox(Result):
    count: int
    counts: dict[str, int]  # by kind
    items: tuple[InboxItem, ...] = field(metadata=ALWAYS)
    has_more: bool | None = None
    next_step: str = ""


class Decided(Result):
    decisions: tuple[Decision, ...] = field(metadata=ALWAYS)
    skipped: tuple[str, ...] = ()  # what `all` left for the user to look at
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return all(decision.ok for decision in self.decisions)


@operation
def inbox(session: Session, *, limit: int | None = None, offset: int = 0, kind: str | None = None) -> Inbox:
    """What waits for a decision: `limit` items after the first `offset`, of one `kind` or all, and a count of all.

    An agent gets no text of what came through git.
    """
    found = _in_view(session, session.refresh())
    counts = dict(Counter(waiting.kind for waiting in found))
    rest = [waiting for waiting in found if not kind or waiting.kind == kind.strip().lower()][offset:]
    if in_person(session):
        items, next_step = [waiting.item for waiting in rest[:limit]], ""
    else:
        items = [_for_an_agent(waiting) for waiting in rest[: limit or _AGENT_ITEMS]]
        next_step = _FOR_THE_AGENT if found else ""
    return Inbox(len(found), counts, tuple(items), len(items) < len(rest) or None, next_step)


@operation
def look_up(session: Session, ids: Strings) -> tuple[InboxItem, ...]:
    """These items in full, to show before approving them. Refuses any that can't be approved from here."""
    chosen, _ = _choose(session, as_list(ids), False, {})
    for waiting in chosen:
        _require_in_person(session, waiting)
    return tuple(waiting.item for waiting in chosen)


@operation
def position(session: Session, id: str) -> int:
    """Where an item stands in the inbox, counted from 1, or 0 if it is not there."""
    ids = [waiting.id for waiting in _in_view(session, session.refresh())]
    return ids.index(id) + 1 if id in ids else 0


def count(session: Session, view: View) -> int:
    return sum(not waiting.is_at_work for waiting in _in_view(session.acting_as("hook"), view))


def _in_view(session: Session, view: View) -> list[Waiting]:
    return [waiting for waiting in gather(session, replace(view, local=False)) if waiting.here or not view.local]


@operation
def approve(
    session: Session,
    ids: Strings = None,
    *,
    all: bool = False,
    to: str | None = None,
    text: str | None = None,
    when: Strings = None,
    enforce: Strings = None,
    supersedes: Strings = None,
    force: bool = False,
    acknowledge: bool = False,
    seen: Mapping[str, str] | None = None,
    rivals: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> Decided:
    """Save a proposal, trust a record, put rules in force or release them, or confirm that a memory still holds.

    `all` leaves out rules and warnings. `seen` maps ids to the `version` that was shown, and refuses any other.
    `text`, `when` and `enforce` correct one proposal first. `supersedes` or `force` settles a conflict, and `rivals`
    maps the memories that it showed to their versions. `to="lines"` saves a proposal as a line, which for one with
    a warning takes `acknowledge`. `to="project"` also shares a finding.
    """
    given = {"text": text, "when": when, "enforce": enforce}
    corrections = {name: value for name, value in given.items() if value is not None}
    if corrections and (all or len(as_list(ids)) > 1):
        raise HoldtrueError("one_id", "A correction is for one proposal.", "Give its id alone.")
    if text is not None and not text.strip():
        raise HoldtrueError("empty_text", "The corrected text is empty.", "Give the text, or reject the proposal.")
    destination = one_of("destination", to or "memories", ("memories", "lines", "project"))
    terms = Terms(
        to_lines=destination == "lines",
        to_project=destination == "project",
        supersedes=as_list(supersedes),
        force=force,
        corrections=corrections,
        rivals=rivals,
        shown=bool(seen) and set(as_list(ids)) <= set(seen or ()),
    )
    with session.locked():
        chosen, skipped = _choose(session, as_list(ids), all, seen or {})
        for id, version in (rivals or {}).items():
            if (rival := lookup.require(session, id)).digest != version:
                cause = f"The memory that it conflicted with changed after it was shown. {as_it_is_now(rival.record)}"
                raise OutdatedError("outdated", cause, "Decide again.")
        if all and terms.to_lines:
            chosen = [waiting for waiting in chosen if waiting.proposed]
        for waiting in chosen:
            _require_approvable(session, waiting, terms, acknowledge)
        decisions = _approve_each(session, chosen, terms, dry_run)
        for decision in decisions:
            if terms.to_project and decision.action == "approved" and not dry_run:
                set_visibility(session, decision.saved_as or decision.id, "project")
        return Decided(decisions, skipped, dry_run or None)


@operation
def reject(
    session: Session,
    ids: Strings = None,
    *,
    all: bool = False,
    seen: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> Decided:
    """Drop a proposal for good, keep the rules as they are, or archive a memory that was up for review.

    `all` takes only proposals.
    """
    with session.writing(dry_run=dry_run) as plan:
        chosen, skipped = _choose(session, as_list(ids), all, seen or {})
        if all:
            chosen = [waiting for waiting in chosen if waiting.proposed]
        for waiting in chosen:
            if not waiting.proposed:
                _require_in_person(session, waiting)
        return Decided(tuple(waiting.reject(session, plan) for waiting in chosen), skipped, dry_run or None)


def _choose(
    session: Session, ids: tuple[str, ...], all: bool, seen: Mapping[str, str]
) -> tuple[list[Waiting], tuple[str, ...]]:
    """The items to decide, and the ids of those that `all` leaves out."""
    if all == bool(ids):
        raise HoldtrueError("which_items", "Give either ids or `all`.", "List the ids with `review inbox`.")
    found = {waiting.id: waiting for waiting in gather(session, session.refresh(whole=True), declined=not all)}
    if all:
        session.require_user("decide the whole inbox at once")
        skipped = tuple(id for id, waiting in found.items() if not waiting.included_in_all)
        return [waiting for waiting in found.values() if waiting.included_in_all], skipped
    ids = tuple(_whole_id(id, found) for id in ids)
    for id in ids:
        if id not in found:
            raise HoldtrueError("not_found", f"{shown(id)} is not in the inbox.", "List it with `review inbox`.")
        if id in seen and seen[id] != found[id].item.version:
            raise OutdatedError("outdated", f"{id} changed after it was shown.", "Look at it again, then decide.")
    return [found[id] for id in ids], ()


def _whole_id(given: str, ids: Collection[str]) -> str:
    """The id that a unique prefix stands for."""
    longer = [id for id in ids if id.startswith(given)] if len(given) >= SHORTEST_ID_PREFIX else []
    return longer[0] if len(longer) == 1 else given


def _approve_each(session: Session, chosen: Sequence[Waiting], terms: Terms, dry_run: bool) -> tuple[Decision, ...]:
    with session.writing(dry_run=dry_run) as plan:
        decisions = [waiting.approve(session, plan, terms) for waiting in chosen if not waiting.written_alone]
    for waiting in (waiting for waiting in chosen if waiting.written_alone):
        try:
            with session.writing(dry_run=dry_run) as plan:
                decisions.append(waiting.approve(session, plan, terms))
        except HoldtrueError as error:  # such as one whose project is gone, which must not hold up the rest
            if len(chosen) == 1 or isinstance(error, StoreError):
                raise
            decisions.append(Decision(waiting.id, "not_approved", next_step=str(error)))
    return tuple(decisions)


def in_person(session: Session) -> bool:
    """An answer that an MCP client passes on is the user's word for a proposal, but not for rules or trust."""
    return session.actor == "user" and session.surface != "mcp"


def _require_in_person(session: Session, waiting: Waiting) -> None:
    if (waiting.from_git or waiting.item.has_rules) and not in_person(session):
        why = "came through git" if waiting.from_git else "carries enforced rules"
        next_step = "Ask them to run `holdtrue review`, or to open the viewer."
        raise HoldtrueError("user_only", f"Only the user can decide {waiting.id}, which {why}.", next_step)


def _require_approvable(session: Session, waiting: Waiting, terms: Terms, acknowledge: bool) -> None:
    _require_in_person(session, waiting)
    item = waiting.item
    if item.warning:
        session.require_user(f"approve {item.id}, which carries a warning")
    if item.origin and item.needs_care:
        session.require_user(f"approve {item.id}, whose words may be a stranger's")
    if terms.to_project:
        session.require_user(f"share {item.id}")
        session.tree("project")
        if not item.origin:
            next_step = "Approve it, then use `set-visibility`."
            raise HoldtrueError("bad_destination", f"{item.id} is not a finding.", next_step)
    if (terms.corrections and not item.correctable) or ("enforce" in terms.corrections and not item.rules):
        raise HoldtrueError("not_correctable", f"{item.id} takes no such correction.", "Approve it, then edit it.")
    if terms.to_lines and (item.has_rules or not waiting.proposed):
        raise HoldtrueError("bad_destination", f"{item.id} is not a plain proposal.", "Approve it without `--to`.")
    if terms.to_lines and item.warning and not acknowledge:
        raise HoldtrueError("unacknowledged", item.warning, "Read it; if it is safe, add `--acknowledge`.")


def _for_an_agent(waiting: Waiting) -> InboxItem:
    """As much of a card as an agent needs to put it to the user."""
    if waiting.from_git:
        return InboxItem(id=waiting.id, kind=waiting.kind)
    item = waiting.item
    return InboxItem(
        **{name: getattr(item, name) for name in _AGENT_FIELDS},
        text=shorten(item.text, _AGENT_TEXT),
        sides=tuple(replace(side, text=shorten(side.text, _AGENT_TEXT)) for side in item.sides),
        diff=shorten(item.diff, 2 * _AGENT_TEXT),
    )
