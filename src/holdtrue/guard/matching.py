"""Whether a command, an error or a path is the one that a cue waits for."""

from __future__ import annotations

import re

from holdtrue.guard.output import plain_words
from holdtrue.guard.verdict import patterns_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from holdtrue.guard.call import Call

# In an error's wording, these differ from one run to the next. An exit status or a signal's number does not.
_VARYING = r"(?i)\.\.\.|…|\*|<\w+>|\b(?<!code )(?<!status )(?<!exit )(?<!signal )(?<!errno )\d{1,2}\b"
_FIRST_UNSPACED = "\u2e80"  # from here on come Chinese, Japanese and Korean, whose words run into each other


def runs(calls: Sequence[Call], command: str) -> bool:
    """Whether a script's calls include this command."""
    wanted = patterns_in(command)
    return bool(wanted) and all(any(call.matches(each) for call in calls) for each in wanted)


def reports(output: str, error: str) -> bool:
    """Whether an output, as `plain_words` gives it, has this error. Its last word may be in the plural there."""
    pieces = error_pieces(error)
    return bool(pieces) and all(
        words.strip() in output if max(words) >= _FIRST_UNSPACED else words in output or f"{words[:-1]}s " in output
        for words in pieces
    )


def error_pieces(error: str) -> list[str]:
    """The runs of an error's words that are the same each time."""
    return [words for piece in re.split(_VARYING, error) if (words := plain_words(piece)).strip()]


def glob_for(path: str) -> str:
    """People shorten paths from the left, so a relative one may start in any folder."""
    return path if path.startswith(("/", "~")) else f"**/{path.removeprefix('./')}"
