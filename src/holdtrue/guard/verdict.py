"""Judging a tool call against the rules in force."""

import os
import re
from collections.abc import Iterable, Iterator

from holdtrue.guard import programs, script, shell, user_only
from holdtrue.guard.access import Access
from holdtrue.guard.globs import Glob, within
from holdtrue.guard.operands import accesses
from holdtrue.guard.project_lookup import Places
from holdtrue.guard.rules import VERDICTS, Book, has_lapsed, parse_rule, projects_of
from holdtrue.guard.script import Call
from holdtrue.model.checkout import Checkout, ask_git
from holdtrue.model.errors import HoldtrueError

_CURRENT_BRANCH = r"HEAD|@|(?:\$\(|`)git (?:branch --show-current|(?:rev-parse|symbolic-ref) .*HEAD)."
_EVERY_BRANCH = frozenset(["--all", "--branches", "--mirror"])
_TOO_LARGE = "A folder that this call goes through is too large to check."


class Action:
    """What a tool call does: the calls of a script, if it is one, and the files that it touches."""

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

    def __init__(self, verdict: str, reason: str, id: str = "", rule: str = "", way_round: str = "") -> None:
        """`way_round` says how the call could do its work and keep the rule."""
        self.verdict = verdict
        self.reason = reason
        self.id = id
        self.rule = rule
        self.way_round = way_round


def judge(action: Action, book: Book, places: Places) -> list[Objection]:
    """Every objection to an action, the strictest first."""
    found = []
    for id, rule, verdict, subject, pattern in _rules_in(book):
        reason, projects = book[id].get("reason") or book[id]["title"], projects_of(book[id])
        if subject == "command" and _runs(action, pattern, projects, places):
            found.append(Objection(verdict, reason, id, rule))
        try:
            for access in (access for access in action.accesses if access.kind == subject):
                if glob := _touched(access, pattern, projects, places):
                    found.append(Objection(verdict, reason, id, rule, access.way_round(glob)))
                    break
        except TimeoutError:  # so it may break the rule
            found.append(Objection(verdict.replace("deny", "ask"), _TOO_LARGE, id, rule, "Name a smaller one."))
    found += [Objection("ask", f"Only the user may {deed}.") for deed in _users_own(action, book, places.home)]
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


def _rules_in(book: Book) -> Iterator[tuple[str, str, str, str, str]]:
    for id, entry in book.items():
        for rule in [] if has_lapsed(entry) else entry["rules"]:
            try:
                yield id, rule, *parse_rule(rule)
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
        matches = _push_spelt_out(call, action.calls[: action.calls.index(call)], checkout, pattern).matches(pattern)
    return matches and (pattern.only_asks_for_help() or not call.only_asks_for_help())


def _push_spelt_out(push: Call, before: list[Call], checkout: Checkout, pattern: Call) -> Call:
    """The push, with the remote and the branches that git would fill in. `before` is what the script runs first."""
    branch, config = _branch_after(before, checkout), ask_git(checkout.root, "config", "--list")
    settings = dict(line.partition("=")[::2] for line in config.splitlines())
    remote, *refs = push.operands[1:] or [""]
    choices = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
    remote = remote or next((settings[name] for name in choices if name in settings), "origin")
    is_unknown = not branch and all(re.fullmatch(_CURRENT_BRANCH, ref) for ref in refs)
    if push.flags & _EVERY_BRANCH or is_unknown:
        refs = pattern.operands[1:]
    elif not refs and "--tags" not in push.flags:
        follows_upstream = settings.get("push.default") in ("upstream", "tracking")
        refs = [settings.get(f"branch.{branch}.merge", branch) if follows_upstream else branch]
    named = [branch if re.fullmatch(_CURRENT_BRANCH, ref) else ref.removeprefix("refs/heads/") for ref in refs]
    return Call(["git", "push", *push.flags - {"--repo", "-o", "--push-option"}, "--", remote, *named], push.folder)


def _branch_after(calls: list[Call], checkout: Checkout) -> str:
    branch = checkout.branch()
    for call in calls:
        if call.action in ("git checkout", "git switch") and "--" not in call.words:
            target = next(iter([*call.given("-b", "-B"), *call.operands[1:]]), branch)
            restores_a_file = call.action == "git checkout" and os.path.isfile(os.path.join(call.folder, target))
            branch = branch if restores_a_file or target == "." else target
    return branch


def _touched(access: Access, pattern: str, projects: set[str], places: Places) -> Glob | None:
    """The pattern, placed where the access breaks it."""
    checkouts = places.holding(access.path)
    if projects:
        if access.deep:  # looking into a folder costs more than looking up its project
            checkouts = [checkout for checkout in checkouts if projects & places.keys(checkout)]
        placed = ((Glob(pattern, checkout.root), checkout) for checkout in checkouts)
        return next((glob for glob, c in placed if access.reaches(glob) and projects & places.keys(c)), None)
    roots = [checkout.root for checkout in checkouts] or [places.folder]
    if "/" not in pattern.rstrip("/") and not any(within(access.path, root) for root in roots):
        roots = [os.sep]  # the user's rule about a name holds outside projects too
    return next(filter(access.reaches, (Glob(pattern, root) for root in roots)), None)


def _users_own(action: Action, book: Book, home: str) -> list[str]:
    home = os.path.realpath(home)
    deeds = [user_only.acting_as_user(call, book) for call in action.calls]
    deeds.append(user_only.trusting(action.calls, action.variables))
    deeds += [user_only.editing(access, home, book) for access in action.accesses]
    return list(dict.fromkeys(filter(None, deeds)))
