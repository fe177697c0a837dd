"""Stored Markdown as inert HTML: no raw HTML, no images, and only links that are safe to follow."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from holdtrue.model.text import fold, one_line
from holdtrue.store import wikilinks

Locate = Callable[[str], str | None]
"""The address of what a link names: "" if there is none, and None if even its name must be withheld."""

WITHHELD = "[private]"
_WIKILINK = re.compile(r"!?\[\[([^\[\]\n]{1,600})\]\]")
_EXTERNAL = re.compile(r"https?://|mailto:", re.I)


def nowhere(target: str) -> str:
    return ""


def html(text: str, locate: Locate = nowhere, *, title: str = "") -> Markup:
    """The page already shows `title` as its h1, so headings move down and an opening one that repeats it goes."""
    tokens = _parse(text, locate)
    if tokens and tokens[0].tag == "h1" and fold(tokens[1].content) == fold(title):
        del tokens[:3]
    deeper = any(token.tag == "h1" for token in tokens)
    for token in tokens:
        token.attrs.pop("style", None)  # a table's alignment, which the security policy would refuse
        if deeper and token.type.startswith("heading_"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    return Markup(_parser().renderer.render(tokens, _parser().options, {}))


def plain(text: str, locate: Locate = nowhere) -> str:
    """The words that `html` would show, on one line."""
    blocks = (
        "".join(" " if part.tag == "br" else part.content for part in token.children or [token])
        for token in _parse(text, locate)
    )
    return one_line(" ".join(blocks))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("link_open", "a", 1).meta["target"] = wikilinks.wiki_target(match[1])
        state.push("text", "", 0).content = match[1].partition("|")[2].strip() or match[1].strip()
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _parse(text: str, locate: Locate) -> list[Token]:
    tokens = _parser().parse(text)
    for token in tokens:
        if token.children:
            token.children = list(_with_links(_without_images(token.children), locate))
    return tokens


def _without_images(tokens: list[Token]) -> Iterator[Token]:
    """Loading an image would tell its host what is being read, so it becomes a link."""
    for token in tokens:
        if token.type != "image":
            yield token
            continue
        yield Token("link_open", "a", 1, attrs={"href": token.attrs["src"]})
        yield from _without_images(token.children or [Token("text", "", 0, content="image")])
        yield Token("link_close", "a", -1)


def _with_links(tokens: Iterator[Token], locate: Locate) -> Iterator[Token]:
    """Point each link at its address, up to the end of the tokens or of the link that they are in."""
    for token in tokens:
        if token.type == "link_close":
            return
        if token.type != "link_open":
            yield token
            continue
        label, address = list(_with_links(tokens, locate)), _address(token, locate)
        if address is None:
            label = [Token("text", "", 0, content=WITHHELD)]
        tag = "a" if address else "span"
        attributes = {"href": address, "rel": "noreferrer"} if address else {"class": "unlinked"}
        yield from (Token("link_open", tag, 1, attrs={**attributes}), *label, Token("link_close", tag, -1))


def _address(link: Token, locate: Locate) -> str | None:
    href = str(link.attrs.get("href", ""))
    if _EXTERNAL.match(href):
        return href
    target = link.meta.get("target") or next(iter(wikilinks.targets(f"[link](<{href}>)")), "")
    return locate(target) if target else ""
