"""Stored Markdown as inert HTML: no script or style, no image from another host, and only links that are safe."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from html.parser import HTMLParser
from itertools import pairwise
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from holdtrue.core.store import wikilinks
from holdtrue.model.records import Record
from holdtrue.model.text import fold, one_line

# fmt: off
_KEPT = frozenset({
    "b", "i", "em", "strong", "s", "del", "ins", "u", "sub", "sup", "small", "mark", "kbd", "code", "pre", "br", "hr",
    "p", "blockquote", "ul", "ol", "li", "dl", "dt", "dd", "details", "summary", "h2", "h3", "h4", "h5", "h6",
    "table", "thead", "tbody", "tfoot", "tr", "th", "td", "caption", "figure", "figcaption",
})
# These only lay out or colour what they hold.
_UNWRAPPED = frozenset({"div", "span", "center", "font", "section", "picture", "source", "abbr", "colgroup", "col"})
# fmt: on
_CODE = r"(?<!`)(`++)(?:(?!\n[ \t]*\n).){1,2000}?(?<!`)\1(?!`)"
_CODE_OR_COMMENT = re.compile(rf"{_CODE}|(?P<comment><!--.*?(?:-->|\Z))", re.S)

Locate = Callable[[str], str | None]
"""The address of what a link names: "" if there is none, and None if even its name must be withheld."""

WITHHELD = "[private]"
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,600})\]\]")
_EXTERNAL = re.compile(r"https?://|mailto:", re.I)
_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_ATTRIBUTES = {
    "a": {"href", "rel", "id"},
    "span": {"class", "id"},
    "img": {"src", "alt"},
    "ol": {"start"},
    **{heading: {"id"} for heading in _HEADINGS},
}


def nowhere(target: str) -> str:
    return ""


def is_document(record: Record) -> bool:
    """In a page or an imported note, HTML is formatting. In any other memory it is what the memory is about."""
    return record.kind != "memory" or record.source.lower().endswith(wikilinks.NOTE_SUFFIXES)


def html(
    text: str, locate: Locate = nowhere, *, title: str = "", document: bool = False, picture: Locate = nowhere
) -> Markup:
    """The page already shows `title` as its h1, so headings move down and an opening one that repeats it goes.

    In a `document`, comments are hidden and plain HTML is drawn. `picture` gives a local image's address.
    """
    tokens = _parse(text, locate, document, picture)
    _name_headings(tokens)
    if tokens and tokens[0].tag == "h1" and fold(tokens[1].content) == fold(title):
        del tokens[:3]
    if title and not any(token.attrs.get("id") == anchor(title) for token in tokens):
        tokens[:0] = Token("anchor", "span", 1, attrs={"id": anchor(title)}), Token("anchor", "span", -1)
    if any(token.tag == "h1" for token in tokens):
        for token in tokens:
            if token.type.startswith("heading_"):
                token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    parser = _parser(document)
    rendered = parser.renderer.render(tokens, parser.options, {})
    # This closes what a document left open, so that it can't reach the rest of the page.
    return Markup(nh3.clean(rendered, tags={*_KEPT, *_ATTRIBUTES}, attributes=_ATTRIBUTES, link_rel=None))


def plain(text: str, locate: Locate = nowhere, *, document: bool = False) -> str:
    """The words that `html` would show, on one line."""
    return one_line(" ".join(map(_words, _parse(text, locate, document, nowhere))))


def anchor(heading: str) -> str:
    """A heading's id, from its words or from any tool's slug of them. The prefix keeps it off the page's own ids."""
    return "h-" + re.sub(r"[\W_]+", "", fold(heading))


def _words(block: Token) -> str:
    return "".join(" " if part.tag in ("br", "td", "li", "p") else part.content for part in block.children or [block])


def _name_headings(tokens: list[Token]) -> None:
    seen: Counter[str] = Counter()
    for token, words in pairwise(tokens):
        if token.type == "heading_open":
            name = anchor(_words(words))
            token.attrs["id"] = f"{name}{seen[name] or ''}"  # a repeated heading is numbered, as on GitHub
            seen[name] += 1


@cache
def _parser(document: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": document}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    return parser


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        name, _, label = (part.strip() for part in match[2].replace("\\|", "|").partition("|"))
        target = wikilinks.wiki_target(name)
        if match[1] and not target and not name.startswith("#"):  # an embedded attachment
            image = state.push("image", "img", 0)
            image.attrs, image.children = {"src": name}, [Token("text", "", 0, content=name)]
        else:
            heading = name.rpartition("#")[2] if "#" in one_line(name).removeprefix(target) else ""
            link = state.push("link_open", "a", 1)
            link.meta = {"target": target, "heading": heading}
            link.attrs["href"] = state.env.get("references", {}).get(normalizeReference(name), {}).get("href", "")
            state.push("text", "", 0).content = label or name
            state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _parse(text: str, locate: Locate, document: bool, picture: Locate) -> list[Token]:
    parser = _parser(document)
    tokens = parser.parse(without_comments(text) if document else text)
    for number, token in enumerate(tokens):
        if token.type == "html_block":
            token = tokens[number] = parser.parseInline(token.content)[0]
        if token.children:
            token.children = list(_with_links(_with_images(token.children, picture), locate, inside=False))
    return tokens


def _with_images(tokens: Iterable[Token], picture: Locate) -> Iterator[Token]:
    """Loading an image from the web would tell its host what is being read, so it becomes a link."""
    for token in _as_tokens(tokens):
        if token.type != "image":
            yield token
            continue
        source = str(token.attrs["src"])
        if not _EXTERNAL.match(source) and (address := picture(unquote(source))):
            yield Token("image", "img", 0, attrs={"src": address}, children=token.children)
        else:
            yield Token("link_open", "a", 1, attrs={"href": source})
            yield from _with_images(token.children or [Token("text", "", 0, content="image")], picture)
            yield Token("link_close", "a", -1)


def _with_links(tokens: Iterator[Token], locate: Locate, *, inside: bool) -> Iterator[Token]:
    """Point each link at its address, up to the end of the tokens or of the link that they are `inside`."""
    for token in tokens:
        if token.type == "link_close":
            if inside:
                return
        elif token.type != "link_open":
            yield token
        elif inside:  # such as a badge: the outer link is the one to follow
            if _address(token, locate) is None:
                yield Token("text", "", 0, content=WITHHELD)
                list(_up_to_close(tokens))
            else:
                yield from _up_to_close(tokens)
        else:
            yield from _link(token, list(_with_links(tokens, locate, inside=True)), _address(token, locate))


def _up_to_close(tokens: Iterator[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "link_close":
            return
        if token.type != "link_open":
            yield token


def _link(link: Token, label: list[Token], address: str | None) -> Iterator[Token]:
    tag = "a" if address else "span"
    opening = Token("link_open", tag, 1)
    opening.attrs = {"href": address, "rel": "noreferrer"} if address else {"class": "unlinked"}
    if name := link.attrs.get("id") or link.attrs.get("name"):
        opening.attrs["id"] = anchor(str(name))
    yield opening
    yield from [Token("text", "", 0, content=WITHHELD)] if address is None else label
    yield Token("link_close", tag, -1)


def _address(link: Token, locate: Locate) -> str | None:
    href = str(link.attrs.get("href", ""))
    heading = link.meta.get("heading") or unquote(href.partition("#")[2])
    fragment = f"#{anchor(heading)}" if heading else ""
    # A wikilink whose name leads nowhere may have a reference definition, as Foam writes them.
    if (name := link.meta.get("target")) and ((address := locate(name)) != "" or not href):
        return address and address + fragment
    if _EXTERNAL.match(href):
        return href
    target = next(iter(wikilinks.targets(f"[link](<{href}>)")), "")
    if not target:
        return "" if href.partition("#")[0] else fragment
    address = locate(target)
    return address and address + fragment


def without_comments(text: str) -> str:
    """The text without its HTML comments. One that is shown as code stays."""
    if "<!--" not in text:
        return text
    lines = re.split(r"\r\n|\r|\n", text)
    text = "\n".join(lines)
    for token in _block_parser().parse(text):
        if token.map and token.type in ("fence", "code_block"):
            lines[token.map[0] : token.map[1]] = [" " * len(line) for line in lines[token.map[0] : token.map[1]]]
    kept, start = [], 0
    for match in _CODE_OR_COMMENT.finditer("\n".join(lines)):
        if match["comment"] and match[0].endswith("-->"):
            kept.append(text[start : match.start()])
            start = match.end()
    return "".join((*kept, text[start:]))


def _as_tokens(tokens: Iterable[Token]) -> Iterator[Token]:
    """HTML inside Markdown as ordinary tokens, so that no attribute of it reaches a page as written.

    A tag that we don't know stays as text: it is often a placeholder, such as `<environment>`.
    """
    for token in tokens:
        if token.type != "html_inline":
            yield token
            continue
        tag = _Tag(token.content)
        if tag.name == "a":
            attributes = {key: tag.values.get(key) or "" for key in ("href", "id", "name")}
            yield Token("link_close", "a", -1) if tag.closes else Token("link_open", "a", 1, attrs={**attributes})
        elif tag.name == "img":
            label = Token("text", "", 0, content=tag.values.get("alt") or "image")
            yield Token("image", "img", 0, attrs={"src": tag.values.get("src") or ""}, children=[label])
        elif tag.name in _KEPT or tag.name == "h1":
            yield Token("tag", tag.name.replace("h1", "h2"), -1 if tag.closes else 1)
        elif tag.name not in _UNWRAPPED:
            yield Token("text", "", 0, content=token.content)


class _Tag(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.name, self.closes = "", source.startswith("</")
        self.values: dict[str, str | None] = {}
        if not source.startswith(("<!", "<?")):
            self.feed(source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.name, self.values = tag, dict(attrs)

    def handle_endtag(self, tag: str) -> None:
        self.name = tag


@cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable(["inline", "text_join"])
