"""Trying a rule on past tool calls, to see what it would have stopped."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import field, replace
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from holdtrue.clients.common.events import Ran, Touched
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store.secrets import Redactor
from holdtrue.guard.access import READ, WRITE, Access
from holdtrue.guard.project_lookup import Places
from holdtrue.guard.rules import parse_rule
from holdtrue.guard.script import resolve
from holdtrue.guard.verdict import Action, judge
from holdtrue.learning import transcripts
from holdtrue.learning.transcripts import Paths, Transcript
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import counted, one_line, shorten
from holdtrue.writing.inbox import review
from holdtrue.writing.inbox.cards import InboxItem

_LISTED, _LISTED_IN_THE_INBOX, _LONGEST_SHOWN = 20, 3, 200
_READ_FOR_THE_INBOX = 20_000_000  # bytes of the latest transcripts, since somebody waits for the page


class Stopped(Result, kw_only=True):
    call: str  # a command, or "read PATH" or "write PATH"
    times: int
    client: str  # these three are of the latest time
    date: str
    conversation: str


class Preview(Result, kw_only=True):
    rule: str
    conversations: int
    calls: int  # that were tried
    stopped: int
    matches: tuple[Stopped, ...] = field(metadata=ALWAYS)  # the most frequent first
    has_more: bool | None = None

    @property
    def summary(self) -> str:
        calls, conversations = counted(self.calls, "tool call"), counted(self.conversations, "past conversation")
        return f"`{self.rule}` would have stopped {self.stopped:,} of {calls} in {conversations}."


@operation
def preview_rule(
    session: Session,
    rule: str,
    paths: Paths = None,
    *,
    since: str | None = None,
    all_projects: bool = False,
    limit: int | None = None,
    project: Folder | None = None,
    progress: Progress | None = None,
) -> Preview:
    """What a rule would have stopped among the tool calls of past conversations. Nothing is run or saved."""
    session.require_user("read past conversations")
    parse_rule(limits.check_text("rule", rule))
    session, day = session.at(project), dates.argument("since", since)[:10]
    found = transcripts.find(session, paths, since=day, all_projects=all_projects)
    return _previews(session, [rule], found, day, limit or _LISTED, progress)[0]


@operation
def inbox(session: Session, *, limit: int | None = None, offset: int = 0, kind: str | None = None) -> review.Inbox:
    """What waits for a decision: `limit` items after the first `offset`, of one `kind` or all, and a count of all.

    A waiting rule comes with what it would have stopped in the latest conversations.
    """
    listed = review.inbox(session, limit=limit, offset=offset, kind=kind)
    return replace(listed, items=with_previews(session, listed.items))


def with_previews(session: Session, items: Sequence[InboxItem]) -> tuple[InboxItem, ...]:
    """These inbox items, each with a preview of the rules that it would add to this project."""
    here = session.project if review.in_person(session) and not session.member else None
    added = {
        item.id: [rule for rule in item.rules if rule not in item.rules_in_force and _is_well_formed(rule)]
        for item in items
        if here and item.project in ("", here.name)
    }
    rules = list(dict.fromkeys(rule for some in added.values() for rule in some))
    found = transcripts.find(session) if rules else []
    read_before = accumulate((transcript.size for transcript in found), initial=0)
    latest = [each for each, read in zip(found, read_before, strict=False) if read < _READ_FOR_THE_INBOX]
    if not latest:
        return tuple(items)
    previews = dict(zip(rules, _previews(session, rules, latest, "", _LISTED_IN_THE_INBOX, None), strict=True))
    return tuple(
        replace(item, preview=tuple(line for rule in added.get(item.id, ()) for line in _lines(previews[rule])))
        for item in items
    )


def _is_well_formed(rule: str) -> bool:
    try:
        return bool(parse_rule(rule))
    except HoldtrueError:
        return False


def _lines(preview: Preview) -> list[str]:
    return [preview.summary, *(f"{match.times} × {match.call} ({match.date})" for match in preview.matches)]


def _previews(
    session: Session,
    rules: Sequence[str],
    found: Sequence[Transcript],
    since: str,
    limit: int,
    progress: Progress | None,
) -> list[Preview]:
    broken_by = _judge(session, rules)
    calls = 0
    stopped: dict[str, dict[str, Stopped]] = {rule: {} for rule in rules}
    paused: set[tuple[str, Path]] = set()  # such a rule stops only the first call of a conversation
    for transcript, event in _tool_calls(found, since, progress):
        calls += 1
        kind, what = ("", event.command) if isinstance(event, Ran) else (WRITE if event.changed else READ, event.path)
        folder = _folder(transcript, event)
        for rule in broken_by(kind, what, folder):
            if (rule, transcript.path) in paused:
                continue
            if parse_rule(rule)[0] == "pause":
                paused.add((rule, transcript.path))
            shown = f"{kind} {what.removeprefix(folder + os.sep)}" if kind else what
            _count(stopped[rule], shorten(one_line(Redactor()(shown)), _LONGEST_SHOWN), transcript, event.at)
    return [
        Preview(
            rule="{} {}: {}".format(*parse_rule(rule)),
            conversations=transcripts.count(found),
            calls=calls,
            stopped=sum(match.times for match in matches.values()),
            matches=tuple(sorted(matches.values(), key=lambda match: (match.times, match.date), reverse=True)[:limit]),
            has_more=len(matches) > limit or None,
        )
        for rule, matches in stopped.items()
    ]


def _tool_calls(
    found: Sequence[Transcript], since: str, progress: Progress | None
) -> Iterator[tuple[Transcript, Ran | Touched]]:
    for transcript, events in transcripts.read_each(found, progress):
        for event in events:
            if isinstance(event, Ran | Touched) and (not since or transcript.date_of(event.at) >= since):
                yield transcript, event


def _folder(transcript: Transcript, event: Ran | Touched) -> str:
    return resolve(event.folder if isinstance(event, Ran) else "", transcript.folder or os.getcwd())


def _judge(session: Session, rules: Sequence[str]) -> Callable[[str, str, str], list[str]]:
    """The hook's own judgement, with these rules alone in force. Agents repeat themselves, so it is remembered."""
    book = {rule: {"rules": [rule], "project": "", "title": ""} for rule in rules}

    @lru_cache(maxsize=100)
    def places(folder: str) -> Places:
        return Places(str(session.home), folder, lambda unknown: None)

    @lru_cache(maxsize=2_000)
    def broken_by(kind: str, what: str, folder: str) -> list[str]:
        what, folder = what.replace("\0", ""), os.path.realpath(folder.replace("\0", ""))
        action = Action(folder, touched=[Access(kind, resolve(what, folder))]) if kind else Action(folder, what)
        return [objection.id for objection in judge(action, book, places(folder)) if objection.id]

    return broken_by


def _count(matches: dict[str, Stopped], call: str, transcript: Transcript, at: str) -> None:
    now = Stopped(
        call=call, times=0, client=transcript.client, date=transcript.date_of(at), conversation=transcript.conversation
    )
    before = matches.get(call, now)
    matches[call] = replace(max(before, now, key=lambda match: match.date), times=before.times + 1)
