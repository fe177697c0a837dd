"""The inbox at a terminal: how an item looks, and going through them one key at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

import click

from holdtrue.core.session import Session
from holdtrue.learning.preview import with_previews
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Candidate
from holdtrue.model.text import one_line, shorten
from holdtrue.surfaces.cli.console import DRY_RUN, say, say_diff, say_fields, say_quoted, warn
from holdtrue.writing.inbox.cards import Choice, InboxItem
from holdtrue.writing.inbox.review import Decided, approve, inbox, look_up, reject
from holdtrue.writing.undo import Undo, take_back

_PAGE = 50
_LISTED_TEXT = 400


def say_item(item: InboxItem, *, whole: bool = True) -> None:
    where = f"  ({item.project})" if item.project else ""
    title = "" if item.text.startswith(item.title.rstrip("…")) else f"  {item.title}"
    say((item.id, "bold"), "  ", (item.kind, "cyan"), title, (where, "dim"))
    committed = f" Committed by {item.author} in {item.commit}." if item.commit else ""
    say((f"  {item.reason}{committed}", "dim"))
    if item.diff:
        say_diff(item.diff)
    elif item.sides:
        for side in item.sides:
            say((f"  {side.id}  {side.at[:10]}", "dim"))
            say_quoted(side.text if whole else shorten(side.text, _LISTED_TEXT))
    else:
        say_quoted(item.text if whole else shorten(item.text, _LISTED_TEXT))
    say_fields({"replaces": item.replaces, "when": "; ".join(item.when)})
    if item.reach:
        say((f"  {item.reach}", "dim"))
    for detail in item.details:
        say((f"  {detail.label}:", "dim"))
        say_quoted("\n".join(detail.lines))
    for rule in dict.fromkeys((*item.rules_in_force, *item.rules)):
        if rule not in item.rules:
            say(("  releases: ", "red"), one_line(rule))
        else:
            say(("  in force: " if rule in item.rules_in_force else "  enforces: ", "green"), one_line(rule))
    say_quoted("\n".join(item.preview))
    if item.warning:
        warn(f"  {item.warning}")


def say_decided(result: Decided) -> None:
    for decision in result.decisions:
        saved = f" as {decision.saved_as}" if decision.saved_as not in ("", decision.id) else ""
        say((decision.action, "green" if decision.ok else "yellow"), f" {decision.id}{saved}")
        say_candidates(decision.candidates)
        doubts = [doubt.name for doubt in decision.possible_contradictions]
        say_fields({"in force": "; ".join(decision.rules), "released": "; ".join(decision.released)})
        say_fields({"may contradict": doubts, "next": decision.next_step})
    if result.skipped:
        say(f"Left for you to look at, since they carry rules or a warning: {', '.join(result.skipped)}")
    elif not result.decisions:
        say("Nothing to decide.")
    if result.dry_run:
        say(DRY_RUN)


def say_candidates(listed: Iterable[Candidate]) -> None:
    for candidate in listed:
        say((f"  {candidate.id}  ", "dim"), one_line(candidate.text), (f"  {candidate.reason}".rstrip(), "dim"))


def walk(session: Session, ids: Sequence[str] = ()) -> None:
    """Put these items to the user, or else the whole inbox."""
    total = len(ids) or inbox(session, limit=0).count
    last = Undo()
    for number, item in enumerate(look_up(session, ids) if ids else _items(session), 1):
        say((f"\n{number} of {max(number, total)}", "dim"))
        say_item(item)
        choices = {choice.key: choice for choice in item.choices}
        meanings = {key: choice.label[0].lower() + choice.label[1:] for key, choice in choices.items()}
        correct = {"e": "correct and approve"} if item.correctable else {}
        undo = {"u": "undo the last decision"} if last else {}
        while (key := _ask({**meanings, **correct, **undo, "s": "skip", "q": "quit"})) == "u":
            _undo(session, last)
            undo = {}
        last = Undo()
        if key == "q":
            break
        try:
            if key in choices:
                _decide(last.watching(session), item, choices[key])
            elif key == "e" and (text := click.edit(item.text)):
                _decide(last.watching(session), item, item.choices[0], text.strip())
        except HoldtrueError as error:  # such as an item that changed meanwhile; the others can still be decided
            warn(str(error))
    left = inbox(session, limit=0).count
    say(f"\n{left} still waiting." if left else "Nothing waits.")


def _undo(session: Session, last: Undo) -> None:
    try:
        take_back(session, last)
        say("Undone. That item waits again.")
    except HoldtrueError as error:
        warn(str(error))


def _items(session: Session) -> Iterator[InboxItem]:
    """Each item once, read a page at a time. Those that were skipped stay at the head of the inbox."""
    passed: set[str] = set()
    while fresh := [item for item in inbox(session, limit=len(passed) + _PAGE).items if item.id not in passed]:
        passed.update(item.id for item in fresh)
        yield from with_previews(session, fresh)


def _decide(session: Session, item: InboxItem, choice: Choice, text: str | None = None) -> None:
    seen = {item.id: item.version}
    if choice.action == "reject":
        say_decided(reject(session, item.id, seen=seen))
        return
    attempt = partial(approve, session, item.id, to=choice.to, text=text, acknowledge=True, seen=seen)
    result = attempt(supersedes=choice.supersedes)
    if rivals := () if result.ok else result.decisions[0].candidates:
        replaced = []
        for rival in rivals:
            warn("It conflicts with:")
            say_candidates([rival])
            answer = _ask({"r": "replace that", "k": "keep both", "s": "skip"})
            if answer == "s":
                return
            if answer == "r":
                replaced.append(rival.id)
        result = attempt(supersedes=replaced, force=len(replaced) < len(rivals))
    say_decided(result)


def _ask(meanings: Mapping[str, str]) -> str:
    say(("  ".join(f"[{key}] {meaning}" for key, meaning in meanings.items()), "bold"))
    try:
        while (key := click.getchar().lower()) not in meanings:
            if not key:  # the terminal was closed
                raise click.Abort
    except EOFError:
        raise click.Abort from None
    return key
