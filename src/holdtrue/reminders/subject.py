"""What a moment is about: the words to look for, and the text whose meaning is compared."""

from __future__ import annotations

import re

from holdtrue.guard import output, programs, routine
from holdtrue.guard.call import Call
from holdtrue.guard.script import fed, inline_code
from holdtrue.guard.verdict import Action
from holdtrue.reminders.moment import COMMAND, FAILURE, PROMPT, Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


# The middle of a long prompt is something pasted. Meaning is taken from less, since its cost grows with the text.
_PROMPT_WORDS_CHARS, _PROMPT_MEANING_CHARS = 2_000, 300  # at each end
_FAILURE_MEANING_CHARS = 220
_OUTPUT_CHARS = 20_000
_COMMAND_CHARS = 200
_MOST_CALLS = 8
_MESSAGE_FLAGS = ("--message", "--body", "--title")  # what follows says what was done, and not what the command does
_SETTING = r"(?<!\S)[A-Z][A-Z_]+=\w{0,20}(?= )"  # of the environment: CGO_ENABLED=1
_INTERPRETERS = (*programs.INTERPRETERS, "php", "deno")
_RUNNERS = ("xcrun", "arch")  # besides the wrappers that rules see through


class Subject:
    """`calls` are those of a command that do more than look around."""

    def __init__(self, words: str, gist: str, calls: Sequence[Call] = (), output: str = "") -> None:
        self.words = words
        self.gist = gist
        self.calls = calls
        self.output = output
        self.programs = () if output else [call.program for call in calls]  # weighed apart from the other words


def of(moment: Moment) -> Subject | None:
    """None where only an exact match may remind: at an edit, or at a command that only looks around."""
    if moment.kind == PROMPT:
        return Subject(output.ends(moment.text, _PROMPT_WORDS_CHARS), output.ends(moment.text, _PROMPT_MEANING_CHARS))
    calls = _acting_calls(moment) if moment.kind in (COMMAND, FAILURE) else []
    if moment.kind == COMMAND and calls:
        settings = re.findall(_SETTING, moment.command[:_COMMAND_CHARS]) if "=" in moment.command else []
        command = " ".join([*settings, " && ".join(dict.fromkeys(map(_spoken, calls)))])[:_COMMAND_CHARS]
        return Subject(command, command, calls)
    has_failed = moment.kind == FAILURE and (moment.status_known or output.looks_failed(moment.text))
    if has_failed and (lines := "\n".join(output.telling_lines(moment.text))):
        return Subject(
            lines, _without_places(lines)[:_FAILURE_MEANING_CHARS], calls, output.ends(moment.text, _OUTPUT_CHARS)
        )
    return None


def _acting_calls(moment: Moment) -> list[Call]:
    """Of `sudo make install`, only the `make`: a wrapper is listed just before the call that it wraps."""
    calls = Action(moment.folder, moment.command).calls
    innermost = [call for call, after in zip(calls, [*calls[1:], None], strict=False) if not _wraps(call, after)]
    scripts = filter(None, map(_as_script, innermost))
    return [call for call in scripts if not routine.only_looks(call)][:_MOST_CALLS]


def _wraps(call: Call, after: Call | None) -> bool:
    return after is not None and (after.command is call.command or call.program in programs.SHELLS)


def _as_script(call: Call) -> Call | None:
    """`python manage.py migrate` as a call of manage.py. None for code that is given inline."""
    if call.program not in (*_INTERPRETERS, *_RUNNERS):
        return call
    if not call.operands or call.operands[0] not in call.words or " " in call.operands[0] or inline_code(call):
        return None
    return Call(call.words[call.words.index(call.operands[0]) :], call.folder, call.command)


def _spoken(call: Call) -> str:
    """A call as a memory would name it: without folders, addresses and messages."""
    messages = call.given(*_MESSAGE_FLAGS)
    words = [call.program, *(word for word in call.words[1:] if word not in messages), "" if messages else fed(call)]
    return _without_places(" ".join(word[:_COMMAND_CHARS] for word in words))


def _without_places(text: str) -> str:
    """Files by their names alone, and no line numbers, times or addresses."""
    if not any(mark in text for mark in "/:("):  # most commands, which are spared compiling the patterns
        return " ".join(text.split())
    text = re.sub(r"(?<![\w.-])(?:[\w.~-]*/)+(?=[\w-]+\.[a-z])", "", text)
    return " ".join(re.sub(r"\w+://\S+|\[?\d\d:\d\d:\d\d\S*|[:(]\d+(?:[:,]\d+)*[:)]?", " ", text).split())
