"""Small things done to text everywhere."""

import re
import shlex
import unicodedata
from collections.abc import Iterable

Strings = str | Iterable[str] | None
"""A list argument, which also takes a single or comma-separated string."""

# Control characters, and the marks that reverse the direction of text.
_DRIVES_A_TERMINAL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def as_list(value: Strings) -> tuple[str, ...]:
    items = value.split(",") if isinstance(value, str) else value or ()
    return tuple(dict.fromkeys(filter(None, (item.strip() for item in items))))


def one_line(text: str) -> str:
    return " ".join(text.split())


def fold(text: str) -> str:
    """The text with case and white space aside. Punctuation stays: C++ is not C#."""
    return one_line(unicodedata.normalize("NFC", text.casefold()))


def digest(content: str | bytes) -> str:
    import hashlib  # late, since it loads OpenSSL and a plain recall takes no digest

    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:32]


def slug(text: str, width: int = 48) -> str:
    """Letters and digits of any script, joined by hyphens."""
    return "-".join(re.findall(r"[^\W_]+", fold(text)))[:width].strip("-")


def shorten(text: str, width: int) -> str:
    """At most `width` characters, ending at a word where one is near."""
    if len(text) <= width:
        return text
    head = text[: max(width - 1, 0)]
    space = head.rfind(" ")
    return (head[:space] if space > width * 0.6 else head).rstrip() + "…"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def inert(text: str) -> str:
    """The text with anything that could drive a terminal spelt out."""
    return _DRIVES_A_TERMINAL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def diff(before: str, after: str) -> str:
    import difflib

    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    return "\n".join(list(lines)[2:])


def command_line(*arguments: str) -> str:
    """A `holdtrue` command for the user to paste into a shell, whatever its arguments hold."""
    return shlex.join(("holdtrue", *arguments))
