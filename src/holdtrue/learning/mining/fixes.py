"""Fixes: a command failed, others ran, and then it passed.

A failure that went away by an edit was a bug in the code, and one that went away by itself was chance. Neither will
help next time. What will is a change to the machine (a service started, a file generated), or to the way of calling.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from holdtrue.clients.common.events import Ran
from holdtrue.core.index.terms import terms
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning.mining import commands
from holdtrue.learning.mining.commands import Command, error_line, lasting_part
from holdtrue.model.result import Frozen
from holdtrue.model.text import one_line, shorten

# The worth of a fix that ...
_STANDS_ALONE, _MAY_BE_THE_CAUSE, _PROVES_LITTLE = 0.75, 0.5, 0.25
_PATIENCE = 25  # commands and edits, after which a pass is no longer put down to them
_MOST_REMEDIES, _LONGEST_SHOWN = 3, 200
# Flags that make a command pass by doing less, or by taking what it finds for right.
_DODGES = re.compile(
    r"-[aAktu]|-run|--(?:auto-?correct|grep|filter|only|deselect|exclude|skip|ignore|update|force|fix|no-verify|pass"
    r"|allow-empty|dry-run|help|lf|last-failed|test-?[nN]ame).*"
)
_ONLY_FOR_SHOW = re.compile(
    r"-[vqsxr]|--(?:verbose|quiet|silent|tb|reporter|(?:no-)?colou?r|progress|debug|info|stacktrace|no-?capture|rm)"
)
# It is written to the project's manifest, so the failure won't come back.
_ADDS_A_DEPENDENCY = re.compile(
    r"(?:npm|pnpm|yarn|bun|uv|poetry|cargo|bundle|go|composer) (?:add|get|require|i|install) \S"
)
# Otherwise a pass in another folder is a pass of other code.
_LACKS_A_FILE = re.compile(
    r"(?i)no such file|enoent|not (?:find|found|read)|no \S+(?: \S+)? found|missing script|no rule"
)
_ONLY_THIS_ONCE = re.compile(r"^(?:kill N|mkdir|touch|mv)\b")


class Fix(Frozen):
    text: str
    quote: str
    error: str  # the words by which the failure will be recognised
    effect: str  # of the remedy, the same however it is spelt
    worth: float


@dataclass
class _Failure:
    """A command that failed, and what has been done since."""

    command: Command
    output: str
    redactor: Redactor
    earlier_fixes: list[Fix]  # of the errors that it had before this one; they count once it passes
    remedies: list[Command] = field(default_factory=list)
    seemed_useless: list[Command] = field(default_factory=list)  # but a service may only have been slow to start
    edited: bool = False
    steps: int = 0

    @cached_property
    def error(self) -> str:
        return error_line(self.redactor(self.output))

    def is_tried_again_by(self, command: Command) -> bool:
        """A remedy is often tried out on a part of the work only."""
        failed, now = self.command.target, command.target
        if not (failed and now):
            return False
        tries_a_remedy = bool(self.remedies) and not command.prepares and commands.is_a_part(failed, self.output, now)
        return tries_a_remedy or commands.is_a_retry(failed, self.output, now)


class Fixes:
    """Is told of a conversation's commands and edits, in order."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._open: list[_Failure] = []

    def edited(self) -> None:
        for failure in self._open:
            failure.edited = True
            failure.steps += 1

    def ran(self, ran: Ran) -> Iterator[Fix]:
        self._open = [failure for failure in self._open if failure.steps < _PATIENCE]
        if ran.status is None or not (ran.status or self._open or "|" in ran.command):
            return
        command = Command(self._redactor(ran.command))
        failed = command.has_failed(ran)
        before = next((each for each in self._open if each.is_tried_again_by(command)), None)
        others = [failure for failure in self._open if failure is not before]
        for failure in others:
            _note(failure, command, failed)
        if failed and command.target:
            self._open = [*others, _failed_again(before, _Failure(command, ran.output, self._redactor, []))]
        elif before and command.proves_a_pass(ran) and not _dodges(before.command, command):
            self._open = others
            yield from before.earlier_fixes
            yield from _fix(before, command)


def _failed_again(before: _Failure | None, now: _Failure) -> _Failure:
    """With another error, what was done in between got it further. With the same one, it did not."""
    if not before:
        return now
    now.earlier_fixes = before.earlier_fixes
    if fixes := list(_fix(before, now.command)):
        if lasting_part(before.error) != lasting_part(now.error):
            now.earlier_fixes = [*before.earlier_fixes, *fixes]
        elif not before.edited:
            now.seemed_useless = before.remedies or before.seemed_useless
    return now


def _note(failure: _Failure, command: Command, failed: bool) -> None:
    failure.steps += 1
    if command.edits:
        failure.edited = True
    elif command.effect and not failed and command.effect not in (each.effect for each in failure.remedies):
        failure.remedies.append(command)


def _new_flags(failed: Command, now: Command) -> set[str]:
    return commands.flags(now.target) - commands.flags(failed.target) if now.target and failed.target else set()


def _dodges(failed: Command, now: Command) -> bool:
    return any(map(_DODGES.fullmatch, _new_flags(failed, now)))


def _differences(failure: _Failure, now: Command) -> set[str]:
    """What is new in the way of calling."""
    failed = failure.command
    if not (failed.target and now.target):
        return set()
    flags = {flag for flag in _new_flags(failed, now) if not _ONLY_FOR_SHOW.fullmatch(flag)}
    wrapper = {now.target.action} if now.target.words[0] != failed.target.words[0] else set()
    folders = now.folders - failed.folders if _LACKS_A_FILE.search(failure.output) else set()
    return flags | wrapper | folders | (now.preparation - failed.preparation)


def _fix(failure: _Failure, now: Command) -> Iterator[Fix]:
    differences = _differences(failure, now)
    remedies = failure.remedies or ([] if differences or failure.edited else failure.seemed_useless)
    remedies = [each for each in remedies if each.shown not in now.shown]
    remedies = [each for each in remedies if not each.only_builds] or ([] if differences else remedies)
    shown = [each.shown for each in (failure.command, *remedies, *([now] if differences else ()))]
    if not (remedies or differences) or len(remedies) > _MOST_REMEDIES or not lasting_part(failure.error):
        return
    if any(len(line) > _LONGEST_SHOWN or "\n" in line for line in shown):
        return
    failing, *steps = map(_as_code, shown)
    advice = [f"run {step}" if at < len(remedies) else f"run it as {step}" for at, step in enumerate(steps)]
    effect = " && ".join([*(remedy.effect for remedy in remedies), *sorted(differences)])
    yield Fix(
        text=f'If {failing} fails with "{failure.error}", {", then ".join(advice)}.',
        quote=shorten(one_line(f"{failing} failed: {failure.error}. It got past that after {', '.join(steps)}."), 500),
        error=lasting_part(failure.error),
        effect=effect,
        worth=_worth(failure, effect),
    )


def _worth(failure: _Failure, effect: str) -> float:
    if _ADDS_A_DEPENDENCY.match(effect):
        return _PROVES_LITTLE
    if failure.edited:  # the edit is the likelier cure, unless the error names what the remedy is about
        return _MAY_BE_THE_CAUSE if set(terms(failure.error)) & set(terms(effect)) else _PROVES_LITTLE
    return _MAY_BE_THE_CAUSE if _ONLY_THIS_ONCE.match(effect) else _STANDS_ALONE


def _as_code(line: str) -> str:
    return f"`` {line} ``" if "`" in line else f"`{line}`"
