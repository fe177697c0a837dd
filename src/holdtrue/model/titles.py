"""The title of a memory that was not given one."""

import re

from holdtrue.model.sentences import spans
from holdtrue.model.text import one_line, shorten

_WIDTH = 48
_HEADING_WIDTH = 16
_NOT_TO_BE_CUT = r"(?i)\b(?:never|not?|avoid|without|forbidden|banned)\b|n['’]t|[.!?] "  # or it is a sentence already
_OPENING = 400  # characters, which leaves room for markup
# Each kind of markup, with the words that it shows. A title is plain text, so no cut can break its markup.
_MARKUP = (
    r"(`+)(?P<code>.+?)\1"
    r"|!?\[\[(?:[^\]|]*\|)?(?P<page>[^\]]*)]]"
    r"|!?\[(?P<label>[^\]]*)]\([^)]*\)?"
    r"|(?<![\w/*.])(\*{1,3}|~~)(?P<stressed>[^\s*/.].*?)(?<![\s/])\5(?![\w/])"
    r"|<!--.*?(?:-->|$)|</?(?:b|i|em|strong|code|kbd|br|p)>|`+|^\*\*(?=\w)|(?<=[\w.!?:])\*\*(?=[\s:,]|$)"
)
# A cut title stops before words that only lead on to what was cut.
_LOOSE_END = (
    r"(?:[,;:]? (?:a|an|the|and|or|but|to|of|in|on|at|by|for|from|with|as|is|are|that|which|when|if|because|so|than"
    r"|before|after|we|you|it|its|our|your))+$"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "“": "”", '"': '"'}


def derived_title(text: str, *, imported: bool = False) -> str:
    """The first sentence as plain text. A long one is cut at a word, outside brackets and quotes.

    An `imported` claim opens with its headings, which many others share, so those get only a part of the width.
    """
    opening = text.strip()[:_OPENING]
    opening = _with_a_short_heading(opening) if imported else opening
    for start, end in spans(opening):
        sentence = re.sub(r"(?m)^\s*(?:```|~~~).*", "", opening[start:end])
        if re.fullmatch(r"\[\[[^\]]{1,44}]]\.?", sentence):  # without its brackets, the link would lead to itself
            return sentence.removesuffix(".")
        if title := _without_markup(one_line(sentence)).rstrip(".!?。:： "):
            return title if len(title) <= _WIDTH else _cut(title)
    return ""


def repeats(title: str, text: str) -> bool:
    """Whether a reader who is given this text would learn nothing from this title."""
    words = title.removesuffix("…")
    if text.startswith(words) or title == derived_title(text, imported=True):
        return True
    return _without_markup(one_line(text[:_OPENING])).lstrip("#>*- ").startswith(words)


def former_title(text: str) -> str:
    """The title as the first release derived it. Links that were written then still use it."""
    opening = text.strip().lstrip("#>*- \t")[:200].split("\n", 1)[0]
    return shorten(re.split(r"[.!?](?:\s|$)|。", one_line(opening))[0], _WIDTH)


def _with_a_short_heading(text: str) -> str:
    """A heading that negates stays whole, since its claim would say the opposite without it."""
    parts = re.fullmatch(r"([^\n]+?):\s+(?:[-*+] |\d+[.)] |```.*\n)?((?s:.+))", text)
    if not parts or len(text) <= _WIDTH or len(parts[1]) <= _HEADING_WIDTH or re.search(_NOT_TO_BE_CUT, parts[1]):
        return text
    return f"{shorten(_without_markup(parts[1].rpartition(' > ')[2]), _HEADING_WIDTH)}: {parts[2]}"


def _without_markup(line: str) -> str:
    def shown(match: re.Match[str]) -> str:
        return match["code"] or _without_markup(match["page"] or match["label"] or match["stressed"] or "")

    return one_line(re.sub(_MARKUP, shown, line)) if re.search(r"[`*\[<~]", line) else line


def _cut(title: str) -> str:
    whole_words, space, _ = title[:_WIDTH].rpartition(" ")
    is_spaced = space and (title[_WIDTH - 1].isascii() or len(whole_words) > _WIDTH // 2)
    head = whole_words if is_spaced else title[: _WIDTH - 1]
    for opener, closer in _CLOSERS.items():
        before, _, after = head.rpartition(opener)
        is_open = head.count(opener) % 2 if opener == closer else opener in head and closer not in after
        if is_open:
            head = before if before.strip() else after
    return re.sub(_LOOSE_END, "", head.rstrip(" ,;:-–—")) + "…"
