"""Cues: the moments at which a memory will matter, as its `when` lists them.

A cue is `command: kubectl edit`, `error: too many clients`, `path: migrations/**`, `never`, or a phrase for a task.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

COMMAND, ERROR, PATH, PHRASE, NEVER = "command", "error", "path", "phrase", "never"


def parse(cue: str) -> tuple[str, str]:
    """A cue's kind, and what it is matched on."""
    label, colon, rest = cue.partition(":")
    if colon and (kind := label.strip().lower()) in (COMMAND, ERROR, PATH):
        return kind, _unquoted(rest.strip())
    return (NEVER, "") if cue.strip(" .").lower() == NEVER else (PHRASE, cue.strip())


def of_kind(when: Iterable[str], *kinds: str) -> list[str]:
    return [text for kind, text in map(parse, when) if kind in kinds and text]


def is_muted(when: Iterable[str]) -> bool:
    """Whether the memory is never to be shown unasked."""
    return any(kind == NEVER for kind, _ in map(parse, when))


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 2 and text[0] == text[-1] and text[0] in "`'\"" and text.count(text[0]) == 2
    return text[1:-1].strip() if is_quoted else text
