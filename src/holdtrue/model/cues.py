"""Cues: the moments at which a memory will matter, as its `when` lists them.

A cue is `command: kubectl edit`, `error: too many clients`, `path: migrations/**`, `never`, or a phrase for a task.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

COMMAND, ERROR, PATH, PHRASE, NEVER = "command", "error", "path", "phrase", "never"
# What people write before the colon. Each may also be in the plural.
_LABELS = {
    **dict.fromkeys(["command", "cmd"], COMMAND),
    **dict.fromkeys(["error", "failure"], ERROR),
    **dict.fromkeys(["path", "file", "glob", "folder", "dir", "directory"], PATH),
}
_QUOTES = ("``", "''", '""', "“”", "‘’")
# Around a command as it is copied or typed: the shell's prompt, `sudo`, "and so on", and the sentence's full stop.
_AROUND_A_COMMAND = r"^(?:\$ +)?(?:sudo +(?=\w))?|(?: +\.\.\.| *…|(?<=\w)\.+)$"
# Quotes and braces keep their commas, as in `cut -d ", "` and `src/{api,web}/**`.
_PIECE = r"""(?:"[^"\n]*"|`[^`\n]*`|(?<!\w)'[^'\n]*'|\{[^{}\n]*\}|[^,])+"""
_BARE_PATH = r"\s*\S*[/*.]\S*\s*"


def parse(cue: str) -> tuple[str, str]:
    """A cue's kind, and what it is matched on."""
    label, colon, rest = cue.replace("：", ":", 1).partition(":")
    if colon and (kind := _LABELS.get(label.strip().lower().removesuffix("s"))):
        return kind, _unquoted(rest.strip())
    return (NEVER, "") if cue.strip(" .").lower() == NEVER else (PHRASE, cue.strip())


def patterns(when: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The kind and the pattern of each thing that these cues wait for. One cue may give several."""
    for kind, text in map(parse, when):
        yield from ((kind, each) for each in _alternatives(kind, text) if each)


def of_kind(when: Iterable[str], *kinds: str) -> list[str]:
    return [text for kind, text in patterns(when) if kind in kinds]


def is_muted(when: Iterable[str]) -> bool:
    """Whether the memory is never to be shown unasked."""
    return any(kind == NEVER for kind, _ in map(parse, when))


def _alternatives(kind: str, text: str) -> list[str]:
    if kind == COMMAND:
        commands = text.split(" or ")
        are_whole = all(" " in command and not re.search("[\"']", command) for command in commands)
        return [re.sub(_AROUND_A_COMMAND, "", _unquoted(each)) for each in (commands if are_whole else [text])]
    if kind == ERROR:  # `ECONNRESET|socket hang up` gives two messages, and `must be string|null` one
        messages = re.split(r"(?<=\w)\|(?=\w)", text)
        return messages if all(" " in message or message.isupper() for message in messages) else [text]
    return [re.sub(r"\\(?=[\w*.]|$)", "/", text) if kind == PATH else text]


def _unquoted(text: str) -> str:
    inside = text[1:-1]
    is_quoted = inside and text[0] + text[-1] in _QUOTES and text[0] not in inside
    return inside.strip() if is_quoted else text


def cue_list(value: str | Iterable[str] | None) -> tuple[str, ...]:
    """Each item of a list is one cue. A single string is split at line ends, and at the commas between cues."""
    if isinstance(value, str):
        value = [cue for line in value.splitlines() for cue in _split(line)]
    return tuple(dict.fromkeys(filter(None, (" ".join(cue.split()) for cue in value or ()))))


def _split(line: str) -> list[str]:
    cues: list[str] = []
    for piece in re.findall(_PIECE, line):
        kind_before = _kind(cues[-1]) if cues and not _kind(piece) else ""
        inside_a_message = kind_before == ERROR
        inside_a_command = kind_before == COMMAND and not re.match(r"\s+[^\s-]", piece)  # --only a,b or -d, -f1
        if inside_a_message or inside_a_command:
            cues[-1] += f",{piece}"
        elif kind_before == PATH and re.fullmatch(_BARE_PATH, piece):
            cues.append(f"path: {piece}")
        else:
            cues.append(piece)
    return cues


def _kind(cue: str) -> str:
    """The kind that a cue's label gives it, or "" if it has no label."""
    kind, _ = parse(cue)
    return "" if kind in (PHRASE, NEVER) else kind
