"""A snapshot's files: which records it publishes, and in what words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from markupsafe import Markup

from holdtrue.content.pages import inert_html
from holdtrue.content.pages.render import STATIC, environment
from holdtrue.core.index.graph import Graph
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import wikilinks
from holdtrue.core.store.secrets import Redactor
from holdtrue.model.records import id_from
from holdtrue.model.result import Frozen
from holdtrue.model.text import slug

# Wider than what is drawn as a link: it also finds one in code, across table cells, or wrapped over lines.
_ANY_WIKILINK = re.compile(r"!?\[\[([^\[\]]{1,600})\]\]")
_LINE_BREAK = re.compile(r"\\?\s*\n[\s>]*")


class Article(Frozen):
    file: str
    kind: str
    type: str
    title: str
    words: str
    html: Markup
    tags: tuple[str, ...]
    updated_at: str


class SiteSection(Frozen):
    name: str
    kind: str
    plural: str
    icon: str
    file: str


class Publication:
    """What goes into the site, in words that name no private record that stays out of it."""

    def __init__(self, session: Session, view: View, *, shared: bool, private: bool) -> None:
        catalog, self.redactor = session.catalog, Redactor(shared=True)
        self._graph = Graph(catalog, view)
        self.entries = {
            entry.row: entry
            for entry in catalog.all(view.only_here())
            if private or (entry.tree.shared and (shared or entry.record.kind == "page"))
        }
        at_home = catalog.all(view.only_in(session.home_tree).notes())
        self._withheld = {entry.row for entry in at_home} - self.entries.keys()
        self._titles = {row: self._title(entry) for row, entry in self.entries.items()}

    def files(self, name: str, today: str) -> dict[str, bytes]:
        """Every file of the site, by its path."""
        articles = {row: self._article(row) for row in self.entries}
        frame = {"site": name, "today": today, "sections": (sections := _sections(articles.values()))}
        site = {f"static/{file.name}": file.read_bytes() for file in STATIC.iterdir()}

        def add(path: str, template: str, **values: object) -> None:
            page = environment().get_template(template).render(frame, root=".." if "/" in path else ".", **values)
            site[path] = page.encode(errors="replace")

        links, backlinks = defaultdict(list), defaultdict(list)
        for tail, head in dict.fromkeys((a.tail.row, a.head.row) for a in self._graph.all() if a.tail and a.head):
            if tail != head and tail in articles and head in articles:
                links[tail].append(articles[head])
                backlinks[head].append(articles[tail])
        for section in sections:
            listed = {row: article for row, article in articles.items() if article.kind == section.kind}
            by_title = sorted(listed.values(), key=lambda article: article.title.casefold())
            add(section.file, "snapshot_list.html", current=section, articles=by_title)
            for row, article in listed.items():
                around = {"links": links[row], "backlinks": backlinks[row]}
                add(article.file, "snapshot_article.html", current=section, article=article, **around)
        return site

    def _article(self, row: int) -> Article:
        record, title = self.entries[row].record, self._titles[row]
        text, document = self._publishable(row, record.text), inert_html.is_document(record)
        return Article(
            file=f"read/{self._file(row)}",
            kind=record.kind,
            type=record.type if record.kind == "memory" else "page",
            title=title,
            words=self._plain(row, text, document),
            html=inert_html.html(text, partial(self._locate, row), title=title, document=document),
            tags=tuple(self._label(row, tag) for tag in record.tags),
            updated_at=record.updated_at[:10],
        )

    def _title(self, entry: Entry) -> str:
        """A title may hold a link, and so may the opening words that stand in for one."""
        record = entry.record
        if record.title:
            return self._label(entry.row, record.title)
        text = self._publishable(entry.row, record.text)
        return replace(record, text=self._plain(entry.row, text, inert_html.is_document(record))).name

    def _label(self, row: int, text: str) -> str:
        text = self._publishable(row, text)
        return self._plain(row, text) if "[" in text else text

    def _publishable(self, row: int, text: str) -> str:
        """A text without its secrets, its comments, and its wikilinks to what is withheld."""

        def screened(link: re.Match[str]) -> str:
            target = wikilinks.wiki_target(_LINE_BREAK.sub(" ", link[1]))
            return inert_html.WITHHELD if target and self._target(row, target) is None else link[0]

        return self.redactor(_ANY_WIKILINK.sub(screened, inert_html.without_comments(text)))

    def _plain(self, row: int, text: str, document: bool = False) -> str:
        return inert_html.plain(
            text, lambda target: None if self._target(row, target) is None else "", document=document
        )

    def _file(self, row: int) -> str:
        entry = self.entries[row]
        readable = slug(self._titles[row].encode("ascii", "ignore").decode(), 40) or entry.record.kind
        return f"{readable}-{id_from(f'{entry.tree.key}:{entry.record.id}')}.html"

    def _locate(self, origin: int, target: str) -> str | None:
        row = self._target(origin, target)
        return None if row is None else self._file(row) if row in self.entries else ""

    def _target(self, origin: int, target: str) -> int | None:
        """The row that a link leads to: 0 if there is none, and None if the link names a withheld record."""
        resolver = self._graph.resolver
        source = resolver.node(origin)
        if not (node := source and resolver.named(target, source)):
            return 0
        return None if node.row in self._withheld else resolver.current(node).row


def _sections(articles: Iterable[Article]) -> list[SiteSection]:
    """The front page lists the wiki, unless there are only memories."""
    kinds = {article.kind for article in articles}
    wiki = [SiteSection("Wiki", "page", "pages", "page", "index.html")] if kinds != {"memory"} else []
    memories = SiteSection("Memories", "memory", "memories", "overview", "memories.html" if wiki else "index.html")
    return [*wiki, memories] if "memory" in kinds else wiki
