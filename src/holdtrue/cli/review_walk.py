"""Going through the inbox at a terminal, one key for each item."""

import sys
from collections.abc import Mapping

import click

from holdtrue.cli import console, review_views
from holdtrue.inbox.review import approve, inbox, reject
from holdtrue.inbox.waiting import Item
from holdtrue.model.errors import HoldtrueError
from holdtrue.session import Session

_OF_A_MEMORY = {"a": "it still holds", "r": "archive it"}
_MEANINGS = {
    "proposal": {"a": "approve", "l": "approve as a line", "r": "reject"},
    "due": _OF_A_MEMORY,
    "note": _OF_A_MEMORY,
    "unreviewed": {"a": "approve", "r": "archive it"},
}


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not console.wants_json()


def walk(session: Session) -> None:
    items = inbox(session).items
    for number, item in enumerate(items, 1):
        console.say((f"\n{number} of {len(items)}", "dim"))
        review_views.item(item)
        key = _ask({**_MEANINGS.get(item.kind, {"a": "approve", "r": "reject"}), "s": "skip", "q": "quit"})
        if key == "q":
            break
        try:
            _act(session, item, key)
        except HoldtrueError as error:  # such as an item that changed meanwhile; the others can still be decided
            console.say((str(error), "yellow"))
    left = inbox(session, limit=1).count
    console.say(f"\n{left} still waiting." if left else "Nothing waits.")


def _act(session: Session, item: Item, key: str) -> None:
    seen = {item.id: item.version}
    if key == "r":
        review_views.decided(reject(session, item.id, seen=seen))
    elif key != "s":
        result = approve(session, item.id, to="lines" if key == "l" else None, acknowledge=True, seen=seen)
        if rivals := () if result.ok else result.decisions[0].candidates:
            console.say(("It conflicts with:", "yellow"))
            review_views.candidates(rivals)
            choice = _ask({"r": "replace that", "k": "keep both", "s": "skip"})
            if choice == "s":
                return
            replaced = [rival.id for rival in rivals] if choice == "r" else None
            result = approve(session, item.id, supersedes=replaced, force=choice == "k", seen=seen)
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
