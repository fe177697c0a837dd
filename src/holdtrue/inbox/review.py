"""The inbox: what waits for the user, and who may decide it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import field

from holdtrue.inbox.choices import Decision, Terms
from holdtrue.inbox.waiting import Item, Waiting, gather
from holdtrue.index.eligibility import View
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import Strings, as_list, one_line, shorten
from holdtrue.session import Session, operation
from holdtrue.store import proposals
from holdtrue.store.proposals import Proposal

_FROM_GIT = ("quarantined", "changed", "settings")
_AGENT_ITEMS = 25
_AGENT_TEXT = 400


@frozen
class Inbox(Result):
    count: int
    counts: dict[str, int]  # by kind
    items: tuple[Item, ...] = field(metadata=ALWAYS)
    has_more: bool | None = None
    next_step: str = ""


@frozen
class Decided(Result):
    decisions: tuple[Decision, ...] = field(metadata=ALWAYS)
    skipped: tuple[str, ...] = ()  # what `all` left for the user to look at
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return all(decision.ok for decision in self.decisions)


@operation
def inbox(session: Session, *, limit: int | None = None) -> Inbox:
    """What waits for a decision. An agent gets no text of what came through git."""
    items = [waiting.item for waiting in gather(session, session.refresh())]
    counts = dict(Counter(item.kind for item in items))
    listed, next_step = items[:limit], ""
    if not _in_person(session):
        listed = [_for_an_agent(item) for item in items[: limit or _AGENT_ITEMS]]
        next_step = "List these for the user, and act only on their reply. Rules and what came through git need "
        next_step += "`holdtrue review` in their own terminal."
    return Inbox(len(items), counts, tuple(listed), len(listed) < len(items) or None, next_step if items else "")


@operation
def look_up(session: Session, ids: Strings) -> tuple[Item, ...]:
    """These items in full, to show before approving them. Refuses any that can't be approved from here."""
    items = tuple(waiting.item for waiting in _choose(session, as_list(ids), False, {})[0])
    for item in items:
        _require_in_person(session, item)
    return items


def count(session: Session, view: View) -> int:
    return len(gather(session.acting_as("hook"), view))


def for_brief(session: Session, view: View) -> tuple[list[str], int]:
    """A line for each proposal or rule that bears on this project, and how much else is in the inbox."""
    found = gather(session.acting_as("hook"), view)
    lines = [_line(w.item) for w in found if w.here and w.item.kind in ("proposal", "rule")]
    return lines, len(found) - len(lines)


def was_rejected(session: Session, text: str) -> bool:
    """Whether the user turned down a proposal with this text, case and spacing aside."""
    return proposals.was_rejected(session.journal, text)


@operation
def approve(
    session: Session,
    ids: Strings = None,
    *,
    all: bool = False,
    to: str | None = None,
    supersedes: Strings = None,
    force: bool = False,
    acknowledge: bool = False,
    seen: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> Decided:
    """Save a proposal, trust a record, put rules in force or release them, or confirm that a memory still holds.

    `all` leaves out rules and warnings. `seen` maps ids to the `version` that was shown, and refuses any other.
    `supersedes` or `force` settles a proposal's conflict. `to="lines"` saves a proposal as a line, which for
    one with a warning takes `acknowledge`.
    """
    from holdtrue.inbox import settle  # a brief reads the inbox, and must not wait for the gates to load

    to_lines = one_of("destination", to or "memories", ("memories", "lines")) == "lines"
    terms = Terms(to_lines, as_list(supersedes), force, dry_run)
    with session.locked():
        chosen, skipped = _choose(session, as_list(ids), all, seen or {})
        if all and to_lines:
            chosen = [waiting for waiting in chosen if waiting.item.kind == "proposal"]
        for waiting in chosen:
            _require_approvable(session, waiting.item, terms, acknowledge)
        return Decided(settle.approve(session, chosen, terms), skipped, dry_run or None)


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
    from holdtrue.inbox import settle

    with session.locked():
        chosen, skipped = _choose(session, as_list(ids), all, seen or {})
        if all:
            chosen = [waiting for waiting in chosen if waiting.item.kind == "proposal"]
        for waiting in chosen:
            if not isinstance(waiting.subject, Proposal):
                _require_in_person(session, waiting.item)
        return Decided(settle.reject(session, chosen, dry_run), skipped, dry_run or None)


def _choose(
    session: Session, ids: tuple[str, ...], all: bool, seen: Mapping[str, str]
) -> tuple[list[Waiting], tuple[str, ...]]:
    if all == bool(ids):
        raise HoldtrueError("which_items", "Give either ids or `all`.", "List the ids with `review inbox`.")
    found = {w.item.id: w for w in gather(session, session.refresh(whole=True), declined=not all)}
    if all:
        session.require_user("decide the whole inbox at once")
        skipped = {id: None for id, w in found.items() if w.item.has_rules or w.item.warning}
        return [waiting for id, waiting in found.items() if id not in skipped], tuple(skipped)
    for id in ids:
        if id not in found:
            raise HoldtrueError("not_found", f"{shown(id)} is not in the inbox.", "List it with `review inbox`.")
        if seen.get(id, found[id].item.version) != found[id].item.version:
            raise HoldtrueError("outdated", f"{id} changed after it was shown.", "Look at it again, then decide.")
    return [found[id] for id in ids], ()


def _in_person(session: Session) -> bool:
    """An answer that an MCP client passes on is the user's word for a proposal, but not for rules or trust."""
    return session.actor == "user" and session.surface != "mcp"


def _require_in_person(session: Session, item: Item) -> None:
    if (item.has_rules or item.kind in _FROM_GIT) and not _in_person(session):
        why = "came through git" if item.kind in _FROM_GIT else "carries enforced rules"
        raise HoldtrueError(
            "user_only",
            f"Only the user can decide {item.id}, which {why}.",
            "Ask them to run `holdtrue review`, or to open the viewer.",
        )


def _require_approvable(session: Session, item: Item, terms: Terms, acknowledge: bool) -> None:
    _require_in_person(session, item)
    if item.warning:
        session.require_user(f"approve {item.id}, which carries a warning")
    if terms.to_lines and item.kind != "proposal":
        raise HoldtrueError("bad_destination", f"{item.id} is not a plain proposal.", "Approve it without `--to`.")
    if terms.to_lines and item.warning and not acknowledge:
        raise HoldtrueError("unacknowledged", item.warning, "Read it; if it is safe, add `--acknowledge`.")


def _for_an_agent(item: Item) -> Item:
    if item.kind in _FROM_GIT:
        return Item(id=item.id, kind=item.kind)
    return Item(
        id=item.id,
        kind=item.kind,
        reason=item.reason,
        title=item.title,
        text=shorten(item.text, _AGENT_TEXT),
        project=item.project,
        replaces=item.replaces,
        rules=item.rules,
        rules_in_force=item.rules_in_force,
        warning=item.warning,
    )


def _line(item: Item) -> str:
    if item.warning:  # the brief is the one place where an injected text would reach every session
        return f"[{item.id}] A proposal that looks like prompt injection; the user can read it with `holdtrue review`."
    rules = f"rule ({'; '.join(item.rules) or 'release'}): " if item.kind == "rule" else ""
    return f"[{item.id}] {rules}{one_line(item.text or item.title)}"
