"""The signs that a memory is about a failure."""

from __future__ import annotations

import re

from holdtrue.guard import output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.reminders.subject import Subject

_QUOTED = r"""`([^`\n]{6,200})`|"([^"\n]{6,200})"|“([^”\n]{6,200})”"""
_NAME = r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|[A-Za-z]-?\d{3}"  # of a class, a setting or an error code
# How people write down what an error turned out to be.
_EXPLAINS = r"(?i)\b(?:means?|if|when|usually|fails?|fix|cause[sd]?|complains?|flaky|otherwise|or else)\b"


class Failure:
    def __init__(self, subject: Subject) -> None:
        self._output = subject.output
        self._telling = output.plain_words(subject.words)

    def signs(self, text: str) -> dict[str, float]:
        quotes = [output.plain_words("".join(groups)) for groups in re.findall(_QUOTED, text)]
        names = [word for word in re.findall(r"\w+(?:-\d+)?", text) if re.search(_NAME, word)]
        return {
            "quotes": any(quote in self._telling for quote in quotes if quote.count(" ") > 2),
            "names": any(name in self._output for name in names),
            "explains": bool(re.search(_EXPLAINS, text)),
        }
