"""Whether a command, an error or a path is the one that a cue waits for."""

import re
from collections.abc import Sequence
from itertools import islice

from holdtrue.guard import programs, routine
from holdtrue.guard.output import plain_words
from holdtrue.guard.script import Call
from holdtrue.guard.verdict import Action

# In an error's wording, these differ from one run to the next. An exit status or a signal's number does not.
_VARYING = r"(?i)\.\.\.|…|\*|<\w+>|\b(?<!code )(?<!status )(?<!exit )(?<!signal )(?<!errno )\d{1,2}\b"
_FEWEST_LOOSE_WORDS, _CLOSE, _MOST_PLACES = 3, 150, 100  # _CLOSE is in characters
_RUNNERS = ("pnpm", "yarn", "bun")  # which have subcommands, but also run any installed program by its name
_FIRST_UNSPACED = "\u2e80"  # from here on come Chinese, Japanese and Korean, whose words run into each other


def runs(calls: Sequence[Call], wanted: Sequence[Call]) -> bool:
    """Whether a script's calls include those of a cue, which people write from memory."""
    made = with_inner(calls)
    return bool(wanted) and all(any(_is_a_call_of(call, each) for call in made) for each in wanted)


def with_inner(calls: Sequence[Call]) -> list[Call]:
    """The calls, and what each may pass on: `artisan migrate` of `php artisan migrate`, `deploy` of `deploy.sh`."""
    found = list(calls)
    for call in (call for call in calls if not routine.only_reads_text(call)):
        if call.program == "ssh" and call.operands:
            found += Action("/", call.operands[-1]).calls
        elif call.program not in programs.WITH_SUBCOMMANDS or call.program in _RUNNERS:
            found += [Call(call.words[1:])] if call.words[2:] else []
    return found + [Call([name, *each.words[1:]]) for each in found if (name := each.program.rpartition(".")[0])]


def reports(output: str, error: str) -> bool:
    """Whether an output, as `plain_words` gives it, has this error: word for word, or all its words close together."""
    pieces = error_pieces(error)
    if pieces and all(_has(output, piece) for piece in pieces):
        return True
    words = error_pieces(error.replace(" ", " ... "))
    if len(words) < _FEWEST_LOOSE_WORDS:
        return False
    places = islice(re.finditer(re.escape(max(words, key=len)), output), _MOST_PLACES)
    passages = (output[max(0, at.start() - _CLOSE) : at.end() + _CLOSE] for at in places)
    return any(all(_has(passage, word) for word in words) for passage in passages)


def error_pieces(error: str) -> list[str]:
    """The runs of an error's words that are the same each time."""
    return [words for piece in re.split(_VARYING, error) if (words := plain_words(piece)).strip()]


def glob_for(path: str) -> str:
    """People shorten paths from the left, so a relative one may start in any folder."""
    return path if path.startswith(("/", "~")) else f"**/{path.removeprefix('./')}"


def _is_a_call_of(call: Call, wanted: Call) -> bool:
    """After its subcommand, a cue's words may stand anywhere: `kubectl edit prod` is `kubectl -n prod edit web`."""
    if call.matches(wanted):
        return True
    head = wanted.operands[:1] if call.program in programs.WITH_SUBCOMMANDS else []
    is_alike = call.program == wanted.program and wanted.flags <= call.flags
    if not (is_alike and call.matches(Call([call.program, *head]))):
        return False
    # A branch is known by its prefix, and a Gradle task by its last part.
    names = {name for word in call.words for name in (word.partition("/")[0], re.sub(r"^(?:\+|:.*:)", "", word))}
    return names.issuperset(wanted.operands[len(head) :]) and all(value in names for _, value in wanted.values)


def _has(output: str, words: str) -> bool:
    """The last word may be in the plural in the output."""
    if max(words) >= _FIRST_UNSPACED:
        return words.strip() in output
    return words in output or f"{words[:-1]}s " in output
