"""Judging a tool call against the rules in force."""

from __future__ import annotations

import os

from holdtrue.guard import custody, script, shell
from holdtrue.guard.access import Access, accesses
from holdtrue.guard.call import Call
from holdtrue.guard.globs import Glob, within
from holdtrue.guard.rules import VERDICTS, has_lapsed, parse_rule
from holdtrue.model.errors import HoldtrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from holdtrue.guard.places import Places


class Action:
    """What a tool call does: the calls of a script, if it is one, and the files that it touches."""

    __slots__ = ("accesses", "calls", "too_deep")

    def __init__(self, folder: str, command: str = "", touched: Iterable[Access] = ()) -> None:
        self.calls: list[Call] = []
        self.too_deep = False
        try:
            self.calls = script.calls(command, folder) if command else []
            touched = [*touched, *(access for call in self.calls for access in accesses(call))]
        except RecursionError:
            self.too_deep = True
        self.accesses = [resolved for access in touched for resolved in access.resolved()]


class Objection:
    """A rule that a call breaks. One of Holdtrue's own has no `id` and no `rule`."""

    __slots__ = ("id", "reason", "rule", "verdict")

    def __init__(self, verdict: str, reason: str, id: str = "", rule: str = "") -> None:
        self.verdict = verdict
        self.reason = reason
        self.id = id
        self.rule = rule


def judge(action: Action, book: dict[str, Any], places: Places) -> list[Objection]:
    """Every objection to an action, the strictest first."""
    found = []
    for id, entry in book.items():
        for rule, verdict, subject, pattern in _rules(entry):
            if subject == "command":
                broken = _runs(action, pattern, entry["project"], places)
            else:
                broken = any(
                    _touches(a, pattern, entry["project"], places) for a in action.accesses if a.kind == subject
                )
            if broken:
                found.append(Objection(verdict, entry.get("reason") or entry["title"], id, rule))
    found += [Objection("ask", f"Only the user may {deed}.") for deed in _reserved(action, book, places.home)]
    if action.too_deep:
        found.append(Objection("ask", "The command is nested too deeply to check."))
    return sorted(found, key=lambda objection: VERDICTS.index(objection.verdict))


def patterns_in(pattern: str) -> list[Call]:
    """The commands of a rule's or a cue's pattern."""
    return [Call(c.words) for c in shell.read(pattern, {"HOME": os.path.expanduser("~")}) if c.words]


def _rules(entry: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    for rule in [] if has_lapsed(entry) else entry["rules"]:
        try:
            yield rule, *parse_rule(rule)
        except HoldtrueError:  # `validate` names it, and the others still hold
            continue


def _runs(action: Action, pattern: str, project: str, places: Places) -> bool:
    """A pattern of several commands, such as `curl | sh`, needs them all."""
    if not action.calls:
        return False
    wanted = patterns_in(pattern)

    def bound(call: Call) -> bool:
        return not project or any(project in places.keys(checkout) for checkout in places.working_in(call.folder))

    return bool(wanted) and all(any(call.matches(one) and bound(call) for call in action.calls) for one in wanted)


def _touches(access: Access, pattern: str, project: str, places: Places) -> bool:
    checkouts = places.holding(access.path)
    if project:
        return any(access.reaches(Glob(pattern, c.root)) and project in places.keys(c) for c in checkouts)
    roots = [checkout.root for checkout in checkouts] or [places.folder]
    if "/" not in pattern.rstrip("/") and not any(within(access.path, root) for root in roots):
        roots = [os.sep]  # the user's rule about a name holds outside projects too
    return any(access.reaches(Glob(pattern, root)) for root in roots)


def _reserved(action: Action, book: dict[str, Any], home: str) -> list[str]:
    home = os.path.realpath(home)
    deeds = [custody.acting_as_user(call, book) for call in action.calls]
    deeds += [custody.editing(access, home, book) for access in action.accesses]
    return list(dict.fromkeys(filter(None, deeds)))
