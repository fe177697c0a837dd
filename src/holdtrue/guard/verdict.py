"""Judging a tool call against the rules in force."""

from __future__ import annotations

import os
import re

from holdtrue.guard import programs, script, shell, user_only
from holdtrue.guard.access import Access
from holdtrue.guard.globs import Glob, within
from holdtrue.guard.operands import accesses
from holdtrue.guard.rules import VERDICTS, has_lapsed, parse_rule, projects_of
from holdtrue.guard.script import Call
from holdtrue.model.checkout import Checkout
from holdtrue.model.errors import HoldtrueError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from holdtrue.guard.places import Places

_CURRENT_BRANCH = re.compile(r"HEAD|@|(?:\$\(|`)git (?:branch --show-current|(?:rev-parse|symbolic-ref) .*HEAD).")
_EVERY_BRANCH = frozenset(["--all", "--branches", "--mirror"])
_SECTION = re.compile(r'\[(\w+)(?: "(.*)")?\]')


class Action:
    """What a tool call does: the calls of a script, if it is one, and the files that it touches."""

    __slots__ = ("accesses", "calls", "command", "folder", "too_deep", "variables")

    def __init__(self, folder: str, command: str = "", touched: Iterable[Access] = ()) -> None:
        self.folder = folder
        self.command = command
        self.calls: list[Call] = []
        self.variables: dict[str, str] = {}
        self.too_deep = False
        try:
            self.calls = script.calls(command, folder, self.variables) if command else []
            touched = [*touched, *(access for call in self.calls for access in accesses(call))]
        except RecursionError:
            self.too_deep = True
        self.accesses = [resolved for access in touched for resolved in access.resolved()]


class Objection:
    """A rule that a call breaks. One of Holdtrue's own has no `id` and no `rule`."""

    __slots__ = ("id", "reason", "rule", "verdict", "way_round")

    def __init__(self, verdict: str, reason: str, id: str = "", rule: str = "", way_round: str = "") -> None:
        """`way_round` says how the call could do its work and keep the rule."""
        self.way_round = way_round
        self.verdict = verdict
        self.reason = reason
        self.id = id
        self.rule = rule


def judge(action: Action, book: dict[str, Any], places: Places) -> list[Objection]:
    """Every objection to an action, the strictest first."""
    found = []
    for id, entry in book.items():
        reason, projects = entry.get("reason") or entry["title"], projects_of(entry)
        for rule, verdict, subject, pattern in _rules(entry):
            if subject == "command" and _runs(action, pattern, projects, places):
                found.append(Objection(verdict, reason, id, rule))
            for access in (access for access in action.accesses if access.kind == subject):
                if glob := _touched(access, pattern, projects, places):
                    found.append(Objection(verdict, reason, id, rule, access.way_round(glob)))
                    break
    found += [Objection("ask", f"Only the user may {deed}.") for deed in _reserved(action, book, places.home)]
    if action.too_deep:
        found.append(Objection("ask", "The command is nested too deeply to check."))
    return sorted(found, key=lambda objection: VERDICTS.index(objection.verdict))


def patterns_in(pattern: str) -> list[Call]:
    """The commands of a rule's or a cue's pattern. One that is nested too deeply to read has none."""
    try:
        commands = shell.read(pattern, {"HOME": os.path.expanduser("~")})
    except RecursionError:
        return []
    return [_usual(Call(command.words)) for command in commands if command.words]


def _usual(pattern: Call) -> Call:
    """A pattern under its command's usual name. One that is only a program's name objects to that very spelling."""
    return (pattern.renamed(programs.SAME_COMMANDS) if pattern.operands else None) or pattern


def _rules(entry: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    for rule in [] if has_lapsed(entry) else entry["rules"]:
        try:
            yield rule, *parse_rule(rule)
        except HoldtrueError:  # `validate` names it, and the others still hold
            continue


def _runs(action: Action, pattern: str, projects: set[str], places: Places) -> bool:
    """A pattern of several commands, such as `curl | sh`, needs them all."""
    if not action.calls:
        return False
    wanted = patterns_in(pattern)

    def bound(call: Call) -> bool:
        return not projects or any(projects & places.keys(checkout) for checkout in places.working_in(call.folder))

    def runs(one: Call) -> bool:
        return any(_fits(call, one, action, places) and bound(call) for call in action.calls)

    return bool(wanted) and all(map(runs, wanted))


def _fits(call: Call, pattern: Call, action: Action, places: Places) -> bool:
    matches = call.matches(pattern)
    may_be_implied = not matches and call.action == pattern.action == "git push" and pattern.operands[1:]
    if may_be_implied and (checkout := places.around(call.folder)):
        matches = spelt_out(call, action.calls[: action.calls.index(call)], checkout, pattern).matches(pattern)
    return matches and (pattern.only_asks_for_help() or not call.only_asks_for_help())


def _touched(access: Access, pattern: str, projects: set[str], places: Places) -> Glob | None:
    """The pattern, placed where the access breaks it."""
    checkouts = places.holding(access.path)
    if projects:
        placed = ((Glob(pattern, checkout.root), checkout) for checkout in checkouts)
        return next((glob for glob, c in placed if access.reaches(glob) and projects & places.keys(c)), None)
    roots = [checkout.root for checkout in checkouts] or [places.folder]
    if "/" not in pattern.rstrip("/") and not any(within(access.path, root) for root in roots):
        roots = [os.sep]  # the user's rule about a name holds outside projects too
    return next(filter(access.reaches, (Glob(pattern, root) for root in roots)), None)


def _reserved(action: Action, book: dict[str, Any], home: str) -> list[str]:
    home = os.path.realpath(home)
    deeds = [user_only.acting_as_user(call, book) for call in action.calls]
    deeds.append(user_only.trusting(action.calls, action.variables))
    deeds += [user_only.editing(access, home, book) for access in action.accesses]
    return list(dict.fromkeys(filter(None, deeds)))


def spelt_out(push: Call, before: list[Call], checkout: Checkout, pattern: Call) -> Call:
    """The push, naming its remote and its branches. `before` is what the same script runs first."""
    branch, settings = _branch_after(before, checkout), _settings(checkout)
    remote, *refs = push.operands[1:] or [""]
    choices = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    remote = remote or next((settings[name] for name in choices if name in settings), "origin")
    is_unknown = not branch and all(map(_CURRENT_BRANCH.fullmatch, refs))
    if push.flags & _EVERY_BRANCH or is_unknown:
        refs = pattern.operands[1:]
    elif not refs and "--tags" not in push.flags:
        follows_upstream = settings.get("push.default") in ("upstream", "tracking")
        refs = [settings.get(f"branch.{branch}.merge", branch) if follows_upstream else branch]
    named = [branch if _CURRENT_BRANCH.fullmatch(ref) else ref.removeprefix("refs/heads/") for ref in refs]
    return Call(["git", "push", *push.flags - {"--repo", "-o", "--push-option"}, "--", remote, *named], push.folder)


def _branch_after(calls: list[Call], checkout: Checkout) -> str:
    branch = checkout.branch()
    for call in calls:
        if call.action in ("git checkout", "git switch") and "--" not in call.words:
            target = next(iter([*call.given("-b", "-B"), *call.operands[1:]]), branch)
            restores_a_file = call.action == "git checkout" and os.path.isfile(os.path.join(call.folder, target))
            branch = branch if restores_a_file or target == "." else target
    return branch


def _settings(checkout: Checkout) -> dict[str, str]:
    """The user's and the repository's git settings, by names such as `branch.main.remote`."""
    settings, section = {}, ""
    for path in (os.path.expanduser("~/.gitconfig"), os.path.join(checkout.common, "config")):
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                for line in map(str.strip, file):
                    if heading := _SECTION.match(line):
                        section = ".".join(filter(None, (heading[1].lower(), heading[2])))
                    elif "=" in line:
                        name, _, value = line.partition("=")
                        settings[f"{section}.{name.strip().lower()}"] = value.strip()
    return settings
