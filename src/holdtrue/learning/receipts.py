"""What reached the agents: the usage ledger, grouped into sessions, checked against transcripts and summed up."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import field
from pathlib import Path
from typing import Any

from holdtrue.core import lookup
from holdtrue.core.session import Session, operation
from holdtrue.guard import usage
from holdtrue.guard.usage import EDGE_WORDS, checksum, words
from holdtrue.learning import transcripts
from holdtrue.learning.reader import books
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import switched_off
from holdtrue.model.result import ALWAYS, Result
from holdtrue.retrieval.reminders import verdicts

GAP_SECONDS = 30 * 60
UNKNOWN = "unknown"
_DEFAULT_SESSIONS = 3
_WAYS = {"guard": "reminder", "code": "reminder", "rule": "rule check"}  # a brief or recall goes by its own name
TYPED = "recall (command line)"
_TITLE_ONLY = "brief (title only)"
_FINGERPRINT = ("words", "all", "head", "tail")

Event = dict[str, Any]

Fingerprint = dict[str, Any]

_WRAPPER = re.compile(r"</?(?:system-reminder|persisted-output)>")

DAYS = 30
_NAMED = 3  # memories, for each verdict


class Injection(Result, kw_only=True):
    """A brief or a reminder. `cut` says that we left memories out; `delivery` what the client then did."""

    at: str
    surface: str
    agent: str = ""
    subagent: str = ""
    moment: str = ""  # of a reminder: prompt, command, edit, failure or file
    memories: tuple[str, ...] | str = field(metadata=ALWAYS)
    tokens: int | str
    cut: bool | str | None = None
    delivery: str  # whole, truncated, missing or unverified


class RuleCheck(Result):
    at: str
    verdict: str  # pause, ask or deny
    rule: str
    memories: tuple[str, ...] | str


class Given(Result, kw_only=True):
    id: str
    title: str = ""
    count: int
    via: tuple[str, ...] = ()  # how it came, such as "brief (truncated)", "recall" or "reminder (command)"
    explain: str
    forget: str  # empty for a part of an instruction file, which is changed in that file


class SessionReceipt(Result, kw_only=True):
    """One session: events in one project with no gap over 30 minutes."""

    start: str
    end: str
    project: str
    surfaces: tuple[str, ...]
    agents: tuple[str, ...]
    briefs: tuple[Injection, ...]
    recalls: int
    typed_recalls: int | None = None  # those of them that were made at the command line
    guard_reminders: tuple[Injection, ...]
    code_reminders: tuple[Injection, ...]
    rule_checks: tuple[RuleCheck, ...]
    memories: tuple[Given, ...]
    never_arrived: tuple[Given, ...] = ()  # sent only in what the client dropped


class Counted(Result):
    id: str
    title: str
    count: int


class UsageSummary(Result, kw_only=True):
    """Over the last `days`, in all projects."""

    days: int = DAYS
    reminders: int  # memories shown by one
    helped: int
    noise: int
    reminder_tokens: int
    brief_tokens: int
    recall_tokens: int
    reader_tokens: int  # spent on jobs, and given to no agent
    most_helpful: tuple[Counted, ...] = ()
    noisiest: tuple[Counted, ...] = ()

    @property
    def tokens(self) -> int:
        return self.reminder_tokens + self.brief_tokens + self.recall_tokens


class Receipt(Result, kw_only=True):
    sessions: tuple[SessionReceipt, ...] = field(metadata=ALWAYS)  # newest first
    summary: UsageSummary | None = None
    team: tuple[Result, ...] = ()  # in a workspace, the totals over all members' agents
    memory: str = ""
    has_more: bool = False
    note: str = ""


@operation
def receipt(
    session: Session, *, sessions: int | None = None, memory: str | None = None, titles: int | None = None
) -> Receipt:
    """The last few sessions. With `memory`, every session that received it, showing only the events that gave it.

    `titles` bounds how many of each session's memories have their title looked up.
    """
    if sessions is not None and sessions < 1:
        raise HoldtrueError("bad_sessions", f"There can't be {sessions} sessions.", "Ask for 1 or more.")
    session.refresh()
    events = sorted(filter(_is_dated, usage.events(str(session.home))), key=lambda event: event["at"])
    groups = _grouped(events)
    if session.narrowed and session.project:
        groups = [group for group in groups if session.project.name in _distinct(group, "project")]
    id = memory or ""
    if id and not any(id in _ids(event) for event in events):  # the ledger still knows one whose file is gone
        id = lookup.require(session, id).record.id
    ledger = _Ledger(session, events, id, titles)
    if id:
        groups = [group for group in groups if any(id in _ids(event) and ledger.arrived(event) for event in group)]
    shown = groups[: sessions or (len(groups) if id else _DEFAULT_SESSIONS)]
    nobody = "No agent of yours" if session.member else "No agent"
    note = "" if groups else f"{nobody} has received {'it' if id else 'anything yet'}."
    return Receipt(
        sessions=tuple(map(ledger.session_of, shown)),
        summary=None if id else value(session),
        team=tuple(session.uses_by_team(id)),
        memory=id,
        has_more=len(shown) < len(groups),
        note="HOLDTRUE_USAGE is off, so nothing new is recorded." if switched_off("USAGE") else note,
    )


def _grouped(events: Sequence[Event]) -> list[list[Event]]:
    """Newest first. An event that names no project joins the work going on at the time."""
    groups: list[list[Event]] = []
    running: dict[str, list[Event]] = {}
    for event in events:
        running = {name: group for name, group in running.items() if event["at"] - group[-1]["at"] <= GAP_SECONDS}
        project = str(event.get("project", "")) or next(reversed(running), "")
        group = running.pop(project, None) or running.pop("", None) or []
        if not group:
            groups.append(group)
        group.append(event)
        running[project] = group
    return sorted(groups, key=lambda group: group[-1]["at"], reverse=True)


class _Ledger:
    def __init__(self, session: Session, events: Sequence[Event], only: str, titles: int | None) -> None:
        self.catalog = session.catalog
        self.view = session.view().of("memory", "page", "source", "line", "edge", "instruction").with_retired()
        self.titles = titles
        self.only = only
        self.unjudged: dict[tuple[Path, str] | None, list[Event]] = {}
        for event in events:
            self.unjudged.setdefault(_receiver(event), []).append(event)
        self.verdicts: dict[int, str] = {}

    def session_of(self, group: Sequence[Event]) -> SessionReceipt:
        events = [event for event in group if not self.only or self.only in _ids(event)]
        of = {kind: [e for e in events if e["event"] == kind] for kind in ("brief", "recall", "guard", "code", "rule")}
        received = self._listed([event for event in events if self.arrived(event)])
        missed = self._listed([event for event in events if not self.arrived(event)])
        return SessionReceipt(
            start=_time(group[0]),
            end=_time(group[-1]),
            project=next(iter(_distinct(group, "project")), UNKNOWN),
            surfaces=_distinct(events, "surface") or (UNKNOWN,),
            agents=_distinct(events, "agent"),
            briefs=tuple(map(self._injection, of["brief"])),
            recalls=len(of["recall"]),
            typed_recalls=sum(event.get("surface") == "cli" for event in of["recall"]) or None,
            guard_reminders=tuple(map(self._injection, of["guard"])),
            code_reminders=tuple(map(self._injection, of["code"])),
            rule_checks=tuple(
                RuleCheck(_time(e), str(e.get("verdict", UNKNOWN)), str(e.get("rule", "")), _memories(e))
                for e in of["rule"]
            ),
            memories=tuple(received.values()),
            never_arrived=tuple(given for id, given in missed.items() if id not in received),
        )

    def arrived(self, event: Event) -> bool:
        """As far as we know: only a transcript can show that something did not."""
        return self._delivery(event) != "missing"

    def _listed(self, events: Sequence[Event]) -> dict[str, Given]:
        """By id, the memories of these events, the most often given first."""
        ways: dict[str, list[str]] = {}
        for event in events:
            way = self._way(event)
            for id in _ids(event):
                if self.only in ("", id):
                    ways.setdefault(id, []).append(way if id in _ids(event, "ids") else _TITLE_ONLY)
        ranked = sorted(ways, key=lambda id: -len(ways[id]))
        return {id: self._given(id, ways[id], rank) for rank, id in enumerate(ranked)}

    def _way(self, event: Event) -> str:
        notes = (str(event.get("moment", "")), "truncated" if self._delivery(event) == "truncated" else "")
        if event["event"] == "recall" and event.get("surface") == "cli":
            return TYPED
        way = _WAYS.get(event["event"], str(event["event"]))
        return f"{way} ({', '.join(filter(None, notes))})" if any(notes) else way

    def _injection(self, event: Event) -> Injection:
        return Injection(
            at=_time(event),
            surface=str(event.get("surface", UNKNOWN)),
            agent=str(event.get("agent", "")),
            subagent=str(event.get("subagent", "")),
            moment=str(event.get("moment", "" if event["event"] == "brief" else UNKNOWN)),
            memories=_memories(event),
            tokens=event.get("tokens", UNKNOWN),
            cut=event.get("cut", UNKNOWN if event["event"] == "brief" else None),
            delivery=self._delivery(event),
        )

    def _delivery(self, event: Event) -> str:
        """All that went into one conversation is judged at once, whichever session that falls in."""
        if (receiver := _receiver(event)) and (sent := self.unjudged.pop(receiver, None)):
            received = transcripts.injections(*receiver)
            if received is not None:
                verdicts = judge([each["fingerprint"] for each in sent], received)
                self.verdicts.update(zip(map(id, sent), verdicts, strict=True))
        return self.verdicts.get(id(event), "unverified")

    def _given(self, id: str, ways: Sequence[str], rank: int) -> Given:
        """The title is looked up now. The ledger holds no text, so a purged memory has none."""
        entry = self.catalog.get(self.view, id) if self.titles is None or rank < self.titles else None
        return Given(
            id=id,
            title=entry.record.name if entry else "",
            count=len(ways),
            via=tuple(dict.fromkeys(ways)),
            explain=f"holdtrue review explain {id}",
            forget="" if entry and entry.record.kind == "instruction" else f"holdtrue forget {id}",
        )


def _is_dated(event: Event) -> bool:
    return isinstance(event["at"], int | float) and 0 <= event["at"] < 2**36


def _receiver(event: Event) -> tuple[Path, str] | None:
    """The transcript and the sub-agent that an injection went to, if it can be checked there."""
    marks, transcript = event.get("fingerprint"), event.get("transcript")
    is_whole = isinstance(marks, dict) and all(isinstance(marks.get(key), int) for key in _FINGERPRINT)
    is_checkable = is_whole and isinstance(transcript, str) and event["event"] != "rule"
    return (Path(event["transcript"]), str(event.get("subagent", ""))) if is_checkable else None


def _ids(event: Event, *keys: str) -> tuple[str, ...]:
    """What an event gave, and what it only named."""
    lists = (event.get(key) for key in keys or ("ids", "titles"))
    return tuple(str(id) for ids in lists if isinstance(ids, list) for id in ids)


def _memories(event: Event) -> tuple[str, ...] | str:
    return _ids(event, "ids") if "ids" in event else UNKNOWN


def _time(event: Event) -> str:
    return dates.from_epoch(event["at"])


def _distinct(events: Iterable[Event], key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(event[key]) for event in events if event.get(key)))


def judge(sent: Sequence[Fingerprint], received: Sequence[str]) -> list[str]:
    """`whole`, `truncated` or `missing` for each text sent. A text received vouches for only one of them."""
    verdicts = ["missing"] * len(sent)
    unclaimed = [_Received(text) for text in received]
    for verdict, claim in (("whole", _Received.claim_whole), ("truncated", _Received.claim_part)):
        for number, fingerprint in enumerate(sent):
            if verdicts[number] == "missing" and any(claim(text, fingerprint) for text in unclaimed):
                verdicts[number] = verdict
    return verdicts


class _Received:
    """A text that the model got. A client may have joined several hooks' texts into one."""

    def __init__(self, text: str) -> None:
        self.words = words(_WRAPPER.sub(" ", text))
        self.claimed: set[int] = set()
        self._starts: dict[int, dict[int, list[int]]] = {}

    def claim_whole(self, fingerprint: Fingerprint) -> bool:
        """Every word must be there: Codex cuts the middle, so a start and an end prove nothing."""
        length = fingerprint["words"]
        for start in self._find(fingerprint, "head"):
            if checksum(self.words[start : start + length]) == fingerprint["all"]:
                self.claimed.update(range(start, start + length))
                return True
        return False

    def claim_part(self, fingerprint: Fingerprint) -> bool:
        if found := self._find(fingerprint, "head") or self._find(fingerprint, "tail"):
            self.claimed.update(range(len(self.words)))
        return bool(found)

    def _find(self, fingerprint: Fingerprint, edge: str) -> list[int]:
        width = min(EDGE_WORDS, fingerprint["words"])
        if width not in self._starts:
            starts = self._starts[width] = {}
            for start in range(len(self.words) - width + 1):
                starts.setdefault(checksum(self.words[start : start + width]), []).append(start)
        return [start for start in self._starts[width].get(fingerprint[edge], ()) if start not in self.claimed]


def value(session: Session) -> UsageSummary:
    """Whether memory earns its place: what agents were given lately, what that cost, and what was said of it."""
    since, view = time.time() - DAYS * 86_400, session.view().of("memory", "page", "line").with_retired()
    events = [event for event in usage.events(str(session.home)) if _is_dated(event) and event["at"] >= since]
    reminders = [event for event in events if event["event"] in verdicts.REMINDER_EVENTS]
    said = [(id, each) for id, given in verdicts.BUCKET.items(session.journal).items() for each in given]
    helped, noise = (
        Counter(id for id, each in said if each.verdict == verdict and each.at >= since)
        for verdict in (verdicts.HELPED, verdicts.NOISE)
    )

    def tokens(events: Iterable[Event]) -> int:
        return sum(event["tokens"] for event in events if isinstance(event.get("tokens"), int))

    def most(counts: Counter[str]) -> tuple[Counted, ...]:
        found = ((session.catalog.get(view, id), count) for id, count in counts.most_common(_NAMED))
        return tuple(Counted(entry.record.id, entry.record.name, count) for entry, count in found if entry)

    return UsageSummary(
        reminders=sum(len(_ids(event, "ids")) for event in reminders),
        helped=helped.total(),
        noise=noise.total(),
        reminder_tokens=tokens(reminders),
        brief_tokens=tokens(event for event in events if event["event"] == "brief"),
        recall_tokens=tokens(event for event in events if event["event"] == "recall" and event.get("surface") != "cli"),
        reader_tokens=books.spent(session, DAYS),
        most_helpful=most(helped),
        noisiest=most(noise),
    )
