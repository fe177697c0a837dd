"""Reading `when`: the list of moments at which a memory will matter. model/cues.py says what each one means."""

import re

from holdtrue.model.cues import COMMAND, ERROR, NEVER, PATH, PHRASE, parse
from holdtrue.model.patterns import pattern
from holdtrue.model.text import Strings, as_list, one_line

# Quotes and braces keep their commas, as in `cut -d ", "` and `src/{api,web}/**`.
_PIECE = pattern(r"""(?:"[^"\n]*"|`[^`\n]*`|(?<!\w)'[^'\n]*'|\{[^{}\n]*\}|[^,])+""")
_BARE_PATH = pattern(r"\s*\S*[/*.]\S*\s*")


def cue_list(value: Strings) -> tuple[str, ...]:
    """Each item of a list is one cue. A single string is split at line ends, and at the commas between cues."""
    if isinstance(value, str):
        value = [cue for line in value.splitlines() for cue in _split(line)]
    return as_list(map(one_line, value or ()))


def _split(line: str) -> list[str]:
    cues: list[str] = []
    for piece in _PIECE.findall(line):
        kind_before = _kind(cues[-1]) if cues and not _kind(piece) else ""
        inside_a_message = kind_before == ERROR
        inside_a_command = kind_before == COMMAND and not re.match(r"\s+[^\s-]", piece)  # --only a,b or -d, -f1
        if inside_a_message or inside_a_command:
            cues[-1] += f",{piece}"
        elif kind_before == PATH and _BARE_PATH.fullmatch(piece):
            cues.append(f"path: {piece}")
        else:
            cues.append(piece)
    return cues


def _kind(cue: str) -> str:
    """The kind that a cue's label gives it, or "" if it has no label."""
    kind, _ = parse(cue)
    return "" if kind in (PHRASE, NEVER) else kind
