"""Going through the inbox at a terminal, one key for each item."""

import sys
from collections.abc import Iterator, Mapping, Sequence

import click

from holdtrue.core.session import Session
from holdtrue.learning.preview import with_previews
from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.cli import console, review_views
from holdtrue.writing.inbox.cards import Choice, InboxItem
from holdtrue.writing.inbox.review import Decided, approve, inbox, look_up, reject
from holdtrue.writing.undo import Undo, take_back

_PAGE = 50


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not console.wants_json()


def walk(session: Session, ids: Sequence[str] = ()) -> None:
    """Put these items to the user, or else the whole inbox."""
    total = len(ids) or inbox(session, limit=0).count
    last = Undo()
    for number, item in enumerate(look_up(session, ids) if ids else _items(session), 1):
        console.say((f"\n{number} of {max(number, total)}", "dim"))
        review_views.item(item)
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
            console.say((str(error), "yellow"))
    left = inbox(session, limit=0).count
    console.say(f"\n{left} still waiting." if left else "Nothing waits.")


def _undo(session: Session, last: Undo) -> None:
    try:
        take_back(session, last)
        console.say("Undone. That item waits again.")
    except HoldtrueError as error:
        console.say((str(error), "yellow"))


def _items(session: Session) -> Iterator[InboxItem]:
    """Each item once, read a page at a time. Those that were skipped stay at the head of the inbox."""
    passed: set[str] = set()
    while fresh := [item for item in inbox(session, limit=len(passed) + _PAGE).items if item.id not in passed]:
        passed.update(item.id for item in fresh)
        yield from with_previews(session, fresh)


def _decide(session: Session, item: InboxItem, choice: Choice, text: str | None = None) -> None:
    seen = {item.id: item.version}
    if choice.action == "reject":
        review_views.decided(reject(session, item.id, seen=seen))
        return

    def attempt(supersedes: tuple[str, ...], force: bool = False) -> Decided:
        return approve(
            session, item.id, to=choice.to, text=text, supersedes=supersedes, force=force, acknowledge=True, seen=seen
        )

    result = attempt(choice.supersedes)
    if rivals := () if result.ok else result.decisions[0].candidates:
        replaced = []
        for rival in rivals:
            console.say(("It conflicts with:", "yellow"))
            review_views.candidates([rival])
            answer = _ask({"r": "replace that", "k": "keep both", "s": "skip"})
            if answer == "s":
                return
            if answer == "r":
                replaced.append(rival.id)
        result = attempt(tuple(replaced), force=len(replaced) < len(rivals))
    review_views.decided(result)


def _ask(meanings: Mapping[str, str]) -> str:
    console.say(("  ".join(f"[{key}] {meaning}" for key, meaning in meanings.items()), "bold"))
    try:
        while (key := click.getchar().lower()) not in meanings:
            if not key:  # the terminal was closed
                raise click.Abort
    except EOFError:
        raise click.Abort from None
    return key
