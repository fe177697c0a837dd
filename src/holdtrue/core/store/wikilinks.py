"""The links in a Markdown text: `[[wikilinks]]` and relative Markdown links, outside code."""

import posixpath
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

NOTE_SUFFIXES = (".md", ".markdown")

# Patterns are compiled on first use, since most commands read no links.
_INLINE = r"""(?x)
      \\[^\w\s]                                               # an escaped bracket or backtick
    | (?<!`)(?P<ticks>`++)(?:(?!\n[ \t]*\n)[\s\S]){1,2000}?(?<!`)(?P=ticks)(?!`)
    | <!--[\s\S]*?(?:-->|\Z)
    | \[\[(?P<wiki>[^\[\]\n]{1,600})\]\]
    | \]\([ \t]*(?:<(?P<angled>[^<>\n]{1,600})>|(?P<plain>(?:[^\s()]|\([^\s()]{0,99}\)){1,600}+))
    | (?m:^[ ]{0,3}\[(?!\^)[^\[\]\n]{1,600}\]:[ \t]*<?(?P<defined>[^\s<>]{1,600}\.(?:md|markdown))\b)
"""
_MAY_HAVE_CODE_BLOCKS = r"```|~~~|    |\t"
_HEADING = r"(?<!\s)#(?=[^\s/])"  # the # of `C# style` or `Issue #12` belongs to the title
_ELSEWHERE = r"(?i)[a-z][a-z0-9+.-]*:|//"
# A title may end like a file name (`Node.js`), so only these endings make a wikilink an attachment.
_ATTACHMENT = (
    r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif|bmp|tiff?|ico|heic|pdf|mp[34]|m4a|wav|ogg|flac|mov|mkv|webm"
    r"|zip|gz|csv|txt|html?|docx?|xlsx?|pptx?|canvas|base|excalidraw|drawio)$"
)


def targets(text: str) -> list[str]:
    """What the text links to, in order and once each. A Markdown link's target is a path that starts with . or /."""
    if "[[" not in text and "](" not in text and "]:" not in text:
        return []
    found = []
    for match in re.finditer(_INLINE, _without_code_blocks(text)):
        if match["wiki"]:
            found.append(wiki_target(match["wiki"]))
        elif address := match["angled"] or match["plain"] or match["defined"]:
            found.append(_path_target(address))
    return list(dict.fromkeys(filter(None, found)))


def prose(text: str) -> str:
    """The text without its code, comments and link targets."""
    return re.sub(_INLINE, " ", _without_code_blocks(text))


def wiki_target(link: str) -> str:
    """The name in `[[Name#heading|label]]`, given with or without its brackets; "" for an attachment."""
    name = link.strip().removeprefix("[[").removesuffix("]]").partition("|")[0].removesuffix("\\")
    name = " ".join(re.split(_HEADING, name, maxsplit=1)[0].split())
    return "" if re.search(_ATTACHMENT, name) else name


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if path.lower().endswith(NOTE_SUFFIXES) else path


def _path_target(address: str) -> str:
    from urllib.parse import unquote

    path = unquote(address.partition("#")[0].partition("?")[0], errors="replace").rstrip("/")
    if not path.strip("./") or re.match(_ELSEWHERE, address):
        return ""
    if posixpath.splitext(path)[1].lower() not in ("", *NOTE_SUFFIXES):
        return ""
    return path if path.startswith(("./", "../", "/")) else f"./{path}"


def _without_code_blocks(text: str) -> str:
    if not re.search(_MAY_HAVE_CODE_BLOCKS, text):
        return text
    lines = re.split(r"\r\n|\r|\n", text)
    for token in block_parser().parse(text):
        if token.map and token.type in ("fence", "code_block"):
            start, end = token.map
            lines[start:end] = [""] * (end - start)
    return "\n".join(lines)


@cache
def block_parser() -> "MarkdownIt":
    """Finds headings, lists and code blocks as CommonMark does, and leaves the text in them unparsed."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])
