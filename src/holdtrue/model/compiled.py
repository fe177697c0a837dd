"""The marked block that `compile` keeps in an instruction file, and that `import` skips."""

import re

from holdtrue.model.text import inert

BEGIN = "<!-- holdtrue:begin -->"
END = "<!-- holdtrue:end -->"
USUAL_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
SKILL_MARK = "<!-- `holdtrue compile --skills` writes this file from memory "

# A marker counts on a line of its own, but not inside a block of code, where it is only an example.
_MARKER = re.compile(r"[ \t\ufeff]*<!--\s*holdtrue:(begin|end)\b[^>]*-->\s*")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})(.*)", re.S)
# Outside code, a comment would hide what follows it, and Claude Code and Gemini CLI read the file that `@path` names.
_ACTIVE = re.compile(r"(?P<code>```(?s:.*?)```|`[^`\n]+`)|(?P<comment><!--)|(?<![^\s(*_])@[\w.~/-]*[./][\w.~/-]*\w")


class BrokenBlockError(ValueError):
    """The markers don't pair up, so it can't be known which text is ours."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


def as_text(words: str) -> str:
    """A memory's words, with nothing left in them that would act on the file or on its reader's terminal."""
    disarmed = _ACTIVE.sub(lambda m: m[0] if m["code"] else "&lt;!--" if m["comment"] else f"`{m[0]}`", inert(words))
    return re.sub(r"<!--(?=\s*holdtrue:)", "&lt;!--", disarmed)


def lines_of(text: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", text)


def block_lines(lines: list[str]) -> range | None:
    """The lines of the block, with both markers, or None if there is none. Raises BrokenBlockError."""
    markers, _ = _scan(lines)
    if not markers:
        return None
    for (number, kind), expected in zip(markers, ("begin", "end", "no"), strict=False):
        if kind != expected:
            raise BrokenBlockError(f"This `holdtrue:{kind}` marker is out of place.", number + 1)
    if len(markers) == 1:
        raise BrokenBlockError("This `holdtrue:begin` marker has no `holdtrue:end`.", markers[0][0] + 1)
    return range(markers[0][0], markers[1][0] + 1)


def unclosed_fence(lines: list[str]) -> str:
    """The fence of a block of code that is still open at the end, or ""."""
    return _scan(lines)[1]


def _scan(lines: list[str]) -> tuple[list[tuple[int, str]], str]:
    markers: list[tuple[int, str]] = []
    open_fence = ""
    for number, line in enumerate(lines):
        inside_our_block = bool(markers) and markers[-1][1] == "begin"
        fence = None if inside_our_block else _FENCE.fullmatch(line)
        if open_fence:
            closes = fence and fence[1].startswith(open_fence) and not fence[2].strip()
            open_fence = "" if closes else open_fence
        elif fence:
            open_fence = fence[1]
        elif marker := _MARKER.fullmatch(line):
            markers.append((number, marker[1]))
    return markers, open_fence
